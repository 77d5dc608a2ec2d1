"""The name that a skill has in ids, prompts and workspaces."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from skill_evals.core.errors import InputError
from skill_evals.core.files import read_text
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.suites.project import is_inside

_FOLDER_NAME = re.compile(r"\w[\w.-]{0,63}")


def skill_name(folder: Path) -> str:
    """The name of its folder or, for a repository that is one skill, the name in its frontmatter.

    The folder of a repository has another name in each worktree, and may in each clone.
    """
    file = folder / SKILL_FILE
    if os.path.lexists(f"{folder}/.git") and is_inside(file, folder.resolve()):
        with suppress(InputError):
            return _declared_name(file, read_text(file)) or folder.name
    return folder.name


@lru_cache(maxsize=8)  # Every case of a step asks.
def _declared_name(file: Path, text: str) -> str | None:
    from skill_evals.skill.frontmatter import read_frontmatter

    name = read_frontmatter(file, SkillDocument(text)).value.get("name")
    return name if isinstance(name, str) and _FOLDER_NAME.fullmatch(name) else None
