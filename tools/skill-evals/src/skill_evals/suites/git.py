"""The little that is asked of git: which commit, what changed, and the suites as they were."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import show
from skill_evals.suites.discovery import FIXTURES
from skill_evals.suites.project import git_work_tree

_LINK_MODE = "120000"
_MARKS_A_FOLDER = re.compile(r"SKILL\.md|evals\.json|.*trigger.*\.json|dataset\.yaml")
_SHALLOW = (
    "This is a shallow clone. Run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub's "
    "checkout or `GIT_DEPTH: 0` on GitLab."
)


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

    def merge_base(self, ref: str) -> str:
        found = self._try("merge-base", self.commit(ref), "HEAD")
        if found is None:
            advice = self._advice("Name a revision that this branch shares history with.")
            raise SkillEvalError(f"{show(ref)} and HEAD have no commit in common. {advice}")
        return found

    def changed_files(self, commit: str, folder: Path) -> list[str]:
        """Added, edited or deleted since the commit, committed or not."""
        place = ("--", f":(literal){folder.resolve()}")
        edited = self._git("diff", "--name-only", "--no-renames", "-z", commit, *place)
        untracked = self._git("ls-files", "--others", "-z", *place)
        return sorted(filter(None, os.fsdecode(edited + untracked).split("\0")))

    @contextmanager
    def suites_at(self, commit: str) -> Iterator[Path]:
        """A temporary root with the commit's suites and skills. No hook or filter is run."""
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve() / (self.root.name or "project")
            (root / ".git").mkdir(parents=True)
            entries = self._entries(commit)
            for (mode, _, name), content in zip(entries, self._contents(entries), strict=True):
                # A name that this system cannot hold only makes its case read as changed.
                with suppress(OSError):
                    _write(root, name, content, mode)
            yield root

    def _entries(self, commit: str) -> list[tuple[str, str, str]]:
        blobs = []
        for line in filter(None, os.fsdecode(self._git("ls-tree", "-rz", commit)).split("\0")):
            details, _, name = line.partition("\t")
            mode, kind, blob = details.split()
            if kind == "blob":
                blobs.append((mode, blob, name))
        paths = [PurePosixPath(name) for _, _, name in blobs]
        holders = {path.parent for path in paths if _MARKS_A_FOLDER.fullmatch(path.name)}
        return [
            entry
            for entry, path in zip(blobs, paths, strict=True)
            if FIXTURES in path.parts
            or entry[0] == _LINK_MODE
            or path.suffix.lower() == ".md"
            or not holders.isdisjoint(path.parents)
        ]

    def _contents(self, entries: list[tuple[str, str, str]]) -> Iterator[bytes]:
        wanted = "".join(f"{blob}\n" for _, blob, _ in entries).encode()
        batch, position = self._git("cat-file", "--batch", stdin=wanted), 0
        for _ in entries:
            start = batch.index(b"\n", position) + 1
            size = batch[position:start].split()[-1]
            if not size.isdigit():
                raise SkillEvalError("git lacks some files of that revision. Run `git fetch`.")
            position = start + int(size) + 1
            yield batch[start : position - 1]

    def _advice(self, otherwise: str) -> str:
        shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return _SHALLOW if shallow else otherwise

    def _try(self, *arguments: str) -> str | None:
        try:
            return self._git(*arguments).decode().strip()
        except SkillEvalError:
            return None

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        argv = ["git", "-C", str(self.root), *arguments]
        try:
            return subprocess.run(argv, input=stdin, capture_output=True, check=True).stdout
        except OSError as error:
            raise SkillEvalError(f"cannot start git: {error.strerror}. Install it.") from None
        except subprocess.CalledProcessError as error:
            raise SkillEvalError(f"git failed: {error.stderr.decode(errors='replace')}") from None


def _write(root: Path, name: str, content: bytes, mode: str) -> None:
    path = root / name
    if not Path(os.path.realpath(path)).is_relative_to(root):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode == _LINK_MODE:
        path.symlink_to(os.fsdecode(content))
    else:
        path.write_bytes(content)
        path.chmod(0o755 if mode.endswith("755") else 0o644)
