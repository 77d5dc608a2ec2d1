"""Grades a review of a document against the issues that it should find."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from skill_evals.checks.document_review.citations import CitationRules
from skill_evals.checks.document_review.inventory import Inventory
from skill_evals.checks.document_review.issues import FIELDS, Issue, read_issues, remarks
from skill_evals.checks.document_review.measures import (
    ABOUT_THE_INVENTORY,
    DECOY,
    FINDINGS,
    FOUND_WRONGLY,
    MISSED,
    NOTHING_TO_MEASURE,
    value_of,
)
from skill_evals.checks.document_review.scoring import MatchedIssue, Scoring
from skill_evals.checks.guards import says_no
from skill_evals.checks.scan import UnusableReplyError
from skill_evals.core.check import THE_REPLY, Answer, Check, Evidence, Outcome, Question, Status
from skill_evals.core.formatting import count, listed, show
from skill_evals.core.jsontext import dumps

ONLY_WORDS = "it listed no issue, and said"
QUOTES_OTHER_WORDS = "a report counts by its lines, though it quotes other words than the anchor:"
_LISTS_AN_ISSUE = re.compile(r'"issues"\s*:\s*\[\s*\{')
# As "I was unable to find a vague step" and `"notes": "N/A"` are, which look like refusals.
_ALL_CLEAR = re.compile(
    r"(?:not|n't|unable to) (?:find|identify|spot|flag)\b|^(?:no|n/a|\W+)\.?$", re.IGNORECASE
)
_NOT_READ = re.compile(
    r"(?:not|n't|unable to) (?:\w+ )?(?:read|open|access|see|find) "
    r"(?:(?:the|your) (?:text|content|attachment)|(?:the|your|a|any) (?:document|file))\b"
    r"|\bno (?:document|file|text) (?:was|is|has been) (?:provided|given|attached|included)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Criterion:
    """A requirement that the judge checks on each found issue, or on each of its edits."""

    id: str
    criterion: str
    on: str = "issue"
    passage: bool = False
    rationale: bool = False


@dataclass(frozen=True)
class ScoringRules:
    """An inventory's settings: how reports are paired with issues, and what must be met."""

    pairing: str = "shared"
    pair_on_location: bool = False
    thresholds: Mapping[str, float] = field(default_factory=dict)
    criteria: Sequence[Criterion] = ()


@dataclass(frozen=True)
class DocumentReviewCheck(Check):
    """Checks the issues that a review reports against those that are expected.

    With no `inventory`, as in the `review` command, it only checks that the reply can be read.
    """

    inventory: Inventory | None = None
    rules: ScoringRules = field(default_factory=ScoringRules)
    citation_rules: CitationRules | None = None
    fields: frozenset[str] = FIELDS

    @property
    def judged(self) -> bool:
        return bool(self.rules.criteria and self.inventory and self.inventory.expected)

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            issues = read_issues(answer.value)
        except UnusableReplyError as error:
            return [Outcome(THE_REPLY, Status.FAILED, note=str(error))]
        if not issues and _LISTS_AN_ISSUE.search(answer.text):
            return [Outcome(THE_REPLY, Status.FAILED, note="it lists issues, and then lists none")]
        if not issues and (why := _declines(answer)):
            return [Outcome(THE_REPLY, Status.FAILED, note=f"it lists no issue, but {why}")]
        summary = Outcome(FINDINGS, Status.HELD, note=count(len(issues), "report"))
        if self.inventory is None:
            return [summary]
        if not issues and (said := remarks(answer.text, answer.value)):
            summary = replace(summary, note=f"{ONLY_WORDS} {show(' '.join(said), 200)}")
        pairing, on_location = self.rules.pairing, self.rules.pair_on_location
        scoring = Scoring(self.inventory, issues, pairing, on_location, self.citation_rules)
        if quotes := [show(each.issue.quote, 100) for each in scoring.found_by_lines_alone]:
            summary = replace(summary, note=f"{QUOTES_OTHER_WORDS} {listed(quotes)}")
        faults = [_failure(*each) for each in _faults(scoring)]
        limits = list(self._against_thresholds(scoring))
        # Where no threshold has anything to measure, the usual rule stands.
        if {each.status for each in limits} - {Status.EXCUSED} == {Status.HELD}:
            faults = [replace(each, status=Status.EXCUSED) for each in faults]
        judged = list(self._judged(scoring, answer))
        counts = scoring.counts | _judged_counts(self.rules.criteria, judged)
        summary = replace(summary, status=Status.EXCUSED if faults else Status.HELD, metrics=counts)
        return [*limits, *faults, *(outcome for _, outcome in judged), summary]

    def _against_thresholds(self, scoring: Scoring) -> Iterator[Outcome]:
        for metric, least in self.rules.thresholds.items():
            wanted = f"at least {least:g}"
            if (value := value_of(metric, scoring.counts)) is None:
                yield Outcome(metric, Status.EXCUSED, wanted, note=NOTHING_TO_MEASURE)
            else:
                status = Status.HELD if round(value, 9) >= least else Status.FAILED
                yield Outcome(metric, status, wanted, f"{value:.2f}")

    def _judged(self, scoring: Scoring, answer: Answer) -> Iterator[tuple[str, Outcome]]:
        for rule in self.rules.criteria:
            for found in scoring.found:
                for subject in found.edits if rule.on == "edit" else [found.issue]:
                    question = _question(rule, found, asdict(subject), scoring.inventory)
                    yield rule.id, Outcome.of_question(question, answer.rulings.get(question))


