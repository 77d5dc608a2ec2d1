"""Turns `expected.json` into checks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from skill_evals.checks import logic, patterns, prose, values, words
from skill_evals.checks.fields import FieldCheck, MentionCheck, NoOtherKeys
from skill_evals.checks.matcher import Matcher
from skill_evals.checks.pairing import Paired
from skill_evals.core.check import RAW_OUTPUT, Check
from skill_evals.core.errors import Problem
from skill_evals.core.files import JsonFile
from skill_evals.core.jsontext import KeyPath, objects
from skill_evals.core.text import digest, show
from skill_evals.core.validation import violations
from skill_evals.suites.assertions import Assertion, assertion_check

MENTION_PREFIX = "mention_"
PROSE_FIELDS = frozenset({
    "rationale", "reason", "reasons", "drop_reason", "blockers",
    "notes", "summary", "explanation", "details", "description",
})  # fmt: skip


def is_matcher(value: Any) -> bool:
    return isinstance(value, dict) and any(key.startswith("$") for key in value)


def read_expected(file: JsonFile) -> dict[str, Any]:
    return {key: value for key, value in file.value.items() if key != "$schema"}


@dataclass(frozen=True)
class GradingRules:
    """What a step says about how its cases' keys are graded."""

    assertions: dict[str, Assertion] = field(default_factory=dict)
    prose_fields: frozenset[str] = PROSE_FIELDS
    exact_fields: frozenset[str] = frozenset()
    verbatim: bool = False

    def checks(self, expected: dict[str, Any]) -> tuple[Check, ...]:
        checks = [self._check(key, value) for key, value in expected.items()]
        only_fields = all(self.is_field(key, value) for key, value in expected.items())
        if self.verbatim and only_fields and RAW_OUTPUT not in expected:
            checks.append(NoOtherKeys(frozenset(expected)))
        return tuple(checks)

    def sha256(self, expected: dict[str, Any], output_schema: Any) -> str:
        """A hash of all that decides this case's grade, and of nothing that only others use."""
        keys = {key for _, part in objects(expected) for key in part}
        used = {
            name: {key: value for key, value in assertion.items() if key != "description"}
            for name, assertion in self.assertions.items()
            if name in expected
        }
        kinds = [sorted(keys & self.prose_fields), sorted(keys & self.exact_fields)]
        return digest([expected, used, kinds, self.verbatim, output_schema])

    def is_field(self, key: str, value: Any) -> bool:
        return key not in self.assertions and not self.is_mention(key, value)

    def is_mention(self, key: str, value: Any) -> bool:
        reserved = key in self.assertions or key in self.exact_fields or is_matcher(value)
        return key.startswith(MENTION_PREFIX) and not reserved

    def is_prose(self, key: str, inherited: bool = False) -> bool:
        named = inherited or key in self.prose_fields
        return named and key not in self.exact_fields and not self.verbatim

    def _check(self, key: str, value: Any) -> Check:
        if key in self.assertions:
            return assertion_check(key, self.assertions[key], value)
        if not self.is_mention(key, value):
            return FieldCheck(key, (key,), self.matcher(value, self.is_prose(key)))
        if isinstance(value, list):
            return MentionCheck(key, tuple(value), wanted=True)
        return MentionCheck(key, (words.words_of(key.removeprefix(MENTION_PREFIX)),), value)

    def matcher(self, value: Any, is_prose: bool = False) -> Matcher:
        if is_matcher(value):
            return self._all_operators(value, is_prose)
        if is_prose and not self._has_local_parts(value):
            return prose.Prose(value, self._by_shape(value, is_prose=False))
        return self._by_shape(value, is_prose)

    def _has_local_parts(self, value: Any) -> bool:
        """Prose goes to the judge whole, unless that would hide a key or a matcher from code."""
        if isinstance(value, dict):
            return bool(value)
        return any(
            is_matcher(part) or self.exact_fields & part.keys() for _, part in objects(value)
        )

    def _by_shape(self, value: Any, is_prose: bool) -> Matcher:
        if isinstance(value, dict):
            members = {k: self.matcher(v, self.is_prose(k, is_prose)) for k, v in value.items()}
            return values.Fields(members, no_others=self.verbatim)
        if isinstance(value, list):
            return values.Items(tuple(self.matcher(item, is_prose) for item in value))
        return values.Equals(value, self.verbatim)

    def _all_operators(self, matcher: dict[str, Any], is_prose: bool) -> Matcher:
        if "$optional" in matcher:
            return logic.Optional(self.matcher(matcher["$optional"], is_prose))
        parts = [self._operator(name, argument) for name, argument in matcher.items()]
        return parts[0] if len(parts) == 1 else logic.AllOf(tuple(parts))

    def _operator(self, name: str, argument: Any) -> Matcher:
        match name:
            case "$one_of":
                return logic.OneOf(tuple(map(self.matcher, argument)))
            case "$not":
                return logic.Not(self.matcher(argument))
            case "$unordered" | "$includes":
                return Paired(tuple(map(self.matcher, argument)), name == "$includes")
            case "$between":
                return values.Between(*argument)
            case "$min_length" | "$max_length":
                return values.Length(argument, is_maximum=name == "$max_length")
            case "$mentions":
                return words.Mentions(tuple(argument))
            case "$regex":
                return words.Regex(argument)
            case _:
                return prose.Judged(argument)


