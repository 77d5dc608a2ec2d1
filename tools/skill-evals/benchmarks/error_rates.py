"""How often the intervals cover the truth, and how often `equivalent` is said wrongly.

It prints the table in docs/statistics.md. One repeat is calculated exactly, and more are simulated.
"""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from skill_evals.stats.intervals import tango, wilson
from skill_evals.stats.paired import MARGIN, PairedDifferences

CASES = (5, 10, 20, 30, 50)
RATES = (0.5, 0.7, 0.8, 0.9, 0.95)
REPEATS = (1, 3, 5)
DRAWS = 1000

# Passes of the first arm, passes that the second gained, and passes that it lost.
Totals = tuple[int, int, int]


@dataclass(frozen=True)
class Cell:
    """The second arm's true rate is one margin below the first's.

    Tied arms share their luck, so the second never wins a trial. They disagree as little as that
    gap allows, which is the hardest test of `equivalent`.
    """

    cases: int
    rate: float
    repeats: int
    tied: bool

    def __str__(self) -> str:
        return f"{self.cases} cases, rate {self.rate}, {self.repeats}x"

    def draws(self) -> dict[Totals, float]:
        rng = random.Random(repr(self))
        seen = Counter(self._draw(rng) for _ in range(DRAWS))
        return {totals: number / DRAWS for totals, number in seen.items()}

    def _draw(self, rng: random.Random) -> Totals:
        passes = gains = losses = 0
        for _ in range(self.cases):
            # Beta-distributed with the cell's mean, so that some cases are easy and some hard.
            chance = rng.random() ** ((1 - self.rate) / self.rate)
            first = second = 0
            for _ in range(self.repeats):
                luck = rng.random()
                first += luck < chance
                second += (luck if self.tied else rng.random()) < chance * self._ratio
            passes += first
            gains += max(second - first, 0)
            losses += max(first - second, 0)
        return passes, gains, losses

    def exact_flips(self) -> Iterator[tuple[int, int, float]]:
        both = self.rate * self._ratio if self.tied else self._ratio * self.rate / (2 - self.rate)
        gain, loss = max(self.rate * self._ratio - both, 0), self.rate - both
        for losses in range(self.cases + 1):
            for gains in range(self.cases - losses + 1):
                rest = binomial(gains, self.cases - losses, gain / (1 - loss))
                if (chance := binomial(losses, self.cases, loss) * rest) > 1e-9:
                    yield gains, losses, chance

    @property
    def _ratio(self) -> float:
        return (self.rate - MARGIN) / self.rate


def binomial(k: int, n: int, rate: float) -> float:
    return math.comb(n, k) * rate**k * (1 - rate) ** (n - k)


def measure(cell: Cell) -> tuple[float, float, float]:
    """The coverage of a pass rate's interval and of a difference's, and false equivalence."""
    n, repeats = cell.cases, cell.repeats
    if repeats == 1:
        passes = [(k, binomial(k, n, cell.rate)) for k in range(n + 1)]
        flips = list(cell.exact_flips())
    else:
        draws = cell.draws().items()
        passes = [(totals[0], chance) for totals, chance in draws]
        flips = [(gains, losses, chance) for (_, gains, losses), chance in draws]
    return (
        sum(p for k, p in passes if _covers(wilson(k / repeats, n), cell.rate)),
        sum(
            p for up, down, p in flips if _covers(_tango(up / repeats, down / repeats, n), -MARGIN)
        ),
        sum(p for up, down, p in flips if _bounded(up + down, n, repeats)),
    )


_tango = cache(tango)


@cache
def _bounded(differing_trials: int, cases: int, repeats: int) -> bool:
    """The verdict asks more than this (the floor, and no difference), so its rate is no higher."""
    return (
        PairedDifferences([differing_trials] + [0] * (cases - 1), repeats).disagreement_bound
        < MARGIN
    )


def _covers(interval: tuple[float, float], truth: float) -> bool:
    return interval[0] <= truth <= interval[1]


def measure_grid() -> dict[Cell, tuple[float, float, float]]:
    cells = itertools.starmap(Cell, itertools.product(CASES, RATES, REPEATS, (False, True)))
    return {cell: measure(cell) for cell in cells}


def table(grid: dict[Cell, tuple[float, float, float]]) -> str:
    rows = ["| What | Repeats | Mean | Worst cell |", "|---|---|---|---|"]
    names = ("Coverage of a pass rate", "Coverage of a difference", "False `equivalent`")
    for column, (name, worst_of) in enumerate(zip(names, (min, min, max), strict=True)):
        for label, repeated in (("1", False), ("3 and 5", True)):
            rates = {c: each[column] for c, each in grid.items() if (c.repeats > 1) == repeated}
            worst = worst_of(rates, key=lambda cell: round(rates[cell], 6))
            mean = fmean(rates.values())
            rows.append(f"| {name} | {label} | {mean:.1%} | {rates[worst]:.1%} ({worst}) |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table(measure_grid()))
