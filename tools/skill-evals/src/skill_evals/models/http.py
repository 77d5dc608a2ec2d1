"""What the two HTTP providers share: reading a response."""

import json
from collections.abc import AsyncIterable, Mapping
from typing import Any

from skill_evals.core.errors import ModelError, SkillEvalError
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL, MAX_TOKENS
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.models.config import ModelConfig
from skill_evals.models.failures import as_text

# The deadline covers the rest. This limit is so that a host that never answers stops the run.
SECONDS_TO_CONNECT = 10


def bad_base_url(config: ModelConfig) -> SkillEvalError:
    example = "http://127.0.0.1:8080"
    return SkillEvalError(f"the base URL of {config.name} is not an address like {example}.")


async def read_text(chunks: AsyncIterable[bytes]) -> str:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_BYTES:
            raise ModelError(f"the response is larger than the limit of {MAX_BYTES_LABEL}")
    # Without its NULs, a page in UTF-16 is readable, and a key in it can be redacted.
    return body.decode(errors="replace").replace("\0", "")


def parse_body(text: str) -> Any:
    """The JSON of a successful response."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ModelError(f"the response is not JSON; check the base URL: {text}") from None


def unexpected(body: Any) -> ModelError:
    return ModelError(f"the response holds no reply: {as_text(body)}")


def refusal(reason: str, written: str = "", usage: Usage | None = None) -> Reply:
    """A refusal whose text is the service's reason, and then what the model had written."""
    return Reply("\n\n".join(filter(None, (reason, written))), Stop.REFUSAL, usage)


def stop_for(reason: Any, known: Mapping[Any, Stop]) -> Stop:
    """Translate a provider's stop reason. An unknown one is an error: the reply may be cut."""
    name = reason.lower() if isinstance(reason, str) else reason
    if isinstance(name, str | None) and name in known:
        return known[name]
    raise ModelError(f"the model stopped for an unknown reason, {as_text(reason)}")


def text_blocks(blocks: list[Any]) -> str:
    """The text among content blocks, which may also hold thinking or tool calls."""
    texts = (b.get("text") for b in blocks if isinstance(b, dict) and b.get("type") == "text")
    return "".join(text for text in texts if isinstance(text, str))


def tokens(usage: Any, *path: str) -> int | None:
    """The count at a path, or None if there is none that could be true."""
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return usage if type(usage) is int and 0 <= usage < MAX_TOKENS else None
