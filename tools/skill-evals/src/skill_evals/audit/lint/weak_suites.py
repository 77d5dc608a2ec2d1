"""The five classic mistakes. Each leaves a suite that is green and shows nothing."""

import re
from collections.abc import Iterator
from typing import Any

from skill_evals.audit.claims import Claim, ClaimKind
from skill_evals.audit.lint.rule import RuleSet, Severity, in_json
from skill_evals.audit.suite import Suite
from skill_evals.checks.matchers.text import Contains, Mentions, Regex
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import count, fold, listed, show
from skill_evals.skill.contract import Field, same
from skill_evals.suites.readers.fixtures.case import EXPECTED
from skill_evals.suites.readers.fixtures.expected import PROSE_FIELDS

RULES = RuleSet[Suite]()

_WORDS_OF_A_SENTENCE = 7
_SAYS_IT_ANSWERED = re.compile(
    r"(?:has|is|returns?|produces?)_(?:an?_|any_|valid_|non_?empty_)?"
    r"(?:output|response|reply|answer|result|json|content|text)"
    r"|(?:output|response|reply|answer)_(?:present|exists|produced|(?:is_)?no[nt]_?empty)"
    r"|valid_json|responded"
)
# A property of the reply that should always hold, and is no decision about the input.
_INVARIANT = re.compile(
    r"\.|(?:^|_)(?:has|no|not|never|all|contains|includes|uses|offers|proposes|before|first|only"
    r"|present|included|omitted|drafted|offered|proposed|required|correct|safe)(?:_|$)"
)


@RULES.add("single-case", Severity.WARNING)
def _single_case(suite: Suite) -> Iterator[Problem]:
    """A step has only one case that runs, or none.

    Why: A model that always gives that one answer passes.
    Fix: Add a case with another right answer, an unclear one and an injection.
    """
    if len([case for case in suite.all_cases if not case.skip]) == len(suite.cases) == 1:
        yield Problem(suite.cases[0].path / EXPECTED, f"This is the only case of {suite.id}.")
    elif suite.all_cases and all(case.skip for case in suite.all_cases):
        yield Problem(suite.home, f"Every case of {suite.id} is skipped.")


@RULES.add("constant-field", Severity.WARNING)
def _constant_field(suite: Suite) -> Iterator[Problem]:
    """A decision has the same expected value in every case.

    Why: A model that never reads the input gets it right.
    Fix: Add a case in which it must come out differently.
    """
    pinned = _pinned(suite)
    constant = {
        name: shared[0]
        for name, claims in pinned.items()
        if len(claims) > 1
        and (len(claims) == len(suite.cases) or name in _main(suite))
        and (shared := [v for v in claims[0].values if all(_takes(c, v) for c in claims)])
    }
    decisions = [name for name, value in constant.items() if _is_decision(suite, name, value)]
    if any(len(pinned[name]) > 1 for name in pinned.keys() - constant.keys()):
        decisions = [name for name in decisions if not _is_invariant(suite, name, constant[name])]
    if decisions:
        said = listed([f"{name} = {show(constant[name], 40)}" for name in decisions])
        case, claim = next((c, k) for c, k in suite.all_claims() if k.field == decisions[0])
        yield in_json(case.path / EXPECTED, claim.at, f"Every case of {suite.id} accepts {said}.")


def _is_invariant(suite: Suite, name: str, value: Any) -> bool:
    """Whether a field is meant to have the same value in every case."""
    is_main_choice = name in _main(suite) and not isinstance(value, bool)
    if is_main_choice or ("inject" in name and value is False):
        return False
    always = re.compile(rf"`{re.escape(name)}`[^.`]*\b(?:always|never)\b", re.IGNORECASE)
    stated = any(always.search(part.text) for part in suite.prompt_parts)
    offered_both = name not in suite.fields or suite.fields[name].is_decision
    return stated or not offered_both or _INVARIANT.search(name) is not None


def _pinned(suite: Suite) -> dict[str, list[Claim]]:
    """For each field outside lists, the claims that give its value: one a case at most."""
    pinned: dict[str, dict[str, Claim]] = {}
    for case, claim in suite.all_claims():
        in_a_list = any(isinstance(step, int) for step in claim.path)
        if _kind(suite, claim) is ClaimKind.VALUE and not in_a_list:
            pinned.setdefault(claim.field, {})[case.id] = claim
    return {name: list(claims.values()) for name, claims in pinned.items()}


def _takes(claim: Claim, value: Any) -> bool:
    return any(same(value, each) for each in claim.values)


def _main(suite: Suite) -> list[str]:
    """The step's decision: the first field with named choices, or else the first yes-or-no."""
    decisions = [f for f in suite.fields.values() if f.is_decision and "confidence" not in f.name]
    return [field.name for field in sorted(decisions, key=lambda field: field.is_boolean)[:1]]


