"""The long texts of a page, each stored once."""

import json
from typing import Any

from skill_evals.core.formatting import visible


def readable(text: str) -> str:
    """With plain line breaks, and with other control characters spelt out."""
    return visible(text.replace("\r\n", "\n"))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


class Texts:
    """Gives each distinct text a number. Trials share prompts, and the skills that they load."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def all(self) -> list[str]:
        return list(map(readable, self._numbers))
