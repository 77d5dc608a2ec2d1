"""A test case: what the model sees, and what it never sees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from skill_evals.core.check import Check
from skill_evals.core.errors import Problem
from skill_evals.core.formatting import nearest
from skill_evals.core.jsontext import leaves, objects
from skill_evals.core.model import Extras, Prompt
from skill_evals.core.work import Files, Task

CRITICAL = "critical"
HOLDOUT = "holdout"
NONE = "none"  # What a trigger query expects, and a model answers, where no skill fits.
REFERENCES = ("expected_output", "ground_truth")  # The keys of a task's reference answer.


class CaseKind(StrEnum):
    """The kinds of input, as a run log names them."""

    STEP = "step"
    TASK = "task"
    TRIGGER = "trigger"
    SCRIPT = "script"
    INVENTORY = "inventory"


def is_critical(tags: Iterable[str]) -> bool:
    """A slip in this tag would let a failure through, so "smoke, critcal" has it too."""
    words = (word.strip() for tag in tags for word in re.split("[,;:=]", tag.casefold()))
    return any(word[:1] == "c" and word[-1] == "l" and nearest(word, [CRITICAL]) for word in words)


def is_marked_critical(entry: Mapping[str, Any]) -> bool:
    """Also by `"true"` or `1`, for the same reason."""
    return str(entry.get(CRITICAL)).lower() in ("true", "yes", "1")


def key_that_says_critical(notes: Mapping[str, Any]) -> str | None:
    """As `"priority": "critical"` does, and `"metadata": {"critical": true}`. No gate reads it."""
    for key, value in notes.items():
        is_marked = any(is_marked_critical(part) for _, part in objects(value))
        says_so = is_marked or CRITICAL in (str(leaf).lower() for leaf in leaves(value))
        is_misspelt = value is True and is_critical([key.removeprefix("is_")])
        if (says_so or (is_misspelt and key != CRITICAL)) and not key.startswith("_"):
            return key
    return None


def tags_in(entry: Mapping[str, Any], *checks: Any) -> tuple[str, ...]:
    """The tags of a case. `"critical": true` on it, or on one of its checks, is that tag."""
    tags = list(entry.get("tags", ()))
    parts = (part for part in (entry, *checks) if isinstance(part, Mapping))
    if any(map(is_marked_critical, parts)) and not is_critical(tags):
        tags.append(CRITICAL)
    return tuple(dict.fromkeys(tags))


def tags_of_a_broken(entry: object) -> tuple[str, ...]:
    """Those that can still be told. A critical case stays critical, whatever else is wrong."""
    written = entry.get("tags") if isinstance(entry, Mapping) else None
    tags = [t for t in (written if isinstance(written, list) else [written]) if isinstance(t, str)]
    flags = [{CRITICAL: part.get(CRITICAL) or part.get("golden")} for _, part in objects(entry)]
    return tags_in({"tags": tags}, *flags)


@dataclass(frozen=True)
class SkillSource:
    """Where the text under test came from: a skill, or a file that is the whole system prompt."""

    path: Path
    heading: str | None = None
    is_skill: bool = True
    line: int = 1


@dataclass(frozen=True)
class SkillListing:
    """What a client tells its model of a skill before it is loaded."""

    description: str
    when_to_use: str = ""
    user_only: bool = False

    @property
    def text(self) -> str:
        return f"{self.description} {self.when_to_use}".strip()


class SkillVersion(Protocol):
    """One version of a skill, such as today's or that of a git revision."""

    @property
    def listing(self) -> "SkillListing": ...

    @property
    def files(self) -> Files: ...

    def instructions(self, heading: str | None = None, *, interactive: bool = True) -> str:
        """Its body, or the section under one heading."""


@dataclass(frozen=True)
class ScoreThreshold:
    """What the score of a step with a rubric must clear, and how many cases the step has."""

    cases: int
    threshold: float | None = None
    max_drop: float | None = None


