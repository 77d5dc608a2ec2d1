"""Opens the model that a spec names. Each provider is imported only when it is named."""

from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.core.caller import caller_root, option
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.model import Model, Role
from skill_evals.engine.logged_replies import read_logged_replies
from skill_evals.engine.options import RunOptions
from skill_evals.models.budget import Budget, BudgetedModel
from skill_evals.models.canned import read_replies
from skill_evals.models.command import CommandModel
from skill_evals.models.config import AGENT_KINDS, MESSAGES_KINDS, STORED_KINDS, ModelConfig
from skill_evals.models.function import FunctionModel
from skill_evals.models.health import ServiceHealth
from skill_evals.models.prompt_cache import CacheAwareModel, PromptCache, cache_of
from skill_evals.models.retry import RetryingModel
from skill_evals.models.secrets import Redactor
from skill_evals.workspace.sandbox import Sandbox

_SECONDS_TO_GATHER = 60


@dataclass
class ModelPool:
    """Open models and one budget, which any number of runs on one event loop can share."""

    budget: Budget = field(default_factory=Budget)
    _open: list[tuple[object, Model]] = field(default_factory=list)
    _health: list[tuple[object, ServiceHealth]] = field(default_factory=list)
    _caches: list[PromptCache] = field(default_factory=list)

    @classmethod
    def within(cls, options: RunOptions) -> "ModelPool":
        return cls(Budget(options.max_calls, options.max_cost))

    def open(
        self,
        config: ModelConfig,
        role: Role,
        timeout: float,
        repeats: int = 1,
        sandbox: Sandbox | None = None,
    ) -> Model:
        """Fails here, before anything is sent, if the key, the program or the file is missing."""
        is_live = config.kind not in STORED_KINDS
        if is_live and self.budget.max_cost is not None and not config.prices:
            advice = "Name a model from the settings that has them."
            raise SkillEvalError(
                f"{option('max-cost')} needs the prices of {config.name}. {advice}"
            )
        key = (config, role, repeats, sandbox, timeout, caller_root())
        provider = next((model for known, model in self._open if known == key), None)
        if provider is None:
            provider = _provider(config, role, repeats, sandbox, timeout)
            self._open.append((key, provider))
        health = self._health_of(config)
        if (
            config.kind in AGENT_KINDS
        ):  # It keeps the deadline itself, and then gathers what it saw.
            timeout += _SECONDS_TO_GATHER
        model = RetryingModel(provider, timeout, Redactor(config), timed=is_live, health=health)
        if not is_live:
            return model
        budgeted, cache = BudgetedModel(model, self.budget, config.prices), self._cache_of(config)
        return CacheAwareModel(budgeted, cache, timeout) if cache else budgeted

    def _cache_of(self, config: ModelConfig) -> PromptCache | None:
        cache = next((each for each in self._caches if each.config == config), None)
        if cache is None and (cache := cache_of(config)):
            self._caches.append(cache)
        return cache

    def _health_of(self, config: ModelConfig) -> ServiceHealth:
        """All arms of a model share it, and so does the judge if it is the same model."""
        for known, health in self._health:
            if known == config:
                return health
        self._health.append((config, health := ServiceHealth()))
        return health

    async def aclose(self) -> None:
        while self._open:
            await self._open.pop()[1].close()


def _provider(
    config: ModelConfig, role: Role, repeats: int, sandbox: Sandbox | None, timeout: float
) -> Model:
    if config.function:
        return FunctionModel(config.function)
    match config.kind:
        case kind if kind in MESSAGES_KINDS:
            from skill_evals.models.anthropic import AnthropicModel

            return AnthropicModel(config)
        case "openai" | "ollama":
            from skill_evals.models.openai import OpenAIModel

            return OpenAIModel(config)
        case kind if kind in AGENT_KINDS:
            from skill_evals.solvers.clients.model import AgentModel

            return AgentModel(config, sandbox, timeout)
        case "replies":
            return read_replies(caller_root() / Path(config.target).expanduser(), repeats)
        case "run":
            return read_logged_replies(config.target, role)
        case _:
            return CommandModel(config.target)
