"""Claude Code: how it is started, and what its `stream-json` events say."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skill_evals.core.calls import IN_THE_BACKGROUND, CallStatus, ToolCall
from skill_evals.core.reply import Stop
from skill_evals.models.secrets import key_variable, read_key
from skill_evals.solvers.clients.base import (
    FATAL_STATUSES,
    Client,
    Events,
    Launch,
    Turn,
    text_of,
    usage_from,
)

_LIMITS = ("error_max_turns", "error_max_budget_usd")
_STOPS = {"max_tokens": Stop.LENGTH, "refusal": Stop.REFUSAL}
_EXIT = re.compile(r"(?:Error: )?Exit code (\d{1,10})\b\n?")
_ENV = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # Telemetry, error reports and updates.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_MAX_RETRIES": "5",  # By default a dead server takes three minutes.
}


class ClaudeCode(Client):
    """The preset `claude-code[:MODEL]`."""

    program = "claude"
    package = "@anthropic-ai/claude-code"
    tested_version = "2.1.358"
    skills_dir = ".claude/skills"

    @property
    def base_url(self) -> str | None:
        return self.config.base_url or os.environ.get("ANTHROPIC_BASE_URL")

    def launch(self, turn: Turn) -> Launch:
        arguments = ["-p", "--output-format=stream-json", "--verbose", "--strict-mcp-config"]
        # Edits alone are not enough: a skill's own script would be denied.
        allowed = ["Bash", "Skill", *(f"mcp__{name}" for name in turn.workspace.mcp_servers)]
        arguments += ["--permission-mode=acceptEdits", f"--allowedTools={','.join(allowed)}"]
        if self.config.target:
            arguments.append(f"--model={self.config.target}")
        if most := turn.workspace.task.scenario.max_turns:
            arguments.append(f"--max-turns={most}")
        if turn.number > 1:
            arguments.append("--continue")
        env = {**_ENV, "CLAUDE_CODE_TMPDIR": str(turn.workspace.root / "tmp")}
        if config := turn.workspace.env.get("SKILL_EVAL_MCP_CONFIG"):
            arguments.append(f"--mcp-config={config}")
            env["ENABLE_TOOL_SEARCH"] = "false"  # As on the other clients, their tools are in view.
        if key := read_key(self.config):
            env[
                "ANTHROPIC_API_KEY" if self.config.api_key_env else str(key_variable(self.config))
            ] = key
        if self.base_url:
            env["ANTHROPIC_BASE_URL"] = self.base_url
        stdin = "/{} {}".format(*turn.invoked).strip() if turn.invoked else turn.text
        return Launch([*arguments, *self.config.args], stdin, env)


def is_its_event(event: dict[str, Any]) -> bool:
    match event:
        case {"type": "system" | "result", "subtype": str()} | {
            "type": "assistant",
            "message": dict(),
        }:
            return True
    return False


def read(stream: Sequence[dict[str, Any]], turn: Turn) -> Events:
    """A `result` alone, as `--output-format json` prints, says nothing of tool calls."""
    events = Events(calls={} if any(each.get("type") != "result" for each in stream) else None)
    denied: set[str] = set()
    for event in stream:
        match event:
            case {"type": "system", "subtype": "init"}:
                _start(events, event, turn)
            case {"type": "system", "subtype": "permission_denied", "tool_use_id": str(call_id)}:
                denied.add(call_id)
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    take_block(events, block, bool(event.get("parent_tool_use_id")), event["type"])
                    _correct_its_exit_status(events, block, event.get("tool_use_result"))
            case {"type": "result"}:
                _finish(events, event)
                denied |= _denials(event)
    for each_id in denied:
        events.ended(each_id, CallStatus.DENIED)
    if events.calls and events.failure is None and events.stop is Stop.COMPLETE:
        # The turn ended well, so a call with no result is one whose result was not printed.
        waiting = {k: c for k, c in events.calls.items() if c.status is CallStatus.UNFINISHED}
        events.calls |= {key: replace(call, status=None) for key, call in waiting.items()}
    return events


def _denials(result: dict[str, Any]) -> set[str]:
    listed = result.get("permission_denials")
    entries = listed if isinstance(listed, list) else []
    return {str(each.get("tool_use_id")) for each in entries if isinstance(each, dict)}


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
            if not block.get("is_error"):
                has_ended = is_bash and not re.match(IN_THE_BACKGROUND, output)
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


def _correct_its_exit_status(events: Events, block: Any, details: Any) -> None:
    """The status 1 of `grep`, `diff` or `test` is no error to Claude Code, which explains it."""
    match block, details:
        case {"tool_use_id": call_id}, {"returnCodeInterpretation": str()}:
            if not block.get("is_error"):
                events.ended(call_id, CallStatus.RAN, exit_status=1)


def _name_of(events: Events, call_id: str) -> str:
    return events.calls[call_id].name if events.calls and call_id in events.calls else ""


def _finish(events: Events, result: dict[str, Any]) -> None:
    events.failure, events.usage = None, None
    # `usage` leaves out subagents, and `modelUsage` counts the earlier turns too.
    by_model = result.get("model_usage_since_last_result", result.get("modelUsage"))
    for counts in by_model.values() if isinstance(by_model, dict) else ():
        keys = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
        events.spent(usage_from(counts, *keys))
    keys = (
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    )
    events.usage = events.usage or usage_from(result.get("usage"), *keys)
    text = result.get("result")
    if result.get("subtype") in _LIMITS:
        events.stop = Stop.STEPS
    elif stop := _STOPS.get(str(result.get("stop_reason"))):
        events.stop = stop
    elif result.get("is_error") or result.get("subtype") != "success":
        events.failure = str(text or result.get("subtype"))
        events.fatal = result.get("api_error_status") in FATAL_STATUSES
    elif isinstance(text, str):
        events.text = text
