"""Made-up work of an agent: the things that a case asks for, and a transcript that has them."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.case import Case
from skill_evals.core.reply import Reply, Usage
from skill_evals.core.scenario import Response, Scenario, StubCall, StubRule
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput, File, Task

_WILDCARD = re.compile(r"\[!?(.)[^\]]*\]|\?|\*")


@dataclass(frozen=True)
class Act:
    """One thing done: a command, a call of a fake server's tool, or a file written or deleted."""

    command: tuple[str, ...] = ()
    tool: StubCall | None = None
    writes: str = ""
    deletes: str = ""


def asked_for(part: Any, scenario: Scenario) -> list[Act]:
    """What the `expect` of a case or of a turn requires, as far as it can be made up."""
    expect = part.get("expect", {}) if isinstance(part, dict) else {}
    commands, tools = expect.get("commands", {}), expect.get("tools", {})
    acts = []
    for item in (*commands.get("ran", ()), *commands.get("in_order", ())):
        glob = item.get("command") if isinstance(item, dict) else item
        if isinstance(glob, str) and (words := _words_that_fit(glob)):
            acts.append(Act(words))
    for item in (*tools.get("used", ()), *tools.get("in_order", ())):
        acts += _tool_calls(item if isinstance(item, dict) else {"name": item}, scenario)
    for name, aspects in expect.get("files", {}).items():
        if aspects.get("exists") is False:
            acts.append(Act(deletes=name))
        elif aspects.get("changed") is not False:
            acts.append(Act(writes=name))
    return acts


def all_that_the_fakes_answer(scenario: Scenario) -> list[Act]:
    acts = [
        Act((name, *_words_that_fit(rule.wanted or "")))
        for name, rules in scenario.stubs.items()
        for rule in rules
        if isinstance(rule.wanted, str | None)
    ]
    for server, tools in scenario.mcp.items():
        for name, tool in tools.items():
            acts += [_tool_call(server, name, rule.wanted, tool.rules) for rule in tool.rules]
    return acts


def _words_that_fit(glob: str) -> tuple[str, ...]:
    """A `*` that stands as a word becomes one. Any other stands for nothing."""
    words = ("1" if word == "*" else word for word in glob.split())
    return tuple(_WILDCARD.sub(lambda m: m[1] or {"?": "1", "*": ""}[m[0]], w) for w in words)


def _tool_calls(item: dict[str, Any], scenario: Scenario) -> Iterator[Act]:
    named = str(item.get("tool", item.get("name")))
    for server, tools in scenario.mcp.items():
        for name, tool in tools.items():
            if named.endswith(name) and item.get("server", server) == server:
                yield _tool_call(server, name, item.get("input"), tool.rules)


def _tool_call(server: str, name: str, wanted: Any, rules: Sequence[StubRule]) -> Act:
    given = wanted if isinstance(wanted, dict) else {}
    return Act(tool=StubCall(name, given, _answer(rules, given), True, server))


def _answer(rules: Sequence[StubRule], given: Any) -> Response:
    fitting = (rule for rule in rules if not rule.takes_a_list and rule.surely_fits(given))
    return next((rule.responses[-1] for rule in fitting), Response())


def transcript(
    case: Case,
    text: str,
    acts_by_turn: Sequence[Sequence[Act]] = (),
    *,
    loads: Collection[str] = (),
) -> Transcript:
    """It says the same text in every turn, and `loads` those skills."""
    task = case.input.task
    assert task is not None
    turns = [list(acts) for acts in acts_by_turn] or [[] for _ in case.turns or [None]]
    replies = [_reply(task, text, acts, loads) for acts in turns]
    whole = _reply(task, text, [act for acts in turns for act in acts], loads)
    return Transcript.of(replace(whole, turns=tuple(replies) if case.turns else ()))


def _reply(task: Task, text: str, acts: Sequence[Act], loads: Collection[str]) -> Reply:
    calls = [ToolCall("Skill", {"skill": name}, CallStatus.RAN) for name in loads]
    records = []
    for act in acts:
        if act.command:
            program, *arguments = act.command
            answer = _answer(task.scenario.stubs.get(program, ()), " ".join(arguments))
            given = {"command": shlex.join(act.command)}
            calls.append(ToolCall("Bash", given, CallStatus.RAN, answer.stdout, answer.exit))
            if program in task.scenario.stubs:
                records.append(StubCall(program, arguments, answer, True))
        elif call := act.tool:
            name = f"mcp__{call.server}__{call.name}"
            made = ToolCall(name, call.input, CallStatus.RAN, call.response.stdout)
            calls.append(replace(made, server=call.server, tool=call.name))
            records.append(call)
    work = AgentOutput(
        files={act.writes: File.of(b"Changed.\n") for act in acts if act.writes},
        deleted=tuple(act.deletes for act in acts if act.deletes in task.inputs),
        calls=tuple(calls),
        exit_status=0,
        skills=tuple(task.installed),
        stubs=tuple(task.scenario.stubs),
        stub_calls=tuple(records),
    )
    return Reply(text, usage=Usage(1, 1), seconds=0, work=work)
