"""Reads Vally's `eval.yaml`, which lists `stimuli`."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.files import is_file
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.project import is_inside, project_root
from skill_evals.suites.readers.draft import Draft, new_case, reading, unique_names
from skill_evals.suites.readers.eval_yaml.vally_graders import add_checks
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.skills import InstallableSkill, SkillFinder

_ENVIRONMENTS = ("environment", "agent_environment")
_SETTINGS = ("runs", "timeout", "model", "executor", "judge_model")


def read(path: Path, finder: SkillFinder) -> list[Case]:
    top = Keys.of_yaml(path)
    if not (stimuli := top.parts("stimuli", strict=False)):
        return []
    of_the_file = cache(partial(_skill_under_test, path, finder, top, stimuli))
    cases = []
    for name, keys in unique_names(stimuli, "name"):
        has_its_own = any(each.texts("skills") for each in _environments(keys))
        skill = _skill_under_test(path, finder, top, [keys]) if has_its_own else of_the_file()
        case = new_case(f"{skill.name}/{path.stem}/{name}", path, keys)
        case = replace(case, tags=tuple(dict.fromkeys([*_tags(top), *_tags(keys)])))
        cases.append(reading(case, partial(_read, case, Draft(path, finder, [skill]), keys, top)))
    return cases


def _skill_under_test(
    path: Path, finder: SkillFinder, top: Keys, stimuli: list[Keys]
) -> InstallableSkill:
    """Of the skills that these stimuli install, the one that its path names, or else the first."""
    environments = (each for part in (top, *stimuli) for each in _environments(part))
    named = (
        _skill_file(path.parent / name) for each in environments for name in each.texts("skills")
    )
    listed = [
        each for each in named if is_file(each) and is_inside(each, project_root(path.parent))
    ]
    if listed and not finder.given:
        return finder.at(min(listed, key=lambda each: each.parent.resolve().name not in path.parts))
    return finder.for_file(path, None)


def _skill_file(path: Path) -> Path:
    return path if path.name == SKILL_FILE else path / SKILL_FILE


def _environments(keys: Keys) -> list[Keys]:
    """One that is only a name stands in the project's `.vally.yaml`, and stays unread."""
    return [keys.part(key) for key in _ENVIRONMENTS if isinstance(keys.values.get(key), dict)]


def _tags(keys: Keys) -> list[str]:
    tags = keys.data("tags") or []
    if not isinstance(tags, dict):
        return list(map(str, tags if isinstance(tags, list) else [tags]))
    lists = {key: each if isinstance(each, list) else [each] for key, each in tags.items()}
    return [f"{key}={value}" for key, values in lists.items() for value in values]


def _read(case: Case, draft: Draft, keys: Keys, top: Keys) -> Case:
    draft.messages += keys.texts("turns") or [keys.text("prompt")]
    for environment in (*_environments(top), *_environments(keys)):
        _set_up(draft, environment)
    if "expect_activation" in keys:  # An addition of dotnet's.
        draft.loads.append((draft.skills[0].name, keys.flag("expect_activation")))
    add_checks(draft, keys)
    for key in ("defaults", "config"):
        draft.left_to_the_run(top.part(key, strict=False), *_SETTINGS)
    draft.left_to_the_run(keys, "timeout", "supported_executors")
    draft.left_to_the_run(top, "scoring")
    top.part("scoring", strict=False).ignore("weights", "threshold")
    top.ignore("type")
    # These say what a good run is like, or what to keep of one. They decide nothing.
    keys.ignore("artifacts", "golden_patch", "golden_trajectory", "golden_command")
    keys.strict = True
    draft.unread += [*top.unread(leave_out="stimuli"), *keys.unread()]
    return draft.as_case(case)


def _set_up(draft: Draft, environment: Keys) -> None:
    folder = draft.path.parent
    for name in environment.texts("skills"):
        path = _skill_file(draft.find(environment, "skills", name, folder))
        if (skill := draft.finder.at(path)).name not in (each.name for each in draft.skills):
            draft.skills.append(skill)
    for file in environment.parts("files"):
        source = draft.find(file, "src", file.text("src"), folder)
        draft.copy(file, "src", source, file.text("dest", source.name))
    draft.set_variables(environment.part("env"))
    for command in environment.texts("commands"):
        draft.set_up("sh", "-c", command)
