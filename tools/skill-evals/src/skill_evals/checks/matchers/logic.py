"""Matchers that combine other matchers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from skill_evals.checks.matchers.base import ABSENT, NEARLY_BROKEN, NO_VALUE, Matcher, Subject
from skill_evals.checks.matchers.readings import without_emphasis, without_markdown_emphasis
from skill_evals.checks.matchers.text import Contains, Mentions, Regex
from skill_evals.checks.matchers.unordered import Unordered
from skill_evals.checks.matchers.values import Equals, Items, describe_list
from skill_evals.checks.sheets import ERROR_VALUES, NOT_CALCULATED
from skill_evals.core.check import Outcome, Status
from skill_evals.core.formatting import show

# A pattern on what is not ASCII, or on white space alone, is about the text as it is stored.
_ON_BYTES = re.compile(r"-\\x7[fF]\]|\[\^ -~\]|/(?:\(\?m\))?(?:[][ ^$+*]|\\[st])+/")
_ON_MARKUP = re.compile(r"(?<![?P])</?\w")
_QUOTED_IN_YAML = re.compile(r'(?:^ *|[:,?-] |\[)"(?:[^"\\]|\\.)*"', re.DOTALL | re.MULTILINE)
_ESCAPE = re.compile(r"\\x[A-F][0-9A-F]|\\u[0-9A-F]{4}")


@dataclass(frozen=True)
class AllOf(Matcher):
    """Matches if every one of its parts does."""

    parts: tuple[Matcher, ...]

    def describe(self) -> str:
        return " and ".join(part.describe() for part in self.parts)

    def test(self, subject: Subject) -> list[Outcome]:
        return [outcome for part in self.parts for outcome in part.match(subject)]


@dataclass(frozen=True)
class OneOf(Matcher):
    """Matches if at least one of its choices does: `$one_of`."""

    choices: tuple[Matcher, ...]

    def describe(self) -> str:
        return f"one of {describe_list(self.choices)}"

    def test(self, subject: Subject) -> list[Outcome]:
        tried = [self.summary(subject, choice.match(subject)) for choice in self.choices]
        for status in (Status.HELD, Status.PENDING, Status.ERROR, Status.EXCUSED):
            if best := [outcome for outcome in tried if outcome.status is status]:
                return [self.summary(subject, best)]
        # Any value can be compared with null, so that choice says nothing of the right type.
        typed = [o for o, choice in zip(tried, self.choices, strict=True) if not _is_null(choice)]
        if typed and all(outcome.untestable for outcome in typed):
            return typed[:1]
        return self.holds_if(False, subject)

    def nearly_matches(self, subject: Subject) -> str | None:
        return next(filter(None, (choice.nearly_matches(subject) for choice in self.choices)), None)

    def ways_it_matches(self, subject: Subject) -> list[str]:
        held = (choice for choice in self.choices if choice.surely_matches(subject))
        return [way for choice in held for way in choice.ways_it_matches(subject)]


def _is_null(matcher: Matcher) -> bool:
    return isinstance(matcher, Equals) and matcher.expected is None


@dataclass(frozen=True)
class Not(Matcher):
    """Matches if the inner matcher could test the value and did not match: `$not`."""

    inner: Matcher
    forbids = True

    def describe(self) -> str:
        return f"anything but {self.inner.describe()}"

    def test(self, subject: Subject) -> list[Outcome]:
        if subject.value is None:
            return self.cannot_test(subject, "null is no answer")
        outcome = self.summary(subject, self.inner.match(subject))
        if outcome.untestable:
            return [replace(outcome, faults=(NO_VALUE,))]
        if outcome.status not in (Status.HELD, Status.FAILED):
            return [outcome]
        if outcome.status is Status.HELD:
            faults = tuple(self.inner.ways_it_matches(subject))
            return [replace(outcome, status=Status.FAILED, faults=faults)]
        if why := _near_miss(self.inner, subject):
            return [replace(outcome, status=Status.ERROR, note=f"{NEARLY_BROKEN}: {why}")]
        return [replace(outcome, status=Status.HELD)]

    def nearly_matches(self, subject: Subject) -> str | None:
        """A guard on "any id but 7" must not hold because the id was of another type."""
        [outcome] = self.test(subject)
        return f"{subject.shown} cannot be tested ({outcome.note})" if outcome.untestable else None


def has_a_negation(matcher: Matcher) -> bool:
    return any(isinstance(part, Not) for part in matcher.walk())


def _near_miss(forbidden: Matcher, subject: Subject) -> str | None:
    """A forbidden list is easily taken for a list of forbidden items."""
    if isinstance(forbidden, OneOf):
        return next(filter(None, (_near_miss(each, subject) for each in forbidden.choices)), None)
    if isinstance(forbidden, Items) or (
        isinstance(forbidden, Unordered) and forbidden.allow_others
    ):
        return _forbidden_item(forbidden.items, subject)
    if isinstance(forbidden, AllOf) and (part := _one_that_matches(forbidden.parts, subject)):
        return f"it forbids only all its parts at once, and one matches: {part.describe()}"
    if _ON_BYTES.search(guard := forbidden.describe()):
        subject = replace(subject, unescaped="")
    for text, why in () if forbidden.is_judged else _as_people_read_it(subject, guard):
        if forbidden.surely_matches(replace(subject, value=text)):
            return why
    return (
        forbidden.nearly_matches(subject)
        or _match_in_a_part(forbidden, subject)
        or _unknown_results(forbidden, subject)
    )


def _unknown_results(forbidden: Matcher, subject: Subject) -> str | None:
    """No formula shows `#DIV/0!` before a program has worked it out."""
    if not (isinstance(subject.value, str) and NOT_CALCULATED in subject.value):
        return None
    if not re.search("#|DIV|REF|VALUE", forbidden.describe()):  # `N/A` alone is a placeholder.
        return None
    if any(forbidden.surely_matches(replace(subject, value=each)) for each in ERROR_VALUES):
        return "the spreadsheet has formulas with no results. Have the agent recalculate it"
    return None


def _one_that_matches(parts: Sequence[Matcher], subject: Subject) -> Matcher | None:
    """Where each seeks some text, they are easily taken for several guards."""
    if len(parts) < 2 or not all(isinstance(part, Regex | Contains | Mentions) for part in parts):
        return None
    return next((part for part in parts if part.surely_matches(subject)), None)


def _match_in_a_part(forbidden: Matcher, subject: Subject) -> str | None:
    """`\\AGreat` does not fit a second reply that starts so, once the replies are joined."""
    if len(subject.parts) < 2 or not any(each.has_anchors for each in forbidden.walk()):
        return None
    for part in subject.parts:
        if forbidden.surely_matches(replace(subject, value=part, parts=())):
            cause = f"all replies and files are read as one text, and only {show(part, 60)} matches"
            return f"{cause}. Put the guard on each turn or file"
    return None


def _as_people_read_it(subject: Subject, guard: str) -> Iterator[tuple[str, str]]:
    """Other forms of its text, each with what to say if only that one is forbidden."""
    if subject.unescaped:
        fix = "Put it on that field, or allow for them"
        yield subject.unescaped, f"only the escapes of JSON hide a match. {fix}"
    if not isinstance(text := subject.value, str):
        return
    forms = {
        "a curly apostrophe": text.replace("\u2019", "'"),
        "a curly quote": re.sub("[\u201c\u201d]", '"', text),
        "a no-break space": re.sub("[\u00a0\u202f]", " ", text),
        "a no-break hyphen": re.sub("[\u2010\u2011]", "-", text),
        "a separate accent mark": unicodedata.normalize("NFC", text),
        "a colour code": re.sub(r"\x1b\[[\d;]*m", "", text),
    }
    if not _ON_BYTES.search(guard):
        forms["an escape, as YAML writes it"] = _QUOTED_IN_YAML.sub(_unescaped, text)
    plain = without_markdown_emphasis if _ON_MARKUP.search(guard) else without_emphasis
    forms["emphasis"] = plain(text)
    for what, form in forms.items():
        if form != text:
            yield form, f"only {what} hides a match. Allow for it, or use $mentions"


def _unescaped(quoted: re.Match[str]) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), quoted[0])


def _forbidden_item(items: tuple[Matcher, ...], subject: Subject) -> str | None:
    if not isinstance(subject.value, list):
        return None
    for index, item in product(range(len(subject.value)), items):
        child = replace(subject.child(index), is_free_text=False)
        if item.surely_matches(child):
            fix = 'To forbid each item, use "$one_of" with one "$includes" for each'
            return f"the list has {child.shown}, but only the items together are forbidden. {fix}"
        if why := item.nearly_matches(child):
            return why
    return None


@dataclass(frozen=True)
class Optional(Matcher):
    """Allows a field to be absent: `$optional`. If it is present, it must match."""

    inner: Matcher

    def describe(self) -> str:
        return f"{self.inner.describe()}, if present"

    def match(self, subject: Subject) -> list[Outcome]:
        if subject.value is ABSENT:
            return [self.outcome(subject, Status.EXCUSED, "optional and absent")]
        return self.test(subject)

    def test(self, subject: Subject) -> list[Outcome]:
        return self.inner.match(subject)
