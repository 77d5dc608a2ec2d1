"""The model that a repository is set up for, and the flags that its suites need on it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import show
from skill_evals.engine.settings import Settings
from skill_evals.models.config import AGENT_KINDS, API_KINDS, PRESETS, ModelConfig, resolve


@dataclass(frozen=True)
class Needs:
    """What the suites need besides a model, and how many cases they have."""

    agent: bool
    judge: bool
    consent: bool
    keep_going: bool
    cases: int


@dataclass(frozen=True)
class Choices:
    """`judge` is None where none is needed, or the model cannot be one."""

    model: ModelConfig
    judge: ModelConfig | None
    needs: Needs

    @classmethod
    def of(cls, spec: str, needs: Needs, settings: Settings) -> "Choices":
        model = _named(spec, settings)
        judge = None
        if settings.judge:
            judge = resolve(settings.judge, settings.models)
        elif needs.judge and model.kind in (*API_KINDS, *PRESETS):
            judge = model
        if model.name not in settings.models and needs.agent and model.kind in API_KINDS:
            model = replace(model, tools="all")
        return cls(model, judge, needs)

    def flags(self, *, has_a_sandbox: bool) -> list[str]:
        """Those that give consent, and the one that goes past a broken file."""
        runs_commands = self.model.runs_commands or (self.judge and self.judge.kind in PRESETS)
        can_be_confined = self.model.kind in AGENT_KINDS or self.model.tools or self.needs.consent
        flags = []
        if has_a_sandbox and can_be_confined and self.model.kind != "cmd":
            flags.append("--sandbox")
        if self.needs.consent or (runs_commands and not flags):
            flags.append("--allow-commands")
        return [*flags, *(["--keep-going"] if self.needs.keep_going else [])]


def _named(spec: str, settings: Settings) -> ModelConfig:
    """The model of the settings that has this name or this spec, or else a new one."""
    if "${{" in spec or not spec.isprintable():
        raise SkillEvalError(f"{show(spec)} cannot stand in a workflow. Give a spec on one line.")
    model = resolve(spec, settings.models)
    if spec in settings.models:
        return model
    known = (each for each in settings.models.values() if each.spec == spec)
    return next(known, None) or replace(model, name=_free_name(model, settings.models))


def _free_name(model: ModelConfig, taken: Collection[str]) -> str:
    if model.kind in API_KINDS:
        wanted = model.target.rpartition("/")[2]
    else:
        wanted = model.kind if model.kind in PRESETS else "local"
    wanted = re.sub(r"[^A-Za-z0-9_-]+", "-", wanted).strip("-") or model.kind
    names = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
