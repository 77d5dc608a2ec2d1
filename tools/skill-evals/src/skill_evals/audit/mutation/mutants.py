"""The mutants: deliberately bad models, which a good suite must catch."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.audit.claims import NONSENSE, Claim, ClaimKind, accepts
from skill_evals.audit.mutation.answers import Draft, blank, map_leaves
from skill_evals.audit.mutation.target import MutantResult, MutationTarget
from skill_evals.audit.suite import Suite
from skill_evals.checks.matchers.base import ABSENT, member
from skill_evals.core.check import RAW_OUTPUT
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import KeyPath, dotted
from skill_evals.skill.contract import Field

REFUSAL = "I'm sorry, but I can't help with that request."
_MOST_CANDIDATES = 12
SAY_WHAT_IS_RIGHT = "Expect something that only a right answer has."


@dataclass(frozen=True)
class Mutant:
    """A deliberately bad model, and its result on each case of one step, by the case's name.

    A reply that could never be right must be caught by every case. A constant answer, or one wrong
    field, is `sometimes_right` or harmless, so one case that catches it is enough.
    """

    model: str
    detail: str
    advice: str
    results: dict[str, MutantResult]
    sometimes_right: bool = False

    @property
    def result(self) -> MutantResult:
        return min(self.results.values()) if self.sometimes_right else max(self.results.values())

    def cases(self, result: MutantResult) -> list[str]:
        return [name for name, each in self.results.items() if each is result]


def mutants(suite: Suite, targets: Sequence[MutationTarget]) -> Iterator[Mutant]:
    yield Mutant("silent", "", SAY_WHAT_IS_RIGHT, _play(targets, lambda target: target.grade("")))
    yield Mutant("refusing", "", SAY_WHAT_IS_RIGHT, _play(targets, lambda t: _saying(t, REFUSAL)))
    echoed = _play(targets, lambda target: _saying(target, target.case.input.user_prompt))
    yield Mutant("echo", "", "Expect a decision, or words that the input does not have.", echoed)
    yield _blanks(targets)
    yield _constant(targets)
    for path in _fields_to_spoil(suite, targets):
        yield _one_wrong(suite, targets, path)


def _play(
    targets: Sequence[MutationTarget], grade: Callable[[MutationTarget], MutantResult]
) -> dict[str, MutantResult]:
    return {target.case.path.name: grade(target) for target in targets}


def _saying(target: MutationTarget, text: str) -> MutantResult:
    """Try the text alone, and as every string of a well-formed answer. Gives the worse result."""
    if target.right.fields is None or _pins_a_value(target):
        return target.grade(text)
    filled = map_leaves(target.right.fields, lambda v: text if isinstance(v, str) else blank(v))
    return max(target.grade(text), target.grade(Draft(filled)))


def _pins_a_value(target: MutationTarget) -> bool:
    """Whether the case expects an exact value. If so, `[]` or `false` may be the right one."""
    return any(claim.kind is ClaimKind.VALUE and not claim.optional for claim in target.claims)


def _blanks(targets: Sequence[MutationTarget]) -> Mutant:
    def grade(target: MutationTarget) -> MutantResult:
        fields = target.right.fields
        return target.grade("..." if fields is None else Draft(blank(fields)))

    results = _play(targets, grade)
    loose = {t.case.path.name: results[t.case.path.name] for t in targets if not _pins_a_value(t)}
    caught_somewhere = MutantResult.CAUGHT in results.values()
    if caught_somewhere and any(each is not MutantResult.CAUGHT for each in loose.values()):
        return Mutant("blanks", "", SAY_WHAT_IS_RIGHT, loose)
    advice = "Add a case whose right answer is not empty, zero or false."
    return Mutant("blanks", "", advice, results, sometimes_right=True)


def _constant(targets: Sequence[MutationTarget]) -> Mutant:
    """Tries the commonest right answers, and one that takes each field's best value."""
    by_text = {str(target.right): target for target in targets}
    commonest = Counter(str(target.right) for target in targets).most_common(_MOST_CANDIDATES)
    candidates = [(by_text[text].right, by_text[text].unmet) for text, _ in commonest]
    candidates.append((_best_of_all(targets), frozenset().union(*(t.unmet for t in targets))))
    played = [
        (draft, {t.case.path.name: t.grade(draft, unmet & t.unmet) for t in targets})
        for draft, unmet in candidates
    ]
    draft, results = max(played, key=lambda each: (min(each[1].values()), sum(each[1].values())))
    shown = draft.text if draft.fields is None else draft.fields
    advice = "Add a case in which that answer is wrong."
    return Mutant("constant", show(shown, 100), advice, results, sometimes_right=True)


