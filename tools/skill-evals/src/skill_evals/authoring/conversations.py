"""The conversation that a draft task is made from: a trial's, or one that a client saved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.checks.tool_kinds import SKILL, kind_of
from skill_evals.core.calls import ToolCall
from skill_evals.core.case import HOLDOUT
from skill_evals.core.errors import InputError
from skill_evals.core.files import read_text
from skill_evals.core.formatting import shorten
from skill_evals.core.reply import Reply
from skill_evals.core.scenario import StubCall
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.files import read_run
from skill_evals.runlog.lookup import case_in, first_unpassed
from skill_evals.runlog.run import Trial
from skill_evals.solvers.clients import saved
from skill_evals.solvers.clients.base import json_lines

_SKILL_FILE = re.compile(r"([\w-]+)[/\\]+SKILL\.md")


@dataclass(frozen=True)
class Exchange:
    """One turn. `stub_calls` and `written` are known only of a trial."""

    user: str
    reply: str
    calls: Sequence[ToolCall]
    invoked: Sequence[str] = ()
    stub_calls: Sequence[StubCall] = ()
    written: Sequence[str] = ()

    @property
    def skills(self) -> list[str]:
        """The names of those that it seems to have loaded."""
        names = [*self.invoked, *re.findall(r"^/([\w:-]+)(?!\S)", self.user)]
        for call in self.calls:
            if kind_of(call.name) == SKILL and isinstance(call.input, dict):
                names.append(str(call.input.get("skill") or call.input.get("name")))
            else:
                names += _SKILL_FILE.findall(str(call.input))
        return [name.rpartition(":")[2] for name in names]


@dataclass(frozen=True)
class Conversation:
    """`skills` are those that it may be a test of, the likeliest first. `doubts` are to confirm.

    `checked` is what its case expected, if it is a trial.
    """

    source: str
    exchanges: Sequence[Exchange]
    skills: Sequence[str]
    folder: str = ""
    doubts: Sequence[str] = ()
    checked: Mapping[str, object] | None = None


def read_conversation(path: Path, trial: str | None) -> Conversation:
    records = list(json_lines(read_text(path, limited=False)))
    if records and records[0].get("event") == "header":
        return _of_a_trial(path, trial)
    if trial is not None:
        raise InputError.at(path, "is not a run log, so it has no trials. Leave out --trial.")
    if (found := saved.read(records)) is None:
        raise InputError.at(
            path,
            "is neither a run log nor a saved conversation. Claude Code keeps those in "
            "~/.claude/projects, and Codex in ~/.codex/sessions.",
        )
    if not found.turns:
        raise InputError.at(path, "has no message that the agent answered. Choose another.")
    exchanges = [
        Exchange(t.user, t.events.text, list((t.events.calls or {}).values()), t.events.invoked)
        for t in found.turns
    ]
    skills = [name for each in exchanges for name in each.skills]
    return Conversation(f"a conversation with {found.client}", exchanges, skills, found.folder)


def _of_a_trial(log: Path, wanted: str | None) -> Conversation:
    """The case's first failing trial, or else its first."""
    run = read_run(log)
    case_id = case_in(run, wanted) if wanted else first_unpassed(run)
    results = [run.result(case_id, arm) for arm in run.header.arms_under_test]
    trials = [trial for result in results for trial in result.trials if trial.reply]
    case = results[0].case
    if HOLDOUT in case.tags:
        raise InputError.at(log, f"{case_id} is a holdout case, which a draft would give away.")
    if not trials or not case.calls_a_model:
        raise InputError.at(log, f"has no model's reply to {case_id}. Give another --trial.")
    return conversation_of(case, min(trials, key=lambda t: t.grade.verdict is not Verdict.FAIL))


def conversation_of(case: CaseEvent, trial: Trial) -> Conversation:
    assert trial.reply is not None
    first = case.task if trial.reply.work else case.user
    exchanges = list(_exchanges(trial.reply, [first, *case.later_turns]))
    doubts = ["The log lacks the case's starting files and set-up. Add any that it needs."]
    if reasons := trial.grade.reasons:
        why = shorten(reasons[0], 200)
        doubts.append(f"The trial did not pass, so these checks may ask for its mistake: {why}")
    skill = case.skill_name.rpartition(":")[2]
    skills = [skill, *(name for each in exchanges for name in each.skills)]
    return Conversation(f"a trial of {case.id}", exchanges, skills, "", doubts, case.expected)


def _exchanges(reply: Reply, messages: Sequence[str]) -> Iterator[Exchange]:
    for number, turn in enumerate(reply.turns or [reply]):
        work = turn.work
        heard = [each.text for each in work.messages if each.role == "user"] if work else []
        user = next(iter([*messages[number : number + 1], *heard[-1:]]), "")
        if work:
            calls, files = work.calls or (), list(work.files)
            yield Exchange(user, turn.text, calls, work.invoked, work.stub_calls, files)
        else:
            yield Exchange(user, turn.text, ())
