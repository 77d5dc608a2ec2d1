"""Finds the cases that did not pass the last time that they were run."""

from collections.abc import Collection, Sequence

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import LoggedRun, require_runs
from skill_evals.runlog.run import Run


def did_not_pass(models: Collection[str], cases: Sequence[Case]) -> set[str]:
    """Each case's latest result counts, and so does its latest on each of these models.

    So a run of other cases, or on another model, makes no failure be forgotten.
    """
    ids = {case.id for case in cases}
    # For each model, and under None for any, the cases whose latest result is still to be found.
    unseen: dict[str | None, set[str]] = {name: set(ids) for name in (None, *models)}
    failing: set[str] = set()
    for logged in require_runs():
        if _may_have(logged, unseen):
            failing |= _take_results(_read(logged), unseen)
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


def _take_results(run: Run, unseen: dict[str | None, set[str]]) -> set[str]:
    """Gives the ids that did not pass, of those that no later run had."""
    failing = set()
    arms = run.header.arms_under_test
    for name, ids in unseen.items():
        own = (arm for arm in arms if name in (None, arm.name))
        results = [r for arm in own for r in run.results(arm) if r.case.id in ids and r.trials]
        failing |= {result.case.id for result in results if result.verdict is not Verdict.PASS}
        ids -= {result.case.id for result in results}
    return failing
