"""`skill-eval new`"""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from skill_evals.authoring import scaffold
from skill_evals.authoring.layout import Layout
from skill_evals.cli import output
from skill_evals.cli.options.base import RUN, GroupedCommand, flag, group, value
from skill_evals.core.errors import InputError, SkillEvalError, display_path
from skill_evals.core.files import create_files, read_text
from skill_evals.core.formatting import one_line
from skill_evals.core.placeholders import PLACEHOLDER
from skill_evals.skill.document import HeadingError, SkillDocument
from skill_evals.suites.readers.fixtures.step import StepReader, step_id


@click.group("new")
def command() -> None:
    """Scaffold a skill, a step, a case or a task. No file is ever overwritten."""


@command.command("skill", cls=GroupedCommand)
@click.argument("name")
@group(
    "Options",
    value("--description TEXT", "What it does, and when to use it."),
    value("--in folder DIR", "Default: beside the other skills, or in skills/."),
)
def new_skill(name: str, description: str | None, folder: Path | None) -> None:
    """Start a SKILL.md."""
    files = scaffold.skill_files(folder or Layout.here().skills_folder, name, description)
    _create(files, "new", "step", name)


@command.command("step", cls=GroupedCommand)
@click.argument("skill")
@click.argument("step", required=False)
@group(
    "Options",
    value("--heading TEXT", "The section to test: its heading, or some words of it."),
    flag("--whole", "Test the skill's whole body."),
    value("--in folder DIR", "Default: beside the other suites, or in evals/."),
)
def new_step(
    skill: str, step: str | None, heading: str | None, whole: bool, folder: Path | None
) -> None:
    """Start the suite for one section of a skill.

    SKILL is a name or a path. STEP names the suite's folder, by default after the heading.
    Where it is not clear which section is meant, the headings are offered.
    """
    if whole and heading is not None:
        raise click.UsageError("Give --heading or --whole, not both.")
    layout = Layout.here()
    path = layout.skill(skill)
    chosen = None if whole else _heading(path, heading or step)
    holder = folder / path.parent.name if folder else layout.suites_folder(path)
    name = scaffold.slug(step or chosen or "whole-skill")
    files = scaffold.step_files(holder / name, path, chosen, layout.root)
    _create(files, "new", "case", step_id(next(iter(files)).absolute().parent), "LABEL")


@command.command("case", cls=GroupedCommand)
@click.argument("step")
@click.argument("label")
@group(
    "Options",
    value("--tag tags TAG", "Tag the case. It may be repeated.", multiple=True),
    value("--from-run log RUN", "Start from a trial in this log, and its bad reply."),
    value("--trial CASE", "That trial's case: its id, or a part. Default: the one that failed."),
)
def new_case(
    step: str, label: str, tags: Sequence[str], log: Path | None, trial: str | None
) -> None:
    """Start the next case of a step.

    STEP is its folder, or its id, such as issue-triage/step-1-classify.
    """
    if trial is not None and log is None:
        raise click.UsageError("--trial needs --from-run.")
    read = StepReader().read(Layout.here().step(step))
    if read.problems:
        raise InputError(read.problems)
    tags = [tag for given in tags for tag in given.replace(",", " ").split()]
    folder = scaffold.next_case_folder(read.folder, label)
    if log:
        from skill_evals.authoring.regression import regression_files

        files = regression_files(folder, read, tags, log, trial)
    else:
        files = scaffold.case_files(folder, read, tags)
    _create(files, "lint", display_path(read.folder.parent))


@command.command("task", cls=GroupedCommand)
@click.argument("skill", required=False)
@group(
    "Options",
    value(
        "--from source RUN|FILE",
        "A run, or a conversation that Claude Code or Codex saved.",
        type=RUN,
        required=True,
    ),
    value("--trial CASE", "Of a run: the case, by a part of its id. Default: the first to fail."),
)
def new_task(skill: str | None, source: Path, trial: str | None) -> None:
    """Draft a task from a conversation: its turns, stubs for its commands, and checks to confirm.

    SKILL is a name or a path. By default it is the skill that was used.
    """
    from skill_evals.authoring.conversations import read_conversation
    from skill_evals.authoring.task_draft import draft_files

    conversation, layout = read_conversation(source, trial), Layout.here()
    path = layout.skill(skill) if skill else layout.likeliest_skill(conversation.skills)
    create_files(files := draft_files(conversation, path))
    created = display_path(next(iter(files)))
    output.result(one_line(f"Created {created}"))
    output.note_line(
        'It cannot pass until you do what "unconfirmed" lists, and delete that key. '
        f"To print it: {shlex.join(['skill-eval', created])}"
    )


def _heading(path: Path, wanted: str | None) -> str | None:
    document = SkillDocument(read_text(path))
    headings = list(dict.fromkeys(heading.text for heading in document.headings))
    sections = [text for text in headings if not text.startswith("# ")] or headings
    if not headings:
        return None
    if wanted in headings:
        fitting = [wanted]
    elif wanted:
        words = set(scaffold.slug(wanted).split("-"))
        fitting = [h for h in sections if words <= set(scaffold.slug(f"h {h}").split("-"))]
    else:
        fitting = sections
    chosen = fitting[0] if len(fitting) == 1 else _offer(path, fitting or sections)
    try:
        document.span(chosen)
    except HeadingError as error:
        raise InputError.at(path, str(error)) from None
    return chosen


def _offer(path: Path, headings: Sequence[str]) -> str:
    if not sys.stdin.isatty():
        flags = "".join(f"\n  --heading {one_line(shlex.quote(text))}" for text in headings)
        raise SkillEvalError(
            f"say which section of {display_path(path)} to test:{flags}\n  --whole"
        )
    for number, text in enumerate(headings, 1):
        output.note(f"{number:>3}  {one_line(text)}")
    choice = click.prompt("Which section", type=click.IntRange(1, len(headings)), err=True)
    return headings[int(choice) - 1]


def _create(files: scaffold.Files, *next_command: str) -> None:
    create_files(files)
    for path in files:
        output.result(one_line(f"Created {display_path(path)}"))
    output.note(f"Replace each {PLACEHOLDER}. Then: {shlex.join(['skill-eval', *next_command])}")
