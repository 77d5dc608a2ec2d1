"""Chooses, among the JSON objects in a reply, the one that is its answer."""

import json
import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from skill_evals.checks.scan import Candidate, ScanResult, UnusableReplyError, scan
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import STRING, DuplicateKeyError

_QUOTES_AND_SPACE = re.compile(r"""["'\u201c\u201d\s]""")
_PLACEHOLDER = r"<|\.\.\.|…|[^,}]{0,200}\|"


@dataclass(frozen=True)
class Extraction:
    """The result of looking for the JSON answer in a reply.

    `value` is None if there is none, and `note` then says why. `said` is the reply without its
    reasoning, and `prose` is `said` without the answer.
    """

    value: dict[str, Any] | None
    note: str
    said: str
    prose: str = ""


def extract(text: str, fields: Set[str]) -> Extraction:
    """Find the answer to a case that checks these top-level fields."""
    if _is_one_string(whole := text.strip()):
        return Extraction(None, f"a JSON string, not an object: {show(whole, 120)}", whole)
    scanned = scan(text)
    _refuse_duplicate_keys(scanned, fields)
    objects = [c for c in scanned.candidates if isinstance(c.value, dict)]
    relevant = [c for c in objects if not fields or not fields.isdisjoint(c.value)]
    if not relevant:
        return Extraction(None, _why_no_answer(scanned, objects), scanned.said)
    chosen = ([c for c in relevant if c.fenced] or relevant)[-1]
    _refuse_broken_correction(chosen, scanned.candidates, fields)
    note = ""
    if len(objects) > 1:
        number = next(number for number, c in enumerate(objects, 1) if c is chosen)
        line = text.count("\n", 0, chosen.start) + 1
        note = f"graded JSON object {number} of {len(objects)}, on line {line} of the reply"
    return Extraction(chosen.value, note, scanned.said, scanned.said.replace(chosen.source, "\n"))


def _is_one_string(text: str) -> bool:
    return len(text) > 1 and text.endswith('"') and re.fullmatch(STRING, text) is not None


def _why_no_answer(scanned: ScanResult, objects: list[Candidate]) -> str:
    if broken := [c for c in scanned.candidates if c.error and c.source.startswith("{")]:
        return _cause(broken[-1])
    if objects:
        keys = show(list(objects[-1].value), 120)
        has = f"its keys are {keys}" if objects[-1].value else "it is empty, {}"
        return f"the JSON object has none of the checked fields: {has}"
    half = len(scanned.said) / 2
    if lists := [c for c in scanned.candidates if c.value and len(c.source) > half]:
        return _cause(lists[0])
    return f"no JSON object in {show(scanned.said, 120)}"


def _refuse_duplicate_keys(scanned: ScanResult, fields: Set[str]) -> None:
    for candidate in scanned.candidates:
        may_be_the_answer = any(show(name) in candidate.source for name in fields)
        if not fields:  # An object that prose only quotes is not the answer.
            may_be_the_answer = 2 * len(candidate.source) > len(scanned.said)
        if isinstance(candidate.error, DuplicateKeyError) and may_be_the_answer:
            raise UnusableReplyError(str(candidate.error))


def _refuse_broken_correction(
    chosen: Candidate, candidates: list[Candidate], fields: Set[str]
) -> None:
    """A draft must not pass merely because the answer that replaced it is malformed."""
    for later in candidates:
        replaces_it = later.start > chosen.start and (later.fenced or not chosen.fenced)
        if replaces_it and not isinstance(later.value, dict):
            for key in sorted(chosen.value.keys() & fields):
                if _gives_another_value(later.source, key, chosen.value[key]):
                    raise UnusableReplyError(f"it changes {show(key)} in what is {_cause(later)}")


def _gives_another_value(source: str, key: str, value: Any) -> bool:
    def bare(text: str) -> str:
        return _QUOTES_AND_SPACE.sub("", text).casefold()

    same = re.escape(bare(json.dumps(value, ensure_ascii=False)))
    another = rf"(?<!\w){re.escape(bare(key))}:(?!{same}(?![\w.-])|{_PLACEHOLDER})."
    return re.search(another, bare(source)) is not None


def _cause(candidate: Candidate) -> str:
    error = candidate.error
    if error is None:
        return f"a JSON list, not an object: {show(candidate.value, 120)}"
    if isinstance(error, json.JSONDecodeError):
        near = candidate.source[max(error.pos - 30, 0) : error.pos + 30]
        return f"not valid JSON: {error.msg.removesuffix(' at')}, near {show(near)}"
    return f"not valid JSON: {str(error).partition(';')[0]}"
