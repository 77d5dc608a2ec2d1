"""A review as lines, as data, as a patch and as a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import FIELDS, Issue, read_issues
from skill_evals.checks.extract import extract
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, one_line, show
from skill_evals.core.patch import unified_diff
from skill_evals.core.verdicts import Verdict
from skill_evals.documents.conversion import FORMATS
from skill_evals.reports import html
from skill_evals.review.placing import PlacedEdit, PlacedIssue, place
from skill_evals.review.reading import marked_html
from skill_evals.runlog.run import Run, Trial
from skill_evals.skill.declaration import Declaration


@dataclass(frozen=True)
class Review:
    """The result of running document checks on one document.

    `errors` has, by type, the checks that gave no usable reply, and why. `warnings` say what the
    model was not shown.
    """

    path: Path
    document: Document
    checks: Sequence[Declaration]
    issues: Sequence[PlacedIssue]
    errors: Mapping[str, str]
    replayed: bool = False
    warnings: Sequence[str] = ()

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
            place = display_path(self.path)
            if placed.line:
                by_heading = f", {self.document.place_of(placed.line)}"
                place += by_heading if self.document.converted_from else f":{placed.line}"
            details = [show(quote)] if quote else []
            details += filter(None, (issue.description, issue.suggested_action))
            for edit in placed.changes:
                details.append(f"edit: {show(self.passage(edit.span))} -> {show(edit.replacement)}")
            details += (f"source: {each}" for each in issue.citations)
            details += (f"note: {note}" for note in placed.notes)
            label = f"{issue.severity or 'issue'}[{placed.check.type}]"
            yield one_line(f"{place}: {label} {issue.title}")
            yield from (f"  {one_line(detail)}" for detail in details)

    def data(self) -> dict[str, Any]:
        return {
            "document": display_path(self.path),
            "checks": [check.type for check in self.checks],
            "errors": self.errors,
            "warnings": self.warnings,
            "replayed": self.replayed,
            "issues": list(map(self._issue_data, self.issues)),
        }

    @property
    def changes(self) -> list[PlacedEdit]:
        return [change for placed in self.issues for change in placed.changes]

    def patch(self, changes: Sequence[PlacedEdit], name: str) -> str:
        """For `git apply`, where the document has that name. Each line keeps its own ending."""
        text, parts, done = self.document.text, [], 0
        for change in sorted(changes, key=lambda each: each.span):
            parts += [text[done : change.span[0]], change.replacement]
            done = change.span[1]
        return unified_diff(name, text, "".join([*parts, text[done:]]))

    def page(self) -> str:
        values = self.page_values(display_path(self.path))
        return html.render("review.html", ("dom.js", "review.js"), **values)

    def page_values(self, name: str) -> dict[str, Any]:
        is_marked_up = self.path.suffix.lower() in (".md", ".markdown", ".mdx", *FORMATS)
        document = marked_html(self.document, self.issues)
        return {"review": self, "name": name, "document": document, "is_marked_up": is_marked_up}

    def _issue_data(self, placed: PlacedIssue) -> dict[str, Any]:
        texts = ("title", "severity", "description", "long_description", "suggested_action")
        return {
            "check": placed.check.type,
            "line": placed.line,
            "place": placed.line and self.document.place_of(placed.line),
            "quote": self.quote(placed),
            **{key: getattr(placed.issue, key) for key in texts},
            "citations": placed.issue.citations,
            "edits": list(map(self._edit_data, placed.changes)),
            "dropped_edits": [asdict(each.edit) | {"why": each.why} for each in placed.dropped],
            "notes": placed.notes,
        }

    def _edit_data(self, change: PlacedEdit) -> dict[str, str]:
        texts = {"original_text": self.passage(change.span), "replacement_text": change.replacement}
        return texts | {"rationale": change.rationale}


def _issues_in(trial: Trial) -> list[Issue]:
    """A log has the reply, and not the JSON that was found in it."""
    assert trial.reply is not None
    return read_issues(extract(trial.reply.text.removeprefix("\ufeff"), FIELDS).value)


def review_of(
    run: Run, path: Path, document: Document, checks: Sequence[Declaration], warnings: Sequence[str]
) -> Review:
    """The run has one case for each check, in order."""
    reported, errors = [], {}
    for check, result in zip(checks, run.results(), strict=True):
        if result.verdict is Verdict.PASS:
            reported += [(check, issue) for issue in _issues_in(result.trials[0])]
        else:
            errors[check.type] = "; ".join(result.reasons)
    replayed = any(result.replayed for result in run.results())
    return Review(path, document, checks, place(document, reported), errors, replayed, warnings)
