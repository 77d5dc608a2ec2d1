"""Answers the calls of a trial's fake programs and servers, and keeps the record of them.

The rules and the record stay in the harness, where an agent can neither read nor change them.
"""

import asyncio
import json
import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skill_evals.core.errors import ModelError
from skill_evals.core.limits import MAX_BYTES
from skill_evals.core.scenario import Response, Scenario, StubCall, StubRule, UndecidedRuleError
from skill_evals.core.work import AgentOutput
from skill_evals.workspace.folder import Workspace

MOST_CALLS = 2000
_PROGRAMS = Path(__file__).parent / "programs"
# A client starts these for its own purposes. Only the model's shells get their stubs.
_USED_BY_CLIENTS = ("git", "rg", "node", "npm", "uname", "which", "ps")


@dataclass
class Fakes:
    """The fakes of one trial. The first rule that fits a call answers it."""

    scenario: Scenario
    _calls: list[StubCall] = field(default_factory=list)
    _reported: int = 0
    _undecided: str = ""
    _answered: Counter[tuple[str, int]] = field(default_factory=Counter)

    def program(self, name: str, arguments: Sequence[str]) -> Response:
        found = self._response(name, self.scenario.stubs.get(name, ()), list(arguments))
        refusal = f"{name}: this test has no answer for: {shlex.join([name, *arguments])}\n"
        return self._record(
            StubCall(name, list(arguments), found or Response("", refusal, 1), bool(found))
        )

    def tool(self, server: str, name: str, given: Any) -> Response:
        tool = self.scenario.mcp.get(server, {}).get(name)
        found = self._response(f"{server}/{name}", tool.rules if tool else (), given)
        refusal = Response("This test has no answer for that input.", exit=1)
        return self._record(StubCall(name, given, found or refusal, bool(found), server))

    def new_calls(self) -> tuple[StubCall, ...]:
        """Those since this was last asked."""
        if len(self._calls) > MOST_CALLS:
            raise ModelError(f"it called its stubs more than the limit of {MOST_CALLS:,} times")
        if self._undecided:
            raise ModelError(self._undecided)
        start, self._reported = self._reported, len(self._calls)
        return tuple(self._calls[start:])

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """A stub sends its name and arguments with NULs between.

        A server sends a NUL, then JSON.
        """
        with suppress(OSError, ValueError, TypeError, RecursionError), closing(writer):
            sent = b""
            while len(sent) < MAX_BYTES and (more := await reader.read(MAX_BYTES)):
                sent += more
            name, *rest = sent.decode(errors="replace").split("\0")
            response = self.program(name, rest) if name else self.tool(*json.loads("".join(rest)))
            printed, errors = (
                text.encode(errors="replace") for text in (response.stdout, response.stderr)
            )
            writer.write(b"%d %d %b%b" % (response.exit, len(printed), printed, errors))
            await writer.drain()

    def _response(self, fake: str, rules: Sequence[StubRule], given: Any) -> Response | None:
        for number, rule in enumerate(rules):
            as_one_text = isinstance(given, list) and not rule.takes_a_list
            try:
                fits = rule.fits(" ".join(given) if as_one_text else given)
            except UndecidedRuleError as error:  # A later rule may give the wrong answer.
                self._undecided = f"in rule {number + 1} for {fake}, {error}"
                return None
            if fits:
                self._answered[fake, number] += 1
                found = rule.responses[min(self._answered[fake, number], len(rule.responses)) - 1]
                return rule.fill(found, given) if rule.fill else found
        return None

    def _record(self, call: StubCall) -> Response:
        if len(self._calls) <= MOST_CALLS:
            self._calls.append(call)
        return call.response


@asynccontextmanager
async def serving(workspace: Workspace, *, for_a_client: bool = False) -> AsyncIterator[Fakes]:
    """Puts the task's fakes into the workspace, and answers them while the block runs."""
    fakes = Fakes(workspace.task.scenario)
    if not (fakes.scenario.stubs or fakes.scenario.mcp):
        yield fakes
        return
    if sys.platform == "win32":
        raise ModelError("stubs and fake servers need Linux or macOS")
    folder = workspace.root / "fakes"
    try:
        shutil.copytree(_PROGRAMS, folder, ignore=shutil.ignore_patterns("__*"))
        server = await asyncio.start_unix_server(fakes.answer, folder / "socket")
    except OSError as error:
        raise ModelError(f"its stubs cannot be set up: {error}. Try a shorter TMPDIR") from None
    with closing(server):
        _install_stubs(workspace, folder, for_a_client)
        _install_servers(workspace, folder)
        if workspace.sandbox:
            workspace.sandbox = replace(workspace.sandbox, programs=[Path(sys.executable)])
        yield fakes


def _install_stubs(workspace: Workspace, folder: Path, for_a_client: bool) -> None:
    for_all, for_shells = folder / "bin", folder / "shell-bin"
    for name in workspace.task.scenario.stubs:
        path = (for_shells if for_a_client and name in _USED_BY_CLIENTS else for_all) / name
        path.parent.mkdir(exist_ok=True)
        argv = [sys.executable, "-IS", str(folder / "stub.py"), str(folder / "socket"), name]
        path.write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n', encoding="utf-8")
        path.chmod(0o755)
    workspace.env["PATH"] = f"{for_all}:{os.environ.get('PATH', os.defpath)}"
    # A login shell starts with the system's PATH again.
    both = shlex.quote(f"{for_all}:{for_shells}")
    workspace.at_shell_start(f'export PATH={both}:"$PATH"')
    if for_shells.exists():
        workspace.path_of_shells = f"{for_shells}:{workspace.env['PATH']}"
    if names := shlex.join(workspace.task.scenario.stubs):
        # Claude Code has functions of its own for `grep` and `find`.
        workspace.at_shell_start(f"unset -f -- {names} 2> /dev/null || true")


def _install_servers(workspace: Workspace, folder: Path) -> None:
    for name, tools in workspace.task.scenario.mcp.items():
        listed = [
            {"name": tool, "description": each.description, "input_schema": each.input_schema}
            for tool, each in tools.items()
        ]
        (path := folder / f"tools-{name}.json").write_text(json.dumps(listed), encoding="utf-8")
        arguments = ["-I", str(folder / "mcp_server.py"), str(folder / "socket"), name, str(path)]
        workspace.mcp_servers[name] = {"command": sys.executable, "args": arguments}
    (config := folder / "mcp.json").write_text(
        json.dumps({"mcpServers": workspace.mcp_servers}), encoding="utf-8"
    )
    if workspace.mcp_servers:
        workspace.env["SKILL_EVAL_MCP_CONFIG"] = str(config)


def with_stub_calls(work: AgentOutput, fakes: Fakes, workspace: Workspace) -> AgentOutput:
    def portable(call: StubCall) -> StubCall:
        given = json.loads(workspace.without_its_path(json.dumps(call.input)))
        errors = workspace.without_its_path(call.response.stderr)
        return replace(call, input=given, response=replace(call.response, stderr=errors))

    calls = tuple(map(portable, fakes.new_calls()))
    return replace(work, stubs=tuple(fakes.scenario.stubs), stub_calls=calls)
