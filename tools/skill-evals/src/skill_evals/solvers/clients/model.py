"""An agent client as a model: it gets a message on its stdin, and works in a workspace."""

import asyncio
import json
import os
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.caller import caller_root
from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.files import is_file
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.work import AgentOutput, Task
from skill_evals.models.config import ModelConfig
from skill_evals.models.secrets import read_key
from skill_evals.skill.listing import names_of
from skill_evals.solvers.clients.base import (
    UNFINISHED,
    Client,
    Events,
    Turn,
)
from skill_evals.solvers.clients.programs import (
    PRESETS,
    client_for,
    own_command,
    preset_command,
    require_a_server,
    skills_dir_of,
    version_of,
)
from skill_evals.solvers.clients.streams import read_events, read_live
from skill_evals.solvers.clients.watching import Watcher
from skill_evals.workspace.folder import (
    Workspace,
    fresh_workspace,
    passed_variables,
    with_ending,
)
from skill_evals.workspace.process import ProcessResult
from skill_evals.workspace.sandbox import Sandbox

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")


@dataclass(frozen=True)
class TurnRequest(Request):
    """A request to an agent client, in a workspace that the solver keeps."""

    turn: Turn | None = field(default=None, compare=False)


class AgentModel(Model):
    """Runs an agent client for one turn. Creating it fails if the program or its key is missing."""

    def __init__(self, config: ModelConfig, sandbox: Sandbox | None, timeout: float) -> None:
        self._config, self._client, self._timeout = config, client_for(config), timeout
        self._is_a_preset = config.kind in PRESETS
        self._argv = preset_command(self._client) if self._is_a_preset else own_command(config)
        read_key(config)
        self._version = version_of(self._argv[0], config) if self._is_a_preset else ""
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
            await require_a_server(self._client.base_url, env)
            workspace.hide_from_shells(list(launch.env))
        argv = [*self._argv, *launch.arguments]
        watcher = Watcher(partial(read_live, turn), partial(_is_decided, turn))
        done = await workspace.run(
            argv,
            launch.stdin,
            network=True,
            seconds=self._timeout,
            env=env,
            readable=self._readable,
            until=watcher.has_seen_enough if turn.is_decided else None,
        )
        events = await asyncio.to_thread(read_events, done, turn, self._config.kind)
        _require_the_right_skills(events, turn, self._client)
        if watcher.decisive:
            events = _as_stopped(events, watcher.decisive, turn)
            done = replace(done, cut_short=STOPPED_AT_LOAD)
        reply = await self._reply(events, done, turn)
        if events.fatal:
            raise FatalModelError(reply.failure, reply)
        return reply

    async def _reply(self, events: Events, done: ProcessResult, turn: Turn) -> Reply:
        workspace, portable = turn.workspace, turn.workspace.without_its_path
        calls = events.calls
        said = events.messages or [Message("assistant", events.text, len(calls or ()))]
        changed = replace(await workspace.changes(), calls=tuple((calls or {}).values()))
        work = replace(
            with_ending(
                self._client.without_its_own_files(changed, workspace.task), done, workspace
            ),
            calls=None if calls is None else tuple(_portable(c, workspace) for c in calls.values()),
            messages=(
                Message("user", turn.text),
                *(replace(m, text=portable(m.text)) for m in said if m.text),
            ),
            client=self._version,
            tools=events.tools,
            invoked=events.invoked,
            earlier_answers=tuple(map(portable, events.earlier_answers)),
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


def _require_the_right_skills(events: Events, turn: Turn, client: Client) -> None:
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
    if text is not None and not is_listed and client.lists(task):
        raise ModelError(
            f"the client does not list the skill {task.skill}. Check its frontmatter with "
            "`skill-eval lint`, and `skills_dir`"
        )


def _portable(call: ToolCall, workspace: Workspace) -> ToolCall:
    given = json.loads(workspace.without_its_path(json.dumps(call.input)))
    output, shown = (
        text and workspace.without_its_path(text) for text in (call.output, call.shown)
    )
    return replace(call, input=given, output=output, shown=shown)
