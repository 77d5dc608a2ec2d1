"""Rules on the cases of one suite of tasks or trigger queries, in any format."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from skill_evals.audit.lint.rule import RuleSet, Severity, lowered
from skill_evals.checks.agent import WorkspaceCheck
from skill_evals.checks.guards import is_a_guard
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.matchers.values import Equals
from skill_evals.checks.task_assertions import JudgedAssertion
from skill_evals.core.case import Case
from skill_evals.core.check import Check
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import fold, show
from skill_evals.core.jsontext import dumps
from skill_evals.core.scenario import Scenario, StubRule
from skill_evals.core.work import Task, files_sha256
from skill_evals.solvers.inputs import TaskInput
from skill_evals.suites.readers.tasks.task_checks import NOTHING_TO_CHECK

RULES = RuleSet[Sequence[Case]]()


@RULES.add("weak-task", Severity.WARNING, habit=True)
def _weak_task(cases: Sequence[Case]) -> Iterator[Problem]:
    """A task checks nothing, or only limits, what must be absent, and what its own files meet.

    Why: It is MANUAL for ever, or passes a reply that says nothing of use.
    Fix: Add an assertion, or a file under `expect`.
    """
    for case in cases:
        if isinstance(case.input, TaskInput) and all(map(_is_weak, case.all_checks)):
            yield Problem(case.path, f"Nothing says what {case.id} must do.", case.line)
            continue
        for number, turn in enumerate(case.turns, 1):
            if turn.checks and all(map(_is_weak, turn.checks)):
                yield Problem(case.path, f"Turn {number} of {case.id} has only guards.", case.line)


@RULES.add("already-met", Severity.WARNING, habit=True)
def _already_met(cases: Sequence[Case]) -> Iterator[Problem]:
    """A check asks for something of a file, and the file that the task starts with has it.

    Why: It holds though the agent does nothing.
    Fix: Check what must change or, to keep a file as it is, say `"changed": false`.
    """
    for case in cases:
        for check in case.all_checks if isinstance(case.input, TaskInput) else ():
            if isinstance(check, WorkspaceCheck) and _asks_of_a_file(check) and is_a_guard(check):
                yield Problem(
                    case.path, f"In {case.id}, {show(check.name)} holds at the start.", case.line
                )


def _asks_of_a_file(check: WorkspaceCheck) -> bool:
    denies = isinstance(check.matcher, Not) or check.matcher == Equals(False)
    return check.name.endswith((" exists", " text", " json", " rows")) and not denies


@RULES.add("hidden-rule", Severity.WARNING)
def _hidden_rule(cases: Sequence[Case]) -> Iterator[Problem]:
    """A rule of a stub or a fake server comes after one that takes all of its calls.

    Why: The first rule that fits answers, so this one never does.
    Fix: Put the narrower rule first.
    """
    for case in cases:
        scenario = case.input.task.scenario if case.input.task else Scenario()
        tools = {
            f"{s}/{name}": t.rules for s, own in scenario.mcp.items() for name, t in own.items()
        }
        for name, rules in {**scenario.stubs, **tools}.items():
            for earlier, later in combinations(rules, 2):
                # A case may well override a rule that it shares with others.
                if earlier.part == later.part and _hides(earlier, later):
                    first, second = (show(each.wanted or "*") for each in (earlier, later))
                    yield Problem(case.path, f"For {name}, the rule {first} hides {second}.")


def _hides(earlier: StubRule, later: StubRule) -> bool:
    if earlier.wanted in (None, {}, "*", later.wanted):
        return True
    if isinstance(earlier.wanted, str) and isinstance(later.wanted, str):
        # A `*` in the later glob is matched as a character, which only a `*` can take.
        return not set(earlier.wanted) & set("?[") and earlier.surely_fits(later.wanted)
    is_exact = not re.search(r'"\$|^".*[*?\[]', dumps(later.wanted)) and later.wanted is not None
    return is_exact and earlier.surely_fits(later.wanted)


def _is_weak(check: Check) -> bool:
    if isinstance(check, JudgedAssertion) and check.question.name == NOTHING_TO_CHECK:
        return True
    return is_a_guard(check)


@RULES.add("duplicate-task", Severity.WARNING, habit=True)
def _duplicate_task(cases: Sequence[Case]) -> Iterator[Problem]:
    """Two cases in one suite have the same input. It is a note if they ask different things of it,
    as a task and a trigger query do.

    Why: It counts twice in every rate, and if the answers conflict one of them must fail.
    Fix: Merge the two, or change one.
    """
    seen: dict[tuple[str, ...], list[Case]] = {}
    for case in cases:
        task = case.input.task or Task("", skill="")
        key = (fold(case.input.user_prompt), files_sha256(task.inputs), task.scenario.sha256)
        if earlier := seen.setdefault((task.skill, *key), []):
            twin = next((each for each in earlier if _ask_the_same(each, case)), None)
            message = f"{case.id} has the same input as {(twin or earlier[0]).id}."
            problem = Problem(case.path, message, case.line)
            yield problem if twin else lowered(problem)
        earlier.append(case)


def _ask_the_same(one: Case, other: Case) -> bool:
    if isinstance(one.input, TaskInput):
        return one.checks_sha256 == other.checks_sha256
    return one.input.kind == other.input.kind
