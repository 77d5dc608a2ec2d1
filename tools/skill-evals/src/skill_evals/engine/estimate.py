"""What a plan would take, worked out without asking anything."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skill_evals.checks.judging.prompt import JudgePrompt
from skill_evals.core.errors import ModelError
from skill_evals.core.reply import Usage
from skill_evals.engine.models import model_record
from skill_evals.engine.plan import PlannedTrial
from skill_evals.engine.prepare import PreparedRun
from skill_evals.models.config import STORED_KINDS
from skill_evals.models.recording.replay import ModelRecordings
from skill_evals.runlog.events import ModelRecord
from skill_evals.stats import paired

_BYTES_A_TOKEN = 4
_ASSUMED_REPLY_TOKENS = 300


@dataclass(frozen=True)
class CallEstimate:
    """What one model's calls would take. `stored` counts the replies that need no call.

    With `at_most`, the run leaves out those that turn out not to be needed.
    """

    name: str
    calls: int
    stored: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    at_most: bool = False


@dataclass(frozen=True)
class Forecast:
    """What a whole run would take. The judge's figures assume that no local check fails."""

    cases: int
    arms: list[CallEstimate]
    judge: CallEstimate | None
    smallest_difference: float | None
    cases_for_equivalence: int


def forecast(prepared: PreparedRun) -> Forecast:
    plan, trials, arms = prepared.plan, prepared.trials, []
    for arm in plan.arms:
        own = [t for t in trials if t.arm is arm and t.request and not t.case.problems]
        prompts = [trial.case.prompt.text for trial in own if _needs_a_call(trial, prepared)]
        estimate = _estimate(arm.name, arm.record.model, prompts, len(own) - len(prompts))
        arms.append(replace(estimate, at_most=plan.savings.repeats))
    judge = None
    if plan.judge:
        judged = [trial for trial in trials if any(check.judged for check in trial.case.all_checks)]
        live = not plan.replay and plan.judge.kind not in STORED_KINDS
        prompts = [_like_the_judges_prompt(trial) for trial in judged if live]
        record = model_record(plan.judge)
        estimate = _estimate(record.name, record, prompts * plan.settings.votes, 0)
        judge = replace(estimate, at_most=True)
    cases = sum(not case.skip for case in plan.arms[0].cases)
    least = paired.smallest_visible_difference(cases, plan.settings.repeats)
    return Forecast(cases, arms, judge, least, paired.cases_for_equivalence(paired.MARGIN))


def _needs_a_call(trial: PlannedTrial, prepared: PreparedRun) -> bool:
    model, request = trial.arm.model, trial.request
    if not (model and request) or model.kind in STORED_KINDS or prepared.plan.replay or trial.reply:
        return False
    if prepared.store is None or prepared.options.refresh:
        return True
    try:
        return ModelRecordings(prepared.store, model).find(request) is None
    except ModelError:
        return True


def _like_the_judges_prompt(trial: PlannedTrial) -> str:
    expected = json.dumps(trial.case.expected)
    return JudgePrompt(trial.case.input.user_prompt, "", []).prompt().text + 2 * expected


def _estimate(name: str, model: ModelRecord, prompts: Sequence[str], stored: int) -> CallEstimate:
    size = sum(len(prompt.encode(errors="replace")) for prompt in prompts)
    each_reply = min(model.max_tokens or _ASSUMED_REPLY_TOKENS, _ASSUMED_REPLY_TOKENS)
    usage = Usage(math.ceil(size / _BYTES_A_TOKEN), len(prompts) * each_reply)
    cost = model.prices.cost(usage) if model.prices else None
    return CallEstimate(name, len(prompts), stored, usage.input_tokens, usage.output_tokens, cost)
