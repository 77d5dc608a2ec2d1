"""Gets rulings on what code cannot decide: from the judge, by vote, and from people's labels."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from skill_evals.checks.judging.labels import Labels
from skill_evals.checks.judging.prompt import JudgePrompt
from skill_evals.checks.judging.structured import ask_structured
from skill_evals.core.case import Case
from skill_evals.core.check import Question, Ruling
from skill_evals.core.errors import ModelError
from skill_evals.core.hashing import sha256
from skill_evals.core.model import Ask, Request, Role
from skill_evals.core.records import stored_form
from skill_evals.core.transcript import Transcript

RunChecker = Callable[[Case, Transcript, str], Awaitable[Ruling]]


class CheckerError(ModelError):
    """A checker command gave no verdict."""


@dataclass(frozen=True)
class Adjudicator:
    """Gets rulings on open questions from checkers, from labels and from the judge."""

    ask_judge: Ask | None = None
    votes: int = 1
    labels: Labels = field(default_factory=Labels)
    run_checker: RunChecker | None = None

    async def rule(
        self, case: Case, transcript: Transcript, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        """A label settles only what would otherwise be MANUAL. It never overrules a judge."""
        rulings = await self._by_checkers(case, transcript, questions)
        if not all(ruling.holds for ruling in rulings.values()):
            return rulings
        questions = [question for question in questions if not question.command]
        for question in questions:
            if label := self.labels.find(case.input.user_prompt, sha256(transcript.text), question):
                rulings[question] = label.ruling(question)
        if self.ask_judge and (for_the_judge := [q for q in questions if not q.for_a_person]):
            prompt = JudgePrompt(case.input.user_prompt, _all_it_wrote(transcript), for_the_judge)
            request = Request(case.id, prompt.prompt(), prompt.output_schema, Role.JUDGE)
            ballots = [
                await ask_structured(self.ask_judge, prompt, replace(request, vote=vote))
                for vote in range(1, self.votes + 1)
            ]
            for question in for_the_judge:
                ruling = _count([ballot[question] for ballot in ballots])
                other = rulings.get(question, ruling)
                disputed_by = other.by if other.holds != ruling.holds else None
                rulings[question] = replace(ruling, disputed_by=disputed_by)
        return rulings

    async def _by_checkers(
        self, case: Case, transcript: Transcript, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        if self.run_checker is None:
            return {}
        try:
            return {
                q: await self.run_checker(case, transcript, q.command)
                for q in questions
                if q.command
            }
        except ModelError as error:
            raise CheckerError(str(error)) from None


def _all_it_wrote(transcript: Transcript) -> str:
    """The token comes from this, so that a verdict cannot be planted in a file either."""
    work = transcript.work
    return transcript.text + (json.dumps(work, default=stored_form) if work else "")


def _count(votes: Sequence[Ruling]) -> Ruling:
    """The median. Of two middle votes the lower counts, so a tie never passes."""
    if len(votes) == 1:
        return votes[0]
    middle = sorted(votes, key=lambda vote: vote.value)[(len(votes) - 1) // 2]
    return replace(middle, votes=tuple(vote.value for vote in votes))
