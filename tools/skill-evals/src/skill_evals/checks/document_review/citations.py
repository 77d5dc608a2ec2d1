"""Tests the sources that a review recommends. It cannot tell whether they exist."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skill_evals.checks.document_review.document import Document, normal
from skill_evals.checks.document_review.edits import MetricTest
from skill_evals.core.formatting import show

_YEAR = re.compile(r"(?<![\w/.:-])(1[5-9]\d\d|20\d\d)[a-z]?(?![\w/]|[.\u2013-]\d)")
_IN_BRACKETS = re.compile(r"\((1[5-9]\d\d|20\d\d)[a-z]?[,)]")
_DOI = re.compile(r"\b10\.\d{4,}/\S*\w")
_REFERENCES = re.compile(r"\W*(?:\d+\W+)?(?:references|bibliography|works cited|sources)\W*", re.I)
_SHARED_WORDS = 0.7


def year_in(text: str) -> int | None:
    """One in brackets comes first, as a title may have a year too."""
    found = _IN_BRACKETS.search(text) or _YEAR.search(text)
    return int(found[1]) if found else None


@dataclass(frozen=True)
class CitationRules:
    """A source must be from `side` of the year `published`: before or after. That year is both."""

    document: Document
    side: str
    published: int | None

    def tests(self, citation: str) -> Iterator[MetricTest]:
        year, shown = year_in(citation), show(citation, 100)
        yield MetricTest("citation_has_year", "" if year else f"{shown} has no year")
        if year and self.published:
            fits = year <= self.published if self.side == "before" else year >= self.published
            fault = f"{shown} is not from {self.published} or {self.side}"
            yield MetricTest("citation_in_period", "" if fits else fault)
        is_known = any(_is_the_same(citation, entry) for entry in self._references)
        yield MetricTest("citation_is_new", f"{shown} is cited already" if is_known else "")

    @cached_property
    def _references(self) -> list[str]:
        """The lines under such a heading, or else all. An entry may wrap onto the next line."""
        lines = self.document.lines
        headings = (n for n, line in enumerate(lines) if _REFERENCES.fullmatch(line))
        lines = lines[max(headings, default=0) :]
        wrapped = zip(lines, [*lines[1:], ""], strict=True)
        return [line if year_in(after) else f"{line} {after}" for line, after in wrapped]


def _is_the_same(citation: str, entry: str) -> bool:
    if (doi := _DOI.search(normal(citation))) and doi[0] in _DOI.findall(normal(entry)):
        return True
    words, known = (set(re.findall(r"[^\W\d]{3,}", normal(each))) for each in (citation, entry))
    is_alike = len(words & known) >= max(1, _SHARED_WORDS * len(words))
    return is_alike and year_in(citation) in (None, year_in(entry))
