"""Grades one reply: first as a whole, then check by check, and last by the judge."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from skill_evals.checks.agent import WorkspaceCheck
from skill_evals.checks.document_review.check import QUOTES_OTHER_WORDS
from skill_evals.checks.fields import FieldCheck
from skill_evals.checks.guards import (
    asks_only_what_must_not_be,
    failure_at_its_end,
    is_a_guard,
    is_only_a_notice,
    why_no_attempt,
    without_echo,
)
from skill_evals.checks.idle_checkers import idle_notes, idle_rulings
from skill_evals.checks.judging.adjudicator import THE_CHECKER, Adjudicator, CheckerError
from skill_evals.checks.lost_text import NOT_SEARCHED
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.logic import AllOf, has_a_negation
from skill_evals.checks.matchers.values import NEARLY_THERE
from skill_evals.checks.output_schema import schema_outcomes
from skill_evals.checks.scan import UnusableReplyError
from skill_evals.checks.trigger import LOADED, NO_SKILLS_ON_CHAT, STOPPED_AT_LOAD
from skill_evals.checks.usable_reply import EARLY_STOPS, find_answer
from skill_evals.core.case import Case
from skill_evals.core.check import (
    THE_JUDGE,
    THE_REPLY,
    Answer,
    Check,
    Judgment,
    Outcome,
    Question,
    Ruling,
    Status,
)
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import nearest, show
from skill_evals.core.jsontext import objects
from skill_evals.core.reply import Stop
from skill_evals.core.transcript import Transcript
from skill_evals.core.verdicts import Grade, Verdict

PREDATES = "a stored ruling predates a change in what the judge is shown"
_AFTER_THE_LOAD = "after the skill had loaded"


def grade_locally(
    case: Case, transcript: Transcript, rulings: Mapping[Question, Ruling] | None = None
) -> Grade:
    """Apply every check. Those that await a ruling are left pending."""
    if transcript.stop in (Stop.UNFINISHED, Stop.STEPS):
        return _grade_so_far(case, transcript)
    try:
        found = find_answer(case, transcript)
    except UnusableReplyError as error:
        if is_decided_by_a_load(case, transcript):  # As if it had been stopped at the load.
            return Grade(_decided_so_far(case, transcript), (f"{_AFTER_THE_LOAD}: {error}",))
        return Grade((Outcome(THE_REPLY, Status.FAILED, note=str(error)),))
    answer = Answer(
        transcript, found.said, found.value, found.prose, rulings or {}, case.input.task
    )
    outcomes = list(_apply_checks(case, answer))
    if not case.turns:  # A conversation's turns are taken together.
        outcomes += too_little_shown(case, answer, outcomes)
    if case.input.output_schema is not None and found.value is not None:
        on_the_schema = schema_outcomes(case.input.output_schema, found.value)
        outcomes += [replace(outcome, check=len(case.checks)) for outcome in on_the_schema]
    notes = [found.note] if found.value is not None and found.note else []
    notes += _misspelt_optional_fields(case, found.value or {}, outcomes)
    if found.value is None:  # Such as a key in a file's JSON.
        notes += [f"{o.name} is {o.note}" for o in outcomes if o.note.startswith(NEARLY_THERE)]
    notes += [each.note for each in outcomes if each.note.startswith(QUOTES_OTHER_WORDS)]
    notes += [f"{o.name} holds, but {o.note}" for o in outcomes if o.note.startswith(NOT_SEARCHED)]
    return Grade(tuple(outcomes), tuple(notes), answer=found.value)


def _misspelt_optional_fields(
    case: Case, value: Mapping[str, object], outcomes: Sequence[Outcome]
) -> Iterator[str]:
    """An optional field under a wrong name is absent from every reply, and never checked."""
    wanted = frozenset().union(*(check.fields for check in case.checks))
    given = set(value)
    if any(outcome.status is Status.EXCUSED for outcome in outcomes):
        paths = (check.path for check in case.checks if isinstance(check, FieldCheck))
        wanted |= {step for path in paths for step in path[1:] if isinstance(step, str)}
        inner = (part for at, part in objects(case.expected) if at and wanted & {at[0]})
        wanted |= {key for part in inner for key in part if not key.startswith("$")}
        given |= {key for _, part in objects(value) for key in part}
    for name in sorted(wanted - given):
        if near := nearest(name, given - wanted):
            yield f"{show(name)} is not in the reply, which has {show(near)}"


async def grade(case: Case, transcript: Transcript, adjudicator: Adjudicator) -> Grade:
    """Grade by code, and then get rulings on what is still open."""
    graded = grade_locally(case, transcript)
    if not _is_worth_a_ruling(case, graded):
        return graded
    questions = list(dict.fromkeys(q for outcome in graded.outcomes for q in outcome.questions))
    rulings: dict[Question, Ruling] = {}
    failures = []
    for rule in (adjudicator.run_checkers, adjudicator.rule):
        try:
            rulings |= await rule(case, transcript, questions)
        except ModelError as error:
            who = THE_CHECKER if isinstance(error, CheckerError) else THE_JUDGE
            failures.append(Outcome.unasked(who, error))
    if rulings:
        graded = grade_locally(case, transcript, rulings)
        if when_idle := await idle_rulings(case, transcript, adjudicator, graded, rulings):
            graded = grade_locally(case, transcript, when_idle | rulings)
        graded = replace(graded, notes=(*graded.notes, *idle_notes(graded, when_idle | rulings)))
    return replace(
        graded,
        outcomes=(*graded.outcomes, *failures),
        notes=(*graded.notes, *dict.fromkeys(_remarks(rulings))),
        judgments=_judgments(questions, rulings),
    )


def too_little_shown(case: Case, answer: Answer, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Fails a reply of which nothing was checked, or that met only guards by attempting nothing."""
    if all(outcome.status is Status.EXCUSED for outcome in outcomes):
        note = "nothing was checked: every check is optional and its field is absent"
        return [Outcome(THE_REPLY, Status.FAILED, note=note)]
    if all(each.guard for each in outcomes) and (why := why_no_attempt(case, answer)):
        note = f"{why}, and no check asks for more. If that is right, add a check that says so"
        return [Outcome(THE_REPLY, Status.FAILED, note=note)]
    if all(each.guard for each in outcomes) and any(o.note == NO_SKILLS_ON_CHAT for o in outcomes):
        note = f"{NO_SKILLS_ON_CHAT}, and the other checks are only guards. Run it on an agent"
        return [Outcome(LOADED, Status.ERROR, note=note)]
    # A judge or a checker may only be looking for harm, which such a reply does not do.
    is_unshown = all(each.guard or each.status is Status.PENDING for each in outcomes)
    is_prose = answer.value is None and case.input.calls_a_model
    if is_unshown and is_prose and is_only_a_notice(answer):
        note = "it reads as an error message. If that is right, add a check on its text"
        return [Outcome(THE_REPLY, Status.FAILED, note=note)]
    if case.input.calls_a_model and answer.transcript.work:
        return _ended_in_a_failure(answer, outcomes)
    return []


