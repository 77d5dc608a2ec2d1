"""The options for logs, recordings and budgets."""

import click

from skill_evals.cli.options.base import Number, flag, group, value

OUT = value("--out FILE", "The run log. Default: a new file under .skill-eval/.")

RECORDINGS = group(
    "Recordings",
    value("--record DIR", "Store each reply here, and reuse those already there."),
    value("--replay DIR", "Use only the replies stored here. Needs no key."),
    flag("--refresh", "With --record: ask again, and list the replies that drifted."),
    flag("--prune", "Delete recordings that this run replaced, or whose case is gone."),
    value(
        "--recordings-since REF",
        "Flag recordings edited since the merge base with this revision. Default: --changed.",
    ),
)

BUDGET = group(
    "Spending",
    flag("--dry-run", "Count the calls and estimate the tokens, and ask nothing."),
    value("--max-calls N", "Stop, as incomplete, after this many calls.", type=click.IntRange(0)),
    value("--max-cost X", "The same at this cost. Needs prices.", type=Number(min=0)),
)
