"""The events that an agent of one's own can print. docs/agents.md describes them."""

import re
from collections.abc import Sequence
from typing import Any

from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.solvers.clients.base import Events, Turn, json_lines, text_of, usage_from

_A_CALL = re.compile(
    r"""["'](?:type|event|kind)["']\s*:\s*["'](?:tool|function)(?:_call|_use)?["']""", re.I
)
_KEYS_OF_A_CALL = {"tool", "command", "input", "arguments"}
_CACHE_KEYS = ("cache_read_input_tokens", "cache_creation_input_tokens")
_WENT_WELL = ("completed", "ok", "success")
_INPUT_KEYS = ("input", "arguments", "args")


def is_its_event(event: dict[str, Any]) -> bool:
    match event:
        case {"type": "tool", "name": str()} | {"type": "final", "text": str()}:
            return True
    return False


def read(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    events = Events()
    for event in stream:
        match event:
            case {"type": "tools", "names": list(names)}:
                events.tools = tuple(map(str, names))
            case {"type": "tool", "name": str(name)}:
                events.called(None, _call(name, event))
            case {"type": "message", "text": str(text)}:
                events.said(text)
            case {"type": "final", "text": str(text)}:
                events.said(text)
                keys = ("input_tokens", "output_tokens", *_CACHE_KEYS)
                events.usage = usage_from(event.get("usage"), *keys)
                error = event.get("error") or (event.get("is_error") and (text or "is_error"))
                events.failure = str(error) if error else None
    return events


def has_a_broken_call(printed: str) -> bool:
    """Whether a line was meant as a call, and is not read as one. It may be the forbidden one."""
    others = (event for event in json_lines(printed) if not is_its_event(event))
    if any(_KEYS_OF_A_CALL.intersection(event) for event in others):
        return True
    for line in filter(_A_CALL.search, printed.split("\n")):
        event = next(json_lines(line), {})
        kind = str(event.get("type", "tool")).lower()
        if kind.startswith(("tool", "function")) and kind != "tools" and not is_its_event(event):
            return True
    return False


def _call(name: str, event: dict[str, Any]) -> ToolCall:
    """A status that we do not know is not taken for "ran"."""
    status, code = event.get("status"), event.get("exit_status")
    has_failed = event.get("is_error") or event.get("error") or event.get("success") is False
    if has_failed and status in (None, *_WENT_WELL):
        status = CallStatus.FAILED
    elif status in _WENT_WELL:
        status = CallStatus.RAN
    known = next((each for each in CallStatus if each == status), CallStatus.FAILED)
    output = None if event.get("output") is None else text_of(event["output"])
    return ToolCall(
        name,
        _input(event),
        known if status else None,
        output,
        code if type(code) is int else None,
    )


def _input(event: dict[str, Any]) -> Any:
    """OpenAI's API gives the arguments as JSON text, and an agent may pass that on."""
    given = next((event[key] for key in _INPUT_KEYS if key in event), None)
    if isinstance(given, str) and given.lstrip().startswith("{"):
        return next(json_lines(given.replace("\n", " ")), given)
    return given
