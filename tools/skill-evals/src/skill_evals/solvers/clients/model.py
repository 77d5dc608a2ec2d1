"""An agent client as a model: it gets a message on its stdin, and works in a workspace."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.caller import caller_root
from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.commands import split_command
from skill_evals.core.errors import FatalModelError, ModelError, SkillEvalError
from skill_evals.core.files import is_file
from skill_evals.core.formatting import shorten
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.work import AgentOutput, Task
from skill_evals.models.config import ModelConfig
from skill_evals.models.secrets import read_key
from skill_evals.skill.listing import listing_of, names_of
from skill_evals.solvers.clients import claude_code, codex, codex_sessions, opencode, plain
from skill_evals.solvers.clients.base import (
    UNFINISHED,
    Client,
    Events,
    Launch,
    Turn,
    has_an_unread_call,
    json_lines,
)
from skill_evals.solvers.clients.watching import Watcher
from skill_evals.workspace.folder import (
    Workspace,
    fresh_workspace,
    passed_variables,
    with_ending,
)
from skill_evals.workspace.process import ProcessResult, find_command
from skill_evals.workspace.sandbox import Sandbox

_PRESETS = {
    "claude-code": claude_code.ClaudeCode,
    "codex": codex.Codex,
    "opencode": opencode.OpenCode,
}
_READERS = {
    claude_code.is_its_event: claude_code.read,
    codex.is_its_event: codex.read,
    opencode.is_its_event: opencode.read,
    plain.is_its_event: plain.read,
}
# While a client runs, the sessions that it saves are left alone.
_LIVE_READERS = _READERS | {
    codex.is_its_event: codex.read_printed,
    opencode.is_its_event: opencode.read_printed,
}
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")
_SECONDS_TO_CONNECT = 10


@dataclass(frozen=True)
class TurnRequest(Request):
    """A request to an agent client, in a workspace that the solver keeps."""

    turn: Turn | None = field(default=None, compare=False)


class OwnAgent(Client):
    """`agent:COMMAND`: any program, started just as the user wrote it."""

    def launch(self, turn: Turn) -> Launch:
        """For each later turn it is started again, and can read the conversation from a file."""
        history = [{"role": each.role, "text": each.text} for each in turn.earlier]
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", suffix=".json", dir=turn.workspace.root, delete=False
        ) as file:
            json.dump(history, file)
        return Launch(
            [], turn.text, {"SKILL_EVAL_TURN": str(turn.number), "SKILL_EVAL_HISTORY": file.name}
        )


def client_for(config: ModelConfig) -> Client:
    return _PRESETS.get(config.kind, OwnAgent)(config)


def skills_dir_of(config: ModelConfig) -> str:
    if config.skills_dir:
        return config.skills_dir.strip("/")
    if config.kind == "agent" and Path(split_command(config.target)[0]).stem == "claude":
        return claude_code.ClaudeCode.skills_dir
    return client_for(config).skills_dir


class AgentModel(Model):
    """Runs an agent client for one turn. Creating it fails if the program or its key is missing."""

    def __init__(self, config: ModelConfig, sandbox: Sandbox | None, timeout: float) -> None:
        self._config, self._client, self._timeout = config, client_for(config), timeout
        self._is_a_preset = config.kind in _PRESETS
        self._argv = _preset_command(self._client) if self._is_a_preset else _own_command(config)
        read_key(config)
        self._version = _version_of(self._argv[0], config) if self._is_a_preset else ""
        named = [
            Path(word)
            for word in self._argv[1:]
            if Path(word).is_absolute() and is_file(Path(word))
        ]
        self._readable = [*named, *(caller_root() / Path(p).expanduser() for p in config.readable)]
        self._sandbox = sandbox
        if sandbox:
            replace(sandbox, readable=self._readable).prove(self._argv)

    async def ask(self, request: Request) -> Reply:
        if isinstance(request, TurnRequest) and request.turn:
            return await self._take(request.turn)
        task = Task(request.prompt.text, skill="")
        async with fresh_workspace(task, self._sandbox, skills_dir_of(self._config)) as workspace:
            reply = await self._take(Turn(workspace, task.prompt))
        if reply.failure:
            raise ModelError(reply.failure)
        return reply

    async def _take(self, turn: Turn) -> Reply:
        workspace, launch = turn.workspace, self._client.launch(turn)
        passed = [*self._config.env, *(_PROXIES if self._is_a_preset else ())]
        env = launch.env | {name: os.environ[name] for name in passed_variables(passed)}
        if self._is_a_preset:
            await _require_a_server(self._client.base_url, env)
            workspace.hide_from_shells(list(launch.env))
        argv = [*self._argv, *launch.arguments]
        watcher = Watcher(partial(_read_live, turn), partial(_is_decided, turn))
        done = await workspace.run(
            argv,
            launch.stdin,
            network=True,
            seconds=self._timeout,
            env=env,
            readable=self._readable,
            until=watcher.has_seen_enough if turn.is_decided else None,
        )
        events = await asyncio.to_thread(self._read, done, turn)
        _require_the_right_skills(events, turn)
        if watcher.decisive:
            events = _as_stopped(events, watcher.decisive, turn)
            done = replace(done, cut_short=STOPPED_AT_LOAD)
        reply = await self._reply(events, done, turn)
        if events.fatal:
            raise FatalModelError(reply.failure, reply)
        return reply

    def _read(self, done: ProcessResult, turn: Turn) -> Events:
        stream = list(json_lines(done.stdout))
        for event in stream:
            if read := next((r for is_its, r in _READERS.items() if is_its(event)), None):
                events = read(stream, turn)
                if read is codex.read:
                    codex_sessions.add_refusals(events, done.stderr)
                is_broken = plain.has_a_broken_call if read is plain.read else has_an_unread_call
                if is_broken(done.stdout):
                    events.calls = None
                if turn.invoked and self._config.kind == "opencode":  # We asked it to, by a flag.
                    events.invoked = (turn.invoked[0],)
                return events
        failure = "it printed none of its events" if self._is_a_preset else None
        return Events(done.stdout, failure=failure, calls=None)

    async def _reply(self, events: Events, done: ProcessResult, turn: Turn) -> Reply:
        workspace, portable = turn.workspace, turn.workspace.without_its_path
        calls = events.calls
        said = events.messages or [Message("assistant", events.text, len(calls or ()))]
        work = replace(
            with_ending(await workspace.changes(), done, workspace),
            calls=None if calls is None else tuple(_portable(c, workspace) for c in calls.values()),
            messages=(
                Message("user", turn.text),
                *(replace(m, text=portable(m.text)) for m in said if m.text),
            ),
            client=self._version,
            tools=events.tools,
            invoked=events.invoked,
        )
        failure = portable(self._failure(events, done, turn))
        stop = Stop.UNFINISHED if failure else events.stop
        return Reply(portable(events.text), stop, events.usage, work=work, failure=failure)

    def _failure(self, events: Events, done: ProcessResult, turn: Turn) -> str:
        if done.cut_short:
            return done.cut_short
        expected = turn.workspace.task.may_exit_nonzero and done.status > 0
        if done.status and not expected and events.stop is Stop.COMPLETE:
            stated = (
                events.failure if events.calls is not None and events.failure != UNFINISHED else ""
            )
            hint = ""
            if turn.workspace.sandbox and done.status in (126, 127):
                hint = "\nIf it needs more folders in the sandbox, list them as `readable`."
            return f"the agent {done.how_it_ended(stated or '')}{hint}"
        return f"the agent failed: {events.failure}" if events.failure else ""


def _read_live(turn: Turn, stream: Sequence[dict[str, Any]]) -> Events | None:
    fitting = (read for event in stream for is_its, read in _LIVE_READERS.items() if is_its(event))
    read = next(fitting, None)
    return read(stream, turn) if read else None


def _is_decided(turn: Turn, events: Events) -> bool:
    calls = tuple(_portable(call, turn.workspace) for call in (events.calls or {}).values())
    work = AgentOutput(calls=calls, invoked=events.invoked)
    return turn.is_decided is not None and turn.is_decided(work)


def _as_stopped(events: Events, watched: Events, turn: Turn) -> Events:
    """A request may have been under way, so the tokens that it has reported are not all."""
    # It may have been ended before it saved the load. Calls that cannot be read stay unknown.
    if events.calls is not None and not _is_decided(turn, events):
        events = watched
    return replace(events, usage=None)


def _own_command(config: ModelConfig) -> list[str]:
    """It starts in its workspace, so a file that is named from here needs its whole path."""
    program, *arguments = find_command(config.target)
    root = caller_root()
    return [program, *(str(root / word) if is_file(root / word) else word for word in arguments)]


def npm_package(preset: ModelConfig) -> str:
    """With the version that we test against."""
    client = _PRESETS[preset.kind]
    return f"{client.package}@{client.tested_version}"


def is_installed(preset: ModelConfig) -> bool:
    return shutil.which(_PRESETS[preset.kind].program) is not None


def _preset_command(client: Client) -> list[str]:
    if (found := shutil.which(client.program)) is None:
        cause = f"{client.config.name} needs the program {client.program}, which is not on PATH."
        raise SkillEvalError(f"{cause} Install it: npm install --global {client.package}")
    return [str(Path(found).absolute())]


def _version_of(program: str, config: ModelConfig) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        env = {name: os.environ[name] for name in passed_variables(())} | {"HOME": home}
        try:
            done = subprocess.run(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=home,
                env=env,
                timeout=60,
                encoding="utf-8",
                errors="replace",
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SkillEvalError(f"{program} does not start: {error}. Install it again.") from None
    if done.returncode:
        said = shorten((done.stderr or done.stdout).strip(), 300)
        raise SkillEvalError(f"{program} does not start: {said}. Install it again.")
    number = re.search(r"\d+\.\d+\S*", done.stdout)
    return f"{config.kind} {number[0] if number else 'of an unknown version'}"


async def _require_a_server(url: str | None, env: dict[str, str]) -> None:
    """A client may try a dead server for minutes. Behind a proxy, only it can find out."""
    if url is None:
        return
    try:
        parts = urlsplit(url)
        has_a_proxy = f"{parts.scheme}_proxy" in map(str.lower, env)
        if has_a_proxy and parts.hostname not in ("127.0.0.1", "localhost"):
            return
        port = parts.port or (443 if parts.scheme == "https" else 80)
        connecting = asyncio.open_connection(parts.hostname, port)
        _, writer = await asyncio.wait_for(connecting, _SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        address = url.partition("://")[2].partition("/")[0].rpartition("@")[2]
        raise FatalModelError(
            f"cannot connect to {address}: {error or 'no answer'}. Check the base URL"
        ) from None
    writer.close()


def _require_the_right_skills(events: Events, turn: Turn) -> None:
    """Or the arm would not test what it says."""
    task = turn.workspace.task
    if events.listed is None or not task.skill:
        return
    text = task.installed.get(task.skill)
    is_listed = not set(names_of(task.skill, text or "")).isdisjoint(events.listed)
    if text is None and is_listed:
        raise ModelError(
            f"the client has a skill of its own named {task.skill}, so this arm is not "
            "without it. Rename yours"
        )
    if text is not None and not is_listed and not listing_of(text).user_only:
        raise ModelError(
            f"the client does not list the skill {task.skill}. Check its frontmatter with "
            "`skill-eval lint`, and `skills_dir`"
        )


def _portable(call: ToolCall, workspace: Workspace) -> ToolCall:
    given = json.loads(workspace.without_its_path(json.dumps(call.input)))
    return replace(
        call, input=given, output=call.output and workspace.without_its_path(call.output)
    )
