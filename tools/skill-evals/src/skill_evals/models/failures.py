"""Sorts a service's error responses: try again, fail this case, or stop the run."""

import email.utils
import json
import re
import time
from collections.abc import Mapping
from typing import Any

from skill_evals.core.errors import (
    FatalModelError,
    ModelError,
    RejectedRequestError,
    TransientModelError,
)
from skill_evals.core.jsontext import objects

_ADVICE = {
    401: "Check the key",
    402: "Check the account's credit and spend limit",
    403: "Check what the key may use",
    404: "Check the model's id and the base URL",
}
# Services report these under 400 or 429, which otherwise concern one request or one moment.
# Each pattern is searched for in the error's message and codes.
_LASTING = {
    r"insufficient_quota|credit.balance|usage limits|usage_limit|spend_limit|billing_": _ADVICE[
        402
    ],
    r"model\b.{0,200}(?:not.found|does not exist)|invalid model|model identifier": _ADVICE[404],
    r"api_key_invalid|api key not valid": _ADVICE[401],
    r"unsupported_(?:parameter|value)": "Check the model's params in the settings",
    r"organization_on_hold|inference_geo_required|cmek_(?:key_disabled|not)": "Check the account",
    r"PerDay": "The daily quota is used up",
}
# These come from one case's prompt or one step's schema, however many cases meet them.
_OWN_INPUT = re.compile(
    r"(?:prompt|input|request|string|schema)(?: is)? too (?:long|large|complex)"
    r"|context.(?:length|size|window|limit)|invalid.(?:json.)?schema|format\.schema",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter\b|content_policy_violation|blocked by content filter")
_CODE_KEYS = ("code", "type", "error_code", "error_type", "reason", "quotaId")
_BUSY = (429, 503, 529)
_SECONDS = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class ContentFilterError(ModelError):
    """The service's content filter blocked the request. A provider reports it as a refusal."""


def status_error(status: int, headers: Mapping[str, str], text: str) -> ModelError:
    """The error for a response with this status and body."""
    error = _error_object(text)
    message = _message(error, text).rstrip(".")
    said = f"HTTP {status}: {message}"
    signs = "\n".join([message, *_codes(error)])
    should_retry = headers.get("x-should-retry")

    if status in (400, 403) and (filtered := _filter_reason(error, message, signs)):
        return ContentFilterError(filtered)
    if advice := _advice_if_lasting(status, signs):
        return FatalModelError(f"{said}. {advice}")
    # OpenAI's answer to a request that is larger than a whole minute's allowance.
    if status == 429 and message.startswith("Request too large"):
        return ModelError(said)
    if status == 429 and should_retry == "false":
        return FatalModelError(f"{said}. The service says that waiting will not help")
    usually_passes = status in (408, 409, 429) or status >= 500
    if should_retry == "true" or (usually_passes and should_retry != "false"):
        wait = _retry_after(headers, error)
        return TransientModelError(said, retry_after=wait, busy=status in _BUSY or bool(wait))
    if status == 413 or _OWN_INPUT.search(signs):
        return ModelError(said)
    return RejectedRequestError(said)


def reported_error(error: Any) -> ModelError:
    """The error inside a response of status 200. OpenRouter puts the real status in `code`."""
    match error:
        case {"code": int(status)} if 400 <= status < 600:
            return status_error(status, {}, as_text({"error": error}))
    return ModelError(f"the service reports an error: {as_text(error)}")


def connection_error(cause: str, server: str, unreachable: bool) -> TransientModelError:
    what = "cannot connect to" if unreachable else "lost the connection to"
    return TransientModelError(f"{what} {server}: {cause.rstrip('.')}", unreachable=unreachable)


def filter_categories(results: Any) -> list[str]:
    """The categories that Azure's content filter marks as the cause."""
    if not isinstance(results, dict):
        return []
    return [
        name for name, each in results.items() if isinstance(each, dict) and each.get("filtered")
    ]


def as_text(value: Any) -> str:
    """A part of a response as JSON. It is not shortened here, which could cut a key in two."""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "JSON that is nested too deeply"


def _error_object(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
        list(objects(body))  # Finds out now whether it is too deep to walk.
    except (ValueError, RecursionError):
        return {}
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}, *_]:  # Gemini sends a list.
            return error
        case {"error": str(message)}:
            return {"message": message}
        case dict():
            return body
    return {}


def _message(error: dict[str, Any], text: str) -> str:
    if isinstance(message := error.get("message"), str) and message.strip():
        return message
    if error:
        return as_text(error)
    return " ".join(text.split()) or "no message"


def _codes(error: dict[str, Any]) -> list[str]:
    values = (part.get(key) for _, part in objects(error) for key in _CODE_KEYS)
    return [value for value in values if isinstance(value, str)]


def _filter_reason(error: dict[str, Any], message: str, signs: str) -> str | None:
    match error:
        case {"metadata": {"flagged_input": _, "reasons": list(reasons)}}:  # OpenRouter
            categories = [reason for reason in reasons if isinstance(reason, str)]
        case {"innererror": {"content_filter_result": results}}:  # Azure
            categories = filter_categories(results)
        case _ if _FILTERED.search(signs):
            categories = []
        case _:
            return None
    return f"{', '.join(categories)}: {message}" if categories else message


def _advice_if_lasting(status: int, signs: str) -> str | None:
    if status in (400, 429):
        for pattern, advice in _LASTING.items():
            if re.search(pattern, signs, re.IGNORECASE):
                return advice
    if 300 <= status < 400:
        return "Check the base URL"
    return _ADVICE.get(status)


def _retry_after(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    """The seconds that the service asks us to wait, if it says so in a form that we can read."""
    if _SECONDS.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if _SECONDS.fullmatch(value := headers.get("retry-after", "")):
        return float(value)
    for _, part in objects(error):
        delay = part.get("retryDelay")  # Gemini's, such as "17s".
        if isinstance(delay, str) and _SECONDS.fullmatch(delay.removesuffix("s")):
            return float(delay.removesuffix("s"))
    try:
        date = email.utils.parsedate_tz(value)
        return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
    except (ValueError, OverflowError, IndexError):
        return None
