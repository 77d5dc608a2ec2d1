"""What all agent clients share: how one is started, and what its events say."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from skill_evals.core import jsontext
from skill_evals.core.calls import CallStatus, Message, ToolCall
from skill_evals.core.limits import MAX_BYTES, MAX_TOKENS
from skill_evals.core.reply import Stop, Usage
from skill_evals.core.work import AgentOutput, Task
from skill_evals.models.config import ModelConfig
from skill_evals.skill.listing import listing_of, names_of
from skill_evals.workspace.folder import SKILLS_DIR, Workspace

UNFINISHED = "its events end before its final one"
FATAL_STATUSES = (401, 402, 403, 404)
_BOOKKEEPING = ("todowrite", "update_plan")
_A_CALL = re.compile(r'"type"\s*:\s*"(?:tool_use|command_execution|file_change|mcp_tool_call)"')


@dataclass(frozen=True)
class Turn:
    """One message of the user, for a client to answer in a workspace. The first is number 1.

    `is_decided` is set if the agent may be stopped. It takes what the agent has done so far.
    """

    workspace: Workspace
    text: str
    number: int = 1
    earlier: Sequence[Message] = ()
    is_decided: Callable[[AgentOutput], bool] | None = None

    @property
    def invoked(self) -> tuple[str, str] | None:
        return invoked_skill(self.text, self.workspace.task)


@dataclass(frozen=True)
class Launch:
    """The arguments after the program's name, its input, and its own variables."""

    arguments: Sequence[str]
    stdin: str
    env: dict[str, str] = field(default_factory=dict)


@dataclass
class Events:
    """What a client reported of one turn. `calls` is None unless it reports tool calls at all.

    `listed` are the skills that it says it has. A `fatal` failure would meet every other case too.
    """

    text: str = ""
    stop: Stop = Stop.COMPLETE
    usage: Usage | None = None
    failure: str | None = UNFINISHED
    fatal: bool = False
    calls: dict[object, ToolCall] | None = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    tools: tuple[str, ...] | None = None
    listed: tuple[str, ...] | None = None
    invoked: tuple[str, ...] = ()
    earlier_answers: tuple[str, ...] = ()
    goes_on: bool = False  # Whether the next text is a further part of the last.

    def said(self, text: str) -> None:
        self.text = f"{self.text}\n\n{text}" if self.goes_on else text
        self.messages.append(Message("assistant", text, len(self.calls or ())))

    def withdraw_narration(self) -> None:
        """What was said before the last call is no answer, even if nothing came after it."""
        if not (self.text and self.messages) or self.failure is not None:
            return
        later = list((self.calls or {}).values())[self.messages[-1].after_calls :]
        if any(not call.by_subagent and call.name not in _BOOKKEEPING for call in later):
            self.text, self.earlier_answers = "", (self.text,)

    def called(self, call_id: object, call: ToolCall) -> None:
        """A call that is reported as it starts and again as it ends counts once."""
        self.calls = self.calls or {}
        self.calls[call_id if isinstance(call_id, str) else object()] = call

    def withdraw(self, call_id: str) -> None:
        """For a call that was expected, and never made."""
        if self.calls:
            place = list(self.calls).index(call_id)
            del self.calls[call_id]
            for number, message in enumerate(self.messages):
                if message.after_calls > place:
                    self.messages[number] = replace(message, after_calls=message.after_calls - 1)

    def ended(self, call_id: object, status: CallStatus, **result: Any) -> None:
        if isinstance(call_id, str) and self.calls and call_id in self.calls:
            self.calls[call_id] = replace(self.calls[call_id], status=status, **result)

    def heard_later(self, call_id: object, text: str) -> None:
        """Adds a subagent's report to the result of the call that started it, or waited for it."""
        call = (self.calls or {}).get(call_id)
        if self.calls and call and call.output is not None and text not in call.output:
            self.calls[call_id] = replace(call, output=f"{call.output}\n\nLater: {text}")

    def spent(self, usage: Usage | None) -> None:
        if usage:
            self.usage = self.usage + usage if self.usage else usage


@dataclass(frozen=True)
class Client:
    """A preset for an agent client: its flags and variables, and where it looks for skills."""

    config: ModelConfig

    program: ClassVar[str]
    package: ClassVar[str]  # On npm.
    tested_version: ClassVar[str]
    skills_dir: ClassVar[str] = SKILLS_DIR

    @property
    def base_url(self) -> str | None:
        """The address of its model, unless only the client knows that."""
        return self.config.base_url

    def as_installed(self, task: Task) -> Task:
        """The task with any files that this client needs beside the skills."""
        return task

    def lists(self, task: Task) -> bool:
        """Whether its list of skills should have the one under test, which is installed."""
        return not listing_of(task.installed[task.skill]).user_only

    def without_its_own_files(self, work: AgentOutput, task: Task) -> AgentOutput:
        """What the client writes by itself is not the agent's work."""
        return work

    def launch(self, turn: Turn) -> Launch:
        raise NotImplementedError


def invoked_skill(text: str, task: Task) -> tuple[str, str] | None:
    """For a message that starts with `/NAME`: that skill's folder, and the rest of the message."""
    if command := re.match(r"\s*/([\w-]+)(?:\s+|$)", text):
        for folder, skill in task.installed.items():
            if command[1] in names_of(folder, skill):
                return folder, text[command.end() :]
    return None


def json_lines(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                yield jsontext.loads(line)


def has_an_unread_call(printed: str) -> bool:
    """Whether a whole line has a client's call and is not read. It may be the forbidden one."""
    *whole, _ = printed.split("\n")
    return any(not any(json_lines(line)) for line in filter(_A_CALL.search, whole))


def own_files(home: Path, pattern: str) -> list[Path]:
    """Regular files in a trial's home. A link that an agent left there must not lead us out."""
    return [p for p in sorted(home.glob(pattern)) if os.path.realpath(p) == str(p) and p.is_file()]


def saved_sessions(home: Path, pattern: str) -> list[Path]:
    """None of them, if together they are too large to read."""
    paths = own_files(home, pattern)
    return [] if sum(path.stat().st_size for path in paths) > 10 * MAX_BYTES else paths


def text_of(content: Any) -> str:
    """The text of a result, which may be a list of parts."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        return str(content["text"]) if "text" in content else f"({content.get('type', 'no text')})"
    return "" if content is None else str(content)


def whole_number(counts: Any, *path: str) -> int:
    for key in path:
        counts = counts.get(key) if isinstance(counts, dict) else None
    return counts if type(counts) is int and 0 < counts < MAX_TOKENS else 0


def usage_from(
    counts: Any, sent: str, written: str, read: str = "", stored: str = ""
) -> Usage | None:
    """The four counts, by their keys. The first two must be whole numbers."""
    if not isinstance(counts, dict) or any(type(counts.get(k)) is not int for k in (sent, written)):
        return None
    return Usage(*(whole_number(counts, key) for key in (sent, written, read, stored)))
