"""A copy of a Word file, with each issue as a comment on its exact words."""

import io
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import docx
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.text.run import Run

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.search import TextIndex
from skill_evals.core.formatting import visible
from skill_evals.review.placing import PlacedIssue

AUTHOR = "skill-eval"
_TEXT, _RUN, _PARAGRAPH, _STYLE = map(qn, ("w:t", "w:r", "w:p", "w:rPr"))
_PICTURE = qn("w:drawing")
_AS_TEXT = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:noBreakHyphen"): "\u2011"}
_MARKS = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:txbxContent"))


@dataclass
class _Letters:
    """The file's text, and for each letter the element that a comment on it starts or ends at.

    Only a letter in the body has an offset there. One in a note has the note's mark.
    """

    letters: list[str] = field(default_factory=list)
    places: list[tuple[Any, int | None]] = field(default_factory=list)

    def add(self, text: str, element: Any, *, is_its_own: bool = False) -> None:
        self.letters += text
        self.places += [(element, at if is_its_own else None) for at in range(len(text))]


def commented_copy(path: Path, document: Document, issues: list[PlacedIssue]) -> bytes:
    file = docx.Document(str(path))
    letters = _letters_of(file)
    ours, theirs = TextIndex("".join(letters.letters)), TextIndex(document.as_read.text)
    spans = [_span_in_the_file(document, placed, theirs, ours) for placed in issues]
    runs = _cut_runs(letters, [span for span in spans if span])
    start = next(file.element.body.iter(_RUN), None)
    for placed, span in zip(issues, spans, strict=True):
        ends = (runs[span[0]], runs[span[1] - 1]) if span else (start, start)
        is_on_its_words = span is not None and letters.places[span[0]][0].tag == _TEXT
        text = visible("\n".join(_comment(placed, span is not None, is_on_its_words)))
        file.add_comment([Run(each, file) for each in ends], text, AUTHOR, "SE")  # type: ignore[arg-type]
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _comment(placed: PlacedIssue, is_placed: bool, is_on_its_words: bool) -> Iterator[str]:
    issue = placed.issue
    severity = f", {issue.severity}" if issue.severity else ""
    yield f"{issue.title} ({placed.check.title}{severity})"
    if not is_placed:
        yield "This comment has no sure place, and so stands at the start."
    if issue.quote and not is_on_its_words:
        yield f"\u201c{issue.quote}\u201d"
    yield from filter(None, (issue.description, issue.long_description, issue.suggested_action))
    for edit in issue.edits:
        yield f"Replace \u201c{edit.original_text}\u201d with \u201c{edit.replacement_text}\u201d."
    yield from (f"Source: {each}" for each in issue.citations)


def _letters_of(file: Any) -> _Letters:
    """In the order of the converted text, where the notes come last."""
    letters, marks = _Letters(), []
    for element in _in_reading_order(file.element.body):
        if element.tag == _TEXT:
            letters.add(element.text or "", element, is_its_own=True)
        elif element.tag in _MARKS:
            marks.append(element)
            letters.add(f"[{len(marks)}]", element)
        elif element.tag == _PICTURE:  # The converted text has its description.
            said: Any = next(element.iter(qn("wp:docPr")), {})
            letters.add(said.get("descr", "").strip() or said.get("title", ""), element)
        else:
            letters.add(_AS_TEXT.get(element.tag, "\n"), element)
    notes: dict[tuple[str, str], Any] = {}
    for relation in file.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in _MARKS.values():
            own = parse_xml(relation.target_part.blob)
            notes |= {(kind, note.get(qn("w:id"))): note for note in own}
    # LibreOffice cannot open a file with a comment inside a note, so it goes on the note's mark.
    for mark in marks:
        note = notes.get((_MARKS[mark.tag], mark.get(qn("w:id"))), ())
        for element in _in_reading_order(note):
            letters.add(element.text or "" if element.tag == _TEXT else " ", mark)
    return letters


def _in_reading_order(parent: Any) -> Iterator[Any]:
    for element in parent:
        if element.tag in (_TEXT, _PICTURE, *_AS_TEXT, *_MARKS):
            yield element
        elif element.tag not in _UNSEEN:
            yield from _in_reading_order(element)
            if element.tag == _PARAGRAPH:
                yield element


def _span_in_the_file(
    document: Document, placed: PlacedIssue, converted: TextIndex, file: TextIndex
) -> Span | None:
    """Words that stand several times are told apart by counting, if both texts have as many."""
    span = placed.span
    if span is None and placed.line:
        span = document.span_of_lines(placed.line, placed.line)
    if span is None:
        return None
    start, end = document.as_read.of_the_source(span)
    words = document.as_read.text[start:end]
    known, found = list(converted.find(words)), list(file.find(words))
    if not found or len(found) != len(known):
        return None
    return found[sum(at < start for at, _ in known)]


def _cut_runs(letters: _Letters, spans: list[Span]) -> dict[int, Any]:
    """A comment is on whole runs. Cuts them, and gives the run of each first and last letter."""
    for at in sorted(
        {at for span in spans for at in span if at < len(letters.places)}, reverse=True
    ):
        element, offset = letters.places[at]
        if offset:  # From the end backwards, so that the letters before it keep their offsets.
            rest = OxmlElement("w:t")
            element.text, rest.text = element.text[:offset], element.text[offset:]
            for each in (element, rest):
                each.set(qn("xml:space"), "preserve")
            element.addnext(rest)
            letters.places[at : at + len(rest.text)] = [(rest, n) for n in range(len(rest.text))]
    ends = {at: letters.places[at][0] for start, end in spans for at in (start, end - 1)}
    for element in ends.values():
        _give_each_child_a_run(element.getparent())
    return {at: element.getparent() for at, element in ends.items()}


def _give_each_child_a_run(run: Any) -> None:
    style = run.find(_STYLE)
    for child in reversed([each for each in run if each.tag != _STYLE][1:]):
        own = OxmlElement("w:r")
        own.extend([child] if style is None else [deepcopy(style), child])
        run.addnext(own)
