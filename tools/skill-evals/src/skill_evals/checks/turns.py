"""Grades a scripted conversation: each turn by its own checks, and then the whole by the case's."""

from collections.abc import Sequence
from dataclasses import replace

from skill_evals.checks.agent import WorkspaceCheck, exit_status, replies_in
from skill_evals.checks.grading import PREDATES, grade, too_little_shown
from skill_evals.checks.guards import is_an_error_message
from skill_evals.checks.judging.adjudicator import Adjudicator
from skill_evals.checks.tool_kinds import SKILL, kind_of
from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.core.check import THE_REPLY, Answer, Check, Outcome, Status
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import show
from skill_evals.core.reply import Stop
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Grade


async def grade_whole(case: Case, transcript: Transcript, adjudicator: Adjudicator) -> Grade:
    """Grades any case. A conversation that was cut off is never graded as finished."""
    if not case.turns:
        return await grade(case, transcript, adjudicator)
    adjudicator = replace(adjudicator, labelled_as=(case.input.user_prompt, transcript.text))
    taken = min(len(transcript.turns), len(case.turns))
    grades = [await grade_turn(case, transcript, n + 1, adjudicator) for n in range(taken)]
    whole = replace(transcript, text="\n\n".join(replies_in(transcript)))
    answer = Answer(whole, whole.text, None, task=case.input.task)
    is_finished = taken == len(case.turns) and transcript.stop is Stop.COMPLETE
    if is_finished:
        grades.append(await grade(case, whole, adjudicator) if case.checks else Grade(()))
    else:
        why = _why_it_ended(grades)
        grades += [_not_reached(turn.checks, why) for turn in case.turns[taken:]]
        grades.append(_seen_so_far(case.checks, answer, why))
    grades[-1] = _placed_in_turns(case, transcript, grades[-1])
    outcomes = _numbered(case, grades)
    if is_finished:
        outcomes += too_little_shown(case, answer, outcomes)
    notes = dict.fromkeys(note for each in grades for note in each.notes)
    return Grade(tuple(outcomes), tuple(notes), tuple(j for each in grades for j in each.judgments))


async def grade_turn(
    case: Case, transcript: Transcript, number: int, adjudicator: Adjudicator
) -> Grade:
    """The first turn is number 1. Its checks see that turn alone."""
    turn = case.turns[number - 1]
    given = case.input if number == 1 else replace(case.input, user_prompt=turn.user)
    taken = transcript.turns[number - 1]
    graded = await grade(replace(case, input=given, checks=turn.checks), taken, adjudicator)
    checks = (*turn.checks, *(case.checks if number == len(case.turns) else ()))
    outcomes = (*graded.outcomes, *_breakdown(taken, checks, graded))
    notes = (note if note == PREDATES else f"turn {number}: {note}" for note in graded.notes)
    return replace(graded, outcomes=outcomes, notes=tuple(notes))


def _breakdown(turn: Transcript, checks: Sequence[Check], graded: Grade) -> list[Outcome]:
    """An agent that breaks down in one turn meets its guards, and other turns would hide that."""
    work = turn.work
    if turn.stop is not Stop.COMPLETE:
        return []
    is_expected = any(isinstance(c, WorkspaceCheck) and c.observe is exit_status for c in checks)
    if work and work.exit_status and not is_expected:
        note = f"the agent exited with {work.exit_status}, and this turn has no exit_status"
        return [Outcome(ModelError.subject, Status.ERROR, note=note)]
    did_something = work and work.did_something
    only_guards = all(each.guard for each in graded.outcomes)
    if only_guards and not did_something and is_an_error_message(turn.text):
        return [Outcome(THE_REPLY, Status.FAILED, note=f"an error message: {show(turn.text)}")]
    only_loaded = work and all(kind_of(call.name) == SKILL for call in work.own_calls)
    if work and work.calls and only_loaded and only_guards and not turn.text.strip():
        return [Outcome(THE_REPLY, Status.FAILED, note="blank, after it only loaded a skill")]
    return []


def _why_it_ended(grades: Sequence[Grade]) -> str:
    if not grades:
        return "the stored reply is to one message, and this case is a conversation"
    if any(each.status in (Status.FAILED, Status.ERROR) for each in grades[-1].outcomes):
        return f"not reached, as the conversation ended at turn {len(grades)}"
    cause = f"the conversation was stopped at turn {len(grades)}, which then failed its checks"
    return f"{cause}. Run it again or, with recordings, give {option('refresh')}"


def _not_reached(checks: Sequence[Check], why: str) -> Grade:
    numbers: Sequence[int | None] = range(len(checks)) or [None]
    return Grade(tuple(Outcome("checks", Status.ERROR, note=why, check=n) for n in numbers))


def _seen_so_far(checks: Sequence[Check], answer: Answer, why: str) -> Grade:
    """A guard that is broken stays broken, however the conversation would have gone on."""
    outcomes = []
    for number, check in enumerate(checks):
        broken = [each for each in check.apply_so_far(answer) if each.status is Status.FAILED]
        found = broken or [Outcome("checks", Status.ERROR, note=why)]
        outcomes += [replace(each, check=number, guard=bool(broken)) for each in found]
    return Grade(tuple(outcomes))


def _placed_in_turns(case: Case, transcript: Transcript, whole: Grade) -> Grade:
    """Says in which turn a guard on the whole conversation was broken."""

    def placed(outcome: Outcome) -> Outcome:
        if outcome.status is Status.FAILED and outcome.check is not None:
            for number, turn in enumerate(transcript.turns, 1):
                answer = Answer(turn, turn.text, None, task=case.input.task)
                so_far = case.checks[outcome.check].apply_so_far(answer)
                if any(each.status is Status.FAILED for each in so_far):
                    note = ", ".join(filter(None, (f"in turn {number}", outcome.note)))
                    return replace(outcome, note=note)
        return outcome

    return replace(whole, outcomes=tuple(map(placed, whole.outcomes)))


def _numbered(case: Case, grades: Sequence[Grade]) -> list[Outcome]:
    """`grades` has one for each turn, and then the one for the whole."""
    outcomes, start = [], 0
    for number, graded in enumerate(grades, 1):
        prefix = f"turn {number}: " if number <= len(case.turns) else ""
        for each in graded.outcomes:
            position = None if each.check is None else start + each.check
            outcomes.append(replace(each, name=prefix + each.name, check=position))
        start += len(case.turns[number - 1].checks) if prefix else 0
    return outcomes
