"""`skill-eval run`"""

from collections.abc import Sequence
from typing import Any

import click

from skill_evals.cli import output, printing
from skill_evals.cli.options import arms, models, recordings, reports, sandbox, selection
from skill_evals.cli.options.base import (
    FILE,
    OUT,
    GroupedCommand,
    flag,
    gather,
    group,
    refuse_given,
    value,
)
from skill_evals.core.case import Case
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line
from skill_evals.suites.selection import tag_counts

_ONLY_WHEN_GRADING = (
    arms.options
    + sandbox.options
    + recordings.recording_options
    + recordings.budget_options
    + reports.gate_options
    + reports.report_options.without("verbose")
)


@click.command("run", cls=GroupedCommand)
@selection.paths_argument
@selection.options
@printing.options
@models.options
@arms.options
@sandbox.options
@group(
    "The run",
    flag("--exact", "Compare prose and strings verbatim, and allow no extra keys."),
    value("--labels", "FILE", "Settle MANUAL checks by these labels.", type=FILE),
    OUT,
    value("--resume", "RUN", "Finish this log, asking only for what it lacks.", type=FILE),
)
@recordings.recording_options
@recordings.budget_options
@reports.gate_options
@reports.report_options
def command(**given: Any) -> None:
    """Print the cases' prompts or, with a model named, run and grade them.

    A PATH is a case, a fixtures folder, a file of cases such as evals.json, or any folder above.

    \b
    Exit status: 0 all passed or the gate was met, 1 a case failed or the gate was missed,
    2 wrong usage or a broken suite, 3 incomplete (ERROR or MANUAL), 130 interrupted.
    """
    has_a_model = bool(gather(models.Asking, given).specs)
    grading = (has_a_model or given["allow_commands"]) and not given["list_tags"]
    if grading:
        refuse_given(["format", "prompt_only"], "is for print mode. For data, use --json.")
    else:
        unused = [*_ONLY_WHEN_GRADING.names, "labels", "out", "resume"]
        refuse_given(unused, "needs a model to grade. Name one with --model.")
    chosen = gather(selection.Choosing, given).choose(
        drafts=not grading, only_scripts=grading and not has_a_model
    )
    if grading:
        # Imported here, so that print mode loads neither asyncio nor any provider.
        from skill_evals.cli.graded import grade_cases

        status = grade_cases(chosen, given)
    elif given["list_tags"]:
        status = _list_tags(chosen.cases)
    else:
        status = gather(printing.Printing, given).show(chosen.cases)
    click.get_current_context().exit(status)


def _list_tags(cases: Sequence[Case]) -> ExitCode:
    for tag, number in tag_counts(cases).items():
        output.result(f"{one_line(tag)} {number}")
    if not any(case.tags for case in cases):
        output.note("No case has a tag.")
    return ExitCode.OK
