"""Writes and reads run logs: JSON Lines, only ever appended to."""

import contextlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, get_args

from skill_evals.core import records
from skill_evals.core.caller import option
from skill_evals.core.errors import InputError, SkillEvalError, display_path
from skill_evals.runlog.events import FORMAT_VERSION, CaseEvent, Event, HeaderEvent
from skill_evals.runlog.run import Run

_KINDS = {kind.event: kind for kind in get_args(Event)}
_ENCODER = json.JSONEncoder(default=records.stored_form, ensure_ascii=False)
_EVENT_START = '{"event"'
_HEADER_START = '{"event": "header"'
_OF_A_CASE = ('{"event": "case"', '{"event": "reply"', '{"event": "grade"')


class LogWriteError(SkillEvalError):
    """The log cannot be written, so no further reply may be paid for."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class LogWriter:
    """Appends to a run log. Each event is flushed at once, so that a killed run loses nothing.

    Only one may have a log open. To go on with the last run, give the `size` that was read.
    """

    def __init__(self, path: Path, size: int | None = None) -> None:
        self.path = path
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file: BinaryIO = path.open("ab")
            try:
                if path.is_file():
                    self._claim(size)
            except BaseException:
                self.close()
                raise

    def _claim(self, size: int | None) -> None:
        if not _lock(self._file):
            advice = f"Wait for it to end, or change {option('out')}."
            raise InputError.at(self.path, f"is being written by another run. {advice}")
        if size is not None and size != self.path.stat().st_size:
            raise InputError.at(self.path, "was added to by another run just now. Try again.")
        if _ends_torn(self.path):
            self._file.write(b"\n")

    def write(self, event: Event) -> None:
        line = _ENCODER.encode(event)
        with writing(self.path):
            self._file.write(records.to_bytes(f"{line}\n"))
            self._file.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # Only a write that was already reported is left.
            self._file.close()


@dataclass
class RunLog:
    """The runs that can be read from a log, oldest first.

    `fault` says what is wrong with the end of the log. No run then stands as the latest. A fault
    that a sound header follows is forgotten, so that it cannot make a later run unreadable.
    """

    path: Path
    size: int = 0
    runs: list[Run] = field(default_factory=list)
    fault: InputError | None = None

    def latest(self) -> Run:
        if self.fault:
            raise self.fault
        if not self.runs:
            raise InputError.at(self.path, "is not a run log: it has no header.")
        if fault := run_fault(self.runs[-1]):
            raise InputError.at(self.path, f"{fault}. Start the run again.")
        return self.runs[-1]


def read_run(path: Path) -> Run:
    """The latest run in a log."""
    return read_log(path).latest()


def run_fault(run: Run) -> str | None:
    header = run.header
    if not header.arms or not 1 <= header.settings.need <= header.settings.repeats:
        return "has a header that no run writes"
    if any((case, arm.skill) not in run.cases for case in header.planned for arm in header.arms):
        return "lacks some of the cases that it plans"
    return None


def read_log(path: Path, only_case: str | None = None) -> RunLog:
    """With `only_case`, the events of most other cases are passed over, which is far quicker."""
    reader = _LogReader(RunLog(path))
    mark = json.dumps(only_case, ensure_ascii=False) if only_case else ""
    try:
        reader.log.size = path.stat().st_size
        # A torn line may end in the middle of a character.
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                is_of_another_case = line.startswith(_OF_A_CASE) and mark not in line
                if line.strip() and not is_of_another_case:
                    reader.read(number, line.strip())
    except OSError as error:
        raise InputError.at(path, f"cannot be read: {error.strerror}.") from None
    return reader.finish()


@dataclass
class _LogReader:
    """Sorts lines into runs. After a line that it cannot place, it waits for the next header."""

    log: RunLog
    _planned: frozenset[str] = frozenset()
    _doubtful_line: int | None = None  # Torn so early that it may have been a header.
    _systems: dict[str, str] = field(default_factory=dict)

    def read(self, number: int, line: str) -> None:
        try:
            if event := self._parse(number, line):
                self._add(number, event)
        except InputError as error:
            self.log.fault = self.log.fault or error

    def finish(self) -> RunLog:
        if self._doubtful_line and self.log.runs and self.log.runs[-1].end:
            self.log.fault = self.log.fault or self._lost_header(self._doubtful_line)
        return self.log

    def _parse(self, number: int, line: str) -> Event | None:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if not _is_torn(line):
                raise InputError.at(self.log.path, "is not a line of a run log.", number) from None
            if line.startswith(_HEADER_START):
                raise self._lost_header(number) from None
            if _HEADER_START.startswith(line):
                self._doubtful_line = number
            return None
        if isinstance(record, dict) and isinstance(system := record.get("system"), str):
            record["system"] = self._systems.setdefault(system, system)  # One copy a step.
        return _event(self.log.path, number, record)

    def _add(self, number: int, event: Event) -> None:
        runs, self._doubtful_line = self.log.runs, None
        if isinstance(event, HeaderEvent):
            runs.append(Run(event))
            self.log.fault, self._planned = None, frozenset(event.planned)
        elif runs and not self.log.fault:
            # A run lists each of its cases once, so any other belongs to a run with no header.
            if isinstance(event, CaseEvent) and (
                event.id not in self._planned or (event.id, event.skill) in runs[-1].cases
            ):
                raise self._lost_header(number)
            runs[-1].apply(event)

    def _lost_header(self, number: int) -> InputError:
        cause = "starts a run whose header is cut short or missing. Start that run again"
        if self.log.runs:
            cause += ", or delete the lines from here on to read the run before it"
        return InputError.at(self.log.path, f"{cause}.", number)


def _is_torn(line: str) -> bool:
    """The start of an event, left by a kill. A resumed run's events may follow it."""
    return line.startswith(_EVENT_START) or _EVENT_START.startswith(line)


def _event(path: Path, number: int, record: Any) -> Event:
    if newer := records.newer_version(record, FORMAT_VERSION):
        raise InputError.at(path, newer, number)
    name = record.get("event") if isinstance(record, dict) else None
    try:
        if not isinstance(name, str) or name not in _KINDS:
            raise ValueError("it is no event")
        event: Event = records.decode(_KINDS[name], record)
    except ValueError as error:
        raise InputError.at(path, f"is not a line of a run log ({error}).", number) from None
    return event


def _ends_torn(path: Path) -> bool:
    """Whether an existing log stops in the middle of a line. Any other file is refused."""
    with path.open("rb") as file:
        start = file.read(64).decode("utf-8-sig", errors="replace")
        if not start:
            return False
        if not start.startswith(_HEADER_START):
            raise InputError.at(path, f"exists and is not a run log. Change {option('out')}.")
        file.seek(-1, 2)
        return file.read() != b"\n"


def is_being_written(path: Path) -> bool:
    """Whether a run holds the log. An empty one is left alone, as a run is about to take it."""
    try:
        with path.open("rb") as file:
            return bool(file.read(1)) and not _lock(file, shared=True)
    except OSError:
        return False


def _lock(file: BinaryIO, *, shared: bool = False) -> bool:
    """False if another run holds the file. The system frees the lock when its holder dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(2**31 - 2)  # A locked byte cannot be read, so take one far from the start.
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # Some network file systems have no locks.
        pass
    return True


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = f"Give {option('out')} a place that can be written."
        cause = f"cannot write the run log at {display_path(path)}: {error.strerror}."
        raise LogWriteError(f"{cause} {advice}") from None