def _is_decision(suite: Suite, name: str, value: Any) -> bool:
    field = suite.fields.get(name, Field(name))
    if field.is_decision or isinstance(value, bool):
        return True
    # Where the prompt lists no choices: a label, unless it is simply copied from each input.
    is_label = isinstance(value, str) and re.fullmatch(r"[^\W\d]+(?:-[^\W\d]+)*", value)
    return bool(is_label) and not all(value in case.input.user_prompt for case in suite.cases)


@RULES.add("exact-prose", Severity.WARNING)
def _exact_prose(suite: Suite) -> Iterator[Problem]:
    """Free text is pinned word for word.

    Why: A right answer in other words fails, and people learn to ignore red runs.
    Fix: List the field under prose_fields in grading-schema.json, or check a few words of it
    with $mentions.
    """
    found: dict[str, list[tuple[Case, Claim, str]]] = {}
    for case, claim in suite.all_claims():
        for text in _pinned_texts(claim):
            if _is_free_text(text, claim, case):
                name = re.sub(r"\[\d+\]", "[]", claim.field)
                found.setdefault(name, []).append((case, claim, text))
    for name, places in found.items():
        case, claim, text = places[0]
        cases = count(len({each.id for each, _, _ in places}), "case")
        message = f"{name} is compared word for word in {cases}, here with {show(text, 70)}."
        yield in_json(case.path / EXPECTED, claim.at, message)


def _pinned_texts(claim: Claim) -> list[str]:
    match claim.matcher:
        case Contains(phrases) | Mentions(phrases):
            return list(phrases)
        case Regex(pattern) if not re.search(r"[|*+]", pattern):
            return [pattern.strip("^$").replace("\\", "")]
    return [value for value in claim.values if isinstance(value, str)]


def _is_free_text(text: str, claim: Claim, case: Case) -> bool:
    """A sentence that the model would have to compose, not copy from its prompt."""
    tokens = text.split()
    plain = [token for token in tokens if token.strip(".,;:!?()").replace("'", "").isalpha()]
    whole_field = claim.kind is ClaimKind.VALUE
    like_prose = not PROSE_FIELDS.isdisjoint(claim.path) or text.endswith((".", "!", "?"))
    enough = 4 if whole_field and like_prose else _WORDS_OF_A_SENTENCE
    if len(plain) < max(enough, 0.7 * len(tokens)):
        return False
    prompt = fold(case.prompt.text)
    runs = [fold(" ".join(tokens[at : at + 3])).strip(".") for at in range(len(tokens) - 2)]
    return sum(run in prompt for run in runs) < len(runs) / 2


@RULES.add("format-only", Severity.ERROR, habit=True)
def _format_only(suite: Suite) -> Iterator[Problem]:
    """A case checks only that something came back.

    Why: A wrong answer of the right shape passes.
    Fix: Expect the value that makes the answer right.
    """
    for case in suite.cases:
        if _checks_only_format(suite, case):
            keys = suite.keys_of(case)
            yield Problem(case.path / EXPECTED, f"Any answer at all meets {keys}.")


def _checks_only_format(suite: Suite, case: Case) -> bool:
    kinds = {_kind(suite, claim) for claim in suite.claims[case.id]}
    return kinds - {ClaimKind.LIMIT} == {ClaimKind.PRESENCE}


def _kind(suite: Suite, claim: Claim) -> ClaimKind:
    """The claim's kind. A field like `has_output: true` only checks that there is an answer."""
    subject = claim.field.removeprefix("has_")
    names_a_field = subject != claim.field and subject in suite.fields.keys() - {claim.field}
    unasked = claim.field not in suite.fields
    if _SAYS_IT_ANSWERED.fullmatch(claim.field) or (names_a_field and unasked):
        return ClaimKind.PRESENCE if claim.values == (True,) else claim.kind
    return suite.kind(claim)


@RULES.add("decision-unchecked", Severity.WARNING)
def _decision_unchecked(suite: Suite) -> Iterator[Problem]:
    """The output spec asks for a decision that no case pins.

    Why: The model can decide wrongly every time and still pass.
    Fix: Add the field to each expected.json, with $one_of where several answers are right.
    """
    if all(_checks_only_format(suite, case) for case in suite.cases):
        return
    telling = (ClaimKind.VALUE, ClaimKind.CONTENT, ClaimKind.NEGATION)
    checked = {c.path[0] for _, c in suite.all_claims() if _kind(suite, c) in telling}
    named = [
        field
        for field in suite.fields.values()
        if field.is_decision and "confidence" not in field.name
        if not field.is_boolean or "inject" in field.name or field.name in _main(suite)
    ]
    if not any(field.is_decision for field in suite.fields.values()):
        named = [field for field in suite.fields.values() if field.choices][:1]
    for field in named:
        if field.name not in checked | suite.step.rules.assertions.keys():
            choices = " | ".join(show(choice, 30) for choice in field.choices)
            subject = f"{field.name} ({choices})" if choices else field.name
            message = f"No case of {suite.id} says what {subject} must be."
            yield suite.in_prompt(field.name, message)
