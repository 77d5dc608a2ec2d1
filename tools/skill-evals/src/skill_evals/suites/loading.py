"""From paths to Cases, in order, each with an id of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.text import natural_key
from skill_evals.suites.discovery import Found, discover
from skill_evals.suites.fixtures import read_case, step_id
from skill_evals.suites.step import Step, StepReader


@dataclass(frozen=True)
class Loaded:
    """What could not be read is among the cases too, with its problems, so that it is counted."""

    cases: list[Case]
    warnings: list[Problem]
    steps: dict[Path, Step]


def load(paths: Sequence[Path], *, exact: bool = False, drafts: bool = False) -> Loaded:
    """Unless `drafts` are wanted, a placeholder is a problem."""
    loaded = read_found(discover(paths), exact=exact)
    unapproved = [
        p for step in loaded.steps.values() if step.rubric for p in step.rubric.unapproved
    ]
    cases = loaded.cases if drafts else list(map(as_finished, loaded.cases))
    return replace(loaded, cases=cases, warnings=[*loaded.warnings, *unapproved])


def read_found(found: Found, *, exact: bool = False) -> Loaded:
    reader = StepReader(exact)
    steps = {fixtures: reader.read(fixtures) for fixtures in found.steps}
    cases = sorted(_read(found, steps), key=lambda case: (id_order(case.id), case.path))
    return Loaded(_with_unique_ids(cases), found.warnings, steps)


def id_order(case_id: str) -> list[list[tuple[str, int]]]:
    return [natural_key(part) for part in case_id.split("/")]


def require_sound(cases: Sequence[Case]) -> None:
    if problems := [problem for case in cases for problem in case.problems]:
        raise InputError(problems)


def as_finished(case: Case) -> Case:
    return replace(case, problems=case.problems + case.placeholders) if case.placeholders else case


def _read(found: Found, steps: dict[Path, Step]) -> Iterator[Case]:
    for fixtures, folders in found.steps.items():
        step = steps[fixtures]
        yield from (read_case(step, folder) for folder in folders)
        if not folders:
            empty = Problem(fixtures, "has no cases. Add one with `skill-eval new case`.")
            yield Case(step_id(fixtures), fixtures, problems=(*step.problems, empty))
    for problem in found.problems:
        yield Case("/".join(problem.path.parts[-3:]), problem.path, problems=(problem,))


def _with_unique_ids(cases: list[Case]) -> list[Case]:
    by_id: dict[str, Case] = {}
    for case in cases:
        if (first := by_id.setdefault(case.id, case)) is not case:
            cause = f"has the same id as {display_path(first.path)}, {case.id}. Rename one."
            problems = (*first.problems, *case.problems, Problem(case.path, cause))
            by_id[case.id] = replace(first, problems=problems, tags=first.tags + case.tags)
    return list(by_id.values())
