"""What the judge is shown of a task's result. It is shown all of it, or it is not asked."""

from typing import Any

from skill_evals.checks.office import (
    NotAsTextError,
    is_an_encoded_pdf,
    is_an_office_file,
    office_text,
)
from skill_evals.core.calls import ToolCall
from skill_evals.core.check import Answer
from skill_evals.core.formatting import shorten, show
from skill_evals.core.jsontext import dumps
from skill_evals.core.limits import MAX_BYTES_LABEL
from skill_evals.core.work import AgentOutput, File

MOST_CHARACTERS = 400_000  # About 100,000 tokens.


def evidence(answer: Answer) -> Any:
    """Raises a NotAsTextError if any of it would have to be cut or left out."""
    transcript, work = answer.transcript, answer.transcript.work
    conversation = _conversation(answer)
    if work is None:
        return {**conversation, "final_text": answer.text} if conversation else answer.text
    shown: dict[str, Any] = {
        **conversation,
        "final_text": answer.text,
        "files_written": {name: file_text(name, file) for name, file in work.files.items()},
        "files_deleted": work.deleted,
        **({} if transcript.turns else _deeds(work)),
    }
    if (size := len(dumps(shown))) > MOST_CHARACTERS:
        sizes = {name: len(text) for name, text in shown["files_written"].items()}
        sizes["the tool calls"] = size - sum(sizes.values())
        raise NotAsTextError(
            f"its {size:,} characters are over the limit of {MOST_CHARACTERS:,}, and the largest "
            f"part is {max(sizes, key=sizes.__getitem__)}"
        )
    return shown


def _deeds(work: AgentOutput) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "tool_calls": "unknown" if work.calls is None else list(map(_call, work.calls))
    }
    if earlier := [each.text for each in work.messages if each.role == "assistant"][:-1]:
        shown["said_before"] = earlier
    if work.stub_calls:  # These include the calls made from inside a script.
        shown["programs_and_servers_called"] = [
            f"{call} (exit {call.response.exit})" for call in work.stub_calls
        ]
    return shown


def _conversation(answer: Answer) -> dict[str, Any]:
    """Who said what, and for a whole conversation what was done in each turn."""
    transcript, task = answer.transcript, answer.task
    asked = (task.prompt, *task.scenario.later_turns) if task else ()
    if transcript.earlier:
        pairs = zip(asked, transcript.earlier, strict=False)
        return {"earlier_turns": [{"user": user, "assistant": said} for user, said in pairs]}
    turns = [
        {"user": user, **(_deeds(turn.work) if turn.work else {}), "assistant": turn.text}
        for user, turn in zip(asked, transcript.turns, strict=False)
    ]
    return {"turns": turns} if turns else {}


def file_text(name: str, file: File) -> str:
    if file.is_link:
        return "(a link)"
    if file.data is None:
        raise NotAsTextError(f"{name} was not kept, as the workspace was over {MAX_BYTES_LABEL}")
    if is_an_office_file(name):
        return office_text(name, file.data)
    if file.readable is None or "\0" in file.readable:
        raise NotAsTextError(f"{name} is not UTF-8 text")
    if is_an_encoded_pdf(file.readable):
        raise NotAsTextError(f"{name} is a PDF, whose text is not read")
    return file.readable


def older_evidence(answer: Answer) -> Any:
    """As version 1 showed it, which is part of the keys of its recordings and labels."""
    if (work := answer.transcript.work) is None:
        return answer.text
    room = min(20_000, max(200, 200_000 // max(len(work.files), 1)))
    calls = work.calls and [f"{call.name} {show(call.input, 500)}" for call in work.calls]
    return {
        "final_text": answer.text,
        "files_written": {name: _older_file(file, room) for name, file in work.files.items()},
        "files_deleted": work.deleted,
        "tool_calls": "unknown" if calls is None else calls,
    }


def _call(call: ToolCall) -> Any:
    asked = f"{call.name} {show(call.input, MOST_CHARACTERS + 1)}"
    if call.status is None and call.output is None:
        return asked
    exited = {} if call.exit_status is None else {"exit_status": call.exit_status}
    shown = {} if call.shown is None else {"the_agent_saw_only": call.shown}
    return {"call": asked, "status": call.status, **exited, "result": call.output, **shown}


def _older_file(file: File, room: int) -> str:
    if file.readable is None:
        return "(a link)" if file.is_link else f"({file.size:,} bytes, not shown)"
    return file.readable if len(file.readable) <= room else f"{shorten(file.readable, room)} (cut)"
