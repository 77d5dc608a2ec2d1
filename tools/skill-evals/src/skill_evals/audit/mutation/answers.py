"""Builds a right answer to a case, which the bad models then spoil."""

import copy
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

from skill_evals.audit.claims import Claim
from skill_evals.audit.suite import Suite
from skill_evals.checks.extract import extract
from skill_evals.checks.matchers import judged, logic, text, values
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.scan import UnusableReplyError
from skill_evals.core.case import Case
from skill_evals.core.check import RAW_OUTPUT
from skill_evals.core.jsontext import KeyPath
from skill_evals.suites.readers.fixtures.examples import Example

_NOTHING: Final = object()
_FILLER = "Text."
_LONGEST_FILLER = 10_000
_BLANKS: dict[str, Any] = {
    "string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "null": None,
}  # fmt: skip


@dataclass(frozen=True)
class Draft:
    """A made-up reply: JSON `fields` with `text` around them. For prose, `fields` is None."""

    fields: dict[str, Any] | None
    text: str = ""

    def __str__(self) -> str:
        if self.fields is None:
            return self.text
        return f"{self.text}\n{json.dumps(self.fields, ensure_ascii=False)}".strip()

    def with_value(self, path: KeyPath, value: Any) -> "Draft":
        return replace(self, fields=_put(copy.deepcopy(self.fields or {}), path, value))


def right_answer(suite: Suite, case: Case, examples: Sequence[Example]) -> Draft:
    """The author's example if there is one. Else it is pieced together from the checks."""
    fields = frozenset().union(*(check.fields for check in case.checks))
    wants_json = bool(fields) or case.input.output_schema is not None
    for example in examples:
        if example.should_pass and (draft := _read(example.text, fields, wants_json)):
            return draft
    answer = _shaped_like(case.input.output_schema) if case.input.output_schema else {}
    answer |= {n: f.choices[0] for n, f in suite.fields.items() if f.choices and n in answer}
    for path, claims in _by_path(suite.claims[case.id]).items():
        if (value := _meeting(claims)) is not _NOTHING:
            answer = _put(answer, path, value)
    text = str(answer.pop(RAW_OUTPUT, ""))
    if not wants_json:
        return Draft(None, text or _FILLER)
    # A mention is sought in the answer's strings.
    return Draft(
        answer | {"_said": text} if text and not case.input.output_schema else answer, text
    )


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_leaves(item, change) for item in value]
    return change(value)


def blank(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: blank(member) for key, member in value.items()}
    return None if value is None else type(value)()


def _read(text: str, fields: frozenset[str], wants_json: bool) -> Draft | None:
    if not wants_json:
        return Draft(None, text)
    try:
        value = extract(text, fields).value
    except UnusableReplyError:
        return None
    return None if value is None else Draft(value)


def _by_path(claims: Sequence[Claim]) -> dict[tuple[str | int, ...], list[Claim]]:
    """Outer places first, so that what is known of an inner one is not overwritten."""
    found: dict[tuple[str | int, ...], list[Claim]] = {}
    for claim in sorted(claims, key=lambda each: len(each.path)):
        found.setdefault(tuple(claim.path), []).append(claim)
    return found


def _meeting(claims: Sequence[Claim]) -> Any:
    if known := [claim.values[0] for claim in claims if claim.values]:
        return known[0]
    parts = [part for claim in claims if (part := _sample(claim.matcher)) is not _NOTHING]
    if other := [part for part in parts if not isinstance(part, str)]:
        return other[0]
    return " ".join(parts) or (_NOTHING if all(claim.optional for claim in claims) else _FILLER)


def _sample(matcher: Matcher) -> Any:
    match matcher:
        case values.Equals(value) | values.Between(value) | judged.Prose(value):
            return value
        case text.Contains(phrases) | text.Mentions(phrases):
            return " ".join(phrases)
        case text.HasItems(items):
            return list(items)
        case text.Regex(pattern):  # Often enough, its words meet it.
            return " ".join(re.findall(r"[\w-]+", re.sub(r"\\[a-zA-Z]|\(\?\w+\)", " ", pattern)))
        case values.Length(bound, is_maximum=False):
            return _FILLER.ljust(min(bound, _LONGEST_FILLER), ".")
        case logic.OneOf((first, *_)):
            return _sample(first)
    return _NOTHING


def _shaped_like(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return ""
    if schema.get("enum"):
        return schema["enum"][0]
    if "properties" in schema:
        required = schema.get("required", [])
        return {key: _shaped_like(schema["properties"].get(key)) for key in required}
    kind = schema.get("type", "object" if "required" in schema else "string")
    return copy.copy(_BLANKS.get(kind[0] if isinstance(kind, list) else kind, {}))


def _put(holder: Any, path: KeyPath, value: Any) -> Any:
    if not path:
        return copy.deepcopy(value)
    step, rest = path[0], path[1:]
    if isinstance(step, str):
        holder = holder if isinstance(holder, dict) else {}
        return holder | {step: _put(holder.get(step), rest, value)}
    items = holder if isinstance(holder, list) else []
    items = items + [None] * (min(step, _LONGEST_FILLER) + 1 - len(items))
    return [_put(item, rest, value) if index == step else item for index, item in enumerate(items)]
