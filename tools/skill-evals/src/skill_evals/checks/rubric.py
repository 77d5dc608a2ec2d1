"""A rubric's criterion: a question for the judge or a person, whose answer is a score."""

from dataclasses import dataclass, replace

from skill_evals.checks.matchers.base import Subject
from skill_evals.checks.matchers.judged import as_ruled, says_nothing
from skill_evals.checks.matchers.text import TextMatcher
from skill_evals.core.check import Outcome, Question
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import dumps


@dataclass(frozen=True)
class RubricCriterion(TextMatcher):
    """Matches a value against one weighted criterion of a rubric, and gives a score.

    `question` is a template: the value is filled in as its candidate.
    """

    question: Question
    weight: float
    asks_the_judge = True

    def describe(self) -> str:
        criterion, scale = show(self.question.criterion), self.question.scale
        if not scale:
            return f"an answer that meets {criterion}"
        return f"at least {self.question.pass_at} of {scale[-1][0]} on {criterion}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        if isinstance(subject.value, str) and says_nothing(subject.value):
            return self.holds_if(False, subject, "the answer is empty")
        question = replace(self.question, name=subject.name, candidate=dumps(subject.value))
        [outcome] = as_ruled(self, subject, question)
        ruling = subject.rulings.get(question)
        score = question.score(ruling) if ruling else None
        return [replace(outcome, weight=self.weight, score=score)]
