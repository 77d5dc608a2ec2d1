"""Runs trials concurrently and emits log events."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from skill_evals.checks.turns import grade_whole
from skill_evals.core.case import Case
from skill_evals.core.check import Outcome, Status
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.model import Model
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.engine.plan import PlannedTrial, case_event
from skill_evals.engine.prepare import PreparedRun
from skill_evals.engine.recorded import RecordedModel
from skill_evals.engine.settling import fewest_repeats, is_settled
from skill_evals.engine.trial_calls import TrialCalls
from skill_evals.runlog.events import CURRENT_SKILL, Event, GradeEvent, TrialKey

FAILED_FAST = "a case did not pass, and --fail-fast was given"


_Job = Callable[[], Awaitable[object]]


class _StoppedError(Exception):
    """Ends a worker's job once the run has been stopped."""


@dataclass
class TrialRunner:
    """Solves and grades the trials of one run. `models` has an entry for each arm, by its name."""

    prepared: PreparedRun
    models: Mapping[str, RecordedModel]
    judge: Model | None
    emit: Callable[[Event], None]
    stopped: str | None = None

    async def run(self) -> None:
        await self._in_parallel(self._jobs())
        follow_up = self.prepared.options.follow_up
        if follow_up:
            jobs = follow_up.jobs(self.prepared.run)
            await self._in_parallel(partial(job, self._run_extra) for job in jobs)

    def _jobs(self) -> Iterator[_Job]:
        plan = self.prepared.plan
        if not plan.savings.repeats:
            yield from (partial(self._run, trial) for trial in self.prepared.trials)
            return
        by_result = defaultdict(list)
        for trial in self.prepared.trials:
            by_result[trial.key.case, trial.key.arm].append(trial)
        for trials in by_result.values():
            fewest = fewest_repeats(trials[0].case, plan.settings)
            first = [trial for trial in trials if trial.key.repeat <= fewest] or trials[:1]
            unfinished, later = {trial.key for trial in first}, trials[len(first) :]
            yield from (partial(self._run_first, trial, unfinished, later) for trial in first)

    async def _run_first(
        self, trial: PlannedTrial, unfinished: set[TrialKey], later: list[PlannedTrial]
    ) -> None:
        """The worker that ends a case's first repeats takes the later ones, so that none waits."""
        await self._run(trial)
        unfinished.remove(trial.key)
        if not unfinished:
            for each in later:
                await self._run(each)

    async def _in_parallel(self, jobs: Iterator[_Job]) -> None:
        async def work() -> None:
            with suppress(_StoppedError):
                for job in jobs:
                    await job()

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self.prepared.execution.jobs):
                    workers.create_task(work())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _run_extra(self, key: TrialKey, case: Case | None) -> Grade:
        trial = self.prepared.plan.trial(key, case)
        if (key.case, trial.arm.skill) not in self.prepared.run.cases and not self.stopped:
            self.emit(case_event(trial.case, trial.arm.skill))
        return await self._run(trial)

    async def _run(self, trial: PlannedTrial) -> Grade:
        run, plan = self.prepared.run, self.prepared.plan
        if plan.savings.repeats and is_settled(trial.case, trial.key, run):
            if not run.trial(trial.key).not_needed:  # A resumed rerun comes here again.
                self.emit(GradeEvent.unneeded(trial.key))
            return Grade(())
        if self.stopped:
            raise _StoppedError
        model = self.models.get(trial.key.arm)
        calls = TrialCalls(trial, model, self.judge, run, self.emit, self._stop, plan)
        result = await self._solve_and_grade(trial, calls)
        self.emit(GradeEvent.of(trial.key, result, calls.votes_not_needed))
        failed = result.verdict in (Verdict.FAIL, Verdict.ERROR)
        if failed and self.prepared.execution.fail_fast and self._decides_its_case(trial):
            self.stopped = self.stopped or FAILED_FAST
        await asyncio.sleep(0)  # Stored replies never wait, and Ctrl-C must get a turn.
        return result

    def _decides_its_case(self, trial: PlannedTrial) -> bool:
        settings = self.prepared.plan.settings
        needed = settings.passes_needed(trial.case.input.should_trigger)
        return needed == settings.repeats and trial.arm.skill == CURRENT_SKILL

    async def _solve_and_grade(self, trial: PlannedTrial, calls: TrialCalls) -> Grade:
        case = trial.case
        if case.problems:
            return Grade(tuple(Outcome("suite", Status.ERROR, note=str(p)) for p in case.problems))
        try:
            if trial.reply:
                transcript = Transcript.of(trial.reply)
            else:
                transcript = await trial.solver.solve(case, calls)
        except ModelError as error:
            if isinstance(error, FatalModelError):
                self._stop(f"{trial.key.arm}: {error}")
            return Grade((Outcome.unasked(error.subject, error),))
        return await grade_whole(case, transcript, calls.adjudicator)

    def _stop(self, why: str) -> None:
        self.stopped = self.stopped or why
