"""Lines two arms up case by case, and sets aside, with the reason, what cannot be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.analysis.arms import ArmResults
from skill_evals.checks.document_review.measures import FINDINGS
from skill_evals.checks.output_schema import OUTPUT_SCHEMA
from skill_evals.checks.trigger import LOADED
from skill_evals.core.case import HOLDOUT
from skill_evals.core.check import Status
from skill_evals.core.formatting import show
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.run import Result, Trial

_NOT_OF_A_CASE = (OUTPUT_SCHEMA, HOLDOUT, LOADED, FINDINGS)
_OPEN = (Verdict.ERROR, Verdict.MANUAL)


@dataclass(frozen=True)
class UnpairedCase:
    """A case that is left out of a comparison, and why."""

    id: str
    why: str


@dataclass(frozen=True)
class FieldFlip:
    """A check that failed on one arm only, with what each arm answered."""

    name: str
    expected: str
    first: str
    second: str


@dataclass(frozen=True)
class CheckFlip:
    """A check that held more often on one arm, in a case that scored the same on both."""

    id: str
    name: str
    first: str
    second: str


@dataclass(frozen=True)
class Pair:
    """One case's trials on each arm, as many on one as on the other.

    It `lacks_a_verdict` if the case has none on an arm, though perhaps only for a later trial.
    """

    id: str
    first: Sequence[Trial]
    second: Sequence[Trial]
    lacks_a_verdict: bool = False

    @property
    def difference(self) -> int:
        return _count(self.second, Verdict.PASS) - _count(self.first, Verdict.PASS)

    @property
    def is_open(self) -> bool:
        return self.lacks_a_verdict or _count([*self.first, *self.second], *_OPEN) > 0

    def least_favourable(self, direction: int) -> int:
        """The difference in the worst case: if every ERROR or MANUAL went against `direction`."""
        if direction > 0:
            return self.difference - _count(self.first, *_OPEN)
        return self.difference + _count(self.second, *_OPEN)

    @property
    def change(self) -> str:
        return f"{_standing(self.first)} -> {_standing(self.second)}"

    @property
    def held_throughout(self) -> list[str]:
        outcomes = [trial.grade.outcomes for trial in (*self.first, *self.second)]
        names = dict.fromkeys(each.name for each in outcomes[0] if each.name not in _NOT_OF_A_CASE)
        return [
            name
            for name in names
            if all({o.status for o in own if o.name == name} == {Status.HELD} for own in outcomes)
        ]

    @property
    def flipped_checks(self) -> list[CheckFlip]:
        """Only checks that were decided in every trial on both arms."""
        outcomes = (o for trial in (*self.first, *self.second) for o in trial.grade.outcomes)
        names = {outcome.identity: outcome.name for outcome in outcomes}
        flips = []
        for identity, name in names.items():
            first, second = _times_held(self.first, identity), _times_held(self.second, identity)
            if first and second and first != second:
                flips.append(CheckFlip(self.id, name, first, second))
        return flips

    @property
    def fields(self) -> list[FieldFlip]:
        """What failed in a trial of the worse arm, beside a passing trial of the better one."""
        improved = self.difference > 0
        worse, better = (self.first, self.second) if improved else (self.second, self.first)
        failed = next(trial for trial in worse if trial.grade.verdict is Verdict.FAIL)
        passed = next(trial for trial in better if trial.grade.verdict is Verdict.PASS)
        held = {outcome.name: outcome.actual or outcome.note for outcome in passed.grade.outcomes}
        whole = show(passed.reply.text.strip() if passed.reply else "")
        flips = []
        for outcome in failed.grade.outcomes:
            if outcome.status is Status.FAILED:
                wrong, right = outcome.got, held.get(outcome.name) or whole
                first, second = (wrong, right) if improved else (right, wrong)
                flips.append(FieldFlip(outcome.name, outcome.expected, first, second))
        return flips


def line_up(first: ArmResults, second: ArmResults) -> tuple[list[Pair], list[UnpairedCase]]:
    # The test's sign flips are fair only if both arms had the same number of tries.
    repeats = min(first.repeats, second.repeats)
    pairs, unpaired = [], []
    for case_id in first.results | second.results:
        one, other = first.results.get(case_id), second.results.get(case_id)
        if not (one and one.trials) and not (other and other.trials):
            continue
        if why := _why_not(one, other):
            unpaired.append(UnpairedCase(case_id, why))
        elif one and other:
            is_open = one.verdict in _OPEN or other.verdict in _OPEN
            pairs.append(Pair(case_id, one.trials[:repeats], other.trials[:repeats], is_open))
    return pairs, unpaired


def _why_not(first: Result | None, second: Result | None) -> str:
    if first is None or second is None:
        return f"only in the {'first' if first else 'second'}"
    if first.case.skip or second.case.skip:
        return f"skipped in the {'first' if first.case.skip else 'second'}"
    if first.case.sha256.input != second.case.sha256.input:
        return "its input differs"
    return "its checks differ" if first.case.sha256.checks != second.case.sha256.checks else ""


def _times_held(trials: Sequence[Trial], identity: str) -> str | None:
    seen = [{o.status for o in t.grade.outcomes if o.identity == identity} for t in trials]
    held = seen.count({Status.HELD})
    if held + sum(Status.FAILED in statuses for statuses in seen) < len(trials):
        return None
    if len(trials) == 1:
        return "held" if held else "failed"
    return f"held {held}/{len(trials)}"


def _count(trials: Sequence[Trial], *verdicts: Verdict) -> int:
    return sum(trial.grade.verdict in verdicts for trial in trials)


def _standing(trials: Sequence[Trial]) -> str:
    if len(trials) == 1:
        return trials[0].grade.verdict
    open_ = _count(trials, *_OPEN)
    passed = f"{_count(trials, Verdict.PASS)}/{len(trials)} passed"
    return f"{passed}, {open_} open" if open_ else passed
