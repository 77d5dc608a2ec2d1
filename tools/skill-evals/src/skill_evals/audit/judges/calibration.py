"""Measures a judge against labels. It gives advice, and changes no result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from skill_evals.analysis.arms import percent
from skill_evals.analysis.holdout import HIDDEN
from skill_evals.checks.judging.labels import Label
from skill_evals.core.check import Ruling
from skill_evals.stats.accuracy import ConfusionMatrix, RateEstimate, ReweightedMatrix

LABELS_OF_EACH_KIND = 10
LEAST_RATE = 0.9
LEAST_BOUND = 0.7


@dataclass(frozen=True)
class LabelledRuling:
    """A label, and the judge's ruling on the same question.

    If there is no `ruling`, `error` says why. That counts as a wrong verdict.
    """

    label: Label
    ruling: Ruling | None
    error: str = ""
    holdout: bool = False

    @property
    def reason(self) -> str:
        if self.holdout:
            return HIDDEN
        return self.ruling.reason if self.ruling else self.error

    @property
    def truth(self) -> bool:
        return self.label.ruling().holds

    @property
    def passed(self) -> bool:
        return self.ruling.holds if self.ruling else not self.truth


@dataclass(frozen=True)
class Calibration:
    """How well a judge agrees with labels, and whether to trust it.

    `population` has the numbers of checks that the judge passed and failed in a run.

    `drawn_by_verdict` means that the labels are a sample of those very checks.
    """

    judge: str
    rulings: Sequence[LabelledRuling]
    population: tuple[int, int] | None = None
    drawn_by_verdict: bool = False

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        seen = Counter((each.passed, each.truth) for each in self.rulings)
        return ConfusionMatrix(
            seen[True, True], seen[True, False], seen[False, False], seen[False, True]
        )

    @property
    def fail_precision(self) -> RateEstimate:
        """The share of the judge's fails that the labels agree with. Errors are left out."""
        truths = [each.truth for each in self.rulings if each.ruling and not each.passed]
        return RateEstimate.counted(truths.count(False), len(truths))

    @cached_property
    def reweighted(self) -> ReweightedMatrix | None:
        if not (self.population and self.drawn_by_verdict):
            return None
        passes, fails = self.population
        sampled = self.confusion.pass_precision.n, self.confusion.fail_precision.n
        in_proportion = sampled[0] * fails == sampled[1] * passes
        return None if in_proportion else ReweightedMatrix(self.confusion, passes, fails)

    @property
    def sensitivity(self) -> RateEstimate:
        return (self.reweighted or self.confusion).sensitivity

    @property
    def specificity(self) -> RateEstimate:
        return (self.reweighted or self.confusion).specificity

    @property
    def corrected(self) -> RateEstimate | None:
        if self.reweighted:
            return self.reweighted.corrected
        return self.confusion.corrected(*self.population) if self.population else None

    @cached_property
    def drifts(self) -> list[float]:
        """On scales from 0 to 1, the judge's score minus the label's."""
        return [
            question.score(each.ruling) - question.score(each.label.ruling())
            for each in self.rulings
            if each.ruling and (question := each.label.question).scale
        ]

    @property
    def drift(self) -> tuple[float, float] | None:
        """The mean difference in score from the labels, and the mean absolute difference."""
        return (fmean(self.drifts), fmean(map(abs, self.drifts))) if self.drifts else None

    @property
    def disagreements(self) -> list[LabelledRuling]:
        return [e for e in self.rulings if not e.ruling or e.ruling.value != e.label.value]

    @property
    def advice(self) -> str:
        return "confirm by hand" if self.doubts else "trust"

    @cached_property
    def doubts(self) -> list[str]:
        on_passes = _doubts("sensitivity", "passes", self.sensitivity)
        return [*on_passes, *_doubts("specificity", "fails", self.specificity)]


def _doubts(name: str, kind: str, estimate: RateEstimate) -> Iterator[str]:
    if estimate.n < LABELS_OF_EACH_KIND:
        yield f"It needs {LABELS_OF_EACH_KIND} labelled {kind}, and has {estimate.n}."
    if estimate.rate is not None and round(estimate.rate, 9) < LEAST_RATE:
        yield f"Its {name} is below {percent(LEAST_RATE)}."
    elif estimate.n >= LABELS_OF_EACH_KIND and estimate.interval.low < LEAST_BOUND:
        yield f"Its {name} may be below {percent(LEAST_BOUND)}: label more."
