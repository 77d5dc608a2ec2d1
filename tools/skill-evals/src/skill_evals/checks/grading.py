"""Grades one reply: first as a whole, then check by check, and last by the judge."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from skill_evals.checks.extract import Extraction, extract
from skill_evals.checks.judging.adjudicator import Adjudicator, CheckerError
from skill_evals.checks.output_schema import schema_outcomes
from skill_evals.checks.scan import UnusableReplyError, without_reasoning
from skill_evals.core.case import Case
from skill_evals.core.check import Answer, Judgment, Outcome, Question, Ruling, Status
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import leaves
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.verdicts import Grade, Verdict

_EARLY_STOPS = {
    Stop.LENGTH: "cut off at the token limit; raise --max-tokens if the answer needs more",
    Stop.REFUSAL: "a refusal",
    Stop.TOOL_CALL: "it stopped to use a tool, and none is offered",
    Stop.SCHEMA: "the provider could not make it meet the output schema",
    Stop.COMMAND: "a command before the last one failed; -v shows its stderr",
    Stop.STEPS: "the agent reached its own limit on turns or cost",
}


def grade_locally(
    case: Case, reply: Reply, rulings: Mapping[Question, Ruling] | None = None
) -> Grade:
    """Apply every check. Those that await a ruling are left pending."""
    try:
        found = _find_answer(case, reply)
    except UnusableReplyError as error:
        return Grade((Outcome("reply", Status.FAILED, note=str(error)),))
    answer = Answer(reply, found.said, found.value, found.prose, rulings or {})
    outcomes = [outcome for check in case.checks for outcome in check.apply(answer)]
    if all(outcome.status is Status.EXCUSED for outcome in outcomes):
        note = "nothing was checked: every check is optional and its field is absent"
        outcomes.append(Outcome("reply", Status.FAILED, note=note))
    if case.output_schema is not None and found.value is not None:
        outcomes += schema_outcomes(case.output_schema, found.value)
    return Grade(tuple(outcomes), (found.note,) if found.value is not None and found.note else ())


async def grade(case: Case, reply: Reply, panel: Adjudicator) -> Grade:
    """Grade locally, and turn to the panel only if that leaves the verdict open."""
    local = grade_locally(case, reply)
    if local.verdict is not Verdict.MANUAL:
        return local
    questions = list(dict.fromkeys(q for outcome in local.outcomes for q in outcome.questions))
    try:
        rulings = await panel.rule(case, reply, questions)
    except ModelError as error:
        unheard = (
            *local.outcomes,
            Outcome.unasked("checker" if isinstance(error, CheckerError) else "judge", error),
        )
        return Grade(unheard, local.notes, _judgments(questions, {}))
    ruled = grade_locally(case, reply, rulings) if rulings else local
    notes = (*ruled.notes, *_remarks(rulings))
    return Grade(ruled.outcomes, notes, _judgments(questions, rulings))


def _judgments(
    questions: list[Question], rulings: Mapping[Question, Ruling]
) -> tuple[Judgment, ...]:
    return tuple(Judgment(each, rulings.get(each)) for each in questions if not each.command)


def _remarks(rulings: Mapping[Question, Ruling]) -> Iterator[str]:
    for question, ruling in rulings.items():
        if ruling.is_split:
            yield f"the judge's votes on {question.name} differ: {show(ruling.votes)}"
        if ruling.disputed_by:
            yield f"on {question.name}, the judge's ruling stands against a {ruling.disputed_by}"
        if not ruling.is_the_judges and not question.command:
            yield f"{question.name} was settled by a {ruling.by}"


def _find_answer(case: Case, reply: Reply) -> Extraction:
    if reply.stop in _EARLY_STOPS:
        raise UnusableReplyError(_EARLY_STOPS[reply.stop])
    _refuse_echo(case, reply.text)
    if case.task:
        said = without_reasoning(reply.text.removeprefix("\ufeff"))
        work = reply.work
        if not said and not (work and (work.files or work.calls or case.task.commands)):
            raise UnusableReplyError("blank")
        return Extraction(None, "", said)
    fields = frozenset().union(*(check.fields for check in case.checks))
    found = extract(reply.text.removeprefix("\ufeff"), fields)
    if fields or case.output_schema is not None:
        if found.value is None:
            raise UnusableReplyError(found.note)
        _refuse_answer_from_the_input(case.user_prompt, found)
        found = replace(found, prose="")
    _refuse_echo(case, "".join(leaf for leaf in leaves(found.value) if isinstance(leaf, str)))
    return found


def _refuse_answer_from_the_input(user_prompt: str, found: Extraction) -> None:
    """The user prompt may hold an example too."""
    asked, said, prose = ("".join(t.split()) for t in (user_prompt, found.said, found.prose))
    if prose and asked in said and asked not in prose:
        raise UnusableReplyError("an echo: its JSON is part of the prompt that it repeats")


def _refuse_echo(case: Case, text: str) -> None:
    said = "".join(text.split())
    for part in (case.prompt.system, case.output_spec):
        if (instructions := "".join(part.split())) and instructions in said:
            raise UnusableReplyError("an echo: it repeats the prompt's instructions")
