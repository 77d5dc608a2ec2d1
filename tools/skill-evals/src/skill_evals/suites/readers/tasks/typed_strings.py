"""Assertions that are written as `kind:value`, such as `response_contains:done`."""

from functools import partial

from skill_evals.checks import agent, views
from skill_evals.checks.globs import GlobCheck, files_left
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.matchers.text import Contains
from skill_evals.checks.matchers.values import Between, Length
from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.checks.trigger import SkillTriggered
from skill_evals.core.check import Check
from skill_evals.core.work import Task
from skill_evals.skill.document import SKILL_FILE

_KINDS = (
    *("response_contains", "response_not_contains", "activation_evidence_contains"),
    *("exit_status", "artifact_exists", "tool_event_count_gte", "environment_state"),
)


def typed_check(text: str, task: Task) -> Check | None:
    """None for a sentence, which is for the judge."""
    kind, colon, value = map(str.strip, text.partition(":"))
    if not colon or kind.lower() not in _KINDS:
        return None
    match kind.lower():
        case "response_contains" if value:
            return agent.WorkspaceCheck(text, views.reply, Contains((value,)))
        case "response_not_contains" if value:
            return agent.WorkspaceCheck(text, views.reply, Not(Contains((value,))))
        case "activation_evidence_contains" if value and value in f"{task.skill}/{SKILL_FILE}":
            return SkillTriggered(task.skill, True, name=text)
        case "exit_status" if value == "completed":
            # A reply that did not complete fails in any case.
            return agent.WorkspaceCheck(text, views.reply, Length(1, is_maximum=False))
        case "artifact_exists" if value:
            return GlobCheck(text, partial(files_left, task.inputs), (value,))
        case "tool_event_count_gte" if value.isdecimal() and len(value) < 10:
            return agent.WorkspaceCheck(text, agent.steps, Not(Between(0, int(value) - 1)))
    return Inapplicable(text, "this kind of assertion is not supported with that value")
