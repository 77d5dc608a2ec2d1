"""`skill-eval freeze`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.analysis.scores import step_of
from skill_evals.audit.freeze import WholeSuites
from skill_evals.checks.task_assertions import JudgedAssertion
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import paths_argument, skill_option
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem, SkillEvalError, display_path
from skill_evals.core.formatting import count, listed, one_line
from skill_evals.engine.locks import LockedJudge
from skill_evals.engine.models import resolve_models


@click.command("freeze", cls=GroupedCommand)
@paths_argument
@group(
    "Freezing",
    flag("--check", "Write nothing, and exit 2 unless every suite is as frozen."),
    skill_option,
)
@MODELS.only("judge", "grader_cli", "votes", "constrain", "config")
def command(paths: Sequence[Path], check: bool, options: RunFlags) -> None:
    """Lock each suite's cases, checks, rubric, thresholds, judge and votes. No model is called.

    A run of a frozen suite that has changed since exits 2. The skill itself stays free to edit.
    """
    suites, resolved = WholeSuites.under(paths, options.skill), resolve_models(options, output.note)
    output.warnings(suites.warnings)
    judging = LockedJudge.of(resolved.judge, resolved.votes)
    if check:
        _check(suites, judging)
        return
    if judging and options.judge is None:
        judging = replace(judging, from_settings=True)
    for each in suites.plans(judging):
        output.write_file(each.path, each.lock.text())
        cases = count(len(each.cases), "case")
        output.result(one_line(f"Froze {cases} in {display_path(each.path)}"))
        for change in each.changes:
            output.result(one_line(f"  {change}"))
        if unlocked := [case.id for case in each.cases if _is_checked_by_its_skill(case)]:
            cause = "a checker that is part of the skill is not locked"
            output.note_line(f"warning: {cause}, in {listed(unlocked)}. Keep it under {{evals}}.")
        if each.needs_a_judge and not judging:
            suite = step_of(each.cases[0].id)
            output.note_line(f"warning: no judge is named, so {suite} will accept any.")


def _is_checked_by_its_skill(case: Case) -> bool:
    asked = (check.question for check in case.all_checks if isinstance(check, JudgedAssertion))
    return any("{skill}" in (question.command or "") for question in asked)


def _check(suites: WholeSuites, judging: LockedJudge | None) -> None:
    if problems := list(suites.thawed(judging)):
        raise InputError(problems)
    output.warnings(Problem(path, "has never been frozen.") for path in suites.never_frozen)
    sizes = {"step": len(suites.steps), "file": len(suites.files) - len(suites.never_frozen)}
    frozen = [count(size, kind) for kind, size in sizes.items() if size]
    if not frozen:
        raise SkillEvalError("there is no case here, and so nothing is frozen.")
    output.result(f"Frozen and unchanged: {listed(frozen)}")
