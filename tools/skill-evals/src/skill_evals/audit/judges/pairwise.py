"""Asks a judge which of two arms gave the better reply to each case."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.analysis.comparison import Comparison
from skill_evals.analysis.holdout import HIDDEN
from skill_evals.analysis.pairing import Pair
from skill_evals.analysis.preference import CasePreference, Choice, Preference
from skill_evals.checks.judging.pairwise import PairwisePrompt
from skill_evals.checks.judging.structured import ask_structured
from skill_evals.checks.scan import UnusableReplyError, scan
from skill_evals.core.case import HOLDOUT, Case, CaseInput
from skill_evals.core.check import Answer, Check, Outcome, Question, Status
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Request, Role
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.evaluate import evaluate
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import prepare
from skill_evals.runlog.run import Result, Run, Trial
from skill_evals.solvers.base import Solver, TrialContext

_WINNERS = {("A", "B"): Choice.FIRST, ("B", "A"): Choice.SECOND}


@dataclass(frozen=True)
class PairwiseJudge(Solver):
    """Shows the judge each pair's replies in both orders. Only the first repeat is judged."""

    pairs: Mapping[str, Pair]

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        trials = (self.pairs[case.id].first[0], self.pairs[case.id].second[0])
        first, second = map(_said, trials)
        if first is None or second is None or trial.ask_judge is None:
            raise ModelError("an arm has no reply")
        answers = [("tie", "the replies are the same")] * 2
        if first != second:
            criteria = sorted({_standard(j.question) for t in trials for j in t.grade.judgments})
            for order, (a, b) in enumerate([(first, second), (second, first)]):
                prompt = PairwisePrompt(case.prompt.user, criteria, a, b)
                request = Request(case.id, prompt.prompt(), prompt.output_schema, Role.JUDGE)
                older = prompt.older_form
                answers[order] = await ask_structured(trial.ask_judge, prompt, request, older)
        return Transcript(json.dumps({"answers": answers}))


@dataclass(frozen=True)
class _SameInBothOrders(Check):
    fields: frozenset[str] = frozenset({"answers"})
    judged: bool = True

    def apply(self, answer: Answer) -> list[Outcome]:
        (ahead, reason), (behind, _) = (answer.value or {})["answers"]
        choice = _WINNERS.get((ahead, behind), Choice.TIE)
        agrees = choice is not Choice.TIE or ahead == behind == "tie"
        status = Status.HELD if agrees else Status.FAILED
        return [Outcome("preference", status, actual=choice, note=reason)]


async def preference(
    comparison: Comparison, options: RunOptions, pool: ModelPool, show_holdout: bool
) -> Preference:
    pairs, cases = {pair.id: pair for pair in comparison.pairs}, []
    for logged in (comparison.second.results[case_id].case for case_id in pairs):
        given = CaseInput(user_prompt=logged.user)
        cases.append(
            Case(logged.id, Path(), given, checks=(_SameInBothOrders(),), tags=logged.tags)
        )
    prepared = prepare(replace(options, cases=cases, solver=("preference", PairwiseJudge(pairs))))
    run = await evaluate(prepared, pool=pool)
    choices = [_choice(result, run, show_holdout) for result in run.results()]
    judge = run.header.judge
    assert judge is not None
    own = any(judge.is_like(arm.arm.model) for arm in (comparison.first, comparison.second))
    return Preference(judge.name, choices, own, any(result.replayed for result in run.results()))


def _choice(result: Result, run: Run, show_holdout: bool) -> CasePreference:
    outcome = result.trials[0].grade.outcomes[0]
    reason = outcome.note if result.finished else run.cut_short or ""
    if HOLDOUT in result.case.tags and not show_holdout:
        reason = HIDDEN
    choice = Choice(outcome.actual or Choice.ERROR)
    return CasePreference(result.case.id, choice, reason, result.verdict is Verdict.FAIL)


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
