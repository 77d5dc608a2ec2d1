"""Decides what a search works on, and which cases it must never see. It calls no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.analysis.decision import GateNote
from skill_evals.core.case import HOLDOUT, Case, is_critical
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import listed
from skill_evals.engine.models import resolve_models
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare
from skill_evals.engine.sandbox import require_consent
from skill_evals.improve.cases import cases_for
from skill_evals.improve.parts import Part
from skill_evals.improve.split import PastSearches, split
from skill_evals.models.config import STORED_KINDS, ModelConfig, ModelFunction
from skill_evals.stats.paired import smallest_visible_difference
from skill_evals.suites.project import project_root
from skill_evals.suites.selection import Note
from skill_evals.suites.skills import EditedSkill, InstallableSkill


@dataclass(frozen=True)
class Plan:
    """A search that is ready to start. `options` are those of its runs, less the cases.

    `twins` are the cases on neither side, as a test case has their input.
    """

    skill: InstallableSkill
    part: Part
    search_cases: Sequence[Case]
    test_cases: Sequence[Case]
    twins: Sequence[Case]
    options: RunOptions
    model: ModelConfig
    judge: ModelConfig | None
    votes: int
    proposer: ModelConfig
    max_calls: int
    past: PastSearches
    notes: Sequence[GateNote]  # What the skill's suites have, and the search does not use.

    @property
    def original(self) -> str:
        return self.part.of(self.skill.document)

    @property
    def uses_holdout(self) -> bool:
        return HOLDOUT in self.test_cases[0].tags

    @property
    def repeats(self) -> int:
        """Of the final test. The search asks each case once."""
        return self.options.repeat or 1

    @property
    def final_cases(self) -> list[Case]:
        """The twins, and the critical cases of the search, are run only for their veto."""
        critical = [case for case in self.search_cases if is_critical(case.tags)]
        return [*self.test_cases, *self.twins, *critical]

    @property
    def smallest_gain(self) -> float | None:
        return smallest_visible_difference(len(self.test_cases), self.repeats)

    def version(self, text: str) -> EditedSkill:
        return EditedSkill.of(self.skill, self.part.replaced(self.skill.document, text))

    def least_calls(self, cases: Sequence[Case]) -> int:
        """What one trial of each takes. A tool loop takes more, as a run will show."""
        judged = sum(any(check.judged for check in case.all_checks) for case in cases)
        return sum(len(case.turns) or 1 for case in cases) + judged * self.votes

    @property
    def final_calls(self) -> int:
        return 2 * self.repeats * self.least_calls(self.final_cases)


def plan_search(
    path: Path, options: RunOptions, proposer: str | ModelFunction, part: Part | None, note: Note
) -> Plan:
    """Raises a SkillEvalError for all that can be known to be wrong before a call is paid for."""
    skill = InstallableSkill(path, project_root(path.parent))
    part, cases, notes = cases_for(skill, part, note)
    past = PastSearches.of(skill.name)
    search_cases, test_cases = split(cases, past, note)
    on_a_side = {case.id for case in (*search_cases, *test_cases)}
    options = replace(options, paths=(), always_log=False)
    said = {f"warning: {item}" for each in notes for item in each.items}

    def note_if_new(line: str) -> None:
        if line not in said:
            note(line)

    prepared = prepare(replace(options, cases=cases, repeat=1), note_if_new).plan
    model, judge = prepared.arms[0].model, prepared.judge
    # As a judge is, it is asked with no tools and with none of the limits of the model under test.
    proposing = resolve_models(replace(options, judge=proposer, no_judge=False)).judge
    if not (model and proposing and options.max_calls):
        raise SkillEvalError("a search needs --model, --proposer and --max-calls.")
    require_consent([proposing], options)
    for each in filter(None, (model, judge, proposing)):
        if each.kind in STORED_KINDS:
            raise SkillEvalError(f"{each.name} cannot react to a new text. Name a live model.")
    if not judge and (judged := [c.id for c in cases if any(k.judged for k in c.all_checks)]):
        raise SkillEvalError(f"{listed(judged, 2)} cannot pass without a judge. Give --judge.")
    plan = Plan(
        skill=skill,
        part=part,
        search_cases=search_cases,
        test_cases=test_cases,
        twins=[case for case in cases if case.id not in on_a_side],
        options=options,
        model=model,
        judge=judge,
        votes=prepared.settings.votes,
        proposer=proposing,
        max_calls=options.max_calls,
        past=past,
        notes=notes,
    )
    _require_a_budget(plan)
    return plan


def _require_a_budget(plan: Plan) -> None:
    one_try = plan.least_calls(plan.search_cases)
    if plan.max_calls < (least := 2 * one_try + 1 + plan.final_calls):
        raise SkillEvalError(
            f"--max-calls {plan.max_calls} is too few. The original, one candidate and the final "
            f"test take {least:,} calls. About {least + 9 * (one_try + 1):,} allow ten "
            "candidates."
        )
