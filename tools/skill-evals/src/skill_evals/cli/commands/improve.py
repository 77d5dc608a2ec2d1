"""`skill-eval improve`"""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import click

from skill_evals.authoring.layout import Layout
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, value
from skill_evals.cli.options.models import MODELS, SANDBOX
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.progress import ProgressBar
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line
from skill_evals.improve import render
from skill_evals.improve.outcome import Outcome, improve
from skill_evals.improve.parts import Part
from skill_evals.improve.plan import plan_search
from skill_evals.improve.search import SearchFailedError, require_gepa
from skill_evals.improve.session import FINISHED, PATCH, REPORT

_TO_RESUME = "The same command goes on from here."


class _Bar(ProgressBar):
    def on_start(self, log: Path | None) -> None:
        """A search has many logs, and none is news."""
        super().on_start(None)


@click.command("improve", cls=GroupedCommand)
@click.argument("name", metavar="SKILL")
@group(
    "The search",
    value("--proposer SPEC", "The model that reads failures and writes new texts.", required=True),
    value("--max-calls N", "The budget for all models and the final test.", required=True),
    flag("--description", "Work on the description, against the trigger queries."),
    value("--repeat N", "Ask N times for each case in the final test. Default: 1."),
    flag("--dry-run", "Say what would be done, and ask nothing."),
    flag("--json as_json", "Print the result as JSON."),
)
@MODELS.without("fail_fast", "no_judge") + SANDBOX
def command(
    name: str, proposer: str, description: bool, dry_run: bool, as_json: bool, options: RunFlags
) -> ExitCode:
    """Search for a better body or description, and test the winner on cases set aside.

    SKILL is a name or a path. The result is a verdict, a patch and a report: no file of yours is
    changed. It exits 0 with any verdict, and 3 if a model could not be asked.
    """
    if len(options.models) != 1:
        raise click.UsageError("Name the one model to improve the skill for, with --model.")
    require_gepa()
    part = Part.DESCRIPTION if description else None
    plan = plan_search(Layout.here().skill(name), options, proposer, part, output.note_line)
    for line in render.plan_lines(plan):
        output.note_line(line)
    if dry_run:
        if as_json:
            output.data(render.plan_data(plan))
        return ExitCode.OK
    try:
        with _terminating_as_ctrl_c():
            outcome = improve(plan, output.note_line, lambda trials: closing(_Bar(trials)))
    except SearchFailedError as error:
        output.note_line(f"Stopped: {error}. {_TO_RESUME}")
        return ExitCode.INCOMPLETE
    except KeyboardInterrupt:
        output.note(f"Interrupted. {_TO_RESUME}")
        return ExitCode.INTERRUPTED
    return _conclude(outcome, as_json)


def _conclude(outcome: Outcome, as_json: bool) -> ExitCode:
    status = ExitCode.INCOMPLETE if outcome.why_unfinished else ExitCode.OK
    if outcome.winner:
        output.write_file(outcome.folder / PATCH, render.patch(outcome))
    output.write_file(outcome.folder / REPORT, render.report(outcome))
    if as_json:
        output.data({**render.data(outcome), "exit_status": status})
    else:
        output.result("\n".join(map(one_line, render.lines(outcome))))
    if outcome.why_unfinished:
        output.note_line(f"The test is not finished: {outcome.why_unfinished}. {_TO_RESUME}")
    else:
        output.write_file(outcome.folder / FINISHED, "")
    return status


@contextmanager
def _terminating_as_ctrl_c() -> Iterator[None]:
    """CI ends a job with SIGTERM. Only the main thread can take signals."""
    before = None
    with suppress(ValueError):
        before = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)
