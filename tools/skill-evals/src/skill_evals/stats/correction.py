"""The true pass rate behind the one that an imperfect judge reports."""

import math
from typing import NamedTuple

from skill_evals.stats.intervals import Interval, Z


class Share(NamedTuple):
    """A proportion: `hits` out of `n`."""

    hits: float
    n: float

    @property
    def rate(self) -> float:
        return self.hits / self.n

    @property
    def variance(self) -> float:
        return self.rate * (1 - self.rate) / self.n

    def padded(self, each_side: float) -> "Share":
        return Share(self.hits + each_side, self.n + 2 * each_side)


def corrected_rate(observed: Share, specificity: Share, sensitivity: Share) -> float | None:
    """Rogan and Gladen (1978). None for a judge that is no better than chance."""
    skill = specificity.rate + sensitivity.rate - 1
    return _clip((observed.rate + specificity.rate - 1) / skill) if skill > 0 else None


def corrected_interval(observed: Share, specificity: Share, sensitivity: Share) -> Interval:
    """The 95% interval of Lee et al. (arXiv 2511.21140), which allows for few labels."""
    seen = observed.padded(Z**2 / 2)
    on_fails, on_passes = specificity.padded(1), sensitivity.padded(1)
    skill = on_fails.rate + on_passes.rate - 1
    if skill <= 0:
        return Interval(0.0, 1.0)
    rate = (seen.rate + on_fails.rate - 1) / skill
    shift = 2 * Z**2 * (rate * on_passes.variance - (1 - rate) * on_fails.variance)
    variance = seen.variance + (1 - rate) ** 2 * on_fails.variance + rate**2 * on_passes.variance
    half = Z * math.sqrt(variance) / skill
    return Interval(_clip(rate + shift - half), _clip(rate + shift + half))


def _clip(rate: float) -> float:
    return min(max(rate, 0.0), 1.0)
