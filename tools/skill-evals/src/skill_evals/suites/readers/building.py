"""Makes ordinary cases, for the readers of every format that has tasks or trigger queries."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.case import Case, CaseInput, CaseKind, SkillSource
from skill_evals.core.errors import Problem
from skill_evals.core.hashing import digest
from skill_evals.core.scenario import Scenario
from skill_evals.core.work import File, Files, Task
from skill_evals.solvers.inputs import ScriptInput, TaskInput, TriggerInput
from skill_evals.suites.readers.tasks.activation import Activation
from skill_evals.suites.skills import InstallableSkill

UNREAD_TASK = CaseInput(kind=CaseKind.TASK)


def id_part(written: object) -> str:
    """A name as one part of a case's id, which is `skill/suite/case`."""
    return "-".join(str(written).replace("/", " ").split())


def left_to_the_run(path: Path, key: str, name: str) -> Problem:
    """The warning for a key that says how to run a case, where we have the option `name`."""
    return Problem(path, f'"{key}" is not used, since {option(name)} decides that.')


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
    )


def task_input(prompt: str, task: Task, skill: InstallableSkill, shown: Files) -> CaseInput:
    """A chat model gets the `shown` files after the prompt."""
    source = SkillSource(skill.path)
    if task.commands:
        return ScriptInput(source=source, task=task, user_prompt="\n".join(task.commands))
    prompt += "".join(map(_inlined, shown, shown.values()))
    return TaskInput(source=source, task=task, skill_text=skill.document.body, user_prompt=prompt)


def trigger_case(
    case: Case, query: str, activation: Activation, task: Task, offered: list[InstallableSkill]
) -> Case:
    """The first of the `offered` skills is the one under test."""
    skill, *siblings = offered
    wanted = activation.wanted
    named = (
        {"expected_skill": case.expected["expected_skill"]}
        if activation.instead or activation.fault
        else {}
    )
    installed = dict(sorted({**{each.name: each.card for each in siblings}, **task.skills}.items()))
    task = replace(task, skills=installed)
    given = TriggerInput(
        source=SkillSource(skill.path), task=task, user_prompt=query, wanted=wanted
    )
    return replace(
        case,
        input=given.offering({each.name: each.listing for each in offered}),
        expected={"should_trigger": wanted, **named},
        checks=tuple(activation.checks(skill.name, tuple(installed))),
        checks_sha256=digest([skill.name, wanted, *named.values()]),
    )


def _inlined(name: str, file: File) -> str:
    if file.readable is None:
        return f"\n\n## File: {name}\n\n({file.size:,} bytes that are not text)"
    fence = "`" * 3
    while fence in file.readable:
        fence *= 2
    return f"\n\n## File: {name}\n\n{fence}\n{file.readable.rstrip()}\n{fence}"
