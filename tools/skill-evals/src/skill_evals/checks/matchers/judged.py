"""Matchers that leave the decision to the judge."""

from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.text import TextMatcher
from skill_evals.checks.matchers.values import is_empty
from skill_evals.core.check import Outcome, Question, Status
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import dumps


@dataclass(frozen=True)
class MeetsCriterion(TextMatcher):
    """Matches a value if the judge rules that it meets a criterion: `$judge`."""

    criterion: str
    asks_the_judge = True

    def describe(self) -> str:
        return f"an answer that meets {show(self.criterion)}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        question = Question(subject.name, dumps(subject.value), criterion=self.criterion)
        return as_ruled(self, subject, question)


@dataclass(frozen=True)
class Prose(Matcher):
    """Matches free text that means the same as a reference. The judge decides if they differ."""

    reference: Any
    literally: Matcher
    asks_the_judge = True

    def describe(self) -> str:
        return f"the meaning of {show(self.reference)}"

    def test(self, subject: Subject) -> list[Outcome]:
        if says_nothing(subject.value):
            return self.holds_if(says_nothing(self.reference), subject, "the answer is empty")
        if self.reference == [] and isinstance(subject.value, list):
            return self.literally.match(subject)
        if all(outcome.status is Status.HELD for outcome in self.literally.match(subject)):
            return self.holds_if(True, subject)
        question = Question(subject.name, dumps(subject.value), reference=dumps(self.reference))
        return as_ruled(self, subject, question)


def says_nothing(value: Any) -> bool:
    return is_empty(value.strip() if isinstance(value, str) else value)


def as_ruled(matcher: Matcher, subject: Subject, question: Question) -> list[Outcome]:
    """The outcome of the question's ruling, or a pending one if it has none yet."""
    outcome = Outcome.of_question(question, subject.rulings.get(question))
    return [replace(outcome, expected=matcher.describe(), actual=subject.shown)]
