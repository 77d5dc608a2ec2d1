"""Notes on how tasks ran, such as without tools or a sandbox, that a reader needs to know."""

from collections.abc import Iterator, Sequence

from skill_evals.analysis.decision import GateNote
from skill_evals.core.case import CaseKind
from skill_evals.core.exitcodes import ExitCode
from skill_evals.runlog.run import Result

_ON_A_CHAT_MODEL = {
    CaseKind.TASK: "Tasks ran on a model with no tools, which had the skill as its system prompt",
    CaseKind.TRIGGER: "Triggers were put to a chat model, which tests the description alone",
}
_ISOLATION = {
    True: "Isolated: each workspace was in a sandbox",
    False: "Not isolated: a program that left its workspace could have read the answers",
}


def condition_notes(results: Sequence[Result]) -> Iterator[GateNote]:
    replies = [(r.case.kind, trial.reply) for r in results for trial in r.trials if trial.reply]
    chatted = {kind for kind, reply in replies if reply.work is None}
    yield from (GateNote(ExitCode.OK, text) for k, text in _ON_A_CHAT_MODEL.items() if k in chatted)
    if isolated := [reply.work.isolated for _, reply in replies if reply.work]:
        yield GateNote(ExitCode.OK, _ISOLATION[all(isolated)])
