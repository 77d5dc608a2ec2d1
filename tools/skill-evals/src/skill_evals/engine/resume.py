"""Decides whether a logged run is the one that a plan describes, and what is left of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.turns import grade_whole
from skill_evals.core.errors import InputError, ModelError, Problem, SkillEvalError
from skill_evals.core.formatting import count, listed
from skill_evals.core.model import Request
from skill_evals.core.reply import Reply
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import Plan, PlannedTrial
from skill_evals.engine.savings import Savings
from skill_evals.models.recording.replay import ModelRecordings
from skill_evals.models.recording.store import RecordingStore
from skill_evals.runlog.events import CaseEvent, Hashes, ReplyEvent
from skill_evals.runlog.files import RunLog, read_log, run_fault
from skill_evals.runlog.run import Run, Trial
from skill_evals.suites.changes import reads_outside_its_workspace
from skill_evals.suites.selection import Note

_MOST_LISTED = 10


def resumed(
    path: Path, fresh: Run, trials: Sequence[PlannedTrial], savings: Savings, note: Note
) -> tuple[Run, list[PlannedTrial], int | None]:
    """The logged run, its missing or errored trials with any replies, and the size of the log.

    A trial whose script or checker reads the suite's files is among them too. No hash covers all
    that a program loads, and running it again asks no model.

    The size is None if another run follows it in the log. It must then be written out again.
    """
    log = read_log(path)
    run = _run_to_finish(log, fresh)
    is_last = run is log.runs[-1] and not log.fault
    if not is_last:
        note(f"Resuming an earlier run of this log, which started at {run.header.started}.")
    remaining, checked_again = [], 0
    for planned in trials:
        trial = run.trial(planned.key)
        may_be_stale = reads_outside_its_workspace(planned.case)
        if not _is_left_to_do(trial, savings):
            if not may_be_stale:
                continue
            checked_again += 1
        reply = None if trial.reply and trial.reply.failure else trial.reply
        if may_be_stale and not planned.case.input.calls_a_model:
            reply = None  # A script's reply is its own output.
        remaining.append(replace(planned, reply=reply))
        trial.graded, trial.not_needed = None, False
    if checked_again:
        results = count(checked_again, "result")
        note(f"Running the scripts and checkers of {results} again, as their files may differ.")
    kept = len(trials) - len(remaining) + checked_again
    if kept and (edited := run.header.edited_model_files(fresh.header)):
        advice = "For a result that holds for it as it is now, run every case again."
        results = count(kept, "result")
        note(f"warning: this keeps {results} from before {listed(edited)} changed. {advice}")
    return run, remaining, log.size if is_last else None


def _is_left_to_do(trial: Trial, savings: Savings) -> bool:
    """A run that now makes every call, as one that records does, makes up for those left out."""
    if trial.not_needed:
        return not savings.repeats
    lacks_votes = trial.votes_not_needed > 0 and not savings.votes
    return lacks_votes or trial.grade.verdict is Verdict.ERROR


def _run_to_finish(log: RunLog, fresh: Run) -> Run:
    """The latest run that fits. An earlier run that was finished never becomes the latest again."""
    fitting = (run for run in reversed(log.runs) if not any(_differences(run, fresh)))
    run = next(fitting, None)
    if run and not run_fault(run) and _has_work_left(run):
        return run
    run = log.latest()
    if differences := list(_differences(run, fresh))[:_MOST_LISTED]:
        raise InputError(Problem(log.path, f"cannot be resumed: {each}.") for each in differences)
    return run


def _has_work_left(run: Run) -> bool:
    return any(result.count(Verdict.ERROR) for result in run.results())


async def record_logged_replies(run: Run, plan: Plan, store: RecordingStore) -> None:
    """The first part of the run may have had no store, or one that could not be written."""
    by_arm = {arm.name: ModelRecordings(store, arm.model) for arm in plan.arms if arm.model}
    judge = ModelRecordings(store, plan.judge) if plan.judge else None
    try:
        for planned in plan.trials():
            logged = partial(_record, planned, run.trial(planned.key).replies)
            if run.trial(planned.key).reply and planned.request:
                reply = await logged(by_arm[planned.key.arm], planned.request)
                # Grading again gives the judge's requests, which the log does not hold in full.
                judging = Adjudicator(
                    partial(logged, judge) if judge else None, plan.settings.votes
                )
                await grade_whole(planned.case, Transcript.of(reply), judging)
    except ModelError as error:
        raise SkillEvalError(f"{planned.case.id}: {error}") from None


async def _record(
    trial: PlannedTrial, events: list[ReplyEvent], stored: ModelRecordings, request: Request
) -> Reply:
    fitting = [
        e for e in events if e.vote == request.vote and request.is_answered_by(e.prompt_sha256)
    ]
    if not fitting:
        raise ModelError("not asked yet")
    reply = replace(fitting[-1].reply, predates=fitting[-1].prompt_sha256 != request.prompt.sha256)
    if request.worth_keeping(reply) and not stored.find(request := trial.stamp(request)):
        stored.save(request, reply)
    return reply


def _differences(run: Run, fresh: Run) -> Iterator[str]:
    then, now = run.header, fresh.header
    yield from then.differences(now)
    if (then.shard and then.shard.index) != (now.shard and now.shard.index):
        yield "it is another shard"
    selected, planned = set(now.planned), set(then.planned)
    yield from (f"{each} is no longer selected" for each in then.planned if each not in selected)
    yield from (f"{each} was not part of it" for each in now.planned if each not in planned)
    for case in fresh.cases.values():
        if logged := run.cases.get((case.id, case.skill)):
            for part in Hashes.__dataclass_fields__:
                if getattr(logged.sha256, part) != getattr(case.sha256, part):
                    yield f"the {part} of {case.id} changed"
            if _meta(logged) != _meta(case):
                yield f"the tags, skip, weight or threshold of {case.id} changed"


def _meta(case: CaseEvent) -> tuple[object, ...]:
    return case.skip, case.tags, case.weight, case.bar and (case.bar.threshold, case.bar.max_drop)
