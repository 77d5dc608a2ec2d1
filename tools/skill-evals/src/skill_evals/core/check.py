"""The Check protocol, what a check is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Protocol

from skill_evals.core.caller import option
from skill_evals.core.calls import ToolCall
from skill_evals.core.errors import ModelError, StaleError
from skill_evals.core.records import IF_SET
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import Task

THE_JUDGE = "judge"
NEEDS_A_JUDGE = "needs a judge"
THE_REPLY = "reply"  # The name of the outcome that fails a reply as a whole.
RAW_OUTPUT = "raw_output"
"""The field name that stands for the whole text of a reply."""


class Status(StrEnum):
    """How one check came out. STALE lacks a recording, and EXCUSED counts neither way."""

    HELD = "held"
    FAILED = "failed"
    PENDING = "pending"
    ERROR = "error"
    STALE = "stale"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Ruling:
    """The answer to a question, by the judge, a checker or a person.

    `level` is on the question's scale. `votes` are listed if there were several.
    """

    holds: bool
    reason: str
    by: str = THE_JUDGE
    level: int | None = None
    votes: tuple[bool | int, ...] = ()
    disputed_by: str | None = None
    predates: bool = False  # It was given on the older form of the question.
    # The votes or the labels were split evenly, so its opposite does not hold either.
    is_a_tie: bool = field(default=False, compare=False, metadata={"stored": False})

    @property
    def value(self) -> bool | int:
        return self.holds if self.level is None else self.level

    @property
    def is_the_judges(self) -> bool:
        return self.by == THE_JUDGE

    @property
    def is_split(self) -> bool:
        return len(set(self.votes)) > 1

    def __str__(self) -> str:
        level = "" if self.level is None else f", level {self.level}"
        return f"{self.by}{level}" + (f": {self.reason}" if self.reason else "")


@dataclass(frozen=True)
class CheckerProtocol:
    """What a checker is told, and how its verdict is read.

    `fault` takes its exit status, stdout and stderr, and gives the reason if the check fails.
    """

    stdin: Callable[[Transcript], str]
    fault: Callable[[int, str, str], str | None]
    reads_its_output: bool = False  # Or else it goes by the exit status alone.


@dataclass(frozen=True)
class Question:
    """Something that code cannot decide. `candidate` and `reference` are JSON text.

    `scale` has levels in rising order, each with its anchor. Without one the answer is yes or no.
    """

    name: str
    candidate: str
    criterion: str | None = None
    reference: str | None = None
    scale: tuple[tuple[int, str], ...] = ()
    pass_at: int | None = None
    for_a_person: bool = False
    command: str | None = None  # A checker, which decides in place of the judge.
    # By default a checker reads the final text, and exits with 0 to pass or with 1 to fail.
    protocol: CheckerProtocol | None = field(
        default=None, compare=False, metadata={"stored": False}
    )
    on_the_whole: bool = False  # The candidate is all of a task's answer, and is shown only once.
    # The question as version 1 of the recordings and labels had it, where that differs.
    older: "Question | None" = field(default=None, compare=False, metadata={"stored": False})

    @property
    def asked(self) -> str:
        """What a person is asked to rule on."""
        return self.criterion or "The answer supports the same conclusion as the reference."

    @property
    def needs(self) -> str:
        if self.command:
            return f"needs {option('allow-commands')}"
        return "needs a person" if self.for_a_person else NEEDS_A_JUDGE

    def on_scale(self, scale: tuple[tuple[int, str], ...], pass_at: int | None) -> "Question":
        """By default, the levels above the middle pass."""
        if not scale:
            return self
        usual = next(level for level, _ in scale if 2 * level > scale[0][0] + scale[-1][0])
        return replace(self, scale=scale, pass_at=usual if pass_at is None else pass_at)

    @property
    def answers(self) -> str:
        return f"one of {[level for level, _ in self.scale]}" if self.scale else "true or false"

    def admits(self, value: object) -> bool:
        if self.scale:
            return type(value) is int and value in dict(self.scale)
        return type(value) is bool

    def ruling(self, value: bool | int, reason: str, by: str = THE_JUDGE) -> Ruling:
        if self.pass_at is None:
            return Ruling(bool(value), reason, by)
        return Ruling(value >= self.pass_at, reason, by, value)

    def score(self, ruling: Ruling) -> float:
        lowest, highest = (self.scale[0][0], self.scale[-1][0]) if self.scale else (0, 1)
        return (ruling.value - lowest) / (highest - lowest)


@dataclass(frozen=True)
class Judgment:
    """A question that a reply raised, and its ruling unless it is still open."""

    question: Question
    ruling: Ruling | None = None


@dataclass(frozen=True)
class Evidence:
    """Where in a transcript a check found what decided it, so that a report can mark it.

    `calls` and `stub_calls` are positions from 0, in the turn if the check is one turn's.
    """

    calls: tuple[int, ...] = field(default=(), metadata=IF_SET)
    stub_calls: tuple[int, ...] = field(default=(), metadata=IF_SET)
    files: tuple[str, ...] = field(default=(), metadata=IF_SET)
    words: str = field(default="", metadata=IF_SET)

    @classmethod
    def in_calls(cls, calls: Iterable[ToolCall]) -> "Evidence":
        return cls(tuple(call.position for call in calls if call.position is not None))

    @classmethod
    def of_words(cls, found: str) -> "Evidence":
        """The start of a long match is enough to find it again."""
        return cls(words=found[:200])


@dataclass(frozen=True)
class Outcome:
    """What one check saw. `expected` and `actual` are worded for people.

    A rubric's criterion has a `weight` and, once it is ruled on, a `score` from 0 to 1.
    A review's `metrics` say how many held out of how many.

    `check` is the position of its check in the case, as one check may give several outcomes.
    A `guard` is a check that would hold for a model that did nothing, such as a forbidden phrase.
    `faults` say how it failed, where it can in several ways: each phrase that is missing, say.
    """

    name: str
    status: Status
    expected: str = ""
    actual: str = ""
    note: str = ""
    weight: float | None = None
    score: float | None = None
    metrics: dict[str, tuple[int, int]] | None = None
    check: int | None = None
    guard: bool = False
    evidence: Evidence = field(default=Evidence(), compare=False, metadata=IF_SET)
    faults: tuple[str, ...] = field(default=(), compare=False, metadata=IF_SET)
    # A holdout case's outcomes lose their names, and are still told apart by this.
    concealed_identity: str = field(default="", metadata={"stored": False})
    # The value could not be tested at all, so negating the check must not turn this into a pass.
    untestable: bool = field(default=False, metadata={"stored": False})
    questions: tuple[Question, ...] = field(default=(), metadata={"stored": False})

    @classmethod
    def of_question(cls, question: Question, ruling: Ruling | None) -> "Outcome":
        if ruling is None:
            return cls(question.name, Status.PENDING, note=question.needs, questions=(question,))
        status = Status.HELD if ruling.holds else Status.FAILED
        note = f"{ruling} (but opinions differ)" if ruling.is_a_tie else str(ruling)
        return cls(question.name, status, note=note, untestable=ruling.is_a_tie)

    @classmethod
    def unasked(cls, name: str, error: ModelError) -> "Outcome":
        status = Status.STALE if isinstance(error, StaleError) else Status.ERROR
        return cls(name, status, note=str(error))

    @property
    def identity(self) -> str:
        """What makes it the same check in another run, wherever it stands in its case."""
        return self.concealed_identity or f"{self.name}\n{self.expected}"

    @property
    def got(self) -> str:
        if self.actual and self.note:
            return f"{self.actual} ({self.note})"
        return self.actual or self.note

    @property
    def reason(self) -> str:
        wanted = f"expected {self.expected}, got " if self.expected else ""
        return f"{self.name}: {wanted}{self.got}"


@dataclass(frozen=True)
class Answer:
    """A transcript as checks see it, with its final text less reasoning, and its JSON object.

    `prose` is the text around that object, where the case does not say that JSON is the answer.
    """

    transcript: Transcript
    text: str
    value: dict[str, Any] | None
    prose: str = ""
    rulings: Mapping[Question, Ruling] = field(default_factory=dict)
    task: Task | None = None


class Check(Protocol):
    """Looks at a transcript, and gives outcomes with reasons."""

    @property
    def fields(self) -> frozenset[str]:
        """The top-level JSON fields that it reads. They tell the answer from other objects."""
        return frozenset()

    @property
    def judged(self) -> bool:
        """Whether it may need the judge."""
        return False

    @property
    def is_always_a_guard(self) -> bool:
        """True for a guard that cannot be found by applying it, such as one for the judge."""
        return False

    def forbids_loading(self, skill: str) -> bool:
        return False

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        """For an agent that was cut short: a guard that it broke, or a load that it made."""
        return []

    def apply(self, answer: Answer) -> list[Outcome]:
        """One outcome for each thing compared. A pending one carries its questions."""
