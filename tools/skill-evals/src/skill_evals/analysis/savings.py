"""Counts what a run left out because it could not change a verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skill_evals.analysis.decision import GateNote
from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.runlog.run import Result


@dataclass(frozen=True)
class Saved:
    """The repeats and votes that were not needed, and the trials that ended at a skill's load."""

    repeats: int = 0
    votes: int = 0
    stopped_trials: int = 0

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Saved":
        trials = [t for result in results for own in (result, *result.reruns) for t in own.planned]
        replies = filter(None, (trial.reply for trial in trials))
        return cls(
            sum(trial.not_needed for trial in trials),
            sum(trial.votes_not_needed for trial in trials),
            sum(reply.failure == STOPPED_AT_LOAD for reply in replies),
        )

    def notes(self) -> Iterator[GateNote]:
        kinds = {"repeat": self.repeats, "vote": self.votes}
        if parts := " and ".join(count(number, kind) for kind, number in kinds.items() if number):
            calls = count(self.repeats + self.votes, "call")
            yield GateNote(ExitCode.OK, f"Saved {calls}, as {parts} could not change a verdict")
        if self.stopped_trials:
            trials = count(self.stopped_trials, "trial")
            yield GateNote(ExitCode.OK, f"Stopped {trials} as soon as the skill had loaded")
