"""The project's skills and cases as they are on disk now, with holdout cases concealed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.analysis.holdout import HIDDEN
from skill_evals.audit.lint.linter import lint
from skill_evals.audit.lint.project import gather_project
from skill_evals.audit.lint.rule import Finding, Severity
from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import show
from skill_evals.engine.plan import case_event
from skill_evals.engine.settings import load_settings
from skill_evals.reports.views.cases import about
from skill_evals.runlog.events import CURRENT_SKILL
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.loading import as_finished, read_found
from skill_evals.suites.skill_names import skill_name
from skill_evals.web.errors import NotFoundError


@dataclass(frozen=True)
class ListedCase:
    """A case in a list. One with `problems` cannot be run."""

    id: str
    kind: str
    about: str
    file: str
    tags: tuple[str, ...]
    checks: int
    skip: str | None
    holdout: bool
    problems: list[str]


@dataclass(frozen=True)
class ListedSkill:
    """A skill and its cases. `path` is None for one that cases name and the project lacks."""

    name: str
    path: str | None
    cases: list[ListedCase]


@dataclass(frozen=True)
class LintFinding:
    """What `lint` found, with the skill and the case that it is about, where it has one."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    fix: str
    skill: str | None
    case: str | None


@dataclass(frozen=True)
class Suites:
    """One reading of the project's files."""

    root: Path
    cases: Sequence[Case]
    skill_files: Sequence[Path]

    @classmethod
    def read(cls, root: Path) -> "Suites":
        loaded = read_found(DiscoveredSuites.under(root))
        return cls(root, loaded.cases, loaded.skills)

    def skills(self) -> list[ListedSkill]:
        paths = {skill_name(path.parent): display_path(path) for path in self.skill_files}
        cases: dict[str, list[ListedCase]] = {name: [] for name in paths}
        for case in self.cases:
            cases.setdefault(self.skill_of(case), []).append(listed(case))
        return [ListedSkill(name, paths.get(name), cases[name]) for name in sorted(cases)]

    def skill_of(self, case: Case) -> str:
        """The id of a file that could not be read is a part of its path, and may lack the skill."""
        holders = [f.parent for f in self.skill_files if case.path.is_relative_to(f.parent)]
        if case.stands_for_many and holders:
            return skill_name(max(holders))
        return case.id.partition("/")[0]

    def case(self, case_id: str) -> Case:
        case = next((each for each in self.cases if each.id == case_id), None)
        if case is None:
            raise NotFoundError(f"There is no case {show(case_id)}. It may have been renamed.")
        if HOLDOUT in case.tags:
            raise SkillEvalError(f"{case_id} is a holdout case, which the workbench conceals.")
        return case

    def findings(self, config: Path | None) -> list[LintFinding]:
        """The errors and warnings of `skill-eval lint .`."""
        if not (self.cases or self.skill_files):
            return []
        linted = lint(gather_project([self.root]), load_settings(config).lint_ignore)
        return [self._finding(f) for f in linted.findings if f.severity is not Severity.NOTE]

    def _finding(self, finding: Finding) -> LintFinding:
        path, line = finding.problem.path, finding.problem.line or 1
        near = [case for case in self.cases if _may_be_about(path, case)]
        above = [c for c in near if path.is_relative_to(c.path) and (c.line or 1) <= line]
        case = max(above, key=lambda each: each.line or 1, default=None)
        is_held_out = any(
            HOLDOUT in each.tags and (each is case or _is_named(each, finding.message))
            for each in near
        )
        skills = [skill_name(f.parent) for f in self.skill_files if path.is_relative_to(f.parent)]
        return LintFinding(
            rule=finding.rule.id,
            severity=finding.severity,
            path=display_path(path),
            line=line,
            message=HIDDEN if is_held_out else finding.message,
            fix=finding.rule.fix,
            skill=self.skill_of(near[0]) if near else next(reversed(skills), None),
            case=case.id if case else None,
        )


def listed(case: Case) -> ListedCase:
    is_held_out = HOLDOUT in case.tags
    problems = [str(each) for each in as_finished(case).problems]
    return ListedCase(
        id=case.id,
        kind=case.input.kind,
        about="" if is_held_out else about(case_event(case, CURRENT_SKILL)),
        file=display_path(case.path) + (f":{case.line}" if case.line else ""),
        tags=case.tags,
        checks=case.check_count,
        skip=case.skip,
        holdout=is_held_out,
        problems=[HIDDEN] if is_held_out and problems else problems,
    )


def _may_be_about(path: Path, case: Case) -> bool:
    """Whether the path is in the case's file or, for a fixture, in its step."""
    return str(path).startswith(str(case.path.parent if case.origin else case.path))


def _is_named(case: Case, message: str) -> bool:
    name = case.id.rpartition("/")[2]
    return case.id in message or (not name.isdigit() and name in message)
