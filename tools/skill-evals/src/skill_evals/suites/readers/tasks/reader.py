"""Reads `evals.json` and trigger sets, in the spellings that are found in the wild."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.core.case import Case, CaseInput, CaseKind, SkillSource
from skill_evals.core.commands import split_command
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import JsonFile, read_json
from skill_evals.core.folders import read_file
from skill_evals.core.formatting import fold, nearest
from skill_evals.core.hashing import digest
from skill_evals.core.jsontext import KeyPath, lines_of_items
from skill_evals.core.validation import violations
from skill_evals.core.work import File, Task, files_sha256
from skill_evals.solvers.inputs import INPUT_FILES, ScriptInput, TaskInput, TriggerInput
from skill_evals.suites.project import is_inside, project_root
from skill_evals.suites.readers.tasks import conduct, task_checks
from skill_evals.suites.readers.tasks.activation import Activation, read_activation
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys
from skill_evals.suites.skills import InstallableSkill, SkillFinder, read_input

Entry = dict[str, Any]

PROMPT_KEYS = ("prompt", "question", "task", "query")
_OWN_KEYS = (*PROMPT_KEYS, "id", "files", "commands", "tags", "skip", "weight")
UNREAD_TASK = CaseInput(kind=CaseKind.TASK)
_KNOWN = (*_OWN_KEYS, *task_checks.KEYS)


def read_tasks(path: Path, finder: SkillFinder) -> list[Case]:
    """Raises an InputError for what is wrong with the file as a whole."""
    file = read_json(path)
    at, entries = _entries(file)
    if not entries:
        return []
    top = file.value if isinstance(file.value, dict) else {}
    declared = next(
        (top[key] for key in ("skill_name", "skill") if isinstance(top.get(key), str)), None
    )
    skill = finder.for_file(path, declared)
    lines = lines_of_items(file.text, at) if at is not None else [1]
    read_at_the_top = (*map(str, at or ()), "skill_name", "skill")
    shared = [] if at is None else list(other_keys(top, read_at_the_top))
    cases = []
    for index, (entry, line) in enumerate(zip(entries, lines, strict=True)):
        given = entry.get("id") if isinstance(entry, dict) else None
        name = "-".join(str(index + 1 if given in (None, "") else given).replace("/", " ").split())
        case = Case(f"{skill.name}/{path.stem}/{name}", path, UNREAD_TASK, line)
        place = () if at is None else (*at, index)
        if faults := list(violations(entry, "task")) or list(_faults(entry)):
            problems = tuple(file.problem((*place, *where), why) for where, why in faults)
            cases.append(replace(case, problems=problems, tags=_tags_of_a_broken(entry)))
        else:
            cases.append(_naming([*shared, *_unread(entry)], _read(case, entry, skill, finder)))
    return cases


def _tags_of_a_broken(entry: Any) -> tuple[str, ...]:
    """A critical case must stay critical, whatever else is wrong with it."""
    tags = entry.get("tags") if isinstance(entry, dict) else None
    return tuple(
        tag for tag in (tags if isinstance(tags, list) else [tags]) if isinstance(tag, str)
    )


def _entries(file: JsonFile) -> tuple[KeyPath | None, list[Any]]:
    match file.value:
        case list(entries):
            return (), entries
        case {"evals": list(entries)}:
            return ("evals",), entries
        case {"cases": list(entries)}:
            return ("cases",), entries
        case dict(entry) if entry.keys() & {*PROMPT_KEYS, "commands"}:
            return None, [entry]
    raise InputError([file.problem((), 'has no cases. Give a list, or one under "evals".')])


def _faults(entry: Entry) -> Iterator[tuple[KeyPath, str]]:
    if "commands" not in entry and not _prompt(entry).strip():
        yield (), 'has no task. Add "prompt".'
    for key in sorted(entry.keys() - set(_KNOWN)):
        near = nearest(key, set(task_checks.KEYS) - entry.keys())
        if key in task_checks.UNDER_EXPECT:
            yield (key,), 'checks nothing here. Move it under "expect".'
        elif near and abs(len(near) - len(key)) < 2:
            yield (key,), f'unknown key. Did you mean "{near}"?'
    yield from task_checks.faults(entry)


def _prompt(entry: Entry) -> str:
    return str(next((entry[key] for key in PROMPT_KEYS if entry.get(key)), ""))


def _unread(entry: Entry) -> Iterator[OtherKey]:
    """A second prompt is unread too, unless it says the same as the first."""
    second_prompts = {key for key in PROMPT_KEYS if entry.get(key) != _prompt(entry)}
    yield from other_keys(entry, set(_KNOWN) - second_prompts)
    yield from task_checks.unread_keys_of_checks(entry)
    if "commands" in entry:  # No judge reads a script's output.
        yield from (
            OtherKey(key, matters=False) for key in task_checks.REFERENCES if entry.get(key)
        )


def _naming(unread: list[OtherKey], case: Case) -> Case:
    """Warnings have no line, so that a key is named once for its file."""
    unread = list(dict.fromkeys(unread))
    blocking = [Inapplicable(key.name, f"it {key.why}") for key in unread if key.matters]
    if blocking:
        case = replace(case, checks_sha256=digest([case.checks_sha256, [c.name for c in blocking]]))
    warnings = (Problem(case.path, key.warning) for key in unread)
    return replace(case, checks=(*case.checks, *blocking), warnings=(*case.warnings, *warnings))


def _read(case: Case, entry: Entry, skill: InstallableSkill, finder: SkillFinder) -> Case:
    case = replace(
        case,
        tags=tuple(dict.fromkeys(entry.get("tags", ()))),
        weight=entry.get("weight", 1),
        skip=entry.get("skip"),
        expected={key: entry[key] for key in task_checks.KEYS if key in entry},
        metadata={key: value for key, value in entry.items() if key not in _KNOWN},
    )
    try:
        task = _task(case, entry, skill)
        activation = read_activation(entry, skill, finder)
        if activation and activation.fault:
            warning = Problem(case.path, f"expected_skill: {activation.fault}", case.line)
            case = replace(case, warnings=(warning,))
        if activation and task_checks.says_only_activation(entry):
            return _trigger(
                case, _prompt(entry), activation, task, [skill, *finder.siblings(skill)]
            )
        expect = entry.get("expect", {})
        named = [fold(name) for name in conduct.skills_named(expect)]
        others = [activation.instead] if activation and activation.instead else []
        if named:
            others += [each for each in finder.siblings(skill) if any(map(each.is_called, named))]
        task = replace(task, skills={**task.skills, **{each.name: each.files for each in others}})
        checks = [*task_checks.checks(entry, task.inputs), *conduct.skill_checks(expect, task)]
        if activation:
            checks += activation.checks(skill.name)
        return replace(
            case,
            input=_task_input(_prompt(entry), task, skill),
            checks=tuple(checks),
            checks_sha256=digest([case.expected, *_checkers(case, entry)]),
        )
    except InputError as error:
        return replace(case, problems=error.problems)


def _task(case: Case, entry: Entry, skill: InstallableSkill) -> Task:
    inputs = _inputs(case, entry, skill)
    named = INPUT_FILES + ", ".join(inputs) if inputs else ""
    return Task(
        prompt=_prompt(entry) + named,
        skill=skill.name,
        inputs=inputs,
        skills={skill.name: skill.files},
        not_installed=tuple(f"{skill.name}/{each}" for each in skill.package.left_out),
        commands=tuple(entry.get("commands", ())),
        may_exit_nonzero="exit_status" in entry.get("expect", {}),
    )


def _task_input(prompt: str, task: Task, skill: InstallableSkill) -> CaseInput:
    source = SkillSource(skill.path)
    if task.commands:
        return ScriptInput(source=source, task=task, user_prompt="\n".join(task.commands))
    prompt += "".join(map(_inlined, task.inputs, task.inputs.values()))
    return TaskInput(source=source, task=task, skill_text=skill.document.body, user_prompt=prompt)


def _trigger(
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


def _checkers(case: Case, entry: Entry) -> Iterator[str]:
    """The files that its commands take from beside it, an edit to which is one to its checks."""
    words = (word for command in task_checks.commands(entry) for word in split_command(command))
    for word in (word for word in words if word.startswith("{evals}/")):
        path = case.path.parent / word.removeprefix("{evals}/")
        if is_inside(path, project_root(case.path.parent)) and (file := read_file(path)):
            yield files_sha256({"": file})


def _inputs(case: Case, entry: Entry, skill: InstallableSkill) -> dict[str, File]:
    inputs: dict[str, File] = {}
    problems = []
    for written in entry.get("files") or ():
        try:
            inputs |= read_input(written, case.path, skill)
        except ValueError as error:
            problems.append(Problem(case.path, f"files: {written} {error}. Correct it.", case.line))
    if problems:
        raise InputError(problems)
    return inputs


def _inlined(name: str, file: File) -> str:
    if file.readable is None:
        return f"\n\n## File: {name}\n\n({file.size:,} bytes that are not text)"
    fence = "`" * 3
    while fence in file.readable:
        fence *= 2
    return f"\n\n## File: {name}\n\n{fence}\n{file.readable.rstrip()}\n{fence}"
