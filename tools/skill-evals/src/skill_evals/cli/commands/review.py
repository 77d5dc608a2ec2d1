"""`skill-eval review`"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click

from skill_evals.authoring.layout import Layout
from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.files import open_document
from skill_evals.cli import output
from skill_evals.cli.options.base import FILE, GroupedCommand, flag, group, refuse_given, value
from skill_evals.cli.options.models import MODELS
from skill_evals.cli.options.recordings import OUT, RECORDINGS
from skill_evals.cli.options.run import RunFlags
from skill_evals.cli.progress import evaluate_in_terminal
from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.files import create_files
from skill_evals.core.formatting import count, one_line, show, visible
from skill_evals.documents.conversion import WORD
from skill_evals.engine.prepare import prepare
from skill_evals.reports import html
from skill_evals.review.cases import review_cases, warnings_of
from skill_evals.review.catalogue import Catalogue
from skill_evals.review.results import Review, review_of

_WITH_A_MODEL = (
    group(
        "Results",
        flag("--diff", "Print the proposed edits as a patch, for git apply."),
        value("--html page FILE", "Write the document with its passages marked."),
        value("--comments copy FILE", "Write a copy of a Word file, with each issue as a comment."),
        OUT,
    )
    + MODELS.only(
        "models", "commands", "max_tokens", "allow_web_search", "timeout", "jobs", "config"
    )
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
    value(
        "--source sources FILE", "For checks that test claims. It may be repeated.", multiple=True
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
    sources: Sequence[Path],
    as_json: bool,
    diff: bool,
    page: Path | None,
    copy: Path | None,
    options: RunFlags,
) -> ExitCode:
    """Run the checks that skills declare on a document, which is never changed.

    DOC is Markdown, text, Word, HTML or PDF. With no model named, it prints the prompts. It exits
    0 if no issue is found, 1 if one is, and otherwise 3 if a check gave no result.
    """
    catalogue = Catalogue.of(skills or Layout.here().root, must_have_some=skills is not None)
    if show_list:
        _list(catalogue, as_json, experimental)
        return ExitCode.OK
    if doc is None or (as_json and diff):
        raise click.UsageError("Give a document, or --list; and only one of --json and --diff.")
    checks = catalogue.choose(names, presets, has_sources=bool(sources))
    document = open_document(doc)
    cases = review_cases(doc, document, checks, sources)
    warnings = list(warnings_of(cases))
    if not options.models:
        _warn(warnings)  # A run gives them itself.
        refuse_given([*_WITH_A_MODEL.names, "as_json"], "needs a model. Name one with --model.")
        _print_prompts(cases)
        return ExitCode.OK
    _check_outputs(doc, document, diff, page, copy)
    if len(options.models) > 1:
        raise click.UsageError("Name one model.")
    prepared = prepare(replace(options, cases=cases, no_judge=True), output.note)
    review = review_of(evaluate_in_terminal(prepared), doc, document, checks, warnings)
    _warn([each for each in review.warnings if each not in warnings])
    _show(review, as_json, diff)
    if page:
        output.write_file(page, review.page(display_path(doc)))
    if copy:
        from skill_evals.review.comments import commented_copy

        commented = commented_copy(review)
        create_files({copy: commented.data})
        if commented.unplaced:
            comments = count(commented.unplaced, "comment")
            output.note(f"At the copy's start, for want of a sure place: {comments}.")
    if review.issues:
        return ExitCode.FAILED
    return ExitCode.INCOMPLETE if review.errors else ExitCode.OK


def _check_outputs(
    doc: Path, document: Document, diff: bool, page: Path | None, copy: Path | None
) -> None:
    """Before any reply is paid for."""
    if diff and document.converted_from:
        raise click.UsageError(
            "--diff is for Markdown and text. Use --html, or for Word --comments."
        )
    if copy and document.converted_from != WORD:
        raise click.UsageError("--comments is for a Word file. Use --html, or for Markdown --diff.")
    if copy and copy.exists():
        raise InputError.at(copy, "exists already, and may hold your work. Choose another name.")
    output.refuse_same_file(page, copy)
    if page:
        if page.resolve() == doc.resolve():
            raise click.UsageError("--html names the document itself. Give it another name.")
        output.refuse_to_overwrite(page, html.MARK)


def _list(catalogue: Catalogue, as_json: bool, experimental: bool) -> None:
    checks = catalogue.usual
    shown = [check for check in checks if experimental or not check.experimental]
    if as_json:
        output.data([check.as_listed() for check in shown])
    else:
        for category, own in groupby(shown, lambda check: check.category):
            output.result(one_line(category))
            for check in own:
                marks = {
                    "edits": check.propose_edits,
                    "needs --source": check.needs_sources,
                    "experimental": check.experimental,
                }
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


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        output.note_line(f"warning: {warning}")


def _show(review: Review, as_json: bool, as_patch: bool) -> None:
    if as_json:
        output.data(review.data())
    elif as_patch:
        path = review.path.resolve()
        name = display_path(path) if path.is_relative_to(Path.cwd()) else path.name
        patch = review.patch(review.changes, name)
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
