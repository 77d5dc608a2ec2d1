"""Applies every rule that is not silenced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.audit.lint import (
    body,
    cases,
    files,
    frontmatter,
    inputs,
    inventories,
    links,
    loading,
    placeholders,
    tasks,
    triggers,
    weak_suites,
)
from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import Finding, Rule, RuleSet, Severity, in_json
from skill_evals.audit.lint.skill import Skill
from skill_evals.core.errors import Problem, SkillEvalError
from skill_evals.core.formatting import did_you_mean, natural_key, show
from skill_evals.suites.readers.fixtures.step import CONFIG

_BROKEN = RuleSet[Project]()


@_BROKEN.add("broken-suite", Severity.ERROR)
def _broken_suite(project: Project) -> Iterator[Problem]:
    """A suite or a skill cannot be read, or a suite's skill is missing. This rule cannot be
    silenced.

    Why: Its cases cannot be run.
    Fix: Mend the file as the message says.
    """
    yield from project.broken
    for suite in project.suites:
        for index, name in enumerate(suite.step.lint_ignore):
            if fault := _why_not_silenceable(name):
                yield in_json(suite.folder / CONFIG, ("lint_ignore", index), fault)


_LOADING = [*_BROKEN, *loading.RULES]
_ON_SUITES = [*weak_suites.RULES, *cases.RULES, *inputs.RULES, *files.RULES]
_ON_FILES = [*tasks.RULES, *inventories.RULES]
_ON_SKILLS = [*frontmatter.RULES, *body.RULES, *links.RULES, *placeholders.RULES]

GROUPS: dict[str, Sequence[Rule[Any]]] = {
    "The five classic mistakes": weak_suites.RULES,
    "Cases": [*cases.RULES, *inputs.RULES],
    "Tasks and triggers": [*triggers.RULES, *tasks.RULES],
    "Inventories": inventories.RULES,
    "Files": [*_LOADING, *files.RULES],
    "Skills": _ON_SKILLS,
}


@dataclass(frozen=True)
class LintReport:
    """The findings of a lint run, and the number that were silenced."""

    findings: list[Finding]
    silenced: int

    def count(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)


def lint(project: Project, ignored: Sequence[str] = ()) -> LintReport:
    if fault := next(filter(None, map(_why_not_silenceable, ignored)), None):
        raise SkillEvalError(fault)
    applied = [
        (Finding(rule, problem), rule.id in (*ignored, *ignored_here))
        for rule, subject, ignored_here in _applications(project)
        for problem in rule.check(subject)
    ]
    distinct = _without_copies(project, applied)
    findings = sorted((finding for finding, silenced in distinct if not silenced), key=_place)
    return LintReport(findings, len(distinct) - len(findings))


def lint_a_skill(skill: Skill, ignored: Sequence[str]) -> list[Finding]:
    rules = (rule for rule in _ON_SKILLS if rule.id not in ignored)
    return [Finding(rule, problem) for rule in rules for problem in rule.check(skill)]


def _applications(project: Project) -> Iterator[tuple[Rule[Any], Any, Sequence[str]]]:
    yield from ((rule, project, ()) for rule in (*_LOADING, *triggers.RULES))
    for suite in project.suites:
        yield from ((rule, suite, suite.step.lint_ignore) for rule in _ON_SUITES)
    yield from ((rule, own, ()) for own in project.files for rule in _ON_FILES)
    yield from ((rule, skill, ()) for skill in project.skills for rule in _ON_SKILLS)


def _without_copies(
    project: Project, applied: Sequence[tuple[Finding, bool]]
) -> list[tuple[Finding, bool]]:
    """A copy of a skill keeps only findings of its own, such as a link that breaks only there."""
    originals = {skill.path: skill.original for skill in project.skills if skill.original}
    kept: dict[tuple[object, ...], tuple[Finding, bool]] = {}
    for finding, silenced in sorted(applied, key=lambda each: each[0].problem.path in originals):
        problem = replace(finding.problem, path=originals.get(path := finding.problem.path, path))
        kept.setdefault((finding.rule, problem, silenced), (finding, silenced))
    return list(kept.values())


def _place(finding: Finding) -> tuple[Any, ...]:
    return natural_key(finding.problem.path.as_posix()), finding.problem.line or 1, finding.rule.id


def _why_not_silenceable(name: str) -> str | None:
    known = {rule.id for rules in GROUPS.values() for rule in rules}
    if name == "broken-suite":
        return "broken-suite cannot be silenced."
    if name in known:
        return None
    return f"{show(name)} is not a lint rule. {did_you_mean(name, known)}"
