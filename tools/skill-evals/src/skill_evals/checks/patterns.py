"""Users' regular expressions, which run under a time limit."""

from functools import lru_cache
from typing import TYPE_CHECKING

from skill_evals.core.limits import REGEX_SECONDS

if TYPE_CHECKING:
    import regex

TOO_SLOW = f"the pattern ran past the limit of {REGEX_SECONDS:g} second; simplify it"


def pattern_fault(pattern: str, flags: str = "") -> str | None:
    """Why the pattern cannot be used, if it cannot."""
    import regex

    try:
        _compile(pattern, flags)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        return f"not a valid regular expression: {error}."
    return None


def search(pattern: str, text: str, flags: str = "") -> str | None:
    """The text that matched. Raises TimeoutError past the limit."""
    found = _compile(pattern, flags).search(text, timeout=REGEX_SECONDS)
    return None if found is None else found[0]


@lru_cache(maxsize=1024)
def _compile(pattern: str, flags: str) -> "regex.Pattern[str]":
    import regex

    bits = {"i": regex.IGNORECASE, "s": regex.DOTALL, "m": regex.MULTILINE}
    return regex.compile(pattern, sum(bits[flag] for flag in set(flags)))
