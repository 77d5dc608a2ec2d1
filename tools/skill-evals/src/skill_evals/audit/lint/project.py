"""Gathers the skills and suites under the paths that the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from skill_evals.audit.lint.skill import Skill
from skill_evals.audit.suite import Suite, files_in, suites_in
from skill_evals.core.case import Case, SkillSource
from skill_evals.core.errors import Problem, SkillEvalError, display_path
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.suites.discovery import FIXTURES, DiscoveredSuites, is_a_file_of_cases
from skill_evals.suites.loading import read_found
from skill_evals.suites.project import ProjectFiles, project_root


@dataclass
class Project:
    """Everything that lint looks at: suites, skills, and the problems met in loading them."""

    suites: list[Suite] = field(default_factory=list)
    files: list[list[Case]] = field(default_factory=list)  # The sound cases of each file of them.
    skills: list[Skill] = field(default_factory=list)
    broken: list[Problem] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)
    # Every suite that tests one of the skills, whether or not it is under the paths.
    covering: list[Suite] = field(default_factory=list)


def gather_project(paths: Sequence[Path], skill: Path | None = None) -> Project:
    """Load what is under the paths, with each suite's skill and the rest of each case's step."""
    found = DiscoveredSuites()
    for path in paths:
        here = _search(path)
        if not (here.steps or here.files or here.skills or here.problems):
            looked_for = f"{SKILL_FILE} files, {FIXTURES} folders and files of cases"
            where = display_path(path)
            raise SkillEvalError(f"nothing to lint under {where}: looked for {looked_for}.")
        found.merge(here)
    loaded = read_found(found, skill=skill)
    broken = [problem for case in loaded.cases for problem in case.problems]
    project = Project(suites_in(loaded), files_in(loaded), broken=broken, unread=loaded.warnings)

    @cache
    def under(root: Path) -> tuple[list[Suite], list[list[Case]]]:
        if root in map(Path.resolve, paths):
            return [], []
        everything = read_found(_search(root))
        return suites_in(everything), files_in(everything)

    roots = {path: project_root(path.parent) for path in loaded.skills}
    roots |= {file: suite.step.root for suite in project.suites if (file := suite.skill_file)}
    tested = (cases[0].input.source.path for cases in project.files if cases[0].input.source)
    roots |= {file: project_root(file.parent) for file in tested}
    for path, root in sorted(roots.items()):
        files = ProjectFiles(root)
        if (text := files.text(path)) is not None:
            own = [suite for suite in (*project.suites, *under(root)[0]) if suite.tests(path)]
            project.covering += {suite.folder: suite for suite in own}.values()
            every_file = (*project.files, *under(root)[1])
            in_files = {c[0].path: c for c in every_file if c[0].input.source == SkillSource(path)}
            inputs = (case.input for of_file in in_files.values() for case in of_file)
            whole = sum(each.calls_a_model and each.should_trigger is None for each in inputs)
            has_suite = bool(own or in_files)
            project.skills.append(Skill(path, root, SkillDocument(text), has_suite, whole))
        project.broken += files.problems
    return project


def _search(path: Path) -> DiscoveredSuites:
    if path.name == SKILL_FILE and path.exists():
        return DiscoveredSuites(skills={path.parent.resolve() / SKILL_FILE})
    if path.is_file() and is_a_file_of_cases(path):
        return DiscoveredSuites.under(path)
    folder = (path.parent if path.is_file() else path).absolute()
    step = next((each for each in folder.parents[:2] if each.name == FIXTURES), None)
    return DiscoveredSuites.under(step if step and path.exists() else folder)
