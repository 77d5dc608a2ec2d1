"""The options that choose cases."""

import re
from pathlib import Path

import click

from skill_evals.cli.options.base import flag, group, value


def _shard(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write I/N with I from 1 to N, such as 2/4.")
    return int(found[1]), int(found[2])


paths_argument = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path)
)

skill_option = value(
    "--skill PATH",
    "The skill, for a file of cases that has none beside it.",
    type=click.Path(path_type=Path),
)

SELECTION = group(
    "Choosing cases",
    value("--tag tags TAG", "Only cases with this tag. Repeat it to need all.", multiple=True),
    value("--exclude-tag excluded_tags TAG", "Leave out cases with this tag.", multiple=True),
    value("-k keywords TEXT", "Only cases whose id has this. Repeat it for any.", multiple=True),
    value("--changed REF", "Only cases that differ from the merge base with this revision."),
    value(
        "--shard I/N",
        "Only the Ith of N parts, balanced by the times in --baseline.",
        callback=_shard,
    ),
    flag("--holdout", "Take the cases tagged holdout too."),
    skill_option,
    flag("--keep-going", "Run the sound cases, and count broken ones as ERROR."),
    flag("--exact", "Compare prose and strings verbatim, and allow no extra keys."),
)
