"""The calls of one trial: each is stamped with the trial, and its reply is logged at once."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.turns import grade_turn
from skill_evals.core.check import Status
from skill_evals.core.errors import FatalModelError
from skill_evals.core.model import Ask, Model, Request, Role
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import File
from skill_evals.engine.plan import Plan, PlannedTrial
from skill_evals.engine.recorded import RecordedModel
from skill_evals.runlog.events import Event, ReplyEvent
from skill_evals.runlog.run import Run
from skill_evals.solvers.base import TrialContext


@dataclass
class TrialCalls(TrialContext):
    """What a solver is given to reach the models. `stop` ends the run, and takes the reason."""

    trial: PlannedTrial
    model: RecordedModel | None
    judge: Model | None
    run: Run
    emit: Callable[[Event], None]
    stop: Callable[[str], None]
    plan: Plan
    _verdicts: dict[tuple[str, int], Reply] = field(default_factory=dict)
    _spare_votes: dict[str, int] = field(default_factory=dict)  # By the judge's prompt.

    @property
    def ask_judge(self) -> Ask | None:
        return partial(self._ask_once, self.judge) if self.judge else None

    @property
    def adjudicator(self) -> Adjudicator:
        run_checker = self.plan.scripts.check if self.plan.scripts.allowed else None
        on_settled = self._note_spare_votes if self.plan.savings.votes else None
        votes, labels = self.plan.settings.votes, self.plan.labels
        return Adjudicator(self.ask_judge, votes, labels, run_checker, on_settled=on_settled)

    @property
    def votes_not_needed(self) -> int:
        return sum(self._spare_votes.values())

    def _note_spare_votes(self, request: Request, number: int) -> None:
        self._spare_votes[request.prompt.sha256] = number

    async def has_failed(self, so_far: Transcript) -> bool:
        graded = await grade_turn(self.trial.case, so_far, len(so_far.turns), self.adjudicator)
        return any(outcome.status is Status.FAILED for outcome in graded.outcomes)

    async def ask_model(self, request: Request) -> Reply:
        return await self._logged(self._model.ask, request)

    async def ask_live(self, request: Request) -> Reply:
        return await self._model.ask_live(self.trial.stamp(request))

    async def ask_step(self, request: Request) -> Reply:
        """A resumed run takes the steps that its log has from there."""
        wanted = request.conversation_sha256
        for event in self.run.trial(self.trial.key).replies:
            if event.step and event.prompt_sha256 == wanted:
                return event.reply
        reply = await self._model.ask(self.trial.stamp(request))
        self.emit(
            ReplyEvent(
                trial=self.trial.key, role=Role.MODEL, step=True, prompt_sha256=wanted, reply=reply
            )
        )
        return reply

    async def as_one_reply(
        self, request: Request, session: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        return await self._logged(partial(self._model.as_one_reply, session), request)

    def log(self, request: Request, reply: Reply) -> None:
        if reply.predates:
            request = request.in_older_form()  # The log has what the reply really answers.
        event = ReplyEvent(
            trial=self.trial.key,
            role=request.role,
            vote=request.vote,
            prompt_sha256=request.prompt.sha256,
            prompt=request.prompt if request.role is Role.JUDGE else None,
            reply=reply,
            originals=self._originals(reply) if request.role is Role.MODEL else None,
        )
        self.emit(event)

    def _originals(self, reply: Reply) -> dict[str, File] | None:
        task = self.trial.case.input.task
        if task is None or reply.work is None:
            return None
        works = [each.work for each in (reply, *reply.turns) if each.work]
        touched = {name for work in works for name in (*work.files, *work.deleted)}
        return {name: file for name, file in task.inputs.items() if name in touched}

    @property
    def _model(self) -> RecordedModel:
        assert self.model is not None
        return self.model

    async def _ask_once(self, judge: Model, request: Request) -> Reply:
        """A turn is graded as it ends, and again with the whole conversation."""
        key = (request.prompt.sha256, request.vote)
        if key not in self._verdicts or not self.trial.case.turns:
            logged = self._verdict_in_the_log(request)
            self._verdicts[key] = logged or await self._logged(judge.ask, request)
        return self._verdicts[key]

    def _verdict_in_the_log(self, request: Request) -> Reply | None:
        """A resumed run that grades a reply or a turn again keeps what the judge said of it."""
        if self.trial.reply is None and not self.trial.case.turns:
            return None
        wanted = (Role.JUDGE, request.prompt.sha256, request.vote)
        for event in reversed(self.run.trial(self.trial.key).replies):
            if (event.role, event.prompt_sha256, event.vote) == wanted:
                is_usable = not event.reply.failure and request.worth_keeping(event.reply)
                return event.reply if is_usable else None
        return None

    async def _logged(self, ask: Ask, request: Request) -> Reply:
        try:
            reply = await ask(self.trial.stamp(request))
        except FatalModelError as error:
            who = "the judge" if request.role is Role.JUDGE else self.trial.key.arm
            self.stop(f"{who}: {error}")
            if error.reply is None:
                raise
            reply = error.reply
        self.log(request, reply)
        return reply
