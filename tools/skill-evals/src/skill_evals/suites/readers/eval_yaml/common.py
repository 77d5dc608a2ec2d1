"""The checks that all three kinds of `eval.yaml` have, each under names of its own."""

from collections.abc import Iterable

from skill_evals.checks import views
from skill_evals.checks.calls import CallCount, CallPattern
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.matchers.values import Length
from skill_evals.core.check import Check
from skill_evals.core.formatting import show
from skill_evals.suites.readers.draft import Draft, on_text
from skill_evals.suites.readers.keys import Keys


def on_the_output(name: str, matcher: Matcher, wanted: bool) -> Check:
    return on_text(name, views.last_message, matcher if wanted else Not(matcher))


def says_something(name: str) -> Check:
    return on_text(name, views.last_message, Length(1, is_maximum=False))


def on_tools(keys: Keys, required: str, forbidden: str, prefix: str = "") -> list[Check]:
    """For two keys that each list the names of tools."""
    return [
        *calls(f"{prefix}{required}", map(CallPattern, keys.texts(required)), True),
        *calls(f"{prefix}{forbidden}", map(CallPattern, keys.texts(forbidden)), False),
    ]


def calls(name: str, patterns: Iterable[CallPattern], wanted: bool) -> list[Check]:
    limits = (1, None) if wanted else (0, 0)
    return [CallCount(f"{name} {pattern}", pattern, *limits) for pattern in patterns]


def unknown_type(draft: Draft, keys: Keys, name: str, kind: str) -> Check:
    keys.ignore(*keys.values)
    return draft.unsupported(name, f"the type {show(kind)} is not supported")
