"""`skill-eval compare`"""

import asyncio
import filecmp
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.analysis.arms import ArmResults, arm_named, arms_of, pairs_among, told_apart
from skill_evals.analysis.comparison import FLOOR, Comparison, require_shared_cases
from skill_evals.analysis.conditions import condition_notes
from skill_evals.analysis.gates import require_whole
from skill_evals.analysis.holdout import concealed
from skill_evals.analysis.preference import Preference
from skill_evals.audit.judges.pairwise import preference
from skill_evals.cli import output
from skill_evals.cli.options.base import (
    RUN,
    GroupedCommand,
    Number,
    flag,
    group,
    refuse_given,
    value,
)
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.recordings import BUDGET, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.reports import html, markdown
from skill_evals.reports.comparison_text import comparison_data, comparison_lines
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run
from skill_evals.stats.paired import MARGIN

_FOR_PREFERENCE = (
    MODELS.only("judge", "grader_cli", "constrain", "grader_timeout", "jobs", "config")
    + RECORDINGS.only("record", "replay")
    + BUDGET.without("dry_run")
)


@click.command("compare", cls=GroupedCommand)
@click.argument("logs", nargs=-1, required=True, metavar="RUN [RUN]", type=RUN)
@group(
    "Comparing",
    value("--arm arms NAME", "Give it twice, to choose the first and the second.", multiple=True),
    value(
        "--require equivalent|better|no-worse",
        "Exit 1 unless the second arm is shown to be so.",
        type=click.Choice(["equivalent", "better", "no-worse"]),
    ),
    value(
        "--margin M",
        f"The gap that does not matter to you. Default: {MARGIN}.",
        type=Number(min=0.001, max=1, max_open=True),
        default=MARGIN,
    ),
    value(
        "--floor SHARE",
        f"The pass rate below which agreeing is no merit. Default: {FLOOR}.",
        default=FLOOR,
    ),
)
@group(
    "Reports",
    flag("--show-holdout", "Show more of holdout cases than their verdicts."),
    flag("--json as_json", "Print the comparison as JSON."),
    value("--markdown markdown_file FILE", "Write Markdown."),
    value("--html html_file FILE", "Write one page that works offline."),
)
@_FOR_PREFERENCE
def command(
    logs: Sequence[Path],
    arms: Sequence[str],
    require: str | None,
    margin: float,
    floor: float,
    as_json: bool,
    markdown_file: Path | None,
    html_file: Path | None,
    show_holdout: bool,
    options: RunFlags,
) -> ExitCode:
    """Compare two run logs, or the arms of one, case by case.

    Differences are the second minus the first. It exits 0 unless --require is given.
    With --judge, that model also says which reply is better, without names and in both orders.
    """
    runs = [read_merged([log]) for log in logs]
    if require:
        _vouch_for(logs, runs, arms)
    shown = runs if show_holdout else list(map(concealed, runs))
    comparisons = [Comparison(*pair, margin, floor) for pair in _pairs(logs, shown, arms)]
    for comparison in comparisons:
        require_shared_cases(comparison)
    gates = [comparison.gate(require) for comparison in comparisons if require]
    status = min((code for code, _ in gates if code), default=ExitCode.OK)
    gate_lines = [line for _, line in gates]
    output.refuse_same_file(markdown_file, html_file)
    for path, mark in ((markdown_file, markdown.MARK), (html_file, html.MARK)):
        if path:
            output.refuse_to_overwrite(path, mark)
    if options.judge is not None:
        whole = [Comparison(*pair) for pair in _pairs(logs, runs, arms)]
        options = replace(options, always_log=False)
        preferences = asyncio.run(_preferences(whole, options, show_holdout))
        comparisons = [
            replace(c, preference=p) for c, p in zip(comparisons, preferences, strict=True)
        ]
    else:
        refuse_given(_FOR_PREFERENCE.names, "is for a blind preference. Name a judge with --judge.")
    if as_json:
        main, *further = map(comparison_data, comparisons)
        output.data({**main, "exit_status": status, "further": further})
    else:
        blocks = ("\n".join(comparison_lines(each)) for each in comparisons)
        output.result("\n".join(["\n\n".join(blocks), *gate_lines]))
    if markdown_file:
        output.write_file(markdown_file, markdown.of_comparisons(comparisons, gate_lines))
    if html_file:
        output.write_file(html_file, html.of_comparisons(comparisons, gate_lines))
    output.job_summary(lambda: markdown.of_comparisons(comparisons, gate_lines))
    return status


def _vouch_for(logs: Sequence[Path], runs: Sequence[Run], arms: Sequence[str]) -> None:
    """A gate needs two whole runs, and says what they left unchecked, as their summaries did."""
    if len(logs) == 2 and filecmp.cmp(logs[0], logs[1], shallow=False) and len(set(arms)) < 2:
        raise SkillEvalError(
            f"both are the latest run of {display_path(logs[0])}. A run cannot be held to itself, "
            "so give each a log of its own."
        )
    notes = []
    for run in runs:
        require_whole(run, "meet --require")
        notes += [f"Not read, and so not tested: {path}" for path in run.header.scope.not_read]
        notes += run.warnings
        notes += map(str, condition_notes(list(concealed(run).results())))
    for note in dict.fromkeys(notes):
        output.note_line(f"note: {note}")


async def _preferences(
    comparisons: Sequence[Comparison], options: RunOptions, show_holdout: bool
) -> list[Preference]:
    async with aclosing(ModelPool.within(options)) as pool:
        return [await preference(each, options, pool, show_holdout) for each in comparisons]


def _pairs(
    logs: Sequence[Path], runs: Sequence[Run], names: Sequence[str]
) -> list[tuple[ArmResults, ArmResults]]:
    if len(logs) > 2 or len(names) not in (0, 2):
        raise click.UsageError("Give one or two logs, and --arm twice or not at all.")
    sides = list(map(arms_of, runs))
    if len(logs) == 1 and not names:
        if not (pairs := pairs_among(sides[0])):
            raise SkillEvalError(f"{display_path(logs[0])} has one arm. Give a second log.")
        return pairs
    labels = display_path(logs[0]), display_path(logs[-1])
    first = arm_named(sides[0], names[0] if names else None, labels[0])
    second = arm_named(sides[-1], names[1] if names else None, labels[1])
    if first is second:
        raise click.UsageError("Name two different arms.")
    return [told_apart(first, second, labels)]
