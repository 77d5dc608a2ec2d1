"""How outcomes add up to a verdict."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from statistics import fmean
from typing import Any

from skill_evals.core.check import NEEDS_A_JUDGE, THE_JUDGE, Judgment, Outcome, Status


class Verdict(StrEnum):
    """How a case came out. ERROR means that it could not be graded, and MANUAL not yet."""

    PASS = "PASS"
    FAIL = "FAIL"
    ERROR = "ERROR"
    MANUAL = "MANUAL"
    SKIP = "SKIP"


_VERDICT_BY_WORST_STATUS = {
    Status.FAILED: Verdict.FAIL,
    Status.ERROR: Verdict.ERROR,
    Status.STALE: Verdict.ERROR,
    Status.PENDING: Verdict.MANUAL,
    Status.HELD: Verdict.PASS,
}


@dataclass(frozen=True)
class Grade:
    """Every outcome for one reply. `notes` are remarks that do not bear on the verdict."""

    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()
    judgments: tuple[Judgment, ...] = ()
    answer: dict[str, Any] | None = field(default=None, compare=False)  # The JSON that was graded.

    @classmethod
    def error(cls, name: str, cause: str) -> "Grade":
        return cls((Outcome(name, Status.ERROR, note=cause),))

    @cached_property
    def verdict(self) -> Verdict:
        seen = {outcome.status for outcome in self.outcomes}
        ranked = _VERDICT_BY_WORST_STATUS.items()
        return next((verdict for status, verdict in ranked if status in seen), Verdict.FAIL)

    @cached_property
    def score(self) -> float | None:
        """The weighted mean of the criteria. Any other check that fails makes it 0."""
        if any(o.status is Status.FAILED and o.weight is None for o in self.outcomes):
            return 0.0
        if any(o.status in (Status.PENDING, Status.ERROR, Status.STALE) for o in self.outcomes):
            return None
        criteria = [outcome for outcome in self.outcomes if outcome.weight]
        if not criteria:
            return float(self.verdict is Verdict.PASS)
        return fmean([o.score or 0 for o in criteria], [o.weight or 0 for o in criteria])

    @property
    def explained_outcomes(self) -> list[Outcome]:
        """The outcomes, where one that awaits the judge says why, if a judge would not help."""
        if any(outcome.name == THE_JUDGE for outcome in self.outcomes):
            why = "the judge gave no ruling"
        elif self.judgments or self.verdict is Verdict.MANUAL:
            return list(self.outcomes)
        elif self.verdict is Verdict.FAIL:
            why = "not put to the judge, as another check has failed the case"
        else:
            why = "not put to the judge, as another check ended in an error"
        return [replace(o, note=why) if o.note == NEEDS_A_JUDGE else o for o in self.outcomes]

    @property
    def reasons(self) -> list[str]:
        """Why the verdict is not PASS."""
        verdict = self.verdict
        return [
            outcome.reason
            for outcome in self.outcomes
            if verdict is not Verdict.PASS
            and _VERDICT_BY_WORST_STATUS.get(outcome.status) is verdict
        ]
