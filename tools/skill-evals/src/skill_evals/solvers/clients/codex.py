"""Codex: how it is started, and what its `--json` events say."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skill_evals.core.work import File, Task
from skill_evals.models.secrets import key_variable, read_key
from skill_evals.skill.listing import listing_of, names_of
from skill_evals.solvers.clients import codex_sessions
from skill_evals.solvers.clients.base import Client, Events, Launch, Turn
from skill_evals.solvers.clients.codex_items import TOOLS, call_of, usage_of

_SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    "allow_login_shell=false",  # A login shell resets PATH.
    "analytics.enabled=false",
    "feedback.enabled=false",
    "check_for_update_on_startup=false",
    'shell_environment_policy.exclude=["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"]',
    # As on the other clients, a command may use the network.
    "sandbox_workspace_write.network_access=true",
    # Or one that is ended at the deadline leaves an empty .git in /tmp. It has a TMPDIR.
    "sandbox_workspace_write.exclude_slash_tmp=true",
    # Each of these reaches for the network at start-up, or waits for it without end.
    *(f"features.{name}=false" for name in ("plugins", "apps", "unbounded_connection_retries")),
    "features.shell_snapshot=false",  # A snapshot would bring the key back into each shell.
)
# A PATH that we set lacks the folder in which Codex keeps its `apply_patch`.
_FIND_APPLY_PATCH = 'for folder in ~/.codex/tmp/arg0*/*; do PATH="$PATH:$folder"; done'
_POLICY = "agents/openai.yaml"
_USER_ONLY = File.of(b"policy:\n  allow_implicit_invocation: false\n")
_NOT_OFFERED = re.compile(r"allow_implicit_invocation:\s*false")
_FATAL = re.compile(r"status:? 40[1-4]\b|Connection failed")


class Codex(Client):
    """The preset `codex[:MODEL]`."""

    program = "codex"
    package = "@openai/codex"
    tested_version = "0.177.3"

    @property
    def base_url(self) -> str | None:
        return self.config.base_url or os.environ.get("OPENAI_BASE_URL")

    def as_installed(self, task: Task) -> Task:
        """It does not know `disable-model-invocation`, and has a file for the same."""
        policies = {
            f"../{folder}/{_POLICY}": _USER_ONLY
            for folder, text in task.installed.items()
            if listing_of(text).user_only
        }
        return replace(task, skills={"policies": policies, **task.skills}) if policies else task

    def lists(self, task: Task) -> bool:
        policy = task.skill_files.get(f"{task.skill}/{_POLICY}")
        return not (policy and _NOT_OFFERED.search(policy.readable or ""))

    def launch(self, turn: Turn) -> Launch:
        # Its own sandbox cannot start inside ours, and there every command would fail.
        mode = "danger-full-access" if turn.workspace.sandbox else "workspace-write"
        settings = [*_SETTINGS, f'sandbox_mode="{mode}"']
        if turn.workspace.task.scenario.git:  # Its sandbox would keep .git from being written.
            folder = json.dumps(str(turn.workspace.folder / ".git"), ensure_ascii=False)
            settings.append(f"sandbox_workspace_write.writable_roots=[{folder}]")
        if turn.workspace.path_of_shells:  # For a shell that reads no file at its start.
            path = json.dumps(turn.workspace.path_of_shells, ensure_ascii=False)
            settings.append(f"shell_environment_policy.set.PATH={path}")
            turn.workspace.at_shell_start(_FIND_APPLY_PATCH)
        for name, server in turn.workspace.mcp_servers.items():
            waited_for = {"required": True, "startup_timeout_sec": 60}
            table = {**server, **waited_for, "default_tools_approval_mode": "approve"}
            settings.append(f"mcp_servers.{name}={_toml(table)}")
        is_a_token = key_variable(self.config) == "CODEX_ACCESS_TOKEN"
        variable = "CODEX_ACCESS_TOKEN" if is_a_token else "CODEX_API_KEY"
        if self.base_url:
            server = {
                "name": "custom",
                "base_url": self.base_url,
                "wire_api": "responses",
                "env_key": variable,
            }
            settings += ['model_provider="custom"', f"model_providers.custom={_toml(server)}"]
        arguments = ["exec", *(["resume", "--last"] if turn.number > 1 else [])]
        arguments += ["--json", "--skip-git-repo-check", *(f"--config={each}" for each in settings)]
        if self.config.target:
            arguments.append(f"--model={self.config.target}")
        stdin = turn.text
        if turn.invoked:  # It writes `$NAME` for `/NAME`.
            folder, rest = turn.invoked
            stdin = f"${names_of(folder, turn.workspace.task.installed[folder])[0]} {rest}"
        return Launch(
            [*arguments, *self.config.args, "-"], stdin, {variable: read_key(self.config) or ""}
        )


def _toml(table: dict[str, Any]) -> str:
    return (
        "{"
        + ", ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in table.items())
        + "}"
    )


def is_its_event(event: dict[str, Any]) -> bool:
    return str(event.get("type")).startswith(("thread.", "turn.", "item."))


def read(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    """Its events leave out a command that it blocked, so its saved sessions come first."""
    printed = read_printed(stream, turn)
    saved = codex_sessions.read(turn.workspace)
    if saved is None or len(saved.calls or ()) < len(printed.calls or ()):
        return printed
    saved.text, saved.failure, saved.fatal = printed.text, printed.failure, printed.fatal
    return replace(saved, usage=saved.usage or printed.usage, tools=(*TOOLS, "spawn_agent"))


def read_printed(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    events = Events(tools=TOOLS)
    for event in stream:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                events.said(text)
            case {"type": "item.started" | "item.completed", "item": dict(item)}:
                if call := call_of(item):
                    events.called(item.get("id"), call)
            case {"type": "turn.completed"}:
                events.usage, events.failure = usage_of(event.get("usage")), None
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                events.failure, events.fatal = message, bool(_FATAL.search(message))
            case {"type": "error", "message": str(message)}:
                events.failure = message  # It also reports reconnecting so, and may yet complete.
    return events
