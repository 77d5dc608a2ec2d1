"""For `--changed`: what a run uses besides its suites, and which cases each part bears on."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from skill_evals.core.caller import caller_root, calling_from
from skill_evals.core.case import Case
from skill_evals.core.commands import split_command
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.files import is_file
from skill_evals.core.folders import read_file
from skill_evals.engine.models import RunModels, resolve_models
from skill_evals.engine.options import RunOptions
from skill_evals.models.config import STORED_KINDS, ModelConfig
from skill_evals.models.recording.store import RecordingStore, is_recording
from skill_evals.suites.changes import MergeBase, changed_file
from skill_evals.suites.project import is_inside

Cause = tuple[str, Sequence[Case]]
"""A reason, and the cases that it selects."""


def setup_changes(options: RunOptions, base: MergeBase, cases: Sequence[Case]) -> dict[str, str]:
    """By case id, how its settings, model, judge, labels or recordings changed."""
    reasons: dict[str, str] = {}
    for reason, affected in _causes(options, base, cases):
        for case in affected:
            reasons.setdefault(case.id, reason)
    return reasons


def _causes(options: RunOptions, base: MergeBase, cases: Sequence[Case]) -> Iterator[Cause]:
    asked = [case for case in cases if case.input.calls_a_model]
    now, then = resolve_models(options), _models_then(options, base)
    judged = [case for case in cases if any(check.judged for check in case.all_checks)]
    if then is None:
        yield "the settings are new or not in git, or did not work before", cases
    else:
        if list(map(_unpriced, then.under_test)) != list(map(_unpriced, now.under_test)):
            yield "the model's settings changed", asked
        if _judging(then) != _judging(now):
            yield "the judge's settings changed", judged
        if then.execution.timeout != now.execution.timeout:
            yield "the timeout changed", cases
    for model in now.under_test:
        for file in _changed_files_of(model, base):
            yield f"the model may read {changed_file(file)}", asked
    if now.judge:
        for file in _changed_files_of(now.judge, base):
            yield f"the judge may read {changed_file(file)}", judged
    labels = options.labels and caller_root() / options.labels
    if labels and (base.changes(labels) or not base.then(labels)):
        yield f"the labels are in {changed_file(labels)}", cases
    yield from _changed_recordings(options, base, cases)


def _models_then(options: RunOptions, base: MergeBase) -> RunModels | None:
    """What the same options gave under the old settings, or None if that cannot be known."""
    # A file from outside, such as the Action gives, is compared with the repository's own.
    config = options.config and base.then(caller_root() / options.config)
    # From outside the repositories, the old settings are taken to be none at all.
    root = base.then(caller_root()) or next(iter(base.copies.values())).parent
    try:
        with calling_from(root, options.option_names):
            return resolve_models(replace(options, config=config))
    except SkillEvalError:
        return None


def _unpriced(model: ModelConfig) -> ModelConfig:
    return replace(model, prices=None)


def _judging(models: RunModels) -> tuple[object, ...]:
    return models.judge and _unpriced(models.judge), models.votes, models.execution.judge_timeout


def _changed_files_of(model: ModelConfig, base: MergeBase) -> list[Path]:
    root = caller_root()
    if model.kind in STORED_KINDS:
        # Replies that are not in git are this run's answers, perhaps to the changed cases only.
        names = (model.target, model.target.partition("#")[0])
        return [file for name in names for file in base.changes(root / name, untracked=False)]
    return [file for path in paths_used_by(model) for file in base.changes_for_a_command(path)]


def paths_used_by(model: ModelConfig) -> list[Path]:
    """Those that a model which is a program may be made of. Most do not exist."""
    names_used = list(model.readable)
    if model.function:
        names_used.append(getattr(inspect.getmodule(model.function), "__file__", None) or "")
    elif model.kind in ("cmd", "agent"):
        names_used += _paths_in(model.target)
    return [caller_root() / name for name in names_used if name]


def hashes_of_its_files(models: Sequence[ModelConfig]) -> dict[str, str]:
    """For the models that are programs or files of replies, those of their files in the project."""
    paths = [path for model in models for path in paths_used_by(model)]
    paths += [caller_root() / model.target for model in models if model.kind == "replies"]
    own = (path for path in paths if is_file(path) and is_inside(path, caller_root()))
    return {display_path(path): file.sha256[:16] for path in own if (file := read_file(path))}


def _paths_in(command: str) -> Iterator[str]:
    """Every word that may be a path, also in `--flag=FILE`, `sh -c '...'` and `python -m NAME`."""
    words = split_command(command)
    yield from (program for program in words[:1] if Path(program).name != program)
    for previous, word in pairwise(words):
        yield from (word, word.partition("=")[2], word.strip("<>@;()"))
        if previous == "-m":
            package = word.partition(".")[0]
            yield from (package, f"{package}.py", f"src/{package}")
        if previous in ("cd", "pushd"):
            yield from (f"{word.rstrip(';')}/{each.strip(';')}" for each in words)
        if len(word.split()) > 1:
            with suppress(SkillEvalError):  # It may be prose, with a lone quote.
                yield from _paths_in(word)


def _changed_recordings(
    options: RunOptions, base: MergeBase, cases: Sequence[Case]
) -> Iterator[Cause]:
    if not (folder := options.replay or options.record):
        return
    store = RecordingStore((caller_root() / folder).resolve())
    files = [file for file in base.changes(store.folder, untracked=False) if is_recording(file)]
    folders = {file.parent for file in files}
    yield "its recordings changed", [c for c in cases if store.case_folder(c.id) in folders]
    # A renamed case finds its recordings under its old id. Replaying it costs nothing.
    if files and options.replay:
        unfiled = [case for case in cases if not store.case_folder(case.id).is_dir()]
        asked = [case for case in unfiled if case.input.calls_a_model]
        yield f"it may be answered by {display_path(files[0])}, which changed", asked
