"""The mean of weighted scores from 0 to 1, and how low the true mean may be."""

import math
from collections.abc import Sequence
from statistics import fmean

from skill_evals.stats.intervals import ALPHA, last_true


def lower_bound(scores: Sequence[float], weights: Sequence[float]) -> float | None:
    """The one-sided 95% t bound. Unequal weights shrink n to Kish's effective size (1965)."""
    n = round(sum(weights) ** 2 / sum(weight**2 for weight in weights), 9) if weights else 0
    if len(scores) < 2 or n <= 1:
        return None
    mean = fmean(scores, weights)
    variance = fmean([(score - mean) ** 2 for score in scores], weights) * n / (n - 1)
    return max(0.0, mean - t_quantile(1 - ALPHA, max(1, int(n) - 1)) * math.sqrt(variance / n))


def t_quantile(probability: float, freedom: int) -> float:
    """The quantile of Student's t distribution, for a probability above one half."""
    angle = last_true(lambda a: _within(a, freedom) < 2 * probability - 1, 0, math.pi / 2)
    return math.sqrt(freedom) * math.tan(angle)


def _within(angle: float, freedom: int) -> float:
    """P(|t| < √freedom · tan(angle)), a finite series for a whole number of degrees."""
    odd = freedom % 2
    total, term = 0.0, math.cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    series = math.sin(angle) * total
    return 2 / math.pi * (angle + series) if odd else series
