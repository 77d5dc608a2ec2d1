"""Finds the cases in a JSON file, which may be one case, a list, or an object with lists."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skill_evals.core.errors import InputError
from skill_evals.core.files import JsonFile
from skill_evals.core.jsontext import KeyPath
from skill_evals.suites.readers.building import id_part
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys

PROMPT_KEYS = ("prompt", "question", "task", "query")
_LISTS = ("evals", "cases", "output_evals")
_TRIGGERS = {"should_trigger": True, "should_not_trigger": False}
_HOLDS_TRIGGERS = "trigger_evals"


class PlacedEntry(NamedTuple):
    """A case as it is written, with the last part of its id and where it stands."""

    name: str
    place: KeyPath
    line: int
    written: Any


@dataclass(frozen=True)
class Layout:
    """`top_keys` are the keys that hold the entries. `unread` are others that stand among them."""

    entries: list[PlacedEntry]
    top_keys: tuple[str, ...] = ()
    unread: list[OtherKey] = field(default_factory=list)


def read_layout(file: JsonFile) -> Layout:
    top = file.value
    if isinstance(top, list):
        return Layout(list(_entries(file, (), top)))
    top = top if isinstance(top, dict) else {}
    keys = [key for key in _LISTS if isinstance(top.get(key), list)][:1]
    entries = [entry for key in keys for entry in _entries(file, (key,), top[key])]
    unread = []
    if isinstance(holder := top.get(_HOLDS_TRIGGERS), dict):
        keys.append(_HOLDS_TRIGGERS)
        entries += _queries(file, (_HOLDS_TRIGGERS,), holder)
        unread = list(other_keys(holder, _lists_of_queries(holder)))
    elif lists := _lists_of_queries(top):
        keys += lists
        entries += _queries(file, (), top)
    if keys:
        return Layout(entries, tuple(keys), unread)
    if top.keys() & {*PROMPT_KEYS, "commands", "turns"}:
        return Layout([PlacedEntry(_name(top, "1"), (), 1, top)])
    raise InputError([file.problem((), 'has no cases. Give a list, or one under "evals".')])


def _entries(
    file: JsonFile, at: KeyPath, items: list[Any], prefix: str = ""
) -> Iterator[PlacedEntry]:
    lines = file.lines.of_items(at)
    for index, (item, line) in enumerate(zip(items, lines, strict=True)):
        yield PlacedEntry(_name(item, f"{prefix}{index + 1}"), (*at, index), line, item)


def _lists_of_queries(holder: dict[str, Any]) -> list[str]:
    return [key for key in _TRIGGERS if isinstance(holder.get(key), list)]


def _queries(file: JsonFile, at: KeyPath, holder: dict[str, Any]) -> Iterator[PlacedEntry]:
    """Two lists, of the queries that should load the skill and of those that should not."""
    for key in _lists_of_queries(holder):
        items = [each if isinstance(each, dict) else {"query": each} for each in holder[key]]
        for index, each in enumerate(items):
            if each.get("should_trigger", _TRIGGERS[key]) != _TRIGGERS[key]:
                why = f'disagrees with its list, "{key}". Remove it, or move the query.'
                raise InputError([file.problem((*at, key, index, "should_trigger"), why)])
        items = [{**each, "should_trigger": _TRIGGERS[key]} for each in items]
        yield from _entries(file, (*at, key), items, f"{key.replace('_', '-')}-")


def _name(item: Any, otherwise: str) -> str:
    given = item.get("id") if isinstance(item, dict) else None
    return otherwise if given in (None, "") else id_part(given)
