"""A review as lines, as data, as a patch and as a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import read_issues
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line, show, visible
from skill_evals.core.patch import unified_diff
from skill_evals.core.verdicts import Verdict
from skill_evals.reports import html
from skill_evals.review.placing import PlacedEdit, PlacedIssue, place
from skill_evals.runlog.run import Run
from skill_evals.skill.declaration import Declaration


@dataclass(frozen=True)
class Review:
    """The result of running document checks on one document.

    `errors` has, by type, the checks that gave no usable reply, and why.
    """

    path: Path
    document: Document
    checks: Sequence[Declaration]
    issues: Sequence[PlacedIssue]
    errors: Mapping[str, str]
    replayed: bool = False

    @property
    def summary(self) -> str:
        lacking = f"; {len(self.errors)} gave no result" if self.errors else ""
        found = f"{count(len(self.issues), 'issue')} from {count(len(self.checks), 'check')}"
        return found + lacking + (" (replayed, not live)" if self.replayed else "")

    def passage(self, span: Span) -> str:
        return self.document.text[span[0] : span[1]].replace("\r\n", "\n")

    def lines(self) -> Iterator[str]:
        for placed in self.issues:
            issue, place = placed.issue, f"{display_path(self.path)}:{placed.line or 1}"
            details = [show(self.passage(placed.span))] if placed.span else []
            details += filter(None, (issue.description, issue.suggested_action))
            for edit in placed.changes:
                details.append(f"edit: {show(self.passage(edit.span))} -> {show(edit.replacement)}")
            details += (f"note: {note}" for note in placed.notes)
            label = f"{issue.severity or 'issue'}[{placed.check.type}]"
            yield one_line(f"{place}: {label} {issue.title}")
            yield from (f"  {one_line(detail)}" for detail in details)

    def data(self) -> dict[str, Any]:
        return {
            "document": display_path(self.path),
            "checks": [check.type for check in self.checks],
            "errors": self.errors,
            "replayed": self.replayed,
            "issues": list(map(self._issue_data, self.issues)),
        }

    def patch(self) -> str:
        """For `git apply`, from the working directory. Each line keeps its own ending."""
        edited = self.document.text
        changes = (change for placed in self.issues for change in placed.changes)
        for change in sorted(changes, key=lambda each: each.span, reverse=True):
            edited = edited[: change.span[0]] + change.replacement + edited[change.span[1] :]
        path = self.path.resolve()
        name = display_path(path) if path.is_relative_to(Path.cwd()) else path.name
        return unified_diff(name, self.document.text, edited)

    def page(self) -> str:
        name, blocks = display_path(self.path), list(self._blocks())
        return html.render("review.html", review=self, name=name, blocks=blocks)

    def _issue_data(self, placed: PlacedIssue) -> dict[str, Any]:
        texts = ("title", "severity", "description", "long_description", "suggested_action")
        return {
            "check": placed.check.type,
            "line": placed.line,
            "quote": placed.span and self.passage(placed.span),
            **{key: getattr(placed.issue, key) for key in texts},
            "edits": list(map(self._edit_data, placed.changes)),
            "notes": placed.notes,
        }

    def _edit_data(self, change: PlacedEdit) -> dict[str, str]:
        texts = {"original_text": self.passage(change.span), "replacement_text": change.replacement}
        return texts | {"rationale": change.rationale}

    def _blocks(self) -> Iterator[dict[str, Any]]:
        """Each paragraph as pieces of text, marked or not, with the issues beside it."""
        document, line = self.document, 1
        spans = [placed.span for placed in self.issues if placed.span]
        while line <= len(document.lines):
            lines = document.paragraph(line)
            start, end = document.span_of_lines(lines[0], lines[-1])
            cuts = sorted({start, end, *(at for span in spans for at in span if start < at < end)})
            pieces = []
            for piece in pairwise(cuts):
                text = visible(self.passage(piece).rstrip("\r").lstrip("\ufeff"))
                pieces.append((text, any(a <= piece[0] < b for a, b in spans)))
            beside = [placed for placed in self.issues if (placed.line or 1) in lines]
            if beside or document.text[start:end].strip():
                yield {"line": line, "pieces": pieces, "issues": beside}
            line = lines[-1] + 1


def review_of(run: Run, path: Path, document: Document, checks: Sequence[Declaration]) -> Review:
    """The run has one case for each check, in order."""
    reported, errors = [], {}
    for check, result in zip(checks, run.results(), strict=True):
        if result.verdict is Verdict.PASS:
            reported += [(check, issue) for issue in read_issues(result.trials[0].grade.answer)]
        else:
            errors[check.type] = "; ".join(result.reasons)
    replayed = any(result.replayed for result in run.results())
    return Review(path, document, checks, place(document, reported), errors, replayed)
