"""`skill-eval run`"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import ARMS, MODELS, SANDBOX
from skill_evals.cli.options.recordings import BUDGET, OUT, RECORDINGS
from skill_evals.cli.options.reports import GATES, REPORTS, GateOptions, ReportOptions
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import SELECTION
from skill_evals.cli.printing import PRINTING, PrintOptions
from skill_evals.core.case import Case
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line
from skill_evals.suites.scope import tag_counts
from skill_evals.suites.selection import Subset, read_suites, select_cases

_COMMON = (
    *("models", "judge", "keywords", "tags", "changed", "failed", "repeat", "without_skill"),
    *("record", "replay", "baseline", "html", "verbose"),
)
_CHOOSING = group(
    "Choosing cases",
    flag("--failed", "Only cases that did not pass last time."),
    flag("--list-tags", "List the tags, with counts of cases."),
)
_THE_RUN = group(
    "The run",
    value("--confirm N", "Rerun a new failure up to N times, and count it only if most fail too."),
    value("--labels FILE", "Settle MANUAL checks by these labels."),
    OUT,
    value("--resume RUN", "Finish this log, asking only for what it lacks."),
    flag("--watch", "On each save, run the cases that it affects. --max-calls is for all of them."),
)
_WHEN_GRADING = ARMS + SANDBOX + _THE_RUN + RECORDINGS + BUDGET + GATES + REPORTS
_ON_THE_SUITE = ("min_pass_rate", "min_score", "max_drop")
_NOT_WHEN_WATCHING = (
    *("failed", "changed", "shard", "out", "resume", "prune", "dry_run", "as_json", "confirm"),
    *_ON_THE_SUITE,
)


@click.command("run", cls=GroupedCommand, common=_COMMON)
@click.argument("paths", nargs=-1, metavar="PATH...", type=click.Path(path_type=Path))
@SELECTION + _CHOOSING
@PRINTING + MODELS + _WHEN_GRADING
def command(
    options: RunFlags,
    printing: PrintOptions,
    gates: GateOptions,
    reports: ReportOptions,
    list_tags: bool,
    failed: bool,
    watch: bool,
    dry_run: bool,
) -> ExitCode:
    """Print the cases' prompts or, with a model named, run and grade them.

    A PATH is a case, a fixtures folder, a file of cases such as evals.json, or any folder above.

    Exit status: 0 all passed or the gate was met, 1 a case failed or the gate was missed,
    2 wrong usage or a broken suite, 3 incomplete (ERROR or MANUAL), 130 interrupted.
    """
    if not options.paths:
        if not (failed or watch):
            raise click.MissingParameter(param_type="argument", param_hint="'PATH...'")
        options = replace(options, paths=[Path()])
    if failed:
        options = replace(options, subset=Subset("failed", partial(_did_not_pass, options)))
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
    options = replace(options, private=[gates.baseline] if gates.baseline else [], in_history=True)
    if failed:
        refuse_given(_ON_THE_SUITE, "is on the whole suite, and --failed runs only a part.")
    if watch:
        from skill_evals.cli.commands.run_watching import run_watching

        refuse_given(_NOT_WHEN_WATCHING, "does not go with --watch.")
        return run_watching(options, RunReporter(gates, reports))
    return run_graded(options, RunReporter(gates, reports), dry_run=dry_run)


def _did_not_pass(options: RunFlags, cases: Sequence[Case]) -> Collection[str]:
    from skill_evals.analysis.failures import did_not_pass
    from skill_evals.runlog.files import read_run

    if options.resume:  # What has passed since it started is still part of it.
        return set(read_run(options.resume).header.planned)
    if not (failing := did_not_pass(list(map(str, options.models)), cases)):
        output.note("No case here has a failure as its latest result, so there is none to rerun.")
    return failing


def _list_tags(cases: Sequence[Case]) -> ExitCode:
    for tag, number in tag_counts(cases).items():
        output.result(f"{one_line(tag)} {number}")
    if not any(case.tags for case in cases):
        output.note("No case has a tag.")
    return ExitCode.OK
