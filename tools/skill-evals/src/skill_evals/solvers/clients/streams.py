"""Reads what an agent printed: Claude Code's events, Codex's, our plain ones, or just text.

The three formats share no event type, so each line says which it is in.
"""

import contextlib
import json
from dataclasses import dataclass, field
from typing import Any

from skill_evals.core import jsontext
from skill_evals.core.reply import Stop, Usage
from skill_evals.core.work import ToolCall

UNFINISHED = "its events end before its final one"

_CODEX_TOOLS = (
    "command_execution",
    "file_change",
    "mcp_tool_call",
    "web_search",
    "collab_tool_call",
)
_CODEX_RESULTS = ("id", "type", "status", "aggregated_output", "result", "error")
_CLAUDE_LIMITS = ("error_max_turns", "error_max_budget_usd")


@dataclass
class Stream:
    """What an agent's events have said so far: its final text, tool calls and usage.

    `failure` is None once the agent has said that it is done.
    """

    text: str = ""
    stop: Stop = Stop.COMPLETE
    usage: Usage | None = None
    failure: str | None = UNFINISHED
    has_events: bool = False
    _calls: dict[Any, ToolCall] = field(default_factory=dict)

    @property
    def calls(self) -> tuple[ToolCall, ...] | None:
        return tuple(self._calls.values()) if self.has_events else None

    def take(self, event: Any) -> None:
        self.has_events |= self._claude_code(event) or self._codex(event) or self._plain(event)

    def _claude_code(self, event: Any) -> bool:
        match event:
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for block in blocks:
                    match block:
                        case {"type": "tool_use", "name": str(name)}:
                            self._call(block.get("id"), name, block.get("input"))
            case {"type": "result", "subtype": str(subtype)}:
                self.text = str(event.get("result") or "")
                self.usage = _usage(event.get("usage"), "cache_read_input_tokens", apart=True)
                failed = subtype != "success" or event.get("is_error")
                self.stop = Stop.STEPS if subtype in _CLAUDE_LIMITS else Stop.COMPLETE
                said = self.text or json.dumps(event.get("errors", subtype))
                self.failure = said if failed and self.stop is Stop.COMPLETE else None
            case {"type": "system", "subtype": "init"}:
                pass
            case _:
                return False
        return True

    def _codex(self, event: Any) -> bool:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.text = text
            case {"type": "item.started" | "item.completed", "item": {"type": str(kind)} as item}:
                if kind in _CODEX_TOOLS:
                    given = {key: v for key, v in item.items() if key not in _CODEX_RESULTS}
                    name = str(item.get("tool", kind)) if kind == "mcp_tool_call" else kind
                    self._call(item.get("id"), name, given)
            case {"type": "turn.completed"}:
                self.usage = _usage(event.get("usage"), "cached_input_tokens", apart=False)
                self.failure = None
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.failure = message
            case {"type": "error", "message": str(message)} if self.has_events:
                self.failure = message  # It also reports reconnecting so, and may yet complete.
            case {"type": "thread.started" | "turn.started"}:
                pass
            case _:
                return False
        return True

    def _plain(self, event: Any) -> bool:
        match event:
            case {"type": "tool", "name": str(name)}:
                self._call(None, name, event.get("input"))
            case {"type": "final", "text": str(text)}:
                self.text, self.failure = text, None
                self.usage = _usage(event.get("usage"), "", apart=True)
            case _:
                return False
        return True

    def _call(self, call_id: Any, name: str, given: Any) -> None:
        """A call that is reported as it starts and again as it ends counts once."""
        key = call_id if isinstance(call_id, str) else len(self._calls)
        self._calls[key] = ToolCall(name, given)


def read_stream(printed: str) -> Stream:
    stream = Stream()
    for line in printed.split("\n"):
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                stream.take(jsontext.loads(line))
    return stream if stream.has_events else Stream(printed, failure=None)


def _usage(counts: Any, cached_key: str, *, apart: bool) -> Usage | None:
    """`apart` says that the input tokens leave the cached ones out."""
    match counts:
        case {"input_tokens": int(sent), "output_tokens": int(written)}:
            read, stored = (counts.get(key) for key in (cached_key, "cache_creation_input_tokens"))
            read, stored = (n if isinstance(n, int) else 0 for n in (read, stored))
            return Usage(sent if apart else max(sent - read, 0), written, read, stored)
    return None
