"""Finds a suite's project, and keeps reads inside it, since a suite may come from a stranger."""

import os
import stat
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from skill_evals.core import files
from skill_evals.core.caller import caller_root
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import JsonFile
from skill_evals.core.validation import validate

OWN_SETTINGS = "skill-eval.toml"


def git_work_tree(folder: Path) -> Path | None:
    # Every step asks, and joining a Path costs more than the question.
    above = (folder, *folder.parents)
    return next((each for each in above if os.path.lexists(f"{each}/.git")), None)


def marked_root(folder: Path) -> Path | None:
    """The nearest folder with a settings file of ours, or else the git work tree."""
    marked = (each for each in folders_up_to_work_tree(folder) if (each / OWN_SETTINGS).is_file())
    return next(marked, None) or git_work_tree(folder)


def project_root(folder: Path) -> Path:
    """The project's folder: the marked root, the parent of `skills`, or the working directory."""
    if marked := marked_root(folder):
        return marked
    nearby = (folder, *folder.parents)[:3]
    if skills := next((each for each in nearby if each.name == "skills"), None):
        return skills.parent.parent if skills.parent.name.startswith(".") else skills.parent
    return caller_root() if folder.is_relative_to(caller_root()) else folder


def folders_up_to_work_tree(folder: Path) -> list[Path]:
    top = git_work_tree(folder)
    return [folder, *islice(folder.parents, len(folder.parts) - len(top.parts) if top else None)]


def is_inside(path: Path, root: Path) -> bool:
    """Whether the path, with its links followed, is among the project's own files."""
    try:
        below = Path(os.path.realpath(path)).relative_to(root)
    except ValueError:
        return False
    return ".git" not in below.parts  # A checkout in CI keeps its access token there.


@dataclass
class ProjectFiles:
    """Reads files inside one root, and keeps their problems so that all can be listed at once."""

    root: Path
    problems: list[Problem] = field(default_factory=list)

    def text(self, path: Path) -> str | None:
        """The file's text, or None if it is absent or has a problem."""
        try:
            is_a_link = stat.S_ISLNK(os.lstat(path).st_mode)
        except (OSError, ValueError):
            return None
        try:
            if is_a_link:
                self.confine(path)
            return files.read_text(path)
        except InputError as error:
            self.problems += error.problems
            return None

    def json(self, path: Path, schema: str | None = None) -> JsonFile | None:
        """The decoded file, or None if it is absent or has a problem."""
        if (text := self.text(path)) is None:
            return None
        try:
            file = files.parse_json(path, text)
            if schema:
                validate(file, schema)
        except InputError as error:
            self.problems += error.problems
            return None
        return file

    def holds(self, path: Path) -> bool:
        return is_inside(path, self.root)

    def confine(self, path: Path) -> None:
        if not self.holds(path):
            raise InputError.at(path, "leads outside the project. Put the file itself here.")
