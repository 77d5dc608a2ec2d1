"""The Solver protocol, and the solvers that need at most one request."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from skill_evals.core.calls import Message
from skill_evals.core.case import Case
from skill_evals.core.model import Ask, Exchange, OlderForm, Request
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.models.config import API_KINDS, STORED_KINDS, ModelConfig
from skill_evals.solvers.abilities import require_abilities
from skill_evals.solvers.conversation import converse


class TrialContext(Protocol):
    """How a solver reaches the models in one trial. A reply is logged unless it says otherwise."""

    @property
    def ask_judge(self) -> Ask | None: ...

    async def ask_model(self, request: Request) -> Reply: ...

    async def as_one_reply(
        self, request: Request, session: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        """Runs a session unless it is recorded, and treats its result as the request's reply."""

    async def ask_step(self, request: Request) -> Reply:
        """One call within a session, which is recorded and can be resumed from."""

    async def ask_live(self, request: Request) -> Reply:
        """A call within a session that cannot be resumed, and is neither logged nor recorded."""

    async def has_failed(self, so_far: Transcript) -> bool:
        """Grades the last turn of a conversation. The judge is not asked the same again later."""

    def log(self, request: Request, reply: Reply) -> None:
        """For a reply that came from neither model."""


class Solver(Protocol):
    """Takes a case to a transcript."""

    def request(self, case: Case) -> Request | None:
        """What it will first ask of the model under test. The default asks nothing."""
        return None

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        """The evidence, or a ModelError."""


@dataclass(frozen=True)
class ChatSolver(Solver):
    """Puts a case's prompt to a model that has no tools: once, or once for each turn."""

    model: ModelConfig

    def request(self, case: Case) -> Request:
        older = replace(case, input=case.input.in_older_form())
        given, form = case.input, None
        if given.task or given.extras:
            form = OlderForm(older.prompt, older.input.output_schema)
        request = Request(
            case.id, case.prompt, given.output_schema, older=form, extras=given.extras
        )
        if not case.turns:
            return request
        # The task has the later turns, which must be part of a recording's key.
        return replace(request, task=case.input.task, worth_keeping=lambda reply: not reply.failure)

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        require_abilities(self.model, case.input.extras)
        if not case.turns or self.model.kind in STORED_KINDS:
            return Transcript.of(await trial.ask_model(self.request(case)))
        take = partial(self._take_turn, case, trial)
        session = partial(converse, case, case.prompt.user, take, trial.has_failed)
        return Transcript.of(await trial.as_one_reply(self.request(case), session))

    async def _take_turn(
        self, case: Case, trial: TrialContext, text: str, earlier: Sequence[Message]
    ) -> Reply:
        if earlier and self.model.kind not in API_KINDS:  # A command or a function takes one text.
            said = [
                f"{each.role.capitalize()}: {each.text}"
                for each in (*earlier, Message("user", text))
            ]
            return await trial.ask_step(
                Request(case.id, replace(case.prompt, user="\n\n".join(said)))
            )
        texts = [*(each.text for each in earlier), text]
        history = tuple(
            Exchange(Reply(a), user=u) for a, u in zip(texts[1::2], texts[2::2], strict=True)
        )
        return await trial.ask_step(Request(case.id, case.prompt, history=history))


@dataclass(frozen=True)
class GivenReplies(Solver):
    """Answers each case, by its id, with a reply that is already at hand."""

    replies: Mapping[str, Reply]

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        trial.log(Request(case.id, case.prompt), self.replies[case.id])
        return Transcript.of(self.replies[case.id])