def expected_problems(
    file: JsonFile, rules: GradingRules, *, may_be_empty: bool
) -> Iterator[Problem]:
    if not isinstance(file.value, dict):
        yield file.problem((), f"must be an object of checks, not {show(file.value, 60)}.")
        return
    expected = read_expected(file)
    if not expected and not may_be_empty:
        yield file.problem((), "has no keys, so the case would check nothing. Add one.")
    faults = [*_key_faults(expected, rules), *matcher_faults(expected)]
    yield from (file.problem(at, message) for at, message in faults)


def _key_faults(expected: dict[str, Any], rules: GradingRules) -> Iterator[tuple[KeyPath, str]]:
    for key, value in expected.items():
        if key.startswith("$"):
            yield (
                (key,),
                f'a matcher needs a field. For the whole reply, put it under "{RAW_OUTPUT}".',
            )
        elif key in rules.assertions and not isinstance(value, bool | list):
            yield (
                (key,),
                f"names an assertion, so it must be true, false or a list, not {show(value)}.",
            )
        elif rules.is_mention(key, value) and not _names_phrases(key, value):
            yield (
                (key,),
                (
                    "a mention must be true, false or a list of phrases, and name some words. "
                    "A field of this name goes under exact_fields in grading-schema.json."
                ),
            )


def _names_phrases(key: str, value: Any) -> bool:
    phrases = [key.removeprefix(MENTION_PREFIX)] if isinstance(value, bool) else value
    return isinstance(phrases, list) and bool(phrases) and all(map(_has_words, phrases))


def _has_words(phrase: Any) -> bool:
    return isinstance(phrase, str) and bool(words.words_of(phrase))


def matcher_faults(expected: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    matchers = [(at, part) for at, part in objects(expected) if at and is_matcher(part)]
    # The schema constrains only matchers, and validating against it is slow.
    if not matchers:
        return
    if faults := list(violations(expected, "expected")):
        yield from faults
        return
    for at, matcher in matchers:
        if "$regex" in matcher and (fault := patterns.pattern_fault(matcher["$regex"])):
            yield (*at, "$regex"), fault
        if "$between" in matcher and matcher["$between"][0] > matcher["$between"][1]:
            yield (*at, "$between"), "no number is in this range. Put the lower bound first."
        if matcher.get("$min_length", 0) > matcher.get("$max_length", math.inf):
            yield (*at, "$min_length"), "is above $max_length, so nothing can match. Swap them."
        if not all(map(_has_words, matcher.get("$mentions", []))):
            yield (*at, "$mentions"), "a phrase has no words. To find punctuation, use $regex."
        if "$optional" in matcher and len(matcher) > 1:
            yield (*at, "$optional"), "must stand alone. Move the other matchers inside it."
