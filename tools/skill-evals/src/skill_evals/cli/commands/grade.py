"""`skill-eval grade`"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.analysis.gates import Gates
from skill_evals.authoring.layout import Layout
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, value
from skill_evals.cli.options.models import MODELS, SANDBOX
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import skill_option
from skill_evals.cli.progress import evaluate_in_terminal
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import read_stream, read_text
from skill_evals.core.folders import TooManyFilesError, changes, read_folder
from skill_evals.core.formatting import count, listed
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.prepare import prepare_reply
from skill_evals.reports.terminal import check_lines
from skill_evals.suites.loading import (
    LoadResult,
    as_finished,
    raise_for_problems,
    read_found,
    with_strays,
)
from skill_evals.suites.selection import read_suites


@click.command("grade", cls=GroupedCommand)
@click.argument("name", metavar="CASE")
@click.argument("file", required=False, type=click.Path(allow_dash=True, path_type=Path))
@group(
    "Grading",
    value(
        "--folder DIR",
        "For a task: the folder that an agent left. FILE is then optional.",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
    ),
    skill_option,
    flag("--exact", "Compare prose and strings verbatim, and allow no extra keys."),
    flag("--json as_json", "Print the verdict and the checks as JSON."),
)
@MODELS.only("judge", "grader_cli", "votes", "grader_timeout", "config")
@SANDBOX.without("pass_env", "tools")
def command(
    name: str, file: Path | None, folder: Path | None, as_json: bool, options: RunFlags
) -> ExitCode:
    """Grade one reply, from FILE or stdin, and show each check.

    CASE is a case's folder or id, or evals.json#ID. No judge is called unless one is named here.
    It exits 0 for PASS, 1 for FAIL, and 3 for MANUAL or ERROR.
    """
    case = _one_case(name, options)
    run = evaluate_in_terminal(prepare_reply(case, _reply(case, file, folder), options))
    [result] = run.results()
    grade = result.trials[0].grade
    if as_json:
        output.data({"id": case.id, "verdict": grade.verdict, "checks": grade.outcomes})
    else:
        output.result("\n".join(check_lines(case.id, grade, colour=output.wants_colour())))
    if grade.verdict is Verdict.MANUAL:
        output.note("Read the pending checks yourself, or give what they need.")
    return Gates().decide(run).status


def _one_case(name: str, options: RunFlags) -> Case:
    file, _, part = (name, "", "") if Path(name).exists() else name.partition("#")
    cases = []
    if not Path(file).exists():
        everything = read_found(Layout.here().found, exact=options.exact, skill=options.skill).cases
        cases = [as_finished(case) for case in everything if case.id == name]
        output.warnings(with_strays(LoadResult.of(cases)).warnings)
    if not cases:
        cases = read_suites(replace(options, paths=[Path(file)]), output.note_line).cases
    if not (wanted := [case for case in cases if not part or case.id.endswith(f"/{part}")]):
        raise_for_problems(cases)
    if len(wanted) != 1:
        example = f" Name one, such as {cases[0].id}." if cases else ""
        raise SkillEvalError(f"{name} holds {count(len(wanted), 'case')}.{example}")
    raise_for_problems(wanted)
    return wanted[0]


def _reply(case: Case, file: Path | None, folder: Path | None) -> Reply:
    if file is None and folder:
        text = ""
    else:
        text = _pasted() if file is None or str(file) == "-" else read_text(file)
    if folder is None:
        return Reply(text)
    if case.input.task is None:
        raise click.UsageError("--folder is for a task, and this case has only a reply.")
    try:
        left = read_folder(folder)
    except TooManyFilesError as error:
        raise InputError.at(folder, f"{error}.") from None
    work = changes(case.input.task.inputs, left)
    # A folder with no starting file as it was may hold only the outputs.
    if work.deleted and left.keys() == work.files.keys():
        missing = listed(work.deleted)
        output.note_line(f"warning: the folder lacks {missing}, taken as untouched, not deleted.")
        work = replace(work, deleted=())
    return Reply(text, work=work)


def _pasted() -> str:
    if sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        output.note(f"Paste the reply, then press {end} on a line of its own.")
    return read_stream(sys.stdin.buffer, Path("stdin"))
