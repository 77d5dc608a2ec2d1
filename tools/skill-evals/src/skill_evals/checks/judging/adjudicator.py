"""Gets rulings on what code cannot decide: from the judge, by vote, and from people's labels."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from skill_evals.checks.judging.labels import Labels
from skill_evals.checks.judging.prompt import JudgePrompt, UnusableVerdictError
from skill_evals.core.case import Case
from skill_evals.core.check import Question, Ruling
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import show
from skill_evals.core.hashing import sha256
from skill_evals.core.model import Prompt, Request, Role
from skill_evals.core.records import stored_form
from skill_evals.core.reply import Reply

Ask = Callable[[Request], Awaitable[Reply]]
RunChecker = Callable[[Case, Reply, str], Awaitable[Ruling]]
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_ATTEMPTS = 2


class CheckerError(ModelError):
    """A checker command gave no verdict."""


class StructuredPrompt(Protocol[T_co]):
    """A prompt whose reply must take a strict form."""

    def prompt(self, complaint: str = "") -> Prompt: ...

    def read(self, reply: Reply) -> T_co:
        """Or raise an UnusableVerdictError."""


async def ask_structured(ask: Ask, inquiry: StructuredPrompt[T], request: Request) -> T:
    """A reply that cannot be used is asked for once more, and is then a ModelError."""

    def is_usable(reply: Reply) -> bool:
        try:
            inquiry.read(reply)
        except UnusableVerdictError:
            return False
        return True

    complaint = said = ""
    for attempt in range(1, _ATTEMPTS + 1):
        request = replace(request, prompt=inquiry.prompt(complaint), attempt=attempt)
        if attempt == _ATTEMPTS:  # Once recorded, a second failure would be there for good.
            request = replace(request, worth_keeping=is_usable)
        reply = await ask(request)
        try:
            return inquiry.read(reply)
        except UnusableVerdictError as error:
            complaint, said = str(error), show(reply.text.strip(), 120)
    what = "verdict" if request.role is Role.JUDGE else "reply"
    raise ModelError(f"no usable {what} in {_ATTEMPTS} tries: {complaint}; it said {said}")


@dataclass(frozen=True)
class Adjudicator:
    ask_judge: Ask | None = None
    votes: int = 1
    labels: Labels = field(default_factory=Labels)
    run_checker: RunChecker | None = None

    async def rule(
        self, case: Case, reply: Reply, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        """A label settles only what would otherwise be MANUAL. It never overrules a judge."""
        rulings = await self._by_checkers(case, reply, questions)
        if not all(ruling.holds for ruling in rulings.values()):
            return rulings
        questions = [question for question in questions if not question.command]
        for question in questions:
            if label := self.labels.find(case.user_prompt, sha256(reply.text), question):
                rulings[question] = label.ruling(question)
        if self.ask_judge and (for_the_judge := [q for q in questions if not q.for_a_person]):
            hearing = JudgePrompt(case.user_prompt, _all_it_wrote(reply), for_the_judge)
            request = Request(case.id, hearing.prompt(), hearing.output_schema, Role.JUDGE)
            ballots = [
                await ask_structured(self.ask_judge, hearing, replace(request, vote=vote))
                for vote in range(1, self.votes + 1)
            ]
            for question in for_the_judge:
                ruling = _count([ballot[question] for ballot in ballots])
                other = rulings.get(question, ruling)
                disputed_by = other.by if other.holds != ruling.holds else None
                rulings[question] = replace(ruling, disputed_by=disputed_by)
        return rulings

    async def _by_checkers(
        self, case: Case, reply: Reply, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        if self.run_checker is None:
            return {}
        try:
            return {
                q: await self.run_checker(case, reply, q.command) for q in questions if q.command
            }
        except ModelError as error:
            raise CheckerError(str(error)) from None


def _all_it_wrote(reply: Reply) -> str:
    """The token comes from this, so that a verdict cannot be planted in a file either."""
    return reply.text + (json.dumps(reply.work, default=stored_form) if reply.work else "")


def _count(votes: Sequence[Ruling]) -> Ruling:
    """The median. Of two middle votes the lower counts, so a tie never passes."""
    if len(votes) == 1:
        return votes[0]
    middle = sorted(votes, key=lambda vote: vote.value)[(len(votes) - 1) // 2]
    return replace(middle, votes=tuple(vote.value for vote in votes))
