"""Puts text from cases and models into Markdown, where it must stay text."""

import re
from collections.abc import Iterable

from skill_evals.core.formatting import one_line, shorten, visible


def code(text: str) -> str:
    """The text as a code span, so that markup, links and @mentions in it have no effect."""
    text = one_line(shorten(text, 300))
    ticks = _longer_than_any_in(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text.strip() else f"`{text}`"


def cell(text: str) -> str:
    # A table takes a bar after two backslashes as a border, so those are spelled out.
    return code(text.replace("\\|", "\\u005c|")).replace("|", "\\|")


def table(heads: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    heads = list(heads)
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def block(text: str, most: int | None = 1500) -> str:
    text = visible(shorten(text, most or len(text)))
    fence = _longer_than_any_in(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _longer_than_any_in(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
