"""Makes the calls of one search, and keeps each in a folder, so that the search can be resumed.

The search is seeded. So a search that starts again asks the same things, and finds them here.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError
from skill_evals.core.files import read_text, write_atomically
from skill_evals.core.hashing import digest
from skill_evals.core.model import Prompt, Request, Role
from skill_evals.core.reply import Stop
from skill_evals.engine.evaluate import Listener, evaluate
from skill_evals.engine.models import model_record
from skill_evals.engine.options import RunOptions
from skill_evals.engine.plan import case_event, input_sha256
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import prepare
from skill_evals.engine.sandbox import sandbox_for
from skill_evals.improve.plan import Plan
from skill_evals.improve.split import SEARCHES, TEST_LOG
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import state_folder
from skill_evals.runlog.run import Run

ORIGINAL = "original"
WINNER = "winner.txt"
PATCH = "skill.patch"
REPORT = "report.md"
FINISHED = "finished"
_CALLS = "calls"
_PROPOSER_SECONDS = 600

Progress = Callable[[int], AbstractContextManager[Listener]]
"""Gives the listener for a run of so many trials."""


def unseen(trials: int) -> AbstractContextManager[Listener]:
    return nullcontext(Listener())


@dataclass
class Session:
    """The open models, the budget and the folder of one search."""

    plan: Plan
    runner: asyncio.Runner
    progress: Progress
    pool: ModelPool = field(init=False)
    folder: Path = field(init=False)

    def __post_init__(self) -> None:
        start = f"{self.plan.skill.name}-{_identity(self.plan)}"
        folders = (state_folder(SEARCHES) / f"{start}-{number}" for number in count(1))
        self.folder = next(each for each in folders if not (each / FINISHED).exists())
        self.folder.mkdir(exist_ok=True)
        self.pool = ModelPool.within(self.plan.options)
        self.pool.budget.calls = self._calls_so_far()

    def close(self) -> None:
        write_atomically(self.folder / _CALLS, str(self.calls).encode())
        self.runner.run(self.pool.aclose())

    @property
    def calls(self) -> int:
        return self.pool.budget.calls

    @property
    def earlier_tests(self) -> int:
        """How many other searches have used some of these test cases."""
        own = set(map(input_sha256, self.plan.test_cases))
        others = (used for folder, used in self.plan.past.tests.items() if folder != self.folder)
        return sum(bool(own & used) for used in others)

    def open_the_proposer(self) -> Callable[[Request], str]:
        """Raises a SkillEvalError now if its key or its program is missing."""
        plan = self.plan
        sandbox = sandbox_for(plan.options, [*plan.search_cases, *plan.test_cases])
        timeout = max(plan.options.timeout or 0, _PROPOSER_SECONDS)
        model = self.pool.open(plan.proposer, Role.MODEL, timeout, sandbox=sandbox)

        def ask(request: Request) -> str:
            reply = self.runner.run(model.ask(request))
            return reply.text if reply.stop is Stop.COMPLETE else ""

        return ask

    def proposal_file(self, number: int, prompt: Prompt) -> Path:
        return self.folder / f"proposal-{number}-{prompt.sha256[:8]}.txt"

    def stored(self, path: Path, make: Callable[[], str]) -> str:
        if not path.exists():
            write_atomically(path, make().encode(errors="replace"))
        return read_text(path)

    def try_text(self, text: str, cases: Sequence[Case]) -> Run:
        name = digest([text, [case.id for case in cases]])[:16]
        options = replace(self.plan.options, cases=self._with(text, cases), repeat=1)
        return self._run(options, self.folder / f"search-{name}.jsonl")

    def final_test(self, winner: str) -> Run:
        """The two arms take turns, case by case, and no reply of the search is used."""
        plan = self.plan
        options = replace(
            plan.options,
            cases=self._with(winner, plan.final_cases),
            other_versions={ORIGINAL: plan.final_cases},
            repeat=plan.repeats,
        )
        return self._run(options, self.folder / TEST_LOG)

    def _with(self, text: str, cases: Sequence[Case]) -> list[Case]:
        version = self.plan.version(text)
        return [case.with_skill(version) for case in cases]

    def _run(self, options: RunOptions, log: Path) -> Run:
        is_started = _read(log) is not None
        prepared = prepare(
            replace(options, resume=log) if is_started else replace(options, out=log)
        )
        if not prepared.trials:
            return prepared.run
        with self.progress(len(prepared.trials)) as listener:
            return self.runner.run(evaluate(prepared, listener, self.pool))

    def _calls_so_far(self) -> int:
        """The logs lack the calls that failed, and a kill leaves no count."""
        counted = 0
        with suppress(InputError, ValueError):
            counted = int(read_text(self.folder / _CALLS))
        runs = filter(None, map(_read, self.folder.glob("*.jsonl")))
        asked = sum(len(trial.calls) for run in runs for trial in run.trials.values())
        return max(counted, asked + len(list(self.folder.glob("proposal-*"))))


def _read(log: Path) -> Run | None:
    with suppress(InputError):
        return read_run(log)
    return None


def _identity(plan: Plan) -> str:
    """All that a search depends on, but for its budget, which may be raised."""
    models = [each and str(model_record(each)) for each in (plan.model, plan.judge, plan.proposer)]
    events = (case_event(case, "") for case in (*plan.search_cases, *plan.test_cases))
    cases = [[each.id, vars(each.sha256), each.tags, each.weight] for each in events]
    text = plan.skill.document.text
    return digest([text, plan.part, models, plan.votes, plan.repeats, cases])[:6]
