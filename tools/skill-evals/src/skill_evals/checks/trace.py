"""Rebuilds Claude Code's trace from any client's transcript, for a plugin eval's graders."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from skill_evals.checks.cut_output import without_line_numbers
from skill_evals.checks.tool_kinds import WORKSPACE, calls_in_common_form, on_claude_code
from skill_evals.checks.views import compact, said
from skill_evals.checks.written import writes_of
from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.check import Answer
from skill_evals.skill.document import SKILL_FILE


def trace(answer: Answer) -> str:
    """Messages, tool calls and results as JSON lines, in the shape of Claude Code's events."""
    calls, plugin = calls_in_common_form(answer), answer.task.plugin if answer.task else ""
    placed = [
        (each.after_calls, _event("assistant", type="text", text=each.text))
        for each in said(answer) or [Message("assistant", answer.text, len(calls))]
    ]
    for number, call in enumerate(on_claude_code(each, plugin) for each in calls):
        placed += [(number, event) for event in _events_of(call, answer)]
    ending = compact({"type": "result", "result": answer.text})
    return "\n".join([*(line for _, line in sorted(placed, key=lambda pair: pair[0])), ending])


def _events_of(call: ToolCall, answer: Answer) -> Iterator[str]:
    for each in _file_by_file(call) or [call]:
        yield _event("assistant", type="tool_use", name=each.name, input=each.input)
    if (output := call.output) is None:
        return
    installed = answer.task.installed if answer.task else {}
    if call.name == "Skill" or any(f"{name}/{SKILL_FILE}" in str(call.input) for name in installed):
        output = _without_the_skills(output, installed.values())
    failed = {"is_error": True} if call.was_only_tried or call.exit_status else {}
    yield _event("user", type="tool_result", content=output, **failed)


def _file_by_file(call: ToolCall) -> list[ToolCall]:
    """For a patch: the calls that Claude Code would make in its place."""
    if call.name != "Edit":
        return []
    calls = []
    for write in writes_of(call):
        given = {"file_path": posixpath.join(WORKSPACE, write.path)}
        if write.is_the_whole_file:
            calls.append(ToolCall("Write", given | {"content": write.text}))
        else:
            texts = {"old_string": write.removed, "new_string": write.text}
            calls.append(ToolCall("Edit", given | texts))
    return calls


def _without_the_skills(output: str, texts: Iterable[str]) -> str:
    """A skill names what is to be done, which is no sign that it was."""
    theirs = {line.strip() for text in texts for line in text.splitlines()}
    return "".join(
        line
        for line in output.splitlines(keepends=True)
        if theirs.isdisjoint((line.strip(), without_line_numbers(line).strip()))
    )


def _event(role: str, /, **block: Any) -> str:
    return compact({"type": role, "message": {"role": role, "content": [block]}})
