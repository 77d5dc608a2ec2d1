"""Results as lines of text. Nothing that a case or a model says can start a line of its own."""

import textwrap
from collections.abc import Iterator

import click

from skill_evals.core.text import one_line, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.run import Result

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.ERROR: "magenta",
    Verdict.MANUAL: "yellow",
    Verdict.SKIP: "cyan",
}


def result_lines(result: Result, *, verbose: bool, colour: bool) -> Iterator[str]:
    verdict = result.verdict
    label = f"{verdict:<7}"
    if colour:
        label = click.style(label, fg=_COLOURS[verdict], bold=True)
    yield f"{label} {one_line(result.case.id)}"
    for reason in result.reasons:
        first, *rest = visible(reason).split("\n")
        yield f"  {first}"
        yield from (f"    | {line}" for line in rest)
    for note in dict.fromkeys(note for trial in result.trials for note in trial.grade.notes):
        yield f"  note: {one_line(note)}"
    if verbose and result.trials:
        yield from _evidence(result)


def _evidence(result: Result) -> Iterator[str]:
    yield _quoted("SYSTEM PROMPT", result.case.system)
    yield _quoted("USER PROMPT", result.case.user)
    for trial in result.trials:
        for event in trial.replies:
            if event.prompt:
                yield _quoted("JUDGE'S PROMPT", event.prompt.text)
            yield _quoted("JUDGE'S REPLY" if event.prompt else "REPLY", event.reply.text)


def _quoted(title: str, text: str) -> str:
    return f"  --- {title} ---\n" + textwrap.indent(visible(text).rstrip(), "  | ", lambda _: True)
