"""A fresh folder, home and environment for one trial, which are gone when it ends."""

import asyncio
import os
import posixpath
import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skill_evals.core.errors import ModelError
from skill_evals.core.folders import TooManyFilesError, changes, read_folder, write_folder
from skill_evals.core.work import STDERR_WAS_CUT, AgentOutput, File, Files, Task
from skill_evals.workspace import watchdog
from skill_evals.workspace.process import ProcessResult, run_process
from skill_evals.workspace.sandbox import Sandbox

SKILLS_DIR = ".agents/skills"
PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
_ALWAYS_PASSED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT"),
)
_STDERR_KEPT = 4000


def passed_variables(wanted: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({*_ALWAYS_PASSED, *wanted} & os.environ.keys()))


@dataclass
class Workspace:
    """The folder, home and environment of one trial. `env` is added for every program."""

    root: Path
    task: Task
    skills_dir: str
    sandbox: Sandbox | None
    env: dict[str, str] = field(default_factory=dict)
    mcp_servers: dict[str, dict[str, Any]] = field(
        default_factory=dict
    )  # Each `command` and `args`.
    path_of_shells: str = ""  # Set if shells have stubs that the client itself must not get.
    _seen: Files = field(default_factory=dict)
    _seen_of_skills: Files = field(default_factory=dict)
    _read: set[str] = field(default_factory=set)

    @property
    def folder(self) -> Path:
        return self.root / "work"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def shell_start(self) -> Path:
        return self.home / ".bashrc"

    async def run(
        self,
        argv: Sequence[str],
        stdin: str,
        *,
        network: bool,
        seconds: float | None = None,
        env: Mapping[str, str] | None = None,
        readable: Sequence[Path] = (),
        until: Callable[[str], bool] | None = None,
    ) -> ProcessResult:
        home, scratch = str(self.home), str(self.root / "tmp")
        whole = {name: os.environ[name] for name in passed_variables(())} | dict(env or {})
        whole |= {"HOME": home, "USERPROFILE": home, "TMPDIR": scratch, "TEMP": scratch}
        whole |= {"SKILL_EVAL_SKILLS": str(self.folder / self.skills_dir), **self.env}
        if self.sandbox:
            # After `pip install -e`, our own plugin is out of view, and would stop every pytest.
            whole.setdefault("PYTEST_ADDOPTS", "-p no:skill-eval")
            sandbox = replace(self.sandbox, readable=[*self.sandbox.readable, *readable])
            argv = sandbox.around(argv, self.root, self.folder, network=network)
        return await run_process(
            argv, stdin, cwd=self.folder, env=whole, seconds=seconds, until=until
        )

    def hide_from_shells(self, variables: Sequence[str]) -> None:
        """A client needs its key, and the commands that its model chooses must not get it."""
        secret = [name for name in variables if re.search("KEY|TOKEN|AUTH", name)]
        self.at_shell_start(f"unset {' '.join(dict.fromkeys(secret))}" if secret else ":")

    def at_shell_start(self, line: str) -> None:
        """Has every `bash -c`, and every login shell, run the line first."""
        if self.is_new(line):
            for name in (".bash_profile", ".bashrc", ".profile", ".zshenv"):
                with (self.home / name).open("a", encoding="utf-8") as file:
                    file.write(f"{line}\n")
            # A script is left alone. It may be a version manager's wrapper around the client.
            start = shlex.quote(str(self.shell_start))
            is_a_command = "${BASH_EXECUTION_STRING-}${CLAUDE_PROJECT_DIR-}"  # Or a hook.
            source = f'[ -z "{is_a_command}" ] || . {start}\n'
            (self.home / ".bash_env").write_text(source, encoding="utf-8")
        self.env["BASH_ENV"] = str(self.home / ".bash_env")

    async def changes(self) -> AgentOutput:
        """What has changed since this was last asked, or since the start."""
        before, skills_before = self._seen, self._seen_of_skills
        await asyncio.to_thread(self._look)
        edits = changes(skills_before, self._seen_of_skills)
        return replace(
            changes(before, self._seen),
            skills=tuple(self.task.installed),
            isolated=self.sandbox is not None,
            skill_edits=(*edits.files, *edits.deleted),
        )

    def is_new(self, record: str) -> bool:
        """True once for each record that a client saves, since it keeps those of earlier turns."""
        is_new = record not in self._read
        self._read.add(record)
        return is_new

    def without_its_path(self, text: str) -> str:
        """That differs on every run, and would show in every diff of a recording."""
        text = text.replace(f"{self.folder}{os.sep}", "").replace(str(self.folder), ".")
        return text.replace(str(self.root), "..")

    def _look(self) -> None:
        skills = self.folder / self.skills_dir
        if self.folder.resolve() != self.folder:
            raise ModelError("it replaced its workspace with a link")
        try:
            self._seen = read_folder(self.folder, self.skills_dir.__eq__)
            self._seen_of_skills = read_folder(skills) if skills.resolve() == skills else {}
        except TooManyFilesError as error:
            raise ModelError(f"its workspace {error}") from None

    def _fill(self) -> None:
        for name in ("home", "tmp"):
            (self.root / name).mkdir()
        for_skills = self.task.skill_files.items()
        installed = {posixpath.normpath(f"{self.skills_dir}/{name}"): f for name, f in for_skills}
        if self.task.plugin:
            self.env[PLUGIN_ROOT] = self._plugin_root
        for name, file in installed.items():
            if name.endswith(".md") and file.text and self.filled_in(file.text) != file.text:
                installed[name] = File.of(self.filled_in(file.text).encode())
        write_folder(self.folder, {**installed, **self.task.inputs})
        self._look()

    def filled_in(self, text: str) -> str:
        """Claude Code fills in the plugin's root, and only for the skills of a plugin."""
        if not (self.task.plugin or self.task.in_a_plugin):
            return text
        return text.replace(f"${{{PLUGIN_ROOT}}}", self._plugin_root)

    @property
    def _plugin_root(self) -> str:
        """The skills folder stands where a plugin has its own, so the folder above is the root."""
        return str((self.folder / self.skills_dir).parent)


@asynccontextmanager
async def fresh_workspace(
    task: Task, sandbox: Sandbox | None, skills_dir: str = SKILLS_DIR
) -> AsyncIterator[Workspace]:
    scratch = tempfile.TemporaryDirectory(prefix="workspace-", ignore_cleanup_errors=True)
    with watchdog.watching(scratch.name), scratch as root:
        workspace = Workspace(Path(root).resolve(), task, skills_dir, sandbox)
        try:
            workspace._fill()
        except (OSError, ValueError) as error:
            raise ModelError(f"its workspace cannot be set up: {error}") from None
        try:
            yield workspace
            # In a thread, since an agent may have left a great many files.
            await asyncio.to_thread(watchdog.remove_workspace, root)
        finally:
            watchdog.remove_workspace(root)


def with_ending(work: AgentOutput, done: ProcessResult, workspace: Workspace) -> AgentOutput:
    stderr = workspace.without_its_path(done.stderr)
    if len(stderr) > _STDERR_KEPT:
        stderr = STDERR_WAS_CUT + stderr[-_STDERR_KEPT:]
    return replace(work, exit_status=None if done.cut_short else done.status, stderr=stderr)
