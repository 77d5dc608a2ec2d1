"""Runs the cases with the whole skill, and then the steady ones with each rule taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from skill_evals.audit.ablation.removal import Guard, Removal, StepRules
from skill_evals.audit.ablation.rule_sets import RuleSet
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.options import RunOptions
from skill_evals.engine.plan import FollowUp, Job
from skill_evals.engine.prepare import prepare
from skill_evals.models.config import STORED_KINDS
from skill_evals.runlog.run import Run
from skill_evals.suites.selection import Note

_TRIES_A_CASE = 2


class Search:
    """The search for unguarded rules, as one prepared run with a follow-up for each rule."""

    def __init__(self, suites: Sequence[RuleSet], options: RunOptions, note: Note) -> None:
        self.steps = [step for step in map(StepRules, suites) if step.removals]
        if not self.steps:
            raise SkillEvalError("these suites test no paragraph, list item or table row.")
        cases = [case for step in self.steps for case in step.suite.cases]
        versions = list(dict.fromkeys(removal.skill_version for removal in self.removals))
        options = replace(options, paths=(), cases=cases, follow_up=FollowUp(versions, self._jobs))
        options = replace(options, holdout=True)  # None is left, and there is no flag to advise.
        self.prepared = prepare(options, note)
        model = self.prepared.plan.arms[0].model
        if model and model.kind in STORED_KINDS:
            raise SkillEvalError(f"{model.name} cannot react to a rule's removal. Name a model.")

    @property
    def model(self) -> str:
        return self.prepared.plan.arms[0].name

    @property
    def removals(self) -> list[Removal]:
        return [removal for step in self.steps for removal in step.removals]

    @property
    def first_calls(self) -> int:
        return len(self.prepared.trials)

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
        unguarded = self.count(Guard.UNGUARDED)
        missed = unguarded > 0 if min_score is None else self.score < min_score
        if missed:
            return ExitCode.FAILED if unguarded else ExitCode.INCOMPLETE
        tolerated = 0 if min_score is None else len(self.removals) - 1
        open_ = self.prepared.run.cut_short or self.count(Guard.UNDECIDED) > tolerated
        return ExitCode.INCOMPLETE if open_ else ExitCode.OK

    def _jobs(self, run: Run) -> Iterator[Job]:
        passing = {result.case.id for result in run.results() if result.verdict is Verdict.PASS}
        for step in self.steps:
            step.steady = [case for case in step.suite.cases if case.id in passing]
        return (partial(removal.try_cases, self.model) for removal in self.removals)
