r"""Rewrites patterns from other languages, so that they match here what they match there.

For example `\w` is only ASCII in JavaScript and Go, and there `$` does not match before a last
line break.
"""

import re
from enum import StrEnum


class Dialect(StrEnum):
    """The language for which a pattern was written."""

    PYTHON = "Python"
    JAVASCRIPT = "JavaScript"
    GO = "Go"
    DOTNET = ".NET"


_WORD = "A-Za-z0-9_"
# Four letters beyond ASCII have an ASCII one as their other case, so they are left out here.
_NOT_WORD = r"\x00-/:-@\[-\^`{-\u012f\u0132-\u017e\u0180-\u2129\u212b-\U0010ffff"
_BOUNDARY = f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))"
_ASCII_SETS = {"d": "0-9", "D": r"\x00-/:-\U0010ffff", "w": _WORD, "W": _NOT_WORD}
_GO_SETS = {**_ASCII_SETS, "s": r"\t\n\f\r ", "S": r"\x00-\x08\x0b\x0e-\x1f!-\U0010ffff"}
_LINE_BREAKS = r"\n\r\u2028\u2029"

_ESCAPE = r"\\(?:[pPux]\{[^}]*\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|k<\w+>|c[A-Za-z]|.)"
_COUNT = r"\{\d+(?:,\d*)?\}"
_JAVASCRIPT_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|{_COUNT}|\(\?.|.", re.S)
_SET = r"\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]"
_TOKEN = re.compile(rf"\\Q.*?(?:\\E|\Z)|{_ESCAPE}|{_SET}|{_COUNT}|.", re.S)
_IN_A_SET = re.compile(rf"{_ESCAPE}|\[:\^?\w+:\]|.", re.S)


def translated(pattern: str, flags: str, dialect: Dialect) -> str:
    """The pattern for the `regex` library. Raises a ValueError for what the dialect refuses."""
    match dialect:
        case Dialect.JAVASCRIPT:
            tokens = _JAVASCRIPT_TOKEN.findall(pattern)
            return "".join(_from_javascript(token, flags) for token in tokens)
        case Dialect.GO:
            by_line = "m" in flags or re.search(r"\(\?[isU]*m", pattern) is not None
            return "".join(_from_go(token, by_line) for token in _TOKEN.findall(pattern))
        case Dialect.DOTNET:
            return "".join(map(_from_dotnet, _TOKEN.findall(pattern)))
    return pattern


def _from_javascript(token: str, flags: str) -> str:
    if token.startswith("(?") and token[2] not in ":=!<":
        raise ValueError(f'JavaScript has no group that starts with "{token}"')
    if token in ("[]", "[^]"):
        return "(?!)" if token == "[]" else r"[\s\S]"
    if token.startswith("[") and len(token) > 1:
        parts = re.findall(rf"{_ESCAPE}|.", token[1:-1], re.S)
        return f"[{''.join(_in_a_javascript_set(part, flags) for part in parts)}]"
    if token.startswith("\\") and len(token) > 1:
        return _ascii(token, _ASCII_SETS) or _javascript_escape(token, flags)
    anchors = {"^": r"\A", "$": r"\Z"}
    if "m" in flags:
        anchors = {"^": f"(?<![^{_LINE_BREAKS}])", "$": f"(?![^{_LINE_BREAKS}])"}
    any_character = "." if "s" in flags else f"[^{_LINE_BREAKS}]"
    return {**anchors, ".": any_character, "{": r"\{"}.get(token, token)


def _in_a_javascript_set(part: str, flags: str) -> str:
    if not part.startswith("\\"):
        return r"\[" if part == "[" else part
    if part == r"\b":  # Here it is a backspace.
        return part
    return _ASCII_SETS.get(part[1:]) or _javascript_escape(part, flags)


def _javascript_escape(token: str, flags: str) -> str:
    letter, rest = token[1], token[2:]
    if letter == "k" and rest:
        return rf"\g{rest}"
    if letter == "c" and rest:
        return rf"\x{ord(rest) % 32:02x}"
    if rest.startswith("{") and "u" in flags:
        return rf"\U{int(rest[1:-1], 16):08x}" if letter == "u" else token
    if rest.startswith("{"):
        return letter + (rest if re.fullmatch(_COUNT, rest) else re.escape(rest))
    if rest or letter in "sSfnrtv" or not letter.isalpha():
        return token
    return letter  # `\A` and `\z` are plain letters there.


def _from_go(token: str, by_line: bool) -> str:
    if token.startswith(r"\Q"):
        return re.escape(token[2:].removesuffix(r"\E"))
    if token.startswith("[") and len(token) > 1:
        parts = _IN_A_SET.findall(token[1:-1])
        return f"[{''.join(_GO_SETS.get(part[1:]) or _go_escape(part) for part in parts)}]"
    if token == r"\z" or (token == "$" and not by_line):
        return r"\Z"
    return _ascii(token, _GO_SETS) or (r"\{" if token == "{" else _go_escape(token))


def _go_escape(token: str) -> str:
    return rf"\U{int(token[3:-1], 16):08x}" if token.startswith(r"\x{") else token


def _from_dotnet(token: str) -> str:
    if token.startswith(r"\k<"):
        return rf"\g{token[2:]}"
    return {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", "{": r"\{"}.get(token, token)


def _ascii(token: str, sets: dict[str, str]) -> str | None:
    """For an escape that knows only ASCII there."""
    if not token.startswith("\\"):
        return None
    if token[1:] in sets:
        return f"[^{sets[token[1].lower()]}]" if token[1].isupper() else f"[{sets[token[1]]}]"
    return {r"\b": _BOUNDARY, r"\B": f"(?!{_BOUNDARY})"}.get(token)
