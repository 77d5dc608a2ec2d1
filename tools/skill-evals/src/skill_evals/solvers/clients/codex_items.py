"""Codex's items as tool calls. Its events and its saved sessions spell the same items two ways."""

import re
import shlex
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.reply import Usage
from skill_evals.solvers.clients.base import text_of, usage_from

COMMAND = "command_execution"
TOOLS = (COMMAND, "file_change", "web_search", "collab_tool_call", "write_stdin", "view_image")
_RESULTS = ("id", "type", "status", "aggregated_output", "result", "error", "stdout", "stderr")
_STATUSES = {
    "in_progress": CallStatus.UNFINISHED,
    "completed": CallStatus.RAN,
    "declined": CallStatus.DENIED,
    "failed": CallStatus.FAILED,
}


def call_of(item: dict[str, Any]) -> ToolCall | None:
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(item.get("type"))).lower()
    status = _STATUSES.get(str(item.get("status")))
    given = {key: value for key, value in item.items() if key not in _RESULTS}
    if kind == COMMAND:
        return _command(item, status)
    if kind == "image_view":
        return ToolCall("view_image", {"path": _path_of(str(item.get("path")))}, CallStatus.RAN)
    if kind == "mcp_tool_call":
        result = item.get("result") if isinstance(item.get("result"), dict) else {}
        output = text_of(result.get("content")) if result else str(item.get("error") or "")
        server, tool = str(item.get("server")), str(item.get("tool", kind))
        given = {key: item.get(key) for key in ("server", "tool", "arguments")}
        return ToolCall(tool, given, status, output, server=server, tool=tool)
    if kind == "file_change" and isinstance(changes := item.get("changes"), dict):
        given = {"changes": [_change(p, c) for p, c in changes.items() if isinstance(c, dict)]}
    return ToolCall(kind, given, status, item.get("stdout")) if kind in TOOLS else None


def usage_of(counts: Any) -> Usage | None:
    """Its input tokens include those that were read from the cache, and those written to it."""
    keys = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
    if (usage := usage_from(counts, *keys)) is None:
        return None
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    return replace(usage, input_tokens=max(usage.input_tokens - cached, 0))


def _path_of(url: str) -> str:
    return unquote(url.removeprefix("file://"))


def _change(path: str, change: dict[str, Any]) -> dict[str, Any]:
    """Only a saved session has the text."""
    texts: dict[str, Any] = {
        key: change[key] for key in ("content", "unified_diff") if key in change
    }
    return {"path": path, "kind": change.get("type"), **texts}


def _command(item: dict[str, Any], status: CallStatus | None) -> ToolCall:
    command, code = item.get("command"), item.get("exit_code")
    given = {"command": shlex.join(map(str, command)) if isinstance(command, list) else command}
    if isinstance(folder := item.get("cwd"), str):
        given["workdir"] = _path_of(folder)
    output = text_of(item.get("aggregated_output"))
    if type(code) is not int:
        return ToolCall(COMMAND, given, status, output)
    if code < 0:  # It was still running when the turn ended.
        return ToolCall(COMMAND, given, CallStatus.UNFINISHED, output)
    return ToolCall(COMMAND, given, CallStatus.RAN, output, code)
