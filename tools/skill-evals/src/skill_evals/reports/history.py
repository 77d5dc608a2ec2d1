"""The list of runs, and the history of one case, as lines of text and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from skill_evals.analysis.case_history import CaseHistory, PastResult
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, listed, one_line, shorten
from skill_evals.runlog.check_counts import CheckTally
from skill_evals.runlog.events import RunTotals
from skill_evals.runlog.history import LoggedRun

Listed = Sequence[tuple[LoggedRun, RunTotals]]
_LONGEST_NAME = 40


def run_lines(runs: Listed) -> Iterator[str]:
    rows = (
        (
            *(logged.id, _date(totals.started), _commit(totals.commit)),
            shorten(arm.name, _LONGEST_NAME),
            *(f"{arm.passed}/{arm.cases}", f"{arm.checks_passed}/{arm.checks}", str(arm.calls)),
            "-" if arm.cost is None else f"{arm.cost:.4f}",
            ", ".join([*totals.remarks, *([f"{arm.errored} errored"] if arm.errored else [])]),
        )
        for logged, totals in runs
        for arm in totals.arms
    )
    titles = ("Run", "Date (UTC)", "Commit", "Model", "Cases", "Checks", "Calls", "Cost", "")
    return _table(titles, rows)


def runs_data(runs: Listed) -> dict[str, Any]:
    return {"runs": [{"id": r.id, "log": display_path(r.path), **asdict(t)} for r, t in runs]}


def case_lines(case_id: str, history: CaseHistory) -> Iterator[str]:
    yield one_line(f"{case_id} on {history.model}")
    rows = []
    for before, each in zip([None, *history.results], history.results, strict=False):
        checks, changes = CheckTally.of([each.result]), before and each.changes_since(before)
        rows.append(
            (
                *(each.run_id, _date(each.header.started), _commit(each.header.commit)),
                *(each.result.verdict, f"{checks.passed}/{checks.total}", ", ".join(changes or ())),
            )
        )
    yield from _table(("Run", "Date (UTC)", "Commit", "Verdict", "Checks", "Changed"), rows)
    yield from map(one_line, _findings(history))


def _findings(history: CaseHistory) -> Iterator[str]:
    first, last_pass = history.failing_since, history.last_pass
    if first and last_pass:
        changes = first.changes_since(last_pass)
        cause = f"a change to {listed(changes)}" if changes else "no change that the logs show"
        yield f"It began to fail in {_place(first)}, after {cause}."
        yield f"It last passed in {_place(last_pass)}."
    elif first:
        yield f"It has never passed. It first failed in {_place(first)}."
    if tries := history.flaky_tries:
        passes, failures = count(tries[0], "time"), count(tries[1], "time")
        yield f"It is flaky: on the same skill and model, it passed {passes} and failed {failures}."
    else:
        yield "It has given no mixed results on the same skill and model."


def case_data(case_id: str, histories: Sequence[CaseHistory]) -> dict[str, Any]:
    models = [
        {
            "model": history.model,
            "failing_since": history.failing_since and history.failing_since.run_id,
            "flaky": history.flaky_tries is not None,
            "runs": list(map(_result_data, history.results)),
        }
        for history in histories
    ]
    return {"case": case_id, "models": models}


def _result_data(each: PastResult) -> dict[str, Any]:
    return {
        "id": each.run_id,
        "started": each.header.started,
        "commit": each.header.commit,
        "verdict": each.result.verdict,
        "checks": asdict(CheckTally.of([each.result])),
    }


def _place(each: PastResult) -> str:
    commit = f", at {_commit(each.header.commit)}" if each.header.commit else ""
    return f"run {each.run_id}{commit}"


def _date(started: str) -> str:
    return started[:16].replace("T", " ")


def _commit(commit: str | None) -> str:
    name, dash, state = (commit or "").partition("-")
    return f"{name[:7]}{dash}{state}" or "-"


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    cells = [titles, *(list(map(one_line, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
