"""`skill-eval show`"""

import shlex
from pathlib import Path

import click

from skill_evals.analysis.holdout import concealed_result
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, value
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.formatting import one_line
from skill_evals.reports.one_case import case_lines
from skill_evals.reports.terminal import quoted
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import is_the_latest, require_runs
from skill_evals.runlog.lookup import case_in, first_unpassed, latest_run_with
from skill_evals.runlog.notes import NOTES, read_notes
from skill_evals.runlog.run import Run


@click.command("show", cls=GroupedCommand)
@click.argument("case", required=False)
@group(
    "Options",
    value("--run log RUN", "A log, or a run's id. Default: the latest run that has the case."),
    flag("-v --verbose", "Show the judge's prompts and raw replies too."),
    flag("--show-holdout", "Show more of a holdout case than its verdict."),
)
def command(case: str | None, log: Path | None, verbose: bool, show_holdout: bool) -> None:
    """Print one case of a run: what was sent, the conversation, and each check with its evidence.

    CASE is any part of an id or of a name. By default it is the first case that did not pass.
    """
    run, case_id = _find(case, log)
    for arm in run.header.arms:
        result = run.result(case_id, arm)
        result = result if show_holdout else concealed_result(result)
        lines = case_lines(run, result, verbose=verbose, colour=output.wants_colour())
        output.result("\n".join(lines))
    _show_notes(case_id)
    if log is None:
        output.note(one_line(f"Its earlier runs: skill-eval history {shlex.quote(case_id)}"))


def _show_notes(case_id: str) -> None:
    """Those that were written in the workbench, on any run of the case."""
    try:
        notes = [note for note in read_notes(Path(NOTES)) if note.case == case_id]
    except InputError as error:
        output.warnings(error.problems)
        return
    for note in notes:
        kind = f" ({note.kind})" if note.kind else ""
        title = f"NOTE{kind} on {note.arm}, repeat {note.repeat}, in run {note.run}"
        output.result(quoted(one_line(title), note.text))


def _find(wanted: str | None, log: Path | None) -> tuple[Run, str]:
    if wanted and log is None:
        logged, run, case_id = latest_run_with(wanted)
        if not is_the_latest(logged.path):
            output.note(f"The latest run lacks this case. It is from {display_path(logged.path)}.")
        return run, case_id
    run = read_run(log or require_runs()[0].path)
    return run, case_in(run, wanted) if wanted else first_unpassed(run)
