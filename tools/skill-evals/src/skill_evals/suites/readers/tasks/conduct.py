"""Reads the checks on how an agent went about its task: `expect.tools`, `commands` and `skills`."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.shell.checks import InOrder, NotRan, Ran
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.wanted import WantedCommand
from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.checks.tool_calls import ToolCallCheck, WantedCall
from skill_evals.checks.trigger import SkillsUsed
from skill_evals.core.check import Check
from skill_evals.core.formatting import did_you_mean, fold, letters_of, show
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.scenario import Scenario
from skill_evals.core.work import Task
from skill_evals.skill.listing import names_of
from skill_evals.suites.readers.fixtures.expected import GradingRules

Entry = dict[str, Any]

_matcher = GradingRules(prose_fields=frozenset()).matcher
_ABOUT_A_COMMAND = ("times", "exit", "output")
_OPERATORS = {"|", "||", "&&", ";", ">", ">>"}
_NO_PROGRAM = re.compile(r"\s*(?:[-^`]|\$ |\.\*|\\b|\w+[=(])")
_PLACEHOLDER = re.compile(r" (<[\w-]+>|\.\.\.)(?!\S)")
_REDIRECTION = re.compile(r" (?:[12&]>|>>?[\w/*~.]\S*$)")


def tool_checks(tools: Entry, scenario: Scenario) -> Iterator[Check]:
    def call(item: Any) -> WantedCall:
        return _call(item, scenario)

    for item in (item for items in tools.values() for item in items):
        if why := _why_no_fake_fits({"name": item} if isinstance(item, str) else item, scenario):
            yield Inapplicable("tools", why)
            return
    for key, expected in (("used", "such a call"), ("not_used", "no such call")):
        for item in tools.get(key, ()):
            name, described = f"tools {key} {show(item, 2000)}", expected
            if isinstance(item, dict) and "times" in item:
                described = f"such calls {show(item['times'])} times"
            yield ToolCallCheck(name, (call(item),), described, used=key == "used")
    if order := tools.get("in_order"):
        counted = tuple(each for each in map(call, tools.get("used", ())) if each.times)
        yield ToolCallCheck(
            "tools in_order",
            tuple(map(call, order)),
            f"{show(order)} in that order",
            counted=counted,
        )


def command_checks(commands: Entry) -> Iterator[Check]:
    for key, kind in (("ran", Ran), ("not_ran", NotRan)):
        for wanted in map(_command, commands.get(key, ())):
            yield kind(f"commands {key} {wanted}", (wanted,))
    if order := tuple(map(_command, commands.get("in_order", ()))):
        counted = tuple(each for each in map(_command, commands.get("ran", ())) if each.times)
        yield InOrder(f"commands in_order {', '.join(map(str, order))}", order, counted)


def skills_named(expect: Entry) -> list[str]:
    skills = expect.get("skills", {})
    read = (path.partition("/")[0] for path in skills.get("read", ()))
    return [*skills.get("loaded", ()), *skills.get("not_loaded", ()), *read]


def skill_checks(expect: Entry, task: Task) -> Iterator[Check]:
    """A name that is not installed could never load, so a guard on it could never fail."""
    folders = {fold(name): f for f, text in task.installed.items() for name in names_of(f, text)}
    for key, items in expect.get("skills", {}).items():
        for item in items:
            target = _file_of_a_skill(item, task) if key == "read" else folders.get(fold(item))
            choices = task.skill_files if key == "read" else task.installed
            why = f"{show(item)} is not installed. {did_you_mean(item, choices)}"
            yield SkillsUsed(key, target) if target else Inapplicable(f"skills {key}", why)


def faults(expect: Entry) -> Iterator[tuple[KeyPath, str]]:
    """Items that could never fit, or that say what their list cannot use."""
    for kind in ("tools", "commands"):
        for key, items in expect.get(kind, {}).items():
            for index, item in enumerate(items):
                why = _tool_fault(item) if kind == "tools" else _command_fault(item)
                if isinstance(item, dict) and "times" in item and key not in ("used", "ran"):
                    why = f'has "times", which {key} does not take. Remove it.'
                if why:
                    yield ("expect", kind, key, index), why


def _tool_fault(item: Any) -> str | None:
    name = item.get("name") if isinstance(item, dict) else item
    if isinstance(name, str) and set(name) & set("()*"):
        return "is no tool's name, so it fits no call. For a command, use expect.commands."
    if isinstance(name, str) and set(name) & set(",|"):
        return "is no tool's name, so it fits no call. Give each tool an item of its own."
    return None


def _command_fault(item: Any) -> str | None:
    pattern = _pattern_of(item)
    if isinstance(pattern, str) and (operators := _OPERATORS.intersection(pattern.split())):
        return f"has {show(min(operators))}, but each simple command is matched alone. Split it."
    if isinstance(pattern, str) and re.fullmatch(r"[^*]*:\*", pattern):
        return 'ends in ":*", as a permission rule does. Drop the colon or, to mean it, write [:].'
    if isinstance(pattern, str) and re.match(r"(\w+) [^,]*\*, \1 ", pattern):
        return "has several globs, and is read as one. Give each an item of its own."
    if isinstance(pattern, str) and _NO_PROGRAM.match(pattern):
        return 'must be a glob that starts with a program, as "git push*" does, or a "$regex".'
    if isinstance(pattern, str) and _REDIRECTION.search(pattern):
        return "has a redirection, which is no part of a command. Check the file instead."
    if isinstance(pattern, str) and (slot := _PLACEHOLDER.search(pattern)):
        return f'has {show(slot[1])}, which fits only that very text. For any text, write "*".'
    if isinstance(item, dict) and isinstance(item.get("exit"), str):
        return 'has text for "exit", which no status equals. Write the number without quotes.'
    if isinstance(pattern, dict) and not all(key.startswith("$") for key in pattern):
        return (
            f'has keys besides "command", a matcher and {", ".join(_ABOUT_A_COMMAND)}. Remove them.'
        )
    return None if pattern else 'names no command. Add "command".'


def _pattern_of(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    rest = {key: value for key, value in item.items() if key not in _ABOUT_A_COMMAND}
    return rest["command"] if rest.keys() == {"command"} else rest


def _command(item: Any) -> WantedCommand:
    pattern, more = _pattern_of(item), item if isinstance(item, dict) else {}
    wanted = " ".join(pattern.split()) if isinstance(pattern, str) else _matcher(pattern)
    return WantedCommand(
        CommandPattern(wanted), *(_optional(more, key) for key in _ABOUT_A_COMMAND)
    )


def _call(item: Any, scenario: Scenario) -> WantedCall:
    item = {"name": item} if isinstance(item, str) else item
    name, given = item.get("name"), item.get("input")
    fake = _fake_named(item, scenario)
    declared = _inputs_of(scenario.mcp[fake[0]][fake[1]].input_schema) if fake else {}
    keys = [key for key in given if not key.startswith("$")] if isinstance(given, dict) else []
    return WantedCall(
        name=None if fake else _optional(item, "name"),
        fake=fake,
        input=_optional(item, "input"),
        output=_optional(item, "output"),
        times=_optional(item, "times"),
        plain_name=name if isinstance(name, str) else None,
        input_keys=() if declared else tuple(keys),
        defaults={key: own["default"] for key, own in declared.items() if "default" in own},
    )


def _why_no_fake_fits(item: Entry, scenario: Scenario) -> str | None:
    """A guard on a tool or an input that the fake server lacks could never fail."""
    if fake := _fake_named(item, scenario):
        schema = scenario.mcp[fake[0]][fake[1]].input_schema
        return _why_no_input_fits(item.get("input"), schema, "/".join(fake))
    named = item.get("tool", item.get("name"))
    if "server" in item:
        named = "/".join(str(part) for part in (item["server"], named) if part)
    servers = (rf"(?:mcp__)?{re.escape(server)}(?:[/.:]|__|$)" for server in scenario.mcp)
    if item.keys() & {"server", "tool"} or any(re.match(each, str(named)) for each in servers):
        known = [f"{server}/{tool}" for server, own in scenario.mcp.items() for tool in own]
        return f'"mcp" has no tool {named}. {did_you_mean(str(named), known)}'
    return None


def _why_no_input_fits(wanted: Any, schema: Entry, name: str) -> str | None:
    inputs = _inputs_of(schema)
    if not (isinstance(wanted, dict) and inputs):
        return None
    for key, value in wanted.items():
        if not (key.startswith("$") or key in inputs or schema.get("additionalProperties")):
            fix = 'Correct it, or add it to the tool\'s "input_schema"'
            return f"{name} has no input {show(key)}, only {show(list(inputs))}. {fix}"
        own = inputs.get(key, {})
        if isinstance(value, str) and own.get("type") in ("integer", "number", "boolean"):
            return f"the input {show(key)} of {name} is no text. Write {value} without quotes"
        if meant := _choice_spelt_otherwise(value, own.get("enum")):
            return f"the input {show(key)} of {name} takes {show(meant)}, and not {show(value)}"
        if why := _why_no_input_fits(value, own, f"{key} in {name}"):
            return why
    return None


def _inputs_of(schema: Entry) -> dict[str, Entry]:
    inputs = schema.get("properties")
    pairs = inputs.items() if isinstance(inputs, dict) else ()
    return {key: own if isinstance(own, dict) else {} for key, own in pairs}


def _choice_spelt_otherwise(value: Any, choices: Any) -> str | None:
    if not (isinstance(value, str) and isinstance(choices, list)):
        return None
    alike = [each for each in map(str, choices) if letters_of(each) == letters_of(value)]
    return alike[0] if alike and fold(value) not in map(fold, alike) else None


def _fake_named(item: Entry, scenario: Scenario) -> tuple[str, str] | None:
    """As "server/tool" or by two keys, and also as any client would write it."""
    name, found = item.get("tool", item.get("name")), []
    for server, tools in scenario.mcp.items():
        for tool in tools:
            spellings = [
                tool,
                f"mcp__{server}__{tool}",
                *(f"{server}{mark}{tool}" for mark in "/._:"),
            ]
            if item.get("server", server) == server and name in spellings:
                found.append((server, tool))
    return found[0] if len(found) == 1 else None


def _optional(item: Entry, key: str) -> Matcher | None:
    return _matcher(item[key]) if key in item else None


def _file_of_a_skill(written: str, task: Task) -> str | None:
    """A path starts in the skill under test or, failing that, at the name of a skill."""
    paths = (posixpath.normpath(f"{task.skill}/{written}"), written)
    return next((p for p in paths if any(fnmatchcase(name, p) for name in task.skill_files)), None)
