"""Evaluates a run in a terminal: with a progress bar, and stopped cleanly by a signal."""

import asyncio
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from skill_evals.cli import output
from skill_evals.core.errors import display_path
from skill_evals.engine.evaluate import Listener, evaluate
from skill_evals.engine.prepare import PreparedRun
from skill_evals.runlog.events import Event, GradeEvent
from skill_evals.runlog.run import Run

Value = TypeVar("Value")


class ProgressBar(Listener):
    """Shows a run's progress on stderr, if that is a terminal."""

    def __init__(self, total: int | None) -> None:
        self.log: Path | None = None
        self._total = total
        self._bar: Any = None

    def on_start(self, log: Path | None) -> None:
        self.log = log
        if log:
            output.note(f"Log: {display_path(log)}")
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=self._total, unit="trial", leave=False, dynamic_ncols=True)

    def on_event(self, event: Event) -> None:
        if self._bar is not None and isinstance(event, GradeEvent):
            self._bar.update()

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Takes the bar off the screen while something is printed."""
        if self._bar is not None:
            self._bar.clear()
        yield
        if self._bar is not None:
            self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def evaluate_in_terminal(prepared: PreparedRun, bar: ProgressBar | None = None) -> Run:
    """Raises KeyboardInterrupt, after ending the log, on Ctrl-C, SIGTERM or SIGHUP."""
    with closing(bar := bar or ProgressBar(len(prepared.trials))):
        return until_signalled(evaluate(prepared, bar))


def until_signalled(work: Coroutine[Any, Any, Value]) -> Value:
    async def main() -> Value:
        _cancel_on_termination()
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def _cancel_on_termination() -> None:
    """CI ends a job with SIGTERM, and a closed terminal sends SIGHUP. Both act as Ctrl-C."""
    task = asyncio.current_task()
    assert task is not None
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no such handlers, and neither has any thread but the main one.
        with suppress(AttributeError, NotImplementedError, RuntimeError):
            if signal.getsignal(number := getattr(signal, name)) is signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
