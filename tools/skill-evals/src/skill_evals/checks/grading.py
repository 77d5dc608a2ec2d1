"""Grades one reply: first as a whole, then check by check, and last by the judge."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from skill_evals.checks.extract import Extraction, extract
from skill_evals.checks.judge import Hearing, UnusableVerdictError
from skill_evals.checks.output_schema import schema_outcomes
from skill_evals.checks.scan import UnusableReplyError
from skill_evals.core.case import Case
from skill_evals.core.check import Answer, Outcome, Question, Ruling, Status
from skill_evals.core.errors import ModelError
from skill_evals.core.jsontext import leaves
from skill_evals.core.model import Request, Role
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.text import show
from skill_evals.core.verdicts import Grade, Verdict

AskJudge = Callable[[Request], Awaitable[Reply]]

_JUDGE_ATTEMPTS = 2
_EARLY_STOPS = {
    Stop.LENGTH: "cut off at the token limit; raise --max-tokens if the answer needs more",
    Stop.REFUSAL: "a refusal",
    Stop.TOOL_CALL: "it stopped to use a tool, and none is offered",
    Stop.SCHEMA: "the provider could not make it meet the output schema",
}


def grade_locally(
    case: Case, reply: Reply, rulings: Mapping[Question, Ruling] | None = None
) -> Grade:
    """Apply every check. Those that await a ruling are left pending."""
    try:
        found = _find_answer(case, reply)
    except UnusableReplyError as error:
        return Grade((Outcome("reply", Status.FAILED, note=str(error)),))
    answer = Answer(found.said, found.value, found.prose, rulings or {})
    outcomes = [outcome for check in case.checks for outcome in check.apply(answer)]
    if all(outcome.status is Status.EXCUSED for outcome in outcomes):
        note = "nothing was checked: every check is optional and its field is absent"
        outcomes.append(Outcome("reply", Status.FAILED, note=note))
    if case.output_schema is not None and found.value is not None:
        outcomes += schema_outcomes(case.output_schema, found.value)
    return Grade(tuple(outcomes), (found.note,) if found.value is not None and found.note else ())


async def grade(case: Case, reply: Reply, ask_judge: AskJudge | None) -> Grade:
    """Grade locally, and call the judge only if that leaves the verdict open."""
    local = grade_locally(case, reply)
    if ask_judge is None or local.verdict is not Verdict.MANUAL:
        return local
    questions = dict.fromkeys(q for outcome in local.outcomes for q in outcome.questions)
    hearing = Hearing(case.user_prompt, reply.text, list(questions))
    try:
        return grade_locally(case, reply, await _hear(case, hearing, ask_judge))
    except ModelError as error:
        return replace(local, outcomes=(*local.outcomes, Outcome.unasked("judge", error)))


async def _hear(case: Case, hearing: Hearing, ask_judge: AskJudge) -> dict[Question, Ruling]:
    complaint = said = ""
    for attempt in range(1, _JUDGE_ATTEMPTS + 1):
        prompt = hearing.prompt(complaint)
        request = Request(case.id, prompt, hearing.output_schema, Role.JUDGE, attempt=attempt)
        if attempt == _JUDGE_ATTEMPTS:  # Once recorded, a second failure would be there for good.
            request = replace(request, worth_keeping=hearing.can_read)
        verdict = await ask_judge(request)
        try:
            return hearing.read(verdict)
        except UnusableVerdictError as error:
            complaint, said = str(error), show(verdict.text.strip(), 120)
    raise ModelError(f"no usable verdict in {_JUDGE_ATTEMPTS} tries: {complaint}; it said {said}")


def _find_answer(case: Case, reply: Reply) -> Extraction:
    if reply.stop in _EARLY_STOPS:
        raise UnusableReplyError(_EARLY_STOPS[reply.stop])
    _refuse_echo(case, reply.text)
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
