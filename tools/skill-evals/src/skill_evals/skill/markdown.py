"""What a skill's Markdown is made of: prose, links, code blocks and rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class Passage:
    """A piece of text, and the number of its line in the file."""

    text: str
    line: int


@dataclass(frozen=True)
class Instruction:
    """A list item, a paragraph or a table row. `lines` are indexes into the text.

    `own_lines` leaves out a list nested in it, whose items are instructions of their own.
    """

    lines: range
    own_lines: range


@dataclass(frozen=True)
class Markdown:
    """Parsed Markdown text, with access to its prose, links, code and instructions.

    `first_line` is the number, in its file, of the text's first line.
    """

    text: str
    first_line: int = 1

    @cached_property
    def prose(self) -> list[Passage]:
        """Text outside code spans, code blocks and comments."""
        return [Passage(t.content, line) for t, line in self._inline() if t.type == "text"]

    @cached_property
    def links(self) -> list[Passage]:
        """The targets of links and images."""
        return [
            Passage(str(token.attrs.get("href") or token.attrs.get("src", "")), line)
            for token, line in self._inline()
            if token.type in ("link_open", "image")
        ]

    @cached_property
    def code_lines(self) -> list[Passage]:
        found = []
        for token in self._tokens:
            if token.type in ("fence", "code_block") and token.map:
                start = self.first_line + token.map[0] + (1 if token.type == "fence" else 0)
                lines = enumerate(token.content.split("\n"), start)
                found += [Passage(text, number) for number, text in lines]
        return found

    @cached_property
    def instructions(self) -> list[Instruction]:
        found: list[Instruction] = []
        inside: list[str] = []
        for token in self._tokens:
            if token.nesting < 0:
                inside.pop()
            elif token.nesting > 0:
                if token.map and _opens_an_instruction(token, inside):
                    lines = self._without_trailing_blanks(range(*token.map))
                    found.append(Instruction(lines, lines))
                inside.append(token.type)
        following = [each.lines.start for each in found[1:]] + [len(self._lines)]
        return [
            Instruction(each.lines, range(each.lines.start, min(each.lines.stop, start)))
            for each, start in zip(found, following, strict=False)
            if start > each.lines.start
        ]

    @cached_property
    def _tokens(self) -> list[Token]:
        return _PARSER.parse(self.text)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def _inline(self) -> Iterator[tuple[Token, int]]:
        for block in self._tokens:
            line = self.first_line + (block.map[0] if block.map else 0)
            for token in block.children or ():
                yield token, line
                line += 1 if token.type in ("softbreak", "hardbreak") else token.content.count("\n")

    def _without_trailing_blanks(self, lines: range) -> range:
        last = max((index for index in lines if self._lines[index].strip()), default=lines.start)
        return range(lines.start, last + 1)


def _opens_an_instruction(token: Token, inside: list[str]) -> bool:
    if token.type == "paragraph_open":
        return "list_item_open" not in inside
    return token.type == "list_item_open" or (token.type == "tr_open" and "tbody_open" in inside)
