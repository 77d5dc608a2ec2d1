"""Today's cases with the skill as it was at a git revision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import read_text
from skill_evals.skill.document import HeadingError
from skill_evals.suites.case_differences import file_names
from skill_evals.suites.project import is_inside
from skill_evals.suites.readers.fixtures.step import StepReader
from skill_evals.suites.revision import Revision, repository_for
from skill_evals.suites.skills import InstallableSkill


def with_skill_at(ref: str, cases: Sequence[Case]) -> list[Case]:
    """A case whose part of the skill did not exist then has that as a problem."""
    sources = [c.input.source for c in cases if not (c.skip or c.problems)]
    paths = dict.fromkeys(source.path for source in sources if source)
    then = list(cases)
    for repository in dict.fromkeys(map(repository_for, paths)):
        with Revision(repository, repository.commit(ref)).copy(file_names(cases)) as root:
            past = _OldSkills(repository.root, root, ref)
            then = [past.case(case) for case in then]
    return then


@dataclass
class _OldSkills:
    root_now: Path
    root_then: Path
    ref: str
    _skills: dict[Path, InstallableSkill] = field(default_factory=dict)
    _steps: StepReader = field(default_factory=StepReader)

    def case(self, case: Case) -> Case:
        source = case.input.source
        if case.skip or case.problems or not source or self.root_now not in source.path.parents:
            return case
        path = self._then(source.path)
        with suppress(InputError, HeadingError):
            if source.is_skill:
                skill = self._skills.setdefault(path, InstallableSkill(path, self.root_then))
                return case.with_skill(skill)
            if is_inside(path, self.root_then):
                return self._with_text(case, read_text(path), source.path)
        # The file or the heading has been renamed since, so ask the step as it then was.
        text = self._steps.read(self._then(case.path.parent)).skill_text if case.origin else ""
        return self._with_text(case, text, source.path)

    def _then(self, path: Path) -> Path:
        return self.root_then / path.relative_to(self.root_now)

    def _with_text(self, case: Case, text: str, skill_file: Path) -> Case:
        if text:
            return case.with_skill_text(text)
        cause = f"tests a part of {display_path(skill_file)} that is not there at {self.ref}."
        advice = f"Leave this step out, or give {option('keep-going')}."
        return replace(case, problems=(Problem(case.path.parent, f"{cause} {advice}"),))
