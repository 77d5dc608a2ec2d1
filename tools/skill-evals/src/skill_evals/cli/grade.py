"""`skill-eval grade`"""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skill_evals.authoring.layout import Layout
from skill_evals.cli import asking, output
from skill_evals.cli.choosing import load_cases
from skill_evals.cli.options import GroupedCommand, flag, gather, group
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.files import read_stream, read_text
from skill_evals.core.records import stored_form
from skill_evals.core.text import count
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.events import RunSettings
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.session import Session
from skill_evals.models.config import ModelConfig
from skill_evals.reports.gates import Gates
from skill_evals.reports.terminal import check_lines
from skill_evals.suites.loading import require_sound


@click.command("grade", cls=GroupedCommand)
@click.argument("path", metavar="CASE", type=click.Path(path_type=Path))
@click.argument("file", default="-", type=click.Path(allow_dash=True, path_type=Path))
@group(
    "Grading",
    flag("--exact", "Compare prose and strings verbatim, and allow no extra keys."),
    flag("--json as_json", "Print the verdict and the checks as JSON."),
)
@asking.options.only("judge", "grader_cli", "votes", "grader_timeout", "config")
def command(path: Path, file: Path, exact: bool, as_json: bool, **given: Any) -> None:
    """Grade one reply, from FILE or stdin, and show each check.

    CASE is a case's folder or id. No judge is called unless one is named here.
    It exits 0 for PASS, 1 for FAIL, and 3 for MANUAL or ERROR.
    """
    case, options = _one_case(path, exact), gather(asking.Asking, given)
    judge = options.judge_config() if options.names_a_judge else None
    settings = RunSettings(exact, votes=options.vote_count if judge else 1)
    reply = _pasted() if str(file) == "-" else read_text(file)
    model = ModelConfig("pasted", "python:pasted", function=lambda system, user: reply)
    run = Session(Plan([Arm.of(model, [case])], judge, settings), options.pace()).finish(
        Path(os.devnull)
    )
    [result] = run.results()
    grade = result.trials[0].grade
    if as_json:
        data = {"version": 1, "id": case.id, "verdict": grade.verdict, "checks": grade.outcomes}
        output.result(json.dumps(data, indent=2, default=stored_form))
    else:
        output.result("\n".join(check_lines(case.id, grade, colour=output.wants_colour())))
    if grade.verdict is Verdict.MANUAL:
        output.note("Read the pending checks yourself, or name a judge with --judge.")
    click.get_current_context().exit(Gates().decide(run).status)


def _one_case(path: Path, exact: bool) -> Case:
    if not path.exists() and len(path.parts) == 3:
        with suppress(SkillEvalError):
            path = Layout.here().step(path.parent.as_posix()) / path.name
    cases = load_cases([path], exact=exact)
    if len(cases) > 1:
        raise SkillEvalError(
            f"{display_path(path)} holds {count(len(cases), 'case')}. "
            f"Name one, such as {display_path(cases[0].path)}."
        )
    require_sound(cases)
    return replace(cases[0], skip=None)


def _pasted() -> str:
    if sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        output.note(f"Paste the reply, then press {end} on a line of its own.")
    return read_stream(sys.stdin.buffer, Path("stdin"))
