"""Sets the test cases aside. A case stays on the side that an earlier search gave it."""

import glob
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.caller import caller_root
from skill_evals.core.case import HOLDOUT, Case, is_critical
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.formatting import fold, listed
from skill_evals.engine.plan import input_sha256
from skill_evals.runlog.files import read_run
from skill_evals.runlog.history import STATE_FOLDER
from skill_evals.suites.selection import Note

SEARCHES = "improve"
TEST_LOG = "test.jsonl"
_SEED = 0


@dataclass(frozen=True)
class PastSearches:
    """The hashes of the inputs that a skill's earlier searches learnt from, and were tested on."""

    searched: set[str]
    tests: dict[Path, set[str]]

    @classmethod
    def of(cls, skill: str) -> "PastSearches":
        past = cls(set(), {})
        folders = f"{glob.escape(skill)}-{'[0-9a-f]' * 6}-*"
        for log in (caller_root() / STATE_FOLDER / SEARCHES).glob(f"{folders}/*.jsonl"):
            with suppress(InputError):
                inputs = {case.sha256.input for case in read_run(log).cases.values()}
                if log.name == TEST_LOG:
                    past.tests[log.parent] = inputs
                else:
                    past.searched.update(inputs)
        return past


def split(cases: Sequence[Case], past: PastSearches, note: Note) -> tuple[list[Case], list[Case]]:
    """The cases to search on, and those to test on. No input is on both sides.

    An input is tested once, however many cases have it, as their results would go together.
    """
    held = [case for case in cases if HOLDOUT in case.tags]
    if seen := [case.id for case in held if input_sha256(case) in past.searched]:
        note(f"warning: an earlier search learnt from {listed(seen)}, which may flatter the test.")
    inputs = set(map(_input, held)) or _half_of_the_inputs(cases, past)
    search = [case for case in cases if _input(case) not in inputs]
    tested = sorted((c for c in held or cases if _input(c) in inputs), key=_is_critical)
    kept = {case.id for case in {_input(case): case for case in tested}.values()}
    if not (search and kept):
        raise SkillEvalError(
            "a search needs cases to learn from, and others to be tested on. Add cases with other "
            "inputs, and leave some without the tag holdout."
        )
    return search, [case for case in cases if case.id in kept]


def _is_critical(case: Case) -> bool:
    return is_critical(case.tags)


def _input(case: Case) -> str:
    task = case.input.task
    return fold(case.input.user_prompt) + (task.inputs_sha256 if task else "")


def _half_of_the_inputs(cases: Sequence[Case], past: PastSearches) -> set[str]:
    """At first that is half of each suite, and of each side of a trigger set."""
    groups: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for given, case in {_input(case): case for case in cases}.items():
        groups[case.id.rpartition("/")[0], bool(case.input.should_trigger)].append(given)
    seeded = random.Random(_SEED)
    dealt = [
        each for key in sorted(groups) for each in seeded.sample(groups[key], len(groups[key]))
    ]
    in_a_test = set().union(*past.tests.values())
    searched = {_input(case) for case in cases if input_sha256(case) in past.searched}
    tested = {_input(case) for case in cases if input_sha256(case) in in_a_test} - searched
    new = [each for each in (*dealt[::2], *dealt[1::2]) if each not in searched | tested]
    return tested.union(new[: max(len(dealt[::2]) - len(tested), 0)])
