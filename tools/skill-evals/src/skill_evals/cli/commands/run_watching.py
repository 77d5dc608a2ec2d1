"""`skill-eval run --watch`"""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import watchfiles

from skill_evals.cli import output
from skill_evals.cli.commands.run_graded import LiveResults
from skill_evals.cli.progress import until_signalled
from skill_evals.cli.results import RunReporter
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import is_file
from skill_evals.core.formatting import count
from skill_evals.engine.changed_setup import paths_used_by
from skill_evals.engine.evaluate import evaluate
from skill_evals.engine.models import resolve_models
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import prepare
from skill_evals.engine.settings import load_settings
from skill_evals.runlog.history import STATE_FOLDER
from skill_evals.suites.case_differences import difference
from skill_evals.suites.project import project_root
from skill_evals.suites.selection import Subset

_USUAL_BUDGET = 200
_IGNORED = (*watchfiles.DefaultFilter.ignore_dirs, STATE_FOLDER.name)


@dataclass
class _Edits:
    """Tells which cases differ from how they were when they last ran."""

    options: RunOptions
    known: dict[str, Case] = field(default_factory=dict)
    setup: object = None
    _read: tuple[Sequence[Case], object] = ((), None)

    def affected(self, cases: Sequence[Case]) -> set[str]:
        setup = _setup(self.options)
        self._read = cases, setup
        if self.setup is None:
            return set()
        if setup != self.setup:
            return {case.id for case in cases}
        return {case.id for case in cases if self._differs(case)}

    def _differs(self, case: Case) -> bool:
        before = self.known.get(case.id)
        if before and case.problems and before.problems == case.problems:
            return False
        return bool(difference(before, case))

    def remember(self) -> None:
        cases, self.setup = self._read
        self.known = {case.id: case for case in cases}


def _setup(options: RunOptions) -> object:
    """The settings, and the files that a model's command names. An edit to them affects all."""
    models = resolve_models(options)
    used = (p for m in (*models.under_test, models.judge) if m for p in paths_used_by(m))
    return load_settings(options.config), [path.read_bytes() for path in filter(is_file, used)]


def run_watching(options: RunOptions, reporter: RunReporter) -> ExitCode:
    """It never exits with 0, as no run of it is of the whole suite."""
    if options.max_calls is None and options.max_cost is None:
        options = replace(options, max_calls=_USUAL_BUDGET)
    edits = _Edits(options)
    options = replace(options, subset=Subset("watch", edits.affected))
    with suppress(KeyboardInterrupt):
        return until_signalled(_watch(options, edits, reporter))
    return ExitCode.INTERRUPTED


async def _watch(options: RunOptions, edits: _Edits, reporter: RunReporter) -> ExitCode:
    async with aclosing(ModelPool.within(options)) as pool:
        async for _ in _saves(options.rooted_paths):
            if edits.setup is None:
                reporter.check(prepare(options, output.note_line).run, None)
                edits.remember()
                output.note(_opening(options, len(edits.known)))
                continue
            try:
                await _run_affected(options, edits, pool, reporter)
            except InputError as error:  # A file that is half edited.
                output.problems(error.problems)
            except SkillEvalError as error:
                output.note(f"error: {error}")
            if pool.budget.is_spent:
                output.note("The budget is spent, so nothing more is watched.")
                break
    return ExitCode.INCOMPLETE


async def _saves(paths: Sequence[Path]) -> AsyncIterator[None]:
    """Yields once when the watch is set up, and then after each change in the projects."""
    roots = {project_root(path if path.is_dir() else path.parent) for path in paths}
    changes = watchfiles.awatch(
        *filter(Path.exists, roots),
        watch_filter=watchfiles.DefaultFilter(ignore_dirs=_IGNORED),
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    is_first = True
    async with aclosing(changes):
        async for changed in changes:
            if changed or is_first:
                is_first = False
                yield


def _opening(options: RunOptions, cases: int) -> str:
    limits = []
    if options.max_calls is not None:
        limits.append(count(options.max_calls, "call"))
    if options.max_cost is not None:
        limits.append(f"a cost of {options.max_cost:g}")
    return (
        f"Watching {count(cases, 'case')}, within {' and '.join(limits)}. "
        "A save runs those that it affects. Ctrl-C stops."
    )


async def _run_affected(
    options: RunOptions, edits: _Edits, pool: ModelPool, reporter: RunReporter
) -> None:
    prepared = prepare(options)
    if prepared.trials:
        with closing(live := LiveResults(prepared, reporter)):
            await evaluate(prepared, live, pool)
        for result in live.waiting:
            reporter.show(prepared.run, result)
        if reporter.conclude(prepared.run) is not ExitCode.OK and live.log:
            reporter.suggest_show(prepared.run, [live.log])
        await pool.aclose()  # A file of replies, or the settings, may be edited next.
        output.note("Watching.")
    edits.remember()
