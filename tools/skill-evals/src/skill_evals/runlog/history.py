"""The runs that were made in a folder, and the names that they go by: an id, or `last`."""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from skill_evals.core import records
from skill_evals.core.caller import caller_root
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import is_file
from skill_evals.core.formatting import listed, show
from skill_evals.runlog.events import EndEvent, RunTotals
from skill_evals.runlog.files import read_run, writing
from skill_evals.runlog.summary import totals_of

STATE_FOLDER = Path(".skill-eval")
LAST = "last"
_TIME = "%Y%m%d-%H%M%S"
_ID = re.compile(r"(\d{8}-\d{6})-\w+")
_SHORTEST_ID = 4
_LONGEST_END = 128_000  # Enough for the totals of some thousand skills.


@dataclass(frozen=True)
class LoggedRun:
    """A run in the history. `path` is its log, which may stand elsewhere."""

    id: str
    path: Path
    is_elsewhere: bool = False

    def end(self) -> EndEvent | None:
        """Its last line, if that ends a run."""
        with suppress(OSError, ValueError, RecursionError):
            with self.path.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_END))
                last = file.read().rstrip().rpartition(b"\n")[2]
            end: EndEvent = records.decode(EndEvent, json.loads(last))
            return end
        return None

    def totals(self) -> RunTotals:
        """From the last line alone, unless the run was killed or its log is an older one."""
        end = self.end()
        return end.totals if end and end.totals else totals_of(read_run(self.path))

    def outline(self) -> tuple[set[str], set[str]] | None:
        """The ids of its cases and the names of its arms, if its first line can tell."""
        if self.is_elsewhere:  # That log may start with an earlier run.
            return None
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            with self.path.open("rb") as file:
                header = json.loads(file.readline())
            return set(header["planned"]), {arm["name"] for arm in header["arms"]}
        return None


def state_folder(*inner: str) -> Path:
    """Makes the folder, which keeps itself out of git."""
    top = caller_root() / STATE_FOLDER
    with writing(top):
        top.joinpath(*inner).mkdir(parents=True, exist_ok=True)
        if not (ignore := top / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
    return top.joinpath(*inner)


def new_id() -> str:
    return f"{datetime.now(UTC):{_TIME}}-{secrets.token_hex(2)}"


def new_log_path(*, in_history: bool) -> Path:
    """The log of an audit or a review is kept apart, so that it is never taken for `last`."""
    return (state_folder() if in_history else state_folder("other")) / f"run-{new_id()}.jsonl"


def add_to_history(log: Path) -> None:
    """Links to a log that stands elsewhere. Where no link can be made, the run goes on without."""
    with suppress(OSError, ValueError, SkillEvalError):
        if log.is_file() and log.resolve().parent != (caller_root() / STATE_FOLDER).resolve():
            link = new_log_path(in_history=True)
            link.symlink_to(os.path.relpath(log.resolve(), link.parent.resolve()))


def logged_runs() -> list[LoggedRun]:
    """The newest first. A log that several links lead to counts once, for its latest run."""
    by_log: dict[Path, LoggedRun] = {}
    for _, run in sorted(_in_the_folder(), key=lambda each: each[0], reverse=True):
        by_log.setdefault(run.path, run)
    return list(by_log.values())


def _in_the_folder() -> Iterator[tuple[tuple[str, int], LoggedRun]]:
    for path in (caller_root() / STATE_FOLDER).glob("*.jsonl"):
        with suppress(OSError):
            name, is_a_link, written = (
                path.stem.removeprefix("run-"),
                path.is_symlink(),
                path.lstat(),
            )
            if path.is_file():
                found = _ID.fullmatch(name)
                started = found[1] if found else f"{_start_of(path, written.st_mtime):{_TIME}}"
                log = path.resolve() if is_a_link else path
                yield (started, written.st_mtime_ns), LoggedRun(name, log, is_a_link)


def _start_of(log: Path, written: float) -> datetime:
    """A log that was copied in is as old as its run, and not as its file."""
    with suppress(ValueError, LookupError, TypeError, RecursionError), log.open("rb") as file:
        return datetime.fromisoformat(json.loads(file.readline())["started"]).astimezone(UTC)
    return datetime.fromtimestamp(written, UTC)


def require_runs() -> list[LoggedRun]:
    if runs := logged_runs():
        return runs
    raise SkillEvalError(
        f"there is no run in {STATE_FOLDER}/ here. Run the cases with --model first, or go to the "
        "folder in which you ran them."
    )


def is_the_latest(log: Path) -> bool:
    return any(run.path.resolve() == log.resolve() for run in logged_runs()[:1])


def mark_as_regressed(log: Path) -> None:
    """Notes that the run missed its baseline, so that a retry does not take it for `last`."""
    for run in logged_runs():
        if run.path.resolve() == log.resolve():
            with suppress(OSError):
                _regression_mark(run).touch()


def last_baseline() -> Path:
    """The latest run that did not itself miss a baseline."""
    for run in require_runs():
        if not _regression_mark(run).exists():
            return run.path
    raise SkillEvalError("every run here missed its baseline. Name the baseline by its id or file.")


def _regression_mark(run: LoggedRun) -> Path:
    return caller_root() / STATE_FOLDER / f"run-{run.id}.regressed"


def find_log(name: Path, *, as_a_baseline: bool = False) -> Path:
    """The log that a user means: a file, `last`, or a run's id or an end of it."""
    text = str(name)
    if not re.fullmatch(r"[\w-]+", text) or is_file(caller_root() / name):
        return name
    if text == LAST:
        return last_baseline() if as_a_baseline else require_runs()[0].path
    text = text.removeprefix("run-")
    runs = logged_runs()
    fitting = [run for run in runs if run.id == text]
    if not fitting and len(text) >= _SHORTEST_ID:
        fitting = [run for run in runs if run.id.startswith(text) or run.id.endswith(text)]
    if len(fitting) > 1:
        ids = listed([run.id for run in fitting])
        raise SkillEvalError(f"{show(text)} fits several runs: {ids}. Give more of the id.")
    if runs and not fitting and not (caller_root() / name).exists():
        advice = "`skill-eval history` lists the ids."
        raise InputError.at(name, f"is neither a file nor the id of a run. {advice}")
    return fitting[0].path if fitting else name
