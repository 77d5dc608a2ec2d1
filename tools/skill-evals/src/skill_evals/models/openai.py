"""Chat completions on any OpenAI-compatible server, Ollama among them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from skill_evals.core.calls import ToolRequest
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Exchange, Model, Request
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.models import failures, http, ollama
from skill_evals.models.config import OPENAI_URL, ModelConfig
from skill_evals.models.connection import Connection
from skill_evals.models.secrets import read_key

_STOPS = {
    None: Stop.COMPLETE,
    "": Stop.COMPLETE,
    "end_turn": Stop.COMPLETE,
    "stop": Stop.COMPLETE,
    "eos": Stop.COMPLETE,
    "eos_token": Stop.COMPLETE,
    "stop_sequence": Stop.COMPLETE,
    "length": Stop.LENGTH,
    "tool_calls": Stop.TOOL_CALL,
    "function_call": Stop.TOOL_CALL,
}


class OpenAIModel(Model):
    """A model behind an OpenAI-compatible chat completions API."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._connection = Connection(config, _base_url(config), read_key(config))
        path = self._connection.base.raw_path.rstrip("/")
        self._url = self._connection.address(f"{path}/chat/completions")

    async def ask(self, request: Request) -> Reply:
        sent = request_body(self._config, self._url.host or "", request)
        try:
            received = await self._connection.request(self._url, sent)
            reply = _reply(received)
        except failures.ContentFilterError as error:
            return http.refusal(str(error))
        if reply.usage and _is_ollama(self._config, received):
            context = await ollama.context_length(self._connection, self._config.target)
            ollama.refuse_cut_prompt(sent["messages"], reply.usage, context)
        return _with_tool_requests(reply, received) if request.tools else reply

    async def close(self) -> None:
        await self._connection.close()


def request_body(config: ModelConfig, host: str, request: Request) -> dict[str, Any]:
    roles = {"system": request.prompt.system, "user": request.prompt.user}
    body: dict[str, Any] = {
        "model": config.target,
        "messages": [{"role": role, "content": text} for role, text in roles.items() if text],
    }
    if request.extras.images:
        body["messages"][-1]["content"] = list(_with_images(request))
    if request.extras.effort:
        body["reasoning_effort"] = request.extras.effort
    hosted = host.endswith((".openai.com", ".azure.com"))
    if request.extras.web_search and config.may_search:
        if not (hosted or "web_search" in config.abilities):
            raise ModelError(
                "the check needs web_search, and a server may ignore that option without a word. "
                "If this one searches, list web_search under its `abilities` in the settings"
            )
        body["web_search_options"] = {}
    body["messages"] += [message for each in request.history for message in _messages(each)]
    if request.tools:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
    if config.max_tokens:
        # OpenAI's reasoning models reject the old name, and Ollama silently ignores the new one.
        body["max_completion_tokens" if hosted else "max_tokens"] = config.max_tokens
    if config.constrain and request.output_schema is not None:
        body["response_format"] = _response_format(request.output_schema)
    return body | config.params


def _with_images(request: Request) -> Iterator[dict[str, Any]]:
    yield {"type": "text", "text": request.prompt.user}
    for image in request.extras.images:
        address = f"data:{image.media_type};base64,{image.base64}"
        yield {"type": "text", "text": f"{image.name}:"}
        yield {"type": "image_url", "image_url": {"url": address}}


def _messages(exchange: Exchange) -> Iterator[dict[str, Any]]:
    reply = exchange.reply
    yield {"content": reply.text, **(reply.original or {}), "role": "assistant"}
    for call, result in zip(reply.tool_requests, exchange.results, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": result}
    if exchange.user:
        yield {"role": "user", "content": exchange.user}


def _with_tool_requests(reply: Reply, body: dict[str, Any]) -> Reply:
    """Some servers give "stop" as the reason even when the model calls a tool."""
    message = body["choices"][0].get("message")
    calls = message.get("tool_calls") if isinstance(message, dict) else None
    match message:
        case {"function_call": {"name": name}} if name and not calls:
            raise ModelError("the server sent a function_call, and only tool_calls is read")
    if not (calls and isinstance(calls, list) and reply.stop in (Stop.COMPLETE, Stop.TOOL_CALL)):
        return reply
    requests = []
    for call in calls:
        match call:
            case {"function": {"name": str(name)} as function}:
                arguments = function.get("arguments") or "{}"
                with suppress(ValueError, TypeError, RecursionError):
                    arguments = json.loads(arguments)
                requests.append(ToolRequest(str(call.get("id", "")), name, arguments))
            case _:
                raise http.unexpected(body)
    original = {key: value for key, value in message.items() if value is not None}
    return replace(reply, stop=Stop.TOOL_CALL, tool_requests=tuple(requests), original=original)


def _response_format(schema: dict[str, Any]) -> dict[str, Any]:
    from skill_evals.models.constraints import for_openai

    return {"type": "json_schema", "json_schema": {"name": "reply", **for_openai(schema)}}


def _base_url(config: ModelConfig) -> str:
    if config.kind == "ollama":
        return config.base_url or ollama.base_url()
    return config.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL


def _is_ollama(config: ModelConfig, body: dict[str, Any]) -> bool:
    return config.kind == "ollama" or body.get("system_fingerprint") == "fp_ollama"


def _reply(body: Any) -> Reply:
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            raise failures.reported_error(error)
        case {"choices": [{"finish_reason": str(reason)} as choice, *_]} if _is_filtered(reason):
            return _filtered_reply(choice, body)
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            if refusal := message.get("refusal"):
                return http.refusal(_text(refusal, body), usage=_usage(body))
            stop = http.stop_for(choice.get("finish_reason"), _STOPS)
            return Reply(_text(message.get("content"), body), stop, _usage(body))
    raise http.unexpected(body)


def _is_filtered(finish_reason: str) -> bool:
    """Gemini adds the cause, as in "content_filter: RECITATION"."""
    return finish_reason.lower().startswith("content_filter")


def _filtered_reply(choice: dict[str, Any], body: Any) -> Reply:
    reason = choice["finish_reason"]
    if categories := failures.filter_categories(choice.get("content_filter_results")):
        reason = f"{reason}: {', '.join(categories)}"
    message = choice.get("message")
    written = _text(message.get("content"), body) if isinstance(message, dict) else ""
    return http.refusal(reason, written, _usage(body))


def _text(content: Any, body: Any) -> str:
    if isinstance(content, list):
        return http.text_blocks(content)
    if isinstance(content, str | None):
        return content or ""
    raise http.unexpected(body)


def _usage(body: Any) -> Usage | None:
    prompt = http.tokens(body, "usage", "prompt_tokens")
    output = http.tokens(body, "usage", "completion_tokens")
    if prompt is None or output is None:
        return None
    # Gemini bills its thinking as output, but counts it only in the total.
    output = max(output, (http.tokens(body, "usage", "total_tokens") or 0) - prompt)
    read = http.tokens(body, "usage", "prompt_tokens_details", "cached_tokens") or 0
    written = http.tokens(body, "usage", "prompt_tokens_details", "cache_write_tokens") or 0
    return Usage(max(prompt - read - written, 0), output, read, written)
