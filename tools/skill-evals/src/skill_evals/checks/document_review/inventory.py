"""What a right review of one document reports, and what it leaves alone."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from skill_evals.checks.document_review.document import Document, Span, normal
from skill_evals.checks.document_review.issues import Issue
from skill_evals.core.formatting import show

_NOT_INSIDE_A_WORD = r"(?!(?<=[a-z0-9])[a-z0-9])"
_NEARLY_ALL = 0.8
_LINES_OF_A_PASSAGE = 4  # So many lines are a fair quote, however short the document is.


class Evidence(IntEnum):
    """How well a report matches an expected issue. The lowest value is the best match."""

    TITLE_AND_QUOTE = 0
    TITLE_AND_RANGE = 1
    QUOTE = 2


@dataclass(frozen=True)
class Anchor:
    """The passage of the document that an expected issue or a decoy is about."""

    text: str
    line: int
    span: Span


@dataclass(frozen=True)
class ExpectedIssue:
    """An issue that a correct review of the document reports. `line` is for one with no anchor."""

    anchor: Anchor | None
    id: str = ""
    title: str = ""
    required: bool = True
    severity: str = ""
    edit_expected: bool | None = None
    must_include: tuple[str, ...] = ()
    must_not_include: tuple[str, ...] = ()
    rationale: str = ""
    line: int | None = None

    def __str__(self) -> str:
        if self.line and not self.anchor:
            return f"{self.title} on line {self.line}"
        place = f"{show(self.anchor.text, 100)} on line {self.anchor.line}" if self.anchor else ""
        return f"{self.title} at {place}" if self.title and place else self.title or place


@dataclass(frozen=True)
class Decoy:
    """A correct passage that looks like an issue. A review must not report it."""

    anchor: Anchor
    reason: str
    title: str = ""


@dataclass(frozen=True)
class Inventory:
    """The answer key for one document: its expected issues and its decoys."""

    document: Document
    expected: tuple[ExpectedIssue, ...]
    decoys: tuple[Decoy, ...]

    def evidence(
        self, expected: ExpectedIssue, issue: Issue, *, on_location: bool
    ) -> Evidence | None:
        titled = has_title(issue, expected.title)
        if expected.anchor is None:
            is_in_place = expected.line is None or self._is_on_line(issue, expected.line)
            return Evidence.TITLE_AND_QUOTE if titled and is_in_place else None
        if self.quotes(issue, expected.anchor):
            return Evidence.TITLE_AND_QUOTE if titled or on_location else Evidence.QUOTE
        covers = self.points_at(issue, expected.anchor)
        return Evidence.TITLE_AND_RANGE if covers and (titled or on_location) else None

    def quotes(self, issue: Issue, anchor: Anchor) -> bool:
        """Whether the report quotes the anchor. Quoting the whole document does not count."""
        quoting = list(filter(self._pattern(anchor).search, issue.said))
        if any(not self._has_it_all(text) for text in quoting):
            return True
        return self._is_placed_on(issue, anchor) and not self._has_it_all(normal(issue.quote))

    def _pattern(self, anchor: Anchor) -> re.Pattern[str]:
        """The anchor "5 mg" is not in "25 mg", unless it is part of a word in the document too."""
        wanted = re.escape(normal(anchor.text))
        if any(map(self.document.splits_a_word, anchor.span)):
            return re.compile(wanted)
        return re.compile(_NOT_INSIDE_A_WORD + wanted + _NOT_INSIDE_A_WORD)

    def _is_on_line(self, issue: Issue, line: int) -> bool:
        is_quoted = any(
            self.document.touches(s, range(line, line + 1)) for s in self._spans_of(issue)
        )
        return is_quoted or line in (issue.lines or ())

    def _has_it_all(self, text: str) -> bool:
        """Or nearly all, as a model that copies the document often drops its start or its end."""
        if any(whole in text for whole in self._whole):
            return True
        if 2 * len(text) < len(self.document.text):
            return False
        copied = sum(line in text for line in self._lines_of_prose)
        return copied >= max(_LINES_OF_A_PASSAGE + 1, _NEARLY_ALL * len(self._lines_of_prose))

    @cached_property
    def _lines_of_prose(self) -> list[str]:
        lines = (normal(line) for line in self.document.lines if not line.startswith("#"))
        return list(filter(None, lines))

    def _is_placed_on(self, issue: Issue, anchor: Anchor) -> bool:
        """As `review` places it, for a quote that has more or less markup than the anchor."""
        if len(spans := self._spans_of(issue)) != 1:
            return False
        (start, end), paragraph = spans[0], self.document.paragraph(anchor.line)
        if not all(self.document.line_at(at) in paragraph for at in (start, end - 1)):
            return False
        ours, wanted = map(self.document.as_read.of_the_source, (spans[0], anchor.span))
        return ours[0] <= wanted[0] < wanted[1] <= ours[1]

    def _is_placed_inside(self, issue: Issue, anchor: Anchor) -> bool:
        """Whether it quotes a part of the anchor, and no expected issue is in that part."""
        if len(spans := self._spans_of(issue)) != 1:
            return False
        [(start, end)] = spans
        is_expected = any(e.anchor and self.quotes(issue, e.anchor) for e in self.expected)
        return anchor.span[0] <= start < end <= anchor.span[1] and not is_expected

    def _spans_of(self, issue: Issue) -> list[Span]:
        if issue not in self._places:
            self._places[issue] = self.document.find(issue.quote, issue.lines)
        return self._places[issue]

    @cached_property
    def _places(self) -> dict[Issue, list[Span]]:
        return {}

    def points_at(self, issue: Issue, anchor: Anchor) -> bool:
        """Whether the report's lines cover the anchor, and stay within its paragraph."""
        if not issue.lines or anchor.line not in issue.lines:
            return False
        paragraph, lines = self.document.paragraph(anchor.line), self.document.lines
        before = lines[max(issue.lines[0], 1) - 1 : paragraph[0] - 1]
        return not "".join([*before, *lines[paragraph[-1] : issue.lines[-1]]]).strip()

    def flags(self, issue: Issue, decoy: Decoy) -> bool:
        quoted = any(normal(decoy.anchor.text) in text for text in issue.said)
        quoted = quoted or self._is_placed_on(issue, decoy.anchor)
        quoted = quoted or self._is_placed_inside(issue, decoy.anchor)
        if not decoy.title:
            return quoted
        on_its_line = decoy.anchor.line in (issue.lines or ())
        return has_title(issue, decoy.title) and (quoted or on_its_line)

    @cached_property
    def _whole(self) -> list[str]:
        """The texts that count as quoting the whole document.

        Headings at the top are left out, unless only a line or two would then be left.
        """
        lines = self.document.lines
        first = next((n for n, x in enumerate(lines, 1) if x.strip() and not x.startswith("#")), 1)
        paragraph = self.document.paragraph(first)
        if len(paragraph) > 2 or "".join(lines[paragraph[-1] :]).strip():
            body = "\n".join(lines[first - 1 :])
            return list(filter(None, map(normal, (body, Document(body).as_read.text))))
        return [normal(self.document.text)] if "".join(lines[: first - 1]).strip() else []


def has_title(issue: Issue, title: str) -> bool:
    whole_words = rf"(?<!\w){re.escape(normal(title))}(?!\w)"
    return not title or re.search(whole_words, normal(issue.title)) is not None
