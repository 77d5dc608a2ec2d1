"""What the two HTTP providers share: reading a response, and telling its failures apart."""

import email.utils
import json
import re
import time
from collections.abc import Mapping
from typing import Any

import httpx2

from skill_evals.core.errors import FatalModelError, ModelError, SkillEvalError, TransientModelError
from skill_evals.core.formatting import show
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL
from skill_evals.core.reply import Stop
from skill_evals.models.config import ModelConfig

_ADVICE = {
    401: "Check the key",
    402: "Check the account's credit",
    403: "Check what the key may use",
    404: "Check the model's id and the base URL",
}
# Providers report these under 400 or 429, which otherwise concern one request or one moment.
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit balance|usage limits", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(r"model\b.{0,200}(?:not.found|does not exist)|invalid model", re.I)


def checked_url(config: ModelConfig, url: str) -> str:
    try:
        parsed = httpx2.URL(url)
        usable = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16
    except httpx2.InvalidURL:
        usable = False
    if not usable:
        example = "http://127.0.0.1:8080"
        raise SkillEvalError(f"the base URL of {config.name} is not an address like {example}.")
    return url


async def read_body(response: httpx2.Response) -> Any:
    """The JSON of a successful response."""
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise ModelError(f"the response is larger than the limit of {MAX_BYTES_LABEL}")
    text = body.decode(errors="replace")
    if not response.is_success:
        raise status_error(response, text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ModelError(f"the response is not JSON; check the base URL: {text}") from None


def status_error(response: httpx2.Response, body: str) -> ModelError:
    status = response.status_code
    said = f"HTTP {status}: {_message_in(body).rstrip('.')}"
    if status in (400, 429) and _OUT_OF_CREDIT.search(body):
        return FatalModelError(f"{said}. {_ADVICE[402]}")
    if status == 400 and _UNKNOWN_MODEL.search(body):
        return FatalModelError(f"{said}. {_ADVICE[404]}")
    if status in _ADVICE or 300 <= status < 400:
        return FatalModelError(f"{said}. {_ADVICE.get(status, 'Check the base URL')}")
    if status in (408, 409, 429) or status >= 500:
        return TransientModelError(said, retry_after=_retry_after(response.headers))
    return ModelError(said)


def connection_error(error: BaseException, url: httpx2.URL) -> TransientModelError:
    unreachable = isinstance(error, httpx2.ConnectError)
    what = "cannot connect to" if unreachable else "lost the connection to"
    cause = str(error).rstrip(".") or type(error).__name__
    return TransientModelError(f"{what} {url.netloc.decode()}: {cause}", unreachable=unreachable)


def unexpected(body: Any) -> ModelError:
    return ModelError(f"the response holds no reply: {json.dumps(body, ensure_ascii=False)}")


def stop_for(reason: Any, known: Mapping[Any, Stop]) -> Stop:
    """Translate a provider's stop reason. An unknown one is an error: the reply may be cut."""
    name = reason.lower() if isinstance(reason, str) else reason
    if isinstance(name, str | None) and name in known:
        return known[name]
    raise ModelError(f"the model stopped for an unknown reason, {show(reason)}")


def text_blocks(blocks: list[Any]) -> str:
    """The text among content blocks, which may also hold thinking or tool calls."""
    texts = (b.get("text") for b in blocks if isinstance(b, dict) and b.get("type") == "text")
    return "".join(text for text in texts if isinstance(text, str))


def tokens(usage: Any, *path: str) -> int:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return usage if isinstance(usage, int) else 0


def _message_in(body: str) -> str:
    try:
        return str(json.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return " ".join(body.split()) or "no message"


def _retry_after(headers: httpx2.Headers) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
