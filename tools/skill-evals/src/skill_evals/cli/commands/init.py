"""`skill-eval init`"""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import click

from skill_evals.audit.overview import render
from skill_evals.audit.overview.survey import Need, Survey, survey
from skill_evals.authoring.init import files, origin
from skill_evals.authoring.init.choices import Choices, Needs
from skill_evals.authoring.init.workflows import GITLAB_FILE, TO_FILL_IN, Workflow
from skill_evals.authoring.layout import Layout
from skill_evals.cli import output
from skill_evals.cli.options.base import GroupedCommand, group, value
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, listed, one_line
from skill_evals.engine.settings import Settings, load_settings, settings_file
from skill_evals.suites.project import OWN_SETTINGS


@click.command("init", cls=GroupedCommand)
@group(
    "Options",
    value("--model SPEC", "Add this model to the settings, such as claude-code or openai:ID."),
    value(
        "--ci github|gitlab",
        "Write a workflow that runs the suites on that model.",
        type=click.Choice(["github", "gitlab"]),
    ),
)
def command(model: str | None, ci: str | None) -> None:
    """Look at the repository, and write its settings and ignore rules.

    It calls no model, and overwrites nothing: a file that is there is only added to.
    """
    root, file = Layout.here().root, settings_file()
    file = file if file and file.is_relative_to(root) else None
    settings, found = load_settings(file) if file else Settings(), survey([root])
    if model is None and len(settings.models) == 1:
        [model] = settings.models
    if ci and model is None:
        raise click.UsageError("--ci needs the model to run on. Name it with --model.")
    choices = None if model is None else Choices.of(model, _needs(found), settings)
    additions = [files.settings_for(root, file, settings, choices), files.ignore_rule(root)]
    workflow = None
    if ci and choices:
        name = file.name if file else OWN_SETTINGS
        workflow = Workflow(ci, root, name, choices, origin.pip_url())
        additions.append(workflow.addition())
    _say(*_what_was_found(found))
    for each in additions:
        each.write()
        _say(_what_was_done(each))
    if workflow and additions[-1].text:
        _say(*_to_do_for_ci(workflow, additions[-1].text))
    _say(*_what_is_next(root, found, choices))


def _say(*lines: str) -> None:
    output.result("\n".join(map(one_line, lines)))


def _needs(found: Survey) -> Needs:
    needs = {need for suite in found.suites for need in suite.needs}
    cases = sum(suite.cases for suite in found.suites)
    return Needs(
        Need.AGENT in needs, Need.JUDGE in needs, Need.CONSENT in needs, found.stops, cases
    )


def _what_was_found(found: Survey) -> Iterator[str]:
    yield f"Found {render.totals(found)}"
    if formats := sorted({suite.format for suite in found.suites}):
        yield f"Formats: {', '.join(formats)}."
    if unread := {each.path for each in (*found.not_read, *found.warnings)}:
        yield f"Not read whole: {count(len(unread), 'file')}. `skill-eval list` says why."


def _what_was_done(addition: files.Addition) -> str:
    if addition.is_new:
        return f"Created {display_path(addition.path)}"
    if addition.text:
        return f"Added to {display_path(addition.path)}"
    return f"Left {display_path(addition.path)} as it is"


def _to_do_for_ci(workflow: Workflow, text: str) -> Iterator[str]:
    path, model = display_path(workflow.path), workflow.choices.model
    yield "For the workflow:"
    if workflow.harness is None:
        line = text.count("\n", 0, text.index(TO_FILL_IN)) + 1
        yield f"  Fill in {path}:{line} with the git URL and a commit of skill-evals."
    if workflow.service == "gitlab" and workflow.path.name != GITLAB_FILE:
        yield f"  Add to {GITLAB_FILE}: include: [{{local: {path}}}]"
    if workflow.keys:
        kind = "a repository secret" if workflow.service == "github" else "a masked CI/CD variable"
        yield f"  Store {listed(workflow.keys)} as {kind}."
    else:
        yield f"  Add the steps that start {model.name}, or sign in to it, if it needs any."
    if model.kind in ("cmd", "agent"):
        yield "  A pull request can change any file that the model's command runs. Give it no key."
    if workflow.service == "github":
        yield "  Require the status skill-evals/live in branch protection."


def _what_is_next(root: Path, found: Survey, choices: Choices | None) -> Iterator[str]:
    if choices is None:
        yield "To name a model: skill-eval init --model claude-code (or openai:ID, and others)"
    if choices is None or not found.suites:
        yield f"Next: {render.next_command(found)}"
        return
    words = ["skill-eval", os.path.relpath(root), "--model", choices.model.name]
    if choices.judge and load_settings().judge is None:
        words += ["--judge", choices.judge.name]
    if choices.judge and choices.judge.name == choices.model.name:
        yield "The model is its own judge, and may favour itself. Set `judge` to name another."
    elif choices.needs.judge and not choices.judge:
        yield "Some checks need a judge, and are MANUAL until you set `judge` in the settings."
    words += choices.flags(has_a_sandbox=shutil.which("bwrap") is not None)
    yield f"Next: {shlex.join(words)}"
