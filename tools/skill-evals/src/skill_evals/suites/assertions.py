"""Turns the entries of `assertions.json` into matchers."""

import re
from collections.abc import Iterator
from typing import Any

from skill_evals.checks import logic, patterns, prose, values, words
from skill_evals.checks.fields import FieldCheck
from skill_evals.checks.matcher import Matcher
from skill_evals.core.check import RAW_OUTPUT
from skill_evals.core.errors import Problem
from skill_evals.core.files import JsonFile
from skill_evals.core.jsontext import KeyPath

Assertion = dict[str, Any]


def read_assertions(file: JsonFile) -> dict[str, Assertion]:
    return {name: entry for name, entry in file.value.items() if name != "$schema"}


def assertion_problems(file: JsonFile) -> Iterator[Problem]:
    """Faults that the file's schema cannot see."""
    for name, entry in read_assertions(file).items():
        if entry["type"] == "regex" and (fault := patterns.pattern_fault(entry["pattern"])):
            yield file.problem((name, "pattern"), fault)


def assertion_check(name: str, assertion: Assertion, expected: bool | list[Any]) -> FieldCheck:
    """The check that an assertion's truth is as expected. A list also names items to find."""
    matcher = _matcher(assertion, holds=(expected is not False) != assertion.get("negate", False))
    if isinstance(expected, list):
        matcher = logic.AllOf((matcher, words.HasItems(tuple(expected))))
    if assertion.get("optional"):
        matcher = logic.Optional(matcher)
    field = assertion.get("field", RAW_OUTPUT)
    return FieldCheck(name if field == name else f"{field} ({name})", field_path(field), matcher)


def field_path(field: str) -> KeyPath:
    first, *rest = re.findall(r"[^.\[\]]+", field)
    return (first, *(int(step) if re.fullmatch(r"0|[1-9]\d{0,8}", step) else step for step in rest))


def _matcher(assertion: Assertion, holds: bool) -> Matcher:
    flags = assertion.get("flags", "")
    matcher: Matcher
    match assertion["type"]:
        case "empty" | "non_empty" as kind:
            return values.Emptiness(wanted=holds == (kind == "empty"))
        case "field_true":
            return values.Flag(wanted=holds)
        case "regex":
            matcher = words.Regex(assertion["pattern"], flags)
        case "contains":
            matcher = words.Contains((assertion["substring"],), "i" in flags)
        case "contains_all":
            matcher = words.Contains(tuple(assertion["substrings"]), "i" in flags)
        case "max_length":
            matcher = values.Length(assertion["max"], is_maximum=True)
        case _:
            matcher = prose.Judged(assertion["rubric"])
    return matcher if holds else logic.Not(matcher)
