"""The texts whose rules can be taken out: a step's section, or a skill's whole body."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from skill_evals.audit.suite import Suite
from skill_evals.core.case import HOLDOUT, Case
from skill_evals.suites.project import project_root
from skill_evals.suites.skills import EditedSkill, InstallableSkill


@dataclass(frozen=True)
class RuleSet:
    """A text, where it stands, and the cases that test it. With `skill`, it is a body."""

    id: str
    path: Path
    first_line: int
    text: str
    cases: Sequence[Case]
    skill: InstallableSkill | None = None

    def with_text(self, case: Case, text: str) -> Case:
        if self.skill is None:
            return case.with_skill_text(text)
        # An agent reads the installed file, and not the case's prompt.
        above = self.skill.document.lines[: self.first_line - 1]
        return case.with_skill(EditedSkill.of(self.skill, "\n".join([*above, text, ""])))


def rule_sets(suites: Sequence[Suite], files: Sequence[Sequence[Case]]) -> list[RuleSet]:
    """Holdout cases are left out, as are those in which no model reads the body."""
    found = [*map(_of_a_step, suites), *_of_whole_skills(files)]
    return [each for each in found if each.cases]


def _of_a_step(suite: Suite) -> RuleSet:
    source, cases = suite.step.source, [c for c in suite.cases if HOLDOUT not in c.tags]
    path, line = (source.path, source.line) if source else (suite.folder, 1)
    return RuleSet(suite.id, path, line, suite.step.skill_text, cases)


def _of_whole_skills(files: Sequence[Sequence[Case]]) -> Iterator[RuleSet]:
    by_skill = defaultdict(list)
    for case in chain(*files):
        reads_the_body = case.input.calls_a_model and case.input.should_trigger is None
        if case.input.source and reads_the_body and HOLDOUT not in case.tags:
            by_skill[case.input.source.path].append(case)
    for path, cases in by_skill.items():
        skill = InstallableSkill(path, project_root(path.parent))
        start = skill.document.span(None).start
        text = "\n".join(skill.document.lines[start:]).rstrip()
        yield RuleSet(skill.name, path, start + 1, text, cases, skill)
