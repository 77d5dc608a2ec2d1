"""A copy of a Word file, with each issue as a comment on its exact words."""

import io
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import docx
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.text.run import Run

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.search import TextIndex
from skill_evals.core.formatting import visible
from skill_evals.documents.word_xml import is_hidden, outside_fields
from skill_evals.review.placing import PlacedIssue
from skill_evals.review.results import Review

AUTHOR = "skill-eval"
_TEXT, _RUN, _PARAGRAPH, _STYLE = map(qn, ("w:t", "w:r", "w:p", "w:rPr"))
_PICTURE = qn("w:drawing")
_SHAPES = (
    qn("w:pict"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent",
)
_OLD_SHAPE_TEXT = "{urn:schemas-microsoft-com:vml}textbox"  # Word saves each box in this form too.
_AS_TEXT = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:noBreakHyphen"): "-", qn("w:softHyphen"): ""}
_MARKS = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), qn("w:pPr"))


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


@dataclass(frozen=True)
class CommentedCopy:
    """The file, and how many of its comments stand at the start for want of a sure place."""

    data: bytes
    unplaced: int


def commented_copy(review: Review) -> CommentedCopy:
    file, document = docx.Document(str(review.path)), review.document
    letters = _letters_of(file)
    ours, theirs = TextIndex("".join(letters.letters)), TextIndex(document.as_read.text)
    spans = [_span_in_the_file(document, placed, theirs, ours) for placed in review.issues]
    runs = _cut_runs(letters, [span for span in spans if span])
    start = next(file.element.body.iter(_RUN))

    def add(lines: Iterable[str], first: Any, last: Any) -> None:
        ends = (outside_fields(first, after=False), outside_fields(last, after=True))
        text = visible("\n".join(lines))
        file.add_comment([Run(each, file.part) for each in ends], text, AUTHOR, "SE")

    if gaps := list(_gaps_in(review)):  # Or whoever gets the copy would take it for a whole review.
        add(gaps, start, start)
    for placed, span in zip(review.issues, spans, strict=True):
        if span:
            is_on_its_words = letters.places[span[0]][0].tag == _TEXT
            add(_comment(placed, True, is_on_its_words), runs[span[0]], runs[span[1] - 1])
        else:
            add(_comment(placed, False, False), start, start)
    file.save(saved := io.BytesIO())
    return CommentedCopy(saved.getvalue(), spans.count(None))


def _gaps_in(review: Review) -> Iterator[str]:
    for check in review.checks:
        if check.type in review.errors:
            yield f"This review is incomplete: {check.title} gave no result."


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
    letters, marks, boxes = _Letters(), [], []
    for element in _in_reading_order(file.element.body):
        if element.tag == _TEXT:
            letters.add(element.text or "", element, is_its_own=True)
        elif element.tag in _MARKS:
            marks.append(element)
            letters.add(f"[{len(marks)}]", element)
        elif element.tag == _PICTURE:  # The converted text has its description.
            said: Any = next(element.iter(qn("wp:docPr")), {})
            letters.add(said.get("descr", "").strip() or said.get("title", ""), element)
        elif element.tag in _SHAPES:
            boxes.append(element)
        else:
            letters.add(_AS_TEXT.get(element.tag, "\n"), element)
        while boxes and element.tag == _PARAGRAPH:  # A text box comes after its paragraph.
            shape = boxes.pop(0)
            for box in shape.iterfind(f".//{_OLD_SHAPE_TEXT}/{qn('w:txbxContent')}"):
                _add_all_of(box, shape, letters)
    _add_notes(file, marks, letters)
    return letters


def _add_notes(file: Any, marks: list[Any], letters: _Letters) -> None:
    notes: dict[tuple[str, str], Any] = {}
    for relation in file.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in _MARKS.values():
            own = parse_xml(relation.target_part.blob)
            notes |= {(kind, note.get(qn("w:id"))): note for note in own}
    # LibreOffice cannot open a file with a comment inside a note, so it goes on the note's mark.
    for mark in marks:
        _add_all_of(notes.get((_MARKS[mark.tag], mark.get(qn("w:id"))), ()), mark, letters)


def _add_all_of(part: Any, stand_in: Any, letters: _Letters) -> None:
    for element in _in_reading_order(part):
        text = element.text if element.tag == _TEXT else _AS_TEXT.get(element.tag, " ")
        letters.add(text or "", stand_in)


def _in_reading_order(parent: Any) -> Iterator[Any]:
    for element in parent:
        if element.tag in (_TEXT, _PICTURE, *_SHAPES, *_AS_TEXT, *_MARKS):
            yield element
        elif element.tag not in _UNSEEN and not is_hidden(element):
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
    ours = found[sum(at < start for at, _ in known)]
    if len(found) == 1:
        return ours
    # The counts may agree by chance, so the words around it must be the same too.
    around = document.as_read.of_the_source(document.sentences_around(span))
    sentences = file.find(document.as_read.text[around[0] : around[1]])
    return ours if any(first <= ours[0] < last for first, last in sentences) else None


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
