"""Lint's results as lines and as data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import click

from skill_evals.audit.lint.coverage import Section
from skill_evals.audit.lint.linter import LintReport
from skill_evals.audit.lint.project import Project
from skill_evals.audit.lint.repeats import Repeated, without_repeats
from skill_evals.audit.lint.rule import Finding, Severity
from skill_evals.core.errors import Problem, display_path
from skill_evals.core.formatting import count, listed, one_line
from skill_evals.reports.github import MOST_OF_A_LEVEL, annotation

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}


def finding_lines(findings: Sequence[Finding], *, colour: bool) -> Iterator[str]:
    """A line each, less repeats, and then, once for each rule, why it matters and what to do."""
    for each in without_repeats(findings):
        severity, problem = each.first.severity, each.first.problem
        label = f"{severity}[{each.first.rule.id}]"
        label = click.style(label, fg=_COLOURS[severity], bold=True) if colour else label
        yield f"{one_line(_place(problem))}: {label} {one_line(problem.message + _repeats(each))}"
    for rule, number in Counter(finding.rule for finding in findings).items():
        yield from ("", f"{rule.id} ({number:,})", f"  Why: {rule.why}", f"  Fix: {rule.fix}")
    if findings:
        yield ""


def _place(problem: Problem) -> str:
    return f"{display_path(problem.path)}:{problem.line or 1}"


def _repeats(repeated: Repeated) -> str:
    if not repeated.others:
        return ""
    here = repeated.first.problem.path
    places = dict.fromkeys(
        f"line {each.problem.line or 1}" if each.problem.path == here else _place(each.problem)
        for each in repeated.others
    )
    return f" ({len(repeated.others) + 1:,} times: also at {listed(list(places), 2)})"


def hidden_notes_line(number: int) -> str:
    if number == 1:
        return "1 note is hidden. --notes shows it."
    return f"{number:,} notes are hidden. --notes shows them."


def summary_line(project: Project, report: LintReport) -> str:
    found = ", ".join(count(report.count(severity), severity) for severity in Severity)
    if report.silenced:
        found += f", {report.silenced:,} silenced"
    skills, steps = count(len(project.originals), "skill"), count(len(project.suites), "step")
    return f"Linted {skills}, {steps} and {count(project.cases, 'case')}: {found}"


def finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule.id,
        "severity": finding.severity,
        "path": display_path(finding.problem.path),
        "line": finding.problem.line or 1,
        "message": finding.message,
    }


def annotations(findings: Sequence[Finding]) -> Iterator[str]:
    for severity, level in zip(Severity, ("error", "warning", "notice"), strict=True):
        own = without_repeats(each for each in findings if each.severity is severity)
        for each in own[:MOST_OF_A_LEVEL]:
            first, message = each.first, each.first.message + _repeats(each)
            yield annotation(
                level, first.problem.path, first.problem.line or 1, first.rule.id, message
            )


def coverage_lines(sections: Sequence[Section]) -> Iterator[str]:
    for path, own in groupby(sections, lambda section: section.path):
        yield one_line(display_path(path))
        for section in own:
            cases = count(section.cases, "case") if section.cases else "untested"
            yield f"  {cases:>10}  {one_line(section.heading)}"


def coverage_line(sections: Sequence[Section]) -> str:
    tested = sum(section.cases > 0 for section in sections)
    return f"Cases exercise {tested:,} of {count(len(sections), 'section')}."
