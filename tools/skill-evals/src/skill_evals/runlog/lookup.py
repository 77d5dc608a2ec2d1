"""Finds a case in a run, or in the latest run that has it, by a part of its id or of its name."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.formatting import did_you_mean, fold, nearest, one_line, show
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import LoggedRun, require_runs
from skill_evals.runlog.run import Run

_NAME_KEYS = ("name", "eval_name", "case_name", "test_name", "title")
_RUNS_SEARCHED = 50
_MOST_LISTED = 20


def name_of(case: CaseEvent) -> str:
    """The name that its file gives it, if there is one."""
    return next((str(case.metadata[key]) for key in _NAME_KEYS if case.metadata.get(key)), "")


def case_in(run: Run, wanted: str) -> str:
    """Its id. Raises an error that lists the choices, unless just one case is meant."""
    if found := _case_or_none(run, wanted):
        return found
    raise _no_such_case(run, wanted)


def latest_run_with(wanted: str) -> tuple[LoggedRun, Run, str]:
    """Also gives the case's id. The latest run may be a partial one, which lacks it."""
    runs = require_runs()[:_RUNS_SEARCHED]
    latest = read_run(runs[0].path)
    for logged in runs:
        with suppress(InputError):
            run = latest if logged is runs[0] else read_run(logged.path)
            if found := _case_or_none(run, wanted):
                return logged, run, found
    raise _no_such_case(latest, wanted)


def first_unpassed(run: Run) -> str:
    """The id of the first case that failed or, failing that, of the first with no verdict."""
    results = [result for result in run.results() if result.arm.under_test]
    for verdict in (Verdict.FAIL, Verdict.ERROR, Verdict.MANUAL):
        if found := next((result for result in results if result.verdict is verdict), None):
            return found.case.id
    if len(run.header.planned) == 1:
        return run.header.planned[0]
    raise SkillEvalError(
        f"no case of that run failed. Name one:{_choices(run, run.header.planned)}"
    )


def _case_or_none(run: Run, wanted: str) -> str | None:
    text = fold(wanted)
    # The closest kind of match wins, so that `1` is case 1 though case 10 has it too.
    kinds: list[Callable[[CaseEvent], bool]] = [
        lambda case: case.id == wanted,
        lambda case: f"/{fold(case.id)}".endswith(f"/{text}") or fold(name_of(case)) == text,
        lambda case: f"/{text}-" in fold(case.id) and text[-1:].isdigit(),
        lambda case: text in fold(case.id) or text in fold(name_of(case)),
    ]
    for fits in kinds:
        ids = list(dict.fromkeys(case.id for case in run.cases.values() if fits(case)))
        if len(ids) > 1:
            raise SkillEvalError(f"{show(wanted)} fits several cases:{_choices(run, ids)}")
        if ids:
            return ids[0]
    return None


def _no_such_case(run: Run, wanted: str) -> SkillEvalError:
    ids = run.header.planned
    parts = {part for case_id in ids for part in (case_id, case_id.rpartition("/")[2])}
    hint = did_you_mean(wanted, parts) if nearest(wanted, parts) else f"It has:{_choices(run, ids)}"
    return SkillEvalError(f"the run has no case with {show(wanted)} in its id or name. {hint}")


def _choices(run: Run, ids: Iterable[str]) -> str:
    results = [run.result(case_id, run.header.arms_under_test[0]) for case_id in ids]
    lines = [f"{r.verdict:<7} {r.case.id}  {name_of(r.case)}".rstrip() for r in results]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED:,} more"]
    return "".join(f"\n  {one_line(line)}" for line in lines)
