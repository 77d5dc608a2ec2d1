"""The Check protocol, what a check is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from skill_evals.core.errors import ModelError, StaleError

RAW_OUTPUT = "raw_output"
"""The field name that stands for the whole text of a reply."""


class Status(StrEnum):
    HELD = "held"
    FAILED = "failed"
    PENDING = "pending"
    ERROR = "error"
    STALE = "stale"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Question:
    """Something only a judge can decide. `candidate` and `reference` are JSON text."""

    name: str
    candidate: str
    criterion: str | None = None
    reference: str | None = None


@dataclass(frozen=True)
class Ruling:
    holds: bool
    reason: str


@dataclass(frozen=True)
class Outcome:
    """What one check saw. `expected` and `actual` are worded for people."""

    name: str
    status: Status
    expected: str = ""
    actual: str = ""
    note: str = ""
    # The value could not be tested at all, so negating the check must not turn this into a pass.
    untestable: bool = field(default=False, metadata={"stored": False})
    questions: tuple[Question, ...] = field(default=(), metadata={"stored": False})

    @classmethod
    def unasked(cls, name: str, error: ModelError) -> "Outcome":
        return cls(
            name, Status.STALE if isinstance(error, StaleError) else Status.ERROR, note=str(error)
        )

    @property
    def got(self) -> str:
        return (
            f"{self.actual} ({self.note})"
            if self.actual and self.note
            else self.actual or self.note
        )

    @property
    def reason(self) -> str:
        wanted = f"expected {self.expected}, got " if self.expected else ""
        return f"{self.name}: {wanted}{self.got}"


@dataclass(frozen=True)
class Answer:
    """A reply as checks see it: its text less any reasoning, and its JSON object.

    `prose` is the text around that object, where the case does not say that JSON is the answer.
    """

    text: str
    value: dict[str, Any] | None
    prose: str = ""
    rulings: Mapping[Question, Ruling] = field(default_factory=dict)


class Check(Protocol):
    @property
    def fields(self) -> frozenset[str]:
        """The top-level JSON fields that it reads. They tell the answer from other objects."""

    @property
    def judged(self) -> bool:
        """Whether it may need the judge."""

    def apply(self, answer: Answer) -> list[Outcome]:
        """One outcome for each thing compared. A pending one carries its questions."""
