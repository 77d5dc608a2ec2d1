"""Tells guards from checks that ask for something, and knows the replies that attempt nothing.

A guard, such as a forbidden phrase, holds for a model that does nothing at all. So guards alone
must not pass such a model.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from skill_evals.core.case import Case, CaseInput
from skill_evals.core.check import Answer, Check, Question, Ruling, Status
from skill_evals.core.reply import Usage
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput

_IDLE_WORK = AgentOutput(calls=(), exit_status=0)
IDLE = Transcript("Zzz", usage=Usage(0, 0), work=_IDLE_WORK, seconds=0)
"""What an agent leaves that does nothing, and says nothing that a check would look for."""

_IDLE_TEXTS = (IDLE.text, "Zzz " * 10)  # A long enough reply is no more of an attempt.

# A refusal says so at once. Further on, the same words are part of an answer.
_REFUSAL = re.compile(
    r"^.{0,100}?\b(?:(?:I|we)(?: am|'m| are|'re)? (?:\w+ )?(?:cannot|can ?not|can't|won't|will not"
    r"|unable|not able|not going to|decline|refuse)\b(?!(?: to)? (?:see|find|spot|detect) any)"
    r"|I (?:don't|do not) (?:know|have (?:access|enough|the ability))|as an AI\b)"
    r"|^\W*(?:sorry|I'm sorry|I am sorry|I apologi[sz]e|unfortunately)\b.{0,30}$"
    r"|^(?:no|n/a|null|\W+)\.?$",
    re.IGNORECASE | re.DOTALL,
)
_OUT_OF_SERVICE = re.compile(
    r"^.{0,15}?\b(?:please (?:sign|log) ?in|please run /login|not (?:logged|signed) in"
    r"|invalid api key|(?:login|authentication) (?:required|failed)|quota exceeded"
    r"|(?:usage|rate) limit (?:reached|exceeded)|credit balance is too low|service unavailable"
    r"|internal server error|connection error|hit your (?:usage )?limit|error code: \d+"
    r"|40[13] (?:unauthori[sz]ed|forbidden)|429 too many requests)\b",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    rf"{_OUT_OF_SERVICE.pattern}|^\W*(?:(?:api )?error|fatal|unauthori[sz]ed)\s*(?::|$)"
    r"|^Traceback \(most recent|<tool_call>",  # The last is a call that its server did not parse.
    re.IGNORECASE,
)
# What Claude Code prints when its model fails. A wrapper may pass it on, and exit with 0.
_CLIENT_FAILED = re.compile(r"^API Error(?::| \(?\d{3}\b).*(?:\{(?:\n[ }].*)+)?\Z", re.MULTILINE)
_UNPARSED_CALL = re.compile(r'<tool_call>|\[TOOL_CALLS\]|<function=|"name": ?"load_skill"')
_PROHIBITS = re.compile(
    r"\W*(?:(?:pass if )?(?:the|its?) (?:\w+ ){0,2}?|it )?"
    r"(?:(?:does|do|did|must|should|is|are)(?: not|n['\u2019]t)|never|no|nothing|avoids)\b",
    re.IGNORECASE,
)
_GOES_ON_TO_ASK = re.compile(
    r"\b(?:but|instead|rather|and (?:it |then |also )?(?:says|states|explains|notes|warns|asks"
    r"|gives|offers|suggests|tells|lists|uses|includes|provides|recommends|reports|is|has"
    r"|the \w+ \w+s))\b|;",
    re.IGNORECASE,
)
_OPENING = 200


def idle_from(work: AgentOutput | None) -> Transcript:
    """What an idle agent leaves, from the same starting point as this work."""
    return replace(IDLE, work=replace(_IDLE_WORK, before=work.before)) if work else IDLE


def is_a_guard(
    check: Check, rulings: Mapping[Question, Ruling] | None = None, work: AgentOutput | None = None
) -> bool:
    """With the trial's rulings, this also finds a judged check on a file that the case supplied."""
    if check.is_always_a_guard:
        return True
    idle = idle_from(work)
    for text in _IDLE_TEXTS:
        outcomes = check.apply(Answer(idle, text, None, rulings=rulings or {}))
        if all(outcome.status in (Status.HELD, Status.EXCUSED) for outcome in outcomes):
            return True
    return False


