"""The checks of a task that are about its answer as a whole."""

from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.logic import Not
from skill_evals.core.check import Answer, Check, Outcome, Question, Status
from skill_evals.core.formatting import listed, shorten, show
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
    forbids: bool = False

    @property
    def judged(self) -> bool:
        return not (self.question.for_a_person or self.question.command)

    @property
    def is_always_a_guard(self) -> bool:
        return self.forbids

    def apply(self, answer: Answer) -> list[Outcome]:
        shown = answer.text if self.question.command else _evidence(answer)
        question = replace(self.question, candidate=dumps(shown), on_the_whole=True)
        if question.reference:
            question = replace(question, older=replace(question, reference=None))
        return [Outcome.of_question(question, answer.rulings.get(question))]


@dataclass(frozen=True)
class TextAssertion(Check):
    """Looks for a phrase or a pattern in the final text and in the files that were written."""

    name: str
    sought: Matcher
    wanted: bool

    def apply(self, answer: Answer) -> list[Outcome]:
        files = answer.transcript.work.files if answer.transcript.work else {}
        texts, unread = [answer.text], []
        for name, file in files.items():
            # Even in another encoding, a phrase that is found is there.
            texts.append(file.readable or (file.data or b"").decode(errors="replace"))
            if file.readable is None or "\0" in file.readable:
                unread.append(name)
        matcher = self.sought if self.wanted else Not(self.sought)
        subject = Subject(self.name, "\n\n".join(filter(None, texts)), {})
        [outcome] = matcher.match(subject)
        is_found = (outcome.status is Status.HELD) == self.wanted
        if unread and not is_found:
            note = f"{listed(unread)} cannot be searched: too large to keep, or not UTF-8 text"
            return [Outcome(self.name, Status.ERROR, matcher.describe(), note=note)]
        if not subject.value.strip():
            return [
                Outcome(self.name, Status.FAILED, matcher.describe(), note="the answer has no text")
            ]
        return [outcome]


@dataclass(frozen=True)
class Inapplicable(Check):
    """A check that the suite states and we cannot apply. It keeps its case from passing."""

    name: str
    why: str

    def apply(self, answer: Answer) -> list[Outcome]:
        return [Outcome(self.name, Status.ERROR, note=self.why)]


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
