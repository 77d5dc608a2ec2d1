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
    tasks,
    weak_suites,
)
from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import Finding, Rule, RuleSet, Severity, in_json
from skill_evals.core.errors import InputError, Problem, SkillEvalError
from skill_evals.core.formatting import did_you_mean, listed, natural_key, show
from skill_evals.skill.declaration import read_declaration, sharing_a_type
from skill_evals.suites.readers.fixtures.step import CONFIG

_LOADING = RuleSet[Project]()


@_LOADING.add("broken-suite", Severity.ERROR)
def _broken_suite(project: Project) -> Iterator[Problem]:
    """A suite or a skill cannot be read. This rule cannot be silenced.

    Why: A run would refuse to start.
    Fix: Mend the file as the message says.
    """
    yield from project.broken
    for suite in project.suites:
        for index, name in enumerate(suite.step.lint_ignore):
            if fault := _why_not_silenceable(name):
                yield in_json(suite.folder / CONFIG, ("lint_ignore", index), fault)


@_LOADING.add("placeholder", Severity.ERROR)
def _placeholder(project: Project) -> Iterator[Problem]:
    """A case still has a placeholder from `skill-eval new`.

    Why: It cannot be graded until that is gone.
    Fix: Finish the case, or park it with `skip` in case-meta.json.
    """
    for suite in project.suites:
        yield from (problem for case in suite.all_cases for problem in case.placeholders)


@_LOADING.add("document-check", Severity.ERROR)
def _document_check(project: Project) -> Iterator[Problem]:
    """A skill's document_check block is malformed, or two checks share a type.

    Why: `skill-eval review` would refuse to start.
    Fix: Mend the key that is named.
    """
    declared = []
    for skill in (each for each in project.skills if not isinstance(each.frontmatter, Problem)):
        try:
            declared.append(read_declaration(skill.path, skill.document))
        except InputError as error:
            yield from error.problems
    yield from sharing_a_type(filter(None, declared))


@_LOADING.add("stray-case", Severity.WARNING)
def _stray_case(project: Project) -> Iterator[Problem]:
    """A folder, a file or a key looks like part of a suite, and is not read.

    Why: What it says is never tested.
    Fix: Rename it, move it, or say it with keys that are read.
    """
    yield from project.unread


_ON_SUITES = [*weak_suites.RULES, *cases.RULES, *inputs.RULES, *files.RULES]
_ON_FILES = [*tasks.RULES, *inventories.RULES]
_ON_SKILLS = [*frontmatter.RULES, *body.RULES]

GROUPS: dict[str, Sequence[Rule[Any]]] = {
    "The five classic mistakes": weak_suites.RULES,
    "Cases": [*cases.RULES, *inputs.RULES],
    "Tasks and triggers": tasks.RULES,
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
        return sum(finding.rule.severity is severity for finding in self.findings)


def lint(project: Project, ignored: Sequence[str] = ()) -> LintReport:
    if fault := next(filter(None, map(_why_not_silenceable, ignored)), None):
        raise SkillEvalError(fault)
    found: dict[tuple[Rule[Any], str], dict[Problem, str]] = {}
    silenced = 0
    for rule, subject, place in _applications(project):
        for problem in rule.check(subject):
            if rule.id in (*ignored, *place.ignored):
                silenced += 1
            else:
                found.setdefault((rule, place.family), {})[problem] = place.name
    findings = (each for (rule, _), own in found.items() for each in _findings(rule, own))
    return LintReport(sorted(dict.fromkeys(findings), key=_place), silenced)


@dataclass(frozen=True)
class _Place:
    name: str = ""
    family: str = ""
    ignored: Sequence[str] = ()


def _applications(project: Project) -> Iterator[tuple[Rule[Any], Any, _Place]]:
    yield from ((rule, project, _Place()) for rule in _LOADING)
    for suite in project.suites:
        skill_name, _, step = suite.id.partition("/")
        place = _Place(step, skill_name, suite.step.lint_ignore)
        yield from ((rule, suite, place) for rule in _ON_SUITES)
    yield from ((rule, own, _Place()) for own in project.files for rule in _ON_FILES)
    for skill in project.skills:
        yield from ((rule, skill, _Place(skill.path.parent.name)) for rule in _ON_SKILLS)


def _findings(rule: Rule[Any], names: dict[Problem, str]) -> list[Finding]:
    if rule.habit_past is None or len(names) <= rule.habit_past:
        return [Finding(rule, problem) for problem in names]
    first, others = next(iter(names)), listed(list(names.values())[1:], 6)
    return [Finding(rule, replace(first, message=f"{first.message} The same goes for {others}."))]


def _place(finding: Finding) -> tuple[Any, ...]:
    return natural_key(finding.problem.path.as_posix()), finding.problem.line or 1, finding.rule.id


def _why_not_silenceable(name: str) -> str | None:
    known = {rule.id for rules in GROUPS.values() for rule in rules}
    if name == "broken-suite":
        return "broken-suite cannot be silenced."
    if name in known:
        return None
    return f"{show(name)} is not a lint rule. {did_you_mean(name, known)}"
