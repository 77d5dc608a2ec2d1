"""From paths to Cases, in order, each with an id of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import chain
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.case import UNREAD_TASK, Case, is_critical, key_that_says_critical
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.formatting import count, listed, show
from skill_evals.suites.discovery import DiscoveredSuites, discover
from skill_evals.suites.formats import format_of_a_named_file, lock_beside
from skill_evals.suites.ids import with_unique_ids, without_mirrors
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.readers.fixtures import strays
from skill_evals.suites.readers.fixtures.case import read_case
from skill_evals.suites.readers.fixtures.step import Step, StepReader
from skill_evals.suites.set_aside import Aside
from skill_evals.suites.skill_search import SkillSearch
from skill_evals.suites.skills import SkillFinder


@dataclass(frozen=True)
class LoadedStep:
    """A step with the cases that were read with it. Each of them has this as its `origin`."""

    step: Step
    cases: Sequence[Case]
    is_whole: bool


@dataclass(frozen=True)
class LoadResult:
    """The cases under some paths. One that is broken is there too, so that it is counted.

    `skills` are the real skills there, and not those in templates or among the inputs of cases.
    `mirrors` has each file that was left out as a copy, with the file that was read in its place.
    """

    cases: list[Case]
    warnings: list[Problem]
    steps: dict[Path, Step]
    empty_files: list[Problem]
    not_read: list[Path]
    skills: list[Path] = field(default_factory=list)
    mirrors: dict[Path, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, cases: Sequence[Case]) -> "LoadResult":
        """For cases that were loaded before, with the warnings that are on them or their steps."""
        steps = {each.step.folder: each.step for each in steps_of(cases)}
        warnings = [
            *(each for case in cases for each in case.warnings),
            *unapproved(steps.values()),
        ]
        return cls(list(cases), list(dict.fromkeys(warnings)), steps, [], [])

    @property
    def notes(self) -> list[Problem]:
        """What is worth knowing, and needs no mending."""
        copies = [
            Problem(copy, f"is a copy of {display_path(original)}, which is read in its place.")
            for copy, original in self.mirrors.items()
        ]
        return [*self.empty_files, *copies, *_on_unused_settings(self.cases)]


def _on_unused_settings(cases: Sequence[Case]) -> list[Problem]:
    files = list(dict.fromkeys(case.path for case in cases if case.unused_settings))
    if not files:
        return []
    keys = sorted({show(key) for case in cases for key in case.unused_settings})
    others = f" and in {count(len(files) - 1, 'more file')}" if files[1:] else ""
    why = "Options decide how cases run, and every check must hold."
    return [Problem(files[0], f"not used, here{others}: {listed(keys, 20)}. {why}")]


def load(
    paths: Sequence[Path], *, exact: bool = False, drafts: bool = False, skill: Path | None = None
) -> LoadResult:
    """Unless `drafts` are wanted, a placeholder is a problem. `skill` is for files with none."""
    loaded = read_found(discover(paths), exact=exact, skill=skill)
    cases = loaded.cases if drafts else list(map(as_finished, loaded.cases))
    return replace(
        loaded, cases=cases, warnings=[*loaded.warnings, *unapproved(loaded.steps.values())]
    )


def unapproved(steps: Iterable[Step]) -> list[Problem]:
    """The criteria that are only proposed, and so are not checked."""
    return [problem for step in steps if step.rubric for problem in step.rubric.unapproved]


def read_found(
    found: DiscoveredSuites, *, exact: bool = False, skill: Path | None = None
) -> LoadResult:
    reader, finder = StepReader(exact), SkillFinder(skill, SkillSearch(found.skills))
    steps = {fixtures: reader.read(fixtures) for fixtures in found.steps}
    in_files = {path: _read_file(path, finder) for path in sorted(found.files)}
    is_an_input = _inputs_of(chain(*in_files.values()))
    unread = [each for each in found.warnings if not is_an_input(each.path)]
    for path, own in list(in_files.items()):
        if is_an_input(path) and path in found.aside:
            del in_files[path]
        elif why := _why_set_aside(own, found.aside.get(path)):
            unread.append(Problem(path, why))
            del in_files[path]
    if skill and not finder.has_used_the_given:
        why = f"is not tested: {option('skill')} is for files of cases with no skill beside them."
        unread.append(Problem(skill, why))
    empty = [Problem(path, "has no cases yet.") for path, own in in_files.items() if not own]
    cases, mirrors = without_mirrors([*_read(found, steps), *chain(*in_files.values())])
    cases = with_unique_ids(cases)
    return LoadResult(
        cases=cases,
        warnings=list(dict.fromkeys(chain(unread, *(case.warnings for case in cases)))),
        steps=steps,
        empty_files=empty,
        not_read=[each.path for each in unread],
        skills=sorted(path for path in found.skills if not is_an_input(path)),
        mirrors=mirrors,
    )


def _if_nearly_critical(case: Case) -> Iterator[Problem]:
    if not is_critical(case.tags) and (key := key_that_says_critical(case.metadata)):
        cause = f'{case.id} is not critical: "{key}" is only a note. To make it so, add the tag.'
        yield Problem(case.path, cause, case.line)


def _inputs_of(cases: Iterable[Case]) -> Callable[[Path], bool]:
    """Tells what the cases were read from. A case's own file and skill are never its inputs."""
    readers: dict[Path, list[Case]] = {}
    for case in cases:
        for path in case.read_from:
            readers.setdefault(path, []).append(case)

    def is_an_input(path: Path) -> bool:
        own = [case for each in (path, *path.parents) for case in readers.get(each, ())]
        sources = (case.input.source.path for case in own if case.input.source)
        return bool(own) and path not in (*(case.path for case in own), *sources)

    return is_an_input if readers else lambda path: False


