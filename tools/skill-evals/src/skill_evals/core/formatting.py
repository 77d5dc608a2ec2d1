"""Small helpers for the wording of messages."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Controls, line separators, the marks that reorder text, and what UTF-8 or XML cannot carry.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """The text with control characters escaped, so that it is safe to print in a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def fold(text: str) -> str:
    """Normalise text for comparing: letter case, runs of white space and Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def show(value: object, width: int = 200) -> str:
    """A value as JSON, short enough for a message."""
    return shorten(json.dumps(value, ensure_ascii=False, default=str), width)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or all of them when none is near."""
    known = sorted(choices)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean {show(close[0])}?"
    return f"Choose from: {', '.join(known)}." if known else "None is defined."


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that the word is probably a misspelling of, if there is one."""
    return next(iter(difflib.get_close_matches(word, sorted(choices), n=1, cutoff=0.85)), None)


def listed(items: Sequence[str], most: int = 4) -> str:
    if len(items) > most + 1:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def natural_key(text: str) -> list[tuple[str, int]]:
    """Sorts `case-2` before `case-10`."""
    # `int` refuses thousands of digits.
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,99})", text)]


def how_to_install(extra: str) -> str:
    return f"in the harness's checkout, run pip install '.[{extra}]'"


def letters_of(name: str) -> str:
    """What `not_planned`, `not planned` and `notPlanned` have in common."""
    return re.sub(r"[\W_]", "", name).casefold()
