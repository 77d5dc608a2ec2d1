"""Matchers that look for text in a value."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers import patterns, readings
from skill_evals.checks.matchers.base import NEARLY_BROKEN, Matcher, Subject
from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import count, fold, shorten, show
from skill_evals.core.jsontext import dumps, leaves

# A letter or digit, except in Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces
# between words, and Korean, which joins particles to them.
_SPACED_LETTER = re.compile(
    r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
)
_JOINERS = str.maketrans("-_\u2010\u2011\u2019", "    '")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def unmentioned(phrases: Iterable[str], texts: Iterable[str]) -> list[str]:
    """The phrases that no text has as whole words."""
    folded = {words_of(form) for text in texts for form in (text, readings.without_emphasis(text))}
    return [p for p in phrases if not any(_has_words(text, words_of(p)) for text in folded)]


def words_of(text: str) -> str:
    return fold(text.translate(_JOINERS))


def _has_words(text: str, words: str) -> bool:
    letter = _SPACED_LETTER.pattern
    before = f"(?<!{letter})" if _SPACED_LETTER.match(words[:1]) else ""
    after = f"(?!{letter})" if _SPACED_LETTER.match(words[-1:]) else ""
    # Version 1.2 is mentioned in neither 1.2.9 nor 0.1.2.
    before += r"(?<!\d\.)" if words[:1].isdigit() else ""
    after += r"(?!\.\d)" if words[-1:].isdigit() else ""
    # Nor is 100 in 100,000, or 500 in 1,500.
    before += r"(?<!\d,)" if re.match(r"\d{3}(?!\d)", words) else ""
    after += r"(?!,\d{3}(?!\d))" if words[-1:].isdigit() else ""
    return re.search(f"{before}{re.escape(words)}{after}", text) is not None


def quote_all(phrases: Iterable[str]) -> str:
    return shorten(" and ".join(map(show, phrases)), 200)


class TextMatcher(Matcher):
    """The base of matchers that read a value as text. Null never matches."""

    @abstractmethod
    def test_text(self, subject: Subject) -> list[Outcome]:
        """Test a value that is not null."""

    def test(self, subject: Subject) -> list[Outcome]:
        if subject.value is None:
            return self.cannot_test(subject, "null has no text")
        return self.test_text(subject)

    def _matches_unwrapped(self, subject: Subject, sought: str) -> bool:
        text = readings.unwrapped(as_text(subject.value), sought)
        return text != as_text(subject.value) and self.surely_matches(replace(subject, value=text))


@dataclass(frozen=True)
class Regex(TextMatcher):
    """Matches text in which a regular expression is found: `$regex`."""

    pattern: str
    flags: str = ""
    dialect: Dialect = Dialect.PYTHON

    @property
    def has_anchors(self) -> bool:
        return re.search(r"[$^]|\\[AZz]", self.pattern) is not None

    def describe(self) -> str:
        return f"a match for /{shorten(self.pattern, 200)}/{self.flags}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        try:
            found = patterns.search(self.pattern, as_text(subject.value), self.flags, self.dialect)
        except TimeoutError:
            return [self.outcome(subject, Status.ERROR, patterns.TOO_SLOW)]
        if found is None:
            return [self.outcome(subject, Status.FAILED)]
        text, tag = as_text(subject.value), readings.tag_in_brackets(self.pattern)
        if tag and len(text) > 1 and tag.lower() not in text.lower():
            note = rf"{tag} stands for any one of its letters. For real brackets, write \[ and \]"
            return [self.outcome(subject, Status.ERROR, note)]
        return self.found(subject, found, f"found {show(found, 60)}")

    def nearly_matches(self, subject: Subject) -> str | None:
        if subject.is_free_text and readings.is_on_how_it_is_saved(self.pattern):
            return "a text is read without its CRs and its byte-order mark. Use a checker"
        for pattern, flags, how in readings.of_a_pattern(self.pattern, self.flags):
            if self._found_as(pattern, flags, subject) is not None:
                return f"the pattern would match {how}"
        for pattern, flags, how in readings.by_line(self.pattern, self.flags, self.dialect):
            # `^$` forbids an empty text, and not an empty line.
            if (self._found_as(pattern, flags, subject) or "").strip():
                return f"the pattern would match {how}"
        other_forms = (
            self._matches_in_another_dialect,
            self._matches_half_a_character,
            self._matches_a_path,
            self._matches_a_part,
        )
        if why := next(filter(None, (each(subject) for each in other_forms)), None):
            return why
        if self._matches_unwrapped(subject, self.pattern):
            return readings.WRAPPED
        if readings.is_there_as_plain_text(self.pattern, self.flags, as_text(subject.value)):
            return "those very characters are there, but some of them have a meaning in a pattern"
        return None

    def all_in(self, subject: Subject) -> list[str]:
        return patterns.search_all(self.pattern, as_text(subject.value), self.flags, self.dialect)

    def ways_it_matches(self, subject: Subject) -> list[str]:
        """The words of `sorry|password` are told apart. What `\\d+` finds differs in each run."""
        try:
            found = set(map(fold, self.all_in(subject)))
        except TimeoutError:
            return [self.describe()]
        pattern = fold(self.pattern)
        return sorted({text if text and text in pattern else self.describe() for text in found})

    def _matches_in_another_dialect(self, subject: Subject) -> str | None:
        if not readings.is_of_another_dialect(self.pattern, self.flags, self.dialect):
            return None
        if replace(self, dialect=Dialect.DOTNET)._found_as(self.pattern, self.flags, subject):
            return r"JavaScript has no \A, \z or [[:digit:]], and \p needs the flag u"
        return None

    def _matches_half_a_character(self, subject: Subject) -> str | None:
        if readings.has_half_an_emoji(self.pattern):
            halves = replace(subject, value=readings.as_javascript_sees_it(as_text(subject.value)))
            if self.surely_matches(halves):
                return r"it would match half of a character. Give the whole, as in \U0001F600"
        return None

    def _matches_a_path(self, subject: Subject) -> str | None:
        path = re.fullmatch(r"\./(\S+)", as_text(subject.value))
        allows_for_it = re.search(r"\./|\(\?[!<]", self.pattern)
        if path and not allows_for_it and self.surely_matches(replace(subject, value=path[1])):
            return rf"the pattern would match {show(path[0])} without its ./, so allow for (\./)?"
        return None

    def _matches_a_part(self, subject: Subject) -> str | None:
        """In JSON text, an item starts with a quote and has its line breaks escaped."""
        if isinstance(subject.value, list | dict):
            for text in (leaf for leaf in leaves(subject.value) if isinstance(leaf, str)):
                if self._found_as(self.pattern, self.flags, replace(subject, value=text)):
                    fix = 'Put it on that field or, for a list, under "$includes"'
                    return f"the pattern is tried on JSON text, and would match {show(text)}. {fix}"
        return None

    def _found_as(self, pattern: str, flags: str, subject: Subject) -> str | None:
        """The text that another reading of the pattern matches."""
        if patterns.pattern_fault(pattern, flags, self.dialect):
            return None
        [outcome] = Regex(pattern, flags, self.dialect).test(subject)
        return outcome.evidence.words if outcome.status is Status.HELD else None


@dataclass(frozen=True)
class MatchCount(TextMatcher):
    """Matches text in which a regular expression is found just so many times."""

    regex: Regex
    times: int

    def describe(self) -> str:
        return f"{self.regex.describe()} {count(self.times, 'time')}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        regex = self.regex
        try:
            found = len(regex.all_in(subject))
        except TimeoutError:
            return [self.outcome(subject, Status.ERROR, patterns.TOO_SLOW)]
        if found == self.times == 0 and (why := regex.nearly_matches(subject)):
            return [self.outcome(subject, Status.ERROR, f"{NEARLY_BROKEN}: {why}")]
        return self.holds_if(found == self.times, subject, f"found {count(found, 'time')}")


@dataclass(frozen=True)
class Contains(TextMatcher):
    """Matches text that contains every one of the substrings."""

    substrings: tuple[str, ...]
    ignore_case: bool = False

    def describe(self) -> str:
        return f"text that contains {quote_all(self.substrings)}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        prepare = str.casefold if self.ignore_case else str
        text = prepare(as_text(subject.value))
        missing = [part for part in self.substrings if prepare(part) not in text]
        if missing:
            return self.lacks(subject, missing, f"it lacks {quote_all(missing)}")
        return self.found(subject, next(iter(self.substrings), ""))

    def nearly_matches(self, subject: Subject) -> str | None:
        for phrase, how in readings.of_a_phrase(self.substrings[0]):
            [outcome] = Contains((phrase, *self.substrings[1:]), self.ignore_case).test(subject)
            if outcome.status is Status.HELD:
                return f"the phrase is there {how}"
        for text in (leaf for leaf in leaves(subject.value) if isinstance(leaf, str)):
            if self.test(replace(subject, value=text))[0].status is Status.HELD:
                return f"the phrase is sought in JSON text, and is in the item {show(text)}"
        flags = "i" if self.ignore_case else ""
        phrase, text = self.substrings[0], as_text(subject.value)
        if len(self.substrings) == 1 and self._matches_unwrapped(subject, phrase):
            return readings.WRAPPED
        return readings.matches_as_a_pattern(phrase, text, flags)


@dataclass(frozen=True)
class Mentions(TextMatcher):
    """Matches text that has every one of the phrases as whole words: `$mentions`."""

    phrases: tuple[str, ...]

    def describe(self) -> str:
        return f"a mention of {quote_all(self.phrases)}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        texts = [as_text(leaf) for leaf in leaves(subject.value) if leaf is not None]
        missing = unmentioned(self.phrases, texts)
        if missing:
            return self.lacks(subject, missing, f"it lacks the words {quote_all(missing)}")
        return self.found(subject, next(iter(self.phrases), ""))

    def nearly_matches(self, subject: Subject) -> str | None:
        for phrase in self.phrases:
            if Mentions((phrase,)).test(subject)[0].status is Status.HELD:
                return f'it has {show(phrase)}, if not all of them. To forbid each, use "$one_of"'
            if why := readings.matches_as_a_pattern(phrase, as_text(subject.value), "i"):
                return why
            if isinstance(subject.value, dict) and isinstance(subject.value.get(phrase), str):
                return f'{show(phrase)} is a key, and only values are searched. Use "$regex"'
        return None


@dataclass(frozen=True)
class HasItems(TextMatcher):
    """Matches a value that has every item in full: `@ann` is not found in `@ann-marie`."""

    items: tuple[Any, ...]

    def describe(self) -> str:
        return f"a value that has {show(list(self.items))}"

    def test_text(self, subject: Subject) -> list[Outcome]:
        missing = [item for item in self.items if not _has_item(subject.value, item)]
        if missing:
            return self.lacks(subject, map(as_text, missing), f"it lacks {show(missing)}")
        return self.holds_if(True, subject)


def _has_item(value: Any, item: Any) -> bool:
    # The whole value's text holds its keys too, so only a list or an object is sought there.
    parts = [value] if isinstance(item, list | dict) else leaves(value)
    pattern = rf"(?<![\w-]){re.escape(fold(as_text(item)))}(?![\w-])"
    return any(re.search(pattern, fold(as_text(part))) for part in parts)
