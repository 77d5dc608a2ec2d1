"""Works out what a run's agents and scripts may see."""

from collections.abc import Sequence
from dataclasses import replace

from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.engine.options import RunOptions
from skill_evals.models.config import AGENT_KINDS, ModelConfig
from skill_evals.runlog.history import STATE_FOLDER
from skill_evals.suites.project import project_root
from skill_evals.workspace.sandbox import Sandbox


def with_passed_variables(models: Sequence[ModelConfig], options: RunOptions) -> list[ModelConfig]:
    """Also refuses the options that would do nothing for these models."""
    sandbox, pass_env = option("sandbox"), option("pass-env")
    if any(not name.isidentifier() for name in options.pass_env):
        raise SkillEvalError(f"{pass_env} takes a variable's name, and never its value.")
    agents = [model for model in models if model.kind in AGENT_KINDS]
    if options.pass_env and not agents:
        raise SkillEvalError(f"{pass_env} is for an agent, such as claude-code or agent:COMMAND.")
    if options.sandbox and any(model.kind == "cmd" for model in models):
        raise SkillEvalError(f"{sandbox} does not support cmd: models. Use agent: instead.")
    if options.sandbox and not (agents or options.allow_commands or any(m.tools for m in models)):
        raise SkillEvalError(f"{sandbox} needs an agent, or {option('allow-commands')}.")
    return [replace(m, env=(*m.env, *options.pass_env)) if m in agents else m for m in models]


def require_consent(models: Sequence[ModelConfig | None], options: RunOptions) -> None:
    """A replay runs nothing, and needs none."""
    if options.sandbox or options.allow_commands or options.replay:
        return
    for model in filter(None, models):
        if model.runs_commands:
            raise SkillEvalError(
                f"{model.name} lets a model run commands. Give {option('sandbox')} to "
                "confine them, "
                f"or {option('allow-commands')} to run them as you. The second also lets the "
                "suites' own commands run."
            )


def sandbox_for(options: RunOptions, cases: Sequence[Case]) -> Sandbox | None:
    if not options.sandbox:
        return None
    paths = {case.path for case in cases}
    projects = sorted({project_root(folder) for folder in {path.parent for path in paths}})
    # Logs, recordings and git's history hold answers too.
    stored = [options.record, options.out, options.resume, STATE_FOLDER]
    stored += [*options.private, *(project / ".git" for project in projects)]
    return Sandbox([*paths, *((options.root / p).resolve() for p in stored if p)], projects)
