"""Reads waza's `trigger_tests.yaml`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.suites.readers.draft import Draft, new_case, reading
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.skills import SkillFinder

_WEIGHTS = {"high": 1, "medium": 0.5}


def read(path: Path, finder: SkillFinder) -> list[Case]:
    top = Keys.of_yaml(path)
    skill = finder.for_file(path, top.text("skill", "") or None)
    top.ignore("should_trigger_prompts", "should_not_trigger_prompts")
    unread = list(top.unread())
    cases = []
    for name, wanted in (("should-trigger", True), ("should-not-trigger", False)):
        items = top.parts(f"{name.replace('-', '_')}_prompts", strict=False, or_text="prompt")
        for number, keys in enumerate(items, 1):
            case = new_case(f"{skill.name}/{path.stem}/{name}-{number}", path, keys)
            draft = Draft(path, finder, [skill], loads=[(skill.name, wanted)], unread=[*unread])
            draft.expected["should_trigger"] = wanted
            cases.append(reading(case, partial(_read, case, draft, keys)))
    return cases


def _read(case: Case, draft: Draft, keys: Keys) -> Case:
    draft.messages.append(keys.text("prompt"))
    weight = _WEIGHTS[keys.choice("confidence", _WEIGHTS, "high")]
    draft.unread += keys.unread()
    return draft.as_case(replace(case, weight=weight))
