"""Review: upload a document, run checks on it, decide on each edit, and download the result."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response

from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import show
from skill_evals.core.limits import MAX_DOCUMENT_BYTES
from skill_evals.core.records import to_bytes
from skill_evals.documents.conversion import WORD
from skill_evals.review.cases import review_cases, warnings_of
from skill_evals.review.catalogue import Catalogue
from skill_evals.review.decoys import WrongIssue, add_decoy
from skill_evals.review.results import Review
from skill_evals.runlog.files import now
from skill_evals.runlog.history import new_id
from skill_evals.web.errors import ConflictError, NotFoundError
from skill_evals.web.reviews import CheckRecord, ReviewRecord, document_at
from skill_evals.web.suites import Suites
from skill_evals.web.workbench import Bench, as_json

api, pages = APIRouter(), APIRouter()

Format = Literal["patch", "text", "docx", "html"]
_RAW_BODY = {"requestBody": {"content": {"application/octet-stream": {}}, "required": True}}


@dataclass(frozen=True)
class Created:
    """The id of what was made."""

    id: str


@dataclass(frozen=True)
class NewReview:
    """`document` and `sources` are ids of uploads. With no check or preset, the usual ones run."""

    document: str
    model: str
    checks: tuple[str, ...] = ()
    presets: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    allow_web_search: bool = False


@dataclass(frozen=True)
class NewDecoy:
    """The id of an issue that is none, and a few words for the kind of mistake."""

    issue: str
    reason: str


@api.get("/checks", response_model=list[dict[str, Any]])
def list_checks(bench: Bench) -> Response:
    """As in `review --list --json`, with the experimental ones, and those that run `on_request`."""
    return as_json(_checks(bench.root))


@api.post("/documents", response_model=Created, status_code=201, openapi_extra=_RAW_BODY)
async def upload(bench: Bench, name: str, request: Request) -> Response:
    """Keeps the file in the body. The end of its `name` says which format it has."""
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            limit = f"{MAX_DOCUMENT_BYTES // 1_000_000} MB"
            raise HTTPException(413, f"{show(name)} is larger than the limit of {limit}. Split it")
    return as_json(Created(await asyncio.to_thread(bench.reviews.upload, name, bytes(data))), 201)


@api.post("/reviews", response_model=Created, status_code=201)
async def start_review(bench: Bench, new: NewReview) -> Response:
    """Starts a review, which is one call for each check."""
    path, *sources = map(bench.reviews.uploaded, (new.document, *new.sources))
    catalogue = await asyncio.to_thread(Catalogue.of, bench.root)
    checks = catalogue.choose(new.checks, new.presets, has_sources=bool(sources))
    cases = await asyncio.to_thread(lambda: review_cases(path, document_at(path), checks, sources))
    record = ReviewRecord(
        id=new_id(),
        name=path.name,
        document=new.document,
        sources=new.sources,
        checks=tuple(CheckRecord(each.type, each.title, each.propose_edits) for each in checks),
        model=new.model,
        started=now(),
        warnings=tuple(warnings_of(cases)),
    )
    log = bench.reviews.log(record.id)
    await bench.runner.start_review(
        record.id, cases, new.model, log, may_search=new.allow_web_search
    )
    bench.reviews.save(record)
    return as_json(Created(record.id), 201)


@api.get("/reviews", response_model=list[dict[str, Any]])
def list_reviews(bench: Bench) -> Response:
    """The latest first. One that cannot be read has an `error`."""
    listed = bench.reviews.listed().items()
    return as_json([{"id": at, "error": it} if isinstance(it, str) else it for at, it in listed])


@api.get("/reviews/{review_id}", response_model=dict[str, Any])
def get_review(bench: Bench, review_id: str) -> Response:
    """What `review --json` prints, with the checks that are `waiting` and the `decisions`."""
    review = bench.reviews.read(record := bench.reviews.record(review_id))
    more = {"document": record.name, "waiting": review.waiting, "decisions": record.decisions}
    return as_json({"version": 1} | review.data() | more)


@api.post("/reviews/{review_id}/stop", response_model=Created)
async def stop_review(bench: Bench, review_id: str) -> Response:
    """The checks that have finished keep their issues."""
    if bench.runner.reviewing != review_id:
        raise ConflictError("This server has no such review in progress. It may just have ended.")
    await bench.runner.stop()
    return as_json(Created(review_id))


@api.patch("/reviews/{review_id}/decisions", response_model=dict[str, bool])
def decide(bench: Bench, review_id: str, decisions: dict[str, bool | None]) -> Response:
    """By the id of an edit or an issue: true accepts, false rejects, and null leaves it open."""
    review = bench.reviews.read(bench.reviews.record(review_id))
    known = {*(each.id for each in review.issues), *(each.id for each in review.changes)}
    for unknown in sorted(decisions.keys() - known):
        raise NotFoundError(f"This review has no issue or edit {show(unknown)}. Reload the page.")
    with bench.saving:
        record = bench.reviews.record(review_id)
        merged = {k: v for k, v in (record.decisions | decisions).items() if v is not None}
        bench.reviews.save(replace(record, decisions=merged))
    return as_json(merged)


@api.get("/reviews/{review_id}/result", response_class=Response)
def download(bench: Bench, review_id: str, format: Format) -> Response:
    """A `patch` or the `text` with the accepted edits, a commented `docx`, or the `html` page."""
    review = bench.reviews.read(record := bench.reviews.record(review_id))
    if review.waiting:
        raise ConflictError("Some checks are still running. Wait for them, or stop the review.")
    if format not in (formats := _formats_of(review)):
        raise SkillEvalError(f"{record.name} can be had as {' or '.join(formats)}.")
    name, data = _result(record, review, format)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(data, 200, {"Content-Disposition": disposition}, "application/octet-stream")


@api.post("/reviews/{review_id}/decoys", response_model=list[str], status_code=201)
def add_a_decoy(bench: Bench, review_id: str, new: NewDecoy) -> Response:
    """Adds a record to the check's inventory, with a copy of the document. Gives the files."""
    review = bench.reviews.read(record := bench.reviews.record(review_id))
    if (placed := next((each for each in review.issues if each.id == new.issue), None)) is None:
        raise NotFoundError(f"This review has no issue {show(new.issue)}.")
    if not new.reason.strip():
        raise SkillEvalError("Say in a few words why it is no issue, such as: given elsewhere.")
    [check] = Catalogue.of(bench.root).choose([placed.check.type], [])
    sources = list(map(bench.reviews.uploaded, record.sources))
    rejected = [at for at, is_accepted in record.decisions.items() if not is_accepted]
    wrong = WrongIssue(review, placed, check, new.reason, sources, rejected)
    with bench.saving:
        files = add_decoy(wrong, Suites.read(bench.root).cases, bench.root)
    return as_json(list(map(display_path, files)), 201)


