"""The cases of a review, with one for each check."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.files import open_document
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.skill.declaration import Declaration
from skill_evals.suites.readers.inventories import review_case


def review_cases(
    path: Path, document: Document, checks: Sequence[Declaration], sources: Sequence[Path]
) -> list[Case]:
    by_name: Mapping[str, Document] = {each.name: open_document(each) for each in sources}
    if len(by_name) < len(sources):
        raise SkillEvalError(
            "two sources have one name, so an issue could not say which. Rename one."
        )
    for check in checks:
        if check.needs_sources and not sources:
            raise SkillEvalError(f"{check.type} tests claims against sources, and none is given.")
    if sources and not any(check.needs_sources for check in checks):
        raise SkillEvalError("none of these checks reads sources. Choose one that does.")
    return [
        review_case(f"{check.type}/review/{path.name}", path.absolute(), check, document, by_name)
        for check in checks
    ]


def warnings_of(cases: Sequence[Case]) -> Iterator[str]:
    """What of the document and its sources the model is not shown."""
    yield from dict.fromkeys(each.message for case in cases for each in case.warnings)
