"""`skill-eval propose`"""

import asyncio
import os
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import click

from skill_evals.authoring.criteria import DraftPrompt
from skill_evals.authoring.layout import Layout
from skill_evals.authoring.proposal import Proposal, propose
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, flag, group, value
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.run import RunFlags
from skill_evals.core.errors import InputError, ModelError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import read_text
from skill_evals.core.formatting import count, one_line, visible
from skill_evals.core.model import Role
from skill_evals.engine.models import RunModels, model_record, resolve_models
from skill_evals.engine.pool import ModelPool
from skill_evals.suites.readers.fixtures.rubric import RUBRIC
from skill_evals.suites.readers.fixtures.step import CASE_PREFIX, StepReader

_ADVISED_CASES = 12


@click.command("propose", cls=GroupedCommand)
@click.argument("goal")
@group(
    "Proposing",
    value("--step STEP", "Write the rubric for this step. Default: into the working directory."),
    value("--reviewer SPEC", "The model that reviews the draft. Default: the same."),
    flag("--force", "Replace the rubric that is there, and all edits to it."),
)
@MODELS.only("models", "commands", "max_tokens", "constrain", "timeout", "config")
def command(
    goal: str, step: str | None, reviewer: str | None, force: bool, options: RunFlags
) -> ExitCode:
    """Have a model draft criteria from a goal, for a person to approve.

    GOAL is a sentence, or a Markdown file with acceptance criteria. A second call reviews the
    draft. With no model named, it prints the first prompt.
    """
    read = StepReader().read(Layout.here().step(step)) if step else None
    drafting = DraftPrompt(_goal(goal), read.output_spec if read else "")
    if not options.models:
        output.result(visible(drafting.prompt().text))
        output.note("Nothing was written. To draft criteria, name a model with --model or --cli.")
        return ExitCode.OK
    if len(options.models) > 1:
        raise click.UsageError("Name one model. A second one goes after --reviewer.")
    path = (read.folder if read else Path()) / RUBRIC
    if path.is_symlink() or (path.exists() and not force):
        raise InputError.at(
            path, "exists already. To replace it, and all edits to it, give --force."
        )
    both = replace(options, models=[*options.models, *filter(None, [reviewer])], no_judge=True)
    resolved = resolve_models(both, output.note)
    try:
        proposal = asyncio.run(_ask(drafting, resolved))
    except ModelError as error:
        output.note(f"error: no criteria were drafted: {error}")
        return ExitCode.INCOMPLETE
    _save(path, proposal.text(model_record(resolved.under_test[0]).name))
    _report(proposal, path, len(list(read.folder.glob(f"{CASE_PREFIX}*/"))) if read else None)
    return ExitCode.INCOMPLETE if proposal.review_error else ExitCode.OK


def _goal(given: str) -> str:
    is_a_file = given.lower().endswith(".md") and (" " not in given or os.access(given, os.F_OK))
    if not (goal := (read_text(Path(given)) if is_a_file else given).strip()):
        raise click.UsageError("The goal is empty.")
    return goal


async def _ask(drafting: DraftPrompt, models: RunModels) -> Proposal:
    async with aclosing(ModelPool()) as pool:
        timeout = models.execution.timeout
        opened = [pool.open(config, Role.MODEL, timeout) for config in models.under_test]
        return await propose(drafting, drafter=opened[0], reviewer=opened[-1])


def _save(path: Path, text: str) -> None:
    try:
        output.write_file(path, text)
    except InputError:
        output.result(text)  # It was paid for.
        raise


def _report(proposal: Proposal, path: Path, cases: int | None) -> None:
    for each in proposal.criteria:
        output.result(one_line(f"proposed  {each['id']} ({each['check']}): {each['criterion']}"))
        output.result(one_line(f"  review: {each['review']}"))
    for gap in proposal.missing:
        output.result(one_line(f"Not covered: {gap}"))
    if proposal.review_error:
        output.note(f"error: the draft was not reviewed: {proposal.review_error}")
    output.note(f"Wrote {display_path(path)}. Nothing is checked until you approve it there.")
    if cases is None or cases < _ADVISED_CASES:
        has = (
            "Move it to a step's fixtures"
            if cases is None
            else f"The step has {count(cases, 'case')}"
        )
        output.note(f"{has}. A score says little on fewer than {_ADVISED_CASES} cases of your own.")
