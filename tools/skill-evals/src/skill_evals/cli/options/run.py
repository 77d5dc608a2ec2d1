"""The engine's options, as a command line gives them."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field
from pathlib import Path

import click

from skill_evals.cli.options.base import command_line
from skill_evals.engine.options import RunOptions

# All that a recording's key, or the choice of cases, depends on.
_TO_RECORD = (
    *("tags", "excluded_tags", "keywords", "changed", "keep_going", "exact", "config"),
    *("models", "commands", "judge", "grader_cli", "no_judge", "max_tokens", "constrain"),
    *("repeat", "without_skill", "skill_at", "rules", "votes", "holdout", "path"),
    *("skill", "sandbox", "pass_env", "allow_commands", "tools", "names", "presets", "skills"),
    *("allow_web_search", "sources"),
)


def _how_to_record() -> str:
    folder = click.get_current_context().params.get("replay")
    return command_line(lambda name: name in _TO_RECORD, "--record", str(folder))


@dataclass(frozen=True, kw_only=True)
class RunFlags(RunOptions):
    """Run options with the command's defaults, and the two flags that are short for `cmd:`."""

    root: Path = field(default_factory=Path.cwd)
    always_log: bool = True
    how_to_record: str = field(default_factory=_how_to_record)
    commands: InitVar[Sequence[str]] = ()
    grader_cli: InitVar[str | None] = None

    def __post_init__(self, commands: Sequence[str], grader_cli: str | None) -> None:
        if [self.judge is not None, grader_cli is not None, self.no_judge].count(True) > 1:
            raise click.UsageError("Give only one of --judge, --grader-cli and --no-judge.")
        object.__setattr__(self, "models", (*self.models, *(f"cmd:{each}" for each in commands)))
        if grader_cli is not None:
            object.__setattr__(self, "judge", f"cmd:{grader_cli}")
