"""Results go to stdout, notes to stderr, and reports to files."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from skill_evals.core.errors import InputError, Problem, SkillEvalError
from skill_evals.core.formatting import count, one_line, visible
from skill_evals.core.records import stored_form

# GitHub's runner obeys `::name::` at the start of a line, and `##[name]` anywhere in one.
_WORKFLOW_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|#(?=#\[)", re.MULTILINE)


def use_utf8() -> None:
    """The same bytes under any locale, since prompts are piped into other programs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def under_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def result(text: str) -> None:
    verbatim(_defused(text))


def data(value: object) -> None:
    """Prints a result as JSON. An object starts with the version of its format."""
    versioned = {"version": 1, **value} if isinstance(value, dict) else value
    result(json.dumps(versioned, indent=2, default=stored_form))


def note(text: str) -> None:
    verbatim(_defused(visible(text)), err=True)


def note_line(text: str) -> None:
    note(one_line(text))


def verbatim(text: str | bytes, *, err: bool = False, newline: bool = True) -> None:
    try:
        # Without `color`, click strips escapes that are part of a prompt.
        click.echo(text, nl=newline, err=err, color=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        # If the reader has left, as `| head` does, the run and its exit status must not change.
        if not isinstance(error, BrokenPipeError) and not err:
            raise SkillEvalError(f"the results cannot be written: {error.strerror}.") from None


def problems(found: Sequence[Problem]) -> None:
    for problem in found:
        note(f"error: {one_line(str(problem))}")
    if len(found) > 1:
        note(f"Found {count(len(found), 'problem')}.")


def warnings(found: Iterable[Problem]) -> None:
    for problem in found:
        note(f"warning: {one_line(str(problem))}")


def refuse_same_file(*outputs: Path | None) -> None:
    paths = [path.resolve() for path in outputs if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("Two outputs go to the same file. Give each its own.")


def refuse_to_overwrite(path: Path, mark: str) -> None:
    """A report may replace an earlier one, known by the mark near its start, and nothing else."""
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            start = file.read(200)
    except OSError as error:
        raise InputError.at(path, f"cannot be read: {error.strerror}.") from None
    if start and mark.encode() not in start:
        raise InputError.at(path, "exists and is not an earlier report. Choose another name.")


def write_file(path: Path, text: str, *, append: bool = False) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if append else "wb") as file:
            file.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise InputError.at(path, f"cannot be written: {error.strerror}.") from None


def job_summary(markdown: Callable[[], str]) -> None:
    if under_github_actions() and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        write_file(Path(summary), markdown(), append=True)


def _defused(text: str) -> str:
    """The first character becomes its escape, which leaves the value of JSON as it was."""
    if not under_github_actions():
        return text
    return _WORKFLOW_COMMAND.sub(lambda m: f"{m[1] or ''}\\u{ord(m[0][-1]):04x}", text)
