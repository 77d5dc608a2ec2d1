"""The judged checks of a run, and a sample of them for a person to label."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from skill_evals.checks.judging.labels import Label, Labels, label_key
from skill_evals.core.case import HOLDOUT
from skill_evals.core.check import Question, Ruling
from skill_evals.core.hashing import sha256
from skill_evals.runlog.run import Run


@dataclass(frozen=True)
class JudgedCheck:
    """A question for the judge about one reply in a run.

    `ruling` is None unless the judge ruled on it.
    """

    case_id: str
    input: str
    reply_sha256: str
    question: Question
    ruling: Ruling | None
    holdout: bool

    @property
    def key(self) -> str:
        return label_key(self.input, self.reply_sha256, self.question)

    def labelled(self, value: bool | int, by: str, reason: str) -> Label:
        return Label(value, by, self.case_id, self.input, self.question, self.reply_sha256, reason)


def judged_checks(run: Run) -> list[JudgedCheck]:
    """The run's judged checks. Identical replies from repeats or arms give only one."""
    found: dict[str, JudgedCheck] = {}
    for result in run.results():
        case, holdout = result.case, HOLDOUT in result.case.tags
        for trial in result.trials:
            if trial.reply is None:
                continue
            reply = sha256(trial.reply.text)
            for each in trial.grade.judgments:
                ruling = each.ruling if each.ruling and each.ruling.is_the_judges else None
                check = JudgedCheck(case.id, case.user, reply, each.question, ruling, holdout)
                found.setdefault(check.key, check)
    return list(found.values())


def draw(checks: Sequence[JudgedCheck], labels: Labels, size: int) -> list[JudgedCheck]:
    """Sample unlabelled checks evenly from passes, fails and open ones, as fails may be rare."""
    shuffled = [check for check in checks if check.key not in labels.by_key]
    random.shuffle(shuffled)
    kinds = [
        [check for check in shuffled if (check.ruling and check.ruling.holds) is verdict]
        for verdict in (True, False, None)
    ]
    sample = [check for check in chain.from_iterable(zip_longest(*kinds)) if check][:size]
    random.shuffle(sample)  # Or the order would give the judge's verdict away.
    return sample