def _why_set_aside(cases: Sequence[Case], aside: Aside | None) -> str | None:
    faults = [each for case in map(as_finished, cases) for each in case.problems]
    if aside not in (Aside.TEMPLATE, Aside.WORKSPACE) or not faults:
        return None
    return f"is not read, as it stands in {aside} and cannot be run. To see why, give its path."


def with_strays(loaded: LoadResult) -> LoadResult:
    """Also warns of misspelt files and keys in steps. `lint` has rules of its own for those."""
    cases = [case for case in loaded.cases if case.origin and not case.problems]
    files = [stray for step in loaded.steps for stray in strays.strays_in_a_step(step)]
    files += [stray for case in cases for stray in strays.strays_in_a_case(case.path)]
    keys = [problem for case in cases for problem in strays.misspelt_keys(case)]
    keys += [problem for case in loaded.cases for problem in _if_nearly_critical(case)]
    not_read = [*loaded.not_read, *(stray.path for stray in files)]
    return replace(loaded, warnings=[*loaded.warnings, *files, *keys], not_read=not_read)


def _read_file(path: Path, finder: SkillFinder) -> list[Case]:
    reader = import_module(f"skill_evals.suites.readers.{format_of_a_named_file(path).reader}")
    try:
        ProjectFiles(project_root(path.parent)).confine(path)
        cases: list[Case] = reader.read(path, finder)
    except InputError as error:
        return [replace(_unreadable(path, error.problems), input=UNREAD_TASK)]
    if not cases and lock_beside(path).exists():
        emptied = Problem(path, "is frozen, and has no cases. Restore them, or delete its lock.")
        return [_unreadable(path, (emptied,))]
    if missing := finder.missing.get(path):
        return [
            replace(c, missing_skill=missing, stops_the_run=False, warnings=(missing, *c.warnings))
            for c in cases
        ]
    if (skill := finder.tested.get(path)) and skill.is_empty:
        empty = Problem(skill.path, "is empty, so its cases test the model alone. Write it.")
        return [replace(case, warnings=(*case.warnings, empty)) for case in cases]
    return cases


def _unreadable(path: Path, problems: tuple[Problem, ...]) -> Case:
    return Case("/".join(path.parts[-3:]), path, problems=problems, stands_for_many=True)


def raise_for_problems(cases: Sequence[Case]) -> None:
    """Some cases stop a run only if there is nothing else to run."""
    if not all(case.problems or case.missing_skill for case in cases):
        cases = [case for case in cases if case.stops_the_run]
    if problems := [each for case in cases for each in case.problems or _missing(case)]:
        raise InputError(problems)


def _missing(case: Case) -> list[Problem]:
    return [case.missing_skill] if case.missing_skill else []


def as_finished(case: Case) -> Case:
    if case.missing_skill:
        return replace(case, problems=(case.missing_skill,))
    return replace(case, problems=case.problems + case.placeholders) if case.placeholders else case


def _read(found: DiscoveredSuites, steps: dict[Path, Step]) -> Iterator[Case]:
    for fixtures, folders in found.steps.items():
        step = steps[fixtures]
        cases = [read_case(step, folder) for folder in sorted(folders, key=lambda each: each.name)]
        if not folders:
            empty = Problem(fixtures, "has no cases. Add one with `skill-eval new case`.")
            cases = [Case(step.id, fixtures, problems=(*step.problems, empty))]
        origin = LoadedStep(step, cases, fixtures in found.whole_steps)
        yield from (replace(case, origin=origin) for case in cases)
    for problem in found.problems:
        yield _unreadable(problem.path, (problem,))


def steps_of(cases: Sequence[Case]) -> list[LoadedStep]:
    origins = (case.origin for case in cases)
    return list({id(each): each for each in origins if isinstance(each, LoadedStep)}.values())
