"""Checks whether a skill was triggered.

For an agent, its tool calls show that. A chat model is asked to name the skill that it would use.
"""

import re
from dataclasses import dataclass

from skill_evals.checks.agent import NO_EVENTS
from skill_evals.checks.extract import extract
from skill_evals.checks.scan import UnusableReplyError
from skill_evals.core.check import THE_REPLY, Answer, Check, Outcome, Status
from skill_evals.core.formatting import fold, show
from skill_evals.core.jsontext import leaves
from skill_evals.core.work import AgentOutput, ToolCall

LOADED = "skills loaded"
NONE = "none"
NO_SKILLS_ON_CHAT = "a chat model loads no skills"

_ONLY_LOOKS = {"glob", "ls", "list", "write", "edit", "file_change", "todowrite"}
_LISTS = re.compile(r"(?:^|-l?c )\W*(?:ls|find|stat|test|echo|wc)\b")


@dataclass(frozen=True)
class SkillTriggered(Check):
    """Checks that a skill was loaded or, if `wanted` is false, that it was not.

    `offered` is set for a trigger query, which asks for nothing else. In a task it is None.
    """

    skill: str
    wanted: bool
    offered: tuple[str, ...] | None = None
    name: str = LOADED

    @property
    def is_always_a_guard(self) -> bool:
        """In a task, loading the skill is only the start of the work."""
        return self.offered is None or not self.wanted

    def apply(self, answer: Answer) -> list[Outcome]:
        work = answer.transcript.work
        if self.offered is None and not (work and self.skill in work.skills):
            why = "the skill is not installed" if work else NO_SKILLS_ON_CHAT
            return [Outcome(self.name, Status.EXCUSED, note=why)]
        if work and work.calls is None:
            return [Outcome(self.name, Status.ERROR, note=NO_EVENTS)]
        try:
            loaded = _loaded(work) if work else self._named(answer.transcript.text)
        except UnusableReplyError as error:
            return [Outcome(THE_REPLY, Status.FAILED, note=str(error))]
        status = Status.HELD if (self.skill in loaded) == self.wanted else Status.FAILED
        expected = self.skill if self.wanted else f"any but {self.skill}"
        return [Outcome(self.name, status, expected, ", ".join(loaded) or NONE)]

    def _named(self, text: str) -> list[str]:
        """The skill that a chat model chose. Making no choice is a failure, not "none"."""
        found = extract(text, {"skill"})
        if found.value is None:
            raise UnusableReplyError(found.note)
        choice = found.value["skill"]
        named = [name for name in self.offered or () if fold(name) == fold(str(choice))]
        if not named and choice is not None and fold(str(choice)) != NONE:
            raise UnusableReplyError(f"{show(choice)} is not one of the skills offered")
        return named


def _loaded(output: AgentOutput) -> list[str]:
    """The skills that any tool call loaded, not only the first: an agent may look around first."""
    names = (name for call in output.calls or () for name in output.skills if _loads(call, name))
    return list(dict.fromkeys(names))


def _loads(call: ToolCall, skill: str) -> bool:
    texts = [leaf for leaf in leaves(call.input) if isinstance(leaf, str)]
    if call.name.casefold() == "skill":
        given = call.input if isinstance(call.input, dict) else {}
        name = given.get("skill") or given.get("name") or given.get("command") or call.input
        return str(name).lstrip("/").rpartition(":")[2] == skill
    commands = (part.strip() for text in texts for part in re.split(r"&&|;|\|\||\n", text))
    file = re.compile(rf"(?<![\w-]){re.escape(skill)}[/\\]+SKILL\.md")
    reads = any(file.search(part) and not _LISTS.search(part) for part in commands)
    return reads and call.name.casefold() not in _ONLY_LOOKS
