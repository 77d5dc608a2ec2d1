"""Runs planned trials concurrently, and reports each thing that happens as an event."""

import asyncio
import contextlib
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from skill_evals.checks.grading import grade
from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.core.case import CaseKind
from skill_evals.core.check import Outcome, Status
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.engine.plan import PlannedTrial
from skill_evals.runlog.events import EndEvent, Event, GradeEvent, ReplyEvent
from skill_evals.runlog.files import now

INTERRUPTED = "it was interrupted"
FAILED_FAST = "a case did not pass, and --fail-fast was given"


Emit = Callable[[Event], None]
Phase = Iterable[Iterable[PlannedTrial]]
"""Strands that run side by side. In a strand, a trial is drawn only after the last is graded."""


@dataclass
class Engine:
    """`models` are by the name of their arm."""

    models: Mapping[str, Model]
    judge: Model | None
    jobs: int
    fail_fast: bool = False
    panel: Adjudicator = field(default_factory=Adjudicator)
    scripts: Model | None = None
    _stopped: str | None = None

    def run(self, phases: Iterable[Phase], emit: Emit) -> None:
        """Raises KeyboardInterrupt, after ending the log, on Ctrl-C or SIGTERM."""
        try:
            asyncio.run(self._run(phases, emit))
        except (KeyboardInterrupt, asyncio.CancelledError):
            emit(EndEvent(finished=now(), stopped=INTERRUPTED))
            raise KeyboardInterrupt from None
        emit(EndEvent(finished=now(), stopped=self._stopped))

    async def _run(self, phases: Iterable[Phase], emit: Emit) -> None:
        _cancel_on_termination()
        try:
            for strands in map(iter, phases):
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self.jobs):
                        workers.create_task(self._work(chain.from_iterable(strands), emit))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            for model in {id(each): each for each in (*self.models.values(), self.judge)}.values():
                if model:
                    await model.close()

    async def _work(self, queue: Iterator[PlannedTrial], emit: Emit) -> None:
        while not self._stopped and (trial := next(queue, None)):
            result = await self._grade(trial, emit)
            emit(GradeEvent.of(trial.key, result))
            if (
                self.fail_fast
                and trial.decisive
                and result.verdict in (Verdict.FAIL, Verdict.ERROR)
            ):
                self._stopped = self._stopped or FAILED_FAST
            await asyncio.sleep(0)  # Stored replies never wait, and Ctrl-C must get a turn.

    async def _grade(self, trial: PlannedTrial, emit: Emit) -> Grade:
        if problems := trial.case.problems:
            return Grade(tuple(Outcome("suite", Status.ERROR, note=str(p)) for p in problems))
        if trial.lacking and trial.reply is None:
            advice = "If it can, list that under its `abilities` in the settings"
            return Grade.error("model", f"the check needs {' and '.join(trial.lacking)}. {advice}")
        ask = partial(self._ask, trial, emit)
        model = (
            self.scripts if trial.case.kind is CaseKind.SCRIPT else self.models.get(trial.key.arm)
        )
        try:
            reply = trial.reply or (await ask(model, trial.request) if model else None)
        except ModelError as error:
            return Grade((Outcome.unasked("model", error),))
        if reply is None:
            return Grade.error("commands", "a script case runs only with --allow-commands")
        ask_judge = partial(ask, self.judge) if self.judge else None
        return await grade(trial.case, reply, replace(self.panel, ask_judge=ask_judge))

    async def _ask(self, trial: PlannedTrial, emit: Emit, model: Model, request: Request) -> Reply:
        try:
            reply = await model.ask(trial.stamp(request))
        except FatalModelError as error:
            who = "the judge" if request.role is Role.JUDGE else trial.key.arm
            self._stopped = self._stopped or f"{who}: {error}"
            if error.reply is None:
                raise
            reply = error.reply
        emit(
            ReplyEvent(
                trial=trial.key,
                role=request.role,
                vote=request.vote,
                prompt_sha256=request.prompt.sha256,
                prompt=request.prompt if request.role is Role.JUDGE else None,
                reply=reply,
            )
        )
        return reply


def _cancel_on_termination() -> None:
    """CI ends a job with SIGTERM, and a closed terminal sends SIGHUP. Both act as Ctrl-C."""
    task = asyncio.current_task()
    assert task is not None
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no such handlers, and neither has any thread but the main one.
        with contextlib.suppress(AttributeError, NotImplementedError, RuntimeError):
            if signal.getsignal(number := getattr(signal, name)) is signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
