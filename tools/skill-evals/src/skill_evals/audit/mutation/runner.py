"""Plays the bad models, and each case's example replies, against a step's real checks."""

from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.audit.mutation.answers import right_answer
from skill_evals.audit.mutation.mutants import Mutant, mutants
from skill_evals.audit.mutation.target import MutantResult, MutationTarget
from skill_evals.audit.suite import Suite
from skill_evals.checks.grading import grade_locally
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.suites.readers.fixtures.examples import Example, read_examples


@dataclass(frozen=True)
class GradedExample:
    """One of a case's example replies, and the grade that the case's checks gave it."""

    example: Example
    grade: Grade

    @property
    def is_open(self) -> bool:
        return self.grade.verdict is Verdict.MANUAL

    @property
    def is_wrong(self) -> bool:
        wanted = Verdict.PASS if self.example.should_pass else Verdict.FAIL
        return not self.is_open and self.grade.verdict is not wanted


@dataclass(frozen=True)
class StepReport:
    """The results of mutation testing on one step, or one file of cases."""

    id: str
    cases: int
    mutants: list[Mutant]
    examples: list[GradedExample]
    is_a_step: bool = True

    def count(self, result: MutantResult) -> int:
        return sum(mutant.result is result for mutant in self.mutants)

    @property
    def rests_on_the_judge(self) -> bool:
        """Whether only a judge could catch some answer that is wrong as a whole."""
        whole = (m for m in self.mutants if m.model != "one-wrong")
        return any(mutant.result is MutantResult.UNDECIDED for mutant in whole)


@dataclass(frozen=True)
class MutationReport:
    """The results of mutation testing on all steps. Its score is the share of mutants caught."""

    steps: Sequence[StepReport]

    def count(self, result: MutantResult) -> int:
        return sum(step.count(result) for step in self.steps)

    @property
    def score(self) -> float:
        return self.count(MutantResult.CAUGHT) / sum(map(self.count, MutantResult))

    @property
    def examples(self) -> list[GradedExample]:
        return [example for step in self.steps for example in step.examples]

    def status(self, min_score: float | None) -> ExitCode:
        missed = self.count(MutantResult.SURVIVED) if min_score is None else self.score < min_score
        if missed or any(example.is_wrong for example in self.examples):
            return ExitCode.FAILED
        open_ = min_score is None and any(step.rests_on_the_judge for step in self.steps)
        return ExitCode.INCOMPLETE if open_ else ExitCode.OK


def play(suite: Suite) -> StepReport:
    targets, graded = [], []
    for case in suite.cases:
        examples = read_examples(case, suite.step.root)
        own = [GradedExample(each, grade_locally(case, Transcript(each.text))) for each in examples]
        sound = [each.example for each in own if not each.is_wrong]
        right = right_answer(suite, case, sound)
        targets.append(MutationTarget(case, suite.claims[case.id], right))
        graded += own
    return StepReport(suite.id, len(targets), list(mutants(suite, targets)), graded)
