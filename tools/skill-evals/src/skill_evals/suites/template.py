"""Builds a case's user prompt from its report and the step's template."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skill_evals.core.errors import Problem
from skill_evals.core.text import show

_BRACES = re.compile(r"\{\{|\}\}|\{(?P<slot>report|corpus|roster)\}|(?P<stray>\{\w*\}|[{}])")


def template_problems(path: Path, template: str) -> Iterator[Problem]:
    for number, line in enumerate(template.split("\n"), 1):
        if stray := next((found[0] for found in _BRACES.finditer(line) if found["stray"]), None):
            advice = "The slots are {report}, {corpus} and {roster}; write {{ and }} for braces."
            yield Problem(path, f"{show(stray)} is not a slot. {advice}", number)
    if not any(found["slot"] == "report" for found in _BRACES.finditer(template)):
        yield Problem(
            path, "has no {report} slot, so no case's input would reach the model. Add it."
        )


def user_prompt(
    template: str | None,
    report: str,
    corpus: list[dict[str, Any]] | None,
    roster: dict[str, Any] | None,
) -> str:
    slots = {"report": report, "corpus": _corpus(corpus or []), "roster": _roster(roster or {})}
    if template is None:
        template = (
            ("## Corpus\n\n{corpus}\n" if corpus is not None else "")
            + ("## Roster\n\n{roster}\n\n" if roster is not None else "")
            + ("## Report\n\n" if corpus is not None or roster is not None else "")
            + "{report}\n\nReply with JSON only."
        )
        slots["report"] = report.rstrip()
    return _BRACES.sub(lambda found: slots.get(found["slot"], found[0][0]), template)


def _corpus(items: list[dict[str, Any]]) -> str:
    return "\n".join(f"#{i['number']} | {i['title']!r}\nBody: {i['body']}\n" for i in items)


def _roster(entries: dict[str, Any]) -> str:
    lines = [f"#{key}: {value}" for key, value in entries.items() if key != "$schema"]
    return "\n".join(lines) or "(none)"
