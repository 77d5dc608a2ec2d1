"""A fresh folder, home and environment for one trial, which are gone when it ends."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.core.errors import ModelError
from skill_evals.core.folders import TooManyFilesError, changes, read_folder, write_folder
from skill_evals.core.work import AgentOutput, Task
from skill_evals.workspace.process import ProcessResult, run_process
from skill_evals.workspace.sandbox import Sandbox

SKILLS_DIR = ".agents/skills"
_ALWAYS_PASSED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT"),
)
_STDERR_KEPT = 4000


def passed_variables(wanted: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({*_ALWAYS_PASSED, *wanted} & os.environ.keys()))


@dataclass(frozen=True)
class Workspace:
    """The temporary folder, home and environment in which one trial's programs run."""

    root: Path
    task: Task
    skills_dir: str
    variables: Sequence[str]
    sandbox: Sandbox | None

    @property
    def folder(self) -> Path:
        return self.root / "work"

    async def run(self, argv: Sequence[str], stdin: str, *, network: bool) -> ProcessResult:
        home, scratch = str(self.root / "home"), str(self.root / "tmp")
        env = {name: os.environ[name] for name in passed_variables(self.variables)}
        env |= {"HOME": home, "USERPROFILE": home, "TMPDIR": scratch, "TEMP": scratch}
        env |= {"SKILL_EVAL_SKILLS": str(self.folder / self.skills_dir)}
        if self.sandbox:
            argv = self.sandbox.around(argv, self.root, self.folder, network=network)
        return await run_process(argv, stdin, cwd=self.folder, env=env)

    def work(self, done: ProcessResult) -> AgentOutput:
        if self.folder.resolve() != self.folder:
            raise ModelError("it replaced its workspace with a link")
        try:
            after = read_folder(self.folder, lambda name: name == self.skills_dir)
        except TooManyFilesError as error:
            raise ModelError(f"its workspace {error}") from None
        return replace(
            changes(self.task.inputs, after),
            exit_status=done.status,
            stderr=self.without_its_path(done.stderr)[-_STDERR_KEPT:],
            skills=tuple(self.task.skills),
            isolated=self.sandbox is not None,
        )

    def without_its_path(self, text: str) -> str:
        """Remove the workspace's path, which differs on every run, to keep recordings stable."""
        return text.replace(f"{self.folder}{os.sep}", "")


@contextmanager
def fresh_workspace(
    task: Task, sandbox: Sandbox | None, skills_dir: str = SKILLS_DIR, variables: Sequence[str] = ()
) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="workspace-", ignore_cleanup_errors=True) as root:
        workspace = Workspace(Path(root).resolve(), task, skills_dir, variables, sandbox)
        try:
            for name in ("home", "tmp"):
                (workspace.root / name).mkdir()
            write_folder(workspace.folder, task.inputs)
            for name, files in task.skills.items():
                write_folder(workspace.folder / skills_dir / name, files)
        except (OSError, ValueError) as error:
            raise ModelError(f"its workspace cannot be set up: {error}") from None
        yield workspace
