"""Runs a passing case's checkers on its starting files, to find those that need no work.

This finds a checker that cannot fail, whatever its language and whatever the slip.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from skill_evals.checks.guards import IDLE, idle_from
from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.programs import is_an_expression, unwrapped
from skill_evals.core.case import Case
from skill_evals.core.check import Question, Ruling
from skill_evals.core.commands import split_command
from skill_evals.core.errors import ModelError
from skill_evals.core.jsontext import dumps
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Grade, Verdict

_STARTS_WITH_A_NEGATION = re.compile(r"""(?:\w+ -\w*c )?(?:!|(?:test|\[) (?:!|-z)) """)


async def idle_rulings(
    case: Case,
    transcript: Transcript,
    adjudicator: Adjudicator,
    graded: Grade,
    rulings: Mapping[Question, Ruling],
) -> dict[Question, Ruling]:
    """What the checkers say of an agent that did nothing, where that is not known yet."""
    found: dict[Question, Ruling] = {}
    run_checker = adjudicator.run_checker
    if not (run_checker and case.input.calls_a_model and graded.verdict is Verdict.PASS):
        return found
    checkers = [question for question in rulings if question.command]
    asking = {outcome.name for outcome in graded.outcomes if not outcome.guard}
    if asking - {question.name for question in checkers}:  # The pass does not rest on them alone.
        checkers = list(filter(_seems_to_ask_for_work, checkers))
    for question in checkers:
        if _when_idle(question) not in rulings:
            with suppress(ModelError):  # One that breaks without the work does need the work.
                ruling = await run_checker(case, idle_from(transcript.work), question)
                found[_when_idle(question)] = ruling
    return found


def idle_notes(graded: Grade, rulings: Mapping[Question, Ruling]) -> Iterator[str]:
    """A case with only guards is named as a whole, so its checkers get no note."""
    if graded.verdict is not Verdict.PASS or all(each.guard for each in graded.outcomes):
        return
    for question, ruling in rulings.items():
        is_of_an_idle_agent = question.command and question == _when_idle(question)
        if is_of_an_idle_agent and ruling.holds and _seems_to_ask_for_work(question):
            yield f"{question.name} also holds with no work done, so it is only a guard"


def _when_idle(question: Question) -> Question:
    return replace(question, candidate=dumps(IDLE.text))


def _seems_to_ask_for_work(question: Question) -> bool:
    """`! grep -q TODO` is plainly a guard. So is a command that is expected to fail."""
    expects_a_failure = question.protocol and not question.protocol.fault(1, "", "")
    if is_an_expression(question) or expects_a_failure:
        return False
    _, argv = unwrapped(split_command(question.command or ""))
    return not _STARTS_WITH_A_NEGATION.match(" ".join(argv))
