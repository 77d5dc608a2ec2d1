"""Finds each reported passage and edit in the document. What is not there is never shown as if."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from skill_evals.checks.findings.document import Document, Span
from skill_evals.checks.findings.issues import Edit, Issue
from skill_evals.core.text import show
from skill_evals.skill.declaration import Declaration

_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]{12,})["\u201d]')


@dataclass(frozen=True)
class Change:
    span: Span
    replacement: str
    rationale: str


@dataclass
class Remark:
    """With no `span`, `line` is the reviewer's own word, or None."""

    check: Declaration
    issue: Issue
    span: Span | None = None
    line: int | None = None
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def place(document: Document, reported: Sequence[tuple[Declaration, Issue]]) -> list[Remark]:
    """In the document's order. Of two edits to one place, the first is kept."""
    remarks = [_located(document, check, issue) for check, issue in reported]
    remarks.sort(key=lambda remark: (remark.line or 0, remark.span or (0, 0)))
    taken: list[Change] = []
    for remark in remarks:
        for edit in remark.issue.edits:
            if isinstance(change := _change(document, remark, edit, taken), str):
                remark.notes.append(f"Dropped an edit of {show(edit.original_text, 60)}: {change}.")
            else:
                remark.changes.append(change)
                taken.append(change)
    return remarks


def _located(document: Document, check: Declaration, issue: Issue) -> Remark:
    for quote in _quotes(issue):
        if len(spans := document.find(quote, issue.lines)) == 1:
            return Remark(check, issue, spans[0], document.line_at(spans[0][0]))
    line = issue.lines[0] if issue.lines and 1 <= issue.lines[0] <= len(document.lines) else None
    notes = []
    if issue.quote:
        several = document.find(issue.quote, issue.lines)
        notes.append(f"Its quote is {'ambiguous' if several else 'not in the document'}.")
    return Remark(check, issue, None, line, notes=notes)


def _quotes(issue: Issue) -> Iterator[str]:
    yield issue.quote
    yield from (edit.original_text for edit in issue.edits)
    yield from _QUOTED.findall(f"{issue.description}\n{issue.long_description}")


def _change(
    document: Document, remark: Remark, edit: Edit, taken: Sequence[Change]
) -> Change | str:
    if not remark.check.propose_edits:
        return "this check does not propose edits"
    spans = document.find(edit.original_text, remark.issue.lines)
    if len(spans) != 1:
        return f"it stands in {len(spans)} places" if spans else "it is not in the document"
    (start, end), replacement = spans[0], edit.replacement_text.replace("\r\n", "\n")
    # The quote was found without the white space around it, so that stays as it is.
    if edit.original_text[:1].isspace():
        replacement = replacement.lstrip()
    if edit.original_text[-1:].isspace():
        replacement = replacement.rstrip()
    if any(start < other.span[1] and other.span[0] < end for other in taken):
        return "another edit changes the same text"
    if "\r\n" in document.text:
        replacement = replacement.replace("\n", "\r\n")
    if replacement == document.text[start:end]:
        return "it changes nothing"
    return Change((start, end), replacement, edit.rationale)
