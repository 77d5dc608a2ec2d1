"""Markdown as a reader sees it, in pieces that each know their place in the source.

markdown-it gives the lines of a block, and no place for what is inside it. So each block's tokens
are followed through its text in order, and that text through the lines that it came from.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

FRONT_MATTER = re.compile(r"\ufeff?---\r?\n(\w[\w-]*:.*?\n)---(?=\r?$)", re.DOTALL | re.MULTILINE)
_AS_WRITTEN = ("fence", "code_block", "html_block", "definition")


@dataclass(frozen=True, slots=True)
class Words:
    """Text that is shown, with the part of the source that it stands for.

    One that `is_markup`, such as an HTML tag, is shown and is no part of any sentence.
    """

    text: str
    start: int
    end: int
    is_markup: bool = False

    @property
    def is_as_written(self) -> bool:
        """Not so an entity or an escape, whose letters have no places of their own."""
        return len(self.text) == self.end - self.start


@dataclass(frozen=True, slots=True)
class Tag:
    """The start or the end of an element, such as `strong`.

    `first` is the number of a list's first item, and `source` the address of an image.
    """

    name: str
    opens: bool
    is_a_block: bool = False
    first: int | None = None
    source: str = ""


Piece = Words | Tag


def rendered(lines: Sequence[str], starts: Sequence[int]) -> Iterator[Piece]:
    """`starts` has the offset of each line in the source."""
    text = "\n".join(line.removesuffix("\r") for line in lines).removeprefix("\ufeff")
    if found := FRONT_MATTER.match(text):  # As a fence, it is shown as it is written.
        text = f"~~~~~\n{found[1]}~~~~~{text[found.end() :]}"
    source = _Source(lines, starts)
    is_in_a_table = False
    for token in _parser().parse(text):
        if token.tag == "table":
            is_in_a_table = token.nesting > 0
        first = token.map[0] if token.map else 0
        if token.type == "inline":
            places = source.places_of(token.content, first, is_in_a_table)
            yield from _Inline(token.content, places).pieces(token)
        elif token.type in _AS_WRITTEN and token.map:
            content = token.content or "\n".join(x.rstrip() for x in lines[first : token.map[1]])
            if token.type == "fence":
                content, first = token.content, first + 1
            # The line after an empty fence that is never closed belongs to the next block.
            block = _Inline(content, source.places_of(content, first) if content else [(0, 0)])
            yield from _inside("pre", block.words(content.removesuffix("\n")), is_a_block=True)
        elif token.nesting and not token.hidden:
            number = token.attrGet("start")
            yield Tag(token.tag, token.nesting > 0, True, int(number) if number else None)
        elif token.type == "hr":
            yield Tag("hr", True, True)


def _inside(name: str, words: Iterator[Words], *, is_a_block: bool = False) -> Iterator[Piece]:
    yield Tag(name, True, is_a_block)
    yield from words
    yield Tag(name, False, is_a_block)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    parser.enable(["table", "strikethrough"]).disable("text_join")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # None is ever followed.
    parser.normalizeLinkText = lambda link: link  # type: ignore[method-assign]  # As written.
    parser.inline.ruler.at("link", _noting_its_end(rules_inline.link))
    parser.inline.ruler.at("image", _noting_its_end(rules_inline.image))
    return parser


def _noting_its_end(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """A link's address is not shown, and may hold any of the words that follow it."""

    def noting(state: Any, silent: bool) -> bool:
        if (fits := rule(state, silent)) and not silent:
            state.tokens[-1].meta["end"] = state.pos
        return fits

    return noting


class _Source:
    """Finds the text of each block in the lines that it came from."""

    def __init__(self, lines: Sequence[str], starts: Sequence[int]) -> None:
        self._lines, self._starts = lines, starts
        self._taken: dict[int, int] = {}  # A table's row has several blocks in one line.

    def places_of(self, content: str, first: int, is_a_cell: bool = False) -> list[tuple[int, int]]:
        """For each stretch of the content, its offset there and its offset in the source."""
        places, offset = [], 0
        for number, text in enumerate(content.removesuffix("\n").split("\n"), first):
            number = min(number, len(self._lines) - 1)
            line = self._lines[number].replace("\0", "\ufffd")  # As the parser does.
            indent = len(text) - len(text.lstrip())
            taken = self._taken.get(number, 0)
            # In a cell, a backslash has gone from before each bar.
            for part in re.split(r"(?=\|)", text.strip()) if is_a_cell else [text.strip()]:
                # Elsewhere a marker may stand before the text, and look like its start.
                at = max(line.find(part, taken) if is_a_cell else line.rfind(part), taken)
                places.append((offset + indent, self._starts[number] + at))
                taken, indent = at + len(part), indent + len(part)
            self._taken[number], offset = taken, offset + len(text) + 1
        return places


class _Inline:
    """Follows the tokens of one block through its content."""

    def __init__(self, content: str, places: list[tuple[int, int]]) -> None:
        self._content, self._places, self._at = content, places, 0
        self._offsets = [offset for offset, _ in places]

    def pieces(self, block: "Token") -> Iterator[Piece]:
        for token in block.children or ():
            match token.type:
                case "text" | "html_inline":
                    yield from self.words(token.content, is_markup=token.type != "text")
                case "text_special":
                    start, end = self._pass(token.markup)
                    yield Words(token.content, self._place(start), self._place(end - 1) + 1)
                case "softbreak" | "hardbreak":
                    yield from self.words("\n")
                case "code_inline":
                    yield from self._code(token)
                case "image":
                    self._pass("![")
                    yield Tag("img", True, source=str(token.attrGet("src")))
                    yield from self.words(token.content)
                    yield Tag("img", False)
                case "link_open" | "link_close":
                    self._pass(("<>" if token.markup else "[]")[token.nesting < 0])
                    yield Tag("a", token.nesting > 0)
                case _:
                    self._pass(token.markup)
                    yield Tag(token.tag, token.nesting > 0)
            self._at = token.meta.get("end", self._at)

    def words(self, text: str, *, is_markup: bool = False) -> Iterator[Words]:
        start, end = self._pass(text)
        if end - start != len(text):  # It is not written so.
            yield Words(text, self._place(start), self._place(start), is_markup)
            return
        inside = self._offsets[
            bisect_right(self._offsets, start) : bisect_right(self._offsets, end)
        ]
        for first, last in zip([start, *inside], [*inside, end], strict=True):
            if first < last:
                place = self._place(first)
                yield Words(self._content[first:last], place, place + last - first, is_markup)

    def _code(self, token: "Token") -> Iterator[Piece]:
        """Its own content has spaces for line breaks, so the text is taken from the block's."""
        _, start = self._pass(token.markup)
        padding = not self._content[start:].replace("\n", " ").startswith(token.content)
        written = self._content[start + padding :][: len(token.content)]
        yield from _inside("code", self.words(written))
        self._pass(token.markup)

    def _pass(self, written: str) -> tuple[int, int]:
        """Moves past the next such text, and gives its start and its end."""
        if (start := self._content.find(written, self._at)) < 0:
            return self._at, self._at
        self._at = start + len(written)
        return start, self._at

    def _place(self, at: int) -> int:
        offset, place = self._places[max(bisect_right(self._offsets, at) - 1, 0)]
        return place + at - offset
