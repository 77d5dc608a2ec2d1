"""How often a skill fired when it should, and when it should not. The two are never blended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from skill_evals.analysis.arms import interval_text, percent
from skill_evals.analysis.decision import GateNote
from skill_evals.analysis.holdout import HIDDEN, is_concealed
from skill_evals.checks.trigger import LOADED
from skill_evals.core.check import THE_REPLY, Status
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.run import Result
from skill_evals.stats.accuracy import RateEstimate

NOTHING_FIRED = "Nothing fired at all, so the queries that should not fire prove nothing"


@dataclass(frozen=True)
class TriggerRates:
    """A skill's recall and false-fire rate over a set of trigger queries.

    A query with no usable answer counts as a miss, and never as "did not fire".
    """

    results: Sequence[Result]

    @property
    def recall(self) -> RateEstimate:
        should = [result for result in self.results if result.case.should_trigger]
        return RateEstimate.counted(sum(r.verdict is Verdict.PASS for r in should), len(should))

    @property
    def false_fire_rate(self) -> RateEstimate:
        answered = [r for r in self.results if not r.case.should_trigger and _is_answered(r)]
        return RateEstimate.counted(len(self.false_fires), len(answered))

    @property
    def unanswered(self) -> int:
        return sum(not _is_answered(result) for result in self.results)

    @property
    def by_tag(self) -> dict[str, "TriggerRates"]:
        tags = sorted({tag for result in self.results for tag in result.case.tags})
        return {tag: TriggerRates([r for r in self.results if tag in r.case.tags]) for tag in tags}

    @property
    def misses(self) -> dict[str, list[str]]:
        """For each query that should have fired the skill, what was loaded in its place."""
        missed = (r for r in self.results if r.case.should_trigger and r.verdict is Verdict.FAIL)
        return {result.case.id: _loaded_instead(result) for result in missed}

    @property
    def false_fires(self) -> list[Result]:
        answered = (r for r in self.results if not r.case.should_trigger and _is_answered(r))
        return list(filter(_fired_wrongly, answered))

    def __str__(self) -> str:
        rates = {"recall": self.recall, "false-fire rate": self.false_fire_rate}
        parts = [f"{name} {_rate(estimate)}" for name, estimate in rates.items() if estimate.n]
        lacking = [f"{self.unanswered:,} with no usable answer"] if self.unanswered else []
        return "; ".join(parts + lacking)

    def rates(self) -> dict[str, Any]:
        return {
            "recall": self.recall._asdict(),
            "false_fire_rate": self.false_fire_rate._asdict(),
            "unanswered": self.unanswered,
        }

    def data(self) -> dict[str, Any]:
        by_tag = {tag: each.rates() for tag, each in self.by_tag.items()}
        return {**self.rates(), "by_tag": by_tag, "misses": self.misses}


def trigger_rates_by_skill(results: Sequence[Result]) -> dict[str, TriggerRates]:
    queries = (r for r in results if r.case.should_trigger is not None and r.trials)
    by_skill = groupby(queries, lambda result: result.case.skill_name)
    return {skill: TriggerRates(list(own)) for skill, own in by_skill}


def trigger_notes(results: Sequence[Result]) -> Iterator[GateNote]:
    for skill, rates in trigger_rates_by_skill(results).items():
        by_tag = tuple(f"{tag}: {each}" for tag, each in rates.by_tag.items())
        yield GateNote(ExitCode.OK, f"Triggers: {rates}", by_tag, skill)
        loaded = {name: ", ".join(own) or "no usable answer" for name, own in rates.misses.items()}
        if misses := tuple(f"{name}: {instead}" for name, instead in loaded.items()):
            yield GateNote(ExitCode.OK, "Missed, and what was loaded instead", misses, skill)
        if wrongly := tuple(result.case.id for result in rates.false_fires):
            yield GateNote(ExitCode.OK, "Fired, and should not have", wrongly, skill)
        fired = rates.recall.hits or rates.false_fire_rate.hits
        routes = any("expected_skill" in result.case.expected for result in results)
        if not (fired or routes) and rates.unanswered < len(rates.results):
            yield GateNote(ExitCode.OK, NOTHING_FIRED, about=skill)


def _is_answered(result: Result) -> bool:
    garbled = sum(any(o.name == THE_REPLY for o in t.grade.outcomes) for t in result.trials)
    wrong = result.count(Verdict.FAIL) - garbled
    return result.verdict is Verdict.PASS or (result.verdict is Verdict.FAIL and wrong > 0)


def _fired_wrongly(result: Result) -> bool:
    """A query that is for another skill can also fail because that one did not load."""
    outcomes = (outcome for trial in result.trials for outcome in trial.grade.outcomes)
    fired = any(o.status is Status.FAILED and o.guard for o in outcomes)
    return result.verdict is Verdict.FAIL and (
        fired or "expected_skill" not in result.case.expected
    )


def _loaded_instead(result: Result) -> list[str]:
    if is_concealed(result):
        return [HIDDEN]
    failed = (trial for trial in result.trials if trial.grade.verdict is Verdict.FAIL)
    loaded = (o.actual for trial in failed for o in trial.grade.outcomes if o.name == LOADED)
    return list(dict.fromkeys(loaded))


def _rate(estimate: RateEstimate) -> str:
    counts = f"{estimate.hits:,} of {estimate.n:,}"
    return f"{percent(estimate.rate or 0)} ({counts}; {interval_text(estimate.interval)})"
