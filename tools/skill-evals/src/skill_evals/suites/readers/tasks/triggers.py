"""A query that should or should not make a skill fire.

An agent gets it with the skill and its siblings installed. A chat model is shown their names and
descriptions, and asked which to load.
"""

from collections.abc import Sequence
from dataclasses import replace

from skill_evals.checks.trigger import NONE, SkillTriggered
from skill_evals.core.case import Case, CaseKind
from skill_evals.core.hashing import digest
from skill_evals.suites.skills import InstallableSkill

_HEAD = "These skills can be loaded to help with a request:\n"
_QUESTION = f"""\
Do not carry out the request. Say which skill you would load for it, or "{NONE}" if none fits.
Reply with one JSON object and nothing else: {{"skill": "<its name, or {NONE}>"}}"""


def as_trigger(
    case: Case,
    query: str,
    wanted: bool,
    skill: InstallableSkill,
    siblings: Sequence[InstallableSkill],
) -> Case:
    assert case.task is not None
    offered = sorted([skill, *siblings], key=lambda each: each.name)
    installed = {each.name: each.files if each is skill else each.card for each in offered}
    trigger = replace(
        case,
        kind=CaseKind.TRIGGER,
        task=replace(case.task, skills=installed),
        skill_text="\n".join([_HEAD, *(_line(each.name, each.description) for each in offered)]),
        output_spec=_QUESTION,
        user_prompt=query,
        expected={"should_trigger": wanted},
        checks=(SkillTriggered(skill.name, wanted, tuple(installed)),),
        checks_sha256=digest([skill.name, wanted]),
    )
    return _with_schema(trigger)


def with_description(case: Case, description: str | None) -> Case:
    """The same query, with the skill described otherwise or, for None, not offered."""
    assert case.task is not None
    own = _line(case.task.skill, "")
    lines = (
        description and _line(case.task.skill, description) if line.startswith(own) else line
        for line in case.skill_text.split("\n")
    )
    return _with_schema(replace(case, skill_text="\n".join(x for x in lines if x is not None)))


def _line(name: str, description: str) -> str:
    return f"- {name}: {description}"


def _with_schema(case: Case) -> Case:
    """For `--constrain`. It is not graded, since an agent answers the request itself."""
    choice = {"type": "string", "enum": [*(case.task.skills if case.task else ()), NONE]}
    schema = {"type": "object", "properties": {"skill": choice}, "required": ["skill"]}
    return replace(case, output_schema=schema | {"additionalProperties": False})
