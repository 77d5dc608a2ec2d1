"""`skill-eval history`"""

import click

from skill_evals.analysis.case_history import histories_of
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group
from skill_evals.core.errors import InputError
from skill_evals.reports import history
from skill_evals.runlog.history import STATE_FOLDER, logged_runs
from skill_evals.runlog.lookup import latest_run_with


@click.command("history", cls=GroupedCommand)
@click.argument("case", required=False)
@group("Options", flag("--json as_json", "Print it as JSON."))
def command(case: str | None, as_json: bool) -> None:
    """List the runs that were made in this folder, the latest last.

    With CASE, any part of an id or of a name, show when it began to fail and whether it is flaky.
    Wherever a command takes a RUN, a run's id will do, and so will `last`.
    """
    if case is None:
        _list_runs(as_json)
        return
    _, _, case_id = latest_run_with(case)
    histories = histories_of(case_id, reversed(logged_runs()))
    if as_json:
        output.data(history.case_data(case_id, histories))
    else:
        output.result("\n\n".join("\n".join(history.case_lines(case_id, h)) for h in histories))


def _list_runs(as_json: bool) -> None:
    runs = []
    for logged in reversed(logged_runs()):
        try:
            runs.append((logged, logged.totals()))
        except InputError as error:
            output.warnings(error.problems)
    if as_json:
        output.data(history.runs_data(runs))
    elif runs:
        output.result("\n".join(history.run_lines(runs)))
    else:
        output.note(f"There is no run in {STATE_FOLDER}/ here yet. `skill-eval list` suggests one.")
