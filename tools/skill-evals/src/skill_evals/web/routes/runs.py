"""Runs: the history with its trends, one run's report, and two compared."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from skill_evals.analysis.arms import arm_named, arms_of, told_apart
from skill_evals.analysis.comparison import Comparison, require_shared_cases
from skill_evals.analysis.gates import Gates
from skill_evals.analysis.trends import Trend
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.reports import html
from skill_evals.reports.comparison_text import comparison_data
from skill_evals.reports.json_data import run_data
from skill_evals.runlog.history import logged_runs
from skill_evals.web.logs import RUNS_A_PAGE, ListedRun
from skill_evals.web.workbench import Bench, Workbench, as_json

api, pages = APIRouter(), APIRouter()

_REPORT_SCRIPTS = (*html.TRIAL_SCRIPTS, "note.js", *html.REPORT_SCRIPTS)


@dataclass(frozen=True)
class RunList:
    """Some of the `total` runs, the latest first."""

    total: int
    runs: list[ListedRun]


@api.get("/runs", response_model=RunList)
def list_runs(
    bench: Bench,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1)] = 100,
) -> Response:
    """The runs of this folder, the latest first. One that cannot be read is listed as such."""
    runs = logged_runs()
    return as_json(RunList(len(runs), list(map(bench.logs.listed, runs[offset:][:limit]))))


@api.get("/runs/{run_id}", response_model=dict[str, Any])
def get_run(bench: Bench, run_id: str) -> Response:
    """What `skill-eval report RUN --json` prints. The id may be `last`."""
    run = bench.logs.read(bench.logs.find(run_id))
    return as_json(run_data(run, Gates().decide(run)))


@api.get("/trends", response_model=list[Trend])
def list_trends(bench: Bench) -> Response:
    """The passes of each skill on each arm, in those of the last 200 runs that left out no case."""
    return as_json(bench.logs.trends())


@api.get("/comparison", response_model=dict[str, Any])
def compare(
    bench: Bench, first: str, second: str, first_arm: str = "", second_arm: str = ""
) -> Response:
    """Two runs, with the keys of `skill-eval compare --json`. Of several arms, name one."""
    comparison = _comparison(bench, (first, first_arm), (second, second_arm))
    return as_json({"version": 1, **comparison_data(comparison), "exit_status": ExitCode.OK})


@pages.get("/")
def runs_page(bench: Bench, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    runs = logged_runs()
    stamp = bench.logs.stamp(runs[:RUNS_A_PAGE])
    shown = list(map(bench.logs.listed, runs[(page - 1) * RUNS_A_PAGE :][:RUNS_A_PAGE]))
    has_older = len(runs) > page * RUNS_A_PAGE
    values: html.Values = {"runs": shown, "total": len(runs), "page": page, "has_older": has_older}
    return bench.page("runs.html", "runs.js", stamp=stamp, **values)


@pages.get("/trends")
def trends_fragment(bench: Bench) -> Response:
    """Apart from the list, since older logs must be read whole for it."""
    return bench.page("trends.html", trends=bench.logs.trends())


@pages.get("/runs/{run_id}")
def run_page(bench: Bench, run_id: str) -> Response:
    logged = bench.logs.find(run_id)
    stamp, is_running = bench.logs.stamp([logged]), bench.logs.is_running(logged)
    run = bench.logs.read(logged)
    values = html.progress_values(run) if is_running else html.run_values(run, Gates().decide(run))
    trials = [trial for result in run.results() for trial in result.trials]
    return bench.page(
        "run.html",
        *_REPORT_SCRIPTS,
        "run.js",
        run_ids=[logged.id] * len(values["arms"]),
        stamp=stamp,
        graded=sum(trial.graded is not None for trial in trials),
        planned=len(trials),
        can_stop=bench.runner.running == logged.id,
        has_questions=any(trial.grade.judgments for trial in trials),
        **values,
    )


@pages.get("/compare")
def comparison_page(bench: Bench, arm: Annotated[list[str] | None, Query()] = None) -> Response:
    """Each `arm` is a run's id, a slash and the name of an arm."""
    if len(arm or ()) != 2:
        raise SkillEvalError("To compare, tick exactly two rows in the list of runs.")
    first, second = ((each.partition("/")[0], each.partition("/")[2]) for each in arm or ())
    values = html.comparison_values([_comparison(bench, first, second)], [])
    ids = [bench.logs.find(run_id).id for run_id, _ in (first, second)]
    return bench.page("run.html", *_REPORT_SCRIPTS, run_ids=ids, stamp="", **values)


def _comparison(bench: Workbench, first: tuple[str, str], second: tuple[str, str]) -> Comparison:
    """Each side is a run's id and an arm's name."""
    if first == second:
        raise SkillEvalError("Those are the same arm of the same run. Choose two that differ.")
    runs = {run_id: bench.logs.read(bench.logs.find(run_id)) for run_id, _ in (first, second)}
    one, other = (arm_named(arms_of(runs[at]), name, at) for at, name in (first, second))
    comparison = Comparison(*told_apart(one, other, (first[0], second[0])))
    require_shared_cases(comparison)
    return comparison
