"""The public Python API. It is synchronous, and runs on the same engine as the command."""

import asyncio
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.analysis.gates import Gates
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.locks import LockedJudge, verify_locks
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.session import Session
from skill_evals.engine.settings import ExecutionOptions, load_settings
from skill_evals.models.config import ModelConfig, ModelFunction
from skill_evals.runlog import merge
from skill_evals.runlog.run import Run
from skill_evals.suites.loading import load, raise_for_problems
from skill_evals.suites.selection import Selection

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class CaseResult:
    """One case on one model. It is true only if it passed."""

    id: str
    arm: str
    verdict: Verdict
    reasons: tuple[str, ...]
    replies: tuple[str, ...]
    replayed: bool

    def __bool__(self) -> bool:
        return self.verdict is Verdict.PASS


@dataclass(frozen=True)
class RunResult:
    """`passed` is true where the command, with no gate, would exit 0. So is the object itself."""

    cases: tuple[CaseResult, ...]
    passed: bool

    def __bool__(self) -> bool:
        return self.passed


def load_cases(*paths: StrPath, exact: bool = False, holdout: bool = False) -> list[Case]:
    """The cases under the paths, in order. A broken suite or a path with none is an error."""
    if not paths:
        raise SkillEvalError("load_cases needs at least one path.")
    cases = Selection(holdout=holdout).apply(load(list(map(Path, paths)), exact=exact).cases)
    raise_for_problems(cases)
    return cases


def grade(case: Case, reply: str, *, judge: str | ModelFunction | None = None) -> CaseResult:
    """Grade one reply, even for a skipped case. With no judge, prose that differs is MANUAL."""

    def given_reply(system: str, user: str) -> str:
        return reply

    return run([replace(case, skip=None)], given_reply, judge=judge, jobs=1).cases[0]


def run(
    cases: Iterable[Case],
    model: str | ModelFunction,
    *,
    judge: str | ModelFunction | None = None,
    jobs: int = 8,
    timeout: float = 120,
    out: StrPath | None = None,
) -> RunResult:
    """Run cases on a model: a spec, or a function from system and user prompt to the reply.

    A function may be async. Otherwise it is called from up to `jobs` threads at once. If it
    raises, that case is an ERROR. A run log is written only where `out` is given.
    """
    chosen = list(cases)
    if not chosen or len({case.id for case in chosen}) < len(chosen) or jobs < 1:
        raise SkillEvalError("run needs at least one case, each only once, and at least one job.")
    plan = Plan([Arm.of(_config(model), chosen)], None if judge is None else _config(judge))
    verify_locks((case.path.parent for case in chosen), LockedJudge.of(plan.judge, 1))
    session = Session(plan, ExecutionOptions(jobs, timeout, timeout))
    log = Path(os.devnull if out is None else out)
    if not _in_an_event_loop():
        return _public(session.finish(log))
    with ThreadPoolExecutor(1) as thread:  # As in a notebook, where a second loop cannot start.
        return _public(thread.submit(session.finish, log).result())


def read_run(*paths: StrPath) -> RunResult:
    """The results in a run log, or in several merged."""
    if not paths:
        raise SkillEvalError("read_run needs at least one path.")
    return _public(merge.read_merged([Path(path) for path in paths]))


def _config(model: str | ModelFunction) -> ModelConfig:
    if isinstance(model, str):
        return load_settings().model(model)
    name = f"python:{getattr(model, '__name__', type(model).__name__)}"
    return ModelConfig(name, name, function=model)


def _in_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _public(finished: Run) -> RunResult:
    cases = (
        CaseResult(
            id=result.case.id,
            arm=result.arm.name,
            verdict=result.verdict,
            reasons=tuple(result.reasons),
            replies=tuple(trial.reply.text for trial in result.trials if trial.reply),
            replayed=result.replayed,
        )
        for result in finished.results()
    )
    return RunResult(tuple(cases), Gates().decide(finished).status is ExitCode.OK)
