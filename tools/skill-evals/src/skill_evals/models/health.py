"""What the jobs that ask one model learn from each other: when to wait, and when to give up."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# A fault is the service's, not a case's, once this many cases have met it with no reply between.
CASES_TO_STOP = 3
_STAGGER_SECONDS = 0.01
_POLL_SECONDS = 0.02


@dataclass
class ServiceHealth:
    """The pause and the recent faults of one model, shared by all its jobs.

    It holds no lock or event, so it is bound to no event loop.
    """

    _paused_until: float = 0
    _last_reply: float | None = None
    _start_times: list[float] = field(default_factory=list)
    _failing_cases: set[str] = field(default_factory=set)
    _rejected_cases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @contextmanager
    def asking(self, started: float) -> Iterator[None]:
        """Marks a request as under way, through all its tries."""
        self._start_times.append(started)
        try:
            yield
        finally:
            self._start_times.remove(started)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def wait_for_turn(self, started: float) -> None:
        """Waits out the pause. The oldest request then goes first, so a rate limit starves none."""
        if self._paused_until <= time.monotonic():
            return
        while (left := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(left)
        older = sum(other < started for other in self._start_times)
        await asyncio.sleep(older * _STAGGER_SECONDS)

    def note_reply(self) -> None:
        self._last_reply = time.monotonic()
        self._failing_cases.clear()

    def note_failure(self, case_id: str) -> None:
        self._failing_cases.add(case_id)

    def replied_since(self, moment: float) -> bool:
        return self._last_reply is not None and self._last_reply >= moment

    def is_down_since(self, moment: float) -> bool:
        return len(self._failing_cases) >= CASES_TO_STOP and not self.replied_since(moment)

    async def rejects_every_case(self, case_id: str, message: str) -> bool:
        """Notes a rejection. True if several cases got the same one, and none has had a reply."""
        self._rejected_cases[message].add(case_id)
        if len(self._rejected_cases[message]) < CASES_TO_STOP:
            return False
        # Rejections come back sooner than replies, so hear the requests that are under way.
        while self._start_times and self._last_reply is None:
            await asyncio.sleep(_POLL_SECONDS)
        return self._last_reply is None
