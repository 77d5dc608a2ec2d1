"""Carries on a scripted conversation, and joins its turns into one reply."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from skill_evals.core.calls import Message, ToolCall
from skill_evals.core.case import Case
from skill_evals.core.errors import FatalModelError, ModelError
from skill_evals.core.folders import changes
from skill_evals.core.reply import Reply, Stop, total_usage
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput, Files

TakeTurn = Callable[[str, Sequence[Message]], Awaitable[Reply]]
"""Takes the user's next message, and the messages so far, to the reply."""

HasFailed = Callable[[Transcript], Awaitable[bool]]
"""Says whether the last turn of a conversation so far has failed its checks."""


async def converse(
    case: Case, first: str, take: TakeTurn, has_failed: HasFailed, before: AgentOutput | None = None
) -> Reply:
    """Once a turn has failed, or was cut off, later ones are not paid for."""
    texts = [first, *(turn.user for turn in case.turns[1:])]
    replies: list[Reply] = []
    said: list[Message] = []
    for number, text in enumerate(texts, 1):
        try:
            replies.append(await take(text, said))
        except ModelError as error:
            seen = error.reply if isinstance(error, FatalModelError) else None
            if not (replies or seen):
                raise
            replies.append(seen or Reply("", Stop.UNFINISHED, failure=str(error)))
            if isinstance(error, FatalModelError):
                raise FatalModelError(str(error), _joined(case, replies, before)) from None
        said += [Message("user", text), Message("assistant", replies[-1].text)]
        whole = _joined(case, replies, before)
        if (
            number == len(texts)
            or whole.stop is not Stop.COMPLETE
            or await has_failed(Transcript.of(whole))
        ):
            break
    return whole


def _joined(case: Case, replies: Sequence[Reply], before: AgentOutput | None) -> Reply:
    last, works = replies[-1], [reply.work for reply in replies if reply.work]
    if not case.turns:
        return replace(last, work=last.work and replace(last.work, before=before))
    work = None
    if works and case.input.task:
        work = _joined_work(works, AgentOutput(before=before).at_the_start(case.input.task.inputs))
    return Reply(
        text="\n\n".join(reply.text for reply in replies if reply.text),
        stop=last.stop,
        usage=total_usage(replies),
        seconds=round(sum(reply.seconds or 0 for reply in replies), 3),
        work=work and replace(work, before=before),
        failure=last.failure,
        turns=tuple(replies),
    )


def _joined_work(works: Sequence[AgentOutput], start: Files) -> AgentOutput:
    """Its files are those that differ from the start. Its calls are unknown if any turn's are."""
    left = start
    calls: list[ToolCall] = []
    messages: list[Message] = []
    for work in works:
        left = work.over(left)
        messages += [replace(m, after_calls=m.after_calls + len(calls)) for m in work.messages]
        calls += work.calls or ()
    changed = changes(start, left)
    return replace(
        works[-1],
        files=changed.files,
        deleted=changed.deleted,
        calls=None if any(work.calls is None for work in works) else tuple(calls),
        stderr="".join(work.stderr for work in works),
        messages=tuple(messages),
        invoked=tuple(name for work in works for name in work.invoked),
        skill_edits=tuple(dict.fromkeys(name for work in works for name in work.skill_edits)),
        earlier_answers=tuple(text for work in works for text in work.earlier_answers),
        stub_calls=tuple(call for work in works for call in work.stub_calls),
    )
