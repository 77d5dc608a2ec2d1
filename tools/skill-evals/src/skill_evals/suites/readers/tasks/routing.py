"""Reads routing cases: `test_cases` that each say which of several skills should load."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.checks.trigger import SkillTriggered
from skill_evals.core.case import NONE, Case, tags_in
from skill_evals.core.files import read_json
from skill_evals.core.formatting import fold
from skill_evals.core.jsontext import leaves
from skill_evals.suites.readers.building import id_part
from skill_evals.suites.readers.draft import Draft, new_case, reading, unique_names
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.activation import NO_SKILL
from skill_evals.suites.skills import SkillFinder

_FORBIDDEN = ("should_not_trigger", "also_should_not_trigger")
_CHECKS = ("expected_skill", "acceptable_alternative", *_FORBIDDEN)


def read(path: Path, finder: SkillFinder) -> list[Case]:
    top = Keys.of(read_json(path))
    top.ignore("test_suite", "evaluation_criteria")  # They describe the suite to people.
    cases = []
    for name, keys in unique_names(top.parts("test_cases", strict=False), "id"):
        case = new_case(f"{id_part(path.parent.name)}/{path.stem}/{name}", path, keys)
        cases.append(reading(case, partial(_read, case, finder, keys, top)))
    return cases


def _expected_anywhere(top: Keys) -> list[str]:
    named = (
        each.get("expected_skill") for each in top.data("test_cases") if isinstance(each, dict)
    )
    names = (name for name in leaves(list(named)) if isinstance(name, str))
    return list(dict.fromkeys(name for name in names if fold(name) not in NO_SKILL))


def _read(case: Case, finder: SkillFinder, keys: Keys, top: Keys) -> Case:
    if "expected_skill" not in keys.values:
        keys.fail(None, 'the key "expected_skill" is missing. Add it.')
    expected = [name for name in keys.texts("expected_skill") if fold(name) not in NO_SKILL]
    alternative = keys.text("acceptable_alternative", "")
    forbidden = [name for key in _FORBIDDEN for name in keys.texts(key)]
    tested = top.texts("skills_tested")
    if not expected:
        forbidden += [name for name in tested or _expected_anywhere(top) if name != alternative]
    names = [*expected, *forbidden, *tested]
    found = (finder.named(name, near=case.path) for name in names)
    skill = next(filter(None, found), None) or finder.for_file(case.path, next(iter(names), None))
    draft = Draft(case.path, finder, [skill], [keys.text("query" if "query" in keys else "prompt")])
    draft.expected = {key: keys.data(key) for key in _CHECKS if key in keys.values}
    for name in expected:
        draft.expect_load(name, True)
    for name in forbidden or ([] if expected else [skill.name]):
        draft.expect_load(name, False)
    for name in tested:
        draft.install(name)
    other = NONE if fold(alternative) in NO_SKILL else draft.install(alternative)
    labels = keys.texts("tags") if isinstance(keys.values.get("tags"), list) else []
    tags = tags_in({"tags": labels, "critical": keys.flag("critical")})
    notes = {key: keys.data(key) for key in ("priority", "severity") if key in keys}
    case = replace(case, tags=tags, metadata={**case.metadata, **notes})
    keys.ignore("trigger_keywords")
    draft.unread += [*top.unread(leave_out="test_cases"), *keys.unread()]
    case = draft.as_case(case)
    if not alternative:
        return case
    checks = (
        replace(c, alternative=other) if isinstance(c, SkillTriggered) and c.wanted else c
        for c in case.checks
    )
    return replace(case, checks=tuple(checks))
