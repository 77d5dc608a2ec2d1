"""Turns the keys of a task into checks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from skill_evals.checks import agent
from skill_evals.checks.fields import FieldCheck
from skill_evals.checks.guards import is_a_guard, is_a_prohibition
from skill_evals.checks.matchers import patterns, text, values
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.task_assertions import Inapplicable, JudgedAssertion, TextAssertion
from skill_evals.core.case import REFERENCES
from skill_evals.core.check import RAW_OUTPUT, Check, Question
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import KeyPath, dumps
from skill_evals.core.work import Task, stays_inside
from skill_evals.suites.readers.fixtures.expected import GradingRules, matcher_faults
from skill_evals.suites.readers.tasks import activation, conduct
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys
from skill_evals.suites.readers.tasks.scenario import command_fault
from skill_evals.suites.readers.tasks.typed_strings import typed_check

Entry = dict[str, Any]

ON_THE_FILES = "expected_repo_state"
_LISTS = (
    *("assertions", "expectations", "expected_behavior", "expected_behaviors"),
    *("expected_chat_output", ON_THE_FILES),
)
KEYS = (*_LISTS, "must_not", *REFERENCES, *activation.KEYS, "expect", "turns")
TURN_KEYS = ("user", *_LISTS, "must_not", *REFERENCES, "expect")
UNDER_EXPECT = ("checker", "tools", "max_steps", "exit_status", "person", "raw_output")
UNCONFIRMED = "unconfirmed"
NOTHING_TO_CHECK = "the answer is a good one"

_ONLY_SAY_HOW = {"max_steps", "max_tokens", "exit_status", "tools", "stderr", "skills"}
_ITEM_KEYS = ("id", "text", "description", "type", "pattern", "phrase", "negate", "critical")
_DENIES = re.compile(r"\b(?:not|never|no|nothing|none|avoids?)\b|n['\u2019]t\b", re.IGNORECASE)
_ALSO_ASKS = re.compile(r"\b(?:and|but|instead|rather|says|states|explains|notes|warns|that)\b|;")
_FORBIDDING_TYPE = re.compile(r"not|never|forbid|absent|negat|exclu", re.IGNORECASE)
_TEST_WITH_A_GLOB = re.compile(r"(?:test|\[) (?:! )?-[a-z] [^\s'\"]*\*")
_LOCAL = ("contains_pattern", "not_contains_pattern", "contains_phrase", "not_contains")
_matcher = GradingRules(prose_fields=frozenset()).matcher


def says_only_activation(entry: Entry) -> bool:
    more = (entry.get(key) for key in KEYS if key not in activation.KEYS)
    return "commands" not in entry and not any(more)


def checks(entry: Entry, task: Task) -> list[Check]:
    """Those of a case, or of one of its turns."""
    expect = entry.get("expect", {})
    if "commands" in entry:
        expect = {"exit_status": 0, **expect}
    reference = "\n\n".join(_text(entry[key]) for key in REFERENCES if entry.get(key))
    stated = [
        _check(item, key, reference, task)
        for key in (*_LISTS, "must_not")
        for item in _items(entry.get(key))
    ]
    on_the_result = {key: expect[key] for key in expect.keys() - _ONLY_SAY_HOW}
    others = chain(stated, _expectations(on_the_result, task))
    if reference and "commands" not in entry and all(map(is_a_guard, others)):
        criterion = f"The answer fits this account of a right one: {reference}"
        stated.append(JudgedAssertion(Question("expected output", "", criterion)))
    return [*stated, *_expectations(expect, task), *conduct.skill_checks(expect, task)]


def nothing_to_check() -> Check:
    return JudgedAssertion(Question(NOTHING_TO_CHECK, "", NOTHING_TO_CHECK, for_a_person=True))


def written_as_objects(entry: Entry) -> list[Entry]:
    """Those checks of a case, and of its turns."""
    parts = (entry, *entry.get("turns", ()))
    items = (i for part in parts for key in (*_LISTS, "must_not") for i in _items(part.get(key)))
    return [item for item in items if isinstance(item, dict)]


def unread_keys_of_checks(entry: Entry) -> Iterator[OtherKey]:
    for item in written_as_objects(entry):
        yield from other_keys(item, _ITEM_KEYS)
        if item.get("phrase") and item.get("pattern") not in (None, item["phrase"]):
            unused = "phrase" if str(item.get("type")).endswith("pattern") else "pattern"
            yield OtherKey(unused, matters=True)
        is_judged = item.get("type") not in _LOCAL
        if (
            is_judged
            and item.get("text")
            and item.get("description") not in (None, "", item["text"])
        ):
            yield OtherKey("description", matters=False)


def faults(entry: Entry) -> Iterator[tuple[KeyPath, str]]:
    """Those that the schema cannot see."""
    for key in (*_LISTS, "must_not"):
        for index, item in enumerate(_items(entry.get(key))):
            if why := _item_fault(item):
                yield (key, index), why
    expect = entry.get("expect", {})
    if name := next((n for n in expect.get("files", {}) if n.startswith("$")), None):
        yield ("expect", "files", name), "is not expanded. Give a path inside the workspace."
        return
    yield from matcher_faults({"expect": expect})
    yield from conduct.faults(expect)
    yield from _checks_that_cannot_fail(expect)
    for command in filter(_TEST_WITH_A_GLOB.match, _own_commands(entry)):
        place = ("commands",) if command in entry.get("commands", ()) else ("expect", "checker")
        yield place, "has a *, but no shell expands it. Wrap it: sh -c '...'"
    yield from (((), why) for each in _own_commands(entry) if (why := command_fault(each)))


def _checks_that_cannot_fail(expect: Entry) -> Iterator[tuple[KeyPath, str]]:
    for key in ("checker", "person"):
        if expect.get(key) == "":
            yield ("expect", key), "is empty, and so checks nothing. Fill it in, or remove it."
    for name in expect.get("files", {}):
        if not stays_inside(name):
            yield ("expect", "files", name), "must be a path inside the workspace."
        elif NEVER_KEPT.intersection(name.split("/")) or "*" in name:
            yield (
                ("expect", "files", name),
                "is never seen. Give one path, in a folder that is kept.",
            )


def commands(entry: Entry) -> list[str]:
    parts = (entry, *entry.get("turns", ()))
    return list(chain.from_iterable(map(_own_commands, parts)))


def _own_commands(part: Entry) -> list[str]:
    """Without those of its turns, whose shape may not have been checked yet."""
    return [*part.get("commands", ()), *_items(part.get("expect", {}).get("checker"))]


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _text(value: Any) -> str:
    return value if isinstance(value, str) else show(value, 100_000)


def _sentence_of(item: Any) -> str:
    if isinstance(item, str):
        return item.strip()
    return str(item.get("text") or item.get("description") or "").strip()


def _sought(item: Entry) -> Any:
    return (
        item.get("pattern")
        if item["type"].endswith("pattern")
        else item.get("phrase", item.get("pattern"))
    )


def _item_fault(item: Any) -> str | None:
    if type(item) not in (str, dict):
        return f"must be a sentence or an object, not {show(item, 60)}."
    if isinstance(item, dict) and not isinstance(item.get("negate", False), bool):
        return 'has a "negate" that is not true or false.'
    if isinstance(item, str) or item.get("type") not in _LOCAL:
        near = isinstance(item, dict) and ("pattern" in item or "phrase" in item)
        if near and item.get("type") != "semantic":
            return f"has a pattern or a phrase, so its type must be one of {', '.join(_LOCAL)}."
        return None if _sentence_of(item) else 'says nothing. Give it "text".'
    if not isinstance(sought := _sought(item), str) or not sought:
        key = "pattern" if item["type"].endswith("pattern") else "phrase"
        return f'needs one text as its "{key}". Give each a check.' if sought else f'needs "{key}".'
    return patterns.pattern_fault(sought) if item["type"].endswith("pattern") else None


def _check(item: Any, key: str, reference: str, task: Task) -> Check:
    sentence, forbidden = _sentence_of(item), key == "must_not"
    if isinstance(item, str) and not forbidden and (typed := typed_check(sentence, task)):
        return typed
    if isinstance(item, dict) and item.get("negate"):
        forbidden = not forbidden
    if isinstance(item, str) or item.get("type") not in _LOCAL:
        if isinstance(item, dict) and _FORBIDDING_TYPE.search(str(item.get("type", ""))):
            return Inapplicable(
                sentence, f'its type {show(item["type"])} is not known. Use "must_not"'
            )
        if forbidden:
            return replace(judged(f"It does not: {sentence}", reference), forbids=True)
        return replace(judged(sentence, reference), needs_a_workspace=key == ON_THE_FILES)
    kind, sought = item["type"], _sought(item)
    if forbidden and kind.startswith("not_"):
        why = 'it says "not" twice, so it would demand what it seems to forbid. Say it once'
        return Inapplicable(sentence or f"{kind} {sought}", why)
    matcher: Matcher = text.Regex(sought) if kind.endswith("pattern") else text.Contains((sought,))
    wanted = kind.startswith("not_") == forbidden
    return TextAssertion(sentence or f"{kind} {sought}", matcher, wanted)


def judged(sentence: str, reference: str = "", name: str = "") -> JudgedAssertion:
    """A statement about the whole result. `reference` is the author's account of a right one."""
    question = Question(name or sentence, "", sentence, dumps(reference) if reference else None)
    return JudgedAssertion(question, forbids=_only_forbids(sentence))


