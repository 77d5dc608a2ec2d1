"""Keeps the links of a Markdown page working when it is copied to another place."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from skill_evals.course.catalogue import exercises

_CODE_OR_LINK = re.compile(
    r"^(?P<fence>`{3,}).*?^(?P=fence)"
    r"|!?\[(?P<words>[^][]*)\]\((?!https?:|#)(?P<path>[^)#\s]+)(?P<anchor>[^)]*)\)"
    r"|\[[^][]*\]\([^)]*\)"
    r"|`(?P<code>[^`\n]+)`",
    re.DOTALL | re.MULTILINE,
)

Placer = Callable[[Path], Path | None]
"""Gives the new place of a file, or of an exercise's task by its folder. None if it has none."""


def relinked(text: str, source: Path, copy: Path, place_of: Placer) -> str:
    """A link to what was not copied becomes plain words. An exercise's name becomes a link."""
    folders = {exercise.name: exercise.folder for exercise in exercises()}

    def address(target: Path) -> str | None:
        place = place_of(target)
        if place is None or place == copy:
            return None
        return Path(os.path.relpath(place, copy.parent)).as_posix()

    def link(found: re.Match[str]) -> str:
        if found["code"] in folders and (task := address(folders[found["code"]])):
            return f"[{found[0]}]({task})"
        if not found["path"]:
            return found[0]
        if new := address((source.parent / found["path"]).resolve()):
            return f"{found[0].rpartition('](')[0]}]({new}{found['anchor']})"
        return found["words"]

    return _CODE_OR_LINK.sub(link, text)
