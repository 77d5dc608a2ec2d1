"""Runs the cases with the whole skill, and then the steady ones with each rule taken out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from skill_evals.audit.ablation.removal import Guard, Removal, StepRules
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.execute import Engine, Phase
from skill_evals.engine.session import Session
from skill_evals.runlog.events import Event
from skill_evals.runlog.files import LogWriter

_TRIES_A_CASE = 2


@dataclass(frozen=True)
class Search:
    """The session's plan has one arm, and the cases of all the steps."""

    session: Session
    steps: Sequence[StepRules]

    @property
    def model(self) -> str:
        return self.session.plan.arms[0].name

    @property
    def removals(self) -> list[Removal]:
        return [removal for step in self.steps for removal in step.removals]

    @property
    def first_calls(self) -> int:
        return len(self.session.trials)

    @property
    def most_calls(self) -> int:
        tries = sum(len(step.removals) * len(step.suite.cases) for step in self.steps)
        return self.first_calls + _TRIES_A_CASE * tries

    def count(self, status: Guard) -> int:
        return sum(removal.status is status for removal in self.removals)

    @property
    def score(self) -> float:
        return self.count(Guard.GUARDED) / len(self.removals)

    def status(self, min_score: float | None) -> ExitCode:
        if self.count(Guard.UNGUARDED) if min_score is None else self.score < min_score:
            return ExitCode.FAILED if self.count(Guard.UNGUARDED) else ExitCode.INCOMPLETE
        tolerated = 0 if min_score is None else len(self.removals) - 1
        open_ = self.session.run.cut_short or self.count(Guard.UNDECIDED) > tolerated
        return ExitCode.INCOMPLETE if open_ else ExitCode.OK

    def execute(self, engine: Engine, log: LogWriter, observe: Callable[[Event], None]) -> None:
        model = engine.models[self.model]
        engine.models = {self.model: model} | {
            each.arm(self.model): model for each in self.removals
        }
        with closing(log):
            engine.run(self._phases(), self.session.emitter(log, observe))

    def _phases(self) -> Iterator[Phase]:
        run = self.session.run
        yield ([trial] for trial in self.session.trials)
        passing = {result.case.id for result in run.results() if result.verdict is Verdict.PASS}
        for step in self.steps:
            step.steady = [case for case in step.suite.cases if case.id in passing]
        yield (removal.trials(run, self.model) for removal in self.removals)
