"""Chat completions on any OpenAI-compatible server, Ollama among them."""

import json
import os
import ssl
from functools import partial
from typing import Any

import httpx2

from skill_evals.core.errors import ModelError
from skill_evals.core.jsontext import objects, without_schema_key
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.models import http
from skill_evals.models.config import ModelConfig
from skill_evals.models.secrets import require_key

_OPENAI_URL = "https://api.openai.com/v1"
_OLLAMA_URL = "http://127.0.0.1:11434/v1"
_STOPS = {
    None: Stop.COMPLETE,
    "": Stop.COMPLETE,
    "end_turn": Stop.COMPLETE,
    "stop": Stop.COMPLETE,
    "eos": Stop.COMPLETE,
    "eos_token": Stop.COMPLETE,
    "stop_sequence": Stop.COMPLETE,
    "length": Stop.LENGTH,
    "content_filter": Stop.REFUSAL,
    "tool_calls": Stop.TOOL_CALL,
    "function_call": Stop.TOOL_CALL,
}


class OpenAIModel(Model):
    """A model behind an OpenAI-compatible chat completions API."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        base_url = http.checked_url(config, _base_url(config))
        base = httpx2.URL(base_url)
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        headers = {"content-type": "application/json"}
        if key := _key(config, base_url):
            headers["authorization"] = f"Bearer {key}"
        # Loading certificates is slow: do it once, and for plain HTTP trust none.
        secure = base.scheme == "https"
        trust = httpx2.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._new_client = partial(httpx2.AsyncClient, headers=headers, timeout=None, verify=trust)
        # A client for each call in flight: a shared pool scans every connection on every request.
        self._idle: list[httpx2.AsyncClient] = []

    async def ask(self, request: Request) -> Reply:
        body = json.dumps(request_body(self._config, self._url.host, request))
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            async with client.stream("POST", self._url, content=body) as response:
                return _reply(await http.read_body(response))
        except httpx2.RequestError as error:
            raise http.connection_error(error, self._url) from None
        finally:
            self._idle.append(client)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()


def request_body(config: ModelConfig, host: str, request: Request) -> dict[str, Any]:
    roles = {"system": request.prompt.system, "user": request.prompt.user}
    body: dict[str, Any] = {
        "model": config.target,
        "messages": [{"role": role, "content": text} for role, text in roles.items() if text],
    }
    if config.max_tokens:
        # OpenAI's reasoning models reject the old name, and Ollama silently ignores the new one.
        hosted = host.endswith((".openai.com", ".azure.com"))
        body["max_completion_tokens" if hosted else "max_tokens"] = config.max_tokens
    if config.constrain and request.output_schema is not None:
        schema = without_schema_key(request.output_schema)
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": schema, "strict": _can_be_strict(schema)},
        }
    return body | config.params


def _can_be_strict(schema: dict[str, Any]) -> bool:
    """OpenAI rejects strict mode unless every object is closed and requires all its keys."""
    return all(
        part.get("additionalProperties") is False
        and set(part.get("required", [])) == set(part.get("properties", {}))
        for _, part in objects(schema)
        if part.get("type") == "object"
    )


def _base_url(config: ModelConfig) -> str:
    if config.kind == "ollama":
        return config.base_url or _OLLAMA_URL
    return config.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL


def _key(config: ModelConfig, base_url: str) -> str | None:
    if config.api_key_env:
        return require_key(config, config.api_key_env)
    own_server_without_key = base_url != _OPENAI_URL and "OPENAI_API_KEY" not in os.environ
    keyless = config.kind == "ollama" or own_server_without_key
    return None if keyless else require_key(config, "OPENAI_API_KEY")


def _reply(body: Any) -> Reply:
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            raise ModelError(f"the service reports an error: {json.dumps(error)}")
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            if refusal := message.get("refusal"):
                return Reply(str(refusal), Stop.REFUSAL, _usage(body))
            stop = http.stop_for(choice.get("finish_reason"), _STOPS)
            return Reply(_text(message.get("content"), body), stop, _usage(body))
    raise http.unexpected(body)


def _text(content: Any, body: Any) -> str:
    if isinstance(content, list):
        return http.text_blocks(content)
    if isinstance(content, str | None):
        return content or ""
    raise http.unexpected(body)


def _usage(body: Any) -> Usage | None:
    match body.get("usage"):
        case {"prompt_tokens": int(prompt), "completion_tokens": int(completion)} as usage:
            cached = http.tokens(usage, "prompt_tokens_details", "cached_tokens")
            return Usage(prompt - cached, completion, cache_read_tokens=cached)
    return None
