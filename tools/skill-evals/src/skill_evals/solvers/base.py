"""The Solver protocol, and the solvers that need at most one request."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from skill_evals.core.case import Case
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Ask, Request
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.models.config import STORED_KINDS, ModelConfig


@dataclass(frozen=True)
class TrialContext:
    """What a solver may use in one trial. `log` is for a reply that came from neither model."""

    ask_model: Ask
    ask_judge: Ask | None
    log: Callable[[Request, Reply], None]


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
        return Request(case.id, case.prompt, case.input.output_schema)

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        lacking = [need for need in case.input.needs if need not in self.model.abilities]
        # Whatever made a stored reply is taken to have had what it needed.
        if lacking and self.model.kind not in STORED_KINDS:
            advice = "If it can, list that under its `abilities` in the settings"
            raise ModelError(f"the check needs {' and '.join(lacking)}. {advice}")
        return Transcript.of(await trial.ask_model(self.request(case)))


class AgentSolver(ChatSolver):
    """Hands a case's task, with its files and skills, to an agent client."""

    def request(self, case: Case) -> Request:
        return replace(super().request(case), task=case.input.task)


@dataclass(frozen=True)
class GivenReplies(Solver):
    """Answers each case, by its id, with a reply that is already at hand."""

    replies: Mapping[str, Reply]

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        trial.log(Request(case.id, case.prompt), self.replies[case.id])
        return Transcript.of(self.replies[case.id])


def solver_for(case: Case, model: ModelConfig | None, scripts: Solver) -> Solver:
    if model is None or not case.input.calls_a_model:
        return scripts
    return AgentSolver(model) if model.kind == "agent" else ChatSolver(model)
