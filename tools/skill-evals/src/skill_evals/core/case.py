"""A test case: what the model sees, and what it never sees."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from skill_evals.core.check import Check
from skill_evals.core.errors import Problem
from skill_evals.core.model import Prompt
from skill_evals.core.work import Task

HOLDOUT = "holdout"


class CaseKind(StrEnum):
    STEP = "step"
    TASK = "task"
    TRIGGER = "trigger"
    SCRIPT = "script"
    INVENTORY = "inventory"


def is_critical(tags: Iterable[str]) -> bool:
    return "critical" in map(str.casefold, tags)


@dataclass(frozen=True)
class SkillSource:
    """Where the text under test came from: a skill, or a file that is the whole system prompt."""

    path: Path
    heading: str | None = None
    is_skill: bool = True
    line: int = 1


@dataclass(frozen=True)
class ScoreThreshold:
    """What the score of a step with a rubric must clear, and how many cases the step has."""

    cases: int
    threshold: float | None = None
    max_drop: float | None = None


@dataclass(frozen=True)
class Case:
    """A case with `problems` could not be read whole. It is never sent to a model.

    One with `placeholders` can be printed and linted, and gets them as problems in a graded run.
    """

    id: str
    path: Path  # Its folder or, with `line`, the file that it stands in.
    kind: CaseKind = CaseKind.STEP
    line: int | None = None
    task: Task | None = field(default=None, repr=False)
    metadata: dict[str, Any] = field(default_factory=dict, repr=False)
    skill_text: str = field(default="", repr=False)
    source: SkillSource | None = field(default=None, repr=False)
    output_spec: str = field(default="", repr=False)
    user_prompt: str = field(default="", repr=False)
    output_schema: dict[str, Any] | None = field(default=None, repr=False)
    expected: dict[str, Any] = field(default_factory=dict, repr=False)
    checks: tuple[Check, ...] = field(default=(), repr=False)
    checks_sha256: str = field(default="", repr=False)
    tags: tuple[str, ...] = ()
    weight: float = 1
    skip: str | None = None
    needs: tuple[str, ...] = field(default=(), repr=False)
    bar: ScoreThreshold | None = field(default=None, repr=False)
    problems: tuple[Problem, ...] = ()
    placeholders: tuple[Problem, ...] = field(default=(), repr=False)

    @property
    def prompt(self) -> Prompt:
        return Prompt(_system_prompt(self.skill_text, self.output_spec), self.user_prompt)


@lru_cache(maxsize=64)  # The cases of a step then share one string.
def _system_prompt(skill_text: str, output_spec: str) -> str:
    if skill_text and output_spec:
        return f"{skill_text.rstrip()}\n\n{output_spec}"
    return skill_text or output_spec
