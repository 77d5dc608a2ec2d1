"""What an agent did, as titles and texts for a report."""

import sys
from collections.abc import Iterator

from skill_evals.core.case import CaseKind
from skill_evals.core.formatting import shorten, show
from skill_evals.core.reply import Reply
from skill_evals.core.work import AgentOutput
from skill_evals.models.config import AGENT_KINDS
from skill_evals.runlog.run import Result

_WITH_A_WORKSPACE = (CaseKind.TASK, CaseKind.TRIGGER)


def ran_on_an_agent(result: Result) -> bool:
    """Also where it could not start, and so left no work."""
    model = result.arm.model
    has_tools = bool(model.agent.get("tools")) and result.case.kind in _WITH_A_WORKSPACE
    if has_tools or model.spec.partition(":")[0] in AGENT_KINDS:
        return True
    return any(trial.reply and trial.reply.work for trial in result.trials)


def system_prompt(result: Result) -> str:
    """A case's system prompt is for a chat model. An agent never got it."""
    if ran_on_an_agent(result) and result.case.kind in _WITH_A_WORKSPACE:
        return "(None from the case. An agent gets a skill's text only by loading it.)"
    return result.case.system


def reply_parts(reply: Reply | None, *, whole: bool = False) -> Iterator[tuple[str, str]]:
    """A conversation is told turn by turn. Long things are cut, unless it is to be `whole`."""
    for number, turn in enumerate(reply.turns if reply else (), 1):
        told = work_parts(turn.work, always_messages=True, whole=whole)
        parts = dict(told) or {"Reply": turn.text}
        yield from ((f"Turn {number}: {title}", text) for title, text in parts.items())
    if reply and not reply.turns:
        yield from work_parts(reply.work, whole=whole)


def work_parts(
    work: AgentOutput | None, *, always_messages: bool = False, whole: bool = False
) -> Iterator[tuple[str, str]]:
    """What an agent did, as titles and texts."""
    if work is None:
        return
    of_a_call, of_a_file = (sys.maxsize, sys.maxsize) if whole else (4000, 20_000)
    if work.calls or len(work.messages) > 2 or always_messages:
        yield "Messages and tool calls", "\n".join(_conversation(work, of_a_call))
    if work.stub_calls:
        yield (
            "Calls of stubs",
            "\n".join(f"{call} (exit {call.response.exit})" for call in work.stub_calls),
        )
    for name, file in work.files.items():
        other = "(a link)" if file.is_link else f"({file.size:,} bytes)"
        yield f"Wrote {name}", other if file.readable is None else shorten(file.readable, of_a_file)
    if work.deleted:
        yield "Deleted", "\n".join(work.deleted)
    if work.stderr.strip():
        yield "Its stderr", work.stderr


def _conversation(work: AgentOutput, width: int) -> Iterator[str]:
    calls = work.calls or ()
    for position in range(len(calls) + 1):
        said = (each for each in work.messages if each.after_calls == position)
        yield from (f"{each.role}: {_continued(each.text)}" for each in said)
        for call in calls[position : position + 1]:
            marks = ", ".join(
                filter(None, (call.ending, "by a subagent" if call.by_subagent else ""))
            )
            yield f"{call.name} {show(call.input, width)}" + (f" ({marks})" if marks else "")
            if call.output:
                yield f"    {_continued(shorten(call.output, width))}"


def _continued(text: str) -> str:
    return text.strip().replace("\n", "\n    ")
