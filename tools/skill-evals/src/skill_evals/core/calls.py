"""The steps of a conversation: messages, tool calls, and calls of stubs."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from skill_evals.core.records import IF_SET

# What Claude Code says of a command that goes on after its call has returned.
IN_THE_BACKGROUND = (
    r"(?<![^\n])Command (?:running in|did not complete .{0,60} moved to the) background"
    r"|\AMonitor started \("
)
# What OpenCode says of a command that it killed, and what a terminal shows for Ctrl-C.
ENDED_EARLY = r"<shell_metadata>\nshell tool terminated command|\^C\s*\Z"
# The name of a call that stands for a !`command` in a skill, which a client runs by itself.
INLINE_COMMAND = "inline_command"


class CallStatus(StrEnum):
    """How a tool call went. A command that exits with an error still RAN.

    FAILED could not start, or its tool reported an error. UNFINISHED had no result when the agent
    stopped.
    """

    RAN = "ran"
    DENIED = "denied"
    FAILED = "failed"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class ToolCall:
    """One call that an agent made, under the name that its client has for the tool.

    What the client did not report is None. A call to an MCP server also has `server` and `tool`.
    `shown` is what the model got in place of the `output`, if its own code stood between them.
    """

    name: str
    input: Any = None
    status: CallStatus | None = field(default=None, metadata=IF_SET)
    output: str | None = field(default=None, metadata=IF_SET)
    exit_status: int | None = field(default=None, metadata=IF_SET)
    server: str | None = field(default=None, metadata=IF_SET)
    tool: str | None = field(default=None, metadata=IF_SET)
    by_subagent: bool = field(default=False, metadata=IF_SET)
    shown: str | None = field(default=None, metadata=IF_SET)
    # Where it stands in its transcript. Set on the copies that checks reshape and reorder.
    position: int | None = field(default=None, compare=False, metadata={"stored": False})

    @property
    def was_only_tried(self) -> bool:
        return self.status in (CallStatus.DENIED, CallStatus.FAILED)

    @property
    def ending(self) -> str:
        """Such as `ran, exit 1`. It is empty where the client did not say."""
        exited = "" if self.exit_status is None else f", exit {self.exit_status}"
        return f"{self.status}{exited}" if self.status else ""


@dataclass(frozen=True)
class Message:
    """What the system, the user or the assistant said, after that many tool calls."""

    role: str
    text: str
    after_calls: int = 0


@dataclass(frozen=True)
class ToolRequest:
    """A call that a model asks for. `arguments` is text if it was not a JSON object."""

    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is offered it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]
