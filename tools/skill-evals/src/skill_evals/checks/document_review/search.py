"""Finds a quote in a text, whatever its letter case, white space, quotation marks and accents."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

Span = tuple[int, int]

STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_PLAIN = STRAIGHT | str.maketrans("\u2010\u2011", "--", "\u00ad")
_WORD = re.compile(r"[^\s\u00ad]\S*")
_TYPESET_WORD = re.compile(r"[^\s\u00ad\u2010\u2011-]+")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFD", text.translate(_PLAIN).casefold())


class TextIndex:
    """A text in a plain form, which is made once however many quotes are sought.

    In one that `is_typeset`, hyphens and spaces count for nothing, as lines break anywhere.
    """

    def __init__(self, text: str, *, is_typeset: bool = False) -> None:
        self._text, self._gap = text, "" if is_typeset else " "
        self._word = _TYPESET_WORD if is_typeset else _WORD
        self._words = [word.span() for word in self._word.finditer(text)]
        # In typeset text a soft hyphen ends a word, and so must not be dropped before the split.
        plain = self._word.findall(_plain(text.replace("\u00ad", "-") if is_typeset else text))
        self._plain = self._gap.join(plain)
        self._starts = list(accumulate((len(word) + len(self._gap) for word in plain), initial=0))
        self._letter_ends: dict[int, list[int] | None] = {}

    def find(self, quote: str) -> Iterator[Span]:
        """Places may overlap, as "a a" does in "a a a"."""
        wanted, at = self._gap.join(self._word.findall(_plain(quote))), -1
        while wanted and (at := self._plain.find(wanted, at + 1)) >= 0:
            end = at + len(wanted)
            if not unicodedata.combining(self._plain[end : end + 1] or " "):
                yield self._offset(at), self._offset(end - 1) + 1

    def _offset(self, at: int) -> int:
        """That of the character which the plain one was made from."""
        word = bisect_right(self._starts, at) - 1
        (start, end), within = self._words[word], at - self._starts[word]
        if word not in self._letter_ends:  # In a script with no spaces, a word is a paragraph.
            written = self._text[start:end]
            lengths = (len(_plain(letter)) for letter in written)
            self._letter_ends[word] = None if written.isascii() else list(accumulate(lengths))
        ends = self._letter_ends[word]
        return start + (within if ends is None else bisect_right(ends, within))
