"""Reads `should_trigger` and `expected_skill`: which skills a case says should load."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.checks.trigger import SkillTriggered
from skill_evals.core.check import Check
from skill_evals.core.formatting import did_you_mean, fold, show
from skill_evals.suites.skills import InstallableSkill, SkillFinder

KEYS = ("should_trigger", "expected_skill")
NO_SKILL = ("", "none", "neither", "null")


@dataclass(frozen=True)
class Activation:
    """Whether the skill under test should load, and which other skill should in its place.

    `fault` says why that cannot be told, as when the expected skill is not installed.
    """

    wanted: bool
    instead: InstallableSkill | None = None
    fault: str = ""

    def checks(self, skill: str, offered: tuple[str, ...] | None = None) -> Iterator[Check]:
        if self.fault:
            yield Inapplicable("expected_skill", self.fault)
            return
        yield SkillTriggered(skill, self.wanted, offered)
        if self.instead:
            yield SkillTriggered(self.instead.name, True, offered, name="expected_skill")


def read_activation(
    entry: dict[str, Any], skill: InstallableSkill, finder: SkillFinder
) -> Activation | None:
    stated, expected = entry.get("should_trigger"), entry.get("expected_skill") or ""
    if stated is None and "expected_skill" not in entry:
        return None
    name = fold(expected).lstrip("/").rpartition(":")[2]  # A plugin's skill is `plugin:name`.
    if name and skill.is_called(name):
        return Activation(wanted=stated is not False)
    if name in NO_SKILL:
        return Activation(wanted=bool(stated))
    if other := finder.beside(skill).called(name):
        if stated is True:
            cause = (
                f'{other.name} is to load in place of {skill.name}, but "should_trigger" is true'
            )
            return Activation(wanted=True, fault=f"{cause}. Remove one of the two.")
        return Activation(wanted=False, instead=other)
    choices = did_you_mean(name, [each.name for each in (skill, *finder.siblings(skill))])
    fault = f"{show(expected)} is not installed beside {skill.name}. {choices}"
    return Activation(wanted=stated is not False, fault=fault)
