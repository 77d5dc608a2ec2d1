"""`skill-eval serve`"""

import webbrowser
from importlib.util import find_spec
from threading import Thread

import click

from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import MODELS, SANDBOX
from skill_evals.cli.options.recordings import BUDGET, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import how_to_install

_PORT = 7373
_FOR_RUNS = (
    MODELS.only("models", "commands", "judge", "no_judge", "timeout", "jobs")
    + SANDBOX
    + RECORDINGS.only("record", "replay")
    + BUDGET.without("dry_run")
)


@click.command("serve", cls=GroupedCommand)
@group(
    "Serving",
    value(
        "--port N",
        f"The port on 127.0.0.1, or 0 for any that is free. Default: {_PORT}.",
        type=click.IntRange(0, 65535),
        default=_PORT,
    ),
    flag("--no-open", "Only print the address, and open no browser."),
)
@MODELS.only("config") + _FOR_RUNS
def command(port: int, no_open: bool, options: RunFlags) -> None:
    """Open the workbench in a browser: the runs, suites, labels and notes of this folder.

    It calls no model unless one is named here. --max-calls and --max-cost are for all of its runs.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SkillEvalError(f"the workbench needs the serve extra: {how_to_install('serve')}")
    if not options.models:
        refuse_given(_FOR_RUNS.names, "is for starting runs. Name a model with --model.")
    from skill_evals.web.server import serve

    def announce(address: str) -> None:
        output.result(address)
        output.note("The workbench is at that address. Ctrl-C stops it.")
        if not no_open:  # In a thread, since a browser in the terminal runs until it is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(options, port, announce)
