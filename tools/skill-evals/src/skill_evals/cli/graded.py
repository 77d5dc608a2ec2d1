"""A graded run, from its plan to its exit status."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from skill_evals.cli import output
from skill_evals.cli.live import InOrder, ProgressBar
from skill_evals.core.errors import display_path
from skill_evals.core.model import Role
from skill_evals.core.text import count, one_line
from skill_evals.core.verdicts import ExitCode, exit_code
from skill_evals.engine.events import Event
from skill_evals.engine.execute import FAILED_FAST, INTERRUPTED
from skill_evals.engine.log import LogWriteError
from skill_evals.engine.run import Result, Run
from skill_evals.engine.session import Session
from skill_evals.reports.data import run_data
from skill_evals.reports.summary import Spend, Tally
from skill_evals.reports.terminal import result_lines


@dataclass(frozen=True)
class Showing:
    out: Path | None
    as_json: bool
    verbose: bool

    def result(self, result: Result) -> None:
        if not self.as_json:
            lines = result_lines(result, verbose=self.verbose, colour=output.wants_colour())
            output.result("\n".join(lines))


def carry_out(session: Session, showing: Showing) -> ExitCode:
    run = session.run
    bar = ProgressBar(sum(len(result.trials) for result in run.results()))

    def show(result: Result) -> None:
        with bar.lifted():
            showing.result(result)

    def observe(event: Event) -> None:
        bar.observe(event)
        in_order.advance()

    in_order = InOrder(run, show)
    try:
        with closing(bar):
            session.execute(observe)
    except KeyboardInterrupt:
        pass
    except LogWriteError as error:
        output.note(f"error: {error}")
        return ExitCode.INCOMPLETE
    stopped = run.end.stopped if run.end else INTERRUPTED
    # The user chose to stop, so what was not asked is no news, and would bury what is.
    chosen = stopped in (FAILED_FAST, INTERRUPTED)
    for result in in_order.waiting:
        if result.finished or not chosen:
            showing.result(result)
    results = [result for result in run.results() if result.finished or not chosen]
    output.result(
        json.dumps(run_data(run), indent=2) if showing.as_json else str(Tally.of(results))
    )
    _closing_notes(run, stopped, session.log_path)
    if stopped == INTERRUPTED:
        return ExitCode.INTERRUPTED
    return exit_code(result.verdict for result in run.results())


def _closing_notes(run: Run, stopped: str | None, log: Path) -> None:
    results = list(run.results())
    if stopped:
        left = count(sum(not result.finished for result in results), "case")
        output.note(f"The run stopped early, with {left} not run: {one_line(stopped)}")
    if Tally.of(results).manual:
        output.note("MANUAL cases have checks that only a judge can decide. Name one with --judge.")
    for role, model in ((Role.MODEL, run.header.arms[0].model), (Role.JUDGE, run.header.judge)):
        if (spend := Spend.of(results, role, model)).calls:
            output.note(f"{role.capitalize()}: {spend}")
    output.note(f"Log: {display_path(log)}")
