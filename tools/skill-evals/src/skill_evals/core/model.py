"""What a model is asked, and the protocol that every provider meets."""

import base64
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol

from skill_evals.core.calls import ToolSpec
from skill_evals.core.hashing import digest, sha256
from skill_evals.core.reply import Reply
from skill_evals.core.work import Task


@dataclass(frozen=True)
class Prompt:
    """The system and user messages of one request."""

    system: str
    user: str

    @property
    def text(self) -> str:
        """Both parts as one text, for a model that has no roles."""
        return f"{self.system}\n\n{self.user}"

    @property
    def sha256(self) -> str:
        return sha256(self.text)


@dataclass(frozen=True)
class Image:
    """A picture for a model to look at. `name` is what the document calls it."""

    name: str
    media_type: str
    data: bytes = field(repr=False)

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


@dataclass(frozen=True)
class Extras:
    """What a document check asks of a model besides its prompt."""

    effort: str | None = None
    images: tuple[Image, ...] = ()
    web_search: bool = False

    def __bool__(self) -> bool:
        return bool(self.effort or self.images or self.web_search)

    @property
    def image_hashes(self) -> list[str]:
        return [sha256(image.base64) for image in self.images]


class Role(StrEnum):
    """Who a request is for: the model under test, or the judge."""

    MODEL = "model"
    JUDGE = "judge"


@dataclass(frozen=True)
class OlderForm:
    """A request as it was worded when version 1 of the recordings was written."""

    prompt: Prompt
    output_schema: dict[str, Any] | None


@dataclass(frozen=True)
class Exchange:
    """A reply in a conversation, and what came back: its calls' results, or the user's message."""

    reply: Reply
    results: tuple[str, ...] = ()
    user: str = ""


@dataclass(frozen=True)
class Request:
    """One call to a model.

    `attempt` counts asking again after an unusable verdict, not network retries.
    """

    case_id: str
    prompt: Prompt
    output_schema: dict[str, Any] | None = None
    role: Role = Role.MODEL
    repeat: int = 1
    vote: int = 1
    attempt: int = 1
    arm: str = ""
    skill_version: str = ""  # That of the arm, such as "no skill".
    # For `run:LOG`: the hashes of its input, of its skill, and of that as version 1 had it.
    case_sha256: tuple[str, str, str] = ("", "", "")
    case_path: Path = Path()
    task: Task | None = None
    worth_keeping: Callable[[Reply], bool] = field(default=lambda reply: True, compare=False)
    older: OlderForm | None = None
    history: tuple[Exchange, ...] = ()  # What has followed the prompt.
    tools: tuple[ToolSpec, ...] = ()
    extras: Extras = Extras()

    @property
    def conversation_sha256(self) -> str:
        steps = [
            [each.reply.text, [vars(r) for r in each.reply.tool_requests], each.results, each.user]
            for each in self.history
        ]
        return digest([self.prompt.sha256, steps, [vars(tool) for tool in self.tools]])

    def is_answered_by(self, prompt_sha256: str) -> bool:
        """Whether a stored reply to that prompt will do, if there is no better."""
        return prompt_sha256 in (self.prompt.sha256, self.in_older_form().prompt.sha256)

    def in_older_form(self) -> "Request":
        if self.older is None:
            return self
        older, task = self.older, self.task and self.task.in_older_form()
        request = replace(self, task=task, extras=Extras())
        return replace(request, prompt=older.prompt, output_schema=older.output_schema)


Ask = Callable[[Request], Awaitable[Reply]]


class Model(Protocol):
    """Answers requests: an API, a command, an agent client or a recording."""

    async def ask(self, request: Request) -> Reply:
        """The model's reply, or a ModelError."""

    async def close(self) -> None:
        """Release connections. The default has none."""
        return
