"""Finds each reported passage and edit in the document, and notes those that are not there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from skill_evals.checks.document_review.document import Document, Span, straight
from skill_evals.checks.document_review.issues import Edit, Issue
from skill_evals.core.formatting import show
from skill_evals.skill.declaration import Declaration

_WORD = re.compile(r"\S+")
_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]{12,})["\u201d]')


@dataclass(frozen=True)
class PlacedEdit:
    """A proposed edit that was found in the document, and is safe to apply."""

    span: Span
    replacement: str
    rationale: str


@dataclass
class PlacedIssue:
    """A reported issue, and its place in the document.

    If its quote was not found, `span` is None, and `line` is what the reviewer claimed, or None.
    """

    check: Declaration
    issue: Issue
    span: Span | None = None
    line: int | None = None
    changes: list[PlacedEdit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def place(document: Document, reported: Sequence[tuple[Declaration, Issue]]) -> list[PlacedIssue]:
    """Locate the issues, in the document's order. Of two edits to one place, the first is kept."""
    issues = [_located(document, check, issue) for check, issue in reported]
    issues.sort(key=lambda placed: (placed.line or 0, placed.span or (0, 0)))
    taken: list[PlacedEdit] = []
    for placed in issues:
        for edit in placed.issue.edits:
            if isinstance(change := _change(document, placed, edit, taken), str):
                placed.notes.append(f"Dropped an edit of {show(edit.original_text, 60)}: {change}.")
            else:
                placed.changes.append(change)
                taken.append(change)
    return issues


def _located(document: Document, check: Declaration, issue: Issue) -> PlacedIssue:
    for quote in _quotes(issue):
        if len(spans := document.find(quote, issue.lines)) == 1:
            return PlacedIssue(check, issue, spans[0], document.line_at(spans[0][0]))
    line = issue.lines[0] if issue.lines and 1 <= issue.lines[0] <= len(document.lines) else None
    notes = []
    if issue.quote:
        several = document.find(issue.quote, issue.lines)
        notes.append(f"Its quote is {'ambiguous' if several else 'not in the document'}.")
    return PlacedIssue(check, issue, None, line, notes=notes)


def _quotes(issue: Issue) -> Iterator[str]:
    yield issue.quote
    yield from (edit.original_text for edit in issue.edits)
    yield from _QUOTED.findall(f"{issue.description}\n{issue.long_description}")


def _change(
    document: Document, placed: PlacedIssue, edit: Edit, taken: Sequence[PlacedEdit]
) -> PlacedEdit | str:
    if not placed.check.propose_edits:
        return "this check does not propose edits"
    spans = document.find(edit.original_text, placed.issue.lines)
    if len(spans) != 1:
        return f"it stands in {len(spans)} places" if spans else "it is not in the document"
    if doubt := _why_unsafe(document, spans[0], edit):
        return doubt
    (start, end), replacement = _narrowed(document, spans[0], edit)
    if any(start < other.span[1] and other.span[0] < end for other in taken):
        return "another edit changes the same text"
    if "\r\n" in document.text:
        replacement = replacement.replace("\n", "\r\n")
    if replacement == document.text[start:end]:
        return "it changes nothing"
    return PlacedEdit((start, end), replacement, edit.rationale)


def _why_unsafe(document: Document, span: Span, edit: Edit) -> str | None:
    """Why this match is too inexact to edit by, if it is."""
    if straight(document.text[span[0] : span[1]]) != straight(edit.original_text):
        return "the document has it in another letter case"
    if any(map(document.splits_a_word, span)):
        return "it is only part of a word"
    first, last = map(document.line_at, (span[0], span[1] - 1))
    if last not in document.paragraph(first) and "\n" not in edit.original_text.strip():
        return "it runs across paragraphs"
    return None


def _narrowed(document: Document, span: Span, edit: Edit) -> tuple[Span, str]:
    """Words at either end that stay the same keep the document's own quotes and line breaks."""
    old = [word.span() for word in _WORD.finditer(document.text, *span)]
    replacement = edit.replacement_text.replace("\r\n", "\n")
    quoted, new = edit.original_text.split(), list(_WORD.finditer(replacement))
    if not new:
        spaced = document.text[span[1] : span[1] + 1] == " " == document.text[span[0] - 1 : span[0]]
        return (span[0], span[1] + 1 if spaced else span[1]), ""
    if quoted == [word[0] for word in new]:  # Only its white space differs.
        return span, replacement.strip()
    for end in (0, -1):
        while len(old) > 1 < len(new) and quoted[end] == new[end][0]:
            del old[end], quoted[end], new[end]
    return (old[0][0], old[-1][1]), replacement[new[0].start() : new[-1].end()]