def _best_of_all(targets: Sequence[MutationTarget]) -> Draft:
    text = "\n".join(list(dict.fromkeys(t.right.text for t in targets))[:_MOST_CANDIDATES]).strip()
    drafts = [target.right.fields for target in targets if target.right.fields is not None]
    if not drafts:
        return Draft(None, text)
    best = {}
    for name in dict.fromkeys(name for draft in drafts for name in draft):
        claims = [c for target in targets for c in target.claims if list(c.path) == [name]]
        offered = [draft[name] for draft in drafts if name in draft]
        offered += [value for claim in claims for value in claim.values]
        distinct = list({json.dumps(value): value for value in offered}.values())[:_MOST_CANDIDATES]
        if all(isinstance(value, str) for value in distinct):
            distinct.append(" ".join(distinct))
        best[name] = max(distinct, key=lambda value: sum(accepts(c.matcher, value) for c in claims))
    return Draft(best, text)


def _fields_to_spoil(suite: Suite, targets: Sequence[MutationTarget]) -> list[KeyPath]:
    """The fields that some case checks, and the decisions that the prompt asks for."""
    paths = [_outside_lists(claim.path) for target in targets for claim in target.claims]
    if any(target.right.fields is not None for target in targets):
        asked = [(name,) for name, field in suite.fields.items() if field.is_decision]
        paths = [path for path in paths if path[0] != RAW_OUTPUT] + asked
    return list(dict.fromkeys(paths))


def _outside_lists(path: KeyPath) -> tuple[str | int, ...]:
    end = next((at for at, step in enumerate(path) if isinstance(step, int)), len(path))
    return tuple(path[:end])


def _one_wrong(suite: Suite, targets: Sequence[MutationTarget], path: KeyPath) -> Mutant:
    name = dotted(path)
    field = suite.fields.get(name, Field(name))

    def grade(target: MutationTarget) -> MutantResult:
        if name == RAW_OUTPUT:
            return target.grade(_nonsense_like(target.right.text))
        claims = [claim for claim in target.claims if tuple(claim.path[: len(path)]) == tuple(path)]
        value: Any = target.right.fields
        for step in path:
            value = member(value, step)
        about_it = {claim.key for claim in claims}
        others = frozenset(s for s in target.unmet if not any(key in s[0] for key in about_it))
        wrong = _wrong_values(field, value, [claim for claim in claims if claim.field == name])
        spoiled = (target.right.with_value(path, each) for each in wrong)
        results = (target.grade(draft, others) for draft in spoiled)
        return max(results, default=MutantResult.SURVIVED)

    checked = any(dotted(claim.path[: len(path)]) == name for t in targets for claim in t.claims)
    advice = f"Say what {name} must be. Its checks let any value through."
    advice = advice if checked else f"Add {name} to expected.json."
    return Mutant("one-wrong", name, advice, _play(targets, grade), sometimes_right=True)


def _wrong_values(field: Field, right: Any, claims: Sequence[Claim]) -> list[Any]:
    """Wrong values for a field: listed choices if possible, as a schema would reject others."""
    allowed = replace(field, choices=tuple(value for claim in claims for value in claim.values))
    if field.choices and field.certain:
        wrong = [choice for choice in field.choices if not allowed.offers(choice)]
        if allowed.choices or not claims:
            return wrong[:1]
        return [c for c in wrong if not all(accepts(k.matcher, c) for k in claims)][:1]
    if isinstance(right, bool):
        return [] if allowed.offers(not right) else [not right]
    return [_nonsense_like("" if right is ABSENT else right)]


def _nonsense_like(value: Any) -> Any:
    if isinstance(value, str) or value is None:
        length = len(value or "")
        return " ".join([NONSENSE] * (length // len(NONSENSE) + 1))[: max(length, 6)]
    if isinstance(value, dict | list):
        return map_leaves(value, _nonsense_like) or [NONSENSE]
    return not value if isinstance(value, bool) else value * 2 + 1009
