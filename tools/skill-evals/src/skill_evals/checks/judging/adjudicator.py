"""Gets rulings on what code cannot decide: from the judge, by vote, and from people's labels."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high, median_low

from skill_evals.checks.guards import IDLE, why_no_attempt
from skill_evals.checks.judging.labels import Labels
from skill_evals.checks.judging.prompt import JudgePrompt
from skill_evals.checks.judging.structured import ask_structured
from skill_evals.checks.scan import without_reasoning
from skill_evals.core.case import Case
from skill_evals.core.check import Answer, Question, Ruling
from skill_evals.core.errors import ModelError
from skill_evals.core.hashing import sha256
from skill_evals.core.jsontext import dumps
from skill_evals.core.model import Ask, Request, Role
from skill_evals.core.records import stored_form
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput

THE_CHECKER = "checker"
_FIRST_REPLY = "first reply of its own, which could not be used"
RunChecker = Callable[[Case, Transcript, Question], Awaitable[Ruling]]


class CheckerError(ModelError):
    """A checker command gave no verdict."""


@dataclass(frozen=True)
class Adjudicator:
    """Gets rulings on open questions from checkers, from labels and from the judge.

    With `on_settled`, voting ends once the rest cannot change a ruling. It gets their number.
    """

    ask_judge: Ask | None = None
    votes: int = 1
    labels: Labels = field(default_factory=Labels)
    run_checker: RunChecker | None = None
    labelled_as: tuple[str, str] | None = None  # For one turn: the input and reply of its case.
    on_settled: Callable[[Request, int], None] | None = None

    async def rule(
        self, case: Case, transcript: Transcript, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        """A label settles only what would otherwise be MANUAL. It never overrules a judge."""
        rulings = {}
        questions = [question for question in questions if not question.command]
        for question in questions:
            if ruling := self._by_label(case, transcript, question):
                rulings[question] = ruling
        if self.ask_judge and (for_the_judge := [q for q in questions if not q.for_a_person]):
            prompt = JudgePrompt(case.input.user_prompt, _all_it_wrote(transcript), for_the_judge)
            ballots = await self._ballots(self.ask_judge, case, prompt)
            for question in for_the_judge:
                ruling = _count([ballot[question] for ballot in ballots], self.votes)
                other = rulings.get(question, ruling)
                if other.holds != ruling.holds:
                    ruling = replace(ruling, disputed_by=other.by)
                rulings[question] = ruling
        return rulings

    async def _ballots(
        self, ask: Ask, case: Case, prompt: JudgePrompt
    ) -> list[dict[Question, Ruling]]:
        request = Request(case.id, prompt.prompt(), prompt.output_schema, Role.JUDGE)
        ballots = []
        for vote in range(1, self.votes + 1):
            asked = replace(request, vote=vote)
            ballots.append(await _ballot(ask, prompt, asked))
            left = self.votes - vote
            if self.on_settled and all(_is_settled(q, ballots, left) for q in prompt.questions):
                self.on_settled(request, left)
                break
        return ballots

    def _by_label(self, case: Case, transcript: Transcript, question: Question) -> Ruling | None:
        given, reply = self.labelled_as or (case.input.user_prompt, transcript.text)
        for form in filter(None, (question, question.older)):
            if label := self.labels.find(given, sha256(reply), form):
                is_a_tie = label.key in self.labels.disputed and not question.scale
                ruling = label.ruling(question)
                return replace(ruling, predates=form is not question, is_a_tie=is_a_tie)
        return None

    async def run_checkers(
        self, case: Case, transcript: Transcript, questions: Sequence[Question]
    ) -> dict[Question, Ruling]:
        """A checker that also passes an idle agent gets a second ruling, which shows that."""
        rulings: dict[Question, Ruling] = {}
        if self.run_checker is None:
            return rulings
        answer = Answer(transcript, without_reasoning(transcript.text), None)
        work = transcript.work
        idle = replace(IDLE, work=AgentOutput(calls=(), before=work and work.before))
        wrote_nothing = work is not None and not (work.files or work.deleted)
        may_be_idle = case.input.calls_a_model and (wrote_nothing or why_no_attempt(case, answer))
        try:
            for question in questions:
                if question.command:
                    said = replace(transcript, text=answer.text)
                    rulings[question] = await self.run_checker(case, said, question)
                if question.command and may_be_idle:
                    when_idle = replace(question, candidate=dumps(IDLE.text))
                    rulings[when_idle] = await self.run_checker(case, idle, question)
        except ModelError as error:
            raise CheckerError(str(error)) from None
        return rulings


async def _ballot(ask: Ask, prompt: JudgePrompt, request: Request) -> dict[Question, Ruling]:
    """One vote. If the judge had to be asked again and changed its mind, the ruling says so."""
    replies: list[Reply] = []

    async def ask_and_keep(request: Request) -> Reply:
        replies.append(await ask(request))
        return replies[-1]

    rulings = await ask_structured(ask_and_keep, prompt, request, prompt.older_form)
    if len(replies) == 1:
        return rulings
    for question, value in prompt.said_in_part(replies[0]).items():
        if value != rulings[question].value:
            rulings[question] = replace(rulings[question], disputed_by=_FIRST_REPLY)
    return rulings


def _all_it_wrote(transcript: Transcript) -> str:
    """The token comes from this, so that a verdict cannot be planted in a file either."""
    work = transcript.work
    return transcript.text + (json.dumps(work, default=stored_form) if work else "")


def _is_settled(question: Question, ballots: Sequence[dict[Question, Ruling]], left: int) -> bool:
    """Whether the median is the same whatever the rest say. A score needs the level itself."""
    cast = [ballot[question].value for ballot in ballots]
    possible = [level for level, _ in question.scale] or [False, True]
    # A tie is not a plain no, as it fails a negated check too.
    medians = (median_low,) if question.scale else (median_low, median_high)
    return all(len({median(cast + [v] * left) for v in possible}) == 1 for median in medians)


def _count(votes: Sequence[Ruling], planned: int) -> Ruling:
    """The median of the planned votes. Of two middle votes the lower counts, so no tie passes."""
    if planned == 1:
        return votes[0]
    middle = sorted(votes, key=lambda vote: vote.value)[(planned - 1) // 2]
    is_a_tie = middle.level is None and 2 * sum(vote.holds for vote in votes) == planned
    return replace(middle, votes=tuple(vote.value for vote in votes), is_a_tie=is_a_tie)
