"""`skill-eval calibrate`"""

from collections.abc import Sequence
from pathlib import Path

import click

from skill_evals.analysis.savings import Saved
from skill_evals.audit.judges import screening
from skill_evals.audit.judges.calibration import Calibration
from skill_evals.audit.judges.render import calibration_data, calibration_lines
from skill_evals.checks.judging.labels import read_labels
from skill_evals.cli import output
from skill_evals.cli.commands.label import DEFAULT_LABELS
from skill_evals.cli.options.base import RUN, GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.recordings import BUDGET, OUT, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.progress import evaluate_in_terminal
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.engine.locks import LockedJudge
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run
from skill_evals.runlog.summary import replay_notice

_FOR_ASKING = (
    MODELS.only("judge", "grader_cli", "votes", "constrain", "grader_timeout", "jobs", "config")
    + RECORDINGS.only("record", "replay")
    + BUDGET.without("dry_run")
    + group("The run", OUT)
)


@click.command("calibrate", cls=GroupedCommand)
@click.argument("logs", nargs=-1, metavar="[RUN]...", type=RUN)
@group(
    "Calibrating",
    value("--labels path FILE", "Labels or labelled pairs. Default: see above."),
    flag("--show-holdout", "Quote holdout cases among the disagreements too."),
    flag("--json as_json", "Print the result as JSON."),
)
@_FOR_ASKING
def command(
    logs: Sequence[Path], path: Path | None, show_holdout: bool, as_json: bool, options: RunFlags
) -> ExitCode:
    """Set a judge against labels, and say whether to trust it. It changes no result.

    \b
    calibrate RUN             the verdicts in that log, against labels.jsonl; no calls
    calibrate --judge M       ask that judge about the starter set, or about --labels
    calibrate RUN --judge M   the same, and correct the pass rate of its run by it
    """
    run = read_merged(logs) if logs else None
    if options.judge is not None:
        calibration = _by_asking(path or screening.STARTER_SET, run, options)
    elif run is None:
        raise click.UsageError("Give a run log, or name a judge with --judge.")
    else:
        refuse_given(_FOR_ASKING.names, "is for asking a judge. Name one with --judge.")
        calibration = screening.calibration_from_log(run, path or DEFAULT_LABELS, show_holdout)
    if as_json:
        output.data(calibration_data(calibration))
    else:
        output.result("\n".join(calibration_lines(calibration)))
    whole = all(each.ruling for each in calibration.rulings)
    return ExitCode.OK if whole else ExitCode.INCOMPLETE


def _by_asking(path: Path, run: Run | None, options: RunOptions) -> Calibration:
    if not (labels := list(read_labels(path).by_key.values())):
        raise InputError.at(path, "has no labels.")
    prepared = prepare(screening.screening_options(labels, options))
    if run and _judge_of(run) != _judge_of(prepared.run):
        raise SkillEvalError("that run had another judge, or other votes. Leave it out.")
    screened = evaluate_in_terminal(prepared)
    if screened.cut_short:
        output.note(f"Stopped early, so there are no figures: {screened.cut_short}")
        click.get_current_context().exit(ExitCode.INCOMPLETE)
    if notice := replay_notice(screened):
        output.note(notice)
    for saving in Saved.of(screened.results()).notes():
        output.note(f"{saving}.")
    return screening.calibration_by_asking(labels, screened, run)


def _judge_of(run: Run) -> LockedJudge | None:
    judge = run.header.judge
    return LockedJudge.of_record(judge, run.header.settings.votes) if judge else None
