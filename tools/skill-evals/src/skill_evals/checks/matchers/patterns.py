"""Users' regular expressions, which run under a time limit."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from skill_evals.checks.matchers.dialects import Dialect, translated
from skill_evals.core.limits import MAX_PATTERN_SIZE, REGEX_SECONDS

if TYPE_CHECKING:
    import regex

TOO_SLOW = f"the pattern ran past the limit of {REGEX_SECONDS:g} second; simplify it"
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\\[])*\]|\{(?P<times>\d+)(?:,\d*)?\}|\S", re.S)
_MATCHES_ANYTHING = re.compile(r"(?:\(\?[ims]+\))?(?:[$^]|\\s\*|\^\\s\*|\\s\*\$)?")


def pattern_fault(pattern: str, flags: str = "", dialect: Dialect = Dialect.PYTHON) -> str | None:
    """Why the pattern cannot be used, if it cannot."""
    import regex

    if "\b" in pattern:
        return r'has a backspace, which is what "\b" is in double quotes. Write "\\b".'
    tokens = [token[0] for token in _TOKEN.finditer(pattern)]
    if "|" in (*tokens[:1], *tokens[-1:]) and pattern == pattern.strip():
        return "starts or ends with |, and so matches any text. For a real bar, write [|]."
    if len(choices := _choices(pattern)) > 1 and any(map(_MATCHES_ANYTHING.fullmatch, choices)):
        return "has nothing on one side of a |, and so matches any text. For a real bar, write [|]."
    if re.fullmatch(r"\(\?![^()]*\)", pattern):
        return 'matches any text, at its end. To forbid a text, use "$not".'
    try:
        if _written_out(pattern) > MAX_PATTERN_SIZE:
            limit = f"the limit of {MAX_PATTERN_SIZE:,} characters"
            return f"with its repeats written out, it is over {limit}. Use smaller counts."
        _compile(pattern, flags, dialect)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        return f"not a valid regular expression: {error}."
    return None


def search(
    pattern: str, text: str, flags: str = "", dialect: Dialect = Dialect.PYTHON
) -> str | None:
    """The text that matched. Raises TimeoutError past the limit."""
    found = _compile(pattern, flags, dialect).search(text, timeout=REGEX_SECONDS)
    return None if found is None else found[0]


def search_all(pattern: str, text: str, flags: str, dialect: Dialect) -> list[str]:
    """The matches that do not overlap. Raises TimeoutError past the limit."""
    matches = _compile(pattern, flags, dialect).finditer(text, timeout=REGEX_SECONDS)
    return [found[0] for found in matches]


def _choices(pattern: str) -> list[str]:
    """Its parts between those bars that are in no group."""
    choices, depth, start = [], 0, 0
    for token in _TOKEN.finditer(pattern):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "|" and not depth:
            choices.append(pattern[start : token.start()])
            start = token.end()
    return [*choices, pattern[start:]]


def _written_out(pattern: str) -> int:
    """About how large it compiles: the library copies what is repeated, under no time limit."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token["times"] or token[0] == "+":
            # A copy for each repeat that is required, and one for the rest.
            copies = int(token["times"] or 1) + 1
            repeated = min(last * copies, MAX_PATTERN_SIZE + 1)
            groups[-1] += repeated - last
            last = repeated
        else:
            last = groups.pop() if token[0] == ")" and groups[1:] else 1
            groups[-1] += last
    return sum(groups)


@lru_cache(maxsize=1024)
def _compile(pattern: str, flags: str, dialect: Dialect) -> "regex.Pattern[str]":
    import regex

    bits = {"i": regex.IGNORECASE, "s": regex.DOTALL, "m": regex.MULTILINE}
    return regex.compile(
        translated(pattern, flags, dialect), sum(bits[each] for each in bits if each in flags)
    )
