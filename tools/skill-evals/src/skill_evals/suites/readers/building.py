"""Makes ordinary cases, for the readers of every format that has tasks or trigger queries."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import replace

from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.core.case import Case, CaseInput, SkillSource
from skill_evals.core.errors import Problem
from skill_evals.core.hashing import digest
from skill_evals.core.scenario import Scenario
from skill_evals.core.work import File, Files, Task
from skill_evals.solvers.inputs import ScriptInput, TaskInput, TriggerInput
from skill_evals.suites.readers.tasks.activation import Activation
from skill_evals.suites.readers.tasks.other_keys import OtherKey
from skill_evals.suites.skills import InstallableSkill, OfferedSkills


def id_part(written: object) -> str:
    """A name as one part of a case's id, which is `skill/suite/case`."""
    return "-".join(str(written).replace("/", " ").split())


def with_unread(case: Case, unread: Iterable[OtherKey], *, warn: bool = True) -> Case:
    """Names the keys. Warnings have no line, so that a key is named once for its file."""
    keys = list(dict.fromkeys(unread))
    blocking = [Inapplicable(key.name, f"it {key.why}") for key in keys if key.matters]
    if blocking:
        case = replace(case, checks_sha256=digest([case.checks_sha256, [c.name for c in blocking]]))
    warnings = (Problem(key.file or case.path, key.warning) for key in keys if warn)
    return replace(case, checks=(*case.checks, *blocking), warnings=(*case.warnings, *warnings))


def new_task(
    prompt: str, skills: Sequence[InstallableSkill], inputs: Files, scenario: Scenario
) -> Task:
    """The first of the skills is the one under test."""
    return Task(
        prompt=prompt,
        skill=skills[0].name,
        inputs=inputs,
        skills={each.name: each.files for each in skills},
        scenario=scenario,
        not_installed=tuple(f"{s.name}/{each}" for s in skills for each in s.package.left_out),
        in_a_plugin=skills[0].in_a_plugin,
    )


def task_input(prompt: str, task: Task, skill: InstallableSkill, shown: Files) -> CaseInput:
    """A chat model gets the `shown` files after the prompt."""
    source = SkillSource(skill.path)
    if task.commands:
        return ScriptInput(source=source, task=task, user_prompt="\n".join(task.commands))
    prompt += "".join(map(_inlined, shown, shown.values()))
    return TaskInput(source=source, task=task, skill_text=skill.document.body, user_prompt=prompt)


def trigger_case(
    case: Case,
    query: str,
    activation: Activation,
    task: Task,
    skill: InstallableSkill,
    offered: OfferedSkills,
) -> Case:
    """The task's own skills are installed whole, and of the others only the SKILL.md."""
    wanted = activation.wanted
    named = (
        {"expected_skill": case.expected["expected_skill"]}
        if activation.instead or activation.fault
        else {}
    )
    task = replace(task, skills=ChainMap(dict(task.skills), offered.cards))
    given = TriggerInput(
        source=SkillSource(skill.path), task=task, user_prompt=query, wanted=wanted
    )
    return replace(
        case,
        input=given.offering(offered.menu),
        expected={"should_trigger": wanted, **named},
        checks=tuple(activation.checks(skill.name, offered.menu.names)),
        checks_sha256=digest([skill.name, wanted, *named.values()]),
    )


def _inlined(name: str, file: File) -> str:
    if file.readable is None:
        return f"\n\n## File: {name}\n\n({file.size:,} bytes that are not text)"
    fence = "`" * 3
    while fence in file.readable:
        fence *= 2
    return f"\n\n## File: {name}\n\n{fence}\n{file.readable.rstrip()}\n{fence}"
