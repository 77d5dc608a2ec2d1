"""Reads what an agent printed, in the events of whichever client it speaks like."""

from collections.abc import Sequence
from typing import Any

from skill_evals.solvers.clients import claude_events, codex, codex_sessions, opencode_events, plain
from skill_evals.solvers.clients.base import (
    Events,
    Turn,
    has_an_unread_call,
    json_lines,
)
from skill_evals.solvers.clients.programs import PRESETS
from skill_evals.workspace.process import ProcessResult

_READERS = {
    claude_events.is_its_event: claude_events.read,
    codex.is_its_event: codex.read,
    opencode_events.is_its_event: opencode_events.read,
    plain.is_its_event: plain.read,
}
# While a client runs, the sessions that it saves are left alone.
_LIVE_READERS = _READERS | {
    claude_events.is_its_event: claude_events.read_printed,
    codex.is_its_event: codex.read_printed,
    opencode_events.is_its_event: opencode_events.read_printed,
}


def read_events(done: ProcessResult, turn: Turn, kind: str) -> Events:
    """For an agent that has ended. `kind` is that of its model, such as `codex` or `agent`."""
    stream = list(json_lines(done.stdout))
    for event in stream:
        if read := next((r for is_its, r in _READERS.items() if is_its(event)), None):
            events = read(stream, turn)
            if read is codex.read:
                codex_sessions.add_refusals(events, done.stderr)
            is_broken = plain.has_a_broken_call if read is plain.read else has_an_unread_call
            if is_broken(done.stdout):
                events.calls = None
            if read in (codex.read, opencode_events.read):
                events.withdraw_narration()
            if kind == "opencode":
                opencode_events.take_the_invoked_skill(events, turn)
            return events
    failure = "it printed none of its events" if kind in PRESETS else None
    return Events(done.stdout, failure=failure, calls=None)


def read_live(turn: Turn, stream: Sequence[dict[str, Any]]) -> Events | None:
    fitting = (read for event in stream for is_its, read in _LIVE_READERS.items() if is_its(event))
    read = next(fitting, None)
    return read(stream, turn) if read else None
