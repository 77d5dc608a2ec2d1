"""Asks a judge which of two arms gave the better reply to each case."""

import asyncio
from dataclasses import dataclass, replace

from skill_evals.analysis.comparison import Comparison
from skill_evals.analysis.holdout import HIDDEN
from skill_evals.analysis.pairing import Pair
from skill_evals.analysis.preference import CasePreference, Choice, Preference
from skill_evals.checks.judging.adjudicator import ask_structured
from skill_evals.checks.judging.pairwise import PairwisePrompt
from skill_evals.checks.scan import UnusableReplyError, scan
from skill_evals.core.case import HOLDOUT
from skill_evals.core.check import Question
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.reply import Reply
from skill_evals.runlog.events import ModelRecord
from skill_evals.runlog.run import Trial


@dataclass
class Referee:
    judge: Model
    record: ModelRecord
    jobs: int
    show_holdout: bool
    _replayed: bool = False
    _stopped: FatalModelError | None = None

    async def preference(self, comparison: Comparison) -> Preference:
        turns = asyncio.Semaphore(self.jobs)

        async def decide(pair: Pair) -> CasePreference:
            case = comparison.second.results[pair.id].case
            async with turns:
                preferred = await self._both_orders(pair, case.user)
            hidden = HOLDOUT in case.tags and not self.show_holdout
            return replace(preferred, reason=HIDDEN) if hidden else preferred

        cases = await asyncio.gather(*map(decide, comparison.pairs))
        own = any(
            self.record.is_like(side.arm.model) for side in (comparison.first, comparison.second)
        )
        return Preference(self.record.name, cases, own, self._replayed)

    async def _both_orders(self, pair: Pair, task_input: str) -> CasePreference:
        """Only the first repeat is judged, since the case is the unit."""
        trials = (pair.first[0], pair.second[0])
        first, second = map(_said, trials)
        if first is None or second is None:
            return CasePreference(pair.id, Choice.ERROR, "an arm has no reply")
        if first == second:
            return CasePreference(pair.id, Choice.TIE, "the replies are the same")
        criteria = sorted(
            {_standard(j.question) for trial in trials for j in trial.grade.judgments}
        )
        try:
            ahead, why = await self._ask_about(
                pair.id, PairwisePrompt(task_input, criteria, first, second)
            )
            behind, _ = await self._ask_about(
                pair.id, PairwisePrompt(task_input, criteria, second, first)
            )
        except ModelError as error:
            return CasePreference(pair.id, Choice.ERROR, str(error))
        winners = {("A", "B"): Choice.FIRST, ("B", "A"): Choice.SECOND}
        if winner := winners.get((ahead, behind)):
            return CasePreference(pair.id, winner, why)
        return CasePreference(
            pair.id, Choice.TIE, why, followed_the_order={ahead, behind} != {"tie"}
        )

    async def _ask_about(self, case_id: str, duel: PairwisePrompt) -> tuple[str, str]:
        request = Request(case_id, duel.prompt(), duel.output_schema, Role.JUDGE, arm="preference")
        return await ask_structured(self._ask, duel, request)

    async def _ask(self, request: Request) -> Reply:
        if self._stopped:
            raise self._stopped
        try:
            reply = await self.judge.ask(request)
        except FatalModelError as error:
            self._stopped = error
            raise
        self._replayed |= reply.replayed
        return reply


def _standard(question: Question) -> str:
    criterion = question.criterion or f"{question.name} agrees with the reference."
    return f"{criterion} The reference: {question.reference}" if question.reference else criterion


def _said(trial: Trial) -> str | None:
    """Without its reasoning, which could give away who wrote it."""
    if trial.reply is None:
        return None
    try:
        return scan(trial.reply.text).said
    except UnusableReplyError:
        return trial.reply.text.strip()
