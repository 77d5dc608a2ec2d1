"""The gates on a rubric's score: a threshold, and a tolerated drop since a baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from skill_evals.analysis.arms import ArmResults
from skill_evals.analysis.decision import GateNote, listing
from skill_evals.analysis.scores import StepScore, step_of, step_scores
from skill_evals.core.case import ScoreThreshold
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.run import Result


@dataclass(frozen=True)
class ScoreGate:
    """Checks one step's rubric score against its threshold and against the baseline.

    A flag can make a rubric's own gates stricter, and never looser.
    """

    score: StepScore
    held_out: int
    min_score: float | None
    max_drop: float | None
    before: Mapping[str, Result]

    @cached_property
    def threshold(self) -> float | None:
        """The score to reach. The rubric's own applies only if the whole step ran."""
        whole = len(self.score.results) + self.held_out >= self._limits.cases
        given = [self._limits.threshold] if whole or self.min_score is not None else []
        return max((each for each in (*given, self.min_score) if each is not None), default=None)

    @cached_property
    def tolerated_drop(self) -> float | None:
        given = (self._limits.max_drop, self.max_drop)
        return min((drop for drop in given if drop is not None), default=None)

    @cached_property
    def compared(self) -> list[Result]:
        """The cases that are compared with the baseline by score, and not by verdict."""
        if self.tolerated_drop is None:
            return []
        scored_before = {case_id for case_id, r in self.before.items() if r.score is not None}
        return [result for result in self.score.scored if result.case.id in scored_before]

    def findings(self) -> Iterator[GateNote]:
        score, step = self.score, self.score.step
        if self.threshold is None:
            yield GateNote(ExitCode.OK, str(score), about=step)
        else:
            yield self._against_the_threshold(self.threshold)
        if self.threshold is None and self._limits.threshold is not None:
            yield from self._each_must_pass()
        if self.compared and self.tolerated_drop is not None:
            yield self._against_the_baseline(self.tolerated_drop)
        elif self.before and self.tolerated_drop is not None:
            yield GateNote(ExitCode.OK, "No case has a score in the baseline too", about=step)
        elif self.tolerated_drop is not None:
            yield GateNote(ExitCode.OK, "With no baseline, max_drop was not applied", about=step)
        if skipped := tuple(result.case.id for result in score.skipped):
            yield GateNote(ExitCode.OK, "Skipped, and not weighted", skipped)

    @property
    def _limits(self) -> ScoreThreshold:
        limits = self.score.results[0].case.bar
        assert limits is not None
        return limits

    @property
    def meets_the_threshold(self) -> bool:
        return self.threshold is None or not self._against_the_threshold(self.threshold).status

    @property
    def dropped_too_far(self) -> bool:
        if not self.compared or self.tolerated_drop is None:
            return False
        return bool(self._against_the_baseline(self.tolerated_drop).status)

    def _each_must_pass(self) -> Iterator[GateNote]:
        """Require every case to pass. Otherwise, leaving one out would turn the threshold off."""
        text = "Only part of the step ran, so its threshold was not applied"
        yield GateNote(ExitCode.OK, text, about=self.score.step)
        text = "In its place each case must pass, and these"
        failed = [result for result in self.score.results if result.verdict is Verdict.FAIL]
        yield from listing(ExitCode.FAILED, f"{text} failed", failed)
        yield from listing(ExitCode.INCOMPLETE, f"{text} have no score", self.score.unscored)

    def _against_the_threshold(self, threshold: float) -> GateNote:
        score, bound = self.score, self.score.worst_bound
        if bound is not None and round(bound, 9) >= threshold:
            status, claim = ExitCode.OK, "meets"
        elif score.unscored or (bound is None and (score.mean or 0) >= threshold):
            status, claim = ExitCode.INCOMPLETE, "cannot show that it meets"
        else:
            status, claim = ExitCode.FAILED, "misses"
        return GateNote(status, f"{score} {claim} the threshold of {threshold:g}", about=score.step)

    def _against_the_baseline(self, tolerated: float) -> GateNote:
        pairs = [(self.before[result.case.id], result) for result in self.compared]
        changes = [(now.score or 0) - (then.score or 0) for then, now in pairs]
        change = round(fmean(changes, [now.case.weight for _, now in pairs]), 9)
        met = -change <= tolerated
        edited = sum(then.case.sha256.checks != now.case.sha256.checks for then, now in pairs)
        text = (
            f"Since the baseline the score moved by {change + 0.0:+.3f} on "
            f"{count(len(pairs), 'case')}, {'within' if met else 'past'} "
            f"the tolerated drop of {tolerated:g}"
        )
        if edited:
            text += f"; the checks of {edited:,} have changed"
        fell = (
            f"{now.case.id}: {then.score:.2f} -> {now.score:.2f}"
            for (then, now), each in zip(pairs, changes, strict=True)
            if each < 0
        )
        status = ExitCode.OK if met else ExitCode.FAILED
        return GateNote(status, text, tuple(fell), self.score.step)


def fallen_steps(first: ArmResults, second: ArmResults) -> list[str]:
    """The steps whose score fell past their rubric's own `max_drop`, or below its `threshold`."""

    def gates(arm: ArmResults) -> Iterator[ScoreGate]:
        held_out = Counter(map(step_of, arm.run.header.scope.held_out))
        for score in step_scores(arm.results.values()):
            yield ScoreGate(score, held_out[score.step], None, None, first.results)

    met = {gate.score.step for gate in gates(first) if gate.meets_the_threshold}
    return [
        gate.score.step
        for gate in gates(second)
        if gate.dropped_too_far or (gate.score.step in met and not gate.meets_the_threshold)
    ]
