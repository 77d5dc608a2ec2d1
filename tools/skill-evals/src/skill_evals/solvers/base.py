"""The Solver protocol, and the solvers that need at most one request."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from skill_evals.core.case import Case
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Ask, OlderForm, Request
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.models.config import STORED_KINDS, ModelConfig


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
    """Puts a case's prompt to a model, once."""

    model: ModelConfig

    def request(self, case: Case) -> Request:
        older = replace(case, input=case.input.in_older_form())
        form = OlderForm(older.prompt, older.input.output_schema) if case.input.task else None
        return Request(case.id, case.prompt, case.input.output_schema, older=form)

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        self._require_abilities(case)
        return Transcript.of(await trial.ask_model(self.request(case)))

    def _require_abilities(self, case: Case) -> None:
        lacking = [need for need in case.input.needs if need not in self.model.abilities]
        # Whatever made a stored reply is taken to have had what it needed.
        if lacking and self.model.kind not in STORED_KINDS:
            advice = "If it can, list that under its `abilities` in the settings"
            raise ModelError(f"the check needs {' and '.join(lacking)}. {advice}")


@dataclass(frozen=True)
class GivenReplies(Solver):
    """Answers each case, by its id, with a reply that is already at hand."""

    replies: Mapping[str, Reply]

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        trial.log(Request(case.id, case.prompt), self.replies[case.id])
        return Transcript.of(self.replies[case.id])
