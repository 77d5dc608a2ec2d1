"""Labels: a person's rulings on judged and manual checks, and the judge's agreement with them."""

import getpass
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response
from pydantic import StrictBool, StrictInt

from skill_evals.audit.judges.render import calibration_data, calibration_lines
from skill_evals.audit.judges.sampling import JudgedCheck, draw, judged_checks
from skill_evals.audit.judges.screening import calibration_from_log
from skill_evals.checks.judging.labels import LABELS, Labels, read_labels
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import append_line
from skill_evals.reports.views.texts import as_outline, readable
from skill_evals.runlog.history import LoggedRun, logged_runs
from skill_evals.web.errors import NotFoundError
from skill_evals.web.logs import RUNS_A_PAGE
from skill_evals.web.workbench import Bench, Workbench, as_json

api, pages = APIRouter(), APIRouter()

_SAMPLE = 30


@dataclass(frozen=True)
class BlindQuestion:
    """A check to rule on. It says nothing of the arm, or of what the judge ruled."""

    key: str
    case: str
    check: str
    criterion: str
    scale: tuple[tuple[int, str], ...]
    input: str
    reference: str | None
    answer: str


@dataclass(frozen=True)
class Questions:
    """A sample of a run's checks that have no label, drawn as `skill-eval label` draws it."""

    total: int
    labelled: int
    questions: list[BlindQuestion]


@dataclass(frozen=True)
class NewLabel:
    """`value` is true or false, or a level of the question's scale."""

    key: str
    value: StrictBool | StrictInt
    by: str
    reason: str = ""


@api.get("/runs/{run_id}/questions", response_model=Questions)
def list_questions(bench: Bench, run_id: str) -> Response:
    """Up to 30 of the run's judged and manual checks. Those of holdout cases are left out."""
    checks, labels = _checks_of(bench, bench.logs.find(run_id)), _labels(bench)
    labelled = sum(check.key in labels.by_key for check in checks)
    return as_json(
        Questions(len(checks), labelled, list(map(_blind, draw(checks, labels, _SAMPLE))))
    )


@api.post("/runs/{run_id}/labels", response_model=NewLabel, status_code=201)
def add_label(bench: Bench, run_id: str, label: NewLabel) -> Response:
    """Adds a line to labels.jsonl. A person's later label replaces their earlier one."""
    checks = _checks_of(bench, bench.logs.find(run_id))
    if (check := next((each for each in checks if each.key == label.key), None)) is None:
        raise NotFoundError("This run has no such check. Load the page again.")
    if not check.question.admits(label.value):
        raise SkillEvalError(f"The label must be {check.question.answers}.")
    if not label.by.strip():
        raise SkillEvalError("Say who is labelling.")
    with bench.saving:
        _labels(bench)  # A file that holds something else is not added to.
        line = check.labelled(label.value, label.by.strip(), label.reason.strip()).line()
        append_line(bench.file(LABELS), line)
    return as_json(label, 201)


@api.get("/runs/{run_id}/calibration", response_model=dict[str, Any])
def get_calibration(bench: Bench, run_id: str) -> Response:
    """What `skill-eval calibrate RUN --json` prints and, as `lines`, what it prints without."""
    run = bench.logs.whole(bench.logs.find(run_id))
    calibration = calibration_from_log(run, bench.file(LABELS), show_holdout=False)
    lines = list(calibration_lines(calibration))
    return as_json({"version": 1, **calibration_data(calibration), "lines": lines})


@pages.get("/labels")
def labels_page(bench: Bench, run: str = "") -> Response:
    """The list of runs has only their ids, since the name of a model would tell of the arm."""
    runs = list(filter(bench.logs.has_questions, logged_runs()[:RUNS_A_PAGE]))
    chosen = bench.logs.find(run) if run else _latest_to_label(bench, runs)
    checks = _checks_of(bench, chosen) if chosen else []
    labels = _labels(bench)
    return bench.page(
        "labels.html",
        "text.js",
        "labels.js",
        run=chosen.id if chosen else "",
        runs=list(dict.fromkeys(each.id for each in (*runs, chosen) if each)),
        has_checks=bool(checks),
        is_judged=any(check.ruling for check in checks),
        has_agreement=any(check.ruling and check.key in labels.by_key for check in checks),
        has_manual=not all(check.ruling for check in checks),
        login=_login_name(),
    )


def _latest_to_label(bench: Workbench, runs: list[LoggedRun]) -> LoggedRun | None:
    for logged in runs:
        with suppress(InputError):
            if _checks_of(bench, logged):
                return logged
    return None


def _checks_of(bench: Workbench, logged: LoggedRun) -> list[JudgedCheck]:
    return [check for check in judged_checks(bench.logs.whole(logged)) if not check.holdout]


def _labels(bench: Workbench) -> Labels:
    path = bench.file(LABELS)
    return read_labels(path) if path.exists() else Labels()


def _blind(check: JudgedCheck) -> BlindQuestion:
    question = check.question
    return BlindQuestion(
        key=check.key,
        case=readable(check.case_id),
        check=readable(question.name),
        criterion=readable(question.asked),
        scale=question.scale,
        input=readable(check.input),
        reference=question.reference and readable(as_outline(json.loads(question.reference))),
        answer=readable(as_outline(json.loads(question.candidate))),
    )


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return ""
