"""What a client reads of a skill to offer it: its name, its purpose, and who may load it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from skill_evals.core.case import SkillListing
from skill_evals.core.errors import InputError
from skill_evals.skill.document import SKILL_FILE, SkillDocument


def listing_of(text: str) -> SkillListing:
    """From the text of a SKILL.md. What is missing or broken there is empty."""
    keys = frontmatter_of(text)
    user_only = str(keys.get("disable-model-invocation")).lower() == "true"
    return SkillListing(_words(keys.get("description")), _words(keys.get("when_to_use")), user_only)


def names_of(folder: str, text: str) -> tuple[str, ...]:
    """The frontmatter's name, and then the folder's. Clients differ in which they use."""
    return tuple(dict.fromkeys(filter(None, (_words(frontmatter_of(text).get("name")), folder))))


@lru_cache(maxsize=512)
def frontmatter_of(text: str) -> dict[str, Any]:
    from skill_evals.skill.frontmatter import read_frontmatter

    try:
        return dict(read_frontmatter(Path(SKILL_FILE), SkillDocument(text)).value)
    except InputError:
        return {}


def _words(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""
