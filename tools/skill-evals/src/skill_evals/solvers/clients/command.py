"""An agent as a model: the task on its stdin, in a workspace of its own."""

import json
from dataclasses import replace
from pathlib import Path

from skill_evals.core.caller import caller_root
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.work import Task, ToolCall
from skill_evals.models.config import ModelConfig
from skill_evals.solvers.clients.streams import UNFINISHED, read_stream
from skill_evals.workspace.folder import SKILLS_DIR, Workspace, fresh_workspace
from skill_evals.workspace.process import find_command
from skill_evals.workspace.sandbox import Sandbox, is_file


class AgentModel(Model):
    """Any program as an agent. One whole session is one reply, so it can be recorded."""

    def __init__(self, config: ModelConfig, sandbox: Sandbox | None) -> None:
        program, *arguments = find_command(config.target)
        # It starts in its workspace, so a file that is named from here needs its whole path.
        root = caller_root()
        whole = (str(root / word) if is_file(root / word) else word for word in arguments)
        self._argv = [program, *whole]
        usual = ".claude/skills" if Path(program).stem == "claude" else SKILLS_DIR
        self._skills_dir = (config.skills_dir or usual).strip("/")
        self._variables = config.env
        readable = [root / Path(path).expanduser() for path in config.readable]
        self._sandbox = sandbox and replace(sandbox, readable=readable)
        if self._sandbox:
            self._sandbox.prove(self._argv)

    async def ask(self, request: Request) -> Reply:
        task = request.task or Task(request.prompt.text, skill="")
        with fresh_workspace(task, self._sandbox, self._skills_dir, self._variables) as workspace:
            done = await workspace.run(self._argv, task.prompt, network=True)
            stream = read_stream(done.stdout)
            stated = stream.failure if stream.failure != UNFINISHED else None
            expected = task.may_exit_nonzero and done.status > 0
            if done.status and not expected and stream.stop is Stop.COMPLETE:
                hint = ""
                if self._sandbox and done.status in (126, 127):
                    hint = "\nIf it needs more folders in the sandbox, list them as `readable`."
                raise ModelError(f"the agent {done.how_it_ended(stated or '')}{hint}")
            if stream.failure:
                raise ModelError(f"the agent failed: {stream.failure}")
            calls = stream.calls and tuple(_portable(call, workspace) for call in stream.calls)
            work = replace(workspace.work(done), calls=calls)
            return Reply(
                workspace.without_its_path(stream.text), stream.stop, stream.usage, work=work
            )


def _portable(call: ToolCall, workspace: Workspace) -> ToolCall:
    return replace(call, input=json.loads(workspace.without_its_path(json.dumps(call.input))))
