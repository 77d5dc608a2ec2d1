"""Applies every rule that is not silenced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skill_evals.audit.lint import body, cases, classic, files, frontmatter, inputs
from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import Finding, Rule, Rules, Severity, in_json
from skill_evals.core.errors import Problem, SkillEvalError
from skill_evals.core.text import did_you_mean, natural_key, show
from skill_evals.suites.step import CONFIG

_LOADING = Rules[Project]()


@_LOADING.add(
    "broken-suite",
    Severity.ERROR,
    what="A suite or a skill cannot be read. This rule cannot be silenced.",
    why="A run would refuse to start.",
    fix="Mend the file as the message says.",
)
def _broken_suite(project: Project) -> Iterator[Problem]:
    yield from project.broken
    for suite in project.suites:
        for index, name in enumerate(suite.step.lint_ignore):
            if fault := _why_not_silenceable(name):
                yield in_json(suite.folder / CONFIG, ("lint_ignore", index), fault)


@_LOADING.add(
    "placeholder",
    Severity.ERROR,
    what="A case still has a placeholder from `skill-eval new`.",
    why="It cannot be graded until that is gone.",
    fix="Finish the case, or park it with `skip` in case-meta.json.",
)
def _placeholder(project: Project) -> Iterator[Problem]:
    for suite in project.suites:
        yield from (problem for case in suite.all_cases for problem in case.placeholders)


@_LOADING.add(
    "stray-case",
    Severity.WARNING,
    what="A folder holds a case, but is not where cases are looked for.",
    why="It is never run.",
    fix="Rename it, or move it.",
)
def _stray_case(project: Project) -> Iterator[Problem]:
    yield from project.unread


_ON_SUITES = [*classic.RULES, *cases.RULES, *inputs.RULES, *files.RULES]
_ON_SKILLS = [*frontmatter.RULES, *body.RULES]

GROUPS: dict[str, Sequence[Rule[Any]]] = {
    "The five classic mistakes": classic.RULES,
    "Cases": [*cases.RULES, *inputs.RULES],
    "Files": [*_LOADING, *files.RULES],
    "Skills": _ON_SKILLS,
}


@dataclass(frozen=True)
class Linted:
    findings: list[Finding]
    silenced: int

    def count(self, severity: Severity) -> int:
        return sum(finding.rule.severity is severity for finding in self.findings)


def lint(project: Project, ignored: Sequence[str] = ()) -> Linted:
    if fault := next(filter(None, map(_why_not_silenceable, ignored)), None):
        raise SkillEvalError(fault)
    shown: dict[tuple[str, Problem], Finding] = {}
    silenced = 0
    for rule, subject, ignored_here in _applications(project):
        for problem in rule.check(subject):
            if rule.id in (*ignored, *ignored_here):
                silenced += 1
            else:
                shown[rule.id, problem] = Finding(rule, problem)
    return Linted(sorted(shown.values(), key=_place), silenced)


def _applications(project: Project) -> Iterator[tuple[Rule[Any], Any, Sequence[str]]]:
    yield from ((rule, project, ()) for rule in _LOADING)
    yield from ((rule, s, s.step.lint_ignore) for s in project.suites for rule in _ON_SUITES)
    yield from ((rule, skill, ()) for skill in project.skills for rule in _ON_SKILLS)


def _place(finding: Finding) -> tuple[Any, ...]:
    return natural_key(finding.problem.path.as_posix()), finding.problem.line or 1, finding.rule.id


def _why_not_silenceable(name: str) -> str | None:
    known = {rule.id for rules in GROUPS.values() for rule in rules}
    if name == "broken-suite":
        return "broken-suite cannot be silenced."
    return None if name in known else f"{show(name)} is no lint rule. {did_you_mean(name, known)}"
