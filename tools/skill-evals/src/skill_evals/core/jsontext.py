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
_TOKEN = re.compile(rf'{STRING}|[{{}}\[\],:]|[^\s"{{}}\[\],:]+')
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


def line_of(text: str, wanted: KeyPath) -> int | None:
    """The line of well-formed JSON text on which the value at a path starts."""
    return next((line for path, line in _starts(text) if path == list(wanted)), None)


def lines_of_items(text: str, at: KeyPath) -> list[int]:
    """The line on which each item of the list at a path starts."""
    lines = {path[-1]: line for path, line in _starts(text) if path and path[:-1] == list(at)}
    return list(lines.values())


def _starts(text: str) -> Iterator[tuple[list[str | int], int]]:
    path: list[str | int] = []
    previous, line, counted = "", 1, 0
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token == ":":
            path[-1] = json.loads(previous)
        elif token in ("}", "]"):
            path.pop()
        elif token == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        else:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield path, line
            if token in ("{", "["):
                path.append("" if token == "{" else 0)
        previous = token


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
