"""Puts labelled pairs to a judge, each as a case with that one check."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.checks.judging.labels import Label
from skill_evals.core.case import Case
from skill_evals.core.check import Answer, Outcome, Question, Status
from skill_evals.core.reply import Reply
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.providers import Sources
from skill_evals.engine.session import Session
from skill_evals.engine.settings import ExecutionOptions
from skill_evals.models.config import ModelConfig
from skill_evals.runlog.events import RunSettings

STARTER_SET = Path(__file__).parent / "starter.jsonl"


@dataclass(frozen=True)
class _Asked:
    question: Question
    fields: frozenset[str] = frozenset()
    judged: bool = True

    def apply(self, answer: Answer) -> list[Outcome]:
        if ruling := answer.rulings.get(self.question):
            status = Status.HELD if ruling.holds else Status.FAILED
            return [Outcome(self.question.name, status, note=str(ruling))]
        return [Outcome(self.question.name, Status.PENDING, questions=(self.question,))]


def screening(
    labels: Sequence[Label],
    judge: ModelConfig,
    votes: int,
    pace: ExecutionOptions,
    sources: Sources,
) -> Session:
    """Its run has one case for each label, in order."""
    cases = [
        Case(f"pairs/{number}", Path(), user_prompt=label.input, checks=(_Asked(label.question),))
        for number, label in enumerate(labels, 1)
    ]
    arm = Arm("pairs", ModelConfig("pairs", "labels:pairs"), cases)
    plan = Plan([arm], judge, RunSettings(votes=votes), replay=sources.replay)
    session = Session(plan, pace, sources)
    # As one JSON string, a candidate meets none of the rules on a whole reply.
    replies = (Reply(json.dumps(label.question.candidate)) for label in labels)
    session.trials = [replace(t, reply=r) for t, r in zip(session.trials, replies, strict=True)]
    return session
