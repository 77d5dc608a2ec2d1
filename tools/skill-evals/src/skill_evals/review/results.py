"""A review as lines, as data, as a patch and as a page."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import read_issues
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line, show, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.reports import html
from skill_evals.review.placing import Remark, place
from skill_evals.runlog.run import Run
from skill_evals.skill.declaration import Declaration


@dataclass(frozen=True)
class Review:
    """`errors` has, by type, the checks that gave no usable reply, and why."""

    path: Path
    document: Document
    checks: Sequence[Declaration]
    remarks: Sequence[Remark]
    errors: Mapping[str, str]
    replayed: bool = False

    @property
    def summary(self) -> str:
        lacking = f"; {len(self.errors)} gave no result" if self.errors else ""
        found = f"{count(len(self.remarks), 'issue')} from {count(len(self.checks), 'check')}"
        return found + lacking + " (replayed, not live)" * self.replayed

    def passage(self, span: Span) -> str:
        return self.document.text[span[0] : span[1]].replace("\r\n", "\n")

    def lines(self) -> Iterator[str]:
        for remark in self.remarks:
            issue, place = remark.issue, f"{display_path(self.path)}:{remark.line or 1}"
            details = [show(self.passage(remark.span))] if remark.span else []
            details += filter(None, (issue.description, issue.suggested_action))
            details += (
                f"edit: {show(self.passage(c.span))} -> {show(c.replacement)}"
                for c in remark.changes
            )
            details += (f"note: {note}" for note in remark.notes)
            yield one_line(
                f"{place}: {issue.severity or 'issue'}[{remark.check.type}] {issue.title}"
            )
            yield from (f"  {one_line(detail)}" for detail in details)

    def data(self) -> dict[str, Any]:
        return {
            "document": display_path(self.path),
            "checks": [check.type for check in self.checks],
            "errors": self.errors,
            "replayed": self.replayed,
            "issues": list(map(self._issue_data, self.remarks)),
        }

    def patch(self) -> str:
        """For `git apply`, from the working directory. Each line keeps its own ending."""
        edited = self.document.text
        changes = (change for remark in self.remarks for change in remark.changes)
        for change in sorted(changes, key=lambda each: each.span, reverse=True):
            edited = edited[: change.span[0]] + change.replacement + edited[change.span[1] :]
        path = self.path.resolve()
        name = display_path(path) if path.is_relative_to(Path.cwd()) else path.name
        before, after = (
            re.findall(r"[^\n]*\n|[^\n]+", text) for text in (self.document.text, edited)
        )
        lines = difflib.unified_diff(before, after, f"a/{name}\t", f"b/{name}\t")
        return "".join(
            x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines
        )

    def page(self) -> str:
        return html.render(
            "review.html", review=self, name=display_path(self.path), blocks=list(self._blocks())
        )

    def _issue_data(self, remark: Remark) -> dict[str, Any]:
        texts = ("title", "severity", "description", "long_description", "suggested_action")
        return {
            "check": remark.check.type,
            "line": remark.line,
            "quote": remark.span and self.passage(remark.span),
            **{key: getattr(remark.issue, key) for key in texts},
            "edits": [
                {
                    "original_text": self.passage(c.span),
                    "replacement_text": c.replacement,
                    "rationale": c.rationale,
                }
                for c in remark.changes
            ],
            "notes": remark.notes,
        }

    def _blocks(self) -> Iterator[dict[str, Any]]:
        """Each paragraph as pieces of text, marked or not, with the remarks beside it."""
        document, line = self.document, 1
        spans = [remark.span for remark in self.remarks if remark.span]
        while line <= len(document.lines):
            lines = document.paragraph(line)
            start, end = document.span_of_lines(lines[0], lines[-1])
            cuts = sorted({start, end, *(at for span in spans for at in span if start < at < end)})
            pieces = [
                (
                    visible(self.passage(piece).rstrip("\r").lstrip("\ufeff")),
                    any(a <= piece[0] < b for a, b in spans),
                )
                for piece in pairwise(cuts)
            ]
            beside = [remark for remark in self.remarks if (remark.line or 1) in lines]
            if beside or document.text[start:end].strip():
                yield {"line": line, "pieces": pieces, "remarks": beside}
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
