"""The Messages API, through the `anthropic` SDK."""

from dataclasses import replace
from typing import Any

import anthropic
import httpx2

from skill_evals.core.calls import ToolRequest
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.model import Exchange, Model, Request
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.models import constraints, failures, http
from skill_evals.models.anthropic_clients import open_client
from skill_evals.models.config import ModelConfig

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
    """A model behind the Messages API: Anthropic's own, or that of Bedrock, Vertex or Foundry."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._client = open_client(config)

    async def ask(self, request: Request) -> Reply:
        try:
            body = await self._post(request_arguments(self._config, request))
            return _with_tool_requests(_reply(body), body) if request.tools else _reply(body)
        except failures.ContentFilterError as error:
            return http.refusal(str(error))

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, arguments: dict[str, Any]) -> Any:
        # The raw response lets us bound its size, and distrust its shape.
        create = self._client.messages.with_streaming_response.create
        try:
            async with create(**arguments) as response:
                return http.parse_body(await http.read_text(response.http_response.aiter_bytes()))
        except ModelError:
            raise
        except (anthropic.APIConnectionError, httpx2.RequestError) as error:
            cause: BaseException = error
            if isinstance(error, anthropic.APIConnectionError) and error.__cause__:
                cause = error.__cause__
            if isinstance(cause, ModelError):  # The SDK wraps what our response hook raises.
                raise cause from None
            server = self._client.base_url.netloc.decode()
            unreachable = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            said = str(cause) or type(cause).__name__
            raise failures.connection_error(said, server, unreachable) from None
        except UnicodeEncodeError as error:
            raise ModelError(f"the prompt cannot be sent: {error.reason}") from None
        except Exception as error:
            if self._config.kind not in ("bedrock", "vertex"):
                raise
            # These sign in at the first request, and boto3 and google-auth raise many types.
            raise FatalModelError(f"cannot sign in to {self._config.kind}: {error}") from None


def request_arguments(config: ModelConfig, request: Request) -> dict[str, Any]:
    prompt = request.prompt
    # As extra_body, because the SDK has no parameter for some of them, such as temperature.
    extra = dict(config.params)
    if config.constrain and request.output_schema is not None:
        schema = constraints.for_anthropic(request.output_schema)
        output_format = {"type": "json_schema", "schema": schema}
        extra["output_config"] = {**extra.get("output_config", {}), "format": output_format}
    if effort := request.extras.effort:
        extra["output_config"] = {"effort": effort, **extra.get("output_config", {})}
    if request.extras.web_search and config.may_search and config.kind != "bedrock":
        extra.setdefault("tools", [{"type": "web_search_20250305", "name": "web_search"}])
    if request.tools:
        extra["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    later = [message for exchange in request.history for message in _messages(exchange)]
    cached = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
    return {
        "model": config.target,
        "max_tokens": config.max_tokens or _DEFAULT_MAX_TOKENS,
        "system": [cached] if prompt.system else anthropic.omit,
        "messages": [{"role": "user", "content": _content(request)}, *later],
        "extra_body": extra,
    }


def _content(request: Request) -> str | list[dict[str, Any]]:
    if not request.extras.images:
        return request.prompt.user
    blocks: list[dict[str, Any]] = [{"type": "text", "text": request.prompt.user}]
    for image in request.extras.images:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        blocks += [{"type": "text", "text": f"{image.name}:"}, {"type": "image", "source": source}]
    return blocks


def _messages(exchange: Exchange) -> list[dict[str, Any]]:
    reply = exchange.reply
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": result}
        for call, result in zip(reply.tool_requests, exchange.results, strict=True)
    ]
    # The API refuses a message with no text.
    said = {"role": "assistant", "content": reply.original or reply.text.strip() or "(no reply)"}
    return [said, {"role": "user", "content": results or exchange.user}]


def _with_tool_requests(reply: Reply, body: dict[str, Any]) -> Reply:
    requests = tuple(
        ToolRequest(str(block.get("id")), str(block.get("name")), block.get("input"))
        for block in body["content"]
        if isinstance(block, dict) and block.get("type") == "tool_use"
    )
    if not requests or reply.stop not in (Stop.COMPLETE, Stop.TOOL_CALL):
        return reply
    return replace(reply, stop=Stop.TOOL_CALL, tool_requests=requests, original=body["content"])


def _reply(body: Any) -> Reply:
    match body:
        case {"error": error} if error:
            raise failures.reported_error(error)
        case {"content": list(blocks), "stop_reason": reason}:
            _refuse_a_failed_search(blocks)
            text, stop = http.text_blocks(blocks), http.stop_for(reason, _STOPS)
            if stop is Stop.REFUSAL:
                return http.refusal(_refusal_reason(body.get("stop_details")), text, _usage(body))
            return Reply(text, stop, _usage(body))
    raise http.unexpected(body)


def _refuse_a_failed_search(blocks: list[Any]) -> None:
    """The API answers 200 all the same, and the model goes on from what it remembers."""
    for block in blocks:
        match block:
            case {"type": "web_search_tool_result", "content": {"error_code": code}}:
                raise ModelError(f"its web search failed: {code}")


def _refusal_reason(details: Any) -> str:
    if not isinstance(details, dict):
        return ""
    parts = (details.get("category"), details.get("explanation"))
    return ": ".join(part for part in parts if isinstance(part, str))


def _usage(body: Any) -> Usage | None:
    uncached = http.tokens(body, "usage", "input_tokens")
    output = http.tokens(body, "usage", "output_tokens")
    if uncached is None or output is None:
        return None
    read = http.tokens(body, "usage", "cache_read_input_tokens") or 0
    written = http.tokens(body, "usage", "cache_creation_input_tokens") or 0
    return Usage(uncached, output, read, written)
