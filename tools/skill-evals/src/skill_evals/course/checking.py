"""Says whether an exercise is solved, by the harness's own loader, lint, mutate and grader."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from skill_evals.core.errors import SkillEvalError
from skill_evals.course import file_checks, suite_checks
from skill_evals.course.attempt import Attempt
from skill_evals.course.catalogue import Exercise

_CHECKS: dict[str, Callable[[Attempt, Any], Iterator[str]]] = {
    "quiz": file_checks.quiz,
    "file": file_checks.file,
    "run": file_checks.run,
    "cases": suite_checks.cases,
    "lint": suite_checks.lint_is_clean,
    "mutate": suite_checks.bad_models_are_caught,
}


def first_fault(exercise: Exercise, folder: Path) -> str | None:
    """The first thing that is wrong with the learner's solution, or None if it is solved."""
    if not folder.is_dir():
        return f"Its folder is gone. `skill-eval learn reset {exercise.name}` brings it back."
    with contextlib.chdir(folder):  # So that messages give paths as the task does.
        try:
            return next(_faults(Attempt(exercise, Path.cwd())), None)
        except SkillEvalError as error:
            return str(error)


def _faults(attempt: Attempt) -> Iterator[str]:
    yield from file_checks.only_allowed_edits(attempt)
    yield from suite_checks.no_case_dropped(attempt)
    for check in attempt.exercise.spec["checks"]:
        [(kind, wanted)] = check.items()
        yield from _CHECKS[kind](attempt, wanted)
    yield from suite_checks.every_case_can_fail(attempt)
