"""Writes and checks the locks of suites."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from skill_evals.audit.suite import Suite, suites_in
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem
from skill_evals.engine.file_locks import FileSuite, suites_of
from skill_evals.engine.locks import LOCK, Lock, LockedJudge, changes_since_frozen, read_lock
from skill_evals.suites.discovery import FIXTURES, discover
from skill_evals.suites.loading import LoadResult, load, raise_for_problems, read_found, with_strays


@dataclass(frozen=True)
class FreezePlan:
    """The lock that a suite would get, and how it differs from the lock that it has."""

    path: Path
    cases: Sequence[Case]
    lock: Lock
    changes: list[str]

    @classmethod
    def of(
        cls, path: Path, cases: Sequence[Case], lock: Lock, earlier: Lock | None
    ) -> "FreezePlan":
        if earlier and earlier.judging and not lock.judging:
            cause = f"pins the judge {earlier.judging.judge}. Name the judge, or delete the lock."
            raise InputError.at(path, cause)
        return cls(path, cases, lock, list(earlier.changes(lock)) if earlier else [])

    @property
    def needs_a_judge(self) -> bool:
        running = (case for case in self.cases if not case.skip)
        return any(check.judged for case in running for check in case.all_checks)


@dataclass(frozen=True)
class WholeSuites:
    """A lock is over a suite, so a case stands for all of its suite."""

    steps: list[Suite]
    files: list[Path]
    skill: Path | None
    warnings: list[Problem]

    @classmethod
    def under(cls, paths: Sequence[Path], skill: Path | None) -> "WholeSuites":
        found = discover(paths)
        if found.problems:
            raise InputError(found.problems)
        steps, cases = [], []
        if found.steps:
            loaded = load(list(found.steps))
            raise_for_problems(loaded.cases)
            steps, cases = suites_in(loaded), loaded.cases
        in_files = read_found(replace(found, steps={}), skill=skill)
        warnings = [each for each in found.warnings if each.path in in_files.not_read]
        warnings += with_strays(LoadResult.of([*cases, *in_files.cases])).warnings
        return cls(steps, suites_of(in_files.cases), skill, warnings)

    def plans(self, judging: LockedJudge | None) -> list[FreezePlan]:
        if problems := [problem for suite in self.steps for problem in _not_ready(suite)]:
            raise InputError(problems)
        plans = [self._of_a_step(suite, judging) for suite in self.steps]
        for each in (FileSuite.read(path, self.skill) for path in self.files):
            lock = each.lock(judging)
            plans.append(FreezePlan.of(each.lock_path, each.cases, lock, each.earlier_lock()))
        return plans

    def _of_a_step(self, suite: Suite, judging: LockedJudge | None) -> FreezePlan:
        folders = {each.folder for each in self.steps}
        beside = suite.folder.parent.parent.glob(f"*/{FIXTURES}")
        frozen = (f for f in beside if f != suite.folder and (f in folders or (f / LOCK).exists()))
        earlier = read_lock(suite.step)
        lock = replace(
            Lock.of(suite.step, suite.all_cases, judging),
            frozen_with=tuple(sorted(folder.parent.name for folder in frozen)),
            with_files=bool(self.files or (earlier and earlier.with_files)),
        )
        return FreezePlan.of(suite.folder / LOCK, suite.all_cases, lock, earlier)

    @cached_property
    def never_frozen(self) -> list[Path]:
        """The files beside steps that were frozen alone, as they were before files could be."""
        locks = [read_lock(suite.step) for suite in self.steps]
        if not locks or any(lock and lock.with_files for lock in locks):
            return []
        return [path for path in self.files if not FileSuite(path, ()).earlier_lock()]

    def thawed(self, judging: LockedJudge | None) -> Iterator[Problem]:
        """A suite with no lock counts, or deleting a lock would pass the check."""
        for suite in self.steps:
            lock = read_lock(suite.step)
            yield from _about_the_lock(lock, suite.folder, suite.folder / LOCK, judging)
            yield from changes_since_frozen(suite.step, suite.all_cases, judging)
            yield from suite.step.rubric.unapproved if lock and suite.step.rubric else ()
        for path in sorted(set(self.files) - set(self.never_frozen)):
            each = FileSuite.read(path, self.skill)
            yield from _about_the_lock(each.earlier_lock(), path, each.lock_path, judging)
            yield from each.changes_since_frozen(judging)


def _about_the_lock(
    lock: Lock | None, suite: Path, path: Path, judging: LockedJudge | None
) -> Iterator[Problem]:
    if lock is None:
        yield Problem(suite, "is not frozen. Run `skill-eval freeze` on it.")
    elif lock.judging and lock.judging.from_settings and not judging:
        cause = f"frozen, but the settings no longer name the judge, {lock.judging.judge}."
        yield Problem(path, cause)


def _not_ready(suite: Suite) -> Iterator[Problem]:
    if not suite.cases:
        yield Problem(suite.folder, "has no case that runs, so there is nothing to freeze.")
    yield from suite.step.rubric.unapproved if suite.step.rubric else ()
