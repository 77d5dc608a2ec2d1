"""`skill-eval list`"""

from collections.abc import Sequence
from pathlib import Path

import click

from skill_evals.audit.overview import render
from skill_evals.audit.overview.survey import survey
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group
from skill_evals.cli.options.selection import skill_option
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line


@click.command("list", cls=GroupedCommand)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@group("Options", flag("--json as_json", "Print it as JSON."), skill_option)
def command(paths: Sequence[Path], as_json: bool, skill: Path | None) -> ExitCode:
    """Show each skill, its suites and what they need, and what was not read. It runs nothing.

    A PATH is any folder or file of cases. By default it is the current folder.
    """
    paths = paths or [Path()]
    found = survey(paths, skill)
    if as_json:
        output.data(render.data(found))
    else:
        output.result("\n".join(map(one_line, render.lines(found, paths))))
    return ExitCode.OK
