"""How outcomes add up to a verdict."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property

from skill_evals.core.check import Outcome, Status


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    ERROR = "ERROR"
    MANUAL = "MANUAL"
    SKIP = "SKIP"


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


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

    @classmethod
    def error(cls, name: str, cause: str) -> "Grade":
        return cls((Outcome(name, Status.ERROR, note=cause),))

    @cached_property
    def verdict(self) -> Verdict:
        seen = {outcome.status for outcome in self.outcomes}
        ranked = _VERDICT_BY_WORST_STATUS.items()
        return next((verdict for status, verdict in ranked if status in seen), Verdict.FAIL)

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
