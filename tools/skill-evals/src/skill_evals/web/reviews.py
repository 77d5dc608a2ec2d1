"""Uploaded documents and their reviews, as files in the project's state folder."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.files import open_document
from skill_evals.core import records
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import create_files, read_json, write_atomically
from skill_evals.core.formatting import show
from skill_evals.review.placing import PlacedEdit, PlacedIssue
from skill_evals.review.results import Review, review_of
from skill_evals.runlog.files import is_being_written, read_run
from skill_evals.runlog.history import STATE_FOLDER, state_folder
from skill_evals.skill.declaration import Declaration
from skill_evals.suites.project import ProjectFiles
from skill_evals.web.errors import NotFoundError

FORMAT_VERSION = 1
_DOCUMENTS, _REVIEWS = "documents", "reviews"
_A_FILE_NAME = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class CheckRecord:
    """What a review's page needs of a check, which may since have been edited or deleted."""

    type: str
    title: str
    propose_edits: bool


@dataclass(frozen=True, kw_only=True)
class ReviewRecord:
    """A review that was started here. Its replies are in the run log beside it.

    `document` and `sources` are ids of uploads. `decisions` say, by the id of an issue or an edit,
    whether it was accepted.
    """

    version: int = FORMAT_VERSION
    id: str
    name: str
    document: str
    sources: tuple[str, ...]
    checks: tuple[CheckRecord, ...]
    model: str
    started: str
    warnings: tuple[str, ...]
    decisions: dict[str, bool] = field(default_factory=dict)

    def accepted_edits(self, review: Review) -> list[PlacedEdit]:
        changes = (change for placed in self.kept_issues(review) for change in placed.changes)
        return [change for change in changes if self.decisions.get(change.id)]

    def kept_issues(self, review: Review) -> list[PlacedIssue]:
        """Without the issues and the edits that were rejected."""
        kept = []
        for placed in review.issues:
            rejected = [c.edit for c in placed.changes if self.decisions.get(c.id) is False]
            if self.decisions.get(placed.id) is not False:
                edits = tuple(each for each in placed.issue.edits if each not in rejected)
                changes = [each for each in placed.changes if each.edit not in rejected]
                kept.append(
                    replace(placed, issue=replace(placed.issue, edits=edits), changes=changes)
                )
        return kept


@dataclass(frozen=True)
class Reviews:
    """Finds a file only by an id, so that no request can name a path."""

    root: Path

    def upload(self, name: str, data: bytes) -> str:
        """Gives its id. One that cannot be reviewed is not kept."""
        if not _A_FILE_NAME.fullmatch(name) or len(records.to_bytes(name)) > _LONGEST_NAME:
            raise SkillEvalError(f"{show(name)} is not a plain file name. Rename the file.")
        upload_id = sha256(records.to_bytes(f"{name}/") + data).hexdigest()[:16]
        path = self._path(_DOCUMENTS, upload_id, name)
        state_folder()
        if path.exists():
            return upload_id
        create_files({path: data})
        try:
            document_at(path)
        except InputError as error:
            path.unlink()
            path.parent.rmdir()
            raise SkillEvalError(f"{name}: {error.problems[0].message}") from None
        return upload_id

    def uploaded(self, upload_id: str) -> Path:
        for path in self._path(_DOCUMENTS, upload_id).glob("[!.]*"):
            return self._path(_DOCUMENTS, upload_id, path.name)
        raise NotFoundError(f"There is no document {show(upload_id)}. Upload it again.")

    def log(self, review_id: str) -> Path:
        return self._path(_REVIEWS, review_id, "run.jsonl")

    def save(self, record: ReviewRecord) -> None:
        text = json.dumps(record, default=records.stored_form, indent=2)
        write_atomically(self._path(_REVIEWS, record.id, "review.json"), f"{text}\n".encode())

    def record(self, review_id: str) -> ReviewRecord:
        if not (path := self._path(_REVIEWS, review_id, "review.json")).exists():
            raise NotFoundError(f"There is no review {show(review_id)} here.")
        fault = "is not a review ({cause}). Correct it, or delete its folder."
        record = records.read_record(
            ReviewRecord, read_json(path).value, path, FORMAT_VERSION, fault
        )
        return replace(record, id=review_id)

    def listed(self) -> dict[str, ReviewRecord | str]:
        """The latest first. One that cannot be read has the reason in its place."""
        found: dict[str, ReviewRecord | str] = {}
        for path in sorted((self.root / STATE_FOLDER / _REVIEWS).glob("*/"), reverse=True):
            try:
                with suppress(NotFoundError):
                    found[path.name] = self.record(path.name)
            except InputError as error:
                found[path.name] = str(error)
        return found

    def read(self, record: ReviewRecord) -> Review:
        path, log = self.uploaded(record.document), self.log(record.id)
        checks = [
            Declaration(Path(), "", each.type, each.title, propose_edits=each.propose_edits)
            for each in record.checks
        ]
        in_progress = is_being_written(log)
        run, document = read_run(log), document_at(path)
        if len(run.header.planned) != len(checks):
            raise InputError.at(log, "is not the log of this review. Run the review again.")
        return review_of(run, path, document, checks, record.warnings, in_progress=in_progress)

    def _path(self, kind: str, its_id: str, name: str = "") -> Path:
        if not re.fullmatch(r"[\w-]{1,40}", its_id):
            raise NotFoundError(f"{show(its_id)} is not an id.")
        path = self.root / STATE_FOLDER / kind / its_id / name
        ProjectFiles(self.root).confine(path)
        return path


@lru_cache(maxsize=8)
def document_at(path: Path) -> Document:
    """An upload's id is a hash of it, so it never changes."""
    return open_document(path)
