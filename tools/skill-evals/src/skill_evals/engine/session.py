"""Carries out a plan: opens its models and its log, and keeps the Run in step with the log."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.model import Role
from skill_evals.engine.events import Event
from skill_evals.engine.execute import Engine
from skill_evals.engine.log import LogWriter, default_log_path
from skill_evals.engine.plan import Plan
from skill_evals.engine.providers import open_model
from skill_evals.engine.run import Run


@dataclass(frozen=True)
class Pace:
    """How a plan is carried out. None of it changes what a reply means."""

    jobs: int
    timeout: float
    judge_timeout: float
    fail_fast: bool = False


class Session:
    def __init__(self, plan: Plan, pace: Pace, out: Path | None) -> None:
        self._plan, self._pace = plan, pace
        self._models = {a.name: open_model(a.model, Role.MODEL, pace.timeout) for a in plan.arms}
        self._judge = open_model(plan.judge, Role.JUDGE, pace.judge_timeout) if plan.judge else None
        self._log = LogWriter(out or default_log_path())
        self.log_path = self._log.path
        self.run = Run(plan.header())
        self._log.write(self.run.header)
        for event in plan.case_events():
            self._record(event)

    def execute(self, observe: Callable[[Event], None]) -> None:
        def emit(event: Event) -> None:
            self._record(event)
            observe(event)

        engine = Engine(self._models, self._judge, emit, self._pace.jobs, self._pace.fail_fast)
        try:
            engine.run(self._plan.trials())
        finally:
            self._log.close()

    def _record(self, event: Event) -> None:
        self._log.write(event)
        self.run.apply(event)
