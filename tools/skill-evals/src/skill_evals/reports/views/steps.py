"""A trial as a list of steps: what was said, each call with its result, and each changed file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from skill_evals.analysis.holdout import is_concealed
from skill_evals.checks.shell.seen import shell_text
from skill_evals.checks.tool_kinds import kind_of
from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.check import Judgment
from skill_evals.core.formatting import count
from skill_evals.core.patch import unified_diff
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.scenario import StubCall
from skill_evals.core.work import AgentOutput, File, Files
from skill_evals.reports.views.texts import as_outline, as_text
from skill_evals.reports.work import ran_on_an_agent
from skill_evals.runlog.run import Result, Trial

_MOST_LINES_TO_DIFF = 5000  # The time that a diff takes can grow with the square of this.


class Kind(StrEnum):
    """What a step is. The page styles each kind."""

    TURN = "turn"
    USER = "user"
    ASSISTANT = "assistant"
    CALL = "call"
    STUB = "stub"
    FILE = "file"
    REMARK = "remark"
    ENDING = "ending"
    RULING = "ruling"


@dataclass(frozen=True)
class Part:
    """One text of a step. Its `style` is `diff`, or `folded` for what few readers need."""

    label: str
    text: str
    style: str = ""


@dataclass(frozen=True)
class Step:
    """One thing that happened. `same_as` stands for the title when two trials are compared.

    `turn` counts from 1.
    """

    kind: Kind
    title: str
    parts: tuple[Part, ...] = ()
    status: str = ""
    went_wrong: bool = False
    same_as: str = ""
    turn: int = 1


def steps_of(result: Result, trial: Trial) -> list[Step]:
    event, prompts = trial.reply_event, _prompts(result)
    if is_concealed(result):
        advice = "`skill-eval report RUN --show-holdout` shows it."
        return [
            Step(Kind.REMARK, f"This is a holdout case, so its conversation is hidden. {advice}")
        ]
    if event is None:
        return [_said("user", prompts[0], result), Step(Kind.ENDING, "No reply came.")]
    reply, steps = event.reply, []
    folder = reply.work.at_the_start(event.originals or {}) if reply.work else {}
    for number, turn in enumerate(reply.turns or [reply], 1):
        prompt = prompts[number - 1] if number <= len(prompts) else "(This log lacks the message.)"
        own = [Step(Kind.TURN, f"Turn {number}")] if reply.turns else []
        own += _conversation(turn, prompt, result)
        if turn.work:
            own += _after_the_conversation(turn.work, folder, event.originals is not None)
            folder = replace(turn.work, before=None).over(folder)
        steps += [replace(step, turn=number) for step in own] if number > 1 else own
    if reply.stop is not Stop.COMPLETE:
        parts = (Part("", reply.failure),) if reply.failure else ()
        ending = Step(Kind.ENDING, "It stopped early", parts, reply.stop, went_wrong=True)
        if reply.failure == STOPPED_AT_LOAD:
            ending = Step(Kind.ENDING, "It was stopped", parts)
        steps.append(replace(ending, turn=steps[-1].turn))
    return steps + [_ruling(each) for each in trial.grade.judgments if each.ruling]


def _prompts(result: Result) -> list[str]:
    """An older log has only a chat model's prompt, which has the input files after the task."""
    case = result.case
    first = case.task if ran_on_an_agent(result) else case.user
    return [first, *case.later_turns]


def _said(role: str, text: str, result: Result) -> Step:
    titles = {"user": "User", "assistant": "Model"}
    if not result.case.calls_a_model:
        titles = {"user": "Commands", "assistant": "Their output"}
    kind = Kind.USER if role == "user" else Kind.ASSISTANT
    return Step(kind, titles[kind], (Part("", text),))


def _conversation(turn: Reply, prompt: str, result: Result) -> Iterator[Step]:
    calls = (turn.work.calls or ()) if turn.work else ()
    messages = [each for each in turn.work.messages if each.role != "system"] if turn.work else []
    if not any(each.role == "user" for each in messages):
        yield _said("user", prompt, result)
    for position in range(len(calls) + 1):
        said = (each for each in messages if min(each.after_calls, len(calls)) == position)
        yield from (_said(each.role, each.text, result) for each in said)
        if position < len(calls):
            yield _call(calls[position])
    answers = [each.text.strip() for each in messages if each.role != "user"]
    if turn.text.strip() not in answers and (turn.text or not (calls or turn.failure)):
        yield _said("assistant", turn.text, result)


