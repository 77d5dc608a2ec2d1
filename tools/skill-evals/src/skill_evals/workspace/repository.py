"""Makes a workspace a git repository, whose one commit is the same on every run."""

import posixpath
import re
import shutil

from skill_evals.core.errors import ModelError
from skill_evals.workspace.folder import Workspace

_SETTINGS = "[user]\n\tname = Test User\n\temail = user@example.com\n"
_DATE = "2025-01-01T00:00:00Z"
_ENV = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_DATE": _DATE, "GIT_COMMITTER_DATE": _DATE}


async def commit_everything(workspace: Workspace) -> None:
    """All but the installed skills, which differ by client and by arm."""
    if (git := shutil.which("git")) is None:
        raise ModelError('"git": true needs git, which is not on PATH')
    (workspace.home / ".gitconfig").write_text(_SETTINGS, encoding="utf-8")
    await _run(workspace, git, "init", "--initial-branch=main", "--template=")
    paths = (f"{workspace.skills_dir}/{name}" for name in ("", *workspace.task.skill_files))
    lines = (re.sub(r"([\\*?\[ \n])", r"\\\1", posixpath.normpath(path)) for path in paths)
    (info := workspace.folder / ".git" / "info").mkdir()
    (info / "exclude").write_text("".join(f"/{line}\n" for line in lines), encoding="utf-8")
    await _run(workspace, git, "add", "--all")
    await _run(workspace, git, "commit", "--allow-empty", "--message=Start")


async def _run(workspace: Workspace, *argv: str) -> None:
    done = await workspace.run(argv, "", network=False, env=_ENV, seconds=60)
    if done.status:
        raise ModelError(f"git {argv[1]} {done.how_it_ended(done.cut_short)}")
