"""The words of a shell command, with their quotes taken off and what is known filled in."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skill_evals.core.commands import without_quoted

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPANSIONS = ("simple_expansion", "expansion")
# As agents write a commit message: "$(cat <<'EOF' … EOF)".
_ONLY_A_HERE_DOCUMENT = re.compile(
    r"""\$\(\s*cat <<(['"])(\w+)\1\n(?P<text>(?:(?!\2\n).*\n)*)\2\n\s*\)"""
)
_LITERALS = ("word", "number", "string_content", "command_name", "extglob_pattern", "regex")


@dataclass(frozen=True)
class Word:
    """One argument.

    `known` is how many of its characters come before any that only the shell knows.
    """

    text: str
    known: int | None = None  # None if all are.
    has_a_wildcard: bool = field(default=False, compare=False)  # One that is not in quotes.


UNKNOWN = Word("…", 0)


def source(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def words_of(node: "Node", variables: Mapping[str, str]) -> list[Word]:
    """One word, or several where a variable with spaces in it stands without quotes."""
    node = node.children[0] if node.type == "command_name" and node.children else node
    if node.type in _EXPANSIONS and (value := variables.get(_variable(node))) is not None:
        return [Word(each, has_a_wildcard="*" in each) for each in value.split()]
    text, known = "", None
    for part, is_known in _parts(node, variables, quoted=False):
        if not is_known and known is None:
            known = len(text)
        text += part
    # In `for f in *.db`, the variable is given the wildcard itself.
    by_a_variable = known is None and "*" in text and "*" not in source(node)
    is_typed = re.search(r"\*|\?\S*\.\w+$", without_quoted(source(node))) is not None
    return [Word(text, known, has_a_wildcard=is_typed or by_a_variable)]


def _parts(
    node: "Node", variables: Mapping[str, str], *, quoted: bool
) -> Iterator[tuple[str, bool]]:
    written = source(node)
    if node.type == "concatenation":
        for child in node.children:
            if source(child) == "{" and "," in written:  # Braces make several words of one.
                yield "{", False
            else:
                yield from _parts(child, variables, quoted=False)
    elif node.type == "string":
        yield from _inside_quotes(node, variables)
    elif node.type == "raw_string":
        yield written[1:-1], True
    elif node.type == "ansi_c_string":
        with suppress(UnicodeError):
            written = written.encode("latin-1", "backslashreplace").decode("unicode_escape")
        yield written[2:-1], True
    elif node.type in _EXPANSIONS and _variable(node) in variables:
        yield variables[_variable(node)], True
    elif quoted and (literal := _ONLY_A_HERE_DOCUMENT.fullmatch(written.strip())):
        yield literal["text"].rstrip("\n"), True
    elif node.type in _LITERALS or not node.is_named:
        yield _unescaped(written, quoted=quoted), True
    else:
        yield written, False


def _inside_quotes(node: "Node", variables: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """The parser leaves line ends between the parts, so the gaps are taken from the source."""
    data, position = node.text or b"", 1
    for child in node.named_children:
        if child.type != "string_content":
            start = (
                child.start_byte
                - node.start_byte
                + len(source(child))
                - len(source(child).lstrip())
            )
            yield _unescaped(data[position:start].decode(errors="replace"), quoted=True), True
            yield from (
                (text.lstrip() if not known else text, known)
                for text, known in _parts(child, variables, quoted=True)
            )
            position = child.end_byte - node.start_byte
    yield _unescaped(data[position:-1].decode(errors="replace"), quoted=True), True


def _unescaped(text: str, *, quoted: bool) -> str:
    escape = r'\\\n|\\([$`"\\])' if quoted else r"\\\n|\\(.)"
    return re.sub(escape, lambda found: found[1] or "", text)


def _variable(node: "Node") -> str:
    return source(node).strip().removeprefix("$").removeprefix("{").removesuffix("}")
