"""The parts of an answer that other tools' graders look at, each as a text or a number."""

import json
from typing import Any

from skill_evals.checks.agent import UnobservedError, could_not_act, steps, work_of
from skill_evals.checks.scan import without_reasoning
from skill_evals.core.calls import Message
from skill_evals.core.check import Answer
from skill_evals.core.work import File, Files


def reply(answer: Answer) -> str:
    """The final text. For a conversation, that of every turn."""
    return answer.text


def last_message(answer: Answer) -> str:
    turns = answer.transcript.turns
    return without_reasoning(turns[-1].text) if turns else answer.text


def all_messages(answer: Answer) -> str:
    """With what an agent said between its tool calls."""
    earlier = [each.text for each in said(answer)[:-1]]
    return "\n\n".join([*earlier, last_message(answer)]) if earlier else answer.text


def turns(answer: Answer) -> int:
    """At most this many: calls that a model made in one reply are counted one by one."""
    return steps(answer) + max(len(answer.transcript.turns), 1)


def milliseconds(answer: Answer) -> int:
    if answer.transcript.seconds is None:
        raise UnobservedError("the reply came without its duration")
    return round(answer.transcript.seconds * 1000)


def changed_paths(answer: Answer) -> list[str]:
    work = work_of(answer.transcript)
    if work.read_only:
        raise UnobservedError(could_not_act())
    return sorted([*work.files, *work.deleted])


def created_files(inputs: Files, answer: Answer) -> dict[str, File]:
    work = work_of(answer.transcript)
    at_the_start = work.at_the_start(inputs)
    return {name: file for name, file in work.files.items() if name not in at_the_start}


def created_paths(inputs: Files, answer: Answer) -> str:
    return "\n".join(sorted(created_files(inputs, answer)))


def mock_calls(prefixes: dict[str, str], answer: Answer) -> str:
    """The calls of fake servers as JSON lines. `prefixes` has what each puts before its tools."""
    lines = []
    for call in work_of(answer.transcript).stub_calls:
        if call.server:
            name = prefixes.get(call.server, "") + call.name
            ending = {"isError": True, "verdict": "tool_error"} if call.response.exit else {}
            seen = {"tool": name, "input": call.input, "output": call.response.stdout}
            lines.append(compact(seen | (ending or {"verdict": "ok"})))
    return "\n".join(lines)


def compact(value: Any) -> str:
    """JSON as JavaScript writes it, which is what a suite's patterns are written for."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def said(answer: Answer) -> list[Message]:
    messages = answer.transcript.work.messages if answer.transcript.work else ()
    return [each for each in messages if each.role == "assistant"]
