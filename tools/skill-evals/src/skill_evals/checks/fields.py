"""The checks that the keys of `expected.json` become."""

import re
from dataclasses import dataclass

from skill_evals.checks.agent import replies_in
from skill_evals.checks.matchers.base import (
    NEARLY_BROKEN,
    Matcher,
    Subject,
    member,
    unless_a_path_was_meant,
)
from skill_evals.checks.matchers.readings import spelt_otherwise
from skill_evals.checks.matchers.text import quote_all, unmentioned
from skill_evals.core.caller import option
from skill_evals.core.check import RAW_OUTPUT, Answer, Check, Evidence, Outcome, Status
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import KeyPath, leaves, unescaped_if_json, without_escapes

_WORDS = re.compile(r"(?<![`\w])\w")  # Other than the language of a code fence.


@dataclass(frozen=True)
class FieldCheck(Check):
    """Applies a matcher to one field of the answer, or to the reply's whole text."""

    name: str
    path: KeyPath
    matcher: Matcher
    key: str = ""  # Its key in expected.json, where that is not its name.

    @property
    def fields(self) -> frozenset[str]:
        return frozenset({str(self.path[0])} - {RAW_OUTPUT})

    @property
    def judged(self) -> bool:
        return self.matcher.is_judged

    def apply(self, answer: Answer) -> list[Outcome]:
        value = {**(answer.value or {}), RAW_OUTPUT: answer.text}
        for step in self.path:
            if isinstance(value, list) and isinstance(step, str):  # Even if it is optional.
                why = f"a list has no key {show(step)}. Give the position of an item, as in [0]"
                return self.matcher.cannot_test(Subject(self.name, value, {}), why)
            value = member(value, step)
        if self.path != (RAW_OUTPUT,):
            outcomes = self.matcher.match(Subject(self.name, value, answer.rulings))
            return unless_a_path_was_meant(outcomes, answer.value or {}, str(self.path[0]))
        unescaped = without_escapes(answer.text) if answer.value else unescaped_if_json(answer.text)
        parts = replies_in(answer.transcript)
        return self.matcher.match(Subject(self.name, value, answer.rulings, True, unescaped, parts))


@dataclass(frozen=True)
class MentionCheck(Check):
    """Looks for whole words in every string of the answer, or in the text of a prose reply."""

    name: str
    phrases: tuple[str, ...]
    wanted: bool

    def apply(self, answer: Answer) -> list[Outcome]:
        searched = answer.text if answer.value is None else answer.value
        texts = [leaf for leaf in leaves(searched) if isinstance(leaf, str) and leaf.strip()]
        # A snippet of JSON in a prose reply must not hide the prose.
        if _WORDS.search(answer.prose) and not (self.wanted and texts):
            searched, texts = answer.text, [*texts, answer.prose]
        missing = unmentioned(self.phrases, texts)
        holds = bool(texts) and self.wanted == (not missing)
        expected = f"{'a' if self.wanted else 'no'} mention of {quote_all(missing or self.phrases)}"
        if holds and not self.wanted and (near := self._spelt_otherwise(texts)):
            note = f'{NEARLY_BROKEN}: it has {show(near)}. Use "$not" with "$mentions"'
            return [Outcome(self.name, Status.ERROR, expected, note=note)]
        if holds:
            return [Outcome(self.name, Status.HELD, expected, show(searched))]
        note = "a mention matches words, not meaning: choose others with $mentions, or use $judge"
        if not texts:
            note = "the reply has no text"
        found = Evidence.of_words("" if self.wanted else self.phrases[0])
        return [Outcome(self.name, Status.FAILED, expected, show(searched), note, evidence=found)]

    def _spelt_otherwise(self, texts: list[str]) -> str | None:
        return spelt_otherwise(self.name.partition("_")[2], "\n".join(texts))


@dataclass(frozen=True)
class NoOtherKeys(Check):
    """Checks that the answer has no keys but the expected ones. Used with `--exact`."""

    keys: frozenset[str]

    @property
    def fields(self) -> frozenset[str]:
        return self.keys

    def apply(self, answer: Answer) -> list[Outcome]:
        note = f"{option('exact')} allows no extra keys"
        return [
            Outcome(key, Status.FAILED, "no such key", show(value), note)
            for key, value in (answer.value or {}).items()
            if key not in self.keys
        ]
