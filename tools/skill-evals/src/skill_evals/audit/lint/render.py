"""Lint's results as lines and as data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import click

from skill_evals.audit.lint.coverage import Section
from skill_evals.audit.lint.linter import LintReport
from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.rule import Finding, Severity
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line
from skill_evals.reports.github import MOST_OF_A_LEVEL, annotation

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}


def finding_lines(findings: Sequence[Finding], *, colour: bool) -> Iterator[str]:
    """A line each, and then, once for each rule, why it matters and what to do."""
    for finding in findings:
        rule, problem = finding.rule, finding.problem
        label = f"{rule.severity}[{rule.id}]"
        label = click.style(label, fg=_COLOURS[rule.severity], bold=True) if colour else label
        place = one_line(f"{display_path(problem.path)}:{problem.line or 1}")
        yield f"{place}: {label} {one_line(problem.message)}"
    for rule, number in Counter(finding.rule for finding in findings).items():
        yield from ("", f"{rule.id} ({number:,})", f"  Why: {rule.why}", f"  Fix: {rule.fix}")
    if findings:
        yield ""


def summary_line(project: Project, report: LintReport) -> str:
    cases = sum(len(suite.all_cases) for suite in project.suites) + sum(map(len, project.files))
    found = ", ".join(count(report.count(severity), severity) for severity in Severity)
    if report.silenced:
        found += f", {report.silenced:,} silenced"
    skills, steps = count(len(project.skills), "skill"), count(len(project.suites), "step")
    return f"Linted {skills}, {steps} and {count(cases, 'case')}: {found}"


def finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule.id,
        "severity": finding.rule.severity,
        "path": display_path(finding.problem.path),
        "line": finding.problem.line or 1,
        "message": finding.message,
    }


def annotations(findings: Sequence[Finding]) -> Iterator[str]:
    for severity, level in zip(Severity, ("error", "warning", "notice"), strict=True):
        for each in [f for f in findings if f.rule.severity is severity][:MOST_OF_A_LEVEL]:
            place = each.problem
            yield annotation(level, place.path, place.line or 1, each.rule.id, each.message)


def coverage_lines(sections: Sequence[Section]) -> Iterator[str]:
    for path, own in groupby(sections, lambda section: section.path):
        yield one_line(display_path(path))
        for section in own:
            cases = count(section.cases, "case") if section.cases else "untested"
            yield f"  {cases:>10}  {one_line(section.heading)}"


def coverage_line(sections: Sequence[Section]) -> str:
    tested = sum(section.cases > 0 for section in sections)
    return f"Cases exercise {tested:,} of {count(len(sections), 'section')}."
