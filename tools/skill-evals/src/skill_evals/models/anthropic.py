"""The Messages API, through the `anthropic` SDK."""

import os
from typing import Any

import anthropic
import httpx2

from skill_evals.core.caller import option
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.models import http
from skill_evals.models.config import ModelConfig
from skill_evals.models.secrets import require_key

_URL = "https://api.anthropic.com"
_DEFAULT_MAX_TOKENS = 8192  # The API has no default of its own.
_STOPS = {
    "end_turn": Stop.COMPLETE,
    "stop_sequence": Stop.COMPLETE,
    "max_tokens": Stop.LENGTH,
    "model_context_window_exceeded": Stop.LENGTH,
    "refusal": Stop.REFUSAL,
    "tool_use": Stop.TOOL_CALL,
    "pause_turn": Stop.TOOL_CALL,
    "schema_enforcement_failed": Stop.SCHEMA,
}


class AnthropicModel(Model):
    """A model behind Anthropic's Messages API."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        base_url = config.base_url or os.environ.get("ANTHROPIC_BASE_URL") or _URL
        self._client = anthropic.AsyncAnthropic(
            **_credential(config),
            base_url=http.checked_url(config, base_url),
            # The deadline and the retries are ours. With its default timeout the SDK would also
            # refuse a large max_tokens.
            timeout=None,
            max_retries=0,
            open_telemetry=False,
        )

    async def ask(self, request: Request) -> Reply:
        # The raw response lets us bound its size, and distrust its shape.
        create = self._client.messages.with_streaming_response.create
        try:
            async with create(**self._arguments(request)) as response:
                return _reply(await http.read_body(response.http_response))
        except anthropic.APIStatusError as error:
            raise http.status_error(error.response, error.response.text) from None
        except anthropic.APIConnectionError as error:
            raise http.connection_error(error.__cause__ or error, self._client.base_url) from None
        except httpx2.RequestError as error:
            raise http.connection_error(error, self._client.base_url) from None
        except UnicodeEncodeError as error:
            raise ModelError(f"the prompt cannot be sent: {error.reason}") from None

    async def close(self) -> None:
        await self._client.close()

    def _arguments(self, request: Request) -> dict[str, Any]:
        config, prompt = self._config, request.prompt
        # As extra_body, because the SDK has no parameter for some of them, such as temperature.
        extra = dict(config.params)
        if config.constrain and request.output_schema is not None:
            output_format = {"type": "json_schema", "schema": _supported(request.output_schema)}
            extra["output_config"] = {**extra.get("output_config", {}), "format": output_format}
        cached = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
        return {
            "model": config.target,
            "max_tokens": config.max_tokens or _DEFAULT_MAX_TOKENS,
            "system": [cached] if prompt.system else anthropic.omit,
            "messages": [{"role": "user", "content": prompt.user}],
            "extra_body": extra,
        }


def _credential(config: ModelConfig) -> dict[str, Any]:
    """The key to use. It is always given, so that the SDK never uses a login found on disk."""
    has_key = config.api_key_env or os.environ.get("ANTHROPIC_API_KEY")
    if not has_key and os.environ.get("ANTHROPIC_AUTH_TOKEN"):
        return {"auth_token": require_key(config, "ANTHROPIC_AUTH_TOKEN")}
    return {"api_key": require_key(config, config.api_key_env or "ANTHROPIC_API_KEY")}


def _supported(schema: dict[str, Any]) -> dict[str, Any]:
    """The API enforces a subset of JSON Schema. The SDK moves the rest into descriptions."""
    try:
        return anthropic.transform_schema({k: v for k, v in schema.items() if k != "$schema"})
    except (ValueError, TypeError, AssertionError) as error:
        raise ModelError(f"{option('constrain')} cannot use this schema: {error}") from None


def _reply(body: Any) -> Reply:
    match body:
        case {"content": list(blocks), "stop_reason": reason}:
            return Reply(http.text_blocks(blocks), http.stop_for(reason, _STOPS), _usage(body))
    raise http.unexpected(body)


def _usage(body: Any) -> Usage | None:
    match body.get("usage"):
        case {"input_tokens": int(uncached), "output_tokens": int(output)} as usage:
            read = http.tokens(usage, "cache_read_input_tokens")
            return Usage(uncached, output, read, http.tokens(usage, "cache_creation_input_tokens"))
    return None
