"""Holdout cases are reported by their verdicts alone, so that nobody tunes a skill to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.analysis.arms import interval_text
from skill_evals.analysis.baseline import NO_ANSWER, was_answered
from skill_evals.analysis.decision import GateNote
from skill_evals.analysis.scores import StepScore, holdout_and_rest
from skill_evals.core.case import HOLDOUT
from skill_evals.core.check import Evidence, Outcome, Status
from skill_evals.core.errors import ModelError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.core.work import AgentOutput
from skill_evals.runlog.run import Result, Run, Trial
from skill_evals.stats.intervals import wilson

HIDDEN = "hidden; --show-holdout shows it"


def holdout_notes(results: Sequence[Result]) -> Iterator[GateNote]:
    held, rest = holdout_and_rest(results)
    if held:
        yield GateNote(ExitCode.OK, f"Holdout: {_standing(held)}")
    if held and rest:
        yield GateNote(ExitCode.OK, f"The other cases of those steps: {_standing(rest)}")


def concealed(run: Run) -> Run:
    held = {case.id for case in run.cases.values() if HOLDOUT in case.tags}
    if not held:
        return run
    cases = {
        key: case.without_answers(HIDDEN) if case.id in held else case
        for key, case in run.cases.items()
    }
    trials = {key: _trial(each) if key.case in held else each for key, each in run.trials.items()}
    return replace(run, cases=cases, trials=trials)


def concealed_result(result: Result) -> Result:
    if HOLDOUT not in result.case.tags:
        return result
    trials, reruns = list(map(_trial, result.planned)), list(map(concealed_result, result.reruns))
    return replace(result, case=result.case.without_answers(HIDDEN), planned=trials, reruns=reruns)


def is_concealed(result: Result) -> bool:
    return HOLDOUT in result.case.tags and result.case.user == HIDDEN


def _standing(results: Sequence[Result]) -> str:
    passed = sum(result.verdict is Verdict.PASS for result in results)
    text = f"{passed:,} of {len(results):,} passed ({interval_text(wilson(passed, len(results)))})"
    mean = StepScore("", results).mean
    return text if mean is None else f"{text}, score {mean:.3f}"


def _trial(trial: Trial) -> Trial:
    text = HIDDEN if was_answered(trial) else NO_ANSWER  # A baseline needs to know which.
    replies = [
        replace(e, prompt=None, originals=None, reply=_reply(e.reply, text)) for e in trial.replies
    ]
    graded = trial.graded and Grade(tuple(map(_outcome, trial.graded.outcomes)))
    return replace(trial, replies=replies, graded=graded)


def _reply(reply: Reply, text: str) -> Reply:
    work = reply.work and AgentOutput(isolated=reply.work.isolated, client=reply.work.client)
    return replace(reply, text=text, work=work, tool_requests=(), original=None, turns=())


def _outcome(outcome: Outcome) -> Outcome:
    """The outcome without its details. A failed model call stays visible, so it can be fixed."""
    if outcome.name == ModelError.subject and outcome.status in (Status.ERROR, Status.STALE):
        return outcome
    hidden = replace(outcome, name=HOLDOUT, expected="", actual="", note=HIDDEN)
    return replace(hidden, evidence=Evidence(), concealed_identity=outcome.identity)
