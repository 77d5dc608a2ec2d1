"""Solves a case with an agent, be that a client or the tool loop, in a workspace of its own."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec

from skill_evals.checks.grading import grade_locally, is_decided_by_a_load
from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.case import Case
from skill_evals.core.errors import FatalModelError
from skill_evals.core.formatting import how_to_install
from skill_evals.core.model import Request
from skill_evals.core.reply import Reply
from skill_evals.core.scenario import Scenario
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Verdict
from skill_evals.core.work import AgentOutput, Task
from skill_evals.models.config import PRESETS
from skill_evals.solvers.abilities import require_abilities
from skill_evals.solvers.base import ChatSolver, TrialContext
from skill_evals.solvers.clients.base import Turn
from skill_evals.solvers.clients.model import TurnRequest
from skill_evals.solvers.clients.programs import client_for, skills_dir_of
from skill_evals.solvers.conversation import converse
from skill_evals.solvers.scripts import ScriptSolver, SetupError
from skill_evals.solvers.tool_loop import MOST_TURNS, ToolLoop
from skill_evals.solvers.toolbox import Toolbox
from skill_evals.workspace.fakes import Fakes, serving, with_stub_calls
from skill_evals.workspace.folder import Workspace, fresh_workspace

Agent = Callable[[Turn], Awaitable[Reply]]
_WHERE_CLIENTS_LOOK = re.compile(r"\.(?:agents|claude|codex|opencode)/skills?/(([^/]+)/.+)")


@dataclass(frozen=True)
class AgentSolver(ChatSolver):
    """Hands a case's task, with its files and skills, to an agent. The session is one reply.

    With `stops_at_load`, a trigger trial ends as soon as the skills that loaded have decided it.
    """

    scripts: ScriptSolver
    stops_at_load: bool = False

    def request(self, case: Case) -> Request:
        request = super().request(case)
        return replace(request, task=case.input.task, worth_keeping=partial(_is_decisive, case))

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        require_abilities(self.model, case.input.extras)
        reply = await trial.as_one_reply(self.request(case), partial(self._session, case, trial))
        return Transcript.of(reply)

    async def _session(self, case: Case, trial: TrialContext) -> Reply:
        task = client_for(self.model).as_installed(
            case.input.task or Task(case.prompt.text, skill="")
        )
        _refuse_another_copy_of_the_skill(task)
        async with fresh_workspace(
            task, self.scripts.sandbox, skills_dir_of(self.model)
        ) as workspace:
            before = await self.scripts.set_up(workspace, case.path.parent)
            async with serving(workspace, for_a_client=self.model.kind in PRESETS) as fakes:
                agent = self._agent(case, trial, workspace, fakes)
                if self.stops_at_load and case.input.should_trigger is not None:
                    agent = partial(_until_decided, agent, case)
                take = partial(_take_turn, agent, workspace, fakes)
                return await converse(case, task.prompt, take, trial.has_failed, before)

    def _agent(self, case: Case, trial: TrialContext, workspace: Workspace, fakes: Fakes) -> Agent:
        if self.model.tools:
            toolbox = Toolbox(workspace, self.model.tools == "all", self.scripts.timeout, fakes)
            limits = filter(None, (self.model.max_turns, fakes.scenario.max_turns))
            return ToolLoop(case.id, trial.ask_step, toolbox, min(limits, default=MOST_TURNS)).take
        if workspace.mcp_servers and find_spec("mcp") is None:
            raise SetupError(f"a fake MCP server needs the mcp extra: {how_to_install('mcp')}")
        return lambda turn: trial.ask_live(TurnRequest(case.id, case.prompt, turn=turn))


async def _until_decided(agent: Agent, case: Case, turn: Turn) -> Reply:
    def is_decided(so_far: AgentOutput) -> bool:
        installed = tuple(turn.workspace.task.installed)
        work = replace(so_far, skills=installed, skills_dir=turn.workspace.skills_dir)
        return is_decided_by_a_load(case, Transcript("", work=work))

    return await agent(replace(turn, is_decided=is_decided))


async def _take_turn(
    agent: Agent, workspace: Workspace, fakes: Fakes, text: str, earlier: Sequence[Message]
) -> Reply:
    def completed(reply: Reply) -> Reply:
        assert reply.work is not None
        work, task = with_stub_calls(reply.work, fakes, workspace), workspace.task
        calls = work.calls and tuple(_with_its_server(call, task.scenario) for call in work.calls)
        return replace(
            reply,
            work=replace(
                work, calls=calls, skills_dir=workspace.skills_dir, not_installed=task.not_installed
            ),
        )

    try:
        return completed(await agent(Turn(workspace, text, len(earlier) // 2 + 1, tuple(earlier))))
    except FatalModelError as error:
        raise FatalModelError(str(error), error.reply and completed(error.reply)) from None


def _with_its_server(call: ToolCall, scenario: Scenario) -> ToolCall:
    """Each client has its own way to put a server's name before a tool's."""

    def bare(name: str) -> str:
        return re.sub(r"[\W_]+", "_", name.removeprefix("mcp__"))

    name = bare(f"{call.server}_{call.tool}" if call.server else call.name)
    for server, tools in scenario.mcp.items():
        for tool in tools:
            if name == bare(f"{server}_{tool}"):
                return replace(call, server=server, tool=tool)
    return call


def _is_decisive(case: Case, reply: Reply) -> bool:
    """A session that was cut short is worth recording only if it already decides its case."""
    if case.turns:
        return not reply.failure
    return (
        not reply.failure or grade_locally(case, Transcript.of(reply)).verdict is not Verdict.ERROR
    )


def _refuse_another_copy_of_the_skill(task: Task) -> None:
    """A client may load the starting project's copy, so that the skill itself is never tested."""
    for path, file in task.inputs.items():
        found = _WHERE_CLIENTS_LOOK.fullmatch(path)
        if not (found and found[2] == task.skill):
            continue
        own = task.skill_files.get(found[1])
        differs = own is not None and (own.readable or own.sha256) != (file.readable or file.sha256)
        if differs or task.skill not in task.installed:
            cause = (
                f"the starting project has {path}, which could stand in for the skill under test"
            )
            raise SetupError(f"{cause}. Remove that copy")
