"""`skill-eval review`"""

import json
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from skill_evals.authoring.layout import Layout
from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.issues import FIELDS, read_issues
from skill_evals.checks.extract import extract
from skill_evals.cli import output
from skill_evals.cli.options import models, recordings
from skill_evals.cli.options.base import (
    FILE,
    OUT,
    GroupedCommand,
    flag,
    gather,
    group,
    refuse_given,
    value,
)
from skill_evals.cli.progress import run_with_progress
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import read_exactly
from skill_evals.core.formatting import one_line, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.session import Session
from skill_evals.reports import html
from skill_evals.review.catalogue import choose, declared_checks
from skill_evals.review.placing import place
from skill_evals.review.results import Review
from skill_evals.runlog.run import Run
from skill_evals.skill.declaration import Declaration
from skill_evals.suites.readers.inventories import review_case

_WITH_A_MODEL = (
    group(
        "Results",
        flag("--diff", "Print the proposed edits as a patch, for git apply."),
        value("--html page", "FILE", "Write the document with its passages marked.", type=FILE),
        OUT,
    )
    + models.options.only("models", "commands", "max_tokens", "timeout", "jobs", "config")
    + recordings.recording_options.only("record", "replay")
)


@click.command("review", cls=GroupedCommand)
@click.argument("doc", required=False, type=FILE)
@group(
    "Choosing checks",
    flag("--list show_list", "List the checks by category."),
    flag("--experimental", "With --list: show the experimental ones too."),
    value("--check names", "NAME", "Run this check. It may be repeated.", multiple=True),
    value("--preset presets", "NAME", "Run the checks of this preset.", multiple=True),
    value(
        "--skills",
        "DIR",
        "Look for checks here. Default: in the project.",
        type=click.Path(path_type=Path),
    ),
    flag("--json as_json", "Print the list, or the review, as JSON."),
)
@_WITH_A_MODEL
def command(doc: Path | None, as_json: bool, **given: Any) -> None:
    """Run the checks that skills declare on a Markdown or text document, which is never changed.

    With no model named, it prints the prompts. It exits 0 if no issue is found, 1 if one is, and
    otherwise 3 if a check gave no result.
    """
    checks = declared_checks(given["skills"] or Layout.here().root)
    if given["show_list"]:
        _list(checks, as_json, given["experimental"])
        return
    if doc is None or (as_json and given["diff"]):
        raise click.UsageError("Give a document, or --list; and only one of --json and --diff.")
    if not (document := Document(read_exactly(doc))).text.strip("\ufeff \r\n\t"):
        raise InputError.at(doc, "is empty, so there is nothing to review.")
    checks = choose(checks, given["names"], given["presets"])
    cases = [
        review_case(f"{c.type}/review/{doc.name}", doc.absolute(), c, document) for c in checks
    ]
    if not gather(models.Asking, given).specs:
        refuse_given([*_WITH_A_MODEL.names, "as_json"], "needs a model. Name one with --model.")
        _print_prompts(cases)
        return
    if page := given["page"]:
        if page.resolve() == doc.resolve():
            raise click.UsageError("--html names the document itself. Give it another name.")
        output.refuse_to_overwrite(page, html.MARK)
    review = _review(doc, document, checks, _ask(cases, given))
    _show(review, as_json, given["diff"])
    if page:
        output.write_file(page, review.page())
    status = (
        ExitCode.FAILED if review.issues else ExitCode.INCOMPLETE if review.errors else ExitCode.OK
    )
    click.get_current_context().exit(status)


def _list(checks: Sequence[Declaration], as_json: bool, experimental: bool) -> None:
    shown = [check for check in checks if experimental or not check.experimental]
    if as_json:
        keys = [
            key for key in Declaration.__dataclass_fields__ if key not in ("path", "instructions")
        ]
        output.result(json.dumps([{key: getattr(c, key) for key in keys} for c in shown], indent=2))
    for category, own in () if as_json else groupby(shown, lambda check: check.category):
        output.result(one_line(category))
        for check in own:
            facts = [
                *check.presets,
                *["edits"] * check.propose_edits,
                *["experimental"] * check.experimental,
            ]
            output.result(
                one_line(f"  {check.type}: {check.title}" + f" ({', '.join(facts)})" * bool(facts))
            )
            output.result(f"    {one_line(' '.join(check.description.split()))}")
    if hidden := len(checks) - len(shown):
        output.note(f"--experimental shows {hidden} more.")


def _print_prompts(cases: Sequence[Case]) -> None:
    for case in cases:
        output.result(one_line(f"CHECK: {case.id.partition('/')[0]}"))
        output.result(visible(f"{case.prompt.text}\n"))
    output.note("Nothing was reviewed. To run the checks, name a model with --model or --cli.")


def _ask(cases: Sequence[Case], given: dict[str, Any]) -> Run:
    options, sources = gather(models.Asking, given), gather(recordings.Sourcing, given).sources()
    if len(configs := options.model_configs()) > 1:
        raise click.UsageError("Name one model.")
    plan = Plan([Arm.of(configs[0], cases)], replay=sources.replay)
    return run_with_progress(Session(plan, options.pace(), sources), given["out"])


def _review(doc: Path, document: Document, checks: Sequence[Declaration], run: Run) -> Review:
    reported, errors = [], {}
    for check, result in zip(checks, run.results(), strict=True):
        if result.verdict is Verdict.PASS and (reply := result.trials[0].reply):
            answer = extract(reply.text.removeprefix("\ufeff"), FIELDS).value
            reported += [(check, issue) for issue in read_issues(answer)]
        else:
            errors[check.type] = "; ".join(result.reasons)
    replayed = any(result.replayed for result in run.results())
    return Review(doc, document, checks, place(document, reported), errors, replayed)


def _show(review: Review, as_json: bool, as_patch: bool) -> None:
    if as_json:
        output.result(json.dumps({"version": 1, **review.data()}, indent=2))
    elif as_patch:
        patch = review.patch()
        output.verbatim(
            visible(patch) if sys.stdout.isatty() else patch.encode(errors="replace"), newline=False
        )
        for note in (note for each in review.issues for note in each.notes):
            output.note(f"note: {one_line(note)}")
    else:
        output.result("\n".join([*review.lines(), review.summary]))
    for check, why in review.errors.items():
        output.note(one_line(f"ERROR   {check}: {why}"))
