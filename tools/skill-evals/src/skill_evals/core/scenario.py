"""The world around a task: how its project starts, its fake programs and servers, and its turns."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from skill_evals.core.hashing import sha256
from skill_evals.core.records import IF_SET, stored_form


@dataclass(frozen=True)
class Response:
    """What a fake answers.

    For an MCP tool `stdout` is the result, and any `exit` but 0 an error.
    """

    stdout: str = ""
    stderr: str = ""
    exit: int = 0


class UndecidedRuleError(Exception):
    """It cannot be told whether a rule fits a call, as its pattern took too long."""


@dataclass(frozen=True)
class StubRule:
    """Answers the calls that it `fits`. `wanted` is how the suite wrote that, or None for all.

    The responses are given in turn, and the last repeats. A program's rule is given the arguments
    as one text, unless it `takes_a_list`. `fill` puts a call's input into a response.
    """

    wanted: Any
    responses: tuple[Response, ...]
    fits: Callable[[Any], bool] = field(compare=False, metadata={"stored": False})
    part: int = field(default=0, compare=False, metadata={"stored": False})  # Where it was written.
    takes_a_list: bool = field(default=False, metadata=IF_SET)
    fill: Callable[[Response, Any], Response] | None = field(
        default=None, compare=False, metadata={"stored": False}
    )

    def surely_fits(self, given: Any) -> bool:
        try:
            return self.fits(given)
        except UndecidedRuleError:
            return False


@dataclass(frozen=True)
class FakeTool:
    """One tool of a fake MCP server."""

    description: str
    input_schema: dict[str, Any]
    rules: tuple[StubRule, ...]


@dataclass(frozen=True)
class Scenario:
    """All that a task says beyond its prompt and its files.

    `later_turns` are the user's messages after the first. `setup_files` are the hashes of the files
    that `setup` and the fakes read. `max_turns` limits the model's replies to each message.
    """

    git: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    setup: tuple[str, ...] = ()
    setup_files: tuple[str, ...] = ()
    stubs: Mapping[str, tuple[StubRule, ...]] = field(default_factory=dict)
    mcp: Mapping[str, Mapping[str, FakeTool]] = field(default_factory=dict)
    later_turns: tuple[str, ...] = ()
    max_turns: int | None = field(default=None, metadata=IF_SET)

    def __bool__(self) -> bool:
        return self != Scenario()

    @property
    def sha256(self) -> str:
        return sha256(json.dumps(self, default=stored_form, sort_keys=True))


@dataclass(frozen=True)
class StubCall:
    """A call that reached a fake: a program and its arguments, or a server's tool and its input."""

    name: str
    input: Any
    response: Response
    had_a_rule: bool
    server: str | None = None

    def __str__(self) -> str:
        if self.server:
            return f"{self.server}/{self.name} {json.dumps(self.input, ensure_ascii=False)}"
        return " ".join([self.name, *self.input])
