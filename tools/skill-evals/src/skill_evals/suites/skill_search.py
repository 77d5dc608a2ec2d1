"""Finds a skill by its name, for a suite that does not stand beside it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.files import read_text
from skill_evals.core.formatting import listed, show
from skill_evals.core.work import stays_inside
from skill_evals.skill.document import SKILL_FILE
from skill_evals.skill.listing import names_of
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.ids import most_like_an_original
from skill_evals.suites.project import folders_up_to_work_tree, is_inside, project_root

_HOLDERS = ("skills", ".agents/skills", ".claude/skills", "plugins/*/skills", ".")
_ABOUT_TESTS = re.compile(r"[-_.](?:workspace|evals?|evaluations?|tests?|triggers?)$")


@dataclass
class SkillSearch:
    """Looks in the usual places above a file first, and only then through its whole project.

    `seen` are the skills under the paths that the user gave.
    """

    seen: Iterable[Path] = ()
    _by_root: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)

    def named(self, name: str, near: Path) -> Path | None:
        """Raises an InputError if different skills have the name, and none is the nearest."""
        if not stays_inside(name) or set(name) & set("/\\*?["):
            return None
        found = _in_the_usual_places(name, near) or self._index(near).get(name, [])
        return _nearest(found, name, near) if found else None

    def _index(self, near: Path) -> dict[str, list[Path]]:
        root = project_root(near.parent)
        if root not in self._by_root:
            index = self._by_root[root] = {}
            for path in sorted({*self.seen, *DiscoveredSuites.under(root).skills}):
                for name in names_of(path.parent.name, _text(path)):
                    index.setdefault(name, []).append(path)
        return self._by_root[root]


def names_in_the_path(file: Path) -> Iterator[str]:
    """What the skill of a file that names none may be called, the likeliest first."""
    folders = folders_up_to_work_tree(file.parent)[:4]
    if file.parent.name == "evals":
        folders = folders[1:] or [file.parent.parent]
    first, *others = (folder.name for folder in folders)
    for name in (first, file.stem, *others):
        yield from dict.fromkeys((name, _ABOUT_TESTS.sub("", name)))


def _in_the_usual_places(name: str, near: Path) -> list[Path]:
    for folder in folders_up_to_work_tree(near.parent)[:6]:
        for holder in _HOLDERS:
            with suppress(OSError, ValueError):  # No folder can have such a name.
                if found := sorted(folder.glob(f"{holder}/{name}/{SKILL_FILE}")):
                    return found
    return []


def _nearest(found: list[Path], name: str, near: Path) -> Path:
    """`tests/mail/setup` is for `plugins/mail/skills/setup`, as their paths share the most."""
    shared = {path: len(set(path.parts) & set(near.parts)) for path in found}
    best = [path for path in found if shared[path] == max(shared.values())]
    if len(best) > 1 and len(set(map(_text, best))) > 1:
        places = listed([display_path(path.parent) for path in best])
        cause = f"is for the skill {show(name)}, and {places} each have that name."
        raise InputError.at(near, f"{cause} Give one with {option('skill')}.")
    return min(best, key=most_like_an_original)


def _text(path: Path) -> str:
    with suppress(InputError):
        if is_inside(path, project_root(path.parent)):
            return read_text(path)
    return ""
