"""From paths to Cases, in order, each with an id of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.text import natural_key
from skill_evals.suites.discovery import CASE_PREFIX, Found, discover
from skill_evals.suites.fixtures import read_case, step_id
from skill_evals.suites.step import StepReader


@dataclass(frozen=True)
class Loaded:
    """What could not be read is among the cases too, with its problems, so that it is counted."""

    cases: list[Case]
    warnings: list[Problem]


def load(paths: Sequence[Path], *, exact: bool = False) -> Loaded:
    found = discover(paths)
    cases = sorted(_read(found, StepReader(exact)), key=lambda c: (id_order(c.id), c.path))
    return Loaded(_with_unique_ids(cases), found.warnings)


def id_order(case_id: str) -> list[list[tuple[str, int]]]:
    return [natural_key(part) for part in case_id.split("/")]


def require_sound(cases: Sequence[Case]) -> None:
    if problems := [problem for case in cases for problem in case.problems]:
        raise InputError(problems)


def _read(found: Found, reader: StepReader) -> Iterator[Case]:
    for fixtures, folders in found.steps.items():
        step = reader.read(fixtures)
        yield from (read_case(step, folder) for folder in folders)
        if not folders:
            empty = Problem(fixtures, f"has no cases. Add a folder such as {CASE_PREFIX}1-name.")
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
