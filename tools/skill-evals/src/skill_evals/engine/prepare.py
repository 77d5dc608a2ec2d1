"""Turns a caller's options into a run that is ready to evaluate."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from skill_evals.checks.judging.labels import Labels, read_labels
from skill_evals.core.caller import calling_from, option
from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import count
from skill_evals.core.reply import Reply
from skill_evals.engine.changed_setup import hashes_of_its_files, setup_changes
from skill_evals.engine.file_locks import verify_file_locks
from skill_evals.engine.locks import LockedJudge, verify_locks
from skill_evals.engine.models import ExecutionOptions, RunModels, model_record, resolve_models
from skill_evals.engine.options import RunOptions
from skill_evals.engine.plan import Arm, Plan, PlannedTrial, arm_name, input_sha256
from skill_evals.engine.recordings import edited_recordings, open_store
from skill_evals.engine.repeats import repeats_and_need
from skill_evals.engine.resume import resumed
from skill_evals.engine.sandbox import require_consent, sandbox_for, with_passed_variables
from skill_evals.engine.savings import savings_for
from skill_evals.engine.warnings import warnings_among
from skill_evals.models.config import ModelConfig
from skill_evals.models.recording.store import RecordingStore
from skill_evals.runlog.events import CURRENT_SKILL, NO_SKILL
from skill_evals.runlog.repeats import RunSettings
from skill_evals.runlog.run import Run
from skill_evals.solvers.base import GivenReplies
from skill_evals.solvers.scripts import ScriptSolver
from skill_evals.suites.git import Repository
from skill_evals.suites.loading import (
    LoadResult,
    raise_for_problems,
    steps_of,
    unapproved,
    with_strays,
)
from skill_evals.suites.selection import (
    Note,
    SelectedCases,
    folded,
    no_note,
    read_suites,
    select_cases,
)
from skill_evals.suites.versions import with_skill_at

_SCRIPTS_ARM = "scripts"


@dataclass(frozen=True)
class PreparedRun:
    """A validated run, ready to evaluate once. Creating it calls no model and writes no file."""

    options: RunOptions
    plan: Plan
    execution: ExecutionOptions
    store: RecordingStore | None
    run: Run
    trials: Sequence[PlannedTrial]
    log_size: int | None = None  # Set if the run goes on from the end of its log.
    warnings: tuple[str, ...] = ()
    gates: tuple[str, ...] = ()  # For the log, so that a later report can name those that it lacks.

    def only(self, case_id: str) -> "PreparedRun":
        """A run of just one of its cases, for a caller that takes them one at a time."""
        arms = [replace(a, cases=[c for c in a.cases if c.id == case_id]) for a in self.plan.arms]
        plan = replace(self.plan, arms=arms)
        return replace(self, plan=plan, run=plan.new_run(), trials=list(plan.trials()))


def prepare(options: RunOptions, note: Note = no_note) -> PreparedRun:
    """Raises a SkillEvalError for all that can be known to be wrong before a model is opened."""
    said: list[str] = []

    def note_and_keep(line: str) -> None:
        said.append(line)
        note(line)

    prepared = _prepare(options, note_and_keep)
    return replace(prepared, warnings=warnings_among(said, prepared.run.header.scope.not_read))


def _prepare(options: RunOptions, note: Note) -> PreparedRun:
    with calling_from(options.root, options.option_names):
        _check_numbers(options)
        everything, not_read = _cases(options, note)
        selected = select_for(everything, options, note)
        not_read += tuple(map(str, unapproved(each.step for each in steps_of(selected.cases))))
        left_out = set(selected.scope.left_out)
        inputs = {case.id: input_sha256(case) for case in everything if case.id in left_out}
        selected = replace(
            selected, scope=replace(selected.scope, not_read=not_read, inputs=inputs)
        )
        models = resolve_models(options, note)
        _check_logs(options, [*models.under_test, models.judge])
        require_consent([*models.under_test, models.judge], options)
        store = open_store(options)
        plan = _plan(options, selected, models, store, note)
        if options.solver is None:
            judging = LockedJudge.of(plan.judge, plan.settings.votes)
            verify_locks([*everything, *options.deselected], judging)
            verify_file_locks([*everything, *options.deselected], judging, options.rooted_skill)
        run, trials, log_size = plan.new_run(), list(plan.trials()), None
        if options.resume:
            log = options.root / options.resume
            run, trials, log_size = resumed(log, run, trials, plan, note)
        return PreparedRun(options, plan, models.execution, store, run, trials, log_size)


def prepare_reply(case: Case, reply: Reply, options: RunOptions, arm: str = "given") -> PreparedRun:
    """A run that grades a reply at hand, even for a skipped case, by no judge but one named."""
    cases, solver = [replace(case, skip=None, bar=None)], GivenReplies({case.id: reply})
    options = replace(options, cases=cases, solver=(arm, solver), repeat=1, always_log=False)
    return prepare(replace(options, no_judge=options.judge is None, keep_going=True))


def _cases(options: RunOptions, note: Note) -> tuple[Sequence[Case], tuple[str, ...]]:
    """The cases to choose from, and the files that look like suites and were not read."""
    if options.paths:
        loaded = read_suites(options, note)
        return loaded.cases, tuple(map(display_path, loaded.not_read))
    if not options.cases:
        raise SkillEvalError("a run needs at least one case, and none was given.")
    [(case_id, times)] = Counter(case.id for case in options.cases).most_common(1)
    if times > 1:
        raise SkillEvalError(f"{case_id} is given {times} times. Use {option('repeat')} instead.")
    loaded = with_strays(LoadResult.of(options.cases))
    for line in folded(loaded.warnings):
        note(f"warning: {line}")
    return options.cases, tuple(map(display_path, loaded.not_read))


def select_for(cases: Sequence[Case], options: RunOptions, note: Note = no_note) -> SelectedCases:
    """The cases that a run with these options would take."""
    scripts_only = not (options.models or options.solver)
    if scripts_only:
        if not options.allow_commands:
            raise SkillEvalError(f"name a model or, for scripts, give {option('allow-commands')}.")
        if others := sum(not case.problems and case.input.calls_a_model for case in cases):
            left_out = count(others, "other case")
            note(f"warning: No model is named, so only script cases are run, and not {left_out}.")
    if any(HOLDOUT in case.tags for case in options.cases):  # The caller has chosen them already.
        options = replace(options, holdout=True)
    setup = partial(setup_changes, options)
    selected = select_cases(cases, options, note, scripts_only=scripts_only, other_reasons=setup)
    chosen = selected.cases
    if options.paths and not selected.scope.left_out and all(case.skip for case in chosen):
        raise SkillEvalError(f"every selected case is skipped; {chosen[0].id}: {chosen[0].skip}")
    return selected


def _plan(
    options: RunOptions,
    selected: SelectedCases,
    models: RunModels,
    store: RecordingStore | None,
    note: Note,
) -> Plan:
    repeats, needed = repeats_and_need(options, selected.matching, models.under_test, note)
    if (need := needed or repeats) > repeats:
        raise SkillEvalError(f"{option('need')} {need} is more than {option('repeat')} {repeats}.")
    exact = options.exact or any(each.step.rules.verbatim for each in steps_of(selected.matching))
    arms = _arms(options, models.under_test, selected.cases)
    versions = options.follow_up.skill_versions if options.follow_up else ()
    sandbox = sandbox_for(options, selected.cases)
    settings = RunSettings(exact, repeats, need, models.votes, needed is None, options.confirm or 0)
    return Plan(
        arms=arms,
        extra_arms=[Arm(arm_name(a.name, v), a.model, (), v) for a in arms for v in versions],
        judge=models.judge,
        scripts=ScriptSolver(options.allow_commands, sandbox, models.execution.timeout),
        solver=options.solver[1] if options.solver else None,
        settings=settings,
        savings=savings_for(options, settings, [arm.model for arm in arms], models.judge),
        scope=selected.scope,
        shard=selected.shard,
        replay=options.replay is not None,
        edited_recordings=edited_recordings(store, options) if store else (),
        model_files=hashes_of_its_files([*models.under_test, *filter(None, [models.judge])]),
        labels=read_labels(options.root / options.labels) if options.labels else Labels(),
        commit=_commit(selected.matching[0]) if options.in_history or options.out else None,
    )


def _commit(case: Case) -> str | None:
    with suppress(SkillEvalError):
        return Repository.holding(case.path).head()
    return None


def _arms(options: RunOptions, models: Sequence[ModelConfig], cases: Sequence[Case]) -> list[Arm]:
    """A model's reference arms come before it, so that a gain reads as positive."""
    if options.solver:
        return [Arm(options.solver[0], None, cases)]
    versions = dict(options.other_versions)
    if options.without_skill:
        versions[NO_SKILL] = [case.with_skill(None) for case in cases]
    versions |= {f"skill at {ref}": with_skill_at(ref, cases) for ref in options.skill_at}
    if not options.keep_going:
        raise_for_problems(list(chain(*versions.values())))
    arms = []
    configs: Sequence[ModelConfig | None] = with_passed_variables(models, options)
    for model in configs or [None]:
        if model and versions and model.kind == "replies":
            raise SkillEvalError(f"{model.name} answers one version of the skill, not several.")
        name = model_record(model).name if model else _SCRIPTS_ARM
        for skill, own in {**versions, CURRENT_SKILL: cases}.items():
            arms.append(Arm(arm_name(name, skill), model, own, skill))
    if len({arm.name for arm in arms}) < len(arms):
        raise SkillEvalError(f"a model is named twice. To ask it twice, use {option('repeat')} 2.")
    return arms


