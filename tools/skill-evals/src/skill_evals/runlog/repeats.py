"""How often a case is tried, and how many tries must pass. Trigger queries go by vote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.core.case import Case
from skill_evals.suites.selection import Note

_TRIGGER_REPEATS = 3


@dataclass(frozen=True)
class RunSettings:
    """The settings that decide a run's verdicts, as its log stores them."""

    exact: bool = False
    repeats: int = 1
    need: int = 1
    votes: int = 1
    triggers_by_majority: bool = True
    confirm: int = 0

    def passes_needed(self, should_trigger: bool | None) -> int:
        """A skill counts as triggered if it loads in half of the repeats or more."""
        if should_trigger is None or not self.triggers_by_majority:
            return self.need
        half = math.ceil(self.repeats / 2)
        return half if should_trigger else self.repeats - half + 1

    def repeats_of_rerun(self, number: int) -> range:
        """A rerun is a further set of repeats, numbered on from the last. The first is number 1."""
        return range(number * self.repeats + 1, (number + 1) * self.repeats + 1)


def default_repeats(cases: Sequence[Case], note: Note) -> int:
    is_trigger = [case.input.should_trigger is not None for case in cases]
    if all(is_trigger):
        return _TRIGGER_REPEATS
    if any(is_trigger):
        note("Among other cases, each trigger query is asked once. Alone it gets three tries.")
    return 1
