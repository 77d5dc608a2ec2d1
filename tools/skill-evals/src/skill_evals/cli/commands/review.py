"""`skill-eval review`"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click

from skill_evals.authoring.layout import Layout
from skill_evals.checks.document_review.document import Document
from skill_evals.cli import output
from skill_evals.cli.options.base import FILE, GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.recordings import OUT, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.progress import evaluate_in_terminal
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import read_exactly
from skill_evals.core.formatting import one_line, show, visible
from skill_evals.engine.prepare import prepare
from skill_evals.reports import html
from skill_evals.review.catalogue import Catalogue
from skill_evals.review.results import Review, review_of
from skill_evals.suites.readers.inventories import review_case

_WITH_A_MODEL = (
    group(
        "Results",
        flag("--diff", "Print the proposed edits as a patch, for git apply."),
        value("--html page FILE", "Write the document with its passages marked."),
        OUT,
    )
    + MODELS.only("models", "commands", "max_tokens", "timeout", "jobs", "config")
    + RECORDINGS.only("record", "replay")
)


@click.command("review", cls=GroupedCommand)
@click.argument("doc", required=False, type=FILE)
@group(
    "Choosing checks",
    flag("--list show_list", "List the checks by category."),
    flag("--experimental", "With --list: show the experimental ones too."),
    value("--check names NAME", "Run this check. It may be repeated.", multiple=True),
    value("--preset presets NAME", "Run the checks of this preset.", multiple=True),
    value(
        "--skills DIR",
        "Look for checks here. Default: in the project, or else the bundled ones.",
        type=click.Path(path_type=Path),
    ),
    flag("--json as_json", "Print the list, or the review, as JSON."),
)
@_WITH_A_MODEL
def command(
    doc: Path | None,
    show_list: bool,
    experimental: bool,
    names: Sequence[str],
    presets: Sequence[str],
    skills: Path | None,
    as_json: bool,
    diff: bool,
    page: Path | None,
    options: RunFlags,
) -> ExitCode:
    """Run the checks that skills declare on a Markdown or text document, which is never changed.

    With no model named, it prints the prompts. It exits 0 if no issue is found, 1 if one is, and
    otherwise 3 if a check gave no result.
    """
    catalogue = Catalogue.of(skills or Layout.here().root, must_have_some=skills is not None)
    if show_list:
        _list(catalogue, as_json, experimental)
        return ExitCode.OK
    if doc is None or (as_json and diff):
        raise click.UsageError("Give a document, or --list; and only one of --json and --diff.")
    if not (document := Document(read_exactly(doc))).text.strip("\ufeff \r\n\t"):
        raise InputError.at(doc, "is empty, so there is nothing to review.")
    checks = catalogue.choose(names, presets)
    cases = [
        review_case(f"{c.type}/review/{doc.name}", doc.absolute(), c, document) for c in checks
    ]
    if not options.models:
        refuse_given([*_WITH_A_MODEL.names, "as_json"], "needs a model. Name one with --model.")
        _print_prompts(cases)
        return ExitCode.OK
    if page:
        if page.resolve() == doc.resolve():
            raise click.UsageError("--html names the document itself. Give it another name.")
        output.refuse_to_overwrite(page, html.MARK)
    if len(options.models) > 1:
        raise click.UsageError("Name one model.")
    prepared = prepare(replace(options, cases=cases, no_judge=True), output.note)
    review = review_of(evaluate_in_terminal(prepared), doc, document, checks)
    _show(review, as_json, diff)
    if page:
        output.write_file(page, review.page())
    if review.issues:
        return ExitCode.FAILED
    return ExitCode.INCOMPLETE if review.errors else ExitCode.OK


def _list(catalogue: Catalogue, as_json: bool, experimental: bool) -> None:
    checks = catalogue.usual
    shown = [check for check in checks if experimental or not check.experimental]
    if as_json:
        hidden = ("path", "instructions")
        data = [{k: v for k, v in vars(check).items() if k not in hidden} for check in shown]
        output.data(data)
    else:
        for category, own in groupby(shown, lambda check: check.category):
            output.result(one_line(category))
            for check in own:
                marks = {"edits": check.propose_edits, "experimental": check.experimental}
                facts = ", ".join([*check.presets, *(mark for mark in marks if marks[mark])])
                title = f"{check.title} ({facts})" if facts else check.title
                output.result(one_line(f"  {check.type}: {title}"))
                output.result(f"    {one_line(' '.join(check.description.split()))}")
    if more := len(checks) - len(shown):
        output.note(f"--experimental shows {more} more.")
    if others := [check.type for check in catalogue.on_request]:
        output.note(f"Bundled, and run only when named with --check: {', '.join(others)}.")


def _print_prompts(cases: Sequence[Case]) -> None:
    for case in cases:
        output.result(one_line(f"CHECK: {case.id.partition('/')[0]}"))
        output.result(visible(f"{case.prompt.text}\n"))
    output.note("Nothing was reviewed. To run the checks, name a model with --model or --cli.")


def _show(review: Review, as_json: bool, as_patch: bool) -> None:
    if as_json:
        output.data(review.data())
    elif as_patch:
        patch = review.patch()
        output.verbatim(
            visible(patch) if sys.stdout.isatty() else patch.encode(errors="replace"), newline=False
        )
        for each in review.issues:
            if each.why_unplaced:
                output.note_line(f"note: {show(each.issue.quote)}: {each.why_unplaced}")
            for dropped in each.dropped:
                output.note_line(f"note: {dropped}")
    else:
        output.result("\n".join([*review.lines(), review.summary]))
    for check, why in review.errors.items():
        output.note(one_line(f"ERROR   {check}: {why}"))
