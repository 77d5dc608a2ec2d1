"""Runs a search and the one test of its winner, and says what that test shows."""

import asyncio
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from skill_evals.analysis.arms import arms_of
from skill_evals.analysis.comparison import Comparison, ComparisonVerdict
from skill_evals.analysis.conditions import condition_notes
from skill_evals.analysis.decision import GateNote
from skill_evals.analysis.holdout import concealed
from skill_evals.core.case import is_critical
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.improve.plan import Plan
from skill_evals.improve.search import Search
from skill_evals.improve.session import WINNER, Progress, Session, unseen
from skill_evals.runlog.run import Run
from skill_evals.suites.selection import Note


class ImprovementVerdict(StrEnum):
    """How the winner compares with the original, on the test cases."""

    BETTER = "better"
    WORSE = "worse"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class SearchRecord:
    """What the search saw. Its figures flatter the winner, which was chosen by them."""

    candidates: int
    refused: int
    ended: str
    original_passed: int
    winner_passed: int


@dataclass(frozen=True)
class Outcome:
    """`winner` and `test` are None if no candidate beat the original, even in the search."""

    plan: Plan
    folder: Path
    calls: int
    earlier_tests: int
    search: SearchRecord
    winner: str | None
    test: Run | None
    lost_in_the_search: tuple[str, ...]

    @cached_property
    def comparison(self) -> Comparison | None:
        """On the test cases alone."""
        if self.test is None:
            return None
        ids = tuple(case.id for case in self.plan.test_cases)
        original, winner = arms_of(
            replace(self.test, header=replace(self.test.header, planned=ids))
        )
        return Comparison(original, winner)

    @cached_property
    def vetoed_by(self) -> list[str]:
        """The critical cases that the winner fails, and those that it may pass less often.

        If it passes fewer twins in all, those that it lost are here too.
        """
        if self.test is None:
            return []
        original, winner = arms_of(self.test)
        gains = {pair.id: pair.least_favourable(1) for pair in Comparison(original, winner).pairs}
        may_veto = {case.id for case in self.plan.final_cases if is_critical(case.tags)}
        if sum(gains.get(case.id, 0) for case in self.plan.twins) < 0:
            may_veto |= {case.id for case in self.plan.twins}
        lost = [case_id for case_id, gain in gains.items() if case_id in may_veto and gain < 0]
        # A case that failed before too may now fail in a worse way.
        failed = (r.case for r in winner.ran if r.verdict is Verdict.FAIL)
        return list(dict.fromkeys([*lost, *(c.id for c in failed if is_critical(c.tags))]))

    @property
    def notes(self) -> list[GateNote]:
        """What the verdict does not rest on, and what the winner's passes do not show."""
        notes = list(self.plan.notes)
        if self.test is None:
            return notes
        if self.lost_in_the_search:
            text = "In the search, the winner failed these cases that the original passed"
            notes.append(GateNote(ExitCode.OK, text, self.lost_in_the_search))
        return [*notes, *condition_notes(arms_of(concealed(self.test))[1].ran)]

    @property
    def why_unfinished(self) -> str | None:
        """Why the test stopped early, or the first ERROR in it."""
        if self.test is None:
            return None
        grades = (trial.grade for result in self.test.results() for trial in result.trials)
        errors = (grade.reasons[0] for grade in grades if grade.verdict is Verdict.ERROR)
        return self.test.cut_short or next(errors, None)

    @property
    def verdict(self) -> ImprovementVerdict:
        comparison = self.comparison
        if comparison is None or comparison.verdict is not ComparisonVerdict.DIFFERS:
            return ImprovementVerdict.INCONCLUSIVE
        if self.test and self.test.cut_short:
            return ImprovementVerdict.INCONCLUSIVE
        if sum(comparison.overall.differences) < 0:
            return ImprovementVerdict.WORSE
        return ImprovementVerdict.INCONCLUSIVE if self.vetoed_by else ImprovementVerdict.BETTER


def improve(plan: Plan, note: Note, progress: Progress = unseen) -> Outcome:
    """Raises a SearchFailedError if a model cannot be asked. A second call goes on from there."""
    with asyncio.Runner() as runner, closing(Session(plan, runner, progress)) as session:
        if session.calls:
            note(f"Resuming a search that has made {count(session.calls, 'call')}.")
        chosen = session.folder / WINNER
        # Once the test has begun, its winner stands, however much the budget is raised.
        search = Search(session, note, only_replays=chosen.exists())
        winner = search.winner()
        test = None
        if chosen.exists() or winner != plan.original:
            winner = session.stored(chosen, lambda: winner)
            note(
                f"Testing the winner against the original on {count(len(plan.test_cases), 'case')}."
            )
            test = session.final_test(winner)
        record = SearchRecord(
            candidates=len(search.refusals),
            refused=sum(map(bool, search.refusals)),
            ended=search.ended,
            original_passed=len(search.passed(plan.original)),
            winner_passed=len(search.passed(winner)),
        )
        kept = winner if test else None
        lost = tuple(
            each for each in search.passed(plan.original) if each not in search.passed(winner)
        )
        return Outcome(
            plan, session.folder, session.calls, session.earlier_tests, record, kept, test, lost
        )
