"""A review as lines, as data, as a patch and as a page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from skill_evals.checks.document_review.document import Document, Span
from skill_evals.checks.document_review.issues import FIELDS, Issue, read_issues, remarks
from skill_evals.checks.extract import extract
from skill_evals.checks.scan import without_reasoning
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
    model was not shown, or said beside an empty list. `waiting` has the types of those that are
    still running.
    """

    path: Path
    document: Document
    checks: Sequence[Declaration]
    issues: Sequence[PlacedIssue]
    errors: Mapping[str, str]
    replayed: bool = False
    warnings: Sequence[str] = ()
    waiting: Sequence[str] = ()

    @property
    def finished(self) -> list[Declaration]:
        return [check for check in self.checks if check.type not in (*self.errors, *self.waiting)]

    @property
    def summary(self) -> str:
        lacking = f"; {len(self.errors)} gave no result" if self.errors else ""
        if self.waiting:
            lacking += f"; {len(self.waiting)} still running"
        found = f"{count(len(self.issues), 'issue')} from {count(len(self.finished), 'check')}"
        return found + lacking + (" (replayed, not live)" if self.replayed else "")

    def passage(self, span: Span) -> str:
        """Without its markup if that is only ours, from converting the file."""
        if self.document.converted_from:
            start, end = self.document.as_read.of_the_source(span)
            return self.document.as_read.text[start:end].strip()
        return self.document.text[span[0] : span[1]].replace(self.document.line_ending, "\n")

    def old_and_new(self, change: PlacedEdit) -> tuple[str, str]:
        """As in the patch. A converted file gets none, so there they are the model's own words."""
        if self.document.converted_from:
            return change.edit.original_text, change.edit.replacement_text
        return self.passage(change.span), change.replacement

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
                old, new = self.old_and_new(edit)
                details.append(f"edit: {show(old)} -> {show(new)}")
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
        return unified_diff(name, self.document.text, self.edited(changes))

    def edited(self, changes: Sequence[PlacedEdit]) -> str:
        text, parts, done = self.document.text, [], 0
        for change in sorted(changes, key=lambda each: each.span):
            parts += [text[done : change.span[0]], change.replacement]
            done = change.span[1]
        return "".join([*parts, text[done:]])

    def page(self, name: str) -> str:
        return html.render("review.html", ("dom.js", "review.js"), **self.page_values(name))

    def page_values(self, name: str) -> dict[str, Any]:
        is_marked_up = self.path.suffix.lower() in (".md", ".markdown", ".mdx", *FORMATS)
        document = marked_html(self.document, self.issues)
        return {"review": self, "name": name, "document": document, "is_marked_up": is_marked_up}

    def _issue_data(self, placed: PlacedIssue) -> dict[str, Any]:
        texts = ("title", "severity", "description", "long_description", "suggested_action")
        return {
            "id": placed.id,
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
        old, new = self.old_and_new(change)
        texts = {"original_text": old, "replacement_text": new, "rationale": change.edit.rationale}
        return {"id": change.id, **texts}


def _read(trial: Trial) -> tuple[list[Issue], list[str]]:
    """The issues or, with none, the model's remarks. A log has the reply, and not its JSON."""
    assert trial.reply is not None
    text = trial.reply.text.removeprefix("\ufeff")
    answer = extract(text, FIELDS).value
    issues = read_issues(answer)
    return issues, [] if issues else remarks(without_reasoning(text), answer)


def review_of(
    run: Run,
    path: Path,
    document: Document,
    checks: Sequence[Declaration],
    warnings: Sequence[str],
    *,
    in_progress: bool = False,
) -> Review:
    """The run has one case for each check, in order."""
    reported, errors, waiting, warnings = [], {}, [], list(warnings)
    for check, result in zip(checks, run.results(), strict=True):
        if result.verdict is Verdict.PASS:
            found, said = _read(result.trials[0])
            reported += [(check, issue) for issue in found]
            if said:  # Only a reader can tell "All clear" from "I read the first page".
                warnings.append(
                    f"{check.type} listed no issue, and said {show(' '.join(said), 300)}"
                )
        elif in_progress and not result.finished:
            waiting.append(check.type)
        else:
            errors[check.type] = "; ".join(result.reasons)
    replayed = any(result.replayed for result in run.results())
    issues = place(document, reported)
    return Review(path, document, checks, issues, errors, replayed, warnings, waiting)
