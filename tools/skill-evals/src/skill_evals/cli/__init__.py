"""The `skill-eval` command. Each subcommand is a module here, imported when it is used."""

import importlib
from typing import Any

import click

from skill_evals.cli import output
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.verdicts import ExitCode
from skill_evals.core.version import __version__

_COMMANDS = (
    *("run", "grade", "new", "lint", "mutate", "report", "compare"),
    *("propose", "freeze", "label", "calibrate", "review", "learn"),
)
_OWN_FLAGS = ("-h", "--help", "--version")


class _Commands(click.Group):
    """Treats arguments that name no command as those of `run`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_COMMANDS, *_OWN_FLAGS):
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            output.problems(error.problems)
        except SkillEvalError as error:
            output.note(f"error: {error}")
        except KeyboardInterrupt:
            raise click.exceptions.Exit(ExitCode.INTERRUPTED) from None
        raise click.exceptions.Exit(ExitCode.USAGE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="skill-eval %(version)s")
def cli() -> None:
    """Test agent skills against cases kept as plain files.

    \b
    skill-eval evals                     print the prompts; needs no key
    skill-eval evals --model openai:ID   run the cases and grade the replies
    skill-eval run --help                every option of those two
    """


def main() -> None:
    output.use_utf8()
    cli(prog_name="skill-eval")
