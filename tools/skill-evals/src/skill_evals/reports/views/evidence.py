"""Finds the steps of a trial that a check's outcome rests on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.checks.trigger import LOADED
from skill_evals.core.check import Outcome
from skill_evals.core.errors import ModelError
from skill_evals.reports.views.steps import Kind, Step

_IN_A_TURN = re.compile(r"turn (\d+): (.*)", re.DOTALL)
_ON_CALLS = re.compile(rf"(?:commands|tools|skills) |steps$|{re.escape(LOADED)}")
_ITS_VALUE = r'(?: *: *(?:"(?:[^"\\\n]|\\.){0,200}"|[\w.+-]{1,40}))?'
_ON_THE_ENDING = (ModelError.subject, "exit_status", "stderr")

Numbered = list[tuple[int, Step]]


@dataclass(frozen=True)
class Lead:
    """The positions of those steps, and any words in them that decided the check.

    Unless it `marks` them they are only where to start reading, as when a call was never made.
    """

    steps: list[int]
    marks: bool
    words: str = ""


def lead_of(outcome: Outcome, steps: Sequence[Step]) -> Lead:
    name, scope = outcome.name, list(enumerate(steps))
    if in_a_turn := _IN_A_TURN.fullmatch(name):
        name = in_a_turn[2]
        scope = [(n, s) for n, s in scope if s.turn == int(in_a_turn[1]) or s.kind is Kind.RULING]
    words = outcome.evidence.words
    if named := _named_by_the_check(outcome, name, scope):
        return Lead(named, True, words)
    endings, calls = _of_kind(scope, Kind.ENDING), _of_kind(scope, Kind.CALL, Kind.STUB)
    if endings and name in _ON_THE_ENDING:
        return Lead(endings[-1:], True)
    replies = _of_kind(scope, Kind.ASSISTANT)
    if outcome.evidence.files:
        return Lead(_of_kind(scope, Kind.FILE)[:1] or _of_kind(scope, Kind.REMARK)[-1:], False)
    if calls and (_ON_CALLS.match(name) or "call" in outcome.expected):
        return Lead(calls[:1], False)
    written = [*reversed(replies), *_of_kind(scope, Kind.FILE), *_of_kind(scope, Kind.USER)]
    if words and (holders := [n for n in written if _has(steps[n], words)]):
        return Lead(holders[:1], True, words)
    field = rf'"{re.escape(name.rpartition(".")[2])}"{_ITS_VALUE}'
    if replies and (found := re.search(field, steps[replies[-1]].parts[0].text, re.IGNORECASE)):
        return Lead(replies[-1:], True, found[0])
    return Lead(replies[-1:] or endings[-1:] or calls[-1:], False)


def _named_by_the_check(outcome: Outcome, name: str, scope: Numbered) -> list[int]:
    evidence, found = outcome.evidence, []
    for kind, positions in ((Kind.CALL, evidence.calls), (Kind.STUB, evidence.stub_calls)):
        found += [n for position, n in enumerate(_of_kind(scope, kind)) if position in positions]
    for number, step in scope:
        is_its_ruling = step.kind is Kind.RULING and step.title == name
        is_its_file = step.kind is Kind.FILE and any(
            f"{step.title}/".startswith(f"{file}/") for file in evidence.files
        )
        if is_its_ruling or is_its_file:
            found.append(number)
    return found


def _of_kind(scope: Numbered, *kinds: Kind) -> list[int]:
    return [number for number, step in scope if step.kind in kinds]


def _has(step: Step, words: str) -> bool:
    return any(words.casefold() in part.text.casefold() for part in step.parts)
