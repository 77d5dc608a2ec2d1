"""Writes and checks the locks of suites."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.audit.suite import Suite, suites_in
from skill_evals.core.errors import InputError, Problem, SkillEvalError
from skill_evals.engine.locks import LOCK, Lock, LockedJudge, changes_since_frozen, read_lock
from skill_evals.suites.discovery import FIXTURES, discover
from skill_evals.suites.loading import load, raise_for_problems


@dataclass(frozen=True)
class FreezePlan:
    """The lock that a step would get, and how it differs from the lock that it has."""

    suite: Suite
    lock: Lock
    changes: list[str]

    @property
    def path(self) -> Path:
        return self.suite.folder / LOCK

    @property
    def needs_a_judge(self) -> bool:
        return any(check.judged for case in self.suite.cases for check in case.checks)


def whole_suites(paths: Sequence[Path]) -> list[Suite]:
    """A lock is over a step, so a case stands for all of its step."""
    found = discover(paths)
    if found.problems:
        raise InputError(found.problems)
    if not found.steps:
        raise SkillEvalError("only steps with fixtures can be frozen, and there is none here.")
    loaded = load(list(found.steps))
    raise_for_problems(loaded.cases)
    return suites_in(loaded)


def plan_freeze(suites: Sequence[Suite], judging: LockedJudge | None) -> list[FreezePlan]:
    if problems := [problem for suite in suites for problem in _not_ready(suite)]:
        raise InputError(problems)
    folders = {suite.folder for suite in suites}
    plans = []
    for suite in suites:
        beside = suite.folder.parent.parent.glob(f"*/{FIXTURES}")
        frozen = (f for f in beside if f != suite.folder and (f in folders or (f / LOCK).exists()))
        lock = replace(
            Lock.of(suite.step, suite.all_cases, judging),
            frozen_with=tuple(sorted(folder.parent.name for folder in frozen)),
        )
        earlier = read_lock(suite.step)
        changes = list(earlier.changes(lock)) if earlier else []
        if earlier and earlier.judging and not judging:
            cause = f"pins the judge {earlier.judging.judge}. Name the judge, or delete the lock."
            raise InputError.at(suite.folder / LOCK, cause)
        plans.append(FreezePlan(suite, lock, changes))
    return plans


def thawed(suites: Sequence[Suite], judging: LockedJudge | None) -> Iterator[Problem]:
    """A step with no lock counts, or deleting a lock would pass the check."""
    for suite in suites:
        if (lock := read_lock(suite.step)) is None:
            yield Problem(suite.folder, "is not frozen. Run `skill-eval freeze` on it.")
        elif lock.judging and lock.judging.from_settings and not judging:
            cause = f"frozen, but the settings no longer name the judge, {lock.judging.judge}."
            yield Problem(suite.folder / LOCK, cause)
        yield from changes_since_frozen(suite.step, suite.all_cases, judging)
        yield from suite.step.rubric.unapproved if lock and suite.step.rubric else ()


def _not_ready(suite: Suite) -> Iterator[Problem]:
    if not suite.cases:
        yield Problem(suite.folder, "has no case that runs, so there is nothing to freeze.")
    yield from suite.step.rubric.unapproved if suite.step.rubric else ()
