"""The `skill-eval` command. Each subcommand is a module here, imported when it is used."""

import atexit
import gc
import importlib
from pathlib import Path
from typing import Any

import click

from skill_evals.cli import output
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.version import __version__

_GROUPS = {
    "Write cases, with no model": {
        "init": "Write the settings, and a workflow for CI",
        "list": "Show a repository's skills and suites, and what they need",
        "new": "Scaffold a skill, a step or a case, or draft a task",
        "grade": "Grade one pasted reply, check by check",
        "lint": "Find faults in skills and suites",
        "mutate": "Measure what a suite would fail to notice",
    },
    "Run them": {
        "run": "Print the prompts or, with a model named, run and grade",
        "show": "Print one case of a run: what was sent, said and checked",
        "history": "List the runs, or what became of one case",
        "report": "Merge run logs, gate them and write reports",
        "compare": "Compare two models or versions of a skill, case by case",
        "improve": "Search for a better skill, and say whether it is one",
    },
    "Trust a judge": {
        "propose": "Draft a rubric from a goal",
        "freeze": "Lock a suite against being loosened",
        "label": "Rule on judged checks yourself",
        "calibrate": "Set a judge against labels",
    },
    "More": {
        "serve": "Open the workbench: runs, suites, labels and notes in a browser",
        "review": "Run skills' checks on a document",
        "learn": "Take the course",
    },
}
_COMMANDS = tuple(name for group in _GROUPS.values() for name in group)
_OWN_FLAGS = ("-h", "--help", "--version")
# Commands that came after the first release.
_ONCE_PATHS = ("init", "list", "show", "history", "improve", "serve")


def _holds_a_suite(path: Path) -> bool:
    if not path.is_dir():
        return False
    from skill_evals.suites.discovery import DiscoveredSuites

    found = DiscoveredSuites.under(path)
    return bool(found.steps or found.files)


class _Commands(click.Group):
    """Treats arguments that name no command as those of `run`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """From the table, so that `--help` imports none of them."""
        for title, commands in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<9}", text) for name, text in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = [CompletionItem(n) for n in (*_COMMANDS, *_OWN_FLAGS) if n.startswith(incomplete)]
        return names or [CompletionItem(incomplete, type="file")]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*_COMMANDS, *_OWN_FLAGS):
            args = ["run", *args]
        elif args and args[0] in _ONCE_PATHS and _holds_a_suite(Path(args[0])):
            way = f"start in another folder: cd {args[0]} && skill-eval {args[0]} .."
            if args[0] == "serve":  # It takes no path, and `run` takes no port.
                way = "give it a port: skill-eval serve --port 0"
            if args[0] != "serve" or not any(each.startswith("--port") for each in args):
                cause = f"{args[0]} is a folder with a suite, so that is run"
                output.note(f"note: {cause}. For the command, {way}")
                args = ["run", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            output.problems(error.problems)
        except SkillEvalError as error:
            output.note(f"error: {error}")
        except OSError as error:
            output.note(f"error: {error.filename or 'a file'}: {error.strerror}.")
        except KeyboardInterrupt:
            raise click.exceptions.Exit(ExitCode.INTERRUPTED) from None
        raise click.exceptions.Exit(ExitCode.USAGE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="skill-eval %(version)s")
def cli() -> None:
    """Test agent skills against cases kept as plain files.

    \b
    skill-eval list                      see the skills and suites here
    skill-eval evals                     print the prompts; needs no key
    skill-eval evals --model openai:ID   run the cases and grade the replies
    skill-eval lint .                    find faults in skills and suites
    skill-eval learn start course        begin the course
    skill-eval COMMAND --help            the options of a command

    A first word that is no command is a PATH for `run`. For a folder named like one, write ./NAME.
    """


def main() -> None:
    # Imports and cases make many long-lived objects, not worth rescanning often, or at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    output.use_utf8()
    cli(prog_name="skill-eval")
