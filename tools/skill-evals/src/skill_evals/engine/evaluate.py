"""Evaluates a prepared run: opens its models and its log, and runs its trials."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager
from pathlib import Path

from skill_evals.core.caller import calling_from
from skill_evals.core.model import Model, Role
from skill_evals.engine.execute import TrialRunner
from skill_evals.engine.models import model_record
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import PreparedRun
from skill_evals.engine.recorded import RecordedModel
from skill_evals.engine.recordings import require_recordings
from skill_evals.engine.resume import record_logged_replies
from skill_evals.models.config import PRESETS, ModelConfig
from skill_evals.models.recording.replay import ModelRecordings
from skill_evals.runlog.events import EndEvent, Event
from skill_evals.runlog.files import LogWriter, now
from skill_evals.runlog.history import add_to_history, new_log_path
from skill_evals.runlog.run import Run
from skill_evals.runlog.summary import totals_of

INTERRUPTED = "it was interrupted"
_NAMELESS = ("python:<lambda>", "python:partial")


class Listener:
    """Is told of a run's progress. This one does nothing; a subclass can show it."""

    def on_start(self, log: Path | None) -> None:
        """The models are open, and the first trial is about to start."""

    def on_event(self, event: Event) -> None:
        """The event is in the log, and in the prepared run's `run`."""


async def evaluate(
    prepared: PreparedRun, listener: Listener | None = None, pool: ModelPool | None = None
) -> Run:
    """Runs on the caller's event loop. If it is cancelled, it ends the log first.

    A `pool` that is given is left open, for further runs on the same models and budget.
    """
    options = prepared.options
    if pool is None:
        async with aclosing(ModelPool.within(options)) as pool:
            return await evaluate(prepared, listener, pool)
    with calling_from(options.root, options.option_names):
        models, judge = _open_models(prepared, pool)
        if options.resume and prepared.store and not prepared.plan.replay:
            await record_logged_replies(prepared.run, prepared.plan, prepared.store)
        with _emitting(prepared, listener or Listener()) as emit:
            runner = TrialRunner(prepared, models, judge, emit)
            try:
                await runner.run()
            except asyncio.CancelledError:
                emit(_end(prepared, INTERRUPTED))
                raise
            emit(_end(prepared, runner.stopped))
    return prepared.run


def _end(prepared: PreparedRun, stopped: str | None) -> EndEvent:
    return EndEvent(
        finished=now(),
        stopped=stopped,
        warnings=prepared.warnings,
        gates=prepared.gates,
        totals=totals_of(prepared.run),
    )


def evaluate_blocking(prepared: PreparedRun) -> Run:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _evaluate_in_a_thread(prepared)
    return asyncio.run(evaluate(prepared))


def _evaluate_in_a_thread(prepared: PreparedRun) -> Run:
    """As in a notebook, where a second loop cannot start. Ctrl-C must still stop the spending."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(evaluate(prepared))
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)


def _open_models(
    prepared: PreparedRun, pool: ModelPool
) -> tuple[dict[str, RecordedModel], Model | None]:
    """With nothing to ask, as when nothing changed, a run needs no key."""
    plan, store, options = prepared.plan, prepared.store, prepared.options
    execution, sandbox = prepared.execution, plan.scripts.sandbox

    def open_model(config: ModelConfig, role: Role, name: str | None) -> RecordedModel:
        live, timeout = (
            None,
            execution.client_timeout if config.kind in PRESETS else execution.timeout,
        )
        if role is Role.JUDGE:
            timeout = execution.judge_timeout
        if not plan.replay:
            live = pool.open(config, role, timeout, plan.settings.repeats, sandbox)
        elif store and name:
            require_recordings(store, name, role, options.how_to_record)
        # Every lambda has the same name, so its recordings may be another's.
        refresh = options.refresh or config.name in _NAMELESS
        recordings = ModelRecordings(store, config) if store else None
        return RecordedModel(live, recordings, refresh, options.how_to_record)

    models, judge = {}, None
    may_follow_up = options.resume and options.follow_up
    if may_follow_up or any(trial.reply is None and trial.request for trial in prepared.trials):
        models = {a.name: open_model(a.model, Role.MODEL, a.name) for a in plan.arms if a.model}
        models |= {
            a.name: open_model(a.model, Role.MODEL, None) for a in plan.extra_arms if a.model
        }
    if plan.judge and prepared.trials:
        judge = open_model(plan.judge, Role.JUDGE, model_record(plan.judge).name)
    has_a_shell = not plan.replay and any(a.model and a.model.tools for a in plan.arms)
    if sandbox and (plan.scripts.allowed or has_a_shell):
        sandbox.prove([sys.executable])
    return models, judge


@contextmanager
def _emitting(prepared: PreparedRun, listener: Listener) -> Iterator[Callable[[Event], None]]:
    options = prepared.options
    path = options.resume or options.out
    if path is None and options.always_log:
        path = new_log_path(in_history=options.in_history)
    log = LogWriter(options.root / path, prepared.log_size) if path else None
    if log and options.in_history:
        add_to_history(log.path)

    def emit(event: Event) -> None:
        if log:
            log.write(event)
        prepared.run.apply(event)
        listener.on_event(event)

    try:
        if log and prepared.log_size is None:
            for event in prepared.run.events():
                log.write(event)
        listener.on_start(log.path if log else None)
        yield emit
    finally:
        if log:
            log.close()
