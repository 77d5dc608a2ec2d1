"""How OpenCode is started."""

import json
import os
import re
from dataclasses import replace
from typing import Any

from skill_evals.core.work import AgentOutput, File, Task
from skill_evals.models.secrets import key_variable, read_key
from skill_evals.skill.listing import listing_of, names_of
from skill_evals.solvers.clients.base import (
    Client,
    Launch,
    Turn,
)

_TURNED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_SCHEMA = re.compile(r'"\$schema":\s*"https://opencode\.ai/config\.json",?')
_SET_UP_FILES = {
    f".opencode/{name}" for name in (".gitignore", "package.json", "package-lock.json")
}


class OpenCode(Client):
    """The preset `opencode:PROVIDER/MODEL`."""

    program = "opencode"
    package = "opencode-ai"
    tested_version = "1.19.5"

    @property
    def base_url(self) -> str | None:
        """With the usual address too, since it retries a dead server without end."""
        return self._own_url or _URLS.get(self._provider)

    def launch(self, turn: Turn) -> Launch:
        # With a title it does not ask the model for one.
        arguments = [
            "run",
            "--format=json",
            "--pure",
            "--title=trial",
            f"--model={self.config.target}",
        ]
        if turn.number > 1:
            arguments.append("--continue")
        stdin = turn.text
        if turn.invoked:
            folder, stdin = turn.invoked
            arguments.append(
                f"--command={names_of(folder, turn.workspace.task.installed[folder])[0]}"
            )
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in _TURNED_OFF}
        env["OPENCODE_CONFIG_CONTENT"] = json.dumps(self._settings(turn))
        if key := read_key(self.config):
            env[str(key_variable(self.config))] = key
        return Launch([*arguments, *self.config.args], stdin, env)

    def without_its_own_files(self, work: AgentOutput, task: Task) -> AgentOutput:
        """It adds a `$schema` to its settings, and sets up a project's `.opencode` folder."""
        named = json.dumps([call.input for call in work.calls or ()])
        files = {
            name: file
            for name, file in work.files.items()
            if not _differs_only_by_a_schema(file, task.inputs.get(name))
            and not (name in _SET_UP_FILES and name not in named)
        }
        return replace(work, files=files)

    @property
    def _provider(self) -> str:
        return self.config.target.partition("/")[0]

    @property
    def _own_url(self) -> str | None:
        return self.config.base_url or os.environ.get(f"{self._provider.upper()}_BASE_URL")

    def _settings(self, turn: Turn) -> dict[str, Any]:
        options = {}
        if url := self._own_url:
            lacks_version = self._provider == "anthropic" and not url.rstrip("/").endswith("/v1")
            options["baseURL"] = f"{url.rstrip('/')}/v1" if lacks_version else url
        if self.config.api_key_env:
            options["apiKey"] = f"{{env:{self.config.api_key_env}}}"
        user_only = [
            name
            for folder, text in turn.workspace.task.installed.items()
            if listing_of(text).user_only
            for name in names_of(folder, text)
        ]
        # Left to ask, it would end the turn at the first path outside the workspace.
        permission: dict[str, Any] = {"external_directory": "allow", "doom_loop": "allow"}
        permission |= {"webfetch": "deny", "websearch": "deny"}
        permission["skill"] = {"*": "allow", **dict.fromkeys(user_only, "deny")}
        # Naming the model lets it take one that is newer than its own list.
        models: dict[str, Any] = {self.config.target.partition("/")[2]: {}}
        return {
            "provider": {self._provider: {"options": options, "models": models}},
            "permission": permission,
            "mcp": {
                name: {
                    "type": "local",
                    "command": [each["command"], *each["args"]],
                    "timeout": 60_000,
                }
                for name, each in turn.workspace.mcp_servers.items()
            },
            "share": "disabled",
            "snapshot": False,
        }


def _differs_only_by_a_schema(file: File, before: File | None) -> bool:
    if not (before and before.readable and file.readable and _SCHEMA.search(file.readable)):
        return False
    return "".join(_SCHEMA.sub("", file.readable).split()) == "".join(before.readable.split())
