"""Decides whether a logged run is the one that a plan describes, and what is left of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.judging.labels import BY_LABEL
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
    path: Path, fresh: Run, trials: Sequence[PlannedTrial], plan: Plan, note: Note
) -> tuple[Run, list[PlannedTrial], int | None]:
    """The logged run, its missing or errored trials with any replies, and the size of the log.

    A trial whose grade rests on a script, a checker or a label is among them too. No hash covers
    those, and grading it again asks no model.

    The size is None if another run follows it in the log. It must then be written out again.
    """
    log = read_log(path)
    run = _run_to_finish(log, fresh)
    is_last = run is log.runs[-1] and not log.fault
    if not is_last:
        note(f"Resuming an earlier run of this log, which started at {run.header.started}.")
    known = [*trials, *_graded_reruns(run, plan, trials)]
    left = {each.key for each in trials if _is_left_to_do(run.trial(each.key), plan.savings)}
    done = [each for each in known if each.key not in left]
    stale = {each.key for each in done if _may_be_stale(each, run.trial(each.key), plan)}
    if stale:
        results = count(len(stale), "result")
        note(f"Checking {results} again, as the scripts, checkers or labels may differ.")
    if done and (edited := run.header.edited_model_files(fresh.header)):
        advice = "For a result that holds for it as it is now, run every case again."
        results = count(len(done), "result")
        note(f"warning: this keeps {results} from before {listed(edited)} changed. {advice}")
    again = [each for each in known if each.key in left or each.key in stale]
    return run, [_reopened(each, run) for each in again], log.size if is_last else None


def _graded_reruns(run: Run, plan: Plan, trials: Sequence[PlannedTrial]) -> Iterator[PlannedTrial]:
    """Those of `--confirm`, which itself takes up the missing and errored ones."""
    firsts = {each.key: each for each in trials if each.key.repeat == 1}
    for key, trial in run.trials.items():
        first = firsts.get(replace(key, repeat=1))
        if (
            first
            and key.repeat > plan.settings.repeats
            and trial.grade.verdict is not Verdict.ERROR
        ):
            yield replace(first, key=key)


def _may_be_stale(planned: PlannedTrial, trial: Trial, plan: Plan) -> bool:
    if trial.not_needed:
        return False
    if not planned.case.input.calls_a_model:
        return True
    rulings = [judgment.ruling for judgment in trial.grade.judgments]
    has_a_label = any(ruling and ruling.by.startswith(BY_LABEL) for ruling in rulings)
    may_get_a_label = None in rulings and bool(plan.labels.by_key)
    return has_a_label or may_get_a_label or reads_outside_its_workspace(planned.case)


def _reopened(planned: PlannedTrial, run: Run) -> PlannedTrial:
    """Drops the trial's grade, and gives it the reply that it may keep."""
    trial = run.trial(planned.key)
    trial.graded, trial.not_needed = None, False
    is_a_script = not planned.case.input.calls_a_model  # Its reply is its own output.
    if is_a_script or (trial.reply and trial.reply.failure):
        return planned
    return replace(planned, reply=trial.reply)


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
    yield from run.differences(fresh)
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
