"""The options for agents, and for the commands that suites name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skill_evals.cli.options.base import flag, group, value
from skill_evals.core.case import Case
from skill_evals.models.config import ModelConfig
from skill_evals.suites.project import project_root

if TYPE_CHECKING:
    from skill_evals.engine.providers import Sources

options = group(
    "Agents and scripts",
    flag("--sandbox", "Run them under bubblewrap, where the answers cannot be read."),
    value("--pass-env", "NAME", "Give an agent this variable. It may be repeated.", multiple=True),
    flag("--allow-commands", "Run the suites' script cases and checkers. They are code."),
)


@dataclass(frozen=True)
class Isolating:
    sandbox: bool = False
    pass_env: tuple[str, ...] = ()
    allow_commands: bool = False

    def models(self, models: Sequence[ModelConfig]) -> list[ModelConfig]:
        if any(not name.isidentifier() for name in self.pass_env):
            raise click.UsageError("--pass-env takes a variable's name, and never its value.")
        agents = [model for model in models if model.kind == "agent"]
        if self.pass_env and not agents:
            raise click.UsageError(
                "--pass-env is for an agent. Name one with --model agent:COMMAND."
            )
        if self.sandbox and any(model.kind == "cmd" for model in models):
            raise click.UsageError("--sandbox cannot hold a cmd: model. Name it as agent:COMMAND.")
        if self.sandbox and not (agents or self.allow_commands):
            raise click.UsageError("--sandbox needs an agent, or --allow-commands.")
        return [replace(m, env=(*m.env, *self.pass_env)) if m in agents else m for m in models]

    def sources(self, sources: "Sources", cases: Sequence[Case], *stores: Path | None) -> "Sources":
        """`stores` are logs and recordings, which hold answers too."""
        from skill_evals.runlog.files import STATE_FOLDER
        from skill_evals.workspace.sandbox import Sandbox

        sandbox = None
        if self.sandbox:
            paths = {case.path for case in cases}
            projects = sorted({project_root(folder) for folder in {path.parent for path in paths}})
            kept = (*filter(None, stores), STATE_FOLDER, *(root / ".git" for root in projects))
            sandbox = Sandbox([*paths, *(path.resolve() for path in kept)], projects)
        return replace(sources, sandbox=sandbox, allow_commands=self.allow_commands)
