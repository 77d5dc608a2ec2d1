"""A SKILL.md file as frontmatter, a body, and the sections that its headings open."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skill_evals.core.formatting import show

SKILL_FILE = "SKILL.md"
NAME_RULE = "1 to 64 lowercase letters, digits and single hyphens, with no hyphen at either end"

_HEADING = re.compile(r" {0,3}(?P<marks>#{1,6})(?:[ \t]|$)")
_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d+[.)])\s+)?(?P<marks>`{3,}+(?!.*`)|~{3,})")


def is_valid_name(name: str) -> bool:
    parts = name.split("-")
    return len(name) <= 64 and name == name.lower() and all(map(str.isalnum, parts))


class HeadingError(LookupError):
    """The wanted heading does not pick out exactly one section."""


@dataclass(frozen=True)
class Heading:
    """A Markdown heading. `index` is that of its line in the file, counted from 0."""

    text: str
    level: int
    index: int


@dataclass(frozen=True)
class SkillDocument:
    """The text of a SKILL.md file, with access to its body and its sections."""

    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def body_start(self) -> int:
        """The index of the first line after the frontmatter."""
        first = next((index for index, line in enumerate(self.lines) if line.strip()), 0)
        rules = (index for index, line in enumerate(self.lines) if line.rstrip() == "---")
        return next(rules, -1) + 1 if next(rules, None) == first else 0

    @cached_property
    def body(self) -> str:
        return "\n".join(self.lines[self.body_start :]).strip()

    @cached_property
    def headings(self) -> list[Heading]:
        """The body's headings. They are found line by line, as a full Markdown parse is slow."""
        return [
            Heading(line.strip(), len(found["marks"]), index)
            for index, line in self.unfenced_lines()
            if (found := _HEADING.match(line))
        ]

    def unfenced_lines(self) -> Iterator[tuple[int, str]]:
        """The body's lines outside code fences, each with its index in the file."""
        closer = None
        for index, line in enumerate(self.lines[self.body_start :], self.body_start):
            if closer:
                closer = None if closer.fullmatch(line) else closer
            elif opener := _FENCE.match(line):
                margin = opener.start("marks") + 3
                closer = re.compile(rf"\s{{0,{margin}}}{opener['marks']}+\s*")
            else:
                yield index, line

    def part(self, heading: str | None) -> str:
        return self.body if heading is None else self.section(heading)

    def section(self, heading: str) -> str:
        span = self.span(heading)
        return "\n".join(self.lines[span.start : span.stop]).rstrip()

    def span(self, heading: str | None) -> range:
        """The lines from a heading to the next one of the same or a higher level, or the body's."""
        end = len(self.lines)
        if heading is None:
            written = (index for index in range(self.body_start, end) if self.lines[index].strip())
            return range(next(written, end), end)
        first = self._find(heading.strip())
        later = (h.index for h in self.headings if h.index > first.index and h.level <= first.level)
        return range(first.index, next(later, end))

    def _find(self, wanted: str) -> Heading:
        found = [heading for heading in self.headings if heading.text == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            lines = " and ".join(str(heading.index + 1) for heading in found)
            raise HeadingError(f"has the heading {show(wanted)} on lines {lines}. Rename one.")
        known = [heading.text for heading in self.headings]
        nearest = ", ".join(map(show, difflib.get_close_matches(wanted, known, cutoff=0)))
        advice = f"The nearest are {nearest}." if known else "It has no headings at all."
        raise HeadingError(f"has no heading {show(wanted)}. {advice}")
