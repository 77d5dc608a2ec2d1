"""The two parts of a skill that can be improved, and how a new text takes the place of one."""

import difflib
import json
from enum import StrEnum
from pathlib import Path

import yaml

from skill_evals.core.case import Case
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.skill.frontmatter import read_frontmatter
from skill_evals.skill.listing import listing_of


class Part(StrEnum):
    """The description decides whether a skill loads, and the body what is done then."""

    BODY = "body"
    DESCRIPTION = "description"

    def is_tested_by(self, case: Case) -> bool:
        is_a_trigger = case.input.should_trigger is not None
        return case.input.calls_a_model and is_a_trigger == (self is Part.DESCRIPTION)

    def of(self, document: SkillDocument) -> str:
        return document.body if self is Part.BODY else listing_of(document.text).description

    def replaced(self, document: SkillDocument, text: str) -> str:
        """The whole SKILL.md, in which all else stays as it is."""
        if text == self.of(document):
            return document.text
        if self is Part.BODY:
            return "\n".join([*document.lines[: document.span(None).start], text, ""])
        return _with_description(document, text)


def _with_description(document: SkillDocument, text: str) -> str:
    frontmatter = read_frontmatter(Path(SKILL_FILE), document)
    assert frontmatter.root is not None
    key, value = next(pair for pair in frontmatter.root.value if pair[0].value == "description")
    # A block of text ends at the start of the next line.
    last = value.end_mark.line - (value.end_mark.column == 0)
    start, end = (frontmatter.first_line - 1 + line for line in (key.start_mark.line, last))
    line = f"{' ' * key.start_mark.column}description: {_as_a_scalar(text)}"
    return "\n".join([*document.lines[:start], line, *document.lines[end + 1 :]])


def _as_a_scalar(text: str) -> str:
    """In quotes only where YAML needs them."""
    is_plain = yaml.safe_dump(text, width=float("inf"), allow_unicode=True).startswith(text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def as_saved(saved: str, edited: str) -> str:
    """The edited text with the byte-order mark and the line endings of the file as it is saved."""
    mark = "\ufeff" if saved.startswith("\ufeff") else ""
    lines = saved.removeprefix(mark).split("\n")
    ending = "\r" if lines[0].endswith("\r") else ""
    new = edited.split("\n")
    matcher = difflib.SequenceMatcher(None, [line.removesuffix("\r") for line in lines], new)
    result = [f"{line}{ending}" for line in new[:-1]] + new[-1:]
    lines[-1] += ending  # It had none, and may no longer be the last.
    for old_start, new_start, size in matcher.get_matching_blocks():
        result[new_start : new_start + size] = lines[old_start : old_start + size]
    result[-1] = new[-1]
    return mark + "\n".join(result)
