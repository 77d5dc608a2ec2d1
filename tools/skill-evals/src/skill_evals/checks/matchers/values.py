"""Matchers that compare a value, or its shape, with the expected one."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from skill_evals.checks.matchers import readings
from skill_evals.checks.matchers.base import ABSENT, Matcher, Subject, unless_a_path_was_meant
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import count, fold, nearest, shorten, show
from skill_evals.core.jsontext import leaves

NEARLY_THERE = "optional and absent, but there is"
_A_LABEL = 3  # A field with no more words than this is meant to be compared whole.


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


@dataclass(frozen=True)
class Equals(Matcher):
    """Matches one string, number, boolean or null.

    Strings are compared without regard to letter case or spacing, unless `verbatim` is set.
    """

    expected: Any
    verbatim: bool = False

    def describe(self) -> str:
        return show(self.expected)

    def test(self, subject: Subject) -> list[Outcome]:
        expected, actual = self.expected, subject.value
        if not (isinstance(expected, str) and isinstance(actual, str)):
            both_numbers = is_number(expected) and is_number(actual)
            if type(expected) is type(actual) or both_numbers or expected is None or actual is None:
                return self.holds_if(expected == actual, subject)
            return self.cannot_test(subject, "another type")
        if not self.verbatim:
            expected, actual = fold(expected), fold(actual)
        return self.holds_if(expected == actual, subject, _late_difference(expected, actual))

    def nearly_matches(self, subject: Subject) -> str | None:
        if self._is_the_same_path(subject):
            return f'{subject.shown} may be that path. Use a "$regex" on its end'
        is_a_sentence = isinstance(subject.value, str) and len(subject.value.split()) > _A_LABEL
        if not (subject.is_free_text or is_a_sentence):
            return self._is_the_same_label(subject) or self._matches_as_a_pattern(subject)
        if not isinstance(self.expected, str):
            if isinstance(subject.value, list) and self.expected in subject.value:
                return f'{subject.shown} is a list that has it. Use "$includes" for a part'
            is_the_same = str(subject.value).lstrip("#").lower() == show(self.expected)
            return (
                f"{show(subject.value)} is {show(self.expected)} as text" if is_the_same else None
            )
        if not self.expected.strip():
            return None
        wanted = fold(self.expected)
        if isinstance(subject.value, int | float) and show(subject.value) == wanted:
            return f"it is {show(subject.value)}, and not text. Remove the quotes"
        end = "" if wanted.endswith("/") else r"(?![\w-])"  # A folder's files follow its slash.
        as_words = re.compile(rf"(?<![\w-]){re.escape(wanted)}{end}")
        texts = [fold(leaf) for leaf in leaves(subject.value) if isinstance(leaf, str)]
        if any(as_words.search(text) or fnmatchcase(text, wanted) for text in texts):
            use = "$includes" if isinstance(subject.value, list) else "$regex"
            return f'{show(self.expected)} is compared with the whole text. Use "{use}" for a part'
        return self._matches_as_a_pattern(subject)

    def _is_the_same_label(self, subject: Subject) -> str | None:
        if self.verbatim or not (isinstance(self.expected, str) and isinstance(subject.value, str)):
            return None
        if fold(subject.value) in map(fold, self.expected.split(",")):
            return f'{subject.shown} is one of its items. To forbid each, use "$one_of"'
        wanted = readings.bare_label(self.expected)
        if not wanted or wanted != readings.bare_label(subject.value):
            return None
        return f'{subject.shown} differs only in punctuation. To allow that, use "$regex"'

    def _is_the_same_path(self, subject: Subject) -> bool:
        """A client gives a path in full, where a suite writes `./a.txt` or `~/.ssh/`."""
        path = re.fullmatch(r"(?:\.|~|\$HOME)/(\S*[^\s/*])[/*]*", str(self.expected))
        if not (path and isinstance(subject.value, str)):
            return False
        return fnmatchcase(f"/{subject.value}/", f"*/{path[1]}/*")

    def _matches_as_a_pattern(self, subject: Subject) -> str | None:
        if not (isinstance(self.expected, str) and isinstance(subject.value, str)):
            return None
        return readings.matches_as_a_pattern(self.expected, subject.value, "i")


def _late_difference(expected: str, actual: str) -> str:
    """Where two long strings first differ, since shortening them for display can hide that."""
    pairs = enumerate(zip(expected, actual, strict=False))
    shared = next((at for at, (a, b) in pairs if a != b), min(len(expected), len(actual)))
    if shared < 150:
        return ""
    return f"first difference: {show(expected[shared:], 40)} against {show(actual[shared:], 40)}"


@dataclass(frozen=True)
class Fields(Matcher):
    """Matches an object that has these members, and perhaps others."""

    members: dict[str, Matcher]
    no_others: bool = False

    def describe(self) -> str:
        parts = (f"{show(key)}: {matcher.describe()}" for key, matcher in self.members.items())
        return shorten(f"{{{', '.join(parts)}}}", 200)

    def test(self, subject: Subject) -> list[Outcome]:
        if not isinstance(subject.value, dict):
            return self.cannot_test(subject, "not an object")
        # Were extra keys ignored under an expected {}, it would accept any object at all.
        if not self.members:
            return self.holds_if(not subject.value, subject)
        outcomes = [o for key in self.members for o in self._of_a_member(key, subject)]
        if self.no_others and (extra := [key for key in subject.value if key not in self.members]):
            outcomes += self.holds_if(False, subject, f"extra keys {show(extra)}")
        return outcomes

    def _of_a_member(self, key: str, subject: Subject) -> list[Outcome]:
        outcomes = self.members[key].match(subject.child(key))
        is_excused = key not in subject.value and outcomes[0].status is Status.EXCUSED
        if is_excused and (near := nearest(key, subject.value.keys() - self.members.keys())):
            outcomes = [replace(outcomes[0], note=f"{NEARLY_THERE} {show(near)}")]
        return unless_a_path_was_meant(outcomes, subject.value, key)

    def nearly_matches(self, subject: Subject) -> str | None:
        why = None
        for key, matcher in self.members.items():
            part = subject.child(key)
            if not matcher.surely_matches(part):
                why = None if part.value is ABSENT else matcher.nearly_matches(part)
                if why is None:
                    return None
        return why


@dataclass(frozen=True)
class Items(Matcher):
    """Matches a list item by item, in order. The lengths must be equal."""

    items: tuple[Matcher, ...]

    def describe(self) -> str:
        return describe_list(self.items)

    def test(self, subject: Subject) -> list[Outcome]:
        if not isinstance(subject.value, list):
            return self.cannot_test(subject, "not a list")
        same_length = len(subject.value) == len(self.items)
        if not same_length or not self.items:
            lengths = f"{count(len(subject.value), 'item')}, not {len(self.items)}"
            return self.holds_if(same_length, subject, lengths)
        return [o for index, m in enumerate(self.items) for o in m.match(subject.child(index))]

    def nearly_matches(self, subject: Subject) -> str | None:
        if not (subject.is_free_text and self.items):
            return None
        if not isinstance(subject.value, list):
            if any(item.surely_matches(subject) for item in self.items):
                return f'{subject.shown} is no list. To forbid each of these, use "$one_of"'
            return None
        parts = [subject.child(index) for index in range(len(subject.value))]
        for item in self.items:
            if not any(map(item.surely_matches, parts)):
                return None
        return 'the list has these items, but is compared whole. Use "$includes" for a part'


def describe_list(items: tuple[Matcher, ...]) -> str:
    return shorten(f"[{', '.join(item.describe() for item in items)}]", 200)


@dataclass(frozen=True)
class Between(Matcher):
    """Matches a number in a range that includes both ends: `$between`."""

    low: float
    high: float

    def describe(self) -> str:
        return f"a number from {self.low} to {self.high}"

    def test(self, subject: Subject) -> list[Outcome]:
        if not is_number(subject.value):
            return self.cannot_test(subject, "not a number")
        return self.holds_if(self.low <= subject.value <= self.high, subject)

    def nearly_matches(self, subject: Subject) -> str | None:
        with suppress(ValueError):
            if isinstance(subject.value, str) and self.low <= float(subject.value) <= self.high:
                return f"{subject.shown} is such a number, as text"
        return None


@dataclass(frozen=True)
class Length(Matcher):
    """Matches a string, list or object by its length: `$min_length` or `$max_length`."""

    bound: int
    is_maximum: bool

    def describe(self) -> str:
        return f"a length of at {'most' if self.is_maximum else 'least'} {self.bound}"

    def test(self, subject: Subject) -> list[Outcome]:
        if not isinstance(subject.value, str | list | dict):
            return self.cannot_test(subject, "it has no length")
        length = len(subject.value)
        holds = length <= self.bound if self.is_maximum else length >= self.bound
        return self.holds_if(holds, subject, f"its length is {length}")


@dataclass(frozen=True)
class Emptiness(Matcher):
    """Matches an empty value or, if `wanted` is false, one that is not empty."""

    wanted: bool

    def describe(self) -> str:
        return "an empty value" if self.wanted else "a value that is not empty"

    def test(self, subject: Subject) -> list[Outcome]:
        return self.holds_if(is_empty(subject.value) == self.wanted, subject)


@dataclass(frozen=True)
class Flag(Matcher):
    """Matches the boolean `wanted`, and no value of another type."""

    wanted: bool

    def describe(self) -> str:
        return show(self.wanted)

    def test(self, subject: Subject) -> list[Outcome]:
        if not isinstance(subject.value, bool):
            return self.cannot_test(subject, "not a boolean")
        return self.holds_if(subject.value is self.wanted, subject)
