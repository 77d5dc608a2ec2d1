"""Finds each reported passage and edit in the document. A place is never guessed at."""

import re
from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import Edit, Issue
from skill_evals.core.formatting import show
from skill_evals.core.hashing import digest
from skill_evals.review.editing import UnsafeEditError, change_for
from skill_evals.skill.declaration import Declaration

_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]{12,})["\u201d]')


@dataclass(frozen=True)
class PlacedEdit:
    """A proposed edit that was found in the document, and is safe to apply."""

    span: Span
    replacement: str
    edit: Edit

    @property
    def id(self) -> str:
        return f"edit-{digest([self.span, self.replacement])[:10]}"


@dataclass(frozen=True)
class DroppedEdit:
    """A proposed edit that is in no patch. It is still shown, since a person can make it."""

    edit: Edit
    why: str

    def __str__(self) -> str:
        old, new = show(self.edit.original_text, 60), show(self.edit.replacement_text)
        return f"Dropped an edit of {old} to {new}: {self.why}."


@dataclass
class PlacedIssue:
    """A reported issue, and its place in the document.

    If its quote is missing or ambiguous it has no `span` and no `line`, and `why_unplaced` says
    which. One that quotes nothing has only the line that the reviewer gave, if any.
    """

    check: Declaration
    issue: Issue
    span: Span | None = None
    line: int | None = None
    why_unplaced: str = ""
    changes: list[PlacedEdit] = field(default_factory=list)
    dropped: list[DroppedEdit] = field(default_factory=list)

    @property
    def id(self) -> str:
        """Unlike its number, this stays the same while other checks add their issues."""
        return f"issue-{digest([self.check.type, asdict(self.issue)])[:10]}"

    @property
    def notes(self) -> list[str]:
        return [*filter(None, [self.why_unplaced]), *map(str, self.dropped)]


def place(document: Document, reported: Sequence[tuple[Declaration, Issue]]) -> list[PlacedIssue]:
    """In the document's order, and then those with no place. Of two clashing edits, one stays."""
    issues = [_located(document, check, issue) for check, issue in reported]
    issues.sort(key=lambda placed: (placed.line is None, placed.line or 0, placed.span or (0, 0)))
    taken: list[Span] = []
    for placed in issues:
        for edit in placed.issue.edits:
            try:
                placed.changes.append(change := _change(document, placed, edit, taken))
                insort(taken, change.span)
            except UnsafeEditError as error:
                placed.dropped.append(DroppedEdit(edit, str(error)))
    return issues


def _located(document: Document, check: Declaration, issue: Issue) -> PlacedIssue:
    if issue.quote.strip():
        spans = document.find(issue.quote, issue.lines)
        if len(spans) != 1:
            why = f"ambiguous: it stands in {len(spans)} places" if spans else "not in the document"
            return PlacedIssue(check, issue, why_unplaced=f"Its quote is {why}.")
        return PlacedIssue(check, issue, spans[0], document.line_at(spans[0][0]))
    # Other phrases may be examples, or from elsewhere, so they count only on the issue's own lines.
    originals = [edit.original_text for edit in issue.edits]
    for phrase in (*originals, *_QUOTED.findall(f"{issue.description}\n{issue.long_description}")):
        spans = document.find(phrase, issue.lines)
        if len(spans) == 1 and (not issue.lines or document.touches(spans[0], issue.lines)):
            return PlacedIssue(check, issue, spans[0], document.line_at(spans[0][0]))
    if issue.lines and 1 <= issue.lines[0] <= len(document.lines):
        return PlacedIssue(check, issue, line=issue.lines[0])
    return PlacedIssue(check, issue)


def _change(
    document: Document, placed: PlacedIssue, edit: Edit, taken: Sequence[Span]
) -> PlacedEdit:
    """`taken` has the spans of the edits so far, in order."""
    if not placed.check.propose_edits:
        raise UnsafeEditError("this check does not propose edits")
    places = document.places(edit.original_text, placed.issue.lines, placed.span)
    if len(places) != 1:
        why = f"it stands in {len(places)} places" if places else "it is not in the document"
        raise UnsafeEditError(why)
    if not _is_where_the_issue_is(document, placed, places[0].span):
        raise UnsafeEditError("it is not where its issue is")
    (start, end), replacement = change_for(document, places[0], edit)
    before = bisect_left(taken, (end,))
    if before and taken[before - 1][1] > start:
        raise UnsafeEditError("another edit changes the same text")
    if replacement == document.text[start:end]:
        raise UnsafeEditError("it changes nothing")
    return PlacedEdit((start, end), replacement, edit)


def _is_where_the_issue_is(document: Document, placed: PlacedIssue, span: Span) -> bool:
    """An issue may have edits elsewhere too, as for one term in many places. But then its own
    passage must be known, or a like phrase could be taken for it.
    """
    lines = placed.issue.lines
    return bool(placed.span) or not lines or document.touches(span, lines)
