"""From paths to Cases, in order, each with an id of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.formatting import natural_key
from skill_evals.suites.discovery import DiscoveredSuites, discover
from skill_evals.suites.formats import format_of_a_named_file
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.readers.building import UNREAD_TASK
from skill_evals.suites.readers.fixtures import strays
from skill_evals.suites.readers.fixtures.case import read_case, step_id
from skill_evals.suites.readers.fixtures.step import Step, StepReader
from skill_evals.suites.skills import SkillFinder


@dataclass(frozen=True)
class LoadedStep:
    """A step with the cases that were read with it. Each of them has this as its `origin`."""

    step: Step
    cases: Sequence[Case]
    is_whole: bool


@dataclass(frozen=True)
class LoadResult:
    """The cases under some paths. One that is broken is there too, so that it is counted."""

    cases: list[Case]
    warnings: list[Problem]
    steps: dict[Path, Step]
    empty_files: list[Problem]
    not_read: list[Path]


def load(
    paths: Sequence[Path], *, exact: bool = False, drafts: bool = False, skill: Path | None = None
) -> LoadResult:
    """Unless `drafts` are wanted, a placeholder is a problem. `skill` is for files with none."""
    loaded = read_found(discover(paths), exact=exact, skill=skill)
    rubrics = filter(None, (step.rubric for step in loaded.steps.values()))
    unapproved = [problem for rubric in rubrics for problem in rubric.unapproved]
    cases = loaded.cases if drafts else list(map(as_finished, loaded.cases))
    return replace(loaded, cases=cases, warnings=[*loaded.warnings, *unapproved])


def read_found(
    found: DiscoveredSuites, *, exact: bool = False, skill: Path | None = None
) -> LoadResult:
    reader, finder = StepReader(exact), SkillFinder(skill)
    steps = {fixtures: reader.read(fixtures) for fixtures in found.steps}
    in_files = {path: _read_file(path, finder) for path in sorted(found.files)}
    empty = [Problem(path, "has no cases yet.") for path, own in in_files.items() if not own]
    cases = sorted(
        chain(_read(found, steps), *in_files.values()), key=lambda c: (id_order(c.id), c.path)
    )
    warnings = dict.fromkeys(chain(found.warnings, *(case.warnings for case in cases)))
    not_read = [each.path for each in found.warnings]
    return LoadResult(_with_unique_ids(cases), list(warnings), steps, empty, not_read)


def with_strays(loaded: LoadResult) -> LoadResult:
    """Also warns of misspelt files and keys in steps. `lint` has rules of its own for those."""
    cases = [case for case in loaded.cases if case.origin and not case.problems]
    files = [stray for step in loaded.steps for stray in strays.strays_in_a_step(step)]
    files += [stray for case in cases for stray in strays.strays_in_a_case(case.path)]
    keys = (problem for case in cases for problem in strays.misspelt_keys(case))
    not_read = [*loaded.not_read, *(stray.path for stray in files)]
    return replace(loaded, warnings=[*loaded.warnings, *files, *keys], not_read=not_read)


def _read_file(path: Path, finder: SkillFinder) -> list[Case]:
    reader = import_module(f"skill_evals.suites.readers.{format_of_a_named_file(path).reader}")
    try:
        ProjectFiles(project_root(path.parent)).confine(path)
        cases: list[Case] = reader.read(path, finder)
    except InputError as error:
        return [replace(_unreadable(path, error.problems), input=UNREAD_TASK)]
    return cases


def _unreadable(path: Path, problems: tuple[Problem, ...]) -> Case:
    return Case("/".join(path.parts[-3:]), path, problems=problems, stands_for_many=True)


def id_order(case_id: str) -> list[list[tuple[str, int]]]:
    return [natural_key(part) for part in case_id.split("/")]


def raise_for_problems(cases: Sequence[Case]) -> None:
    if problems := [problem for case in cases for problem in case.problems]:
        raise InputError(problems)


def as_finished(case: Case) -> Case:
    return replace(case, problems=case.problems + case.placeholders) if case.placeholders else case


def _read(found: DiscoveredSuites, steps: dict[Path, Step]) -> Iterator[Case]:
    for fixtures, folders in found.steps.items():
        step = steps[fixtures]
        cases = [read_case(step, folder) for folder in sorted(folders)]
        if not folders:
            empty = Problem(fixtures, "has no cases. Add one with `skill-eval new case`.")
            cases = [Case(step_id(fixtures), fixtures, problems=(*step.problems, empty))]
        origin = LoadedStep(step, cases, fixtures in found.whole_steps)
        yield from (replace(case, origin=origin) for case in cases)
    for problem in found.problems:
        yield _unreadable(problem.path, (problem,))


def steps_of(cases: Sequence[Case]) -> list[LoadedStep]:
    origins = (case.origin for case in cases)
    return list({id(each): each for each in origins if isinstance(each, LoadedStep)}.values())


def _with_unique_ids(cases: list[Case]) -> list[Case]:
    by_id: dict[str, Case] = {}
    for case in cases:
        if (first := by_id.setdefault(case.id, case)) is not case:
            cause = f"has the same id as {display_path(first.path)}, {case.id}. Rename one."
            problems = (*first.problems, *case.problems, Problem(case.path, cause, case.line))
            by_id[case.id] = replace(
                first, problems=problems, tags=first.tags + case.tags, stands_for_many=True
            )
    return list(by_id.values())
