"""Splits cases into shards. Every shard works out the whole split, and takes its own part."""

from collections.abc import Mapping, Sequence
from statistics import median_low

from skill_evals.core.case import Case
from skill_evals.core.hashing import digest
from skill_evals.suites.scope import Shard


def take_shard(
    cases: Sequence[Case], index: int, total: int, milliseconds: Mapping[str, int]
) -> tuple[list[Case], Shard]:
    """`milliseconds` has the time that cases took before, by their ids. It may be empty."""
    # Dealt out like cards, so that a slow step is spread over all shards.
    dealt = [position % total for position in range(len(cases))]
    places = _balanced(cases, total, milliseconds) or dealt
    suite = digest(list(map(_fingerprint, cases)))
    own = [case for case, place in zip(cases, places, strict=True) if place == index - 1]
    return own, Shard(index, total, suite, "" if places == dealt else digest(places))


def _fingerprint(case: Case) -> list[object]:
    task = case.input.task
    files = [task.inputs_sha256, task.skills_sha256] if task else []
    return [case.id, case.prompt.sha256, case.checks_sha256, case.skip, *files]


def _balanced(cases: Sequence[Case], total: int, milliseconds: Mapping[str, int]) -> list[int]:
    """The slowest case first, each to the shard with the least work. A new case counts as usual.

    Times are whole numbers and ties go by position, so every machine gets the same answer.
    """
    known = [milliseconds[case.id] for case in cases if case.id in milliseconds]
    if not known:
        return []
    usual = median_low(known)
    times = [0 if case.skip else max(milliseconds.get(case.id, usual), 1) for case in cases]
    loads, places = [0] * total, [0] * len(cases)
    for position in sorted(range(len(cases)), key=lambda position: -times[position]):
        places[position] = loads.index(min(loads))
        loads[places[position]] += times[position]
    return places
