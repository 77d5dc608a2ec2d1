"""What a model gave back: the evidence that checks look at."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from skill_evals.core.calls import ToolRequest
from skill_evals.core.records import IF_SET
from skill_evals.core.work import AgentOutput


class Stop(StrEnum):
    """Why the model stopped writing, in terms common to all providers."""

    COMPLETE = "complete"
    LENGTH = "length"
    REFUSAL = "refusal"
    TOOL_CALL = "tool_call"
    SCHEMA = "schema"
    STEPS = "steps"
    COMMAND = "command"
    UNFINISHED = "unfinished"  # An agent crashed or timed out. The reply has what was seen.


@dataclass(frozen=True)
class Usage:
    """The token counts of a model call.

    `input_tokens` leaves out those read from or written to a prompt cache.
    """

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True)
class Reply:
    """A model's response to one request.

    `usage` and `seconds` are None if they were not measured. `drifted` means that the request was
    sent again, and this reply differs from the recorded one. `predates` means that it was
    stored for the older form of its request, which had another prompt.
    """

    text: str
    stop: Stop = Stop.COMPLETE
    usage: Usage | None = None
    seconds: float | None = None
    replayed: bool = False
    drifted: bool = False
    work: AgentOutput | None = None
    predates: bool = False
    failure: str = field(default="", metadata=IF_SET)  # Why it is unfinished.
    tool_requests: tuple[ToolRequest, ...] = field(default=(), metadata=IF_SET)
    # The message as the provider sent it. With tools it must go back whole, signatures and all.
    original: Any = field(default=None, metadata=IF_SET)
    turns: tuple["Reply", ...] = field(default=(), metadata=IF_SET)  # Of a scripted conversation.


def total_usage(replies: Sequence[Reply]) -> Usage | None:
    """None unless it is known for every reply."""
    known = [reply.usage for reply in replies if reply.usage]
    return sum(known, Usage(0, 0)) if replies and len(known) == len(replies) else None
