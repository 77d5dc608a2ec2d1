"""The scores of the steps that have a rubric."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Any

from skill_evals.core.case import HOLDOUT
from skill_evals.core.formatting import count
from skill_evals.runlog.run import Result
from skill_evals.stats.scores import lower_bound


def step_of(case_id: str) -> str:
    return case_id.rpartition("/")[0]


@dataclass(frozen=True)
class StepScore:
    """The weighted mean score of one step's cases.

    A case with no score is left out of the mean and counted beside it: it is not a zero.
    """

    step: str
    results: Sequence[Result]

    @property
    def scored(self) -> list[Result]:
        return [result for result in self.results if result.score is not None]

    @property
    def unscored(self) -> list[Result]:
        return [result for result in self.results if result.score is None and not result.case.skip]

    @property
    def skipped(self) -> list[Result]:
        return [result for result in self.results if result.case.skip]

    @property
    def mean(self) -> float | None:
        return fmean(*_scores_and_weights(self.scored)) if self.scored else None

    @property
    def bound(self) -> float | None:
        return lower_bound(*_scores_and_weights(self.scored))

    @property
    def worst_bound(self) -> float | None:
        """The lower bound if every case with no score had scored 0. Gates use this one."""
        return lower_bound(*_scores_and_weights([*self.scored, *self.unscored]))

    def __str__(self) -> str:
        bound = "" if self.bound is None else f" (95% lower bound {self.bound:.3f})"
        text = "unknown" if self.mean is None else f"{self.mean:.3f}{bound}"
        lacking = f" ({len(self.unscored):,} more not scored)" if self.unscored else ""
        return f"Score {text} on {count(len(self.scored), 'case')}{lacking}"

    def data(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "score": self.mean,
            "lower_bound": self.bound,
            "cases": len(self.scored),
            "not_scored": [result.case.id for result in self.unscored],
            "skipped": [result.case.id for result in self.skipped],
        }


def step_scores(results: Iterable[Result]) -> list[StepScore]:
    """The score of each step with a rubric. `results` are those of one arm, in case order."""
    with_a_rubric = (result for result in results if result.case.bar)
    by_step = groupby(with_a_rubric, lambda result: step_of(result.case.id))
    return [StepScore(step, list(own)) for step, own in by_step]


def holdout_and_rest(results: Iterable[Result]) -> tuple[list[Result], list[Result]]:
    ran = [result for result in results if result.trials]
    held = [result for result in ran if HOLDOUT in result.case.tags]
    steps = {step_of(result.case.id) for result in held}
    return held, [r for r in ran if HOLDOUT not in r.case.tags and step_of(r.case.id) in steps]


def _scores_and_weights(results: Sequence[Result]) -> tuple[list[float], list[float]]:
    return [r.score or 0.0 for r in results], [r.case.weight for r in results]
