"""Grades bad replies with a case's real checks."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from skill_evals.audit.claims import Claim
from skill_evals.audit.mutation.answers import Draft
from skill_evals.checks.grading import grade_locally
from skill_evals.core.case import Case
from skill_evals.core.check import Outcome, Status
from skill_evals.core.transcript import Transcript

Signature = tuple[str, str]


class MutantResult(IntEnum):
    """Whether the checks caught a bad reply. A higher value is worse for the suite."""

    CAUGHT = 0
    UNDECIDED = 1
    SURVIVED = 2


@dataclass(frozen=True)
class MutationTarget:
    """A case to try bad replies on, with a right answer to make them from."""

    case: Case
    claims: list[Claim]
    right: Draft

    @cached_property
    def unmet(self) -> frozenset[Signature]:
        """Checks that the right answer fails, since no text could be made up to meet them.

        They say nothing about a reply that is built on that answer.
        """
        outcomes = self._outcomes(str(self.right))
        return frozenset(_signature(each) for each in outcomes if each.status is Status.FAILED)

    def grade(
        self, reply: Draft | str, disregard: frozenset[Signature] = frozenset()
    ) -> MutantResult:
        outcomes = self._outcomes(str(reply))
        seen = {each.status for each in outcomes if _signature(each) not in disregard}
        if Status.FAILED in seen:
            return MutantResult.CAUGHT
        if seen & {Status.PENDING, Status.ERROR}:
            return MutantResult.UNDECIDED
        return MutantResult.SURVIVED

    def _outcomes(self, text: str) -> tuple[Outcome, ...]:
        return grade_locally(self.case, Transcript(text)).outcomes


def _signature(outcome: Outcome) -> Signature:
    return outcome.name, outcome.expected or outcome.note
