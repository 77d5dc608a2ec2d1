"""Rules on `evals.json` tasks and trigger sets."""

from collections.abc import Iterator, Sequence

from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.checks.guards import is_a_guard
from skill_evals.checks.task_assertions import JudgedAssertion
from skill_evals.core.case import Case
from skill_evals.core.check import Check
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import fold
from skill_evals.solvers.inputs import TaskInput
from skill_evals.suites.readers.tasks.task_checks import NOTHING_TO_CHECK

RULES = RuleSet[Sequence[Case]]()


@RULES.add("one-sided-triggers", Severity.WARNING)
def _one_sided(cases: Sequence[Case]) -> Iterator[Problem]:
    """A trigger set has no query that should not fire, or none that should.

    Why: A skill that always fires, or never does, passes it.
    Fix: Add queries of the other kind. Near misses tell the most.
    """
    queries = [case for case in cases if case.input.should_trigger is not None]
    if len(wanted := {case.input.should_trigger for case in queries}) == 1:
        kind = "negative" if wanted == {True} else "positive"
        yield Problem(queries[0].path, f"It has no {kind} query.", queries[0].line)


@RULES.add("weak-task", Severity.WARNING)
def _weak_task(cases: Sequence[Case]) -> Iterator[Problem]:
    """A task checks nothing, or only limits, what must be absent, and what its own files meet.

    Why: It is MANUAL for ever, or passes a reply that says nothing of use.
    Fix: Add an assertion, or a file under `expect`.
    """
    for case in cases:
        if isinstance(case.input, TaskInput) and all(map(_is_weak, case.checks)):
            yield Problem(case.path, f"Nothing says what {case.id} must do.", case.line)


def _is_weak(check: Check) -> bool:
    if isinstance(check, JudgedAssertion) and check.question.name == NOTHING_TO_CHECK:
        return True
    return is_a_guard(check)


@RULES.add("duplicate-task", Severity.WARNING)
def _duplicate_task(cases: Sequence[Case]) -> Iterator[Problem]:
    """Two cases in one file have the same input.

    Why: It counts twice in every rate, and if the answers conflict one of them must fail.
    Fix: Merge the two, or change one.
    """
    first_with: dict[tuple[str, ...], Case] = {}
    for case in cases:
        key = (fold(case.input.user_prompt), *(case.input.task.inputs if case.input.task else ()))
        if (first := first_with.setdefault(key, case)) is not case:
            yield Problem(case.path, f"{case.id} has the same input as {first.id}.", case.line)
