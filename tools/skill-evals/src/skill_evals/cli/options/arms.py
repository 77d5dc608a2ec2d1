"""The options for arms and repeats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from skill_evals.cli.options.base import POSITIVE, flag, group, value
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.models.config import ModelConfig
from skill_evals.suites.loading import raise_for_problems

if TYPE_CHECKING:
    from skill_evals.engine.plan import Arm
    from skill_evals.runlog.events import RunSettings

options = group(
    "Arms and repeats. Repeat --model to compare models",
    flag("--without-skill", "Also run with the task and the output format, but no skill."),
    value(
        "--skill-at", "REF", "Also run with the skill as it was at this revision.", multiple=True
    ),
    value(
        "--repeat",
        "N",
        "Ask N times for each case. Default: 1, or 3 for triggers alone.",
        type=POSITIVE,
    ),
    value("--need", "K", "A case passes if K of its repeats do. Default: all.", type=POSITIVE),
)

_TRIGGER_REPEATS = 3


@dataclass(frozen=True)
class Arms:
    without_skill: bool
    skill_at: tuple[str, ...]
    repeat: int | None
    need: int | None
    exact: bool
    keep_going: bool

    def settings(self, votes: int, only_triggers: bool) -> "RunSettings":
        from skill_evals.runlog.events import RunSettings

        repeat = self.repeat or (_TRIGGER_REPEATS if only_triggers else 1)
        if (self.need or 0) > repeat:
            raise click.UsageError(f"--need {self.need} is more than --repeat {repeat}.")
        return RunSettings(self.exact, repeat, self.need or repeat, votes, self.need is None)

    def of(self, models: Sequence[ModelConfig], cases: Sequence[Case]) -> list["Arm"]:
        """A model's reference arms come before it, so that a gain reads as positive."""
        from skill_evals.engine.plan import Arm

        versions = self._other_versions(cases) if self.without_skill or self.skill_at else {}
        for version in () if self.keep_going else versions.values():
            raise_for_problems(version)
        arms = []
        for model in models:
            if versions and model.kind == "replies":
                raise SkillEvalError(f"{model.name} answers one version of the skill, not several.")
            current = Arm.of(model, cases)
            arms += [Arm(f"{current.name}, {v}", model, each, v) for v, each in versions.items()]
            arms.append(current)
        if len({arm.name for arm in arms}) < len(arms):
            raise click.UsageError("A model is named twice. To ask it twice, use --repeat 2.")
        return arms

    def _other_versions(self, cases: Sequence[Case]) -> dict[str, list[Case]]:
        from skill_evals.runlog.events import NO_SKILL
        from skill_evals.suites.versions import with_skill_at, without_skill

        versions = {NO_SKILL: without_skill(cases)} if self.without_skill else {}
        return versions | {f"skill at {ref}": with_skill_at(ref, cases) for ref in self.skill_at}
