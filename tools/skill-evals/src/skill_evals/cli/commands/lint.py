"""`skill-eval lint`"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from skill_evals.audit.lint import render
from skill_evals.audit.lint.coverage import coverage
from skill_evals.audit.lint.linter import lint
from skill_evals.audit.lint.project import gather_project
from skill_evals.audit.lint.rule import Severity
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, value
from skill_evals.cli.options.selection import paths_argument, skill_option
from skill_evals.core.errors import display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.engine.settings import load_settings


@click.command("lint", cls=GroupedCommand)
@paths_argument
@group(
    "Linting",
    flag("--strict", "Fail on warnings too and, with --notes, on notes."),
    flag("--notes", "Show the notes: matters of taste and portability."),
    value("--ignore ignored RULE", "Silence this rule. It may be repeated.", multiple=True),
    flag("--coverage show_coverage", "List each skill's sections, and how many cases reach them."),
    flag("--json as_json", "Print the findings, or with --coverage the sections, as JSON."),
    skill_option,
    value("--config FILE", "Take the settings from this file."),
)
def command(
    paths: Sequence[Path],
    strict: bool,
    notes: bool,
    ignored: Sequence[str],
    show_coverage: bool,
    as_json: bool,
    skill: Path | None,
    config: Path | None,
) -> ExitCode:
    """Find faults in skills and suites, without running anything.

    A PATH is a skill, a suite, or any folder above them. It exits 1 if it finds an error.
    """
    project = gather_project(paths, skill)
    linted = lint(project, [*load_settings(config).lint_ignore, *ignored])
    shown = [each for each in linted.findings if notes or each.severity is not Severity.NOTE]
    sections = coverage(project)
    summary = render.summary_line(project, linted)
    if as_json and show_coverage:
        data = [asdict(section) | {"path": display_path(section.path)} for section in sections]
        output.data(data)
    elif as_json:
        output.data(list(map(render.finding_data, linted.findings)))
    else:
        lines = list(render.finding_lines(shown, colour=output.wants_colour()))
        if show_coverage:
            lines += [*render.coverage_lines(sections), render.coverage_line(sections)]
        if hidden := len(linted.findings) - len(shown):
            lines.append(render.hidden_notes_line(hidden))
        output.result("\n".join([*lines, summary]))
    if as_json:
        output.note(summary)
    elif not show_coverage and not all(section.cases for section in sections):
        output.note(f"{render.coverage_line(sections)} --coverage lists them.")
    if output.under_github_actions():
        for line in render.annotations(shown):
            output.verbatim(line, err=as_json)
    failing = linted.count(Severity.ERROR) or (strict and shown)
    return ExitCode.FAILED if failing else ExitCode.OK
