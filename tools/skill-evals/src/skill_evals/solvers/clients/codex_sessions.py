"""Reads the sessions that Codex saves: one for the agent, and one for each subagent.

A session has what the model asked for, and an item for each call that Codex carried out. A request
with no item was blocked or could not start. Newer models ask in JavaScript, several calls at once.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import merge
from pathlib import Path
from typing import Any

from skill_evals.core import jsontext
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.formatting import letters_of
from skill_evals.solvers.clients.base import (
    Events,
    json_lines,
    saved_sessions,
    text_of,
    whole_number,
)
from skill_evals.solvers.clients.codex_code import (
    COMPUTED,
    UNSEEN,
    calls_in_code,
    has_a_branch,
    shell_call,
)
from skill_evals.solvers.clients.codex_items import COMMAND, call_of, usage_of
from skill_evals.workspace.folder import Workspace

_REFUSAL = re.compile(r'exec_command failed: .*? message: "Rejected\(\\"`(.+)` rejected: (.*)')
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_BLOCKED = re.compile(
    r"Rejected\(|rejected[: ]|Read-only file system|Operation not permitted|sandbox"
)
_EXITED = re.compile(r"Process exited with code (\d{1,10})\b")
_LISTED = re.compile(r"^- ([\w:-]+): ", re.MULTILINE)


def read(workspace: Workspace) -> Events | None:
    """What the sessions have gained in this turn, or None if they cannot be read."""
    events, paths = (
        Events(),
        saved_sessions(workspace.home, ".codex/sessions/*/*/*/rollout-*.jsonl"),
    )
    if not paths:
        return None
    # By time, so that a subagent's calls stand between those of its parent.
    of_each = [_new_records(path, events, workspace) for path in paths]
    for session, record in merge(*of_each, key=lambda pair: str(pair[1].get("timestamp"))):
        session.take(record)
    return events


def _new_records(
    path: Path, events: Events, workspace: Workspace
) -> Iterator[tuple["Session", dict[str, Any]]]:
    records = list(json_lines(path.read_text(encoding="utf-8", errors="replace")))
    meta = records[0].get("payload") if records else None
    by_subagent = "subagent" in str(isinstance(meta, dict) and meta.get("source"))
    session = Session(events, path.name, by_subagent, may_block=not workspace.sandbox)
    # A subagent's session may start with a copy of its parent's.
    start = whole_number(meta, "subagent_history_start_ordinal")
    for number, record in enumerate(records):
        is_its_own = whole_number(record, "ordinal") >= start
        if is_its_own and workspace.is_new(f"{path.name}:{number}"):
            yield session, record


def add_refusals(events: Events, stderr: str) -> None:
    """Code can catch the error of a command that Codex refuses. Then only its stderr shows it."""
    unclaimed = {
        key: _script_of(call)
        for key, call in (events.calls or {}).items()
        if call.was_only_tried and call.exit_status is None
    }
    for written, why in _REFUSAL.findall(stderr):
        script = UNSEEN
        with suppress(ValueError, IndexError):
            script = shlex.split(_unescaped(_unescaped(written)))[-1]
        fitting = (key for one in (script, COMPUTED) for key in unclaimed if unclaimed[key] == one)
        key = next(fitting, None)
        unclaimed.pop(key, None)
        call = replace(shell_call(script), status=CallStatus.DENIED, output=why.rstrip('\\")} '))
        if events.calls and key is not None:
            events.calls[key] = replace(call, by_subagent=events.calls[key].by_subagent)
        else:
            events.called(None, call)


@dataclass
class Session:
    events: Events
    name: str
    by_subagent: bool
    may_block: bool  # Whether Codex's own sandbox is on.
    _waiting: dict[str, list[str]] = field(default_factory=dict)  # Calls with no item, by request.
    _code: dict[str, str] = field(default_factory=dict)  # By request.

    def take(self, record: dict[str, Any]) -> None:
        payload: Any = record.get("payload")
        match payload:
            case {"type": "item_completed", "item": {"type": "AgentMessage"} as item}:
                if not self.by_subagent:
                    self.events.said(text_of(item.get("content")))
            case {"type": "item_completed", "item": dict(item)}:
                self._carried_out(item)
            case {"type": "function_call" | "custom_tool_call", "call_id": str(request)}:
                self._asked(request, _calls_in(payload, self.may_block))
                self._code[request] = str(payload.get("input"))
            case {"call_id": str(request), "output": output}:
                self._answered(request, text_of(output))
            case {"type": "message", "role": "developer" | "user", "content": content}:
                self._told(text_of(content))
            case {"type": "agent_message", "author": str(), "content": content}:
                self._heard_a_subagent(text_of(content))
            case {"usage": counts} if record.get("type") == "token_usage_record":
                self.events.spent(usage_of(counts))

    def _asked(self, request: str, calls: list[ToolCall]) -> None:
        self._waiting[request] = [f"{self.name}:{request}:{n}" for n in range(len(calls))]
        for key, call in zip(self._waiting[request], calls, strict=True):
            self.events.called(key, replace(call, by_subagent=self.by_subagent))

    def _carried_out(self, item: dict[str, Any]) -> None:
        """The item takes the place of the request that it answers."""
        if (call := call_of(item)) is None:
            return
        known = self.events.calls or {}
        script = item["command"][-1] if isinstance(item.get("command"), list) else None
        waiting = [(keys, key) for keys in self._waiting.values() for key in keys]
        fitting = [
            (keys, key) for keys, key in waiting if script and _script_of(known[key]) == script
        ]
        fitting += [
            (keys, key) for keys, key in waiting if keys is self._waiting.get(str(item.get("id")))
        ]
        fitting += [(keys, key) for keys, key in waiting if _stands_for(known[key], call)]
        if fitting:
            fitting[0][0].remove(fitting[0][1])
        self.events.called(
            fitting[0][1] if fitting else None, replace(call, by_subagent=self.by_subagent)
        )

    def _answered(self, request: str, output: str) -> None:
        known = self.events.calls or {}
        waiting = self._waiting.get(request, [])
        if output.startswith("Script completed") and not _is_running(output):
            for key in [key for key in waiting if self._was_never_made(known[key], request)]:
                waiting.remove(key)
                self.events.withdraw(key)
        for key in waiting:
            exited = _EXITED.search(output.partition("Output:")[0])
            status = _status(known[key], output)
            self.events.ended(key, status, output=output, exit_status=exited and int(exited[1]))
        if not _is_running(output):
            self._waiting.pop(request, None)
        if output.startswith(("Script completed", "Script failed")):
            self._note_what_was_shown(request, output)

    def _was_never_made(self, call: ToolCall, request: str) -> bool:
        """For a call with no item, in code that ran to its end."""
        code = self._code.get(request, "")
        if "write_stdin" in code:  # That has no item even when it is made.
            return False
        if call.name == COMMAND:
            # With its own sandbox off, only a refused one has no item, and stderr shows that.
            return has_a_branch(code) and not self.may_block
        return call.name != "exec" and has_a_branch(code) and "catch" not in code

    def _note_what_was_shown(self, request: str, result: str) -> None:
        """Code gets a command's output, and the model only what the code then prints."""
        known = self.events.calls or {}
        for key, call in known.items():
            is_its_own = str(key).startswith(f"{self.name}:{request}:") and call.name == COMMAND
            if is_its_own and not _shows_all_of(result, call.output or ""):
                known[key] = replace(call, shown=result)

    def _heard_a_subagent(self, text: str) -> None:
        calls = reversed((self.events.calls or {}).items())
        own = (key for key, c in calls if str(key).startswith(self.name) and "_agent" in c.name)
        self.events.heard_later(next(own, None), text)

    def _told(self, text: str) -> None:
        if text.startswith("<skills_instructions>") and not self.by_subagent:
            self.events.listed = tuple(_LISTED.findall(text.partition("Available skills")[2]))
        elif invoked := re.match(r"<skill>\s*<name>(.+?)</name>", text):
            self.events.invoked += (invoked[1],)
        elif text.startswith("<subagent_notification>"):
            self._heard_a_subagent(text)


