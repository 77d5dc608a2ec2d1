"""How the pass rate of each skill, on each model, has moved from run to run."""

from collections.abc import Iterable
from dataclasses import dataclass

from skill_evals.runlog.events import RunTotals


@dataclass(frozen=True)
class TrendPoint:
    """How many of a skill's cases passed in one run."""

    run: str
    started: str
    passed: int
    cases: int


@dataclass(frozen=True)
class Trend:
    """One skill on one arm, over the runs that had both. The oldest comes first."""

    skill: str
    arm: str
    points: list[TrendPoint]


def trends_in(runs: Iterable[tuple[str, RunTotals]]) -> list[Trend]:
    """The one that was last added to comes first. A run that left out cases is no measure."""
    points: dict[tuple[str, str], list[TrendPoint]] = {}
    for run_id, totals in sorted(runs, key=lambda run: run[1].started):
        if set(totals.remarks) - {"replayed"}:
            continue
        for arm in totals.arms:
            for skill, (passed, cases) in (arm.skills or {}).items():
                point = TrendPoint(run_id, totals.started, passed, cases)
                points.setdefault((skill, arm.name), []).append(point)
    trends = [Trend(skill, arm, own) for (skill, arm), own in sorted(points.items())]
    return sorted(trends, key=lambda trend: trend.points[-1].started, reverse=True)
