"""How often a judge is right, from labels on its passes and on its fails."""

from dataclasses import dataclass
from typing import NamedTuple

from skill_evals.stats.correction import Share, corrected_interval, corrected_rate
from skill_evals.stats.intervals import Interval, wilson


class RateEstimate(NamedTuple):
    """A rate with its 95% interval, and the counts behind it.

    `rate` differs from `hits / n` if the sample had to be weighted.
    """

    hits: int
    n: int
    rate: float | None
    interval: Interval

    @classmethod
    def counted(cls, hits: int, n: int) -> "RateEstimate":
        return cls(hits, n, hits / n if n else None, wilson(hits, n))


@dataclass(frozen=True)
class ConfusionMatrix:
    """How often a judge's passes and fails agree with the labels.

    A false pass is one that the judge passed and the label fails.
    """

    true_passes: int
    false_passes: int
    true_fails: int
    false_fails: int

    @property
    def sensitivity(self) -> RateEstimate:
        return RateEstimate.counted(self.true_passes, self.true_passes + self.false_fails)

    @property
    def specificity(self) -> RateEstimate:
        return RateEstimate.counted(self.true_fails, self.true_fails + self.false_passes)

    @property
    def pass_precision(self) -> RateEstimate:
        return RateEstimate.counted(self.true_passes, self.true_passes + self.false_passes)

    @property
    def fail_precision(self) -> RateEstimate:
        return RateEstimate.counted(self.true_fails, self.true_fails + self.false_fails)

    def corrected(self, passes: int, fails: int) -> RateEstimate:
        """Estimate the true pass rate of a run in which the judge gave these passes and fails."""
        seen, right = Share(passes, passes + fails), (self.specificity, self.sensitivity)
        if not (seen.n and all(each.n for each in right)):
            return RateEstimate(passes, passes + fails, None, Interval(0.0, 1.0))
        shares = [Share(each.hits, each.n) for each in right]
        rate, interval = corrected_rate(seen, *shares), corrected_interval(seen, *shares)
        return RateEstimate(passes, passes + fails, rate, interval)


@dataclass(frozen=True)
class ReweightedMatrix:
    """A confusion matrix, corrected for a sample with another mix of verdicts than its run.

    `passes` and `fails` are the judge's counts in the whole run. The sample measures only how often
    each verdict is right. The rest follows from that by Bayes' rule (Begg and Greenes, 1983). Each
    interval joins the worst ends of two Wilson intervals, and so is on the wide side.
    """

    sample: ConfusionMatrix
    passes: int
    fails: int

    @property
    def sensitivity(self) -> RateEstimate:
        return self._estimate(self.sample.sensitivity, on_passes=True)

    @property
    def specificity(self) -> RateEstimate:
        return self._estimate(self.sample.specificity, on_passes=False)

    @property
    def corrected(self) -> RateEstimate:
        right, wrong = self.sample.pass_precision, self.sample.fail_precision
        total = self.passes + self.fails

        def rate(passes_right: float, fails_right: float) -> float:
            return (self.passes * passes_right + self.fails * (1 - fails_right)) / total

        low, high = map(rate, right.interval, reversed(wrong.interval))
        point = rate(right.rate or 0, wrong.rate or 0) if self._both_sampled else None
        return RateEstimate(self.passes, total, point, Interval(low, high))

    @property
    def _both_sampled(self) -> bool:
        return bool(self.sample.pass_precision.n and self.sample.fail_precision.n)

    def _estimate(self, counted: RateEstimate, *, on_passes: bool) -> RateEstimate:
        passes = self.passes, self.sample.pass_precision
        fails = self.fails, self.sample.fail_precision
        (own, mine), (other, theirs) = (passes, fails) if on_passes else (fails, passes)

        def rate(own_right: float, other_right: float) -> float | None:
            found, missed = own * own_right, other * (1 - other_right)
            return found / (found + missed) if found + missed else None

        low, high = map(rate, mine.interval, theirs.interval)
        point = rate(mine.rate or 0, theirs.rate or 0) if self._both_sampled else None
        interval = Interval(low or 0.0, 1.0 if high is None else high)
        return counted._replace(rate=point, interval=interval)
