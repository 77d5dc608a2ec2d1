"""`skill-eval learn`"""

import contextlib
import difflib
import shlex
import shutil
import sys
import textwrap
from itertools import groupby
from pathlib import Path

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import FOLDER, GroupedCommand, flag, group, value
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, visible
from skill_evals.course import catalogue
from skill_evals.course.catalogue import TASK, Exercise
from skill_evals.course.watching import Watcher
from skill_evals.course.workspace import CourseWorkspace

_name = click.argument(
    "name",
    required=False,
    shell_complete=lambda _, __, typed: [
        e.name for e in catalogue.exercises() if e.name.startswith(typed)
    ],
)


@click.group("learn", invoke_without_command=True)
def command() -> None:
    """The course. With no command, it checks each exercise as you save it.

    NAME is an exercise, such as 8-3. By default it is the one that you are in, or else the first
    that is unsolved.
    """
    if click.get_current_context().invoked_subcommand is None:
        for text, is_new in Watcher(CourseWorkspace.here()).screens():
            if is_new and sys.stdout.isatty():
                click.clear()
            _say(f"{text}\n")


@command.command("start")
@click.argument("folder", metavar="DIR", type=FOLDER)
def start(folder: Path) -> None:
    """Copy the lessons and exercises into a new folder."""
    _, files = CourseWorkspace.start(folder)
    exercises = count(len(catalogue.exercises()), "exercise")
    news = "" if files else " None is new."
    output.result(f"{display_path(folder)} has {exercises}.{news}")
    output.result(f"Read {TASK} there. Then: cd {shlex.quote(str(folder))} && skill-eval learn")


@command.command("list", cls=GroupedCommand)
@group("Options", flag("--json as_json", "Print a list of name, lesson and done."))
def list_exercises(as_json: bool) -> None:
    """Show every exercise, and whether it is solved."""
    workspace = CourseWorkspace.here()
    done = {exercise: workspace.is_done(exercise) for exercise in catalogue.exercises()}
    if as_json:
        data = [
            {"name": e.name, "lesson": e.lesson, "done": is_done} for e, is_done in done.items()
        ]
        output.data(data)
        return
    for lesson, own in groupby(done, lambda exercise: exercise.lesson):
        output.result(lesson)
        for each in own:
            output.result(
                f"  {'done' if done[each] else '':<5} {each.name:<28} {each.spec['title']}"
            )
    output.result(f"{sum(done.values())} of {len(done)} solved")


@command.command("check", cls=GroupedCommand)
@_name
@group(
    "Options",
    flag("--all everything", "Check every exercise."),
    value("--model SPEC", "Then run its cases on this live model. That decides nothing."),
    value("--judge SPEC", "The judge for that run."),
)
def check(name: str | None, everything: bool, model: str | None, judge: str | None) -> ExitCode:
    """Check an exercise. It exits 0 only if that is solved."""
    if (everything and (name or model)) or (judge and not model):
        raise click.UsageError("--all stands alone, and --judge needs --model.")
    workspace = CourseWorkspace.here()
    chosen = catalogue.exercises() if everything else [_exercise(workspace, name)]
    unsolved = 0
    for exercise in chosen:
        fault = workspace.check(exercise)
        said = fault or exercise.when_solved
        first = f"{'Not yet' if fault else 'Solved'}: {exercise.name}"
        _say(first if everything and not fault else f"{first}\n{said}\n")
        if fault is not None:
            unsolved += 1
    if everything:
        output.result(f"{len(chosen) - unsolved} of {len(chosen)} solved")
    if model:
        judging = ["--judge", judge] if judge else []
        _run_live(workspace.folder(chosen[0]), ["--model", model, *judging])
    return ExitCode.FAILED if unsolved else ExitCode.OK


@command.command("hint")
@_name
def hint(name: str | None) -> None:
    """Give the next hint. Each says more than the last."""
    workspace = CourseWorkspace.here()
    exercise = _exercise(workspace, name)
    for number, text in enumerate(workspace.next_hints(exercise), 1):
        _say(f"Hint {number} of {len(exercise.spec['hints'])}: {text.strip()}")


@command.command("solution", cls=GroupedCommand)
@_name
@group("Options", flag("--apply", "Put it in place, and keep a copy of your work."))
def solution(name: str | None, apply: bool) -> None:
    """Show one right solution, as a change to the exercise's first state."""
    workspace = CourseWorkspace.here()
    exercise = _exercise(workspace, name)
    before, after = exercise.starter, exercise.solution()
    if apply:
        _replace(workspace, exercise, after, "has our solution")
        return
    for path in sorted(before | after):
        then, now = (files.get(path, "").splitlines() for files in (before, after))
        for line in difflib.unified_diff(then, now, path, path, lineterm=""):
            output.result(line)


@command.command("reset")
@_name
def reset(name: str | None) -> None:
    """Start an exercise again, and keep a copy of your work."""
    workspace = CourseWorkspace.here()
    exercise = _exercise(workspace, name)
    _replace(workspace, exercise, exercise.starter, "is as it started")


def _say(text: str) -> None:
    """On a terminal, lines break between words."""
    lines = visible(text).split("\n")
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = list(map(wrapper.fill, lines))
    output.result("\n".join(lines))


def _exercise(workspace: CourseWorkspace, name: str | None) -> Exercise:
    if name is not None:
        return catalogue.find(name)
    unsolved = (each for each in catalogue.exercises() if not workspace.is_done(each))
    return workspace.holding(Path.cwd()) or next(unsolved, catalogue.exercises()[-1])


def _replace(
    workspace: CourseWorkspace, exercise: Exercise, files: catalogue.Files, state: str
) -> None:
    kept = workspace.replace(exercise, files)
    output.result(
        f"{exercise.name} {state}." + (f" Your work is in {display_path(kept)}." if kept else "")
    )


def _run_live(folder: Path, flags: list[str]) -> None:
    from skill_evals.cli.commands import run

    output.note("The same cases on a live model. A failure here does not undo the exercise.")
    with contextlib.chdir(folder):
        try:
            run.command.main([".", *flags], "skill-eval run", standalone_mode=False)
        except SkillEvalError as error:
            output.note(f"error: {error}")
