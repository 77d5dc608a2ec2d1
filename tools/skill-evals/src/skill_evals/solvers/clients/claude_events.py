"""What Claude Code's `stream-json` events say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from skill_evals.core.calls import IN_THE_BACKGROUND, INLINE_COMMAND, CallStatus, ToolCall
from skill_evals.core.reply import Stop, Usage
from skill_evals.solvers.clients.base import (
    FATAL_STATUSES,
    Events,
    Turn,
    text_of,
    usage_from,
)
from skill_evals.solvers.clients.claude_unprinted import (
    has_unseen_calls,
    inline_commands,
    with_workflows,
)

_LIMITS = ("error_max_turns", "error_max_budget_usd")
_STOPS = {"max_tokens": Stop.LENGTH, "refusal": Stop.REFUSAL}
_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,10})\b\n?")
_EXIT_IN_THE_BACKGROUND = re.compile(r"exit code (\d{1,10})\)?\Z")
_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_COUNTS_BY_MODEL = (
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
)
_SINCE_THE_LAST = "model_usage_since_last_result"


def is_its_event(event: dict[str, Any]) -> bool:
    match event:
        case {"type": "system" | "result", "subtype": str()} | {
            "type": "assistant",
            "message": dict(),
        }:
            return True
    return False


def read(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    return read_printed(with_workflows(stream, turn.workspace), turn)


def read_printed(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    """A `result` alone, as `--output-format json` prints, says nothing of tool calls."""
    events = Events(calls={} if any(each.get("type") != "result" for each in stream) else None)
    answers: list[str] = []  # It answers again whenever a job in the background ends.
    before: dict[str, Any] = {}
    for event in stream:
        if "message" in event and not event.get("parent_tool_use_id") and not _is_thinking(event):
            events.goes_on, before = _goes_on(event, before), event
        _take(events, event, turn)
        if event.get("type") == "result":
            answers.append(events.text)
    if answers:
        events.earlier_answers, events.usage = tuple(filter(None, answers[:-1])), _usage(stream)
    for call_id in _denials(stream):
        events.ended(call_id, CallStatus.DENIED)
    if events.failure is None and _has_a_failed_fork(stream):
        events.failure = events.text or "the skill's own subagent failed"
    if has_unseen_calls(stream):
        events.calls = None
    if events.calls and events.failure is None and events.stop is Stop.COMPLETE:
        # The turn ended well, so a call with no result is one whose result was not printed.
        waiting = {k: c for k, c in events.calls.items() if c.status is CallStatus.UNFINISHED}
        events.calls |= {key: replace(call, status=None) for key, call in waiting.items()}
    return events


def _take(events: Events, event: dict[str, Any], turn: Turn) -> None:
    match event:
        case {"type": "system", "subtype": "init"}:
            _start(events, event, turn)
        case {"type": "system", "subtype": "task_notification", "summary": str(summary)}:
            _take_a_late_result(events, str(event.get("tool_use_id")), summary)
        case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
            for block in blocks:
                take_block(events, block, bool(event.get("parent_tool_use_id")), event["type"])
                _correct_its_exit_status(events, block, event.get("tool_use_result"))
                _add_what_a_load_ran(events, block, turn)
        case {"type": "result"}:
            _finish(events, event)


def _is_thinking(event: dict[str, Any]) -> bool:
    match event:
        case {"message": {"content": [{"type": "thinking" | "redacted_thinking"}]}}:
            return True
    return False


def _goes_on(event: dict[str, Any], before: dict[str, Any]) -> bool:
    """Whether its text continues the last: in one message, or after the limit on tokens."""
    match before, event:
        case {"type": "user", "message": {"content": [{"text": str(text)}]}}, _:
            return text.startswith("Output token limit hit")
        case {"message": {"id": str(first), "content": [{"type": "text"}]}}, {
            "message": {"id": str(second)}
        }:
            return first == second
    return False


def _has_a_failed_fork(stream: Sequence[dict[str, Any]]) -> bool:
    """`/NAME` runs a skill with `context: fork` as a subagent, and reports success if that dies."""
    notices = (each for each in stream if each.get("subtype") == "task_notification")
    return any(
        each.get("status") == "failed" and str(each.get("summary")).startswith("/")
        for each in notices
        if not each.get("tool_use_id")
    )


def _denials(stream: Sequence[dict[str, Any]]) -> Iterator[object]:
    for event in stream:
        match event:
            case {"type": "system", "subtype": "permission_denied"}:
                yield event.get("tool_use_id")
            case {"type": "result", "permission_denials": list(listed)}:
                yield from (each.get("tool_use_id") for each in listed if isinstance(each, dict))


def _start(events: Events, init: dict[str, Any], turn: Turn) -> None:
    if isinstance(tools := init.get("tools"), list):
        # It lists as Task the tool that it calls Agent.
        events.tools = (*map(str, tools), *(["Agent"] if "Task" in tools else []))
    if isinstance(skills := init.get("skills"), list):
        events.listed = tuple(map(str, skills))
    commands = init.get("slash_commands")
    # It expands a slash command itself, and no event shows that.
    if turn.invoked and (not isinstance(commands, list) or turn.invoked[0] in commands):
        events.invoked = (turn.invoked[0],)
    typed = re.match(r"\s*/([\w:-]+)(?!\S)", turn.text)
    if typed and (not isinstance(commands, list) or typed[1] in commands):
        _add_inline_commands(events, "typed", typed[1], turn, CallStatus.RAN)


def _add_what_a_load_ran(events: Events, block: Any, turn: Turn) -> None:
    match block:
        case {"type": "tool_result", "tool_use_id": str(call_id)}:
            match (events.calls or {}).get(call_id):
                case ToolCall("Skill", {"skill": str(name)}, status):
                    _add_inline_commands(events, call_id, name, turn, status)


def _add_inline_commands(
    events: Events, load_id: str, name: str, turn: Turn, status: CallStatus | None
) -> None:
    for number, command in enumerate(inline_commands(name.lstrip("/"), turn.workspace.task)):
        events.called(f"{load_id}:{number}", ToolCall(INLINE_COMMAND, {"command": command}, status))


def take_block(events: Events, block: Any, by_subagent: bool, speaker: str) -> None:
    match block:
        case {"type": "text", "text": str(text)} if speaker == "assistant" and not by_subagent:
            events.said(text)
        case {"type": "tool_use", "name": str(name)}:
            call = ToolCall(
                name, block.get("input"), CallStatus.UNFINISHED, by_subagent=by_subagent
            )
            if mcp := re.fullmatch(r"mcp__(.+?)__(.+)", name):
                call = replace(call, server=mcp[1], tool=mcp[2])
            events.called(block.get("id"), call)
        case {"type": "tool_result", "tool_use_id": str(call_id)}:
            output, is_bash = text_of(block.get("content")), _name_of(events, call_id) == "Bash"
            if not (block.get("is_error") or _reports_no_success(events, call_id, output)):
                has_ended = is_bash and not re.search(IN_THE_BACKGROUND, output)
                events.ended(
                    call_id, CallStatus.RAN, output=output, exit_status=0 if has_ended else None
                )
            elif is_bash and (exited := _EXIT.match(output)):
                events.ended(
                    call_id,
                    CallStatus.RAN,
                    output=output[exited.end() :],
                    exit_status=int(exited[1]),
                )
            else:
                events.ended(call_id, CallStatus.FAILED, output=output)


def _reports_no_success(events: Events, call_id: str, output: str) -> bool:
    return _name_of(events, call_id) == "SendMessage" and output.startswith('{"success":false')


def _correct_its_exit_status(events: Events, block: Any, details: Any) -> None:
    """The status 1 of `grep`, `diff` or `test` is no error to Claude Code, which explains it."""
    match block, details:
        case {"tool_use_id": call_id}, {"returnCodeInterpretation": str()}:
            if not block.get("is_error"):
                events.ended(call_id, CallStatus.RAN, exit_status=1)


def _take_a_late_result(events: Events, call_id: str, summary: str) -> None:
    """Of a command or a subagent in the background."""
    if _name_of(events, call_id) != "Bash":
        events.heard_later(call_id, summary)
    elif exited := _EXIT_IN_THE_BACKGROUND.search(summary):
        events.ended(call_id, CallStatus.RAN, exit_status=int(exited[1]))


def _name_of(events: Events, call_id: str) -> str:
    return events.calls[call_id].name if events.calls and call_id in events.calls else ""


def _usage(stream: Sequence[dict[str, Any]]) -> Usage | None:
    """A result's `usage` leaves out subagents, and its `modelUsage` counts earlier turns too."""
    results = [each for each in stream if each.get("type") == "result"]
    tables = [each[_SINCE_THE_LAST] for each in results if _SINCE_THE_LAST in each]
    tables = tables or [results[-1].get("modelUsage")]
    by_model = (counts for table in tables if isinstance(table, dict) for counts in table.values())
    if spent := [usage for each in by_model if (usage := usage_from(each, *_COUNTS_BY_MODEL))]:
        return sum(spent[1:], spent[0])
    return usage_from(results[-1].get("usage"), *_COUNTS)


def _never_called_its_model(result: dict[str, Any]) -> bool:
    has_usage = result.get(_SINCE_THE_LAST, result.get("modelUsage"))
    return result.get("num_turns") == 0 and not (has_usage or result.get("result_index"))


def _finish(events: Events, result: dict[str, Any]) -> None:
    events.failure = None
    text = result.get("result")
    if result.get("subtype") in _LIMITS:
        events.stop = Stop.STEPS
    elif stop := _STOPS.get(str(result.get("stop_reason"))):
        events.stop = stop
    elif result.get("is_error") or result.get("subtype") != "success":
        events.failure = str(text or result.get("subtype"))
        events.fatal = result.get("api_error_status") in FATAL_STATUSES
    elif _never_called_its_model(result):
        # As when a command in the skill fails. It reports that as a success.
        events.failure, events.invoked = f"its model was never called: {text}", ()
    elif (reason := result.get("terminal_reason")) not in (None, "completed"):
        events.failure = f"it was stopped before its end ({reason})"
    elif isinstance(text, str) and not (text and events.text.endswith(text)):
        events.text = text
