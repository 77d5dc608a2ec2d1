"""Turns an issue that was reported wrongly into a record of its check's inventory."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from skill_evals.core.case import Case, CaseKind
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import create_files, read_exactly, write_atomically
from skill_evals.core.yamltext import parse_yaml
from skill_evals.review.placing import PlacedIssue
from skill_evals.review.results import Review
from skill_evals.skill.declaration import Declaration
from skill_evals.suites.formats import INVENTORY
from skill_evals.suites.project import ProjectFiles, is_inside


@dataclass(frozen=True)
class WrongIssue:
    """A reported issue that a person says is none. `reason` names the kind of mistake."""

    review: Review
    placed: PlacedIssue
    check: Declaration
    reason: str
    sources: Sequence[Path] = ()
    also_wrong: Collection[str] = ()  # The ids of other issues.


def add_decoy(wrong: WrongIssue, cases: Sequence[Case], root: Path) -> list[Path]:
    """Gives the files that it wrote. It copies the whole document, as a passage needs context."""
    if wrong.placed.line is None:
        raise SkillEvalError("This issue has no sure place, so no passage can be its decoy.")
    dataset = _inventory_of(wrong.check, cases, root)
    name = "-".join([*re.findall(r"\w+", wrong.review.path.stem[:40].lower()), wrong.placed.id])
    sources = wrong.sources if wrong.check.needs_sources else ()
    copies = {dataset.parent / name / wrong.review.path.name: wrong.review.path}
    copies |= {dataset.parent / name / "sources" / each.name: each for each in sources}
    files = [f"file://{path.relative_to(dataset.parent).as_posix()}" for path in copies]
    for path in (dataset, *copies):
        ProjectFiles(root).confine(path)
    text = _with_a_record(dataset, {"id": name, "input": files[0], **_answer(wrong, files[1:])})
    create_files({copy: original.read_bytes() for copy, original in copies.items()})
    write_atomically(dataset.resolve(), text.encode(errors="backslashreplace"))
    return [dataset, *copies]


def _inventory_of(check: Declaration, cases: Sequence[Case], root: Path) -> Path:
    if not is_inside(check.path, root):
        advice = f"To test it, copy {check.path.parent} into this project."
        raise SkillEvalError(f"{check.title} is a bundled check, with no inventory here. {advice}")
    for case in cases:
        source = case.input.source
        is_its_own = source and source.path.resolve() == check.path.resolve()
        if is_its_own and case.input.kind is CaseKind.INVENTORY:
            return case.path
    return check.path.parent / "evals" / INVENTORY


def _answer(wrong: WrongIssue, sources: Sequence[str]) -> dict[str, Any]:
    """Nobody has confirmed the check's other issues, so they are allowed and not required."""
    review, decoy = wrong.review, wrong.placed
    others = [
        _anchor(review, each) | {"required": False}
        for each in review.issues
        if each.check.type == decoy.check.type and each.line
        if each.id != decoy.id and each.id not in wrong.also_wrong
    ]
    said = {"reason": "_".join(wrong.reason.split()), "rationale": f"Not: {decoy.issue.title}"}
    record: dict[str, Any] = {"expected_issues": others, "decoys": [_anchor(review, decoy) | said]}
    if sources:
        record["sources"] = list(sources)
    if wrong.check.recommend_sources:
        record["publication_date"] = datetime.now(UTC).date().isoformat()
    return record


def _anchor(review: Review, placed: PlacedIssue) -> dict[str, Any]:
    """An anchor lies on one line, so that of a longer passage is its start."""
    assert placed.line is not None
    start, end = review.document.span_of_lines(placed.line, placed.line)
    if placed.span:
        start, end = placed.span[0], min(placed.span[1], end)
    if not (words := review.document.text[start:end].strip("\ufeff \t\r")):
        raise SkillEvalError(f"Line {placed.line} is empty, so no passage can stand for its issue.")
    return {"anchor": words, "line": placed.line}


def _with_a_record(dataset: Path, record: dict[str, Any]) -> str:
    """It is added as text, so that the file keeps its comments and its layout."""
    old = read_exactly(dataset) if os.path.lexists(dataset) else ""
    records = parse_yaml(dataset, old.removeprefix("\ufeff")).value or []
    if not isinstance(records, list):
        raise InputError.at(dataset, "is not a list of records. Mend it first.")
    if any(isinstance(each, dict) and each.get("id") == record["id"] for each in records):
        raise InputError.at(dataset, f"has this decoy already, as {record['id']}.")
    added = yaml.safe_dump([record], sort_keys=False, allow_unicode=True, width=100)
    ending = "\r\n" if "\r\n" in old else "\n"
    gap = "\n" if old.endswith("\n") else "\n\n"
    new = old + (gap + added if old else added).replace("\n", ending)
    try:
        is_sound = parse_yaml(dataset, new.removeprefix("\ufeff")).value == [*records, record]
    except InputError:
        is_sound = False
    if not is_sound:
        advice = "Start each record with `- ` in the first column, and try again."
        raise InputError.at(dataset, f"is laid out so that no record can be added. {advice}")
    return new