def _call(call: ToolCall) -> Step:
    parts = []
    if (command := shell_text(call)) is not None:
        parts.append(Part("", command))
        if isinstance(call.input, dict) and len(call.input) > 1:
            parts.append(Part("Whole input", as_text(call.input), "folded"))
    elif isinstance(call.input, dict):
        parts += [Part(key, as_text(value)) for key, value in call.input.items()]
    elif call.input is not None:
        parts.append(Part("", as_text(call.input)))
    if call.output:
        parts.append(Part("Result", call.output))
    title = f"{call.server}/{call.tool}" if call.server else call.name
    return Step(
        Kind.CALL,
        f"{title}, by a subagent" if call.by_subagent else title,
        tuple(parts),
        status=call.ending,
        went_wrong=call.status not in (None, CallStatus.RAN) or bool(call.exit_status),
        same_as=kind_of(title),
    )


def _after_the_conversation(work: AgentOutput, before: Files, is_known: bool) -> Iterator[Step]:
    if work.calls is None and work.messages:
        yield Step(Kind.REMARK, "Its tool calls are unknown: it printed no events for them.")
    if work.stub_calls:
        yield Step(Kind.REMARK, "The calls that reached a fake, by its own record:")
    yield from map(_stub_call, work.stub_calls)
    for name, file in work.files.items():
        status = "changed" if name in before else "created" if is_known else "written"
        yield Step(Kind.FILE, name, _change(before.get(name), file), status)
    for name in work.deleted:
        yield Step(Kind.FILE, name, _change(before.get(name), None), "deleted")
    if not (work.files or work.deleted):
        yield Step(Kind.REMARK, "No file was changed.")
    if work.stderr.strip() or work.exit_status:
        status = "" if work.exit_status is None else f"exit {work.exit_status}"
        parts = (Part("", work.stderr),) if work.stderr.strip() else ()
        yield Step(Kind.ENDING, "Its stderr", parts, status, bool(work.exit_status))


def _stub_call(call: StubCall) -> Step:
    response = call.response
    texts = {"Result": response.stdout, "Stderr": response.stderr}
    return Step(
        Kind.STUB,
        f"Fake server {call.server}" if call.server else f"Stub {call.name}",
        (
            Part("", str(call)),
            *(Part(label, text, "folded") for label, text in texts.items() if text),
        ),
        status=f"exit {response.exit}" if call.had_a_rule else "no rule fitted",
        went_wrong=bool(response.exit),
    )


def _change(before: File | None, after: File | None) -> tuple[Part, ...]:
    if before is None:
        return (Part("", _content(after)),) if after else ()
    if after is None:
        return (Part("What was in it", _content(before)),)
    old, new = before.readable, after.readable
    if old is None or new is None or max(old.count("\n"), new.count("\n")) > _MOST_LINES_TO_DIFF:
        return Part("Now", _content(after)), Part("Before", _content(before), "folded")
    if old == new:
        return (Part("Only its line endings or its byte-order mark changed", new),)
    diff = unified_diff("", old, new).split("\n", 2)[2]  # Less the two lines that name the file.
    return Part("", diff, "diff"), Part("The whole file", new, "folded")


def _content(file: File) -> str:
    if file.readable is not None:
        return file.readable
    if file.is_link:
        return "(a link)"
    what = "that are not text" if file.base64 else "that were too many to keep"
    return f"({count(file.size, 'byte')} {what}; SHA-256 {file.sha256[:12] or 'unknown'})"


def _ruling(judgment: Judgment) -> Step:
    question, ruling = judgment.question, judgment.ruling
    assert ruling is not None
    parts = [Part("", str(ruling))]
    if question.criterion not in (None, question.name):
        parts.insert(0, Part("Criterion", str(question.criterion)))
    if ruling.votes:
        parts.append(Part("Votes", ", ".join(map(str, ruling.votes))))
    if question.reference:
        parts.append(Part("Reference", as_outline(json.loads(question.reference)), "folded"))
    parts.append(Part("What was ruled on", as_outline(json.loads(question.candidate)), "folded"))
    status = "holds" if ruling.holds else "does not hold"
    return Step(Kind.RULING, question.name, tuple(parts), status, not ruling.holds)
