"""`skill-eval run` with a model: from its options to its exit status."""

from collections import deque
from dataclasses import asdict, replace
from functools import partial

import click

from skill_evals.analysis.gates import Gates
from skill_evals.cli import output
from skill_evals.cli.options.base import BASELINE_IS_LAST, command_line
from skill_evals.cli.options.reports import GATES, REPORTS
from skill_evals.cli.progress import ProgressBar, evaluate_in_terminal
from skill_evals.cli.results import RunReporter
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.estimate import forecast
from skill_evals.engine.evaluate import INTERRUPTED
from skill_evals.engine.execute import FAILED_FAST
from skill_evals.engine.options import RunOptions
from skill_evals.engine.plan import FollowUp
from skill_evals.engine.prepare import PreparedRun, prepare
from skill_evals.engine.pruning import prune
from skill_evals.reports.terminal import forecast_lines
from skill_evals.runlog.events import Event
from skill_evals.runlog.files import LogWriteError, read_log
from skill_evals.runlog.history import mark_as_regressed
from skill_evals.runlog.run import Run
from skill_evals.runlog.summary import milliseconds_by_case


class LiveResults(ProgressBar):
    """Prints each result as soon as it, and every one before it, is finished."""

    def __init__(self, prepared: PreparedRun, reporter: RunReporter) -> None:
        super().__init__(len(prepared.trials))
        self.waiting = deque(prepared.run.results())
        self._show = partial(reporter.show, prepared.run)

    def on_event(self, event: Event) -> None:
        super().on_event(event)
        while self.waiting and self.waiting[0].finished:
            with self.lifted():
                self._show(self.waiting.popleft())


def run_graded(options: RunOptions, reporter: RunReporter, *, dry_run: bool) -> ExitCode:
    if options.confirm:
        options = _confirming(options, reporter.gates)
    if options.shard and reporter.gates.baseline:
        options = _balanced(options, reporter.gates.baseline)
    prepared = _prepared(options, reporter)
    if (shard := prepared.run.header.shard) and shard.split_sha256:
        split = f"split {shard.split_sha256[:8]}"
        output.note(f"Shards are balanced by the baseline's times ({split}). Give each that log.")
    if dry_run:
        return _dry_run(prepared, as_json=reporter.options.as_json)
    if options.subset and not prepared.run.header.planned:
        prepared = replace(prepared, options=replace(options, always_log=False))
    live = LiveResults(prepared, reporter)
    status = _evaluate(prepared, live, reporter)
    if status is not ExitCode.OK and reporter.gates.baseline and live.log:
        mark_as_regressed(live.log)
    if options.prune and prepared.store and not prepared.run.cut_short:
        pruned = prune(prepared.store, prepared.run, options)
        output.note(f"Pruned {count(pruned, 'recording')}.")
    if not prepared.run.cut_short:
        _suggest_the_next_run(options, status)
    # A run that a fault or the budget stopped ends with how to finish it.
    if status is not ExitCode.OK and live.log and prepared.run.cut_short in (None, FAILED_FAST):
        reporter.suggest_show(prepared.run, [live.log])
    return status


def _prepared(options: RunOptions, reporter: RunReporter) -> PreparedRun:
    try:
        prepared = prepare(options, output.note_line)
    except SkillEvalError:
        reporter.name_earlier_reports()
        raise
    reporter.check(prepared.run, options.resume or options.out)
    before_the_resume = prepared.run.end.gates if prepared.run.end else ()
    return replace(
        prepared, gates=tuple(dict.fromkeys((*before_the_resume, *reporter.gates.flags)))
    )


def _suggest_the_next_run(options: RunOptions, status: ExitCode) -> None:
    def is_kept(name: str) -> bool:
        return name not in ("out", "resume", "prune", "failed", *GATES.names, *REPORTS.names)

    is_stored = options.replay or any(str(each).startswith("run:") for each in options.models)
    if status is ExitCode.OK and options.subset:
        output.note(f"To run them all: {command_line(is_kept)}")
        output.note("To see the runs so far: skill-eval history")
    elif status is not ExitCode.OK and not (is_stored or options.shard):
        output.note(f"After a fix: {command_line(is_kept, '--failed')}")


def _confirming(options: RunOptions, gates: Gates) -> RunOptions:
    if options.fail_fast:
        raise click.UsageError("Give only one of --confirm and --fail-fast.")
    if gates.limits.min_pass_rate is not None and not gates.baseline:
        raise click.UsageError("--confirm does not change a pass rate. Give --baseline too.")
    return replace(options, follow_up=FollowUp((), gates.reruns))


def _balanced(options: RunOptions, baseline: Run) -> RunOptions:
    """Only by a log that the other shards will have too, or a case could fall between them."""
    is_a_part = baseline.header.shard or baseline.header.missing_shards
    if is_a_part or click.get_current_context().meta.get(BASELINE_IS_LAST):
        output.note("To balance shards by time, name a whole run's log as the baseline.")
        return options
    if options.resume:
        shards = (run.header.shard for run in read_log(options.root / options.resume).runs)
        if not any(shard and shard.split_sha256 for shard in shards):
            return options  # It goes on with the split that it had.
    return replace(options, milliseconds=milliseconds_by_case(baseline))


def _dry_run(prepared: PreparedRun, *, as_json: bool) -> ExitCode:
    expected = forecast(prepared)
    if as_json:
        output.data(asdict(expected))
    else:
        output.result("\n".join(forecast_lines(expected)))
    output.note("This was a dry run; nothing was asked or graded.")
    return ExitCode.OK


def _evaluate(prepared: PreparedRun, live: LiveResults, reporter: RunReporter) -> ExitCode:
    run = prepared.run
    try:
        evaluate_in_terminal(prepared, live)
    except (KeyboardInterrupt, LogWriteError) as error:
        if live.log is None:  # It never started.
            raise
        if isinstance(error, LogWriteError):
            output.note(f"error: {error}")
            return ExitCode.INCOMPLETE
    stopped = run.end.stopped if run.end else INTERRUPTED
    # The user chose to stop, so what was not asked is no news, and would bury what is.
    only_finished = stopped in (FAILED_FAST, INTERRUPTED)
    for result in live.waiting:
        if result.finished or not only_finished:
            reporter.show(run, result)
    status = reporter.conclude(run, only_finished=only_finished)
    if run.cut_short and live.log:
        undone = sum(result.verdict is Verdict.ERROR for result in run.results())
        left = f" with {count(undone, 'case')} left to do" if undone else ""
        dropped, log = ("out", "resume", "prune"), display_path(live.log)
        again = command_line(lambda name: name not in dropped, "--resume", log)
        output.note(f"Stopped{left}: {stopped}\nTo finish: {again}")
    return ExitCode.INTERRUPTED if stopped == INTERRUPTED else status
