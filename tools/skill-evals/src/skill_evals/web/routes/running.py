"""Running: an estimate, a start, a stop, and how things stand."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from skill_evals.runlog.history import logged_runs
from skill_evals.web.errors import ConflictError
from skill_evals.web.logs import RUNS_A_PAGE
from skill_evals.web.running import Choice, Estimate
from skill_evals.web.workbench import Bench, as_json

api = APIRouter()


@dataclass(frozen=True)
class Status:
    """`running` and `reviewing` are the ids of the run or the review that is in progress here."""

    models: list[str]
    running: str | None
    reviewing: str | None
    stamp: str


@dataclass(frozen=True, kw_only=True)
class Start(Choice):
    """A choice, with the id of its estimate."""

    estimate: str


@dataclass(frozen=True)
class RunId:
    """The id of a run."""

    id: str


@api.get("/status", response_model=Status)
def get_status(bench: Bench, run: str = "") -> Response:
    """The models that can be run. `stamp` changes when that run does or, with none, the latest."""
    runs = [bench.logs.find(run)] if run else logged_runs()[:RUNS_A_PAGE]
    runner, stamp = bench.runner, bench.logs.stamp(runs)
    return as_json(Status(runner.models, runner.running, runner.reviewing, stamp))


@api.post("/estimates", response_model=Estimate)
def estimate(bench: Bench, choice: Choice) -> Response:
    """What a run would take. It calls no model."""
    return as_json(bench.runner.estimate(choice))


@api.post("/runs", response_model=RunId, status_code=201)
async def start_run(bench: Bench, start: Start) -> Response:
    """Starts a run, unless another is in progress or the estimate no longer holds."""
    return as_json(RunId(await bench.runner.start(start, start.estimate)), 201)


@api.post("/runs/{run_id}/stop", response_model=RunId)
async def stop_run(bench: Bench, run_id: str) -> Response:
    """Stops a run that this server started. Its replies so far stay in its log."""
    if bench.runner.running != run_id:
        raise ConflictError("This server has no such run in progress. It may just have ended.")
    await bench.runner.stop()
    return as_json(RunId(run_id))
