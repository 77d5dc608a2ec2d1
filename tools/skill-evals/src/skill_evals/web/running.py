"""Starts and stops runs, on the models that were named when the server started."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.formatting import count, did_you_mean, show
from skill_evals.core.hashing import digest
from skill_evals.engine.estimate import Forecast, forecast
from skill_evals.engine.evaluate import Listener, evaluate
from skill_evals.engine.models import model_record, resolve_models
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import PreparedRun, prepare
from skill_evals.engine.sandbox import require_consent, with_passed_variables
from skill_evals.models.budget import Budget
from skill_evals.reports.terminal import forecast_lines
from skill_evals.runlog.history import STATE_FOLDER
from skill_evals.suites.project import ProjectFiles
from skill_evals.suites.scope import CHOSEN
from skill_evals.suites.selection import Subset
from skill_evals.web.errors import ConflictError
from skill_evals.web.suites import Suites


@dataclass(frozen=True)
class Choice:
    """What to run. `cases` are ids, and `models` are among those that the server has."""

    cases: Sequence[str]
    models: Sequence[str]
    repeat: int | None = None
    without_skill: bool = False


@dataclass(frozen=True)
class Estimate:
    """What a run would take, as `--dry-run` says. To start that run, send the `id` back."""

    id: str
    lines: list[str]
    forecast: Forecast


class _Started(Listener):
    def __init__(self) -> None:
        self.run_id: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def on_start(self, log: Path | None) -> None:
        assert log is not None
        self.run_id.set_result(log.stem.removeprefix("run-"))


class Runner:
    """Runs one choice of cases at a time, and all of them on one budget."""

    def __init__(self, options: RunOptions) -> None:
        self._options = replace(options, always_log=True, in_history=True)
        self._resolved = resolve_models(options)
        self._budget = Budget(options.max_calls, options.max_cost)
        self._task: asyncio.Task[None] | None = None
        self._run_id: str | None = None
        self._review_id: str | None = None
        self.models = [model_record(each).name for each in self._resolved.under_test]
        if options.models:
            require_consent([*self._resolved.under_test, self._resolved.judge], options)
            with_passed_variables(self._resolved.under_test, options)

    @property
    def running(self) -> str | None:
        """The id of the run in progress."""
        return self._run_id if self._is_busy else None

    @property
    def reviewing(self) -> str | None:
        """The id of the review in progress."""
        return self._review_id if self._is_busy else None

    @property
    def _is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def estimate(self, choice: Choice) -> Estimate:
        prepared = self._prepare(choice)
        estimate = _estimate(prepared)
        return replace(estimate, lines=[*estimate.lines, *self._limits_on(prepared)])

    def _limits_on(self, prepared: PreparedRun) -> Iterator[str]:
        """What the server's own flags will keep from running."""
        for left in self._budget.limits_left():
            yield f"Left: {left}. A run stops there, and its other cases are errors."
        scripts = sum(not case.calls_a_model for case in prepared.run.cases.values())
        if scripts and not self._options.allow_commands:
            cause = "the server was started without --allow-commands."
            yield f"{count(scripts, 'script case')} will be an error, as {cause}"

    async def start(self, choice: Choice, estimate_id: str) -> str:
        prepared = await asyncio.to_thread(self._prepare, choice)
        if (await asyncio.to_thread(_estimate, prepared)).id != estimate_id:
            raise ConflictError("That estimate is not for this run as it is now. Estimate again.")
        self._run_id = await self._launch(prepared)
        return self._run_id

    async def start_review(
        self, review_id: str, cases: Sequence[Case], model: str, log: Path, *, may_search: bool
    ) -> None:
        options = replace(
            self._options,
            cases=cases,
            models=self._models_for(Choice((), [model])),
            judge=None,
            no_judge=True,
            repeat=1,
            allow_web_search=may_search,
            out=log,
            in_history=False,
        )
        await self._launch(await asyncio.to_thread(prepare, options))
        self._review_id = review_id

    async def _launch(self, prepared: PreparedRun) -> str:
        if self._is_busy:
            raise ConflictError("A run is in progress. Wait for it, or stop it.")
        if self._budget.is_spent:
            raise SkillEvalError("The server's --max-calls or --max-cost is spent. Start it again.")
        started, self._run_id, self._review_id = _Started(), None, None
        self._task = task = asyncio.create_task(self._evaluate(prepared, started))
        either: list[asyncio.Future[Any]] = [task, started.run_id]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not started.run_id.done():
            await task  # This raises why it could not start, such as a missing key.
        return started.run_id.result()

    async def stop(self) -> None:
        """The log is ended as after Ctrl-C, so that `--resume` can finish it."""
        if self._task and self._task.cancel():
            with suppress(asyncio.CancelledError):
                await self._task

    async def _evaluate(self, prepared: PreparedRun, listener: Listener) -> None:
        async with aclosing(ModelPool(self._budget)) as pool:
            await evaluate(prepared, listener, pool)

    def _prepare(self, choice: Choice) -> PreparedRun:
        root = self._options.root
        ProjectFiles(root).confine(root / STATE_FOLDER)
        options = replace(
            self._options,
            models=self._models_for(choice),
            repeat=choice.repeat,
            without_skill=choice.without_skill,
        )
        suites, wanted = Suites.read(root), set(choice.cases)
        if not (chosen := [suites.case(case_id) for case_id in sorted(wanted)]):
            raise SkillEvalError("No case is chosen. Tick at least one.")
        skills = set(map(suites.skill_of, chosen))
        others = (c for c in suites.cases if suites.skill_of(c) in skills and c.id not in wanted)
        if all(HOLDOUT in case.tags for case in others):
            # All the cases of a skill are an ordinary run, as of their paths on the command line.
            # Their folders come first, so that a suite there which is not read gets named.
            with suppress(InputError):
                if prepared := _if_just(wanted, options, {case.path.parent for case in chosen}):
                    return prepared
            paths = {case.path.parent if case.origin else case.path for case in chosen}
            if prepared := _if_just(wanted, options, paths):
                return prepared
        subset = Subset(CHOSEN, lambda _: wanted)
        return prepare(replace(options, paths=[root], subset=subset, keep_going=True))

    def _models_for(self, choice: Choice) -> list[str]:
        if not self.models:
            raise SkillEvalError("This server has no model. Start it with --model to run cases.")
        if not choice.models:
            raise SkillEvalError("No model is chosen. Tick at least one.")
        for name in sorted(set(choice.models).difference(self.models)):
            cause = f"{show(name)} was not named when the server started."
            raise SkillEvalError(f"{cause} {did_you_mean(name, self.models)}")
        now = resolve_models(self._options)
        if (now.under_test, now.judge) != (self._resolved.under_test, self._resolved.judge):
            raise ConflictError("The settings now give other models. Start the server again.")
        specs = zip(self.models, self._options.models, strict=True)
        return [str(spec) for name, spec in specs if name in choice.models]


def _if_just(wanted: set[str], options: RunOptions, paths: set[Path]) -> PreparedRun | None:
    """A run of these paths, if that has the wanted cases and no others."""
    prepared = prepare(replace(options, paths=sorted(paths)))
    return prepared if set(prepared.run.header.planned) == wanted else None


def _estimate(prepared: PreparedRun) -> Estimate:
    expected = forecast(prepared)
    cases = [[case.id, asdict(case.sha256)] for case in prepared.run.cases.values()]
    checksum = digest([asdict(expected), cases, prepared.plan.settings.repeats])
    return Estimate(checksum[:16], list(forecast_lines(expected)), expected)
