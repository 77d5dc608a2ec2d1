"""Checks whether a skill was triggered.

For an agent, its tool calls show that. A chat model is asked to name the skill that it would use.
"""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from skill_evals.checks.agent import NO_EVENTS, UnobservedError, calls_of, work_of
from skill_evals.checks.extract import extract
from skill_evals.checks.scan import UnusableReplyError, scan
from skill_evals.checks.skill_use import SkillUse
from skill_evals.core.case import NONE
from skill_evals.core.check import THE_REPLY, Answer, Check, Outcome, Status
from skill_evals.core.formatting import fold, show
from skill_evals.core.work import Task
from skill_evals.skill.document import SKILL_FILE

LOADED = "skills loaded"
NO_SKILLS_ON_CHAT = "a chat model loads no skills"
# Logs hold this as a reply's `failure`, and reports know such a reply by it. Do not reword it.
STOPPED_AT_LOAD = "the skill had loaded, so the rest of the trial was not needed"


@dataclass(frozen=True)
class SkillTriggered(Check):
    """Checks that a skill was loaded or, if `wanted` is false, that it was not.

    `offered` is set for a trigger query, which asks for nothing else. In a task it is None.
    Loading the `alternative` does as well as loading a wanted skill. It may be `none`.
    """

    skill: str
    wanted: bool
    offered: tuple[str, ...] | None = None
    name: str = LOADED
    alternative: str | None = None

    @property
    def is_always_a_guard(self) -> bool:
        """In a task, loading the skill is only the start of the work."""
        return self.offered is None or not self.wanted

    def forbids_loading(self, skill: str) -> bool:
        return self.skill == skill and not self.wanted

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        """A load stands, whatever happens after it."""
        work = answer.transcript.work
        has_loaded = work and work.calls is not None and self.skill in skill_use(answer).loaded
        return self.apply(answer) if has_loaded else []

    def apply(self, answer: Answer) -> list[Outcome]:
        work = answer.transcript.work
        if self.offered is None and not (work and self.skill in work.skills):
            why = "the skill is not installed" if work else NO_SKILLS_ON_CHAT
            return [Outcome(self.name, Status.EXCUSED, note=why)]
        if work and work.calls is None:
            return [Outcome(self.name, Status.ERROR, note=NO_EVENTS)]
        try:
            loaded = skill_use(answer).loaded if work else self._named(answer.transcript.text)
            if work and self.skill not in loaded:
                skill_use(answer).require_no_doubt(f"{self.skill}/{SKILL_FILE}")
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        except UnusableReplyError as error:
            return [Outcome(THE_REPLY, Status.FAILED, note=str(error))]
        status = Status.HELD if (self.skill in loaded) == self.wanted else Status.FAILED
        expected = self.skill if self.wanted else f"any but {self.skill}"
        if self.alternative:
            expected += f" or {self.alternative}"
            status = Status.HELD if self.alternative in (loaded or [NONE]) else status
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
        if not named and found.value.get("error"):
            raise UnusableReplyError(f"it reports an error: {show(found.value['error'])}")
        self._refuse_another_choice(text, choice)
        return named

    def _refuse_another_choice(self, text: str, choice: object) -> None:
        """Nothing says which of two is the answer. An example such as "<name>" is no choice."""
        possible = {NONE, *map(fold, self.offered or ())} - {fold(str(choice or NONE))}
        for each in scan(text).candidates:
            if isinstance(each.value, dict) and "skill" in each.value:
                other = each.value["skill"] or NONE
                if fold(str(other)) in possible:
                    raise UnusableReplyError(f"it chose both {show(other)} and {show(choice)}")


@dataclass(frozen=True)
class SkillsUsed(Check):
    """One item of `expect.skills`: a skill `loaded` or `not_loaded`, or a file `read`.

    A file's path starts at the skills folder, and may be a glob.
    """

    key: str
    target: str

    @property
    def is_always_a_guard(self) -> bool:
        """Loading a skill is only the start of the work."""
        return True

    def forbids_loading(self, skill: str) -> bool:
        return (self.key, self.target) == ("not_loaded", skill)

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        broken = (each for each in self.apply(answer) if each.status is Status.FAILED)
        return list(broken) if self.key == "not_loaded" else []

    def apply(self, answer: Answer) -> list[Outcome]:
        name = f"skills {self.key} {self.target}"
        try:
            use = skill_use(answer)
            if self.key != "read" and self.target not in use.loaded:
                use.require_no_doubt(f"{self.target}/{SKILL_FILE}")
            elif self.key == "read" and not any(fnmatchcase(n, self.target) for n in use.read):
                use.require_no_doubt(self.target)
        except UnobservedError as error:
            return [Outcome(name, Status.ERROR, note=str(error))]
        skill = self.target.partition("/")[0]
        if self.key != "not_loaded" and skill == use.task.skill and skill not in use.work.skills:
            return [Outcome(name, Status.EXCUSED, note="the skill is not installed")]
        if self.key == "read":
            holds = any(fnmatchcase(each, self.target) for each in use.read)
            note = f"it read {', '.join(sorted(use.read)) or 'no file of a skill'}"
        else:
            holds = (self.target in use.loaded) == (self.key == "loaded")
            note = f"it loaded {', '.join(use.loaded) or NONE}"
        return [Outcome(name, Status.HELD if holds else Status.FAILED, note=note)]


def skill_use(answer: Answer) -> SkillUse:
    calls_of(answer.transcript)
    return SkillUse(work_of(answer.transcript), answer.task or Task("", skill=""))
