"""`skill-eval run`"""

from collections.abc import Sequence
from dataclasses import replace

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import ARMS, MODELS, SANDBOX
from skill_evals.cli.options.recordings import BUDGET, OUT, RECORDINGS
from skill_evals.cli.options.reports import GATES, REPORTS, GateOptions, ReportOptions
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import SELECTION, paths_argument
from skill_evals.cli.printing import PRINTING, PrintOptions
from skill_evals.core.case import Case
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line
from skill_evals.suites.scope import tag_counts
from skill_evals.suites.selection import read_suites, select_cases

_COMMON = (
    *("models", "judge", "keywords", "tags", "changed", "repeat", "without_skill"),
    *("record", "replay", "baseline", "html", "verbose"),
)
_THE_RUN = group(
    "The run",
    value("--confirm N", "Rerun a new failure up to N times, and count it only if most fail too."),
    value("--labels FILE", "Settle MANUAL checks by these labels."),
    OUT,
    value("--resume RUN", "Finish this log, asking only for what it lacks."),
)
_WHEN_GRADING = ARMS + SANDBOX + _THE_RUN + RECORDINGS + BUDGET + GATES + REPORTS


@click.command("run", cls=GroupedCommand, common=_COMMON)
@paths_argument
@SELECTION + group("Choosing cases", flag("--list-tags", "List the tags, with counts of cases."))
@PRINTING + MODELS + _WHEN_GRADING
def command(
    options: RunFlags,
    printing: PrintOptions,
    gates: GateOptions,
    reports: ReportOptions,
    list_tags: bool,
    dry_run: bool,
) -> ExitCode:
    """Print the cases' prompts or, with a model named, run and grade them.

    A PATH is a case, a fixtures folder, a file of cases such as evals.json, or any folder above.

    Exit status: 0 all passed or the gate was met, 1 a case failed or the gate was missed,
    2 wrong usage or a broken suite, 3 incomplete (ERROR or MANUAL), 130 interrupted.
    """
    if list_tags or not (options.models or options.allow_commands):
        unused = _WHEN_GRADING.without("verbose").names
        refuse_given(unused, "needs a model to grade. Name one with --model.")
        options = replace(options, holdout=options.holdout or list_tags)
        everything = read_suites(options, output.note_line, drafts=True).cases
        cases = select_cases(everything, options, output.note_line).cases
        return _list_tags(cases) if list_tags else printing.show(cases)
    # Imported here, so that print mode loads neither asyncio nor any provider.
    from skill_evals.cli.commands.run_graded import run_graded
    from skill_evals.cli.results import RunReporter

    refuse_given(["format", "prompt_only"], "is for print mode. For data, use --json.")
    options = replace(options, private=[gates.baseline] if gates.baseline else [])
    return run_graded(options, RunReporter(gates, reports), dry_run=dry_run)


def _list_tags(cases: Sequence[Case]) -> ExitCode:
    for tag, number in tag_counts(cases).items():
        output.result(f"{one_line(tag)} {number}")
    if not any(case.tags for case in cases):
        output.note("No case has a tag.")
    return ExitCode.OK
