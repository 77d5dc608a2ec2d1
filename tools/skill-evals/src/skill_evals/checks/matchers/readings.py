"""What the author of a phrase or a pattern may have meant, apart from what it says."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"(`{3,}|~{3,})\w*\n(.+)\n\1", re.DOTALL)
_QUOTES = re.compile(r"""(["'`])(.+)\1""", re.DOTALL)
_SLASHES = re.compile(r"/(.+)/([gimsu]*)", re.DOTALL)


def looks_like_a_pattern(phrase: str) -> bool:
    return re.search(r"\w\|\w|\.[*+]|\][*+{]|\\[dswb]", phrase) is not None


def of_a_phrase(phrase: str) -> Iterator[tuple[str, str]]:
    """Each other reading, with the words that say how it differs."""
    if phrase.strip("\n") not in ("", phrase):
        phrase = phrase.strip("\n")
        yield phrase, "without the line break at its end"
    if fenced := _FENCE.fullmatch(phrase):
        phrase = fenced[2]
        yield phrase, "without the code fence around it"
    if quoted := _QUOTES.fullmatch(phrase):
        yield quoted[2], "without the quotes around it"


def of_a_pattern(pattern: str, flags: str) -> Iterator[tuple[str, str, str]]:
    """As for a phrase, each with its flags."""
    for reading, how in of_a_phrase(pattern):
        pattern = reading
        yield pattern, flags, how
    # With no flag and no operator, `/tmp/` is more likely a path.
    slashed = _SLASHES.fullmatch(pattern)
    if slashed and (slashed[2] or re.search(r"[|\\^$*+?\[]", slashed[1])):
        yield slashed[1], flags + slashed[2], "without the slashes around it"
    if len(lines := pattern.splitlines()) > 1:
        for line in filter(str.strip, lines):
            yield line.strip(), flags, "if each of its lines were a pattern"
