"""Finds the cases that did not pass the last time that they were run."""

from collections.abc import Collection, Sequence

from skill_evals.analysis.baseline import Baseline
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import case_event
from skill_evals.runlog.events import CURRENT_SKILL, CaseEvent
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import LoggedRun, require_runs
from skill_evals.runlog.run import Run


def did_not_pass(models: Collection[str], cases: Sequence[Case]) -> set[str]:
    """Each case's latest result counts, and so does its latest on each of these models.

    So a run of other cases, or on another model, makes no failure be forgotten.
    """
    ids, events = {case.id for case in cases}, [case_event(case, CURRENT_SKILL) for case in cases]
    # For each model, and under None for any, the cases whose latest result is still to be found.
    unseen: dict[str | None, set[str]] = {name: set(ids) for name in (None, *models)}
    failing: set[str] = set()
    for logged in require_runs():
        if _may_have(logged, unseen):
            failing |= _take_results(_read(logged), events, unseen)
    if unseen[None] == ids:
        raise SkillEvalError("none of these cases has been run here yet. Leave out --failed.")
    return failing


def _may_have(logged: LoggedRun, unseen: dict[str | None, set[str]]) -> bool:
    if (outline := logged.outline()) is None:
        return any(unseen.values())
    planned, arms = outline
    return any(planned & ids for name, ids in unseen.items() if name is None or name in arms)


def _read(logged: LoggedRun) -> Run:
    try:
        return read_run(logged.path)
    except InputError as error:
        advice = "It may hold failures, so --failed cannot go on. Delete it, or run all cases."
        raise SkillEvalError(f"{error.problems[0]} {advice}") from None


def _take_results(
    run: Run, cases: Sequence[CaseEvent], unseen: dict[str | None, set[str]]
) -> set[str]:
    """Gives the ids that did not pass, of those that no later run had.

    Cases are matched as a baseline's are, since an id may be only a position.
    """
    failing = set()
    arms = run.header.arms_under_test
    matched = {arm.name: Baseline(list(run.results(arm)), cases).matched for arm in arms}
    for name, ids in unseen.items():
        own = (each for arm, each in matched.items() if name in (None, arm))
        found = [(i, r) for each in own for i, r in each.items() if i in ids and r.trials]
        failing |= {case_id for case_id, result in found if result.verdict is not Verdict.PASS}
        ids -= {case_id for case_id, _ in found}
    return failing
