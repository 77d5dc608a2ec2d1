"""Carries out a plan: opens its models and its log, and keeps the Run in step with the log."""

import asyncio
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.core.case import CaseKind
from skill_evals.core.model import Model, Role
from skill_evals.engine.execute import Emit, Engine
from skill_evals.engine.plan import Plan, PlannedTrial, model_record
from skill_evals.engine.providers import Sources
from skill_evals.engine.resume import read_for_resuming, record_logged_replies, remaining
from skill_evals.engine.settings import ExecutionOptions
from skill_evals.models.retry import RetryingModel
from skill_evals.runlog.events import Event
from skill_evals.runlog.files import LogWriter
from skill_evals.runlog.run import Run


@dataclass
class Session:
    """Making one checks all that can be checked, and neither sends nor writes anything."""

    plan: Plan
    pace: ExecutionOptions = field(default_factory=ExecutionOptions)
    sources: Sources = field(default_factory=Sources)
    resume: Path | None = None
    run: Run = field(init=False)
    trials: list[PlannedTrial] = field(init=False)

    def __post_init__(self) -> None:
        if self.resume:
            self.run = read_for_resuming(self.resume, self.plan)
            self.trials = remaining(self.run, self.plan)
            for trial in self.trials:
                self.run.trial(trial.key).graded = None
        else:
            self.run = Run(self.plan.header())
            self.trials = list(self.plan.trials())
            for event in self.plan.case_events():
                self.run.apply(event)

    def open(self) -> Engine:
        """With nothing to ask, as when nothing changed, it needs no key."""
        plan, pace, repeats = self.plan, self.pace, self.plan.settings.repeats
        models: dict[str, Model] = {}
        asking = any(t.reply is None and t.case.kind is not CaseKind.SCRIPT for t in self.trials)
        for arm in plan.arms if asking else ():
            self.sources.require_recordings_of(arm.name)
            models[arm.name] = self.sources.open(arm.model, Role.MODEL, pace.timeout, repeats)
        judge = None
        if self.resume and self.sources.store and not self.sources.replay:
            asyncio.run(record_logged_replies(self.run, plan, self.sources.store))
        if plan.judge and self.trials:
            self.sources.require_recordings_of_judge(model_record(plan.judge).name)
            judge = self.sources.open(plan.judge, Role.JUDGE, pace.judge_timeout, repeats)
        scripts = self.sources.scripts(pace.timeout)
        panel = Adjudicator(
            None, plan.settings.votes, plan.labels, scripts.check if scripts else None
        )
        guarded = RetryingModel(scripts, pace.timeout, scripts.redact) if scripts else None
        return Engine(models, judge, pace.jobs, pace.fail_fast, panel, guarded)

    def start_log(self, path: Path) -> LogWriter:
        log = LogWriter(path)
        for event in () if self.resume else self.run.events():
            log.write(event)
        return log

    def execute(self, engine: Engine, log: LogWriter, observe: Emit = lambda _: None) -> None:
        with closing(log):
            engine.run([([trial] for trial in self.trials)], self.emitter(log, observe))

    def emitter(self, log: LogWriter, observe: Emit) -> Emit:
        def emit(event: Event) -> None:
            log.write(event)
            self.run.apply(event)
            observe(event)

        return emit

    def finish(self, out: Path) -> Run:
        """All the steps at once, for a caller that shows no progress."""
        self.execute(self.open(), self.start_log(out))
        return self.run
