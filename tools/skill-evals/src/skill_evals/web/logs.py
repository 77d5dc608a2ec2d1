"""The run logs of the project, read as little and as seldom as a page allows."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from skill_evals.analysis.holdout import concealed
from skill_evals.analysis.trends import Trend, trends_in
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.formatting import show
from skill_evals.core.hashing import digest
from skill_evals.runlog.events import ArmTotals, RunTotals
from skill_evals.runlog.files import is_being_written, read_run
from skill_evals.runlog.history import LAST, LoggedRun, logged_runs
from skill_evals.runlog.merge import merge
from skill_evals.runlog.run import Run
from skill_evals.runlog.summary import totals_of
from skill_evals.suites.project import is_inside
from skill_evals.web.errors import NotFoundError

RUNS_A_PAGE = 30
_RUNS_IN_A_TREND = 200

_Version = tuple[int, int]  # When a log was last written, and its size.


class State(StrEnum):
    """How far a run has got. One that `breaks off` was killed, or its log was cut."""

    FINISHED = "finished"
    RUNNING = "running"
    BREAKS_OFF = "breaks off"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class ListedRun:
    """A run as `history --json` lists it, with its state. `error` says why it is unreadable."""

    id: str
    log: str
    state: State
    error: str | None = None
    started: str | None = None
    commit: str | None = None
    remarks: tuple[str, ...] = ()
    arms: tuple[ArmTotals, ...] = ()


@dataclass(frozen=True)
class Logs:
    """Finds a run only by its id in the history, so that no request can name a path."""

    root: Path

    def find(self, run_id: str) -> LoggedRun:
        for logged in logged_runs():
            if run_id in (logged.id, LAST):
                return logged
        raise NotFoundError(f"There is no run {show(run_id)} here. The list of runs has their ids.")

    def whole(self, logged: LoggedRun) -> Run:
        """With its holdout cases in full, so nothing of it may be shown as it is."""
        return _read(logged.path, self._version(logged))

    def read(self, logged: LoggedRun) -> Run:
        """As `report` reads it, so that one shard is known to lack the others."""
        return concealed(merge([self.whole(logged)]))

    def is_running(self, logged: LoggedRun) -> bool:
        if not is_inside(logged.path, self.root):
            return False
        return logged.end() is None and is_being_written(logged.path)

    def listed(self, logged: LoggedRun) -> ListedRun:
        log, state = display_path(logged.path), State.RUNNING
        try:
            version = self._version(logged)
            if not self.is_running(logged):
                state = State.FINISHED if logged.end() else State.BREAKS_OFF
            totals = _totals(logged, version)
        except InputError as error:
            if self.is_running(logged):  # It has yet to write its cases.
                return ListedRun(logged.id, log, State.RUNNING)
            return ListedRun(logged.id, log, State.UNREADABLE, str(error))
        remarks = totals.remarks
        if state is State.RUNNING:
            remarks = tuple(each for each in remarks if each != "stopped early")
        return ListedRun(
            logged.id, log, state, None, totals.started, totals.commit, remarks, totals.arms
        )

    def has_questions(self, logged: LoggedRun) -> bool:
        """Whether any check in the log was for a judge or a person. This does not decode it."""
        try:
            return _has_questions(logged.path, self._version(logged))
        except InputError:
            return False

    def trends(self) -> list[Trend]:
        runs = []
        for logged in reversed(logged_runs()[:_RUNS_IN_A_TREND]):
            with suppress(InputError):  # The list of runs says what is wrong with it.
                runs.append((logged.id, _totals(logged, self._version(logged))))
        return trends_in(runs)

    def stamp(self, runs: list[LoggedRun]) -> str:
        """A text that changes whenever one of these logs does, or its run is killed."""
        states = []
        for logged in runs:
            with suppress(InputError):
                states.append([logged.id, self._version(logged), self.is_running(logged)])
        return digest(states)[:16]

    def _version(self, logged: LoggedRun) -> _Version:
        if not is_inside(logged.path, self.root):
            advice = "Copy it into .skill-eval/, or read it with `skill-eval report`."
            raise InputError.at(logged.path, f"is outside the project, and is not read. {advice}")
        try:
            status = logged.path.stat()
        except OSError as error:
            raise InputError.at(logged.path, f"cannot be read: {error.strerror}.") from None
        return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=4)
def _read(path: Path, version: _Version) -> Run:
    run = read_run(path)
    list(run.results())  # This adds the trials that the log lacks, before threads share the run.
    return run


@lru_cache(maxsize=4096)
def _has_questions(path: Path, version: _Version) -> bool:
    with suppress(OSError), path.open("rb") as lines:
        return any(b'"judgments": [{' in line for line in lines)
    return False


@lru_cache(maxsize=4096)
def _totals(logged: LoggedRun, version: _Version) -> RunTotals:
    end = logged.end()
    if end and end.totals and all(arm.skills is not None for arm in end.totals.arms):
        return end.totals
    return totals_of(_read(logged.path, version))
