"""`skill-eval calibrate`"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skill_evals.analysis.summary import replay_notice
from skill_evals.audit.judges.calibration import Calibration, LabelledRuling
from skill_evals.audit.judges.render import calibration_data, calibration_lines
from skill_evals.audit.judges.sampling import JudgedCheck, judged_checks
from skill_evals.audit.judges.screening import STARTER_SET, screening
from skill_evals.checks.judging.labels import Labels, read_labels
from skill_evals.cli import output
from skill_evals.cli.commands.label import DEFAULT_LABELS
from skill_evals.cli.options import models, recordings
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
from skill_evals.cli.progress import run_with_progress
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.engine.locks import LockedJudge
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run

_FOR_ASKING = (
    models.options.only(
        "judge", "grader_cli", "votes", "constrain", "grader_timeout", "jobs", "config"
    )
    + recordings.recording_options.only("record", "replay")
    + recordings.budget_options.without("dry_run")
    + group("The run", OUT)
)


@click.command("calibrate", cls=GroupedCommand)
@click.argument("logs", nargs=-1, metavar="[RUN]...", type=FILE)
@group(
    "Calibrating",
    value("--labels path", "FILE", "Labels or labelled pairs. Default: see above.", type=FILE),
    flag("--show-holdout", "Quote holdout cases among the disagreements too."),
    flag("--json as_json", "Print the result as JSON."),
)
@_FOR_ASKING
def command(logs: Sequence[Path], path: Path | None, as_json: bool, **given: Any) -> None:
    """Set a judge against labels, and say whether to trust it. It changes no result.

    \b
    calibrate RUN             the verdicts in that log, against labels.jsonl; no calls
    calibrate --judge M       ask that judge about the starter set, or about --labels
    calibrate RUN --judge M   the same, and correct the pass rate of its run by it
    """
    options = gather(models.Asking, given)
    run = read_merged(logs) if logs else None
    if options.names_a_judge or run is None:
        calibration = _by_asking(path or STARTER_SET, run, given)
    else:
        refuse_given(_FOR_ASKING.names, "is for asking a judge. Name one with --judge.")
        calibration = _from_the_log(path or DEFAULT_LABELS, run, given["show_holdout"])
    if as_json:
        output.result(json.dumps({"version": 1, **calibration_data(calibration)}, indent=2))
    else:
        output.result("\n".join(calibration_lines(calibration)))
    whole = all(each.ruling for each in calibration.rulings)
    click.get_current_context().exit(ExitCode.OK if whole else ExitCode.INCOMPLETE)


def _from_the_log(path: Path, run: Run, show_holdout: bool) -> Calibration:
    if run.header.judge is None:
        raise SkillEvalError("that run had no judge. To screen one, name it with --judge.")
    checks, labels = _ruled_on(run), read_labels(path) if path.exists() else Labels()
    heard = [
        LabelledRuling(labels.by_key[c.key], c.ruling, holdout=c.holdout and not show_holdout)
        for c in checks
        if c.key in labels.by_key
    ]
    if not heard:
        cause = "has no label for a check that this run's judge ruled on."
        raise InputError.at(path, f"{cause} Give some with `skill-eval label`.")
    return Calibration(run.header.judge.name, heard, _population(checks), drawn_by_verdict=True)


def _by_asking(path: Path, run: Run | None, given: dict[str, Any]) -> Calibration:
    options = gather(models.Asking, given)
    if not options.names_a_judge or (judge := options.judge_config()) is None:
        raise click.UsageError("Give a run log, or name a judge with --judge.")
    judged = (
        run
        and run.header.judge
        and LockedJudge.of_record(run.header.judge, run.header.settings.votes)
    )
    if run and judged != LockedJudge.of(judge, options.vote_count):
        raise SkillEvalError("that run had another judge, or other votes. Leave it out.")
    if not (labels := list(read_labels(path).by_key.values())):
        raise InputError.at(path, "has no labels.")
    sources = gather(recordings.Sourcing, given).sources()
    session = screening(labels, judge, options.vote_count, options.pace(), sources)
    run_with_progress(session, given["out"])
    if stopped := session.run.cut_short:
        output.note(f"Stopped early, so there are no figures: {stopped}")
        click.get_current_context().exit(ExitCode.INCOMPLETE)
    if notice := replay_notice(session.run):
        output.note(notice)
    grades = (result.trials[0].grade for result in session.run.results())
    heard = [
        LabelledRuling(
            label, next((each.ruling for each in grade.judgments), None), "; ".join(grade.reasons)
        )
        for label, grade in zip(labels, grades, strict=True)
    ]
    calibration = Calibration(
        session.run.header.judge.name if session.run.header.judge else "", heard
    )
    return replace(calibration, population=_population(_ruled_on(run))) if run else calibration


def _ruled_on(run: Run) -> list[JudgedCheck]:
    return [check for check in judged_checks(run) if check.ruling]


def _population(checks: Sequence[JudgedCheck]) -> tuple[int, int]:
    passes = sum(check.ruling.holds for check in checks if check.ruling)
    return passes, len(checks) - passes
