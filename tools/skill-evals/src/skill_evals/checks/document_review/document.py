"""A document under review, and how to find a quote in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from skill_evals.core.formatting import fold

_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_EITHER = {"'": "['\u2018\u2019]", '"': '["\u201c\u201d]'}
_SENTENCE_END = re.compile(r"[.!?][\"'\u201d\u2019)\]]*(?:\[\^?\w+\])*(?=\s)|\n\s*\n|\n(?=[#*>|-])")

Span = tuple[int, int]


def straight(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).split())


def normal(text: str) -> str:
    return fold(text.translate(_STRAIGHT))


@dataclass(frozen=True)
class Document:
    """The text of a document under review.

    It may keep a byte-order mark and CRLF, so that a patch can be exact.
    """

    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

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
        """The places where a quote occurs, ignoring white space and the style of quotation marks.

        Of several places, those within `lines` are preferred, then those in the same letter case,
        and then those that split no word.
        """
        if not (words := straight(quote).split()):
            return []
        pattern = r"\s+".join("".join(_EITHER.get(c, re.escape(c)) for c in word) for word in words)
        found = [match.span() for match in re.finditer(pattern, self.text, re.IGNORECASE)]
        found = [span for span in found if lines and self.line_at(span[0]) in lines] or found
        found = [(a, b) for a, b in found if straight(self.text[a:b]) == " ".join(words)] or found
        return [span for span in found if not any(map(self.splits_a_word, span))] or found

    def splits_a_word(self, at: int) -> bool:
        """Whether the offset is inside a word. Never so in scripts with no spaces, such as Thai."""
        pair = self.text[max(at - 1, 0) : at + 1]
        return len(pair) == 2 and pair.isalnum() and max(pair) < "\u0e00"
