"""Decides which calls a run may leave out, since they cannot change a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.engine.logged_replies import logged_trials
from skill_evals.engine.options import RunOptions
from skill_evals.models.config import STORED_KINDS, ModelConfig
from skill_evals.runlog.repeats import RunSettings


@dataclass(frozen=True)
class Savings:
    """What a run may leave out. The default is to make every call."""

    repeats: bool = False
    votes: bool = False
    loop_after_load: bool = False  # The rest of a trigger trial, in the tool loop.
    client_after_load: bool = False  # The same, on an agent client.


def savings_for(
    options: RunOptions,
    settings: RunSettings,
    models: Sequence[ModelConfig | None],
    judge: ModelConfig | None,
) -> Savings:
    """`models` has one for each arm."""
    # Recordings must serve other checks later, and a replay costs nothing.
    if options.record or options.replay:
        return Savings()
    may_skip = options.repeat is None
    return Savings(
        repeats=may_skip and settings.repeats > 1 and _may_skip_repeats(models),
        votes=may_skip and settings.votes > 1 and _may_skip_votes(judge),
        loop_after_load=True,
        # A client that is stopped gives no token counts, and the limit needs them.
        client_after_load=options.max_cost is None,
    )


def _may_skip_repeats(models: Sequence[ModelConfig | None]) -> bool:
    """A comparison needs them all. So does a file of replies, or some would go unused."""
    logs = (model.target for model in models if model and model.kind == "run")
    if any(trial.not_needed for log in logs for trial in logged_trials(log)):
        return True  # The log has no reply for them.
    return len(models) == 1 and models[0] is not None and models[0].kind not in STORED_KINDS


def _may_skip_votes(judge: ModelConfig | None) -> bool:
    if judge and judge.kind == "run":
        return any(trial.votes_not_needed for trial in logged_trials(judge.target))
    return judge is not None and judge.kind not in STORED_KINDS
