"""Error analysis: notes on trials, kinds of failure, and a draft case from a trial."""

import secrets
from dataclasses import dataclass, replace
from typing import Literal

from fastapi import APIRouter, Response

from skill_evals.authoring.from_a_trial import draft_from
from skill_evals.core.case import HOLDOUT
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.files import create_files
from skill_evals.core.formatting import show
from skill_evals.runlog.events import CaseEvent, TrialKey
from skill_evals.runlog.files import now
from skill_evals.runlog.history import LoggedRun
from skill_evals.runlog.notes import NOTES, FailureKind, TrialNote, by_kind, read_notes, save_note
from skill_evals.runlog.run import Trial
from skill_evals.web.errors import ConflictError, NotFoundError
from skill_evals.web.workbench import Bench, Workbench, as_json

api, pages = APIRouter(), APIRouter()


@dataclass(frozen=True)
class TrialId:
    """Names one trial of one run."""

    run: str
    case: str
    arm: str
    repeat: int = 1


@dataclass(frozen=True, kw_only=True)
class NewNote(TrialId):
    """A note on that trial."""

    text: str
    kind: str = ""


@dataclass(frozen=True)
class Edit:
    """A new value for one field of a note. `was` is the value that the caller saw there."""

    field: Literal["text", "kind"]
    value: str
    was: str


@dataclass(frozen=True)
class Draft:
    """The files of a new case, and what to do before it can pass."""

    files: list[str]
    next: str


@api.get("/notes", response_model=list[FailureKind])
def list_notes(bench: Bench) -> Response:
    """The notes by kind of failure, the commonest first. Those with no kind come last."""
    return as_json(by_kind(read_notes(bench.file(NOTES))))


@api.post("/notes", response_model=TrialNote, status_code=201)
def add_note(bench: Bench, new: NewNote) -> Response:
    """Adds a line to trial-notes.jsonl."""
    logged, _, _ = _find_trial(bench, new)
    with bench.saving:
        notes = read_notes(bench.file(NOTES))
        note = TrialNote(
            note=secrets.token_hex(6),
            text=_text(new.text),
            kind=_kind(new.kind, notes),
            run=logged.id,
            case=new.case,
            arm=new.arm,
            repeat=new.repeat,
            written=now(),
        )
        save_note(bench.file(NOTES), note)
    return as_json(note, 201)


@api.patch("/notes/{note_id}", response_model=TrialNote)
def edit_note(bench: Bench, note_id: str, edit: Edit) -> Response:
    """Changes a note's text or kind, unless someone else has changed that field since."""
    with bench.saving:
        notes = read_notes(bench.file(NOTES))
        note = _unchanged(notes, note_id, edit.field, edit.was)
        if edit.field == "text":
            note = replace(note, text=_text(edit.value))
        else:
            note = replace(note, kind=_kind(edit.value, [n for n in notes if n.kind != note.kind]))
        save_note(bench.file(NOTES), note)
    return as_json(note)


@api.delete("/notes/{note_id}", status_code=204)
def delete_note(bench: Bench, note_id: str) -> None:
    """Marks a note as deleted. Its earlier lines stay in the file."""
    with bench.saving:
        note = _find_note(read_notes(bench.file(NOTES)), note_id)
        save_note(bench.file(NOTES), replace(note, deleted=True))


@api.post("/drafts", response_model=Draft, status_code=201)
def add_draft(bench: Bench, source: TrialId) -> Response:
    """Drafts a case from a trial, as `skill-eval new` does. It overwrites nothing."""
    logged, case, trial = _find_trial(bench, source)
    with bench.saving:
        files, advice = draft_from(case, trial, logged.path, bench.root)
        create_files({bench.file(path): text for path, text in files.items()})
    return as_json(Draft(list(map(display_path, files)), advice), 201)


@pages.get("/notes")
def notes_page(bench: Bench) -> Response:
    return bench.page("notes.html", "note.js", "notes.js")


def _find_trial(bench: Workbench, wanted: TrialId) -> tuple[LoggedRun, CaseEvent, Trial]:
    logged = bench.logs.find(wanted.run)
    run = bench.logs.read(logged)
    trial = run.trials.get(TrialKey(wanted.case, wanted.arm, wanted.repeat))
    arm = next((each for each in run.header.arms if each.name == wanted.arm), None)
    if trial is None or arm is None or (wanted.case, arm.skill) not in run.cases:
        raise NotFoundError(f"That run has no such trial of {show(wanted.case)}.")
    if HOLDOUT in (case := run.cases[wanted.case, arm.skill]).tags:
        raise SkillEvalError(f"{case.id} is a holdout case, which the workbench conceals.")
    return logged, case, trial


def _find_note(notes: list[TrialNote], note_id: str) -> TrialNote:
    if (note := next((each for each in notes if each.note == note_id), None)) is None:
        raise NotFoundError("That note is gone. It may have been deleted in another tab.")
    return note


def _unchanged(notes: list[TrialNote], note_id: str, field: str, was: str) -> TrialNote:
    note = _find_note(notes, note_id)
    if (current := getattr(note, field)) != was:
        raise ConflictError(f"Its {field} was changed in another tab, to {show(current, 2000)}.")
    return note


def _text(given: str) -> str:
    if not given.strip():
        raise SkillEvalError("The note is empty. Say what went wrong first in the trial.")
    return given.strip()


def _kind(given: str, notes: list[TrialNote]) -> str:
    """A kind that differs from a known one only in letter case is that one."""
    name = " ".join(given.split())
    return next((note.kind for note in notes if note.kind.casefold() == name.casefold()), name)