def _declines(answer: Answer) -> str | None:
    for remark in remarks(answer.text, answer.value):
        if _NOT_READ.search(remark.replace("\u2019", "'")):
            return "it says that it did not read the document"
        if not _ALL_CLEAR.search(remark) and (why := says_no(remark)):
            return why
    return None


def _failure(name: str, note: str, words: str) -> Outcome:
    faults = (note,) if name in ABOUT_THE_INVENTORY else ()
    return Outcome(name, Status.FAILED, note=note, evidence=Evidence.of_words(words), faults=faults)


def _faults(scoring: Scoring) -> Iterator[tuple[str, str, str]]:
    """Each with its name, its reason, and the passage that it is about."""
    for expected in scoring.missed:
        yield MISSED, str(expected), expected.anchor.text if expected.anchor else ""
    for found in scoring.found:
        # A quote has found the passage, whatever lines came with it.
        tests = (test for test in found.tests if test.fault and test.metric != "anchor_in_range")
        for fault in dict.fromkeys(test.fault for test in tests if found.expected.required):
            yield FOUND_WRONGLY, f"{found.expected}: {fault}", found.issue.quote
    yield from (("cited wrongly", test.fault, "") for test in scoring.citation_tests if test.fault)
    for decoy in scoring.flagged:
        words = decoy.anchor.text
        yield DECOY, f"{show(words, 100)}, which is sound: {decoy.reason}", words
    for issue in scoring.spurious:
        yield "not expected", _described(issue), issue.quote or issue.title


def _described(issue: Issue) -> str:
    line = f" on line {issue.lines[0]}" if issue.lines else ""
    return f"{show(issue.title, 60)}{line}: {show(issue.quote or issue.description, 100)}"


def _question(
    rule: Criterion, found: MatchedIssue, subject: dict[str, Any], inventory: Inventory
) -> Question:
    expected, document, parts = found.expected, inventory.document, [rule.criterion]
    if rule.passage and expected.anchor:
        lines = document.paragraph(expected.anchor.line)
        parts.append(f"The passage: {' '.join(document.lines[lines[0] - 1 : lines[-1]])}")
    if rule.rationale and expected.rationale:
        parts.append(f"Why it is an issue: {expected.rationale}")
    candidate = dumps({k: v for k, v in subject.items() if v or k == "replacement_text"})
    return Question(f"{rule.id} of {expected.id or expected}", candidate, "\n".join(parts))


def _judged_counts(
    criteria: Sequence[Criterion], judged: Sequence[tuple[str, Outcome]]
) -> dict[str, tuple[int, int]]:
    ruled = [(name, each.status) for name, each in judged if each.status is not Status.PENDING]
    return {
        rule.id: (ruled.count((rule.id, Status.HELD)), sum(name == rule.id for name, _ in ruled))
        for rule in criteria
    }
