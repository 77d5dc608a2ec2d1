"""Decides how often a run tries each case, and how many of the tries must pass."""

from collections.abc import Sequence

from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.engine.logged_replies import logged_settings
from skill_evals.engine.options import RunOptions
from skill_evals.models.config import ModelConfig
from skill_evals.runlog.repeats import RunSettings, default_repeats
from skill_evals.suites.selection import Note


def repeats_and_need(
    options: RunOptions, cases: Sequence[Case], models: Sequence[ModelConfig], note: Note
) -> tuple[int, int | None]:
    """A log is graded again with all its repeats, or the first would stand for the others."""
    logged = [logged_settings(model.target) for model in models if model.kind == "run"]
    most = max(logged, key=lambda each: each.repeats, default=RunSettings())
    usual = options.repeat or default_repeats(cases, note)
    if most.repeats <= usual:
        return usual, options.need
    if options.repeat or len(logged) < len(models):  # Other models are paid for each repeat.
        fix = f"For all, give {option('repeat')} {most.repeats}."
        note(f"warning: only {usual} of the log's {most.repeats} repeats are graded. {fix}")
        return usual, options.need
    need = options.need or (None if most.triggers_by_majority else most.need)
    needs = f", and needs {need}" if need else ""
    note(f"As in the log, each case has {most.repeats} repeats{needs}.")
    return most.repeats, need