def _only_forbids(sentence: str) -> bool:
    """As "The key is not leaked" does, and "Explains that the key is not safe" does not."""
    is_plain = bool(_DENIES.search(sentence)) and not _ALSO_ASKS.search(sentence.lower())
    return is_plain or is_a_prohibition(sentence)


def _expectations(expect: Entry, task: Task) -> Iterator[Check]:
    for name, aspects in expect.get("files", {}).items():
        for aspect, wanted in aspects.items():
            observe = agent.of_a_file(name, aspect, task.inputs, expect["files"])
            yield agent.WorkspaceCheck(f"{name} {aspect}", observe, _matcher(wanted))
    if RAW_OUTPUT in expect:
        yield FieldCheck(RAW_OUTPUT, (RAW_OUTPUT,), _matcher(expect[RAW_OUTPUT]))
    observers = {"exit_status": agent.exit_status, "stderr": agent.stderr}
    yield from (
        agent.WorkspaceCheck(k, each, _matcher(expect[k]))
        for k, each in observers.items()
        if k in expect
    )
    budgets = {"max_steps": agent.steps, "max_tokens": agent.tokens}
    for key in sorted(budgets.keys() & expect.keys()):
        yield agent.WorkspaceCheck(
            key.removeprefix("max_"), budgets[key], values.Between(0, expect[key])
        )
    yield from conduct.tool_checks(expect.get("tools", {}), task.scenario)
    yield from conduct.command_checks(expect.get("commands", {}))
    for sentence in _items(expect.get("person")):
        yield JudgedAssertion(Question(sentence, "", sentence, for_a_person=True))
    for command in _items(expect.get("checker")):
        yield JudgedAssertion(Question(f"checker {command}", "", command=command))
