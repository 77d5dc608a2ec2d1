"""Strict JSON: the standard decoder, but it rejects NaN, repeated keys and deep nesting."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from skill_evals.core.formatting import show
from skill_evals.core.limits import MAX_DEPTH

KeyPath = Sequence[str | int]

# The closing quote is optional so that a broken string is passed over once, not once a quote.
STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
DEPTH_CHANGE = {"{": 1, "[": 1, "}": -1, "]": -1}
_NOT_BETWEEN_VALUES = re.compile(r"[^\s,:]")
_PLAIN_DECODER = json.JSONDecoder()
_STRING_OR_BRACKET = re.compile(rf"{STRING}|[{{}}\[\]]")


class DuplicateKeyError(ValueError):
    """A JSON object gives one key two different values."""

    def __init__(self, key: str) -> None:
        super().__init__(f"the key {show(key)} has two different values")
        self.key = key


class NotANumberError(ValueError):
    """The text has NaN, Infinity or a number too large for a float."""

    def __init__(self, spelling: str) -> None:
        super().__init__(f"{spelling} is not a JSON number")
        self.spelling = spelling


def loads(text: str) -> Any:
    """Decode JSON, or raise a ValueError that says why it is not acceptable."""
    if text.count("{") + text.count("[") > MAX_DEPTH:
        _refuse_depth(text)
    return _DECODER.decode(text)


def dumps(value: Any) -> str:
    """Encode JSON on one line, without escaping letters outside ASCII."""
    return json.dumps(value, ensure_ascii=False)


def leaves(value: Any) -> Iterator[Any]:
    """Every string, number, boolean and null in a JSON value. Keys are not leaves."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def objects(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """Every object in a JSON value, itself included, with the keys that lead to it."""
    if isinstance(value, dict):
        yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from objects(item, (*path, key))


def without_schema_key(value: dict[str, Any]) -> dict[str, Any]:
    """A JSON object without its `$schema` key, which is only there for editors."""
    return {key: member for key, member in value.items() if key != "$schema"}


def dotted(path: KeyPath) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


class Lines:
    """Finds the lines of values in well-formed JSON text.

    Each list or object is gone through at most once, as a file may have thousands of faults.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._members: dict[int, dict[str | int, tuple[int, int]]] = {}

    def of(self, at: KeyPath) -> int | None:
        """The line on which the value at a path starts."""
        place = self._place(at)
        return place[1] if place else None

    def of_items(self, at: KeyPath) -> list[int]:
        """The line on which each item of the list at a path starts."""
        place = self._place(at)
        return [line for _, line in self._inside(*place).values()] if place else []

    def _place(self, at: KeyPath) -> tuple[int, int] | None:
        """A value's offset and its line."""
        start = self._next(0)
        place: tuple[int, int] | None = (start, 1 + self._text.count("\n", 0, start))
        for step in at:
            place = self._inside(*place).get(step) if place else None
        return place

    def _inside(self, start: int, line: int) -> dict[str | int, tuple[int, int]]:
        text = self._text
        if start not in self._members and text.startswith(("{", "["), start):
            members = self._members[start] = {}
            counted, at = start, self._next(start + 1)
            while text[at] not in "}]":
                key: str | int = len(members)
                if text[start] == "{":
                    key, at = self._past(at)
                line, counted = line + text.count("\n", counted, at), at
                members.setdefault(key, (at, line))
                _, at = self._past(at)
        return self._members.get(start, {})

    def _past(self, at: int) -> tuple[Any, int]:
        value, end = _PLAIN_DECODER.raw_decode(self._text, at)
        return value, self._next(end)

    def _next(self, at: int) -> int:
        found = _NOT_BETWEEN_VALUES.search(self._text, at)
        return found.start() if found else at


def line_of(text: str, wanted: KeyPath) -> int | None:
    """The line of well-formed JSON text on which the value at a path starts."""
    return Lines(text).of(wanted)


def _refuse_depth(text: str) -> None:
    depth = 0
    for found in _STRING_OR_BRACKET.finditer(text):
        depth += DEPTH_CHANGE.get(found[0], 0)
        if depth > MAX_DEPTH:
            raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            # Compared as text, because Python holds that True == 1.
            if value is not members[key] and json.dumps(value) != json.dumps(members[key]):
                raise DuplicateKeyError(key)
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise NotANumberError(name)


def _finite(digits: str) -> float:
    number = float(digits)
    return number if math.isfinite(number) else _refuse_constant(digits)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_constant=_refuse_constant, parse_float=_finite
)


def unescaped_if_json(text: str) -> str:
    """For a text in which a line starts as JSON does. Otherwise it gives an empty text."""
    has_json = "\\" in text and re.search(r'^[\[{]\s*[{"]', text, re.MULTILINE)
    return without_escapes(text) if has_json else ""


def without_escapes(text: str) -> str:
    """JSON text as a person reads it, with each `\\n` as a line break."""
    escapes = r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+'
    return re.sub(escapes, lambda found: str(json.loads(f'"{found[0]}"')), text)


def is_in(line: str, text: str) -> bool:
    """Whether the text has the line as it is, or with the escapes of JSON."""
    return line in text or dumps(line)[1:-1] in text
