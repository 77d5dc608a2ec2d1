"""The options that choose cases."""

from collections.abc import Sequence
from pathlib import Path

import click

from skill_evals.cli import output
from skill_evals.cli.options import flag, group, value
from skill_evals.core.case import Case
from skill_evals.core.text import one_line
from skill_evals.suites.loading import load

paths_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path)
)

options = group(
    "Choosing cases",
    value("--tag tags", "TAG", "Only cases with this tag. Repeat it to need all.", multiple=True),
    value("--exclude-tag excluded_tags", "TAG", "Leave out cases with this tag.", multiple=True),
    value("-k keywords", "TEXT", "Only cases whose id has this. Repeat it for any.", multiple=True),
    flag("--list-tags", "List the tags and how many cases have each."),
    flag("--keep-going", "Run the sound cases, and count broken ones as ERROR."),
)


def load_cases(paths: Sequence[Path], *, exact: bool = False) -> list[Case]:
    loaded = load(paths, exact=exact)
    for warning in loaded.warnings:
        output.note(f"warning: {one_line(str(warning))}")
    return loaded.cases
