"""Chooses, among the JSON objects in a reply, the one that is its answer."""

import json
import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from skill_evals.checks.scan import Candidate, UnusableReplyError, scan
from skill_evals.core.jsontext import STRING, DuplicateKeyError
from skill_evals.core.text import show

_SIMPLE_MEMBER = re.compile(
    rf"[{{,]\s*+(?P<key>{STRING})\s*+:\s*+(?P<value>{STRING}|[\w.+-]++)(?=\s*+(?:[,}}]|\Z))"
)


@dataclass(frozen=True)
class Extraction:
    """The answer and which object it was, or None and why there is none."""

    value: dict[str, Any] | None
    note: str = ""


def extract(text: str, fields: Set[str]) -> Extraction:
    """Find the answer to a case that checks these top-level fields."""
    if _is_one_string(text):
        return Extraction(None, f"a JSON string, not an object: {show(text.strip(), 120)}")
    candidates = scan(text)
    _refuse_duplicate_keys(candidates, fields)
    objects = [c for c in candidates if isinstance(c.value, dict)]
    relevant = [c for c in objects if not fields or not fields.isdisjoint(c.value)]
    if not relevant:
        return _without_an_answer(text, candidates, objects)
    chosen = ([c for c in relevant if c.fenced] or relevant)[-1]
    _refuse_broken_correction(chosen, candidates, fields)
    if len(objects) == 1:
        return Extraction(chosen.value)
    number = next(number for number, c in enumerate(objects, 1) if c is chosen)
    line = text.count("\n", 0, chosen.start) + 1
    note = f"graded JSON object {number} of {len(objects)}, on line {line} of the reply"
    return Extraction(chosen.value, note)


def _is_one_string(text: str) -> bool:
    whole = text.strip()
    return len(whole) > 1 and whole.endswith('"') and re.fullmatch(STRING, whole) is not None


def _without_an_answer(
    text: str, candidates: list[Candidate], objects: list[Candidate]
) -> Extraction:
    if broken := [c for c in candidates if c.error and c.source.startswith("{")]:
        return Extraction(None, f"not valid JSON: {_cause(broken[-1])}")
    if objects:
        keys = show(list(objects[-1].value), 120)
        has = f"its keys are {keys}" if objects[-1].value else "it is empty, {}"
        return Extraction(None, f"the JSON object has none of the checked fields: {has}")
    if any(isinstance(c.value, list) and c.source == text.strip() for c in candidates):
        return Extraction(None, f"a JSON list, not an object: {show(candidates[0].value, 120)}")
    return Extraction(None, f"no JSON object in {show(text.strip(), 120)}")


def _refuse_duplicate_keys(candidates: list[Candidate], fields: Set[str]) -> None:
    for candidate in candidates:
        may_be_the_answer = not fields or any(show(name) in candidate.source for name in fields)
        if isinstance(candidate.error, DuplicateKeyError) and may_be_the_answer:
            raise UnusableReplyError(str(candidate.error))


def _refuse_broken_correction(
    chosen: Candidate, candidates: list[Candidate], fields: Set[str]
) -> None:
    """A draft must not pass merely because the answer that replaced it has a syntax error."""
    for later in candidates:
        if later.error and later.start > chosen.start and later.fenced >= chosen.fenced:
            for key, value in _simple_members(later.source).items():
                if key in fields and chosen.value.get(key, value) != value:
                    raise UnusableReplyError(
                        f"it changes {show(key)} in an object that is not valid JSON: "
                        f"{_cause(later)}"
                    )


def _simple_members(source: str) -> dict[str, Any]:
    members = {}
    for member in _SIMPLE_MEMBER.finditer(source):
        try:
            members[json.loads(member["key"])] = json.loads(member["value"])
        except ValueError:
            continue
    return members


def _cause(candidate: Candidate) -> str:
    error = candidate.error
    if isinstance(error, json.JSONDecodeError):
        near = candidate.source[max(error.pos - 30, 0) : error.pos + 30]
        return f"{error.msg.removesuffix(' at')}, near {show(near)}"
    return str(error)