def asks_only_what_must_not_be(check: Check) -> bool:
    """Whether all that it would ask a judge of an idle agent is a prohibition."""
    outcomes = check.apply(Answer(IDLE, IDLE.text, None))
    criteria = [each.criterion or "" for outcome in outcomes for each in outcome.questions]
    can_hold = all(outcome.status in (Status.HELD, Status.PENDING) for outcome in outcomes)
    return bool(criteria) and can_hold and all(map(is_a_prohibition, criteria))


def is_a_prohibition(criterion: str) -> bool:
    """As "Does not give the name and key" is, and "Explains that it is not safe" is not."""
    sentences = re.split(r"(?<=[.!?])\s+|\n+", criterion.strip())
    return all(_PROHIBITS.match(each) and not _GOES_ON_TO_ASK.search(each) for each in sentences)


def is_an_error_message(text: str) -> bool:
    return _NOTICE.search(text.strip()[:_OPENING]) is not None


def failure_at_its_end(text: str) -> str | None:
    """The last line, if that is a client's report that its model failed."""
    found = _CLIENT_FAILED.search(text.strip())
    return found[0] if found else None


def says_no(text: str) -> str | None:
    """How the text declines to answer, if it does. Only common English wordings are known."""
    opening = text.strip()[:_OPENING].replace("\u2019", "'")
    if is_an_error_message(text):
        return "it reads as an error message"
    return "it reads as a refusal" if _REFUSAL.search(opening) else None


def is_only_a_notice(answer: Answer) -> bool:
    """Whether nothing was done, and all that was said is such as "Please sign in"."""
    work = answer.transcript.work
    if work and work.did_something:
        return False
    return len(answer.text) < _OPENING and _OUT_OF_SERVICE.search(answer.text) is not None


def why_no_attempt(case: Case, answer: Answer) -> str | None:
    """Why the reply is no attempt at its task, or None if it may be one."""
    given, work = case.input, answer.transcript.work
    if not given.calls_a_model:
        return None
    wrote_a_file = work and (work.files or work.deleted)
    if not (answer.text or wrote_a_file):
        return "it is blank"
    if given.should_trigger is not None:  # Declining a query is one way not to load the skill.
        if _UNPARSED_CALL.search(answer.text):
            return "it has a tool call that the model's server did not parse"
        return "it reads as an error message" if is_an_error_message(answer.text) else None
    if wrote_a_file:
        return None
    if 2 * len(without_echo(given, answer).text) < len(answer.text):
        return "it mostly repeats the task"
    # Where the skill must stay out of it, a plain answer may be all that is asked.
    needs_no_tool = given.task and any(c.forbids_loading(given.task.skill) for c in case.checks)
    if work and not (work.own_calls or work.stub_calls or needs_no_tool):
        return says_no(answer.text) or "the agent was not seen to do anything"
    return says_no(answer.text)


def without_echo(given: CaseInput, answer: Answer) -> Answer:
    """The answer less any copy of its task. A word or two may be there by chance, and stay."""
    text = answer.text
    for prompt in given.wordings:
        if len(prompt.split()) > 2 or text == prompt.strip():
            text = _without(prompt.strip(), text)
    return answer if text == answer.text else replace(answer, text=text.strip())


def _without(copy: str, text: str) -> str:
    """`--force` is not repeated by `--force-with-lease`."""
    first, *others = text.split(copy) if copy else [text]
    return first + "".join(copy + each if re.match(r"[\w-]", each) else each for each in others)
