"""What OpenCode's events and its database say."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from skill_evals.core.calls import INLINE_COMMAND, CallStatus, ToolCall
from skill_evals.core.reply import Stop, Usage
from skill_evals.skill.document import SkillDocument
from skill_evals.solvers.clients.base import (
    FATAL_STATUSES,
    UNFINISHED,
    Events,
    Turn,
    json_lines,
    own_files,
    whole_number,
)
from skill_evals.workspace.folder import Workspace

_TOOLS = (
    *("bash", "read", "write", "edit", "apply_patch", "glob", "grep", "skill", "task"),
    *("todowrite", "webfetch", "websearch"),
)
_NOT_PERMITTED = "The user rejected"  # With no user to ask, it rejects the call and ends.
_STOPS = {"length": Stop.LENGTH, "content-filter": Stop.REFUSAL}
# A summary that shortens the context is set aside as a subagent's words are.
_PARTS = """select part.id, part.data,
    session.parent_id is not null or json_extract(message.data, '$.summary') is 1 from part
    join session on session.id = part.session_id join message on message.id = part.message_id
    where json_extract(message.data, '$.role') = 'assistant' order by part.time_created, part.id"""
_SAID_BY_THE_USER = """select json_extract(part.data, '$.text') from part
    join message on message.id = part.message_id
    where json_extract(message.data, '$.role') = 'user'"""


def take_the_invoked_skill(events: Events, turn: Turn) -> None:
    """We asked for it by a flag. But a command of that name, such as its own `review`, wins."""
    if not turn.invoked:
        return
    folder = turn.invoked[0]
    lines = SkillDocument(turn.workspace.task.installed[folder]).body.splitlines()
    plain = [line.strip() for line in lines if not re.search(r"[$`]", line)]  # It fills those in.
    sent = [str(text) for (text,) in _rows(turn.workspace, _SAID_BY_THE_USER)]
    if sent and not any(max(plain, key=len, default="") in text for text in sent):
        events.failure = f"/{folder} started a command of that name, and not the skill. Rename it"
    else:
        events.invoked = (folder,)


def is_its_event(event: dict[str, Any]) -> bool:
    return "sessionID" in event and "type" in event


def read(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    """Its events leave out subagents and calls under way, so its database comes first."""
    return _read(stream, _saved_parts(turn.workspace), turn)


def read_printed(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    return _read(stream, [], turn)


def _read(
    stream: Sequence[dict[str, Any]], saved: list[tuple[dict[str, Any], bool]], turn: Turn
) -> Events:
    events = Events(tools=_TOOLS)
    if turn.invoked:  # It runs each !`command` of that skill, and no event shows that.
        for command in re.findall(r"!`([^`]+)`", turn.workspace.task.installed[turn.invoked[0]]):
            events.called(None, ToolCall(INLINE_COMMAND, {"command": command}, CallStatus.RAN))
    parts = (event["part"] for event in stream if isinstance(event.get("part"), dict))
    printed = [(part, False) for part in parts if not part.get("synthetic")]  # Its own prompts.
    for part, by_subagent in saved if len(saved) >= len(printed) else printed:
        _take(events, part, by_subagent)
    # A model is offered either `apply_patch`, or `edit` and `write`.
    called = {call.name for call in (events.calls or {}).values() if not call.was_only_tried}
    if "apply_patch" in called:
        events.tools = tuple(name for name in _TOOLS if name not in ("edit", "write"))
    elif called & {"edit", "write"}:
        events.tools = tuple(name for name in _TOOLS if name != "apply_patch")
    last = next(reversed((events.calls or {}).values()), None)
    if events.failure == UNFINISHED and last and str(last.output).startswith(_NOT_PERMITTED):
        events.failure = f"OpenCode stopped, as a call of {last.name} needed the user's permission"
    for event in stream:
        match event:
            case {"type": "error", "error": dict(error)}:
                data = error["data"] if isinstance(error.get("data"), dict) else {}
                events.failure = str(data.get("message") or error.get("name"))
                events.fatal = data.get("statusCode") in FATAL_STATUSES
    return events


def _saved_parts(workspace: Workspace) -> list[tuple[dict[str, Any], bool]]:
    rows = [row for row in _rows(workspace, _PARTS) if workspace.is_new(str(row[0]))]
    return [(part, bool(inner)) for _, data, inner in rows for part in json_lines(str(data))]


def _rows(workspace: Workspace, query: str) -> list[Any]:
    for path in own_files(workspace.home, ".local/share/opencode/opencode*.db"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=1)) as database:
            return database.execute(query).fetchall()
    return []


def _take(events: Events, part: dict[str, Any], by_subagent: bool) -> None:
    match part:
        case {"type": "text", "text": str(text)} if text.strip() and not by_subagent:
            events.said(text)
            events.goes_on = True
        case {"type": "step-start"} if not by_subagent:
            events.goes_on = False
        case {"type": "tool", "tool": str(name), "state": dict(state)}:
            events.called(None, replace(_call(name, state), by_subagent=by_subagent))
            events.goes_on = False
        case {"type": "step-finish", "reason": str(reason)}:
            events.spent(_usage(part.get("tokens")))
            if not by_subagent and reason != "tool-calls":
                events.failure, events.stop = None, _STOPS.get(reason, Stop.COMPLETE)


def _call(name: str, state: dict[str, Any]) -> ToolCall:
    given, output = state.get("input"), str(state.get("output", ""))
    if name == "invalid" and isinstance(given, dict):  # Its stand-in for a tool that it lacks.
        return ToolCall(str(given.get("tool")), None, CallStatus.FAILED, output)
    if state.get("status") == "completed":
        code = state["metadata"].get("exit") if isinstance(state.get("metadata"), dict) else None
        return ToolCall(name, given, CallStatus.RAN, output, code if type(code) is int else None)
    if state.get("status") != "error":
        return ToolCall(name, given, CallStatus.UNFINISHED)
    error = str(state.get("error"))
    was_denied = error.startswith(("The user has specified a rule", _NOT_PERMITTED))
    # It goes on to list every rule.
    error = error.partition(" Here are some of the relevant rules")[0]
    return ToolCall(name, given, CallStatus.DENIED if was_denied else CallStatus.FAILED, error)


def _usage(tokens: Any) -> Usage | None:
    if not isinstance(tokens, dict):
        return None
    written = whole_number(tokens, "output") + whole_number(tokens, "reasoning")
    cached = (whole_number(tokens, "cache", key) for key in ("read", "write"))
    return Usage(whole_number(tokens, "input"), written, *cached)
