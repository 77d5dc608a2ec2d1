"""The Check protocol, what a check is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

RAW_OUTPUT = "raw_output"
"""The field name that stands for the whole text of a reply."""


class Status(StrEnum):
    HELD = "held"
    FAILED = "failed"
    PENDING = "pending"
    ERROR = "error"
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

    @property
    def reason(self) -> str:
        compared = f"expected {self.expected}, got {self.actual}" if self.expected else ""
        said = f"{compared} ({self.note})" if compared and self.note else compared or self.note
        return f"{self.name}: {said}"


@dataclass(frozen=True)
class Answer:
    """A reply as checks see it: its text, its JSON object, and the judge's rulings so far."""

    text: str
    value: dict[str, Any] | None
    rulings: Mapping[Question, Ruling] = field(default_factory=dict)


class Check(Protocol):
    @property
    def fields(self) -> frozenset[str]:
        """The top-level JSON fields that it reads. They tell the answer from other objects."""

    def apply(self, answer: Answer) -> list[Outcome]:
        """One outcome for each thing compared. A pending one carries its questions."""