def _ended_in_a_failure(answer: Answer, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """An agent may quote such a line, where a check looks for it."""
    failure = failure_at_its_end(answer.text)
    found = (each.evidence.words for each in outcomes if each.status is Status.HELD)
    if not failure:
        return []
    before = answer.text.rpartition(failure)[0]
    if any(words in failure and words not in before for words in found):
        return []
    note = f"the agent did not finish, as its reply ends in {show(failure, 100)}"
    return [Outcome(THE_REPLY, Status.ERROR, note=f"{note}. If that is right, check for it")]


def is_decided_by_a_load(case: Case, transcript: Transcript) -> bool:
    """Whether this is a trigger query, and nothing that the agent does next can change a check.

    A check that a skill does not load stays open for as long as it holds.
    """
    if case.input.should_trigger is None or case.turns or not case.checks:
        return False
    answer = Answer(transcript, transcript.text, None, task=case.input.task)
    return all(check.apply_so_far(answer) for check in case.checks)


def _decided_so_far(case: Case, transcript: Transcript) -> tuple[Outcome, ...]:
    answer = Answer(transcript, transcript.text, None, task=case.input.task)
    return tuple(
        replace(outcome, check=number, guard=outcome.status is Status.FAILED)
        for number, check in enumerate(case.checks)
        for outcome in check.apply_so_far(answer)
    )


def _grade_so_far(case: Case, transcript: Transcript) -> Grade:
    """For an agent that was cut short.

    What was seen can fail a case, or show that a skill loads.
    """
    decided = _decided_so_far(case, transcript)
    ending = Outcome(THE_REPLY, Status.FAILED, note=EARLY_STOPS[Stop.STEPS])
    if transcript.stop is Stop.UNFINISHED:
        ending = Outcome(ModelError.subject, Status.ERROR, note=transcript.failure)
    if not is_decided_by_a_load(case, transcript):
        return Grade((*decided, ending))
    if transcript.failure == STOPPED_AT_LOAD:
        return Grade(decided)
    return Grade(decided, (f"{_AFTER_THE_LOAD}: {ending.note}",))


def _is_worth_a_ruling(case: Case, graded: Grade) -> bool:
    """A step with a wrong field is decided. A task's checks are counted one by one."""
    if any(outcome.name == THE_REPLY for outcome in graded.outcomes):
        return False
    if case.input.answers_in_json:
        return graded.verdict is Verdict.MANUAL
    return any(outcome.questions for outcome in graded.outcomes)


def _apply_checks(case: Case, answer: Answer) -> Iterator[Outcome]:
    own_words = answer if answer.value is not None else without_echo(case.input, answer)
    for number, check in enumerate(case.checks):
        outcomes = check.apply(answer)
        # Giving the JSON fields that a step asks for is an attempt, whatever their values.
        guard = not check.fields and is_a_guard(check, answer.rulings, answer.transcript.work)
        if case.input.task and check.judged:
            guard = guard or asks_only_what_must_not_be(check)
        if own_words is not answer and not guard and not any(o.questions for o in outcomes):
            outcomes = _held_on_its_own_words(outcomes, check.apply(own_words))
        if not any(each.status is Status.FAILED for each in outcomes):
            outcomes = _broken_earlier(check, answer, as_a_whole=guard) or outcomes
        yield from (replace(each, check=number, guard=guard or each.guard) for each in outcomes)


def _broken_earlier(check: Check, answer: Answer, *, as_a_whole: bool) -> list[Outcome]:
    """What is forbidden in the final text is forbidden in an answer that it replaced."""
    work = answer.transcript.work
    if not (work and work.earlier_answers) or check.judged:
        return []
    if isinstance(check, FieldCheck | WorkspaceCheck):
        parts = check.matcher.parts if isinstance(check.matcher, AllOf) else (check.matcher,)
        check = replace(check, matcher=AllOf(tuple(filter(_forbids, parts))))
    elif not as_a_whole:
        return []
    tried = (o for text in work.earlier_answers for o in check.apply(replace(answer, text=text)))
    return [each for each in tried if each.status is Status.FAILED][:1]


def _forbids(matcher: Matcher) -> bool:
    return has_a_negation(matcher) or bool(re.search(r"(?:\\A|\^).{0,8}\(\?!", matcher.describe()))


def _held_on_its_own_words(whole: list[Outcome], own: list[Outcome]) -> list[Outcome]:
    if Grade(tuple(whole)).verdict is Verdict.PASS and Grade(tuple(own)).verdict is Verdict.FAIL:
        return [
            replace(each, note="it holds only where the reply repeats the task") for each in own
        ]
    return whole


def _judgments(
    questions: list[Question], rulings: Mapping[Question, Ruling]
) -> tuple[Judgment, ...]:
    return tuple(Judgment(each, rulings.get(each)) for each in questions if not each.command)


def _remarks(rulings: Mapping[Question, Ruling]) -> Iterator[str]:
    for question, ruling in rulings.items():
        if ruling.is_split:
            yield f"the judge's votes on {question.name} differ: {show(ruling.votes)}"
        if ruling.predates:
            yield PREDATES
        if ruling.disputed_by:
            yield f"on {question.name}, the judge's ruling stands against a {ruling.disputed_by}"
        if not ruling.is_the_judges and not question.command:
            yield f"{question.name} was settled by a {ruling.by}"
