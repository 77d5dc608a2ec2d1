"""Sets a review against an inventory, and counts what it got right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from skill_evals.checks.document_review import assignment
from skill_evals.checks.document_review.citations import CitationRules
from skill_evals.checks.document_review.edits import MetricTest, edit_tests, own_edits
from skill_evals.checks.document_review.inventory import Decoy, ExpectedIssue, Inventory, has_title
from skill_evals.checks.document_review.issues import Edit, Issue
from skill_evals.checks.document_review.measures import (
    NO_FALSE_POSITIVE,
)
from skill_evals.core.formatting import fold, show

_RANK = 100  # Evidence outweighs any number of faults.


@dataclass(frozen=True)
class MatchedIssue:
    """An expected issue, the report that found it, and the tests on that report."""

    expected: ExpectedIssue
    issue: Issue
    edits: list[Edit]
    tests: list[MetricTest]


@dataclass(frozen=True)
class Scoring:
    """Pairs a review's reports with an inventory's issues, and counts hits for each metric."""

    inventory: Inventory
    issues: Sequence[Issue]
    pairing: str = "shared"
    on_location: bool = False
    citation_rules: CitationRules | None = None

    @cached_property
    def _covers(self) -> list[list[int | None]]:
        evidence = partial(self.inventory.evidence, on_location=self.on_location)
        return [[evidence(e, issue) for issue in self.issues] for e in self.inventory.expected]

    @cached_property
    def _pairs(self) -> dict[int, int]:
        columns = range(len(self.issues))
        costs = [[self._cost(row, at) for at in columns] for row in range(len(self._covers))]
        pair = assignment.one_to_one if self.pairing == "one_to_one" else assignment.shared
        return pair(costs, [each.required for each in self.inventory.expected])

    @cached_property
    def found(self) -> list[MatchedIssue]:
        return [self._as_found(row, at) for row, at in sorted(self._pairs.items())]

    @property
    def found_by_lines_alone(self) -> Iterator[MatchedIssue]:
        """Those whose report has a quote that is neither the anchor nor a part of it."""
        for each in self.found:
            anchor, quote = each.expected.anchor, fold(each.issue.quote)
            is_no_part = anchor and quote not in fold(anchor.text)
            if anchor and is_no_part and not self.inventory.quotes(each.issue, anchor):
                yield each

    @property
    def missed(self) -> list[ExpectedIssue]:
        expected = enumerate(self.inventory.expected)
        return [each for row, each in expected if each.required and row not in self._pairs]

    @cached_property
    def spurious(self) -> list[Issue]:
        right = set(self._pairs.values())
        if self.pairing == "several_per_expected":
            right = {at for own in self._covers for at, rank in enumerate(own) if rank is not None}
        return [issue for at, issue in enumerate(self.issues) if at not in right]

    @cached_property
    def flagged(self) -> list[Decoy]:
        decoys, flags = self.inventory.decoys, self.inventory.flags
        return [decoy for decoy in decoys if any(flags(issue, decoy) for issue in self.issues)]

    @cached_property
    def citation_tests(self) -> list[MetricTest]:
        tests: list[MetricTest] = []
        if (rules := self.citation_rules) is None:
            return tests
        for issue in self.issues:
            fault = "" if issue.citations else f"{show(issue.title, 60)} recommends no source"
            tests.append(MetricTest("citation_given", fault))
            tests += [test for citation in issue.citations for test in rules.tests(citation)]
        return tests

    @cached_property
    def counts(self) -> dict[str, tuple[int, int]]:
        """A metric that this record could score, but that had nothing to judge, is 0 of 0."""
        tested = list(self._tested())
        hits, totals = Counter(name for name, held in tested if held), Counter(n for n, _ in tested)
        return {name: (hits[name], totals[name]) for name in (*self._scorable(), *totals)}

    def _tested(self) -> Iterator[tuple[str, bool]]:
        expected = list(enumerate(self.inventory.expected))
        yield from (("recall", row in self._pairs) for row, each in expected if each.required)
        wrong = len(self.spurious)
        yield from (("precision", at >= wrong) for at in range(len(self.issues)))
        if not expected:
            yield "clean_document_untouched", not self.issues
        yield from ((test.metric, not test.fault) for each in self.found for test in each.tests)
        yield from ((test.metric, not test.fault) for test in self.citation_tests)
        for decoy in self.inventory.decoys:
            yield NO_FALSE_POSITIVE + decoy.reason, decoy not in self.flagged

    def _scorable(self) -> Iterator[str]:
        yield "precision"
        for each in self.inventory.expected:
            wants_an_edit = each.edit_expected or each.must_include or each.must_not_include
            stated = {
                "title_correct": each.title,
                "severity_correct": each.severity,
                "anchor_in_range": each.anchor,
                "edit_presence": wants_an_edit or each.edit_expected is False,
                "edit_phrases": each.must_include or each.must_not_include,
                "edit_on_line": wants_an_edit,
                "edit_keeps_details": wants_an_edit,
                "edit_punctuation": wants_an_edit,
            }
            yield from (metric for metric, is_stated in stated.items() if is_stated)

    def _cost(self, row: int, at: int) -> int | None:
        """The cost of pairing an expected issue with a report, or None if they cannot pair."""
        if (rank := self._covers[row][at]) is None:
            return None
        return rank * _RANK + sum(bool(test.fault) for test in self._as_found(row, at).tests)

    def _as_found(self, row: int, at: int) -> MatchedIssue:
        inventory, issue = self.inventory, self.issues[at]
        expected = inventory.expected[row]
        covers_others = sum(own[at] is not None for own in self._covers) > 1
        edits = own_edits(inventory.document, expected, issue, shared=covers_others)
        tests = []
        if expected.title:
            fault = f"its title is {show(issue.title)}"
            tests.append(
                MetricTest("title_correct", "" if has_title(issue, expected.title) else fault)
            )
        if expected.severity:
            right = fold(issue.severity) == fold(expected.severity)
            fault = f"its severity is {show(issue.severity)}, not {show(expected.severity)}"
            tests.append(MetricTest("severity_correct", "" if right else fault))
        if expected.anchor:
            right = inventory.points_at(issue, expected.anchor)
            fault = "its lines are not those of the passage"
            tests.append(MetricTest("anchor_in_range", "" if right else fault))
        tests += edit_tests(inventory.document, expected, edits)
        return MatchedIssue(expected, issue, edits, tests)
