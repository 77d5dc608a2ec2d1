"""What a plan would take, worked out without asking anything."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.checks.judging.prompt import JudgePrompt
from skill_evals.core.case import CaseKind
from skill_evals.core.errors import ModelError
from skill_evals.core.reply import Usage
from skill_evals.engine.plan import Plan, PlannedTrial, model_record
from skill_evals.engine.providers import Sources
from skill_evals.models.config import STORED_KINDS, ModelConfig
from skill_evals.models.recording.replay import ModelRecordings
from skill_evals.stats import paired

_BYTES_A_TOKEN = 4
_ASSUMED_REPLY_TOKENS = 300


@dataclass(frozen=True)
class CallEstimate:
    """`stored` counts the replies that are at hand, and so need no call."""

    name: str
    calls: int
    stored: int
    input_tokens: int
    output_tokens: int
    cost: float | None


@dataclass(frozen=True)
class Forecast:
    """The judge's figures assume that no case fails its local checks."""

    cases: int
    arms: list[CallEstimate]
    judge: CallEstimate | None
    smallest_difference: float | None
    cases_for_equivalence: int


def forecast(plan: Plan, trials: Sequence[PlannedTrial], sources: Sources) -> Forecast:
    arms = []
    for arm in plan.arms:
        own = [
            trial
            for trial in trials
            if trial.key.arm == arm.name
            and not trial.case.problems
            and trial.case.kind is not CaseKind.SCRIPT
        ]
        prompts = [trial.case.prompt.text for trial in _unanswered(own, arm.model, sources)]
        arms.append(_estimate(arm.name, arm.model, prompts, len(own) - len(prompts)))
    judge = None
    if plan.judge:
        judged = [trial for trial in trials if any(check.judged for check in trial.case.checks)]
        live = not sources.replay and plan.judge.kind not in STORED_KINDS
        prompts = [_like_the_judges_prompt(trial) for trial in judged if live]
        prompts *= plan.settings.votes
        judge = _estimate(model_record(plan.judge).name, plan.judge, prompts, 0)
    cases = sum(not case.skip for case in plan.arms[0].cases)
    least = paired.smallest_visible_difference(cases, plan.settings.repeats)
    return Forecast(cases, arms, judge, least, paired.cases_for_equivalence(paired.MARGIN))


def _unanswered(
    trials: Sequence[PlannedTrial], model: ModelConfig, sources: Sources
) -> list[PlannedTrial]:
    if sources.replay or model.kind in STORED_KINDS:
        return []
    shelf = ModelRecordings(sources.store, model) if sources.store and not sources.refresh else None
    return [t for t in trials if t.reply is None and not (shelf and _is_recorded(shelf, t))]


def _is_recorded(shelf: ModelRecordings, trial: PlannedTrial) -> bool:
    try:
        return shelf.find(trial.request) is not None
    except ModelError:
        return False


def _like_the_judges_prompt(trial: PlannedTrial) -> str:
    expected = json.dumps(trial.case.expected)
    return JudgePrompt(trial.case.user_prompt, "", []).prompt().text + 2 * expected


def _estimate(name: str, model: ModelConfig, prompts: Sequence[str], stored: int) -> CallEstimate:
    size = sum(len(prompt.encode(errors="replace")) for prompt in prompts)
    each_reply = min(model.max_tokens or _ASSUMED_REPLY_TOKENS, _ASSUMED_REPLY_TOKENS)
    usage = Usage(math.ceil(size / _BYTES_A_TOKEN), len(prompts) * each_reply)
    cost = model.prices.cost(usage) if model.prices else None
    return CallEstimate(name, len(prompts), stored, usage.input_tokens, usage.output_tokens, cost)
