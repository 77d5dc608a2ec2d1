"""The document as HTML, with each issue's passage marked and numbered.

Every element is one of ours, and all of the document's text is escaped. Its links lead nowhere.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.rendering import Tag, Words
from skill_evals.core.formatting import visible
from skill_evals.review.placing import PlacedIssue

_IN_PLACE_OF = {"a": "u", "img": "i"}
_SHOWN_AS_IT_IS = ("<sup>", "</sup>", "<sub>", "</sub>", "<br>")


def marked_html(document: Document, issues: Sequence[PlacedIssue]) -> str:
    """An issue's number is its position, from 1."""
    marks = _Marks(document, issues)
    parts = (
        _tag(piece) if isinstance(piece, Tag) else "".join(marks.around(piece))
        for piece in document.pieces
    )
    return "".join([*parts, *marks.numbers_up_to(len(document.text))])


def _tag(tag: Tag) -> str:
    name = _IN_PLACE_OF.get(tag.name, tag.name)
    if name == "table":  # A wide one scrolls by itself.
        return '<div class="scrolls"><table>' if tag.opens else "</table></div>"
    if not tag.opens:
        return f"</{name}>"
    if tag.name == "img":
        return f'<{name} class="image">'
    return f'<{name} start="{tag.first}">' if tag.first else f"<{name}>"


class _Marks:
    """Cuts the text wherever a passage starts or ends, so that passages may overlap."""

    def __init__(self, document: Document, issues: Sequence[PlacedIssue]) -> None:
        spans: dict[int, Span] = {}
        for number, placed in enumerate(issues, 1):
            if placed.span:
                spans[number] = placed.span
            elif placed.line:
                end = document.span_of_lines(placed.line, placed.line)[1]
                spans[number] = (end - 1, end - 1)
        self._cuts = sorted({at for span in spans.values() for at in span})
        self._covering: dict[int, list[int]] = defaultdict(list)
        for number, (start, end) in spans.items():
            for stretch in range(bisect_right(self._cuts, start), bisect_right(self._cuts, end)):
                self._covering[stretch].append(number)
        self._unnumbered = sorted(((end, n) for n, (_, end) in spans.items()), reverse=True)

    def around(self, words: Words) -> Iterator[str]:
        cuts = self._cuts[
            bisect_right(self._cuts, words.start) : bisect_left(self._cuts, words.end)
        ]
        inside = cuts if words.is_as_written else []
        yield from self.numbers_up_to(words.start)  # Their passages ended in markup.
        for start, end in pairwise([words.start, *inside, words.end]):
            text = words.text[start - words.start : end - words.start] if inside else words.text
            shown = escape(visible(text))
            if words.is_markup and text in _SHOWN_AS_IT_IS:
                shown = text
            elif words.is_markup:
                shown = f'<span class="quiet">{shown}</span>'
            if numbers := self._covering.get(bisect_right(self._cuts, start)):
                shown = f'<mark data-issues="{" ".join(map(str, numbers))}">{shown}</mark>'
            yield shown
            yield from self.numbers_up_to(end)

    def numbers_up_to(self, offset: int) -> Iterator[str]:
        while self._unnumbered and self._unnumbered[-1][0] <= offset:
            _, number = self._unnumbered.pop()
            link = f'id="passage-{number}" href="#issue-{number}" aria-label="Issue {number}"'
            yield f'<a class="number" {link}>{number}</a>'
