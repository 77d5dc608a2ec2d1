"""`skill-eval freeze`"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.audit.freeze import plan_freeze, thawed, whole_suites
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.options.selection import paths_argument
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.formatting import count, one_line
from skill_evals.engine.locks import LockedJudge
from skill_evals.engine.models import resolve_models


@click.command("freeze", cls=GroupedCommand)
@paths_argument
@group("Freezing", flag("--check", "Write nothing, and exit 2 unless every step is as frozen."))
@MODELS.only("judge", "grader_cli", "votes", "constrain", "config")
def command(paths: Sequence[Path], check: bool, options: RunFlags) -> None:
    """Lock each step's cases, checks, rubric, thresholds, judge and votes. No model is called.

    A run of a frozen step that has changed since exits 2. The skill itself stays free to edit.
    """
    suites, resolved = whole_suites(paths), resolve_models(options, output.note)
    judging = LockedJudge.of(resolved.judge, resolved.votes)
    if check:
        if problems := list(thawed(suites, judging)):
            raise InputError(problems)
        output.result(f"Frozen and unchanged: {count(len(suites), 'step')}")
        return
    if judging and options.judge is None:
        judging = replace(judging, from_settings=True)
    for each in plan_freeze(suites, judging):
        output.write_file(each.path, each.lock.text())
        cases = count(len(each.suite.all_cases), "case")
        output.result(one_line(f"Froze {cases} in {display_path(each.path)}"))
        for change in each.changes:
            output.result(one_line(f"  {change}"))
        if each.needs_a_judge and not judging:
            output.note(f"warning: no judge is named, so {each.suite.id} will accept any.")
