"""The checks of a task that are about its answer as a whole."""

from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.core.check import Answer, Check, Outcome, Question, Status
from skill_evals.core.formatting import shorten, show
from skill_evals.core.jsontext import dumps
from skill_evals.core.work import File

_LONGEST_FILE = 20_000
_LONGEST_CALL = 500
_ALL_FILES = 200_000


@dataclass(frozen=True)
class JudgedAssertion(Check):
    """A statement about a task's result, decided by the judge, a person or a checker command.

    `question` is a template: the result is filled in as its candidate.
    """

    question: Question

    @property
    def judged(self) -> bool:
        return not (self.question.for_a_person or self.question.command)

    def apply(self, answer: Answer) -> list[Outcome]:
        candidate = "null" if self.question.command else dumps(_evidence(answer))
        question = replace(self.question, candidate=candidate, on_the_whole=True)
        return [Outcome.of_question(question, answer.rulings.get(question))]


@dataclass(frozen=True)
class TextAssertion(Check):
    """Looks for a phrase or a pattern in the final text and in the files that were written."""

    name: str
    matcher: Matcher

    def apply(self, answer: Answer) -> list[Outcome]:
        files = answer.transcript.work.files.values() if answer.transcript.work else ()
        text = "\n\n".join(filter(None, (answer.text, *(file.readable for file in files))))
        if not text.strip():
            return [Outcome(self.name, Status.FAILED, note="the answer has no text")]
        return self.matcher.match(Subject(self.name, text, {}))


def _evidence(answer: Answer) -> Any:
    if (work := answer.transcript.work) is None:
        return answer.text
    room = min(_LONGEST_FILE, max(200, _ALL_FILES // max(len(work.files), 1)))
    calls = work.calls and [f"{c.name} {show(c.input, _LONGEST_CALL)}" for c in work.calls]
    return {
        "final_text": answer.text,
        "files_written": {name: _shown(file, room) for name, file in work.files.items()},
        "files_deleted": work.deleted,
        "tool_calls": "unknown" if calls is None else calls,
    }


def _shown(file: File, room: int) -> str:
    if file.readable is None:
        return "(a link)" if file.is_link else f"({file.size:,} bytes, not shown)"
    return file.readable if len(file.readable) <= room else f"{shorten(file.readable, room)} (cut)"
