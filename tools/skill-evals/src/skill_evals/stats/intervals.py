"""Intervals that keep their coverage on five to fifty cases, where the usual ones do not."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


class Interval(NamedTuple):
    """A confidence interval."""

    low: float
    high: float


def wilson(successes: float, n: int) -> Interval:
    """The 95% score interval for a proportion (Wilson, 1927)."""
    if n == 0:
        return Interval(0.0, 1.0)
    centre = (successes + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    return Interval(centre - half if successes else 0.0, centre + half if successes < n else 1.0)


def tango(gains: float, losses: float, n: int) -> Interval:
    """The 95% score interval for the difference of paired proportions (Tango, 1998).

    Tango has whole numbers of discordant pairs. Giving it the summed positive and negative
    differences of repeated trials is our own extension, which rests on simulation.
    """
    if n == 0:
        return Interval(-1.0, 1.0)

    def within(difference: float) -> bool:
        linear = (2 * n - gains + losses) * difference - gains - losses
        constant = -losses * difference * (1 - difference)
        loss_rate = (math.sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
        variance = n * (2 * loss_rate + difference * (1 - difference))
        return (gains - losses - n * difference) ** 2 <= Z**2 * variance

    estimate = (gains - losses) / n
    return Interval(last_true(within, estimate, -1), last_true(within, estimate, 1))


def clopper_pearson_upper(events: int, n: int) -> float:
    """The exact one-sided 95% upper bound for a proportion (Clopper and Pearson, 1934)."""
    if events >= n:
        return 1.0
    return last_true(lambda rate: binomial_cdf(events, n, rate) > ALPHA, events / n, 1)


def binomial_cdf(events: int, n: int, rate: float) -> float:
    """The chance of at most `events` in `n` tries. Logarithms keep it from overflowing."""
    return sum(
        math.exp(_log_comb(n, k) + k * math.log(rate) + (n - k) * math.log1p(-rate))
        for k in range(events + 1)
    )


def last_true(holds: Callable[[float], bool], start: float, end: float) -> float:
    """Find by bisection the point between `start` and `end` where `holds` becomes false."""
    for _ in range(45):
        middle = (start + end) / 2
        start, end = (middle, end) if holds(middle) else (start, middle)
    return float(start)


def _log_comb(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
