"""Whether two arms differ, or are equivalent, on the same cases.

The unit is the case. A case's difference is the second arm's passes less the first's.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.stats.intervals import ALPHA, Interval, binomial_cdf, clopper_pearson_upper, tango

MARGIN = 0.1
FEWEST_FLIPS = math.floor(math.log2(2 / ALPHA)) + 1
"""How many cases must flip, all one way, for the sign-flip test to reach ALPHA."""


@dataclass(frozen=True)
class PairedDifferences:
    """The difference in passes between two arms on each case, with statistics on them."""

    differences: Sequence[int]
    repeats: int = 1

    @property
    def n(self) -> int:
        return len(self.differences)

    @property
    def mean(self) -> float | None:
        return sum(self.differences) / (self.n * self.repeats) if self.n else None

    @property
    def interval(self) -> Interval:
        gains = sum(each for each in self.differences if each > 0)
        losses = gains - sum(self.differences)
        return tango(gains / self.repeats, losses / self.repeats, self.n)

    @property
    def p_value(self) -> float:
        return sign_flip_p(self.differences)

    @property
    def disagreements(self) -> int:
        """How many cases the arms disagree on. A loss on one does not cancel a gain on another."""
        return math.ceil(sum(map(abs, self.differences)) / self.repeats)

    @property
    def disagreement_bound(self) -> float:
        return clopper_pearson_upper(self.disagreements, self.n)

    def agree_within(self, margin: float) -> bool:
        return self.disagreement_bound < margin and self.p_value >= ALPHA


def sign_flip_p(differences: Sequence[int]) -> float:
    """The exact two-sided p-value of the sign-flip test. With one repeat it is McNemar's test."""
    sizes = Counter(abs(each) for each in differences if each)
    # The chance of each total of the differences that come out positive.
    chances = {0: 1.0}
    for size, number in sizes.items():
        after: defaultdict[int, float] = defaultdict(float)
        for positive, share in enumerate(_fair_binomial(number)):
            if share == 0:  # Too small for a float.
                continue
            for total, chance in chances.items():
                after[total + size * positive] += chance * share
        chances = dict(after)
    whole, seen = sum(map(abs, differences)), abs(sum(differences))
    return min(1.0, math.fsum(c for total, c in chances.items() if abs(2 * total - whole) >= seen))


def cases_for_equivalence(margin: float, disagreements: int = 0) -> int:
    """The fewest cases that bound disagreement below the margin, if no further one disagrees."""
    sizes = range(disagreements + 1, 10**9)
    first = bisect_left(sizes, True, key=lambda n: binomial_cdf(disagreements, n, margin) < ALPHA)
    return sizes[first]


def smallest_visible_difference(cases: int, repeats: int) -> float | None:
    """The smallest difference that can be significant: when all flips favour the same arm."""
    return FEWEST_FLIPS / (cases * repeats) if cases >= FEWEST_FLIPS else None


def _fair_binomial(n: int) -> list[float]:
    ways = [1]
    for k in range(n):
        ways.append(ways[-1] * (n - k) // (k + 1))
    whole = 1 << n
    return [each / whole for each in ways]