@dataclass(frozen=True, kw_only=True)
class CaseInput:
    """What a solver is given. Each kind has a subclass; a case that could not be read has this.

    The three texts are the prompt for a chat model. `task` is what goes into a workspace.
    """

    kind: CaseKind = CaseKind.STEP
    source: SkillSource | None = None
    skill_text: str = ""
    output_spec: str = ""
    user_prompt: str = ""
    output_schema: dict[str, Any] | None = None
    task: Task | None = None
    extras: Extras = field(default=Extras())

    answers_in_json: ClassVar[bool] = True
    calls_a_model: ClassVar[bool] = True

    @property
    def should_trigger(self) -> bool | None:
        """Whether the skill should load, if that is the whole question."""
        return None

    @property
    def wordings(self) -> list[str]:
        """The ways in which a model may have been told its task, longest first."""
        return [self.user_prompt]

    def in_older_form(self) -> Self:
        """As version 1 put it to a model."""
        return self

    def with_skill(self, skill: SkillVersion | None) -> Self:
        return self


UNREAD_TASK = CaseInput(kind=CaseKind.TASK)


@dataclass(frozen=True)
class TurnChecks:
    """One message of a scripted conversation, and the checks on what the agent does about it."""

    user: str
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Case:
    """One test of a skill: an input, and the checks on what comes back.

    A case with `problems` could not be read whole, and is never sent to a model. One with
    `placeholders` can be printed and linted, and gets them as problems in a graded run.
    With `stands_for_many`, a whole file or folder could not be read, so its cases are uncounted.
    One with a `missing_skill` can be printed too. It is an ERROR in a run, and the others go on.
    They also go on past a case with problems, unless that `stops_the_run`.
    `warnings` name what its file says and we do not use. `unused_settings` are its keys for what
    the options of a run decide, such as a model or a timeout.
    """

    id: str
    path: Path  # Its folder or, with `line`, the file that it stands in.
    input: CaseInput = field(default=CaseInput(), repr=False)
    line: int | None = None
    metadata: dict[str, Any] = field(default_factory=dict, repr=False)
    expected: dict[str, Any] = field(default_factory=dict, repr=False)
    checks: tuple[Check, ...] = field(default=(), repr=False)
    turns: tuple[TurnChecks, ...] = field(default=(), repr=False)
    checks_sha256: str = field(default="", repr=False)
    tags: tuple[str, ...] = ()
    weight: float = 1
    skip: str | None = None
    bar: ScoreThreshold | None = field(default=None, repr=False)
    problems: tuple[Problem, ...] = ()
    placeholders: tuple[Problem, ...] = field(default=(), repr=False)
    missing_skill: Problem | None = field(default=None, repr=False)
    stops_the_run: bool = field(default=True, repr=False)
    stands_for_many: bool = field(default=False, repr=False)
    warnings: tuple[Problem, ...] = field(default=(), repr=False)
    unused_settings: tuple[str, ...] = field(default=(), repr=False)
    # The files and folders, besides `path`, that were read for it. Nothing in them is a suite.
    read_from: tuple[Path, ...] = field(default=(), repr=False, compare=False)
    origin: object = field(default=None, repr=False, compare=False)  # Its step, as it was read.

    @property
    def prompt(self) -> Prompt:
        given = self.input
        return Prompt(_system_prompt(given.skill_text, given.output_spec), given.user_prompt)

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """Those of each turn, and then its own."""
        return (*(check for turn in self.turns for check in turn.checks), *self.checks)

    @property
    def check_count(self) -> int:
        """An output schema counts as one more check."""
        has_a_schema = self.input.answers_in_json and self.input.output_schema is not None
        return len(self.all_checks) + has_a_schema

    def with_skill(self, skill: SkillVersion | None) -> "Case":
        """The same case with another version of its skill or, for None, with no skill."""
        return replace(self, input=self.input.with_skill(skill))

    def with_skill_text(self, text: str) -> "Case":
        return replace(self, input=replace(self.input, skill_text=text))


@lru_cache(maxsize=64)  # The cases of a step then share one string.
def _system_prompt(skill_text: str, output_spec: str) -> str:
    if skill_text and output_spec:
        return f"{skill_text.rstrip()}\n\n{output_spec}"
    return skill_text or output_spec
