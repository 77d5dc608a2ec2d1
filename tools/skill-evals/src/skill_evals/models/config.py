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
PRESETS = ("claude-code", "codex", "opencode")
AGENT_KINDS = ("agent", *PRESETS)
_FORMS = {
    "anthropic": "anthropic:ID",
    "bedrock": "bedrock:ID",
    "vertex": "vertex:ID",
    "foundry": "foundry:ID",
    "openai": "openai:ID",
    "ollama": "ollama:ID",
    "cmd": "cmd:COMMAND",
    "agent": "agent:COMMAND",
    "claude-code": "claude-code[:MODEL]",
    "codex": "codex[:MODEL]",
    "opencode": "opencode:PROVIDER/MODEL",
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
    may_search: bool = False  # Whether the user allowed the provider's web search in this run.
    args: Sequence[str] = ()
    tools: str | None = None
    max_turns: int | None = None

    @property
    def agent_settings(self) -> dict[str, Any]:
        """Those that are set, of the settings that change what an agent does."""
        settings = {"args": list(self.args), "tools": self.tools, "max_turns": self.max_turns}
        return {key: value for key, value in settings.items() if value}

    @property
    def runs_commands(self) -> bool:
        """Whether we let the model choose commands to run. `agent:` is the user's own program."""
        return self.kind in PRESETS or self.tools == "all"

    @property
    def kind(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def target(self) -> str:
        return self.spec.partition(":")[2]


def resolve(name: str, named: Mapping[str, ModelConfig]) -> ModelConfig:
    """The model that a name from the settings, or a spec, stands for."""
    config = named.get(name) or ModelConfig(name, name)
    if config.kind == "opencode" and "/" not in config.target.strip("/"):
        raise SkillEvalError(f"{show(config.spec)} needs a model. Write {_FORMS['opencode']}.")
    if config.kind in PRESETS or (config.kind in _FORMS and config.target.strip()):
        return config
    choices = [*_FORMS.values(), *(() if name in named else named)]
    raise SkillEvalError(
        f"{show(config.spec)} names no model. {did_you_mean(config.spec, choices)}"
    )
