"""A document under review, and how to find a quote in it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from skill_evals.checks.document_review.rendering import Piece, Words, rendered
from skill_evals.checks.document_review.search import STRAIGHT, TextIndex
from skill_evals.core.formatting import fold
from skill_evals.documents.conversion import PDF

_SENTENCE_END = re.compile(r"[.!?][\"'\u201d\u2019)\]]*(?:\[\^?\w+\])*(?=\s)|\n\s*\n|\n(?=[#*>|-])")
_HEADING = re.compile(r"h[1-6]")
_CR_ALONE = re.compile(r"\r(?!\n)")

Span = tuple[int, int]


def straight(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(STRAIGHT).split())


def normal(text: str) -> str:
    return fold(text.translate(STRAIGHT))


class ReadersText:
    """A document's words without their markup, and the way back from them to its source."""

    def __init__(self, pieces: list[Piece]) -> None:
        self._words: list[Words] = []
        for piece in pieces:
            end = self._words[-1].end if self._words else 0
            if isinstance(piece, Words):
                if not piece.is_markup:
                    self._words.append(piece)
                elif piece.text.startswith("<br"):
                    self._words.append(Words("\n", piece.start, piece.end))
            elif piece.is_a_block:
                self._words.append(Words("\n", end, end))
        self.text = "".join(each.text for each in self._words)
        self._starts = list(accumulate((len(each.text) for each in self._words), initial=0))

    def in_the_source(self, span: Span) -> Span:
        return self._letter(span[0])[0], self._letter(span[1] - 1)[1]

    def of_the_source(self, span: Span) -> Span:
        letters = range(len(self.text))
        start = bisect_right(letters, span[0], key=lambda at: self._letter(at)[1])
        return start, bisect_left(letters, span[1], key=lambda at: self._letter(at)[0])

    def _letter(self, at: int) -> Span:
        index = bisect_right(self._starts, at) - 1
        words = self._words[index]
        if not words.is_as_written:
            return words.start, words.end
        start = words.start + at - self._starts[index]
        return start, start + 1


@dataclass(frozen=True)
class Place:
    """Where a quote stands in the source, and the text that is there.

    If it was found only once the markup was gone, `as_read` is its span in the reader's text.
    """

    span: Span
    text: str
    as_read: Span | None = None


@dataclass(frozen=True)
class Document:
    """The text of a document under review.

    It may keep a byte-order mark and its own line endings, so that a patch can be exact. If it was
    `converted_from` another format, `dropped` names what is lost, and `images` were inside it.
    """

    text: str
    converted_from: str | None = None
    dropped: tuple[str, ...] = ()
    images: Mapping[str, bytes] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return _CR_ALONE.sub("\n", self.text).removesuffix("\n").split("\n")

    @cached_property
    def line_ending(self) -> str:
        return next((each for each in ("\r\n", "\n", "\r") if each in self.text), "\n")

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(rendered(self.lines, self._starts))

    @cached_property
    def as_read(self) -> ReadersText:
        return ReadersText(self.pieces)

    @cached_property
    def link_labels(self) -> set[str]:
        """Those that a line such as `[label]: address` defines, in lower case."""
        return set(re.findall(r"^ {0,3}\[([^][\n]+)\]:", self.text.casefold(), re.MULTILINE))

    @cached_property
    def _indexes(self) -> tuple[TextIndex, TextIndex]:
        is_typeset = self.converted_from == PDF
        return TextIndex(self.text), TextIndex(self.as_read.text, is_typeset=is_typeset)

    @cached_property
    def _headings(self) -> list[tuple[int, str]]:
        """Each with the offset at which it starts."""
        headings, words = [], list[Words]()
        for piece in self.pieces:
            if isinstance(piece, Words):
                words.append(piece)
            elif piece.is_a_block:
                if words and _HEADING.fullmatch(piece.name):
                    headings.append((words[0].start, "".join(each.text for each in words)))
                words = []
        return headings

    def place_of(self, line: int) -> str:
        """For a person. A converted file has no lines, so it is a heading or a page."""
        if not self.converted_from:
            return f"line {line}"
        end = self.span_of_lines(line, line)[1]
        if not (before := bisect_left(self._headings, (end,))):
            return "at the start"
        heading = self._headings[before - 1][1]
        return heading.lower() if self.converted_from == PDF else f"under \u201c{heading}\u201d"

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self.lines))

    def span_of_lines(self, first: int, last: int) -> Span:
        return self._starts[first - 1], min(self._starts[last] - 1, len(self.text))

    def paragraph(self, line: int) -> range:
        """The numbers of the lines around this one that no blank line or heading parts from it."""

        def joins(upper: int) -> bool:
            pair = self.lines[upper - 1 : upper + 1]
            return len(pair) == 2 and all(x.strip() and not x.startswith("#") for x in pair)

        first = last = line
        while first > 1 and joins(first - 1):
            first -= 1
        while joins(last):
            last += 1
        return range(first, last + 1)

    def sentences_around(self, span: Span) -> Span:
        first, last = (self.paragraph(self.line_at(at)) for at in (span[0], max(span[1] - 1, 0)))
        start, end = self.span_of_lines(first[0], last[-1])
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text, start, end)]
        start = max((at for at in ends if at <= span[0]), default=start)
        return min(start, span[0]), max(next((at for at in ends if at >= span[1]), end), span[1])

    def find(self, quote: str, lines: range | None = None) -> list[Span]:
        return [place.span for place in self.places(quote, lines)]

    def places(
        self, quote: str, lines: range | None = None, within: Span | None = None
    ) -> list[Place]:
        """Where a quote stands, as it is written or as a reader sees it.

        Of several places, those `within` that span are preferred, then those that touch `lines`,
        then those in the same letter case, and then those that split no word.
        """
        written, read = (index.find(quote) for index in self._indexes)
        by_span = {}
        for start, end in read:
            span = self.as_read.in_the_source((start, end))
            by_span[span] = Place(span, self.as_read.text[start:end], (start, end))
        by_span |= {span: Place(span, self.text[span[0] : span[1]]) for span in written}
        found = [by_span[span] for span in sorted(by_span)]
        if within:
            found = [p for p in found if within[0] <= p.span[0] < p.span[1] <= within[1]] or found
        found = [place for place in found if self.touches(place.span, lines)] or found
        found = [place for place in found if straight(place.text) == straight(quote)] or found
        return [p for p in found if not any(map(self.splits_a_word, p.span))] or found

    def touches(self, span: Span, lines: range | None) -> bool:
        if not lines:
            return False
        return self.line_at(span[0]) <= lines[-1] and lines[0] <= self.line_at(span[1] - 1)

    def splits_a_word(self, at: int) -> bool:
        """Whether the offset is inside a word. Never so in scripts with no spaces, such as Thai."""
        pair = self.text[max(at - 1, 0) : at + 1]
        return len(pair) == 2 and pair.isalnum() and max(pair) < "\u0e00"
