"""Today's cases with another version of the skill: none, or that of a git revision."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import read_text
from skill_evals.skill.document import HeadingError, SkillDocument
from skill_evals.suites.git import Repository
from skill_evals.suites.project import is_inside
from skill_evals.suites.step import StepReader


def without_skill(cases: Sequence[Case]) -> list[Case]:
    return [replace(case, skill_text="") for case in cases]


def with_skill_at(ref: str, cases: Sequence[Case]) -> list[Case]:
    """A case whose part of the skill did not exist then has that as a problem."""
    one_of_each_step = {case.path.parent: case for case in cases if case.source and not case.skip}
    texts: dict[Path, str] = {}
    for repository in dict.fromkeys(map(Repository.holding, one_of_each_step)):
        with repository.suites_at(repository.commit(ref)) as root:
            for step, case in one_of_each_step.items():
                if step.is_relative_to(repository.root):
                    texts[step] = _text_then(case, repository.root, root)
    return [_with_text(case, texts.get(case.path.parent), ref) for case in cases]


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


def _with_text(case: Case, text: str | None, ref: str) -> Case:
    if text is None or case.source is None or case.problems:
        return case
    if text:
        return replace(case, skill_text=text)
    cause = f"tests a part of {display_path(case.source.path)} that is not there at {ref}."
    advice = "Leave this step out, or give --keep-going."
    return replace(case, skill_text="", problems=(Problem(case.path.parent, f"{cause} {advice}"),))
