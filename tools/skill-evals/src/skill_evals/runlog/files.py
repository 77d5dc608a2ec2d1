"""Writes and reads run logs: JSON Lines, only ever appended to."""

import contextlib
import json
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, get_args

from skill_evals.core import records
from skill_evals.core.caller import caller_root, option
from skill_evals.core.errors import InputError, SkillEvalError, display_path
from skill_evals.runlog.events import FORMAT_VERSION, Event, HeaderEvent
from skill_evals.runlog.run import Run

STATE_FOLDER = Path(".skill-eval")
_KINDS = {kind.event: kind for kind in get_args(Event)}
_EVENT_START = '{"event"'


class LogWriteError(SkillEvalError):
    """The log cannot be written, so no further reply may be paid for."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def default_log_path() -> Path:
    """A new name in a folder that keeps itself out of git."""
    with _writing(folder := caller_root() / STATE_FOLDER):
        folder.mkdir(exist_ok=True)
        if not (ignore := folder / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
    return folder / f"run-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.jsonl"


class LogWriter:
    """Appends to a run log. Each event is flushed at once, so that a killed run loses nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            torn = path.is_file() and _ends_torn(path)
            self._file: BinaryIO = path.open("ab")
            if torn:
                self._file.write(b"\n")

    def write(self, event: Event) -> None:
        line = json.dumps(event, default=records.stored_form, ensure_ascii=False)
        with _writing(self.path):
            self._file.write(records.to_bytes(f"{line}\n"))
            self._file.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # Only a write that was already reported is left.
            self._file.close()


def read_runs(path: Path) -> list[Run]:
    """Every run in a log, oldest first."""
    runs: list[Run] = []
    systems: dict[str, str] = {}
    for number, record in _records(path):
        if isinstance(record, dict) and isinstance(system := record.get("system"), str):
            record["system"] = systems.setdefault(system, system)  # One copy a step.
        event = _event(path, number, record)
        if isinstance(event, HeaderEvent):
            runs.append(Run(event))
        elif runs:
            runs[-1].apply(event)
    if not runs:
        raise InputError.at(path, "is not a run log: it has no header.")
    return runs


def read_run(path: Path) -> Run:
    """The latest run in a log."""
    run = read_runs(path)[-1]
    header = run.header
    if not header.arms or not 1 <= header.settings.need <= header.settings.repeats:
        raise InputError.at(path, "has a header that no run writes. Start the run again.")
    if any((case, arm.skill) not in run.cases for case in header.planned for arm in header.arms):
        raise InputError.at(path, "lacks some of the cases that it plans. Start the run again.")
    return run


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    try:
        # A torn line may end in the middle of a character.
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    yield number, json.loads(line)
                except (ValueError, RecursionError):
                    if not _is_torn(line.strip()):
                        raise InputError.at(path, "is not a line of a run log.", number) from None
    except OSError as error:
        raise InputError.at(path, f"cannot be read: {error.strerror}.") from None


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
        if not start.startswith('{"event": "header"'):
            raise InputError.at(path, f"exists and is not a run log. Change {option('out')}.")
        file.seek(-1, 2)
        return file.read() != b"\n"


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = f"Give {option('out')} a place that can be written."
        cause = f"cannot write the run log at {display_path(path)}: {error.strerror}."
        raise LogWriteError(f"{cause} {advice}") from None
