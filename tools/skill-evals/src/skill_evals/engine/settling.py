"""Tells when the repeats so far have settled a case, so that the rest need not be run."""

from collections.abc import Sequence
from dataclasses import replace

from skill_evals.core.case import Case
from skill_evals.core.check import THE_REPLY
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.runlog.events import TrialKey
from skill_evals.runlog.repeats import RunSettings
from skill_evals.runlog.run import Run


def fewest_repeats(case: Case, settings: RunSettings) -> int:
    """No fewer can settle the case, so these may run at once."""
    return min(settings.passes_needed(case.input.should_trigger), _failures_needed(case, settings))


def is_settled(case: Case, key: TrialKey, run: Run) -> bool:
    """Whether the repeats before this one decide the case or, in a rerun, that rerun."""
    settings = run.header.settings
    first = key.repeat - (key.repeat - 1) % settings.repeats
    grades = [run.trial(replace(key, repeat=n)).grade for n in range(first, key.repeat)]
    passes = sum(grade.verdict is Verdict.PASS for grade in grades)
    if passes >= settings.passes_needed(case.input.should_trigger):
        return True
    # With several checks, a further repeat may change which of them count as failed.
    return case.check_count == 1 and _wrong_answers(grades) >= _failures_needed(case, settings)


def _failures_needed(case: Case, settings: RunSettings) -> int:
    # Under `--need`, a baseline tells a check that fails at times from one that always does.
    if not settings.triggers_by_majority:
        return settings.repeats
    return settings.repeats - settings.passes_needed(case.input.should_trigger) + 1


def _wrong_answers(grades: Sequence[Grade]) -> int:
    """An unusable reply does not say whether the skill fires, and the trigger rates ask that."""
    failed = (grade for grade in grades if grade.verdict is Verdict.FAIL)
    return sum(all(outcome.name != THE_REPLY for outcome in grade.outcomes) for grade in failed)
