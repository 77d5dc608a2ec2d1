"""The options that name models and set how they are asked. Flags win over the settings file."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import FILE, POSITIVE, Number, flag, group, value
from skill_evals.engine.settings import ExecutionOptions, Settings, load_settings
from skill_evals.models.config import API_KINDS, ModelConfig

_SECONDS = Number(min=0, min_open=True)

options = group(
    "Models",
    value(
        "--model models",
        "SPEC",
        "Run the cases on anthropic:ID, openai:ID, ollama:ID, cmd:COMMAND, agent:COMMAND, "
        "replies:FILE, run:LOG or a NAME from the settings.",
        multiple=True,
    ),
    value("--cli commands", "COMMAND", "The same as --model cmd:COMMAND.", multiple=True),
    value("--judge", "SPEC", "The model that decides prose checks. Without one they are MANUAL."),
    value("--grader-cli", "COMMAND", "The same as --judge cmd:COMMAND."),
    value("--votes", "N", "Ask the judge N times, and take the median. Default: 1.", type=POSITIVE),
    flag("--no-judge", "Do not use the judge that the settings name."),
    value("--max-tokens", "N", "The most tokens in a reply of the model.", type=POSITIVE),
    flag("--constrain/--no-constrain", "Have the provider enforce output schemas.", default=None),
    value("--timeout", "SECONDS", "For one reply, retries included. Default: 120.", type=_SECONDS),
    value("--grader-timeout", "SECONDS", "The same for the judge.", type=_SECONDS),
    value("-j --jobs", "N", "Trials under way at once. Default: 8.", type=POSITIVE),
    flag("--fail-fast", "Stop at the first FAIL or ERROR. Makes --jobs default to 1."),
    value("--config", "FILE", "Take the settings from this file.", type=FILE),
)


@dataclass(frozen=True)
class Asking:
    models: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    judge: str | None = None
    grader_cli: str | None = None
    votes: int | None = None
    no_judge: bool = False
    max_tokens: int | None = None
    constrain: bool | None = None
    timeout: float | None = None
    grader_timeout: float | None = None
    jobs: int | None = None
    fail_fast: bool = False
    config: Path | None = None

    @property
    def specs(self) -> list[str]:
        return [*self.models, *(f"cmd:{command}" for command in self.commands)]

    @property
    def names_a_judge(self) -> bool:
        """On the command line, and not just in the settings."""
        return self.judge is not None or self.grader_cli is not None

    @property
    def vote_count(self) -> int:
        return self.votes or self.settings.votes

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self.config)
        if self.constrain is None:
            return settings
        models = {name: replace(each, constrain=False) for name, each in settings.models.items()}
        return replace(settings, constrain=self.constrain, models=models)

    def model_configs(self) -> list[ModelConfig]:
        return [self._with_flags(self.settings.model(spec)) for spec in self.specs]

    def judge_config(self) -> ModelConfig | None:
        if (self.judge is not None) + (self.grader_cli is not None) + self.no_judge > 1:
            raise click.UsageError("Give only one of --judge, --grader-cli and --no-judge.")
        spec = self.settings.judge if self.judge is None else self.judge
        if self.grader_cli is not None:
            spec = f"cmd:{self.grader_cli}"
        return (
            None if self.no_judge or spec is None else self.settings.model(spec, under_test=False)
        )

    def pace(self) -> ExecutionOptions:
        usual = self.settings.pace
        return ExecutionOptions(
            jobs=self.jobs or (1 if self.fail_fast else usual.jobs),
            timeout=self.timeout or usual.timeout,
            judge_timeout=self.grader_timeout or usual.judge_timeout,
            fail_fast=self.fail_fast,
        )

    def _with_flags(self, config: ModelConfig) -> ModelConfig:
        if config.kind in API_KINDS:
            return replace(config, max_tokens=self.max_tokens or config.max_tokens)
        if self.max_tokens or self.constrain:
            output.note(
                f"warning: --max-tokens and --constrain do nothing for {config.kind}: models."
            )
        return config
