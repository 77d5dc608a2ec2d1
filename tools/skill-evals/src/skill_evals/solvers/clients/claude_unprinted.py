"""Finds the calls that Claude Code makes and prints no event for."""

import re
from collections.abc import Iterator, Sequence
from heapq import merge
from pathlib import Path
from typing import Any

from skill_evals.core.work import Task
from skill_evals.skill.listing import names_of
from skill_evals.solvers.clients.base import json_lines, saved_sessions, whole_number
from skill_evals.workspace.folder import Workspace

Event = dict[str, Any]

_INLINE_COMMAND = re.compile(r"```!\s*(.*?)\n?```|(?<!\S)!`([^`]+)`", re.DOTALL)
_OF_A_PROJECT = re.compile(r"(?:^|/)\.claude/(?:skills/([^/]+)/SKILL|commands/(.+))\.md$")
_WORKFLOW_AGENTS = ".claude/projects/*/*/subagents/workflows/*/agent-*.jsonl"
_A_WORKFLOW = "a workflow"


def inline_commands(name: str, task: Task) -> list[str]:
    """Each !`command` that is run as this skill loads. It may be the starting project's own."""
    texts = list(task.installed.items())
    for path, file in task.inputs.items():
        if found := _OF_A_PROJECT.search(path):
            texts.append(((found[1] or found[2]).replace("/", ":"), file.readable or ""))
    text = next((text for folder, text in texts if name in names_of(folder, text)), "")
    return ["".join(found) for found in _INLINE_COMMAND.findall(text)]


def with_workflows(stream: Sequence[Event], workspace: Workspace) -> list[Event]:
    """A workflow's agents are only in its saved sessions. They join the events by their time."""
    paths = saved_sessions(workspace.home, _WORKFLOW_AGENTS)
    return list(merge(stream, *(_new_events(path, workspace) for path in paths), key=_time_of))


def _new_events(path: Path, workspace: Workspace) -> Iterator[Event]:
    records = json_lines(path.read_text(encoding="utf-8", errors="replace"))
    for number, record in enumerate(records):
        if record.get("type") in ("assistant", "user") and workspace.is_new(f"{path}:{number}"):
            details = record.get("toolUseResult")
            yield record | {"parent_tool_use_id": _A_WORKFLOW, "tool_use_result": details}


def _time_of(event: Event) -> str:
    return str(event.get("timestamp") or event.get("written_at") or "")


def has_unseen_calls(stream: Sequence[Event]) -> bool:
    """Whether a workflow, or a subagent's subagent, made calls and none of them is known."""
    heard = {str(each.get("parent_tool_use_id")) for each in stream}
    busy = {str(e.get("tool_use_id")) for e in stream if whole_number(e, "usage", "tool_uses")}
    for task in (each for each in stream if each.get("subtype") == "task_started"):
        call_id = str(task.get("tool_use_id"))
        is_a_workflow = task.get("task_type") == "local_workflow"
        may_be_silent = is_a_workflow or whole_number(task, "spawn_depth") > 1
        is_heard = call_id in heard or (is_a_workflow and _A_WORKFLOW in heard)
        if may_be_silent and call_id in busy and not is_heard:
            return True
    return False
