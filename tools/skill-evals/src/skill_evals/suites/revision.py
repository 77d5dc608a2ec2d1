"""A commit beside the work tree: what differs between them, and a copy of its suites."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from skill_evals.core.caller import caller_root
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.suites.git import LINK_MODE, SUBMODULE_MODE, Repository, TreeEntry
from skill_evals.suites.project import git_work_tree, is_inside

# The group is a folder that holds a skill or a suite.
_MARKS_A_FOLDER = re.compile(
    r"((?:.*/)?)(?:SKILL\.md|evals\.json|[^/]*trigger[^/]*\.json|(?:dataset|case|eval[^/]*)\.ya?ml"
    r"|step-config\.json|(?:system-)?prompt\.md|(?<=fixtures/)case-[^/]*/.*)",
    re.IGNORECASE,
)
_READ_ANYWHERE = (".md", ".toml")
_MADE_BY_TOOLS = (*NEVER_KEPT, ".skill-eval", ".DS_Store")


def repository_for(path: Path) -> Repository:
    """The repository in which to look up a revision that the user named for this path.

    For a path in a submodule of the caller's repository, that is the caller's.
    """
    repository, own = Repository.holding(path), git_work_tree(caller_root())
    while own and own in repository.root.parents:
        outer = Repository.holding(repository.root.parent)
        if not outer.has_submodule(repository.root):
            break
        repository = outer
    return repository


@dataclass(frozen=True)
class Revision:
    """One commit of a repository, with the commits of its submodules."""

    repository: Repository
    commit: str

    @property
    def root(self) -> Path:
        return self.repository.root

    @cached_property
    def _tree(self) -> dict[str, TreeEntry]:
        return self.repository.tree(self.commit)

    @cached_property
    def _edited(self) -> set[str]:
        return {*self.repository.edited(self.commit, self.root), *self.repository.unwatched()}

    @cached_property
    def _links(self) -> list[Path]:
        return [self.root / name for name, entry in self._tree.items() if entry.mode == LINK_MODE]

    @cached_property
    def _submodules(self) -> "dict[str, Revision | None]":
        """Those that are checked out. None is for one whose old commit has not been fetched."""
        found: dict[str, Revision | None] = {}
        for name, entry in self._tree.items():
            if entry.mode == SUBMODULE_MODE and os.path.lexists(self.root / name / ".git"):
                inner = Repository(self.root / name)
                found[name] = Revision(inner, entry.id) if inner.has_commit(entry.id) else None
        return found

    def changes(self, path: Path, *, untracked: bool = True) -> list[Path]:
        """The files at or below a path that may differ from the commit. Links are followed."""
        places, found = [Path(os.path.normpath(path))], set[Path]()
        for place in places:  # It grows with each link.
            found.update(self._changes_at(place, untracked))
            links = (link for link in self._links if link.is_relative_to(place))
            targets = {Path(os.path.realpath(each)) for each in (place, *links)}
            places += sorted(targets.difference(places))
        return sorted(found)

    def _changes_at(self, place: Path, untracked: bool) -> Iterator[Path]:
        if not place.is_relative_to(self.root):
            return
        name = place.relative_to(self.root).as_posix()
        edited = (each for each in self._edited if each not in self._submodules)
        yield from (self.root / each for each in edited if _overlap(each, name))
        for folder, inner in self._submodules.items():
            if _overlap(folder, name):
                deeper = max(place, self.root / folder)
                yield from inner.changes(deeper, untracked=untracked) if inner else [deeper]
        if untracked and os.path.lexists(place) and Path(os.path.realpath(place)) == place:
            yield from (self.root / n for n in self.repository.untracked(place, _MADE_BY_TOOLS))

    @contextmanager
    def copy(self, file_names: Collection[str] | None) -> Iterator[Path]:
        """A temporary root with the commit's skills and suites, and its files of these names.

        For None it has every file, which is slow in a large repository.
        """
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve() / (self.root.name or "project")
            self._copy_to(root, file_names)
            yield root

    def _copy_to(self, root: Path, file_names: Collection[str] | None) -> None:
        (root / ".git").mkdir(parents=True, exist_ok=True)
        folders = self._folders_in_use()
        is_wanted = partial(_is_wanted, folders, file_names)
        stored = {}
        for name, entry in self._tree.items():
            if entry.mode == SUBMODULE_MODE:
                if inner := self._submodules.get(name):
                    inner._copy_to(root / name, None if name.startswith(folders) else file_names)
            elif name in self._edited or entry.mode == LINK_MODE:
                stored[name] = entry  # Wherever it is, or its deletion could go unseen.
            elif is_wanted(name) and not _copy_file(self.root / name, root / name):
                stored[name] = entry
        contents = self.repository.contents(list(stored.values()))
        for (name, entry), content in zip(stored.items(), contents, strict=True):
            # A name that this system cannot hold only makes its case read as changed.
            with suppress(OSError):
                _write(root, name, content, entry.mode)

    def _folders_in_use(self) -> tuple[str, ...]:
        """How the names start that are in a skill, in a suite or at the end of a link."""
        marks = filter(None, map(_MARKS_A_FOLDER.fullmatch, self._tree))
        targets = (Path(os.path.realpath(link)) for link in self._links)
        inside = (each for each in targets if self.root in each.parents)
        linked = {each.relative_to(self.root).as_posix() for each in inside}
        return (*{mark[1] for mark in marks}, *linked)


def _overlap(one: str, other: str) -> bool:
    """Whether they are one path, or one is a folder that holds the other."""
    shorter, longer = sorted((one, other), key=len)
    return "." in (one, other) or f"{longer}/".startswith(f"{shorter}/")


def _is_wanted(folders: tuple[str, ...], file_names: Collection[str] | None, name: str) -> bool:
    if file_names is None or name.rpartition("/")[2] in file_names:
        return True
    return name.lower().endswith(_READ_ANYWHERE) or name.startswith(folders)


def _copy_file(source: Path, target: Path) -> bool:
    """An unedited file is taken as it was checked out, with its line endings and LFS content."""
    try:
        if source.is_symlink() or not source.is_file():
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    except OSError:
        return False
    return True


def _write(root: Path, name: str, content: bytes, mode: str) -> None:
    path = root / name
    if not is_inside(path, root):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode == LINK_MODE:
        path.symlink_to(os.fsdecode(content))
    else:
        path.write_bytes(content)
        path.chmod(0o755 if mode.endswith("755") else 0o644)
