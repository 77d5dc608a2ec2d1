"""Results go to stdout, and notes to stderr."""

import io
import os
import sys
from collections.abc import Sequence

import click

from skill_evals.core.errors import Problem
from skill_evals.core.text import count, one_line, visible


def use_utf8() -> None:
    """The same bytes under any locale, since prompts are piped into other programs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def result(text: str) -> None:
    try:
        click.echo(text, color=True)  # Or click would strip escapes that are part of a prompt.
    except BrokenPipeError:
        # The reader has left, as `| head` does. The run and its exit status must not change.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(text: str) -> None:
    try:
        click.echo(visible(text), err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def problems(found: Sequence[Problem]) -> None:
    for problem in found:
        note(f"error: {one_line(str(problem))}")
    if len(found) > 1:
        note(f"Found {count(len(found), 'problem')}.")