@pages.get("/reviews")
def picker_page(bench: Bench) -> Response:
    try:
        checks, fault = _checks(bench.root), ""
    except SkillEvalError as error:  # The earlier reviews can still be read.
        checks, fault = [], str(error)
    values: dict[str, Any] = {"checks": checks, "fault": fault, "reviews": bench.reviews.listed()}
    return bench.page("picker.html", "picker.js", models=bench.runner.models, **values)


@pages.get("/reviews/{review_id}")
def review_page(bench: Bench, review_id: str) -> Response:
    review = bench.reviews.read(record := bench.reviews.record(review_id))
    values = review.page_values(record.name)
    values.update(record=record, formats=_formats_of(review))
    return bench.page("reviewed.html", "review.js", "deciding.js", **values)


def _checks(root: Path) -> list[dict[str, Any]]:
    catalogue = Catalogue.of(root)
    return [
        check.as_listed() | {"on_request": check in catalogue.on_request}
        for check in (*catalogue.usual, *catalogue.on_request)
    ]


def _formats_of(review: Review) -> tuple[Format, ...]:
    if not review.document.converted_from:
        return "patch", "text", "html"
    return ("docx", "html") if review.document.converted_from == WORD else ("html",)


def _result(record: ReviewRecord, review: Review, format: Format) -> tuple[str, bytes]:
    """Its name is never the original's, so that saving it does not replace that."""
    path, kept, edits = review.path, record.kept_issues(review), record.accepted_edits(review)
    if format == "docx":
        from skill_evals.review.comments import commented_copy

        return f"{path.stem}-commented.docx", commented_copy(replace(review, issues=kept)).data
    if format == "html":
        return f"{path.stem}-review.html", to_bytes(replace(review, issues=kept).page(record.name))
    if not edits:
        raise SkillEvalError("No edit is accepted, so nothing would change. Accept one first.")
    if format == "patch":
        return f"{path.stem}.patch", to_bytes(review.patch(edits, record.name))
    return f"{path.stem}-edited{path.suffix}", to_bytes(review.edited(edits))
