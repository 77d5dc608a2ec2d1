"""Which of two arms' replies a judge preferred, without their names and in both orders."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from skill_evals.core.formatting import count
from skill_evals.stats.intervals import ALPHA
from skill_evals.stats.paired import sign_flip_p


class Choice(StrEnum):
    """Which arm's reply the judge preferred."""

    FIRST = "first"
    SECOND = "second"
    TIE = "tie"
    ERROR = "error"


@dataclass(frozen=True)
class CasePreference:
    """The judge's choice between two replies to one case.

    `followed_the_order` means that it changed its choice when the replies were swapped.
    """

    id: str
    choice: Choice
    reason: str
    followed_the_order: bool = False


@dataclass(frozen=True)
class Preference:
    """A judge's blind choices between two arms, over all cases."""

    judge: str
    cases: Sequence[CasePreference]
    judged_itself: bool = False
    replayed: bool = False

    def count(self, choice: Choice) -> int:
        return sum(each.choice is choice for each in self.cases)

    @property
    def p_value(self) -> float:
        """The exact sign test, with each case that has no verdict counted against the leader."""
        fewer, more = sorted(map(self.count, (Choice.FIRST, Choice.SECOND)))
        return sign_flip_p([1] * more + [-1] * min(more, fewer + self.count(Choice.ERROR)))

    @property
    def worth_listing(self) -> list[CasePreference]:
        return [each for each in self.cases if each.choice is not Choice.TIE]

    def data(self) -> dict[str, Any]:
        return {
            "judge": self.judge,
            **{str(choice): self.count(choice) for choice in Choice},
            "p_value": self.p_value,
            "replayed": self.replayed,
            "cases": list(map(asdict, self.cases)),
        }

    def sentences(self) -> Iterator[str]:
        first, second, ties, errors = map(self.count, Choice)
        yield (
            f"It preferred the first in {count(first, 'case')} and the second in {second:,}, with "
            f"{count(ties, 'tie')} and {count(errors, 'error')}."
        )
        if swayed := sum(each.followed_the_order for each in self.cases):
            yield f"In {swayed:,} of the ties its choice changed with the order."
        if self.p_value < ALPHA:
            favourite = "first" if first > second else "second"
            yield f"Its preference for the {favourite} is too strong to be chance."
        else:
            yield "That shows no preference beyond chance."
        if self.judged_itself:
            yield "It is one of the two models, and may favour its own replies."
        if self.replayed:
            yield "Some of its verdicts were replayed, not live."
