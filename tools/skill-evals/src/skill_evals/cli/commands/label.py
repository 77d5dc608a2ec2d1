"""`skill-eval label`"""

import getpass
import json
import shlex
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from skill_evals.audit.judges.sampling import JudgedCheck, draw, judged_checks
from skill_evals.checks.judging.labels import LABELS, Labels, read_labels
from skill_evals.cli import output
from skill_evals.cli.options.base import RUN, GroupedCommand, flag, group, value
from skill_evals.core.check import Question
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.files import append_line
from skill_evals.core.formatting import count, one_line, visible
from skill_evals.reports.views.texts import as_text
from skill_evals.runlog.merge import read_merged

DEFAULT_LABELS = Path(LABELS)


@click.command("label", cls=GroupedCommand)
@click.argument("logs", nargs=-1, required=True, metavar="RUN...", type=RUN)
@group(
    "Labelling",
    value("--labels path FILE", "Add to this file. Default: labels.jsonl.", default=DEFAULT_LABELS),
    value("--by NAME", "Who is labelling. Default: your login name."),
    value("--sample size N", "How many checks to show. Default: 30.", default=30),
    flag("--show-holdout", "Draw from holdout cases too."),
)
def command(
    logs: Sequence[Path], path: Path, by: str | None, size: int, show_holdout: bool
) -> None:
    """Rule on a run's judged and MANUAL checks yourself, without seeing the judge's verdict.

    Each label is saved at once. Words after an answer are kept as its reason.
    """
    checks = [c for c in judged_checks(read_merged(logs)) if show_holdout or not c.holdout]
    if not checks:
        raise SkillEvalError(f"{display_path(logs[0])} has no judged or MANUAL check to label.")
    labeller = (by or "").strip() or _login_name()
    sample = draw(checks, read_labels(path) if path.exists() else Labels(), size)
    given = 0
    for number, check in enumerate(sample, 1):
        output.result("\n".join(_shown(check, f"{number} of {len(sample)}")))
        answer, reason = _ask(check.question)
        if answer == "q":
            break
        if not isinstance(answer, str):
            append_line(path, check.labelled(answer, labeller, reason).line())
            given += 1
    if not sample:
        output.note("Every check in this run has a label already.")
    names = shlex.join([*map(str, logs), "--labels", str(path)])
    output.note(f"Added {count(given, 'label')} by {labeller} to {display_path(path)}.")
    if any(check.ruling for check in checks):
        output.note(f"To audit the judge: skill-eval calibrate {names}")
    if not all(check.ruling for check in checks):
        output.note(
            f"To settle MANUAL checks, run again with --model run:{logs[0]} --labels {path}"
        )


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise click.UsageError("Say who is labelling, with --by.") from None


def _shown(check: JudgedCheck, position: str) -> Iterator[str]:
    question = check.question
    yield one_line(f"[{position}] {check.case_id}, {question.name}")
    yield from _quoted("Input", check.input)
    if question.reference is not None:
        yield from _quoted("Reference", as_text(json.loads(question.reference)))
    yield from _quoted("Answer", as_text(json.loads(question.candidate)))
    yield one_line(question.asked)
    yield from (one_line(f"  {level}: {anchor}") for level, anchor in question.scale)


def _quoted(title: str, text: str) -> Iterator[str]:
    yield title
    yield textwrap.indent(visible(text).strip("\n"), "  | ", lambda _: True)


def _ask(question: Question) -> tuple[bool | int | str, str]:
    """A label's value, or "s" to skip, or "q" to quit, as the end of the input does too."""
    levels = {str(level): level for level, _ in question.scale}
    yes_or_no = {"y": True, "yes": True, "n": False, "no": False}
    answers: dict[str, bool | int | str] = {**(levels or yes_or_no), "s": "s", "q": "q"}
    while True:
        asked = f"Level ({', '.join(levels)})" if levels else "Does it hold (y, n)"
        click.echo(f"{asked}, s to skip, q to quit: ", nl=False, err=True)
        line = sys.stdin.readline() or "q"
        output.note("")
        word, _, reason = line.strip().removeprefix("\ufeff").partition(" ")
        if word.lower() in answers:
            return answers[word.lower()], reason.strip()