def _calls_in(asked: dict[str, Any], may_block: bool) -> list[ToolCall]:
    name, given = str(asked.get("name")), asked.get("arguments", asked.get("input"))
    if name == "exec" and isinstance(given, str):
        return calls_in_code(given, may_block)
    with suppress(ValueError, TypeError):
        given = jsontext.loads(str(given))
    if isinstance(given, dict) and isinstance(script := given.get("cmd"), str):
        return [shell_call(script)]
    call = ToolCall("file_change" if name == "apply_patch" else name, given, CallStatus.UNFINISHED)
    if server := re.fullmatch(r"mcp__(.+?)_*", str(asked.get("namespace"))):
        return [replace(call, input={"arguments": given}, server=server[1], tool=name)]
    return [call]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPED.get(found[1], found[1]), text)


def _script_of(call: ToolCall) -> str | None:
    if call.name == COMMAND:  # A model can give a tool of this name any input.
        with suppress(ValueError, LookupError, TypeError):
            return shlex.split(str(call.input["command"]))[-1]
    return None


def _stands_for(asked: ToolCall, done: ToolCall) -> bool:
    """Code whose calls could not be told beforehand, or a patch that was given as a command."""
    script = _script_of(asked) or ""
    if done.name != COMMAND and letters_of(asked.name) == letters_of(done.name):
        return isinstance(asked.input, str)
    is_a_patch = done.name == "file_change" and "apply_patch" in script
    return asked.name == "exec" or is_a_patch or (done.name == COMMAND and "${" in script)


def _shows_all_of(result: str, output: str) -> bool:
    return all(jsontext.is_in(line.strip(), result) for line in output.splitlines())


def _is_running(output: str) -> bool:
    return bool(re.search(r'Process running with|Script running|"session_id"', output))


def _status(call: ToolCall, output: str) -> CallStatus:
    """Of a request that has no item."""
    if _is_running(output) and call.name == COMMAND:
        return CallStatus.UNFINISHED
    if call.name in (COMMAND, "file_change"):
        return CallStatus.DENIED if _BLOCKED.search(output) else CallStatus.FAILED
    lacks_its_item = call.server or (call.name == "view_image" and isinstance(call.input, str))
    has_failed = lacks_its_item or re.match(r"unsupported call|Script failed|\w+ failed", output)
    return CallStatus.FAILED if has_failed else CallStatus.RAN
