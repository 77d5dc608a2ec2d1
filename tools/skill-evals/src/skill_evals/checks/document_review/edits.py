"""Tests whether a report's edits fix the expected issue without damaging the text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from skill_evals.checks.document_review.document import Document, Span, normal, straight
from skill_evals.checks.document_review.inventory import ExpectedIssue
from skill_evals.checks.document_review.issues import Edit, Issue
from skill_evals.core.formatting import listed, show

_DETAIL = re.compile(r"\[[\^@][^\]]+\]|\([A-Z][^()]*\b\d{4}[a-z]?\)|\d+(?:[.,]\d+)*|[¹²³⁰-⁹†‡]+")
_STRANDED = re.compile(r"(?:^|\s)[,;:.!?](?=\s|$)|[,;:]\s*[,;:.!?]|(?<!\.)\.[.,](?!\.)|\(\s*\)")


@dataclass(frozen=True)
class MetricTest:
    """One pass or fail that counts towards a metric. `fault` is empty for a pass."""

    metric: str
    fault: str = ""


def own_edits(
    document: Document, expected: ExpectedIssue, issue: Issue, *, shared: bool
) -> list[Edit]:
    """The report's edits that belong to this expected issue. One report may cover several."""
    if not shared or expected.anchor is None:
        return list(issue.edits)
    places = {edit: document.find(edit.original_text, issue.lines) for edit in issue.edits}
    anchor = expected.anchor.span
    return [e for e, spans in places.items() if not spans or any(_meet(s, anchor) for s in spans)]


def edit_tests(
    document: Document, expected: ExpectedIssue, edits: Sequence[Edit]
) -> list[MetricTest]:
    has_phrases = bool(expected.must_include or expected.must_not_include)
    wanted = True if expected.edit_expected is None and has_phrases else expected.edit_expected
    if wanted:  # One that changes nothing is no edit.
        edits = [edit for edit in edits if edit.replacement_text != edit.original_text]
    tests = []
    if wanted is not None:
        fault = "it has no edit" if wanted else "it has an edit, where none is safe"
        tests.append(MetricTest("edit_presence", "" if wanted == bool(edits) else fault))
    if not edits or not wanted:
        return tests
    if isinstance(placed := _place(document, expected, edits), str):
        metrics = ["edit_on_line", "edit_phrases"] if has_phrases else ["edit_on_line"]
        return tests + [MetricTest(metric, placed) for metric in metrics]
    before, after = _sentences(document, expected, placed)
    lost = [d for d in _DETAIL.findall(before) if d not in _DETAIL.findall(after)]
    lost = [d for d in lost if not any(d in phrase for phrase in expected.must_not_include)]
    stranded = len(_STRANDED.findall(after)) > len(_STRANDED.findall(before))
    tests.append(MetricTest("edit_on_line"))
    if has_phrases:
        tests.append(MetricTest("edit_phrases", _phrase_fault(expected, before, after)))
    tests.append(MetricTest("edit_keeps_details", f"its edit loses {listed(lost)}" if lost else ""))
    fault = f"its edit leaves stray punctuation: {show(after)}" if stranded else ""
    return [*tests, MetricTest("edit_punctuation", fault)]


def is_met_unedited(document: Document, expected: ExpectedIssue) -> bool:
    if expected.anchor is None or not (expected.must_include or expected.must_not_include):
        return False
    sentence, _ = _sentences(document, expected, [])
    return not _phrase_fault(expected, sentence, sentence)


def _place(
    document: Document, expected: ExpectedIssue, edits: Sequence[Edit]
) -> list[tuple[Span, str]] | str:
    anchor, placed = expected.anchor, set()
    for edit in edits:
        lines = range(anchor.line, anchor.line + 1) if anchor else None
        spans = document.find(edit.original_text, lines)
        if anchor:
            line = document.span_of_lines(anchor.line, anchor.line)
            spans = [span for span in spans if _meet(span, line)]
            spans = [span for span in spans if _meet(span, anchor.span)] or spans
        if len(spans) != 1:
            where = "more than once" if spans else "nowhere"
            return f"its edit quotes {show(edit.original_text, 80)}, found {where} on its line"
        placed.add((spans[0], edit.replacement_text))
    ordered = sorted(placed)
    overlap = any(_meet(a, b) for (a, _), (b, _) in pairwise(ordered))
    return "its edits overlap" if overlap else ordered


def _sentences(
    document: Document, expected: ExpectedIssue, placed: Sequence[tuple[Span, str]]
) -> tuple[str, str]:
    """The sentences that the edits touch, before and after editing."""
    spans = [span for span, _ in placed] + ([expected.anchor.span] if expected.anchor else [])
    start, end = document.sentences_around((min(a for a, _ in spans), max(b for _, b in spans)))
    before = after = document.text[start:end]
    for (first, last), replacement in reversed(placed):
        after = after[: first - start] + replacement + after[last - start :]
    return before.strip(), after.strip()


def _phrase_fault(expected: ExpectedIssue, before: str, after: str) -> str:
    """Letter case counts for a phrase that differs from the unedited text in nothing else."""
    for phrase in expected.must_include:
        prepare = straight if normal(phrase) in normal(before) else normal
        if prepare(phrase) not in prepare(after):
            return f"the edited sentence lacks {show(phrase)}: {show(after)}"
    for phrase in expected.must_not_include:
        recased = any(normal(phrase) in normal(wanted) for wanted in expected.must_include)
        prepare = straight if recased else normal
        if prepare(phrase) in prepare(after):
            return f"the edited sentence has {show(phrase)}: {show(after)}"
    return ""


def _meet(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
