"""The five kinds of input. Readers make them, and solvers tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from skill_evals.core.case import NONE, CaseInput, CaseKind, SkillListing, SkillVersion
from skill_evals.core.work import Task

INPUT_FILES = "\n\nThe input files: "
_OFFER = "These skills can be loaded to help with a request:\n"
_WHICH_SKILL = f"""\
Do not carry out the request. Say which skill you would load for it, or "{NONE}" if none fits.
Reply with one JSON object and nothing else: {{"skill": "<its name, or {NONE}>"}}"""


@dataclass(frozen=True, kw_only=True)
class StepInput(CaseInput):
    """One question on one section of a skill."""

    def with_skill(self, skill: SkillVersion | None) -> Self:
        heading = self.source.heading if self.source else None
        return replace(self, skill_text=skill.instructions(heading) if skill else "")


@dataclass(frozen=True, kw_only=True)
class DocumentInput(CaseInput):
    """A document for the skill to review."""

    kind: CaseKind = CaseKind.INVENTORY

    def with_skill(self, skill: SkillVersion | None) -> Self:
        return replace(self, skill_text=skill.instructions(interactive=False) if skill else "")


@dataclass(frozen=True, kw_only=True)
class TaskInput(CaseInput):
    """A job for the whole skill. A chat model gets its body, and an agent has it installed."""

    kind: CaseKind = CaseKind.TASK
    task: Task = field()
    answers_in_json = False

    @property
    def wordings(self) -> list[str]:
        first = [self.user_prompt, self.task.prompt, self.task.prompt.partition(INPUT_FILES)[0]]
        return [*first, *self.task.scenario.later_turns]

    def with_skill(self, skill: SkillVersion | None) -> Self:
        text = skill.instructions() if skill else ""
        return replace(self, skill_text=text, task=_installing(skill, self.task))


@dataclass(frozen=True, kw_only=True)
class ScriptInput(CaseInput):
    """Commands that run a skill's own scripts, with no model."""

    kind: CaseKind = CaseKind.SCRIPT
    task: Task = field()
    answers_in_json = False
    calls_a_model = False

    def with_skill(self, skill: SkillVersion | None) -> Self:
        return replace(self, task=_installing(skill, self.task))


@dataclass(frozen=True)
class SkillMenu:
    """The skills that a chat model is asked to choose from, by name."""

    listings: Mapping[str, SkillListing] = field(default_factory=dict)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(name for name, each in self.listings.items() if not each.user_only))

    @cached_property
    def text(self) -> str:
        return "\n".join([_OFFER, *(f"- {n}: {self.listings[n].text}" for n in self.names)])

    @cached_property
    def schema(self) -> dict[str, Any]:
        """It only constrains a chat model. It is not graded, as an agent never sees it."""
        return {
            "type": "object",
            "properties": {"skill": {"type": "string", "enum": [*self.names, NONE]}},
            "required": ["skill"],
            "additionalProperties": False,
        }

    @cached_property
    def in_older_form(self) -> "SkillMenu":
        """Version 1 offered every skill, by its description alone."""
        return SkillMenu({n: SkillListing(each.description) for n, each in self.listings.items()})


@dataclass(frozen=True, kw_only=True)
class TriggerInput(CaseInput):
    """A query that should or should not make the skill load.

    An agent gets it with the skill and its siblings installed. A chat model is shown their names
    and descriptions, and asked which to load.
    """

    kind: CaseKind = CaseKind.TRIGGER
    task: Task = field()
    wanted: bool
    menu: SkillMenu = field(default_factory=SkillMenu)
    output_spec: str = _WHICH_SKILL
    answers_in_json = False

    @property
    def should_trigger(self) -> bool:
        return self.wanted

    def in_older_form(self) -> Self:
        return self.offering(self.menu.in_older_form)

    def offering(self, menu: SkillMenu) -> Self:
        return replace(self, menu=menu, skill_text=menu.text, output_schema=menu.schema)

    def with_skill(self, skill: SkillVersion | None) -> Self:
        offered = {n: each for n, each in self.menu.listings.items() if n != self.task.skill}
        if skill:
            offered[self.task.skill] = skill.listing
        return replace(self, task=_installing(skill, self.task)).offering(SkillMenu(offered))


def _installing(skill: SkillVersion | None, task: Task) -> Task:
    if skill:
        return replace(task, skills={**task.skills, task.skill: skill.files})
    if task.plugin:
        return replace(task, skills={}, not_installed=())
    own = f"../{task.skill}/"  # As a sibling that hands over to it has it.
    others = {
        name: {path: file for path, file in files.items() if not path.startswith(own)}
        for name, files in task.skills.items()
        if name != task.skill
    }
    return replace(task, skills=others, not_installed=())
