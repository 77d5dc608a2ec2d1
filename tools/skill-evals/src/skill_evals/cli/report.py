"""`skill-eval report`"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from skill_evals.cli.concluding import Conclusion
from skill_evals.cli.options import FILE, GroupedCommand, gather, group, value
from skill_evals.cli.reporting_options import gate_options, report_options
from skill_evals.engine.log import LogWriter
from skill_evals.engine.merge import read_merged


@click.command("report", cls=GroupedCommand)
@click.argument("logs", nargs=-1, required=True, metavar="RUN...", type=FILE)
@gate_options
@report_options
@group("Merging", value("--out", "FILE", "Write the merged run as one log.", type=FILE))
def command(logs: Sequence[Path], out: Path | None, **given: Any) -> None:
    """Merge run logs, such as those of shards, and report on them.

    The output and the exit status are those that one run of all their cases would give.
    """
    run, conclusion = read_merged(logs), gather(Conclusion, given)
    conclusion.check(run, out)
    if out:
        with closing(LogWriter(out)) as log:
            for event in run.events():
                log.write(event)
    for result in run.results():
        conclusion.show(run, result)
    click.get_current_context().exit(conclusion.conclude(run))
