"""Solves a case with an agent, be that a client or the tool loop, in a workspace of its own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from skill_evals.checks.grading import grade_locally
from skill_evals.core.case import Case
from skill_evals.core.model import Request
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Verdict
from skill_evals.core.work import Task
from skill_evals.solvers.base import ChatSolver, TrialContext
from skill_evals.solvers.clients.base import Turn
from skill_evals.solvers.clients.model import TurnRequest, client_for, skills_dir_of
from skill_evals.solvers.scripts import ScriptSolver
from skill_evals.solvers.tool_loop import MOST_TURNS, ToolLoop
from skill_evals.solvers.toolbox import Toolbox
from skill_evals.workspace.folder import Workspace, fresh_workspace


@dataclass(frozen=True)
class AgentSolver(ChatSolver):
    """Hands a case's task, with its files and skills, to an agent. The session is one reply."""

    scripts: ScriptSolver

    def request(self, case: Case) -> Request:
        request = super().request(case)
        return replace(request, task=case.input.task, worth_keeping=partial(_is_decisive, case))

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        self._require_abilities(case)
        reply = await trial.as_one_reply(self.request(case), partial(self._session, case, trial))
        return Transcript.of(reply)

    async def _session(self, case: Case, trial: TrialContext) -> Reply:
        task = client_for(self.model).as_installed(
            case.input.task or Task(case.prompt.text, skill="")
        )
        skills_dir = skills_dir_of(self.model)
        async with fresh_workspace(task, self.scripts.sandbox, skills_dir) as workspace:
            reply = await self._agent(case, trial, workspace)(Turn(workspace, task.prompt))
        assert reply.work is not None
        work = replace(reply.work, skills_dir=skills_dir, not_installed=task.not_installed)
        return replace(reply, work=work)

    def _agent(
        self, case: Case, trial: TrialContext, workspace: Workspace
    ) -> Callable[[Turn], Awaitable[Reply]]:
        if not self.model.tools:
            return lambda turn: trial.ask_live(TurnRequest(case.id, case.prompt, turn=turn))
        toolbox = Toolbox(workspace, self.model.tools == "all", self.scripts.timeout)
        return ToolLoop(case.id, trial.ask_step, toolbox, self.model.max_turns or MOST_TURNS).take


def _is_decisive(case: Case, reply: Reply) -> bool:
    """A session that was cut short is worth recording only if it already decides its case."""
    return (
        not reply.failure or grade_locally(case, Transcript.of(reply)).verdict is not Verdict.ERROR
    )
