"""Finds the client that a model names, and makes sure that it can start."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from skill_evals.core.caller import caller_root
from skill_evals.core.commands import split_command
from skill_evals.core.errors import FatalModelError, SkillEvalError
from skill_evals.core.files import is_file
from skill_evals.core.formatting import shorten
from skill_evals.models.config import ModelConfig
from skill_evals.solvers.clients import claude_code, codex, opencode
from skill_evals.solvers.clients.base import (
    Client,
    Launch,
    Turn,
)
from skill_evals.workspace.folder import (
    passed_variables,
)
from skill_evals.workspace.process import find_command

PRESETS = {
    "claude-code": claude_code.ClaudeCode,
    "codex": codex.Codex,
    "opencode": opencode.OpenCode,
}
_SECONDS_TO_CONNECT = 10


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
    return PRESETS.get(config.kind, OwnAgent)(config)


def skills_dir_of(config: ModelConfig) -> str:
    if config.skills_dir:
        return config.skills_dir.strip("/")
    if config.kind == "agent" and Path(split_command(config.target)[0]).stem == "claude":
        return claude_code.ClaudeCode.skills_dir
    return client_for(config).skills_dir


def own_command(config: ModelConfig) -> list[str]:
    """It starts in its workspace, so a file that is named from here needs its whole path."""
    program, *arguments = find_command(config.target)
    root = caller_root()
    return [program, *(str(root / word) if is_file(root / word) else word for word in arguments)]


def npm_package(preset: ModelConfig) -> str:
    """With the version that we test against."""
    client = PRESETS[preset.kind]
    return f"{client.package}@{client.tested_version}"


def is_installed(preset: ModelConfig) -> bool:
    return shutil.which(PRESETS[preset.kind].program) is not None


def preset_command(client: Client) -> list[str]:
    if (found := shutil.which(client.program)) is None:
        cause = f"{client.config.name} needs the program {client.program}, which is not on PATH."
        raise SkillEvalError(f"{cause} Install it: npm install --global {client.package}")
    return [str(Path(found).absolute())]


def version_of(program: str, config: ModelConfig) -> str:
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


async def require_a_server(url: str | None, env: dict[str, str]) -> None:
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
