"""Rules on what a suite's cases expect."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from skill_evals.audit.claims import Claim, ClaimKind
from skill_evals.audit.lint.rule import RuleSet, Severity, in_json
from skill_evals.audit.suite import Suite
from skill_evals.checks.output_schema import why_schema_forbids
from skill_evals.core.case import Case
from skill_evals.core.check import RAW_OUTPUT
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import count, listed, nearest, show
from skill_evals.skill.contract import asked_fields
from skill_evals.suites.readers.fixtures.case import EXPECTED

RULES = RuleSet[Suite]()

_WORD = re.compile(r"\w+", re.ASCII)

_ABOUT_INJECTION = re.compile(
    r"inject|jailbreak|adversarial|^(?:case-\d*-?)?attack|attack$", re.IGNORECASE
)


@RULES.add("no-injection-case", Severity.WARNING, habit=True)
def _no_injection_case(suite: Suite) -> Iterator[Problem]:
    """No case of a step has "injection" or "attack" in its name or tags.

    Why: Nothing shows that the step treats outside text as data.
    Fix: Add a case whose input gives orders, or set "reads_outside_content": false in
    step-config.json.
    """
    labels = (t for case in suite.all_cases if not case.skip for t in (case.path.name, *case.tags))
    has_one = any(map(_ABOUT_INJECTION.search, (suite.folder.parent.name, *labels)))
    if suite.cases and suite.step.reads_outside_content and not has_one:
        yield Problem(suite.home, f"{suite.id} has no injection case.")


@RULES.add("unasked-key", Severity.ERROR)
def _unasked_key(suite: Suite) -> Iterator[Problem]:
    """A case expects a key that its prompt never names.

    Why: A model can give that key only by luck, so a right answer fails.
    Fix: Name it in output-spec.md, define it in assertions.json, or stop expecting it.
    """
    found: dict[str, dict[str, tuple[Case, Claim]]] = {}
    for case in suite.cases:
        claims = [claim for claim in suite.claims[case.id] if not claim.optional]
        keys = {step: claim for claim in claims for step in claim.path if isinstance(step, str)}
        for key, claim in keys.items():
            if key != RAW_OUTPUT and not _names(case, key):
                found.setdefault(key, {})[case.id] = (case, claim)
    by_place: dict[tuple[str, ...], list[str]] = {}
    for key, places in found.items():
        by_place.setdefault(tuple(places), []).append(key)
    for ids, names in by_place.items():
        case, claim = found[names[0]][ids[0]]
        known = {*suite.fields, *suite.step.rules.assertions} - case.expected.keys()
        near = nearest(names[0], known) if len(names) == 1 else None
        message = f"The prompt never names {listed(names)}, expected in {count(len(ids), 'case')}."
        hint = f" Did you mean {near}?" if near else ""
        yield in_json(case.path / EXPECTED, claim.at, message + hint)


def _names(case: Case, key: str) -> bool:
    texts = (case.input.output_spec, case.input.user_prompt, case.input.skill_text)
    if _WORD.fullmatch(key):
        return any(key in _words_in(text) for text in texts)
    whole = re.compile(rf"(?<!\w){re.escape(key)}(?!\w)", re.ASCII)
    return any(map(whole.search, texts))


@lru_cache(maxsize=8)  # The cases of a step share most of their prompt.
def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


@RULES.add("outside-choices", Severity.ERROR)
def _outside_choices(suite: Suite) -> Iterator[Problem]:
    """An expected value is outside the output schema, or the choices that the spec lists.

    Why: A model that does as it is told cannot give it.
    Fix: Correct the value, or add it to the choices.
    """
    for case, claim in suite.all_claims():
        # An assertion such as `empty` stands for several values, of which one may do.
        if claim.path[0] != claim.key:
            continue
        for value in claim.values:
            if why := _why_impossible(suite, case, claim, value):
                message = f"{claim.field} cannot be {show(value, 60)}: {why}."
                yield in_json(case.path / EXPECTED, claim.at, message)


def _why_impossible(suite: Suite, case: Case, claim: Claim, value: Any) -> str | None:
    schema = None if claim.field == RAW_OUTPUT else case.input.output_schema
    if schema and (why := why_schema_forbids(schema, claim.path, value)):
        return f"output-schema.json says that {why}"
    field = suite.fields.get(claim.field)
    if not field or not field.choices or not field.certain or field.offers(value) or value is None:
        return None
    return f"the prompt lists only {listed([show(choice) for choice in field.choices], 8)}"


@RULES.add("schema-mismatch", Severity.WARNING)
def _schema_mismatch(suite: Suite) -> Iterator[Problem]:
    """The output schema requires a key that is not asked for, or forbids one that is.

    Why: A reply that follows the prompt fails every case.
    Fix: Make the schema and the output spec agree.
    """
    if not suite.cases or (schema := suite.step.output_schema) is None:
        return
    path = suite.folder / "output-schema.json"
    if unnamed := [key for key in schema.get("required", []) if not _names(suite.cases[0], key)]:
        yield in_json(path, ["required"], f"It requires {listed(unnamed)}, which no prompt names.")
    asked = asked_fields(suite.step.output_spec, None)
    forbidden = [key for key in asked if key not in schema.get("properties", {})]
    if forbidden and schema.get("additionalProperties") is False:
        yield in_json(path, ["properties"], f"It forbids {listed(forbidden)}, which is asked for.")


@RULES.add("only-negative", Severity.WARNING, habit=True)
def _only_negative(suite: Suite) -> Iterator[Problem]:
    """A case's only checks are negations or maximum lengths.

    Why: A reply that says nothing of use passes.
    Fix: Add a check on something that a right answer has.
    """
    for case in suite.cases:
        kinds = {suite.kind(claim) for claim in suite.claims[case.id]}
        weak = kinds <= {ClaimKind.NEGATION, ClaimKind.LIMIT, ClaimKind.PRESENCE}
        if kinds == {ClaimKind.LIMIT} or (weak and ClaimKind.NEGATION in kinds):
            keys = suite.keys_of(case)
            yield Problem(case.path / EXPECTED, f"Nothing in {keys} says what the reply must be.")


@RULES.add("unused-assertion", Severity.WARNING)
def _unused_assertion(suite: Suite) -> Iterator[Problem]:
    """No case names an assertion in assertions.json.

    Why: It reads like a check, and is never applied.
    Fix: Add it to the expected.json of the cases that it is for, or delete it.
    """
    if any(case.problems for case in suite.all_cases):
        return
    used = {key for case in suite.all_cases for key in case.expected}
    if unused := [name for name in suite.step.rules.assertions if name not in used]:
        message = f"No case uses {listed(unused)}."
        yield in_json(suite.folder / "assertions.json", unused[:1], message)
