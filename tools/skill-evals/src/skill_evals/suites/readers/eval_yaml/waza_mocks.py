"""Turns waza's `command_mocks` into stubs, and its `mcp_mocks` into fake servers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from skill_evals.checks.agent import work_of
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.values import Equals
from skill_evals.checks.output_schema import JsonWithSchema
from skill_evals.checks.schema_faults import schema_faults
from skill_evals.core.check import Answer
from skill_evals.core.files import read_json
from skill_evals.core.jsontext import dotted, dumps
from skill_evals.core.scenario import FakeTool, Response, StubRule
from skill_evals.suites.readers.draft import Draft, on_text
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.fakes import program_name_fault, rule_matches, tool_name_fault

_USED_UP = "This test has no more answers for that."


def add_mocks(draft: Draft, top: Keys, task: Keys) -> None:
    """A task's own list replaces that of the suite."""

    def mocks(key: str) -> list[Keys]:
        top.ignore(key)
        return (task if key in task else top).parts(key)

    stubs = dict(_stub(draft, keys) for keys in mocks("command_mocks"))
    servers = {keys.text("name"): _server(draft, keys) for keys in mocks("mcp_mocks")}
    draft.scenario = replace(draft.scenario, stubs=stubs, mcp=servers)


def _stub(draft: Draft, keys: Keys) -> tuple[str, tuple[StubRule, ...]]:
    if why := program_name_fault(name := keys.text("name")):
        keys.fail("name", why)
    if "expect_calls" in keys:
        times = draft.expected[f"calls of {name}"] = keys.number("expect_calls")
        draft.checks.append(
            on_text(f"calls of {name}", partial(_times_called, name), Equals(times))
        )
    return name, tuple(_stub_rule(draft, each) for each in keys.parts("responses"))


def _times_called(program: str, answer: Answer) -> int:
    calls = work_of(answer.transcript).stub_calls
    return sum(call.name == program and not call.server for call in calls)


def _stub_rule(draft: Draft, keys: Keys) -> StubRule:
    key = "args_regex" if "args_regex" in keys else "args"
    words = keys.texts(key)
    matchers: Sequence[Matcher] = [Equals(word, verbatim=True) for word in words]
    if key == "args_regex":
        matchers = [keys.regex(key, Dialect.GO, written=f"^(?:{word})$") for word in words]

    def fits(given: Any) -> bool:
        is_as_long = isinstance(given, list) and len(given) == len(matchers)
        return is_as_long and all(map(rule_matches, matchers, given))

    responses = _responses(keys, partial(_printed, draft), Response("", _USED_UP, 1))
    return StubRule({key: words}, responses, fits, takes_a_list=True)


def _printed(draft: Draft, keys: Keys) -> Response:
    stdout = _as_text(keys.data("stdout"))
    if "fixture" in keys:
        stdout = draft.text_of(keys, "fixture", draft.path.parent)
    return Response(stdout, keys.text("stderr", ""), keys.number("exit_code") % 256)


def _server(draft: Draft, keys: Keys) -> dict[str, FakeTool]:
    tools: dict[str, Keys] = {}
    if folder := keys.text("fixtures", ""):
        for path in sorted(draft.find(keys, "fixtures", folder, draft.path.parent).glob("*.json")):
            file = Keys.of(read_json(draft.find(keys, "fixtures", path.name, path.parent)))
            draft.read_from.append(path)
            tools |= _by_name(file.part("tools")) if "tools" in file else {path.stem: file}
    tools |= _by_name(keys.part("tools"))
    fakes = {}
    for name, tool in tools.items():
        if why := tool_name_fault(keys.text("name"), name):
            keys.fail("name", why)
        schema = tool.data("input_schema") or {"type": "object"}
        rules = tuple(map(_tool_rule, tool.parts("responses")))
        fakes[name] = FakeTool(tool.text("description", ""), schema, rules)
        draft.unread += tool.unread()
    return fakes


def _by_name(tools: Keys) -> dict[str, Keys]:
    return {name: tools.part(name) for name in tools.values}


def _tool_rule(keys: Keys) -> StubRule:
    wanted = {
        key: keys.data(key) for key in ("match", "match_regex", "match_schema") if key in keys
    }
    by_field = keys.part("match_regex")
    regexes = {name: by_field.regex(name, Dialect.GO) for name in by_field.values}
    for at, why in schema_faults(wanted.get("match_schema", {}), for_a_step=False):
        keys.fail("match_schema", f"{dotted(at)}: {why}" if at else why)

    def fits(given: Any) -> bool:
        return (
            given == wanted.get("match", given)
            and all(
                name in given and rule_matches(each, given[name]) for name, each in regexes.items()
            )
            and rule_matches(JsonWithSchema(wanted.get("match_schema", {})), dumps(given))
        )

    return StubRule(wanted or None, _responses(keys, _returned, Response(_USED_UP, exit=1)), fits)


def _returned(keys: Keys) -> Response:
    if "error" in keys:
        return Response(keys.text("error"), exit=1)
    return Response(_as_text(keys.data("return")))


def _responses(
    keys: Keys, read: Callable[[Keys], Response], used_up: Response
) -> tuple[Response, ...]:
    """A sequence ends, where our own rules would repeat their last response."""
    steps = keys.parts("sequence")
    return (*map(read, steps), used_up) if steps else (read(keys),)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else dumps(value)