def _check_numbers(options: RunOptions) -> None:
    counts = {"jobs": options.jobs, "votes": options.votes, "repeat": options.repeat}
    for name, number in counts.items():
        if number is not None and (not isinstance(number, int) or number < 1):
            raise SkillEvalError(f"{option(name)} takes a whole number from 1 up, not {number!r}.")
    is_positive = isinstance(options.timeout, int | float) and options.timeout > 0
    if options.timeout is not None and not is_positive:
        raise SkillEvalError(
            f"{option('timeout')} must be a number above 0, not {options.timeout!r}."
        )


def _check_logs(options: RunOptions, models: Sequence[ModelConfig | None]) -> None:
    out = options.out and (options.root / options.out).resolve()
    if options.resume and out and (options.root / options.resume).resolve() != out:
        raise SkillEvalError(f"{option('resume')} adds to its own log. Leave out {option('out')}.")
    if options.resume and options.prune:
        advice = f"Resume first, then prune with {option('replay')}."
        raise SkillEvalError(f"{option('prune')} must see a whole run. {advice}")
    # A log stands for its latest run, so the next such run would read this one instead.
    for model in filter(None, models):
        if model.kind == "run" and (options.root / model.target.partition("#")[0]).resolve() == out:
            raise SkillEvalError(f"{option('out')} is the log that {model.name} reads. Change it.")
