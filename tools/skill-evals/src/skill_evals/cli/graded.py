"""A graded run, from its options to its exit status."""

import json
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from skill_evals.checks.judging.labels import Labels, read_labels
from skill_evals.cli import output
from skill_evals.cli.concluding import Conclusion
from skill_evals.cli.options.arms import Arms
from skill_evals.cli.options.base import command_line, gather
from skill_evals.cli.options.models import Asking
from skill_evals.cli.options.recordings import Sourcing
from skill_evals.cli.options.sandbox import Isolating
from skill_evals.cli.progress import InOrder, ProgressBar, open_log
from skill_evals.core.case import CaseKind
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.estimate import forecast
from skill_evals.engine.execute import FAILED_FAST, INTERRUPTED
from skill_evals.engine.locks import LockedJudge, verify_locks
from skill_evals.engine.plan import Plan
from skill_evals.engine.pruning import prune
from skill_evals.engine.session import Session
from skill_evals.models.config import NO_MODEL
from skill_evals.reports.terminal import forecast_lines
from skill_evals.runlog.events import Event
from skill_evals.runlog.files import LogWriteError
from skill_evals.runlog.run import Result
from skill_evals.suites.selection import SelectedCases


def grade_cases(chosen: SelectedCases, given: dict[str, Any]) -> ExitCode:
    session = _session(chosen, given)
    conclusion = gather(Conclusion, given)
    conclusion.check(session.run, given["resume"] or given["out"])
    _refuse_a_log_that_is_read(session.plan, given["out"])
    if given["dry_run"]:
        return _dry_run(session, as_json=conclusion.as_json)
    status = _carry_out(session, conclusion, given["resume"] or given["out"])
    if given["prune"] and (store := session.sources.store) and not session.run.cut_short:
        output.note(f"Pruned {count(prune(store, session.run, given['paths']), 'recording')}.")
    return status


def _session(chosen: SelectedCases, given: dict[str, Any]) -> Session:
    asking, sourcing = gather(Asking, given), gather(Sourcing, given)
    cases, resume, out = chosen.cases, given["resume"], given["out"]
    if not chosen.scope.left_out and cases and all(case.skip for case in cases):
        raise SkillEvalError(f"every selected case is skipped; {cases[0].id}: {cases[0].skip}")
    if resume and out and resume.resolve() != out.resolve():
        raise click.UsageError("--resume adds to the log that it names. Leave out --out.")
    if resume and sourcing.prune:
        raise click.UsageError(
            "--prune must see a whole run. Resume first, then prune with --replay."
        )
    arms, isolating = gather(Arms, given), gather(Isolating, given)
    stores = (sourcing.record, out, resume, given["baseline"])
    sources = isolating.sources(sourcing.sources(), cases, *stores)
    plan = Plan(
        arms=arms.of(isolating.models(asking.model_configs() or [NO_MODEL]), cases),
        judge=asking.judge_config(),
        settings=arms.settings(asking.vote_count, chosen.only_triggers),
        scope=chosen.scope,
        shard=chosen.shard,
        replay=sources.replay,
        edited_recordings=sourcing.edited_recordings(),
        labels=read_labels(given["labels"]) if given["labels"] else Labels(),
    )
    if (
        plan.settings.repeats == 1
        and not arms.repeat
        and any(c.kind is CaseKind.TRIGGER for c in cases)
    ):
        output.note(
            "Among other cases, each trigger query is asked once. Alone it gets three tries."
        )
    verify_locks(chosen.steps, LockedJudge.of(plan.judge, plan.settings.votes))
    return Session(plan, asking.pace(), sources, resume)


def _refuse_a_log_that_is_read(plan: Plan, out: Path | None) -> None:
    """A log stands for its latest run, so the next such command would read this one instead."""
    for model in (*(arm.model for arm in plan.arms), *([plan.judge] if plan.judge else [])):
        source = Path(model.target.partition("#")[0])
        if out and model.kind == "run" and source.resolve() == out.resolve():
            raise click.UsageError(f"--out is the log that {model.name} reads. Name another file.")


def _dry_run(session: Session, *, as_json: bool) -> ExitCode:
    expected = forecast(session.plan, session.trials, session.sources)
    if as_json:
        output.result(json.dumps({"version": 1, **asdict(expected)}, indent=2))
    else:
        output.result("\n".join(forecast_lines(expected)))
    output.note("This was a dry run; nothing was asked or graded.")
    return ExitCode.OK


def _carry_out(session: Session, conclusion: Conclusion, out: Path | None) -> ExitCode:
    run, (engine, log) = session.run, open_log(session, out)
    bar = ProgressBar(len(session.trials))

    def show(result: Result) -> None:
        with bar.lifted():
            conclusion.show(run, result)

    def observe(event: Event) -> None:
        bar.observe(event)
        in_order.advance()

    in_order = InOrder(run, show)
    try:
        with closing(bar), suppress(KeyboardInterrupt):
            session.execute(engine, log, observe)
    except LogWriteError as error:
        output.note(f"error: {error}")
        return ExitCode.INCOMPLETE
    stopped = run.end.stopped if run.end else INTERRUPTED
    # The user chose to stop, so what was not asked is no news, and would bury what is.
    only_finished = stopped in (FAILED_FAST, INTERRUPTED)
    for result in in_order.waiting:
        if result.finished or not only_finished:
            conclusion.show(run, result)
    status = conclusion.conclude(run, only_finished=only_finished)
    if run.cut_short:
        undone = sum(result.verdict is Verdict.ERROR for result in run.results())
        left = f" with {count(undone, 'case')} left to do" if undone else ""
        kept = command_line(
            lambda name: name not in ("out", "resume", "prune"), "--resume", str(log.path)
        )
        output.note(f"Stopped{left}: {stopped}\nTo finish: {kept}")
    return ExitCode.INTERRUPTED if stopped == INTERRUPTED else status
