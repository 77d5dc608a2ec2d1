"""Reads `stubs` and `mcp`: the rules of fake programs and fake servers."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.patterns import TOO_SLOW
from skill_evals.core.check import Status
from skill_evals.core.commands import fits_command_glob
from skill_evals.core.jsontext import KeyPath, dumps
from skill_evals.core.scenario import FakeTool, Response, StubRule, UndecidedRuleError
from skill_evals.suites.readers.fixtures.expected import GradingRules, matcher_faults

Entry = dict[str, Any]

_matcher = GradingRules(prose_fields=frozenset()).matcher
_ANSWERS = ("stdout", "stderr", "exit", "result", "error")
# The shell runs these itself, or the stubs need them, so no file on PATH can stand in.
_NEVER_STUBBED = {
    *("sh", "bash", "zsh", "env", "cd", "echo", "printf", "test", "true", "false", "pwd", "kill"),
    *("read", "set", "export", "source", "eval", "exec", "exit", "type", "command", "time", "wait"),
}
_NAME_FOR_A_MODEL = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_-][A-Za-z0-9]+)*")
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


def stub_rules(rules: list[Entry]) -> tuple[StubRule, ...]:
    return tuple(_rule(rule, rule.get("args")) for rule in rules)


def fake_tool(name: str, written: Entry) -> FakeTool:
    rules = tuple(_rule(rule, rule.get("input")) for rule in written["rules"])
    description = written.get("description") or name.replace("_", " ").capitalize()
    return FakeTool(description, written.get("input_schema") or _schema_of(rules), rules)


def as_a_tool(written: Entry | list[Entry]) -> Entry:
    """A tool may be written as its rules alone."""
    return {"rules": written} if isinstance(written, list) else written


def faults(entry: Entry) -> Iterator[tuple[KeyPath, str]]:
    """Those that the schema cannot see."""
    for name, rules in entry.get("stubs", {}).items():
        if why := program_name_fault(name):
            yield ("stubs", name), why
        yield from _rule_faults(rules, ("stubs", name), "args")
    for server, tools in entry.get("mcp", {}).items():
        for tool, written in tools.items():
            if why := tool_name_fault(server, tool):
                yield ("mcp", server, tool), why
            at = (
                ("mcp", server, tool)
                if isinstance(written, list)
                else ("mcp", server, tool, "rules")
            )
            yield from _rule_faults(as_a_tool(written)["rules"], at, "input")


def program_name_fault(name: str) -> str | None:
    if name in _NEVER_STUBBED:
        return "is part of the shell, so no stub can hide it. Remove it."
    is_odd = not name.strip(".") or re.search(r"[/\\\x00-\x1f\ud800-\udfff]", name)
    if is_odd or len(name.encode()) > 200:
        return 'must be a program\'s name with no folder, such as "gh".'
    return None


def tool_name_fault(server: str, tool: str) -> str | None:
    if all(map(_NAME_FOR_A_MODEL.fullmatch, (server, tool))) and len(server + tool) <= 56:
        return None
    rule = "letters, digits and single _ or -, and 56 characters between them"
    return f"the names of a server and its tool take {rule}."


def _rule_faults(rules: list[Entry], at: KeyPath, key: str) -> Iterator[tuple[KeyPath, str]]:
    for index, rule in enumerate(rules):
        wanted = rule.get(key)
        yield from (((*at, index, *where), why) for where, why in matcher_faults({key: wanted}))
        if (
            key == "args"
            and isinstance(wanted, dict)
            and not all(k.startswith("$") for k in wanted)
        ):
            yield (*at, index, key), 'must be a glob such as "pr view *", or a matcher.'
        elif "$judge" in dumps(wanted):
            yield (*at, index, key), "cannot ask the judge. Use another matcher."
        if "responses" in rule and (own := [each for each in _ANSWERS if each in rule]):
            yield (*at, index), f'has both "responses" and "{own[0]}". Move that into a response.'


def _rule(rule: Entry, wanted: Any) -> StubRule:
    return StubRule(
        wanted,
        tuple(map(_response, rule.get("responses", [rule]))),
        _test_for(wanted),
        rule["part"],
    )


def _test_for(wanted: Any) -> Callable[[Any], bool]:
    if wanted in (None, {}):
        return lambda given: True
    if isinstance(wanted, str):
        return lambda given: fits_command_glob(given, wanted)
    return partial(rule_matches, _matcher(wanted))


def rule_matches(matcher: Matcher, given: Any) -> bool:
    outcomes = matcher.match(Subject("", given, {}))
    has_failed = any(each.status is Status.FAILED for each in outcomes)
    if not has_failed and any(TOO_SLOW in each.note for each in outcomes):
        raise UndecidedRuleError(TOO_SLOW)
    return all(each.status in (Status.HELD, Status.EXCUSED) for each in outcomes)


def _response(written: Entry) -> Response:
    if "error" in written:
        return Response(_text(written["error"]), exit=1)
    printed = written.get("stdout", written.get("result", ""))
    return Response(_text(printed), _text(written.get("stderr", "")), int(written.get("exit", 0)))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value) + "\n"


def _schema_of(rules: tuple[StubRule, ...]) -> Entry:
    """So that a model knows what to send, the inputs that the rules look at."""
    properties: Entry = {}
    for rule in rules:
        for key, value in (rule.wanted or {}).items():
            if not key.startswith("$") and not properties.get(key):
                kind = _TYPES.get(type(value))
                properties[key] = {"type": kind} if kind else {}
                if kind == "array":  # OpenAI refuses one that says nothing of its items.
                    properties[key]["items"] = {}
    return {"type": "object", "properties": properties}
