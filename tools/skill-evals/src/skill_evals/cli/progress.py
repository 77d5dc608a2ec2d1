"""Shows a run while it is under way: results in case order, and progress on a terminal."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from skill_evals.cli import output
from skill_evals.core.errors import display_path
from skill_evals.engine.execute import Engine
from skill_evals.engine.session import Session
from skill_evals.runlog.events import Event, GradeEvent
from skill_evals.runlog.files import LogWriter, default_log_path
from skill_evals.runlog.run import Result, Run


class InOrder:
    """Passes each result on as soon as it, and every one before it, is finished."""

    def __init__(self, run: Run, show: Callable[[Result], None]) -> None:
        self.waiting = deque(run.results())
        self._show = show

    def advance(self) -> None:
        while self.waiting and self.waiting[0].finished:
            self._show(self.waiting.popleft())


class ProgressBar:
    """Drawn on stderr, and only when that is a terminal."""

    def __init__(self, total: int | None) -> None:
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("", total=total)
            self._bar.start()

    def observe(self, event: Event) -> None:
        if self._bar and isinstance(event, GradeEvent):
            self._bar.advance(self._task)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Takes the bar off the screen while something is printed."""
        if self._bar:
            self._bar.stop()
        yield
        if self._bar:
            self._bar.start()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def open_log(session: Session, out: Path | None) -> tuple[Engine, LogWriter]:
    """Whatever keeps the models from opening is found before a log is made."""
    engine, log = session.open(), session.start_log(out or default_log_path())
    output.note(f"Log: {display_path(log.path)}")
    return engine, log


def run_with_progress(session: Session, out: Path | None) -> Run:
    engine, log = open_log(session, out)
    with closing(ProgressBar(len(session.trials))) as bar:
        session.execute(engine, log, bar.observe)
    return session.run
