"""One rule taken out of one step, and what the cases said of that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from skill_evals.audit.ablation.rule_sets import RuleSet
from skill_evals.core.case import Case
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import RunTrial, arm_name
from skill_evals.runlog.events import TrialKey
from skill_evals.skill.markdown import Instruction, Markdown


class Guard(StrEnum):
    """Whether some case fails once a rule is taken out."""

    GUARDED = "guarded"
    UNGUARDED = "unguarded"
    UNDECIDED = "undecided"


@dataclass
class Removal:
    """One rule of a step, and what happened when the cases ran without it."""

    step: "StepRules"
    rule: Instruction
    status: Guard = Guard.UNDECIDED
    why: str = "the run stopped before it was tried"

    @property
    def line(self) -> int:
        return self.step.first_line + self.rule.lines.start

    @property
    def text(self) -> str:
        return "\n".join(self.step.lines[index] for index in self.rule.own_lines).strip()

    @property
    def skill_version(self) -> str:
        return f"without line {self.line}"

    async def try_cases(self, model: str, run_trial: RunTrial) -> None:
        """Stops at the first case that needs the rule. A failure counts once it has come twice."""
        kept = (text for at, text in enumerate(self.step.lines) if at not in self.rule.lines)
        skill_text, doubt = "\n".join(kept).strip(), ""
        for case in sorted(self.step.steady, key=self._words_shared_with, reverse=True):
            without = self.step.suite.with_text(case, skill_text)
            name, arm = case.id.rpartition("/")[2], arm_name(model, self.skill_version)
            grade = await run_trial(TrialKey(case.id, arm, 1), without)
            if grade.verdict is Verdict.FAIL:
                grade = await run_trial(TrialKey(case.id, arm, 2), without)
                if grade.verdict is Verdict.FAIL:
                    self.status = Guard.GUARDED
                    self.why = f"{name} fails without it: {grade.reasons[0]}"
                    return
                doubt = f"{name} failed without it, but only once in two tries"
            if grade.verdict is not Verdict.PASS:
                doubt = f"{name} got no verdict without it: {grade.reasons[0]}"
        if doubt or not self.step.steady:
            self.why = doubt or "no case passes steadily with the whole skill"
        else:
            self.status, self.why = Guard.UNGUARDED, "every steady case passes without it"

    def _words_shared_with(self, case: Case) -> int:
        """A case about the same things is the likeliest to fail, so trying it first saves calls."""
        return len(
            _words(self.text) & _words(f"{case.id} {case.expected} {case.input.user_prompt}")
        )


@dataclass
class StepRules:
    """A step's rules, and its `steady` cases: those that always pass with the whole skill."""

    suite: RuleSet
    steady: Sequence[Case] = field(default_factory=list)

    @cached_property
    def lines(self) -> list[str]:
        return self.suite.text.split("\n")

    @property
    def first_line(self) -> int:
        return self.suite.first_line

    @cached_property
    def removals(self) -> list[Removal]:
        return [Removal(self, rule) for rule in Markdown(self.suite.text).instructions]

    def blocks(self) -> Iterator[tuple[int, list[str], Removal | None]]:
        """The step's whole text in order: a first line's number, lines, and the rule they are."""
        position = 0
        for removal in self.removals:
            own = removal.rule.own_lines
            if own.start > position:
                yield self.first_line + position, self.lines[position : own.start], None
            yield removal.line, self.lines[own.start : own.stop], removal
            position = own.stop
        if self.lines[position:]:
            yield self.first_line + position, self.lines[position:], None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
