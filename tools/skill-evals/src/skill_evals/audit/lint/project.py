"""Gathers the skills and suites under the paths that the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from skill_evals.audit.lint.skill import Skill
from skill_evals.audit.suite import Suite, suites_in
from skill_evals.core.errors import Problem, SkillEvalError, display_path
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.suites.discovery import FIXTURES, Found
from skill_evals.suites.loading import Loaded, read_found
from skill_evals.suites.project import ProjectFiles, project_root


@dataclass
class Project:
    suites: list[Suite] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)
    broken: list[Problem] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)
    # Every suite that tests one of the skills, whether or not it is under the paths.
    covering: list[Suite] = field(default_factory=list)


def gather_project(paths: Sequence[Path]) -> Project:
    """A suite brings in the skill that it tests, and a case the rest of its step."""
    found = Found()
    for path in paths:
        here = _search(path)
        if not (here.steps or here.skills or here.problems):
            looked_for = f"{SKILL_FILE} files and {FIXTURES} folders"
            raise SkillEvalError(
                f"nothing to lint under {display_path(path)}: looked for {looked_for}."
            )
        found.merge(here)
    loaded = read_found(found)
    broken = [problem for case in loaded.cases for problem in case.problems]
    project = Project(suites_in(loaded), broken=broken, unread=loaded.warnings)

    @cache
    def suites_under(root: Path) -> list[Suite]:
        return project.suites if root in map(Path.resolve, paths) else suites_in(_load(root))

    roots = {path: project_root(path.parent) for path in found.skills}
    roots |= {file: suite.step.root for suite in project.suites if (file := suite.skill_file)}
    for path, root in sorted(roots.items()):
        files = ProjectFiles(root)
        if (text := files.text(path)) is not None:
            own = [suite for suite in (*project.suites, *suites_under(root)) if suite.tests(path)]
            project.covering += {suite.folder: suite for suite in own}.values()
            project.skills.append(Skill(path, root, SkillDocument(text), has_suite=bool(own)))
        project.broken += files.problems
    return project


def _search(path: Path) -> Found:
    found = Found()
    if path.name == SKILL_FILE and path.exists():
        found.skills.add(path.parent.resolve() / SKILL_FILE)
        return found
    folder = (path.parent if path.is_file() else path).absolute()
    step = next((each for each in folder.parents[:2] if each.name == FIXTURES), None)
    found.add(step if step and path.exists() else folder)
    return found


def _load(root: Path) -> Loaded:
    return read_found(_search(root))
