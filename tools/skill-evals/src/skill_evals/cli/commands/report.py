"""`skill-eval report`"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from skill_evals.analysis.holdout import concealed
from skill_evals.cli import output
from skill_evals.cli.concluding import Conclusion
from skill_evals.cli.options.base import FILE, FOLDER, GroupedCommand, gather, group, value
from skill_evals.cli.options.reports import gate_options, report_options
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.folders import write_folder
from skill_evals.reports.skill_creator import export
from skill_evals.runlog.files import LogWriter
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run


@click.command("report", cls=GroupedCommand)
@click.argument("logs", nargs=-1, required=True, metavar="RUN...", type=FILE)
@gate_options
@report_options
@group(
    "Other files",
    value("--out", "FILE", "Write the merged run as one log.", type=FILE),
    value(
        "--skill-creator",
        "DIR",
        "Write the tasks here as a new iteration, for skill-creator's viewer.",
        type=FOLDER,
    ),
)
def command(
    logs: Sequence[Path], out: Path | None, skill_creator: Path | None, **given: Any
) -> None:
    """Merge run logs, such as those of shards, and report on them.

    The output and the exit status are those that one run of all their cases would give.
    """
    run, conclusion = read_merged(logs), gather(Conclusion, given)
    conclusion.check(run, out)
    if out:
        with closing(LogWriter(out)) as log:
            for event in run.events():
                log.write(event)
    if skill_creator:
        _export(run if conclusion.show_holdout else concealed(run), skill_creator)
    for result in run.results():
        conclusion.show(run, result)
    click.get_current_context().exit(conclusion.conclude(run))


def _export(run: Run, folder: Path) -> None:
    for iteration, files in export(run, folder).items():
        try:
            write_folder(iteration, files)
        except (OSError, ValueError) as error:
            raise InputError.at(iteration, f"cannot be written: {error}.") from None
        output.note(f"Wrote {display_path(iteration)}")
