"""`skill-eval report`"""

import filecmp
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from skill_evals.analysis.holdout import concealed
from skill_evals.cli import output
from skill_evals.cli.options.base import RUN, GroupedCommand, group, value
from skill_evals.cli.options.reports import GATES, REPORTS, GateOptions, ReportOptions
from skill_evals.cli.results import RunReporter
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.folders import write_folder
from skill_evals.core.formatting import count
from skill_evals.reports.skill_creator import export
from skill_evals.runlog.files import LogWriter
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run


@click.command("report", cls=GroupedCommand)
@click.argument("logs", nargs=-1, required=True, metavar="RUN...", type=RUN)
@GATES + REPORTS
@group(
    "Other files",
    value("--out FILE", "Write the merged run as one log."),
    value(
        "--skill-creator DIR",
        "Write the tasks here as a new iteration, for skill-creator's viewer.",
    ),
)
def command(
    logs: Sequence[Path],
    out: Path | None,
    skill_creator: Path | None,
    gates: GateOptions,
    reports: ReportOptions,
) -> ExitCode:
    """Merge run logs, such as those of shards, and report on them.

    The output and the exit status are those that one run of all their cases would give.
    """
    run, reporter = read_merged(logs, output.note_line), RunReporter(gates, reports)
    reporter.check(run, out)
    if gates.baseline and any(filecmp.cmp(gates.baseline, log, shallow=False) for log in logs):
        raise click.UsageError(
            "The baseline is one of these logs, so it would excuse its own failures. "
            "Name an earlier run: `skill-eval history` lists them."
        )
    if out:
        with closing(LogWriter(out)) as log:
            for event in run.events():
                log.write(event)
    if skill_creator:
        _export(run if reports.show_holdout else concealed(run), skill_creator)
    for line in _as_it_started(run):
        output.note_line(line)
    for result in run.results():
        reporter.show(run, result)
    if (status := reporter.conclude(run)) is not ExitCode.OK:
        reporter.suggest_show(run, logs)
    return status


def _as_it_started(run: Run) -> Iterator[str]:
    """A run that could not start writes no log, so `last` may be older than the user thinks."""
    commit = f", at commit {run.header.commit[:7]}" if run.header.commit else ""
    yield f"This run started at {run.header.started}{commit}."
    yield from (f"warning: {each}" for each in run.warnings)
    if held_out := run.header.scope.held_out:
        yield f"It left out {count(len(held_out), 'holdout case')}."


def _export(run: Run, folder: Path) -> None:
    for iteration, files in export(run, folder).items():
        try:
            write_folder(iteration, files)
        except (OSError, ValueError) as error:
            raise InputError.at(iteration, f"cannot be written: {error}.") from None
        output.note(f"Wrote {display_path(iteration)}")
