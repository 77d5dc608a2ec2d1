"""Works out which models a run uses. The caller's options win over the settings file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skill_evals.core.caller import option
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import listed
from skill_evals.engine.options import RunOptions
from skill_evals.engine.settings import Settings, load_settings
from skill_evals.models.config import (
    AGENT_KINDS,
    API_KINDS,
    PRESETS,
    ModelConfig,
    ModelFunction,
    resolve,
)
from skill_evals.models.secrets import Redactor
from skill_evals.runlog.events import ModelRecord
from skill_evals.suites.selection import Note, no_note
from skill_evals.workspace.folder import passed_variables

_TIMEOUT = 120
_CLIENT_TIMEOUT = 900  # For a whole turn of an agent, which makes many calls.


@dataclass(frozen=True)
class ExecutionOptions:
    """How a run is carried out. None of it changes what a reply means."""

    jobs: int
    timeout: float
    client_timeout: float
    judge_timeout: float
    fail_fast: bool


@dataclass(frozen=True)
class RunModels:
    """The models under test and the judge, each set up in full."""

    under_test: Sequence[ModelConfig]
    judge: ModelConfig | None
    votes: int
    execution: ExecutionOptions


def resolve_models(options: RunOptions, note: Note = no_note) -> RunModels:
    settings = load_settings(options.config)
    models = []
    for choice in options.models:
        config = _config(choice, settings, options.constrain)
        if config.kind in API_KINDS:
            # Not for the judge, which a limit that suits the model under test could starve.
            limit = options.max_tokens or config.max_tokens or settings.max_tokens
            config = replace(config, max_tokens=limit, tools=options.tools or config.tools)
            # A replay searches nothing, and needs no consent.
            config = replace(config, may_search=bool(options.allow_web_search or options.replay))
        elif options.max_tokens or options.constrain:
            unused = f"{option('max-tokens')} and {option('constrain')}"
            note(f"warning: {unused} do nothing for {config.kind}: models.")
        models.append(config)
    if options.tools not in (None, "read", "all"):
        raise SkillEvalError(f'{option("tools")} takes "read" or "all", not {options.tools!r}.')
    if options.tools and not any(model.tools for model in models):
        raise SkillEvalError(f"{option('tools')} is for a model behind an API, such as openai:ID.")
    judge, named = None, settings.judge if options.judge is None else options.judge
    if named is not None and not options.no_judge:
        judge = replace(_config(named, settings, options.constrain), tools=None, max_turns=None)
    execution = ExecutionOptions(
        jobs=options.jobs or (1 if options.fail_fast else settings.jobs),
        timeout=options.timeout or settings.timeout or _TIMEOUT,
        client_timeout=options.timeout or settings.timeout or _CLIENT_TIMEOUT,
        judge_timeout=options.grader_timeout or settings.judge_timeout,
        fail_fast=options.fail_fast,
    )
    return RunModels(models, judge, options.votes or settings.votes, execution)


def _config(choice: str | ModelFunction, settings: Settings, constrain: bool | None) -> ModelConfig:
    if not isinstance(choice, str):
        name = f"python:{getattr(choice, '__name__', type(choice).__name__)}"
        return ModelConfig(name, name, function=choice)
    config = resolve(choice, settings.models)
    if config.tools and config.kind not in API_KINDS:
        raise SkillEvalError(f"{config.name} has `tools`, which is for a model behind an API.")
    if config.args and config.kind not in PRESETS:
        raise SkillEvalError(f"{config.name} has `args`, which is for {listed(PRESETS)}.")
    if config.kind not in API_KINDS:
        return config
    if constrain is None:
        constrain = config.constrain or settings.constrain
    return replace(config, constrain=constrain)


def model_record(config: ModelConfig) -> ModelRecord:
    redact = Redactor(config)
    env = passed_variables(config.env) if config.kind in AGENT_KINDS else ()
    name, spec = redact(config.name), redact(config.spec)
    agent = json.loads(redact(json.dumps(config.agent_settings)))
    return ModelRecord(
        name, spec, config.max_tokens, config.constrain, config.params, config.prices, env, agent
    )
