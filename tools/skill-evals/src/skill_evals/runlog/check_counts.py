"""Counts checks, beside cases. A good skill may pass nearly every check, and few cases whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from skill_evals.core.check import Status
from skill_evals.core.formatting import count
from skill_evals.runlog.run import Result, Trial

_WORST_FIRST = (Status.FAILED, Status.ERROR, Status.STALE, Status.PENDING, Status.HELD)


@dataclass(frozen=True)
class CheckTally:
    """How many checks passed, of all that apply. One that was not evaluated has not passed."""

    passed: int
    failed: int
    total: int

    @classmethod
    def of(cls, results: Iterable[Result]) -> "CheckTally":
        each = [_of_a_case(result) for result in results if result.trials]
        return cls(*(sum(counts[part] for counts in each) for part in range(3)))

    def __str__(self) -> str:
        text = f"{self.passed:,} of {count(self.total, 'check')} passed"
        if unknown := self.total - self.passed - self.failed:
            return f"{text}, and {unknown:,} could not be evaluated"
        return text


def _of_a_case(result: Result) -> tuple[int, int, int]:
    """A check passes if it holds in as many repeats as its case needs."""
    size = result.case.checks
    if size is None:  # An older log tells only of the outcomes that there were.
        size = max(len(trial.grade.outcomes) for trial in result.trials)
    trials = [_statuses(trial, size, result.case.checks is not None) for trial in result.trials]
    passed = failed = total = 0
    for over_repeats in map(Counter, zip(*trials, strict=True)):
        if over_repeats[Status.EXCUSED] < len(trials):
            total += 1
            passed += over_repeats[Status.HELD] + over_repeats[Status.EXCUSED] >= result.need
            failed += len(result.planned) - over_repeats[Status.FAILED] < result.need
    return passed, failed, total


def _statuses(trial: Trial, size: int, numbered: bool) -> list[Status]:
    seen: dict[int | None, set[Status]] = defaultdict(set)
    for position, outcome in enumerate(trial.grade.outcomes):
        seen[outcome.check if numbered else position].add(outcome.status)
    if Status.FAILED in seen[None]:  # The reply was of no use as a whole.
        return [Status.FAILED] * size
    if not any(seen[number] for number in range(size)):
        return [Status.ERROR] * size
    return [
        next((status for status in _WORST_FIRST if status in seen[number]), Status.EXCUSED)
        for number in range(size)
    ]
