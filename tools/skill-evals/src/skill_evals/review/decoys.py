"""Turns an issue that was reported wrongly into a record of its check's inventory."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from skill_evals.checks.document_review.document import Span
from skill_evals.core.case import Case, CaseKind
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import create_files, read_exactly, write_atomically
from skill_evals.core.formatting import show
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
    document = wrong.review.path.read_bytes()
    words = re.findall(r"\w+", wrong.review.path.stem[:40].lower())
    name = "-".join([*words, sha256(document).hexdigest()[:6]])
    sources = wrong.sources if wrong.check.needs_sources else ()
    copies = {dataset.parent / name / wrong.review.path.name: document}
    copies |= {dataset.parent / name / "sources" / each.name: each.read_bytes() for each in sources}
    files = [f"file://{path.relative_to(dataset.parent).as_posix()}" for path in copies]
    for path in (dataset, *copies):
        ProjectFiles(root).confine(path)
    text = _with_a_record(dataset, {"id": name, "input": files[0], **_answer(wrong, files[1:])})
    new = {path: data for path, data in copies.items() if not os.path.lexists(path)}
    create_files(new)
    write_atomically(dataset.resolve(), text.encode(errors="backslashreplace"))
    return [dataset, *new]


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
    others = []
    for other in review.issues:
        if other.check.type != decoy.check.type or other.id in (decoy.id, *wrong.also_wrong):
            continue
        if _holds(other.span, decoy.span):
            cause = f"The issue {show(other.issue.title)} quotes these words too."
            raise SkillEvalError(f"{cause} They can be a decoy only if that is no issue either.")
        if other.line or other.issue.title:
            known_by = _anchor(review, other) if other.line else {"title": other.issue.title}
            others.append(known_by | {"required": False})
    said = {"reason": "_".join(wrong.reason.split()), "rationale": f"Not: {decoy.issue.title}"}
    record: dict[str, Any] = {"expected_issues": others, "decoys": [_anchor(review, decoy) | said]}
    if sources:
        record["sources"] = list(sources)
    if wrong.check.recommend_sources:
        record["publication_date"] = datetime.now(UTC).date().isoformat()
    return record


def _holds(outer: Span | None, inner: Span | None) -> bool:
    return bool(outer and inner and outer[0] <= inner[0] and inner[1] <= outer[1])


def _anchor(review: Review, placed: PlacedIssue) -> dict[str, Any]:
    """Unless it is unique in a converted file, an anchor is the passage's longest line."""
    assert placed.line is not None
    document = review.document
    span = placed.span or document.span_of_lines(placed.line, placed.line)
    if document.converted_from and document.find(passage := review.passage(span)) == [span]:
        return {"anchor": " ".join(passage.split())}
    lines = enumerate(re.split(r"\r\n?|\n", document.text[span[0] : span[1]]), placed.line)
    line, words = max(lines, key=lambda each: len(each[1]))
    if not (words := words.strip("\ufeff \t")):
        raise SkillEvalError(f"Line {line} is empty, so no passage can stand for its issue.")
    return {"anchor": words, "line": line}


def _with_a_record(dataset: Path, record: dict[str, Any]) -> str:
    """The file is edited as text, so that it keeps its comments and its layout."""
    old = read_exactly(dataset) if os.path.lexists(dataset) else ""
    records = parse_yaml(dataset, old.removeprefix("\ufeff")).value or []
    if not isinstance(records, list):
        raise InputError.at(dataset, "is not a list of records. Mend it first.")
    ending = "\r\n" if "\r\n" in old else "\n"

    def as_text(each: dict[str, Any]) -> str:
        text = yaml.safe_dump([each], sort_keys=False, allow_unicode=True, width=100)
        return text.replace("\n", ending)

    same = (each for each in records if isinstance(each, dict) and each.get("id") == record["id"])
    if earlier := next(same, None):
        record = _with_a_decoy(earlier, record["decoys"][0], dataset)
        wanted = [record if each is earlier else each for each in records]
        new = old.replace(as_text(earlier), as_text(record))
    else:
        gap = ending if old.endswith("\n") else 2 * ending
        wanted, new = [*records, record], (old and old + gap) + as_text(record)
    with suppress(InputError):
        if parse_yaml(dataset, new.removeprefix("\ufeff")).value == wanted:
            return new
    advice = f"Add this yourself:\n{as_text(record)}"
    raise InputError.at(dataset, f"is laid out so that no record can be added. {advice}")


def _with_a_decoy(record: dict[str, Any], decoy: dict[str, Any], dataset: Path) -> dict[str, Any]:
    def is_another(entry: Any) -> bool:
        return not isinstance(entry, dict) or any(
            entry.get(key) != decoy.get(key) for key in ("anchor", "line")
        )

    decoys, allowed = (record.get(key) or [] for key in ("decoys", "expected_issues"))
    if not all(map(is_another, decoys)):
        raise InputError.at(dataset, f"has this decoy already, in {record['id']}.")
    return record | {
        "expected_issues": list(filter(is_another, allowed)),
        "decoys": [*decoys, decoy],
    }
