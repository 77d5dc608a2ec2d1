"""What a case's checks claim about a reply, taken apart field by field."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from skill_evals.checks.fields import FieldCheck, MentionCheck
from skill_evals.checks.matchers import judged, logic, text, values
from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.unordered import Unordered
from skill_evals.core.case import Case
from skill_evals.core.check import RAW_OUTPUT, Status
from skill_evals.core.jsontext import KeyPath, dotted

NONSENSE = "Zq vxj wuk, plib 70."
_MORE_NONSENSE = ("Hollo mef: darsy ent gac", '{"byo": ["tik_sen 41"]}')


class ClaimKind(Enum):
    """How much a claim says about a value."""

    VALUE = auto()
    """One of a few known values."""
    CONTENT = auto()
    """Some words, a range, a meaning."""
    PRESENCE = auto()
    """Anything, as long as it is there."""
    NEGATION = auto()
    LIMIT = auto()


@dataclass(frozen=True)
class Claim:
    """One thing that a case requires of one field of the reply.

    `key` is its key in `expected.json`, and `path` the place in the reply that it is about.
    """

    key: str
    path: KeyPath
    kind: ClaimKind
    matcher: Matcher
    values: tuple[Any, ...] = ()
    optional: bool = False

    @cached_property
    def field(self) -> str:
        return dotted(self.path)

    @property
    def at(self) -> KeyPath:
        """Its place in `expected.json`, or as near as can be told."""
        return self.path if self.path[0] == self.key else (self.key,)


def claims_of(case: Case) -> list[Claim]:
    found: list[Claim] = []
    for check in case.checks:
        if isinstance(check, FieldCheck):
            found += _claims(check.key or check.name, check.path, check.matcher, optional=False)
        elif isinstance(check, MentionCheck):
            mention = text.Mentions(check.phrases)
            matcher = mention if check.wanted else logic.Not(mention)
            found += _claims(check.name, (RAW_OUTPUT,), matcher, optional=False)
    return found


def accepts(matcher: Matcher, value: Any) -> bool:
    return all(o.status is Status.HELD for o in matcher.match(Subject("", value, {})))


def _claims(key: str, path: KeyPath, matcher: Matcher, optional: bool) -> Iterator[Claim]:
    match matcher:
        case logic.Optional(inner):
            yield from _claims(key, path, inner, optional=True)
        case logic.AllOf(parts):
            for part in parts:
                yield from _claims(key, path, part, optional)
        case values.Fields(members) if members:
            for name, member in members.items():
                yield from _claims(key, (*path, name), member, optional)
        case values.Items(items) | Unordered(items) if items:
            for index, item in enumerate(items):
                yield from _claims(key, (*path, index), item, optional)
        case _:
            known = _known_values(matcher)
            kind = ClaimKind.VALUE if known else _open_kind(matcher)
            yield Claim(key, path, kind, matcher, known, optional)


def _known_values(matcher: Matcher) -> tuple[Any, ...]:
    match matcher:
        case values.Equals(value) | values.Flag(value):
            return (value,)
        case values.Items(()) | Unordered((), False) | values.Emptiness(True):
            return ([],)
        case values.Fields(members) if not members:
            return ({},)
        case judged.Prose(reference) if values.is_empty(reference):
            return (reference,)
        case logic.OneOf(choices) if all(each := [_known_values(choice) for choice in choices]):
            return tuple(value for known in each for value in known)
    return ()


def _open_kind(matcher: Matcher) -> ClaimKind:
    match matcher:
        case logic.Not():
            return ClaimKind.NEGATION
        case values.Length(_, is_maximum):
            return ClaimKind.LIMIT if is_maximum else ClaimKind.PRESENCE
        case Unordered(()):
            return ClaimKind.PRESENCE
        case text.Contains(parts) if not any(map(str.isalnum, "".join(parts))):
            return ClaimKind.PRESENCE
    takes_anything = all(accepts(matcher, text) for text in (NONSENSE, *_MORE_NONSENSE))
    return ClaimKind.PRESENCE if takes_anything else ClaimKind.CONTENT
