"""The long texts of a page, each stored once."""

import json
from textwrap import indent
from typing import Any

from skill_evals.core.formatting import visible


def readable(text: str) -> str:
    """With plain line breaks, and with other control characters spelt out."""
    return visible(text.replace("\r\n", "\n"))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def as_outline(value: Any) -> str:
    """For a person to read. Unlike in JSON, a text inside it keeps its line breaks and quotes."""
    if isinstance(value, dict) and value:
        pairs = ((key, as_outline(each)) for key, each in value.items())
        return "\n".join(
            f"{key}:\n{indent(text, '    ')}" if "\n" in text else f"{key}: {text}"
            for key, text in pairs
        )
    if isinstance(value, list) and value:
        return "\n".join(f"- {indent(as_outline(each), '  ').lstrip()}" for each in value)
    return as_text(value).rstrip("\n")


class Texts:
    """Gives each distinct text a number. Trials share prompts, and the skills that they load."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def all(self) -> list[str]:
        return list(map(readable, self._numbers))
