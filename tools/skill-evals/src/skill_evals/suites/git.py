"""The little that is asked of git: which commit, which files it has, and what changed since."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import show
from skill_evals.suites.project import git_work_tree

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
# A git hook sets these for its own repository, and a submodule is another one.
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_SHALLOW = (
    "This is a shallow clone. Run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub's "
    "checkout or `GIT_DEPTH: 0` on GitLab."
)


@dataclass(frozen=True)
class TreeEntry:
    """A file, a link or a submodule in a commit. `id` names its content."""

    mode: str
    id: str


@dataclass(frozen=True)
class Repository:
    """A git work tree, which is only ever read."""

    root: Path

    @classmethod
    def holding(cls, path: Path) -> "Repository":
        root = git_work_tree(path.resolve())
        if root is None:
            raise SkillEvalError(f"{display_path(path)} is not in a git repository.")
        return cls(root)

    def commit(self, ref: str) -> str:
        found = self._try("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
        if found is None:
            raise SkillEvalError(f"git knows no revision {show(ref)}. {self._advice('Fetch it.')}")
        return found

    def head(self) -> str | None:
        """The commit that is checked out, with `-dirty` if a tracked file differs from it."""
        done = self._run(["describe", "--always", "--dirty", "--exclude=*", "--abbrev=40"])
        return None if done.returncode else done.stdout.decode().strip()

    def remote_url(self) -> str | None:
        return self._try("config", "--get", "remote.origin.url")

    def default_branch(self) -> str:
        """The remote's, or else one with a usual name, or else the one that is checked out."""
        if remote := self._run(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).stdout:
            return remote.decode().strip().removeprefix("origin/")
        usual = (name for name in ("main", "master") if self.has_commit(f"refs/heads/{name}"))
        return next(usual, None) or self._try("symbolic-ref", "-q", "--short", "HEAD") or "main"

    def merge_base(self, ref: str) -> str:
        found = self._try("merge-base", self.commit(ref), "HEAD")
        if found is None:
            advice = self._advice("Name a revision that this branch shares history with.")
            raise SkillEvalError(f"{show(ref)} and HEAD have no commit in common. {advice}")
        return found

    def has_commit(self, commit: str) -> bool:
        return self._try("rev-parse", "--verify", "-q", f"{commit}^{{commit}}") is not None

    def has_submodule(self, folder: Path) -> bool:
        listed = self._names("ls-files", "--stage", "-z", "--", f":(literal){folder}")
        return any(line.startswith(SUBMODULE_MODE) for line in listed)

    def changed_files(self, commit: str, folder: Path) -> list[str]:
        """Added, edited or deleted since the commit, committed or not."""
        folder = folder.resolve()
        return sorted([*self.edited(commit, folder), *self.untracked(folder)])

    def edited(self, commit: str, place: Path) -> list[str]:
        """The tracked files that differ from the commit. A checkout's CRLF or LFS is no edit."""
        diff = ("-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "--no-renames", "-z")
        return self._names(*diff, "--ignore-submodules=dirty", commit, "--", f":(literal){place}")

    def untracked(self, place: Path, leave_out: Iterable[str] = ()) -> list[str]:
        """Those that git ignores are among them."""
        excluded = (f"--exclude={name}" for name in leave_out)
        return self._names("ls-files", "--others", "-z", *excluded, "--", f":(literal){place}")

    def unwatched(self) -> list[str]:
        """The files on disk whose edits git hides: assume-unchanged and skip-worktree."""
        hidden = (line[2:] for line in self._names("ls-files", "-vz") if line[0] != "H")
        return [name for name in hidden if os.path.lexists(self.root / name)]

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for line in self._names("ls-tree", "-rz", commit):
            details, _, name = line.partition("\t")
            mode, _, content = details.split()
            if ".." not in name.split("/"):  # Only a forged commit has such a name.
                entries[name] = TreeEntry(mode, content)
        return entries

    def contents(self, entries: Sequence[TreeEntry]) -> Iterator[bytes]:
        """As they are stored, with no filter run. Only one at a time is held in memory."""
        if not entries:
            return
        with tempfile.TemporaryFile() as batch:
            wanted = "".join(f"{entry.id}\n" for entry in entries).encode()
            self._check(self._run(["cat-file", "--batch"], wanted, batch))
            batch.seek(0)
            for _ in entries:
                size = batch.readline().split()[-1]
                if not size.isdigit():
                    raise SkillEvalError("git lacks some files of that revision. Run `git fetch`.")
                yield batch.read(int(size))
                batch.readline()

    def _advice(self, otherwise: str) -> str:
        shallow = self._try("rev-parse", "--is-shallow-repository") == "true"
        return _SHALLOW if shallow else otherwise

    def _try(self, *arguments: str) -> str | None:
        """None if git's answer is no, which is status 1. Any other failure is an error."""
        done = self._run(arguments)
        return None if done.returncode == 1 else self._check(done).decode().strip()

    def _names(self, *arguments: str) -> list[str]:
        return list(filter(None, os.fsdecode(self._check(self._run(arguments))).split("\0")))

    def _run(
        self, arguments: Sequence[str], stdin: bytes = b"", out: IO[bytes] | int = subprocess.PIPE
    ) -> subprocess.CompletedProcess[bytes]:
        argv = ["git", "-C", str(self.root), *arguments]
        env = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS}
        try:
            return subprocess.run(argv, input=stdin, stdout=out, stderr=subprocess.PIPE, env=env)
        except OSError as error:
            raise SkillEvalError(f"cannot start git: {error.strerror}. Install it.") from None

    def _check(self, done: subprocess.CompletedProcess[bytes]) -> bytes:
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise SkillEvalError(f"git failed in {display_path(self.root)}: {cause}")
        return done.stdout
