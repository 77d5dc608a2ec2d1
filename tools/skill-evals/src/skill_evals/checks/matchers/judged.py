"""Matchers that leave the decision to the judge."""

import json
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.text import TextMatcher
from skill_evals.checks.matchers.values import is_empty
from skill_evals.core.check import Outcome, Question, Status
from skill_evals.core.formatting import show


@dataclass(frozen=True)
class Judged(TextMatcher):
    criterion: str
    asks_the_judge = True

    def describe(self) -> str:
        return f"an answer that meets {show(self.criterion)}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        question = Question(subject.name, _encode(subject.value), criterion=self.criterion)
        return as_ruled(self, subject, question)


@dataclass(frozen=True)
class Prose(Matcher):
    """Free text that must support the same conclusion as a reference."""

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
        question = Question(subject.name, _encode(subject.value), reference=_encode(self.reference))
        return as_ruled(self, subject, question)


def says_nothing(value: Any) -> bool:
    return is_empty(value.strip() if isinstance(value, str) else value)


def _encode(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_ruled(matcher: Matcher, subject: Subject, question: Question) -> list[Outcome]:
    ruling = subject.rulings.get(question)
    if ruling is None:
        pending = matcher.outcome(subject, Status.PENDING, question.needs)
        return [replace(pending, questions=(question,))]
    status = Status.HELD if ruling.holds else Status.FAILED
    return [matcher.outcome(subject, status, str(ruling))]
