"""Gathers the skills and suites under the paths that the user gave."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from pathlib import Path

from skill_evals.audit.lint.skill import Skill
from skill_evals.audit.suite import Suite, files_in, skills_tested_by, suites_in
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem, SkillEvalError, display_path
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.suites.discovery import FIXTURES, DiscoveredSuites, is_a_file_of_cases
from skill_evals.suites.ids import most_like_an_original
from skill_evals.suites.loading import LoadResult, read_found
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.set_aside import Aside

_Identity = tuple[str, str]


@dataclass
class Project:
    """Everything that lint looks at: suites, skills, and the problems met in loading them."""

    suites: list[Suite] = field(default_factory=list)
    files: list[list[Case]] = field(default_factory=list)  # The sound cases of each other suite.
    skills: list[Skill] = field(default_factory=list)
    broken: list[Problem] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)
    empty: list[Problem] = field(default_factory=list)
    # Every suite that tests one of the skills, whether or not it is under the paths.
    covering: list[Suite] = field(default_factory=list)
    other_files: list[list[Case]] = field(default_factory=list)  # The same, in the whole project.
    cases: int = 0

    @property
    def originals(self) -> list[Skill]:
        """The skills, less those that are copies of others."""
        return [skill for skill in self.skills if not skill.original]


def gather_project(paths: Sequence[Path], skill: Path | None = None) -> Project:
    """Load what is under the paths, with each suite's skill and the rest of each case's step."""
    found = _search_all(paths)
    loaded = read_found(found, skill=skill)
    missing = {case.missing_skill for case in loaded.cases if case.missing_skill}
    # Much else looks wrong in a suite whose skill is missing, so only that is said.
    orphans = {case.path for case in loaded.cases if case.missing_skill}
    others = [case for case in loaded.cases if not case.missing_skill]
    project = Project(
        suites_in(loaded),
        files_in(replace(loaded, cases=others)),
        broken=[*missing, *(problem for case in others for problem in case.problems)],
        unread=[
            each for each in loaded.warnings if each not in missing and each.path not in orphans
        ],
        empty=loaded.empty_files,
    )
    in_files = sum(map(len, files_in(loaded)))
    project.cases = sum(len(suite.all_cases) for suite in project.suites) + in_files
    roots = _skills_to_lint(project, loaded, found)
    everywhere = list(project.suites)
    for root in sorted(set(roots.values()) - set(map(Path.resolve, paths))):
        rest = read_found(_search(root))
        everywhere += suites_in(rest)
        project.other_files += files_in(rest)
    _add_skills(project, roots, {suite.folder: suite for suite in everywhere}.values())
    return project


def _skills_to_lint(
    project: Project, loaded: LoadResult, found: DiscoveredSuites
) -> dict[Path, Path]:
    """Each skill's file, with its project's folder."""
    tested = {path for suite in project.files for case in suite for path in skills_tested_by(case)}
    unfinished = {path for path, why in found.aside.items() if why is not Aside.INPUT}
    roots = {path: project_root(path.parent) for path in {*loaded.skills, *tested}}
    roots |= {file: suite.step.root for suite in project.suites if (file := suite.skill_file)}
    return {path: root for path, root in roots.items() if path not in unfinished}


def _add_skills(project: Project, roots: dict[Path, Path], suites: Collection[Suite]) -> None:
    """A suite that tests one copy of a skill tests them all."""
    identity = cache(_identity)
    cases: dict[_Identity, dict[tuple[Path, int | None, str], Case]] = {}
    for case in chain(*project.other_files, *project.files):
        for path in skills_tested_by(case):
            # A case may have been read twice, and its id may have a prefix only once.
            place = (case.path, case.line, case.id.rpartition("/")[2])
            cases.setdefault(identity(path), {})[place] = case
    steps = {identity(suite.skill_file) for suite in suites if suite.skill_file}
    testing: dict[Path | str, list[Suite]] = {}
    for suite in suites:
        for folder_or_name in suite.tests:
            testing.setdefault(folder_or_name, []).append(suite)
    originals: dict[_Identity, Path] = {}
    for path in sorted(roots, key=most_like_an_original):
        files = ProjectFiles(roots[path])
        if (text := files.text(path)) is not None:
            own = [*testing.get(path.parent.resolve(), ()), *testing.get(path.parent.name, ())]
            project.covering += own
            inputs = [case.input for case in cases.get(identity(path), {}).values()]
            whole = sum(each.calls_a_model and each.should_trigger is None for each in inputs)
            has_suite = bool(own or inputs) or identity(path) in steps
            first = originals.setdefault(identity(path), path)
            original = None if first == path else first
            document = SkillDocument(text)
            project.skills.append(Skill(path, roots[path], document, has_suite, whole, original))
        project.broken += files.problems
    project.skills.sort(key=lambda skill: skill.path)


def _identity(path: Path) -> _Identity:
    """What the copies of a skill have in common: the folder's name, and the text."""
    return path.parent.name, ProjectFiles(project_root(path.parent)).text(path) or str(path)


def _search_all(paths: Sequence[Path]) -> DiscoveredSuites:
    found = DiscoveredSuites()
    for path in paths:
        here = _search(path)
        if not (here.steps or here.files or here.skills or here.problems):
            looked_for = f"{SKILL_FILE} files, {FIXTURES} folders and files of cases"
            cause = f"nothing to lint under {display_path(path)}: looked for {looked_for}."
            aside = (
                f"{display_path(p)} is in {why}. To lint it, give its path."
                for p, why in here.aside.items()
            )
            raise SkillEvalError("\n".join([cause, *map(str, here.warnings), *aside]))
        found.merge(here)
    return found


def _search(path: Path) -> DiscoveredSuites:
    if path.name == SKILL_FILE and path.exists():
        return DiscoveredSuites(skills={path.parent.resolve() / SKILL_FILE})
    if path.is_file() and is_a_file_of_cases(path):
        return DiscoveredSuites.under(path)
    folder = (path.parent if path.is_file() else path).absolute()
    step = next((each for each in folder.parents[:2] if each.name == FIXTURES), None)
    return DiscoveredSuites.under(step if step and path.exists() else folder)
