"""Follows a client's events as it prints them, to end a trial that is already decided."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skill_evals.core.calls import CallStatus
from skill_evals.solvers.clients.base import UNFINISHED, Events, json_lines


@dataclass
class Watcher:
    """Says when a client can be stopped. `decisive` then has the events that showed it."""

    read: Callable[[Sequence[dict[str, Any]]], Events | None]
    is_decided: Callable[[Events], bool]
    decisive: Events | None = None
    _stream: list[dict[str, Any]] = field(default_factory=list)
    _checked: tuple[int, int] = (0, 0)

    def has_seen_enough(self, new_lines: str) -> bool:
        self._stream += json_lines(new_lines)
        events = self.read(self._stream)
        # A client that has ended its turn, well or badly, is left to say how.
        if events is None or events.failure != UNFINISHED:
            return False
        # A call that is under way may yet be denied, or fail.
        calls = (events.calls or {}).items()
        ended = {key: call for key, call in calls if call.status is not CallStatus.UNFINISHED}
        checked, self._checked = self._checked, (len(ended), len(events.invoked))
        if checked != self._checked and self.is_decided(replace(events, calls=ended)):
            self.decisive = events
        return self.decisive is not None
