"""How a model is named and set up."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.core.reply import Usage

ModelFunction = Callable[[str, str], str | Awaitable[str]]

OPENAI_URL = "https://api.openai.com/v1"
STORED_KINDS = ("replies", "run")
MESSAGES_KINDS = ("anthropic", "bedrock", "vertex", "foundry")
API_KINDS = (*MESSAGES_KINDS, "openai", "ollama")
_FORMS = {
    "anthropic": "anthropic:ID",
    "bedrock": "bedrock:ID",
    "vertex": "vertex:ID",
    "foundry": "foundry:ID",
    "openai": "openai:ID",
    "ollama": "ollama:ID",
    "cmd": "cmd:COMMAND",
    "agent": "agent:COMMAND",
    "replies": "replies:FILE",
    "run": "run:LOG",
}


@dataclass(frozen=True)
class Prices:
    """What a model charges for a million tokens, in whatever currency the user thinks in."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def cost(self, usage: Usage) -> float:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        return (
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_read_tokens * read
            + usage.cache_write_tokens * write
        ) / 1e6


@dataclass(frozen=True)
class ModelConfig:
    """A model as the user set it up: its name, its spec, and how to ask it."""

    name: str
    spec: str
    base_url: str | None = None
    api_key_env: str | None = None
    max_tokens: int | None = None
    constrain: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    prices: Prices | None = None
    function: ModelFunction | None = None
    skills_dir: str | None = None
    env: Sequence[str] = ()
    readable: Sequence[str] = ()
    abilities: Sequence[str] = ()

    @property
    def kind(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def target(self) -> str:
        return self.spec.partition(":")[2]


def resolve(name: str, named: Mapping[str, ModelConfig]) -> ModelConfig:
    """The model that a name from the settings, or a spec, stands for."""
    config = named.get(name) or ModelConfig(name, name)
    if config.kind in _FORMS and config.target.strip():
        return config
    choices = [*_FORMS.values(), *(() if name in named else named)]
    raise SkillEvalError(
        f"{show(config.spec)} names no model. {did_you_mean(config.spec, choices)}"
    )
