"""The tools of the tool loop, which work in a trial's workspace."""

import os
import shutil
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from skill_evals.core.calls import CallStatus, ToolCall, ToolRequest, ToolSpec
from skill_evals.core.errors import ModelError
from skill_evals.core.folders import read_file
from skill_evals.core.formatting import did_you_mean
from skill_evals.core.limits import MAX_FILES
from skill_evals.skill.document import SkillDocument
from skill_evals.skill.listing import listing_of
from skill_evals.workspace.fakes import Fakes
from skill_evals.workspace.folder import Workspace

_LONGEST_RESULT = 50_000


def _spec(name: str, description: str, /, *parameters: str) -> ToolSpec:
    properties = {each: {"type": "string"} for each in parameters}
    return ToolSpec(
        name,
        description,
        {"type": "object", "properties": properties, "required": list(parameters)},
    )


_TO_READ = (
    _spec("load_skill", "Get a skill's instructions.", "name"),
    _spec("read_file", "Read a file, or list a folder.", "path"),
)
_TO_ACT = (
    _spec("write_file", "Write a file.", "path", "content"),
    _spec("shell", "Run a shell command.", "command"),
)


class _RefusedError(Exception):
    """A call that is not carried out. The model is told why."""

    def __init__(self, status: CallStatus, why: str) -> None:
        super().__init__(why)
        self.status = status


@dataclass(frozen=True)
class Toolbox:
    """Carries out a model's tool calls. Unless it `may_act`, it only reads."""

    workspace: Workspace
    may_act: bool
    seconds: float
    fakes: Fakes

    @property
    def fake_tools(self) -> dict[str, tuple[str, str]]:
        """The server and tool for each name that the model is offered."""
        servers = self.fakes.scenario.mcp.items()
        return {f"{server}_{tool}": (server, tool) for server, tools in servers for tool in tools}

    @property
    def offered_skills(self) -> dict[str, str]:
        listings = {name: listing_of(text) for name, text in self.workspace.task.installed.items()}
        return {name: each.text for name, each in sorted(listings.items()) if not each.user_only}

    @property
    def _own_specs(self) -> tuple[ToolSpec, ...]:
        return (*_TO_READ, *_TO_ACT) if self.may_act else _TO_READ

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in self._own_specs)

    @property
    def specs(self) -> tuple[ToolSpec, ...]:
        specs = list(self._own_specs)
        for name, (server, tool) in self.fake_tools.items():
            fake = self.fakes.scenario.mcp[server][tool]
            specs.append(ToolSpec(name, fake.description, fake.input_schema))
        return tuple(specs)

    async def call(self, request: ToolRequest) -> ToolCall:
        call = ToolCall(request.name, request.arguments, CallStatus.RAN)
        try:
            call = await self._carry_out(call)
        except _RefusedError as error:
            call = replace(call, status=error.status, output=str(error))
        except (OSError, ValueError) as error:
            call = replace(call, status=CallStatus.FAILED, output=str(error))
        output = self.workspace.without_its_path(call.output or "")
        if (more := len(output) - _LONGEST_RESULT) > 0:
            output = f"{output[:_LONGEST_RESULT]}\n({more:,} more characters are not shown)"
        return replace(call, output=output)

    def instructions(self, skill: str) -> str:
        task, folder = self.workspace.task, f"{self.workspace.skills_dir}/{skill}"
        own = [path for path in task.skill_files if path.startswith(f"{skill}/")]
        where = f"\n\nThis skill's files are in {folder}/." if len(own) > 1 else ""
        return self.workspace.filled_in(SkillDocument(task.installed[skill]).body) + where

    async def _carry_out(self, call: ToolCall) -> ToolCall:
        if call.name in self.fake_tools and isinstance(call.input, dict):
            response = self.fakes.tool(*self.fake_tools[call.name], call.input)
            return replace(
                call,
                status=CallStatus.FAILED if response.exit else CallStatus.RAN,
                output=response.stdout,
            )
        spec = next((each for each in (*_TO_READ, *_TO_ACT) if each.name == call.name), None)
        if spec is None:
            raise _RefusedError(
                CallStatus.FAILED,
                f"There is no such tool. {did_you_mean(call.name, [s.name for s in self.specs])}",
            )
        if spec not in self.specs:
            raise _RefusedError(CallStatus.DENIED, "This tool is not allowed here.")
        keys, given = spec.parameters["required"], call.input
        if not (isinstance(given, dict) and all(isinstance(given.get(key), str) for key in keys)):
            raise _RefusedError(CallStatus.FAILED, f"It takes text under: {', '.join(keys)}.")
        if call.name == "shell":
            return await self._shell(call)
        if call.name == "load_skill":
            return replace(call, output=self._load(given["name"]))
        if call.name == "read_file":
            return replace(call, output=_read(self._inside(given["path"])))
        return replace(call, output=_write(self._inside(given["path"]), given["content"]))

    def _load(self, name: str) -> str:
        if name not in self.offered_skills:
            raise _RefusedError(
                CallStatus.FAILED,
                f"There is no such skill. {did_you_mean(name, self.offered_skills)}",
            )
        return self.instructions(name)

    def _inside(self, written: str) -> Path:
        path = Path(os.path.realpath(self.workspace.folder / written))
        if not path.is_relative_to(self.workspace.folder):
            raise _RefusedError(CallStatus.DENIED, "That path is outside the working folder.")
        return path

    async def _shell(self, call: ToolCall) -> ToolCall:
        shell = shutil.which("bash") or "sh"
        # One stream, so that output and errors keep their order.
        argv = [shell, "-c", f"exec 2>&1\n{call.input['command']}"]
        try:
            done = await self.workspace.run(argv, "", network=False, seconds=self.seconds)
        except (
            ModelError
        ) as error:  # Such as a command too long for the system. It is this call's fault.
            raise _RefusedError(CallStatus.FAILED, str(error)) from None
        if done.cut_short:
            return replace(
                call, status=CallStatus.UNFINISHED, output=f"{done.stdout}\n({done.cut_short})"
            )
        return replace(call, output=done.stdout + done.stderr, exit_status=done.status)


def _read(path: Path) -> str:
    if path.is_dir():
        names = sorted(islice(path.iterdir(), MAX_FILES))
        return "\n".join(each.name + ("/" if each.is_dir() else "") for each in names)
    if (file := read_file(path)) is None:
        raise _RefusedError(CallStatus.FAILED, "There is no such file.")
    if file.readable is None:
        raise _RefusedError(CallStatus.FAILED, "It is not text, or is too large.")
    return file.readable


def _write(path: Path, content: str) -> str:
    if path.exists() and not path.is_file():  # Writing to a pipe would wait for ever.
        raise _RefusedError(CallStatus.FAILED, "It is not a regular file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(errors="replace"))
    return "Written."
