"""Today's cases with another version of the skill: none, or that of a git revision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.core.case import Case, CaseKind
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import read_text
from skill_evals.skill.declaration import without_interactive_parts
from skill_evals.skill.document import HeadingError, SkillDocument
from skill_evals.suites.git import Repository
from skill_evals.suites.project import is_inside
from skill_evals.suites.readers.fixtures.step import StepReader
from skill_evals.suites.readers.tasks.triggers import with_description
from skill_evals.suites.skills import InstallableSkill


def without_skill(cases: Sequence[Case]) -> list[Case]:
    return [_with_skill(case, None) for case in cases]


def with_skill_at(ref: str, cases: Sequence[Case]) -> list[Case]:
    """A case whose part of the skill did not exist then has that as a problem."""
    sources = {c.source.path: None for c in cases if c.source and not (c.skip or c.problems)}
    then = list(cases)
    for repository in dict.fromkeys(map(Repository.holding, sources)):
        with repository.suites_at(repository.commit(ref)) as root:
            past = _Past(repository.root, root, ref)
            then = [past.case(case) for case in then]
    return then


@dataclass
class _Past:
    root_now: Path
    root_then: Path
    ref: str
    _texts: dict[Path, str] = field(default_factory=dict)
    _skills: dict[Path, InstallableSkill] = field(default_factory=dict)

    def case(self, case: Case) -> Case:
        if (
            case.skip
            or case.problems
            or not case.source
            or not case.source.path.is_relative_to(self.root_now)
        ):
            return case
        if case.kind is CaseKind.STEP:
            if (step := case.path.parent) not in self._texts:
                self._texts[step] = _text_then(case, self.root_now, self.root_then)
            return _with_text(case, self._texts[step], self.ref)
        path = self.root_then / case.source.path.relative_to(self.root_now)
        try:
            return _with_skill(
                case, self._skills.setdefault(path, InstallableSkill(path, self.root_then))
            )
        except InputError:
            return _with_text(case, "", self.ref)


def _with_skill(case: Case, skill: InstallableSkill | None) -> Case:
    if task := case.task:
        others = {name: files for name, files in task.skills.items() if name != task.skill}
        installed = {**task.skills, task.skill: skill.files} if skill else others
        case = replace(case, task=replace(task, skills=installed))
    if case.kind is CaseKind.INVENTORY and skill:
        return replace(case, skill_text=without_interactive_parts(skill.path, skill.document))
    if case.kind is CaseKind.TRIGGER:
        return with_description(case, skill.description if skill else None)
    return replace(case, skill_text=skill.document.body if skill and case.skill_text else "")


def _text_then(case: Case, root_now: Path, root_then: Path) -> str:
    assert case.source is not None
    path = root_then / case.source.path.relative_to(root_now)
    try:
        if is_inside(path, root_then):
            text = read_text(path)
            return SkillDocument(text).part(case.source.heading) if case.source.is_skill else text
    except (InputError, HeadingError):
        pass
    # The file or the heading has been renamed since, so ask the step as it then was.
    return StepReader().read(root_then / case.path.parent.relative_to(root_now)).skill_text


def _with_text(case: Case, text: str, ref: str) -> Case:
    assert case.source is not None
    if text:
        return replace(case, skill_text=text)
    cause = f"tests a part of {display_path(case.source.path)} that is not there at {ref}."
    advice = "Leave this step out, or give --keep-going."
    return replace(case, skill_text="", problems=(Problem(case.path.parent, f"{cause} {advice}"),))
