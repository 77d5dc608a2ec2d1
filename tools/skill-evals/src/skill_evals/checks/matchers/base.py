"""What all matchers share. Assertions, matchers and plain expected values all compile to these.

A matcher that needs the judge answers PENDING with its questions, and is applied again once they
are ruled on. Judged matchers therefore nest anywhere, and a ruling can only settle what was open.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar, Final

from skill_evals.core.check import Evidence, Outcome, Question, Ruling, Status
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import dotted

NO_VALUE = "no text"
NEARLY_BROKEN = "this guard holds only by how it is written"
ABSENT: Final = object()


@dataclass(frozen=True)
class Subject:
    """The value that a matcher tests, with its name in the reply and the rulings so far.

    It `is_free_text` if it is a whole reply, a file or a call's input, and no field of an answer.
    A text that is JSON is also given `unescaped`, with each `\\n` as a line break. One that was
    joined from several replies or files has those as its `parts`.
    """

    name: str
    value: Any
    rulings: Mapping[Question, Ruling]
    is_free_text: bool = False
    unescaped: str = ""
    parts: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        return "nothing" if self.value is ABSENT else show(self.value)

    def child(self, step: str | int) -> "Subject":
        name = dotted([self.name, step])
        return replace(self, name=name, value=member(self.value, step), unescaped="", parts=())


def member(value: Any, step: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(str(step), ABSENT)
    if isinstance(value, list) and isinstance(step, int) and step < len(value):
        return value[step]
    return ABSENT


def unless_a_path_was_meant(outcomes: list[Outcome], holder: Any, key: str) -> list[Outcome]:
    """`"a.b"` is one key. If it is optional, it is excused even where `a` has a `b`."""
    if "." not in key or key in holder or reduce(member, key.split("."), holder) is ABSENT:
        return outcomes
    note = f"{show(key)} is read as one key, but is there as a path. Nest its parts"
    return [
        replace(each, status=Status.ERROR, note=note) if each.status is Status.EXCUSED else each
        for each in outcomes
    ]


class Matcher(ABC):
    """A test on one JSON value. Matchers can contain other matchers."""

    asks_the_judge: ClassVar[bool] = False
    forbids: ClassVar[bool] = False

    @property
    def is_judged(self) -> bool:
        return any(part.asks_the_judge for part in self.walk())

    @property
    def has_anchors(self) -> bool:
        """Whether it may be about the start or the end of a text."""
        return False

    @abstractmethod
    def describe(self) -> str:
        """What it wants, worded to follow "expected"."""

    @abstractmethod
    def test(self, subject: Subject) -> list[Outcome]:
        """Test a value that is present."""

    def match(self, subject: Subject) -> list[Outcome]:
        if subject.value is ABSENT:
            return self.cannot_test(subject, "the reply lacks this field")
        return self.test(subject)

    def surely_matches(self, subject: Subject) -> bool:
        """Whether it holds, with nothing left open for the judge."""
        return self.summary(subject, self.match(subject)).status is Status.HELD

    def nearly_matches(self, subject: Subject) -> str | None:
        """For a value that does not match: how it would, if the matcher is miswritten.

        A wanted phrase that is miswritten fails, and its author finds out. A forbidden one holds
        for ever. So a guard asks this before it holds.
        """
        return None

    def ways_it_matches(self, subject: Subject) -> list[str]:
        """For a value that matches: each of its choices that does. They are a guard's faults."""
        return [self.describe()]

    def walk(self) -> Iterator["Matcher"]:
        """This matcher and all inside it."""
        yield self
        for held in vars(self).values():
            parts = tuple(held.values()) if isinstance(held, dict) else held
            for part in parts if isinstance(parts, tuple) else [parts]:
                if isinstance(part, Matcher):
                    yield from part.walk()

    def outcome(self, subject: Subject, status: Status, note: str = "") -> Outcome:
        return Outcome(subject.name, status, self.describe(), subject.shown, note)

    def holds_if(self, holds: bool, subject: Subject, otherwise: str = "") -> list[Outcome]:
        if holds:
            return [self.outcome(subject, Status.HELD)]
        return [self.outcome(subject, Status.FAILED, otherwise)]

    def found(self, subject: Subject, words: str, note: str = "") -> list[Outcome]:
        """For a matcher that holds because these words are in the value."""
        held = self.outcome(subject, Status.HELD, note)
        return [replace(held, evidence=Evidence.of_words(words))]

    def lacks(self, subject: Subject, missing: Iterable[str], note: str) -> list[Outcome]:
        """For a matcher that wants several things, and fails because these are not there."""
        return [replace(self.outcome(subject, Status.FAILED, note), faults=tuple(missing))]

    def cannot_test(self, subject: Subject, why: str) -> list[Outcome]:
        # In a baseline, a missing value must not excuse a later one that is forbidden.
        faults = (NO_VALUE,) if any(part.forbids for part in self.walk()) else ()
        return [replace(self.outcome(subject, Status.FAILED, why), untestable=True, faults=faults)]

    def summary(self, subject: Subject, outcomes: list[Outcome]) -> Outcome:
        """One outcome for parts that must all hold."""
        for status in (Status.FAILED, Status.ERROR, Status.PENDING, Status.HELD):
            if parts := [outcome for outcome in outcomes if outcome.status is status]:
                return replace(
                    self.outcome(subject, status, parts[0].note),
                    untestable=any(part.untestable for part in parts),
                    evidence=parts[0].evidence,
                    questions=tuple(question for part in parts for question in part.questions),
                )
        return self.outcome(subject, Status.EXCUSED, "optional and absent")
