"""What Ollama needs beyond the OpenAI protocol: its address, and a check that it cut no prompt."""

import os
from typing import Any

from skill_evals.core.errors import ModelError
from skill_evals.core.reply import Usage
from skill_evals.models import http
from skill_evals.models.connection import Connection

_PORT = 11434
_SMALLEST_DEFAULT_CONTEXT = 2048


def base_url() -> str:
    """Reads OLLAMA_HOST as Ollama does. The scheme, the host and the port are each optional."""
    value = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'")
    scheme, has_scheme, rest = value.rpartition("://")
    address, _, path = rest.partition("/")
    if address.count(":") > 1 and not address.startswith("["):
        address = f"[{address}]"
    host, _, port = address.rpartition(":")
    if ":" not in address or address.endswith("]"):
        host, port = address, ""
    # The same variable tells the server where to listen, so it often says "everywhere".
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    if port or not has_scheme:
        host = f"{host}:{port or _PORT}"
    root = f"{scheme or 'http'}://{host}/{path}".rstrip("/").removesuffix("/v1")
    return f"{root}/v1"


async def context_length(connection: Connection, model: str) -> int | None:
    """The context with which the model is loaded, or None if the server does not say."""
    root = connection.base.raw_path.rstrip("/").removesuffix("/v1")
    try:
        body = await connection.request(connection.address(f"{root}/api/ps"))
    except ModelError:
        return None
    loaded = body.get("models") if isinstance(body, dict) else None
    names = (model.lower(), f"{model.lower()}:latest")
    for each in loaded if isinstance(loaded, list) else []:
        match each:
            case {"name": str(name), "context_length": int(length)} if name.lower() in names:
                return length or None
    return None


def _text_in(content: Any) -> str:
    return http.text_blocks(content) if isinstance(content, list) else str(content or "")


def refuse_cut_prompt(messages: list[dict[str, Any]], usage: Usage, context: int | None) -> None:
    """Ollama drops the start of what does not fit, which is the skill, and still answers 200."""
    read = usage.prompt_tokens
    if not read:
        return
    if context is None:
        is_full = read % _SMALLEST_DEFAULT_CONTEXT == 0  # A cut prompt fills the context exactly.
    else:
        is_full = read + usage.output_tokens >= context
    # A word is at least one token.
    words = sum(len(_text_in(message.get("content")).split()) for message in messages)
    if is_full or read < words:
        size = f" of {context:,} tokens" if context else ""
        raise ModelError(
            f"the prompt and the reply do not fit in Ollama's context{size}, so it cut them "
            f"(it read {read:,} prompt tokens). Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, "
            "or raise num_ctx in the Modelfile"
        )
