"""A review as lines, as data, as a patch and as a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import read_issues
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line, show
from skill_evals.core.patch import unified_diff
from skill_evals.core.verdicts import Verdict
from skill_evals.reports import html
from skill_evals.review.placing import PlacedEdit, PlacedIssue, place
from skill_evals.review.reading import marked_html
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
    def finished(self) -> list[Declaration]:
        return [check for check in self.checks if check.type not in self.errors]

    @property
    def summary(self) -> str:
        lacking = f"; {len(self.errors)} gave no result" if self.errors else ""
        found = f"{count(len(self.issues), 'issue')} from {count(len(self.finished), 'check')}"
        return found + lacking + (" (replayed, not live)" if self.replayed else "")

    def passage(self, span: Span) -> str:
        return self.document.text[span[0] : span[1]].replace(self.document.line_ending, "\n")

    def quote(self, placed: PlacedIssue) -> str | None:
        """The document's words or, where those were not found, the model's."""
        return self.passage(placed.span) if placed.span else placed.issue.quote or None

    def lines(self) -> Iterator[str]:
        unplaced = next((placed for placed in self.issues if placed.line is None), None)
        for placed in self.issues:
            if placed is unplaced:
                yield "With no sure place:"
            issue, quote = placed.issue, self.quote(placed)
            place = display_path(self.path) + (f":{placed.line}" if placed.line else "")
            details = [show(quote)] if quote else []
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
        text, parts, done = self.document.text, [], 0
        changes = (change for placed in self.issues for change in placed.changes)
        for change in sorted(changes, key=lambda each: each.span):
            parts += [text[done : change.span[0]], change.replacement]
            done = change.span[1]
        path = self.path.resolve()
        name = display_path(path) if path.is_relative_to(Path.cwd()) else path.name
        return unified_diff(name, text, "".join([*parts, text[done:]]))

    def page(self) -> str:
        return html.render(
            "review.html",
            ("dom.js", "review.js"),
            review=self,
            name=display_path(self.path),
            document=marked_html(self.document, self.issues),
            is_markdown=self.path.suffix.lower() in (".md", ".markdown", ".mdx"),
        )

    def _issue_data(self, placed: PlacedIssue) -> dict[str, Any]:
        texts = ("title", "severity", "description", "long_description", "suggested_action")
        return {
            "check": placed.check.type,
            "line": placed.line,
            "quote": self.quote(placed),
            **{key: getattr(placed.issue, key) for key in texts},
            "edits": list(map(self._edit_data, placed.changes)),
            "dropped_edits": [asdict(each.edit) | {"why": each.why} for each in placed.dropped],
            "notes": placed.notes,
        }

    def _edit_data(self, change: PlacedEdit) -> dict[str, str]:
        texts = {"original_text": self.passage(change.span), "replacement_text": change.replacement}
        return texts | {"rationale": change.rationale}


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
