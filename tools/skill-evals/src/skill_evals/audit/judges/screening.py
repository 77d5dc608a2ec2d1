"""Sets a judge against labels: from a run's log, or by putting labelled pairs to it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.audit.judges.calibration import Calibration, LabelledRuling
from skill_evals.audit.judges.sampling import judged_checks
from skill_evals.checks.judging.labels import Label, Labels, read_labels
from skill_evals.core.case import Case, CaseInput
from skill_evals.core.check import Answer, Check, Outcome, Question
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.reply import Reply
from skill_evals.engine.options import RunOptions
from skill_evals.runlog.run import Run
from skill_evals.solvers.base import GivenReplies

STARTER_SET = Path(__file__).parent / "starter.jsonl"


@dataclass(frozen=True)
class _AskTheJudge(Check):
    question: Question
    judged: bool = True

    def apply(self, answer: Answer) -> list[Outcome]:
        return [Outcome.of_question(self.question, answer.rulings.get(self.question))]


def screening_options(labels: Sequence[Label], options: RunOptions) -> RunOptions:
    """A run with one case for each label, in order."""
    cases, replies = [], {}
    for number, label in enumerate(labels, 1):
        given, checks = CaseInput(user_prompt=label.input), (_AskTheJudge(label.question),)
        cases.append(Case(f"pairs/{number}", Path(), given, checks=checks))
        # As one JSON string, a candidate meets none of the rules on a whole reply.
        replies[cases[-1].id] = Reply(json.dumps(label.question.candidate))
    return replace(options, cases=cases, solver=("pairs", GivenReplies(replies)))


def calibration_by_asking(labels: Sequence[Label], screened: Run, run: Run | None) -> Calibration:
    """With a `run` of the same judge, it also corrects that run's pass rate."""
    rulings = []
    for label, result in zip(labels, screened.results(), strict=True):
        grade = result.trials[0].grade
        ruling = next((each.ruling for each in grade.judgments), None)
        rulings.append(LabelledRuling(label, ruling, "; ".join(grade.reasons)))
    judge = screened.header.judge.name if screened.header.judge else ""
    return Calibration(judge, rulings, _passes_and_fails(run) if run else None)


def calibration_from_log(run: Run, path: Path, show_holdout: bool) -> Calibration:
    if run.header.judge is None:
        raise SkillEvalError("that run had no judge. To screen one, name it with --judge.")
    labels = read_labels(path) if path.exists() else Labels()
    rulings = [
        LabelledRuling(labels.by_key[c.key], c.ruling, holdout=c.holdout and not show_holdout)
        for c in judged_checks(run)
        if c.ruling and c.key in labels.by_key
    ]
    if not rulings:
        cause = "has no label for a check that this run's judge ruled on."
        raise InputError.at(path, f"{cause} Give some with `skill-eval label`.")
    judge = run.header.judge.name
    return Calibration(judge, rulings, _passes_and_fails(run), drawn_by_verdict=True)


def _passes_and_fails(run: Run) -> tuple[int, int]:
    holds = [check.ruling.holds for check in judged_checks(run) if check.ruling]
    return holds.count(True), holds.count(False)
