"""People's notes on trials, and the kinds of failure that they sort them into.

The file is only ever added to. The last line with a note's id says how that note stands.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.core import records
from skill_evals.core.errors import InputError
from skill_evals.core.files import append_line, read_json_lines

NOTES = "trial-notes.jsonl"
FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class TrialNote:
    """What someone saw in one trial. `note` is its id, and `kind` is empty until it is sorted."""

    note: str
    version: int = FORMAT_VERSION
    text: str
    kind: str = ""
    run: str
    case: str
    arm: str
    repeat: int
    written: str
    deleted: bool = field(default=False, metadata=records.IF_SET)


@dataclass(frozen=True)
class FailureKind:
    """The notes of one kind. Two notes on one trial count as one of its `trials`."""

    name: str
    trials: int
    notes: list[TrialNote]


def read_notes(path: Path) -> list[TrialNote]:
    """In the order in which they were first written."""
    notes = {}
    for line in read_json_lines(path) if path.exists() else ():
        if newer := records.newer_version(line.value, FORMAT_VERSION):
            raise InputError([line.problem((), newer)])
        try:
            note: TrialNote = records.decode(TrialNote, line.value)
        except ValueError as error:
            cause = f"is not a note ({error}). Correct the line, or delete it."
            raise InputError([line.problem((), cause)]) from None
        notes[note.note] = note
    return [note for note in notes.values() if not note.deleted]


def save_note(path: Path, note: TrialNote) -> None:
    append_line(path, json.dumps(note, default=records.stored_form, ensure_ascii=False))


def by_kind(notes: Iterable[TrialNote]) -> list[FailureKind]:
    """The commonest first, and last those that have no kind yet."""
    groups: dict[str, list[TrialNote]] = {}
    for note in notes:
        groups.setdefault(note.kind, []).append(note)
    kinds = [
        FailureKind(name, len({(n.run, n.case, n.arm, n.repeat) for n in own}), own)
        for name, own in groups.items()
    ]
    return sorted(kinds, key=lambda kind: (not kind.name, -kind.trials, kind.name))
