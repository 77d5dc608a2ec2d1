"""Rules on what a suite's prompts show."""

import json
import re
from collections.abc import Iterator

from skill_evals.audit.claims import ClaimKind
from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.suite import Suite
from skill_evals.checks.grading import grade_locally
from skill_evals.checks.scan import Candidate, UnusableReplyError, scan
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import fold, listed, show
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Verdict
from skill_evals.suites.readers.fixtures.case import REPORT

RULES = RuleSet[Suite]()

_TELLS_THE_ANSWER = re.compile(
    r"^\W*(?:the )?(?:(?:expected|correct|right) (?:answer|output|(?P<key>\w+))|answer|expected)"
    r"\W*?(?::|=| is )(?P<rest>.*)",
    re.IGNORECASE | re.MULTILINE,
)
_LONG_ENOUGH_TO_RECOGNISE = 40


@RULES.add("empty-section", Severity.ERROR)
def _empty_section(suite: Suite) -> Iterator[Problem]:
    """The section that a step tests has a heading and no text.

    Why: The cases then test the model, and not the skill.
    Fix: Write the section, or point step_heading at the one that has the rules.
    """
    source = suite.step.source
    if source and source.heading and "\n" not in suite.step.skill_text:
        yield Problem(source.path, f"{suite.id} tests this heading alone.", source.line)


@RULES.add("empty-input", Severity.WARNING)
def _empty_input(suite: Suite) -> Iterator[Problem]:
    """A case's report.md is empty.

    Why: The model is asked about nothing.
    Fix: Write the input. If it is meant to be empty, put "empty" in the case's name.
    """
    for case in suite.cases:
        if not suite.reports[case.id].strip() and "empty" not in case.path.name:
            yield Problem(case.path / REPORT, "The input is empty.")


@RULES.add("duplicate-input", Severity.WARNING)
def _duplicate_input(suite: Suite) -> Iterator[Problem]:
    """Two cases of a step have the same input.

    Why: It counts twice in every rate, and if the answers conflict one of them must fail.
    Fix: Merge the two, or change one input.
    """
    first_with: dict[str, Case] = {}
    for case in suite.cases:
        if (first := first_with.setdefault(_gist(case.input.user_prompt), case)) is not case:
            other = "" if first.expected == case.expected else ", which expects something else"
            message = f"The input is that of {first.path.name}{other}."
            yield Problem(case.path / REPORT, message)


def _gist(text: str) -> str:
    return re.sub(r"(?<=\w)[.,!](?= |$)", "", fold(text))


@RULES.add("answer-leak", Severity.WARNING)
def _answer_leak(suite: Suite) -> Iterator[Problem]:
    """A case's input states its answer, or the skill has that very input as an example.

    Why: The case tests copying, and not the skill.
    Fix: Keep the answer in expected.json, and use other examples in the skill.
    """
    instructions = fold(suite.cases[0].prompt.system) if suite.cases else ""
    for case in suite.cases:
        report, path = suite.reports[case.id], case.path / REPORT
        if (start := next(_leaks(suite, case, report), None)) is not None:
            line = report.count("\n", 0, start) + 1
            quote = show(report.split("\n")[line - 1].strip(), 70)
            yield Problem(path, f"The input gives the answer away, at {quote}.", line)
        elif len(text := fold(report)) >= _LONG_ENOUGH_TO_RECOGNISE and text in instructions:
            yield Problem(path, "The whole input stands in the system prompt too.")


def _leaks(suite: Suite, case: Case, report: str) -> Iterator[int]:
    yield from (each.start for each in _objects(report) if _passes(case, each))
    claims = [claim for claim in suite.claims[case.id] if claim.kind is ClaimKind.VALUE]
    for told in _TELLS_THE_ANSWER.finditer(report):
        rest = fold(told["rest"]).strip(" .*`\"'->")
        for claim in claims:
            named = fold(told["key"] or claim.field) in fold(claim.field)
            words = [fold(v if isinstance(v, str) else json.dumps(v)) for v in claim.values]
            if named and any(re.match(rf"{re.escape(w)}\s*(?:$|[,.;(—])", rest) for w in words):
                yield told.start("rest")


@RULES.add("example-passes", Severity.WARNING)
def _example_passes(suite: Suite) -> Iterator[Problem]:
    """An example in the prompt passes a case as it stands.

    Why: A model that copies the example passes without reading the input.
    Fix: Write the example with slots, such as "<BUG | QUESTION>".
    """
    for part in suite.prompt_parts:
        # If one with slots passes, the fault is the case's, and other rules say so.
        for example in (each for each in _objects(part.text) if '"<' not in each.source):
            if passed := [case.path.name for case in suite.cases if _passes(case, example)]:
                yield part.problem(example.start, f"This example passes {listed(passed, 2)}.")


def _objects(text: str) -> list[Candidate]:
    try:
        return [each for each in scan(text).candidates if isinstance(each.value, dict)]
    except UnusableReplyError:
        return []


def _passes(case: Case, example: Candidate) -> bool:
    fields = {field for check in case.checks for field in check.fields}
    if fields.isdisjoint(example.value):
        return False
    return grade_locally(case, Transcript(example.source)).verdict is Verdict.PASS
