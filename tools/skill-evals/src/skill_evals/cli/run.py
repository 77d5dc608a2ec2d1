"""`skill-eval run`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from skill_evals.cli import asking, choosing, output, printing
from skill_evals.cli.options import FILE, GroupedCommand, flag, gather, group, refuse_given, value
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.text import one_line
from skill_evals.core.verdicts import ExitCode
from skill_evals.suites.loading import require_sound
from skill_evals.suites.selection import Selection, tag_counts


@click.command("run", cls=GroupedCommand)
@choosing.paths_argument
@choosing.options
@printing.options
@asking.options
@group(
    "Grading and results",
    flag("--exact", "Compare prose and strings verbatim, and allow no extra keys."),
    flag("-v --verbose", "Show the prompts and raw replies too."),
    flag("--json as_json", "Print the results as JSON."),
    value("--out", "FILE", "The run log. Default: a new file in .skill-eval/.", type=FILE),
)
def command(paths: Sequence[Path], **given: Any) -> None:
    """Print the cases' prompts or, with a model named, run and grade them.

    A PATH is a case, a fixtures folder, or any folder above.

    \b
    Exit status: 0 all passed, 1 a case failed, 2 wrong usage or a broken suite,
    3 incomplete (ERROR or MANUAL), 130 interrupted.
    """
    cases = gather(Selection, given).apply(choosing.load_cases(paths, exact=given["exact"]))
    if not given["keep_going"]:
        require_sound(cases)
    if given["list_tags"]:
        status = _list_tags(cases)
    elif gather(asking.Asking, given).specs:
        status = _grade(cases, given)
    else:
        refuse_given(["as_json", "out"], "needs a model to grade. Name one with --model.")
        status = gather(printing.Printing, given).show(cases)
    click.get_current_context().exit(status)


def _list_tags(cases: Sequence[Case]) -> ExitCode:
    for tag, number in tag_counts(cases).items():
        output.result(f"{one_line(tag)} {number}")
    if not any(case.tags for case in cases):
        output.note("No case has a tag.")
    return ExitCode.OK


def _grade(cases: Sequence[Case], given: dict[str, Any]) -> ExitCode:
    # Imported here, so that print mode loads neither asyncio nor any provider.
    from skill_evals.cli.graded import Showing, carry_out
    from skill_evals.engine.events import RunSettings
    from skill_evals.engine.plan import Arm, Plan, model_record
    from skill_evals.engine.session import Session

    refuse_given(["format", "prompt_only"], "is for print mode. For results as data, use --json.")
    if all(case.skip for case in cases):
        raise SkillEvalError(f"every selected case is skipped; {cases[0].id}: {cases[0].skip}")
    ask, showing = gather(asking.Asking, given), gather(Showing, given)
    if len(ask.specs) > 1:
        raise click.UsageError("Name one model.")
    arms = [Arm(model_record(model).name, model, cases) for model in ask.model_configs()]
    plan = Plan(arms, ask.judge_config(), RunSettings(exact=given["exact"]))
    return carry_out(Session(plan, ask.pace(), showing.out), showing)
