"""Reads `evals.json` and trigger sets, in the spellings that are found in the wild."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from skill_evals.checks.task_assertions import Inapplicable
from skill_evals.core.case import (
    CRITICAL,
    REFERENCES,
    UNREAD_TASK,
    Case,
    TurnChecks,
    is_marked_critical,
    tags_in,
    tags_of_a_broken,
)
from skill_evals.core.commands import names_under_evals
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import JsonFile, read_json
from skill_evals.core.formatting import did_you_mean, fold, nearest
from skill_evals.core.hashing import digest
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.validation import violations
from skill_evals.core.work import Task
from skill_evals.solvers.inputs import INPUT_FILES
from skill_evals.suites.readers.building import (
    new_task,
    task_input,
    trigger_case,
    with_unread,
)
from skill_evals.suites.readers.command_files import files_named_by
from skill_evals.suites.readers.tasks import conduct, scenario, task_checks
from skill_evals.suites.readers.tasks.activation import read_activation
from skill_evals.suites.readers.tasks.dialects import SHARED_CRITERIA, Dialects
from skill_evals.suites.readers.tasks.layout import PROMPT_KEYS, read_layout
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys
from skill_evals.suites.readers.tasks.scenario import Part, Start, StartReader
from skill_evals.suites.skills import InstallableSkill, SkillFinder

Entry = dict[str, Any]

_OWN_KEYS = (*PROMPT_KEYS, *scenario.KEYS, "id", "commands", "tags", "skip", "weight")
_KNOWN = (*_OWN_KEYS, *task_checks.KEYS, task_checks.UNCONFIRMED)
_ONLY_A_SCRIPT = (
    'has "commands", so it is a script case, and no model is sent its prompt. '
    'To check what an agent ran, put "commands" under "expect".'
)
_A_DRAFT = 'it is a draft, and cannot pass. Do what "unconfirmed" lists, and delete that key'


def read(path: Path, finder: SkillFinder) -> list[Case]:
    """Raises an InputError for what is wrong with the file as a whole."""
    file = read_json(path)
    layout = read_layout(file)
    if not layout.entries:
        return []
    top = file.value if isinstance(file.value, dict) else {}
    declared = next(
        (top[key] for key in ("skill_name", "skill") if isinstance(top.get(key), str)), None
    )
    skill = finder.for_file(path, declared)
    starts, dialects = StartReader(path, skill), Dialects(file, skill)
    for_all = [_part(file, (), top)] if layout.top_keys else []
    read_at_the_top = (*layout.top_keys, "skill_name", "skill", SHARED_CRITERIA, *scenario.KEYS)
    shared = [*other_keys(top, read_at_the_top), *layout.unread] if layout.top_keys else []
    cases = []
    for name, place, line, written in layout.entries:
        case = Case(f"{skill.name}/{path.stem}/{name}", path, UNREAD_TASK, line)
        case, entry = dialects.in_our_keys(case, written)
        if faults := list(violations(entry, "task")) or list(_faults(entry)):
            problems = tuple(file.problem((*place, *where), why) for where, why in faults)
            cases.append(replace(case, problems=problems, tags=tags_of_a_broken(entry)))
        else:
            start = partial(starts.read, [*for_all, _part(file, place, entry)])
            case = _read(case, entry, skill, finder, start)
            if entry.get(task_checks.UNCONFIRMED):
                case = _as_a_draft(case)
            if entry.get("commands") and _prompt(entry).strip():
                unsent = Problem(case.path, f"{case.id} {_ONLY_A_SCRIPT}", case.line)
                case = replace(case, warnings=(*case.warnings, unsent))
            case = with_unread(case, dialects.unread(entry), warn=False)
            cases.append(with_unread(case, [*shared, *_unread(entry)]))
    on_side_files = [*dialects.warnings, *_on_another_skill(file, declared, skill, finder)]
    return [replace(case, warnings=(*case.warnings, *on_side_files)) for case in cases]


def _on_another_skill(
    file: JsonFile, declared: str | None, skill: InstallableSkill, finder: SkillFinder
) -> Iterator[Problem]:
    """As in a file that was copied from another skill's folder."""
    named = declared and not skill.is_called(fold(declared)) and finder.named(declared, file.path)
    if named and named.path != skill.path and not finder.given:
        yield Problem(
            file.path, f"It names {named.name}, but tests {skill.name}, which it is beside."
        )


def _as_a_draft(case: Case) -> Case:
    return replace(
        case,
        checks=(*case.checks, Inapplicable(task_checks.UNCONFIRMED, _A_DRAFT)),
        checks_sha256=digest([case.checks_sha256, task_checks.UNCONFIRMED]),
        warnings=(*case.warnings, Problem(case.path, f"{case.id}: {_A_DRAFT}.", case.line)),
    )


def _part(file: JsonFile, at: KeyPath, entry: Entry) -> Part:
    keys = {key: entry[key] for key in scenario.KEYS if entry.get(key) is not None}
    if _is_prose(keys.get("setup")):
        del keys["setup"]
    return Part(file, at, keys)


def _is_prose(setup: Any) -> bool:
    """Some suites say in a sentence what a person must set up.

    That key is then one we cannot apply.
    """
    return isinstance(setup, str)


def _faults(entry: Entry) -> Iterator[tuple[KeyPath, str]]:
    if "commands" not in entry and not _prompt(entry).strip():
        yield (), 'has no task. Add "prompt".'
    if "turns" in entry and (others := [k for k in (*PROMPT_KEYS, "commands") if entry.get(k)]):
        yield (others[0],), 'cannot stand beside "turns". Make it the "user" of the first turn.'
    yield from _faults_of_turns(entry)
    for key in sorted(entry.keys() - set(_KNOWN)):
        near = nearest(key, {*task_checks.KEYS, "stubs"} - entry.keys())
        if key in task_checks.UNDER_EXPECT:
            yield (key,), 'checks nothing here. Move it under "expect".'
        elif near and abs(len(near) - len(key)) < 2:
            yield (key,), f'unknown key. Did you mean "{near}"?'
    yield from task_checks.faults(entry)


def _faults_of_turns(entry: Entry) -> Iterator[tuple[KeyPath, str]]:
    for index, turn in enumerate(entry.get("turns", ())):
        at: KeyPath = ("turns", index)
        for key in turn.keys() - set(task_checks.TURN_KEYS):
            if not key.startswith("_"):
                yield (
                    (*at, key),
                    f"is not a key of a turn. {did_you_mean(key, task_checks.TURN_KEYS)}",
                )
        faults = list(violations(turn, "task")) or task_checks.faults(turn)
        yield from (((*at, *where), why) for where, why in faults)


def _prompt(entry: Entry) -> str:
    if "turns" in entry:
        return str(entry["turns"][0]["user"])
    return str(next((entry[key] for key in PROMPT_KEYS if entry.get(key)), ""))


def _unread(entry: Entry) -> Iterator[OtherKey]:
    """A second prompt is unread too, unless it says the same as the first."""
    used = set(_KNOWN) - {key for key in PROMPT_KEYS if entry.get(key) != _prompt(entry)}
    if _is_prose(entry.get("setup")):
        used.remove("setup")
    if isinstance(entry.get(CRITICAL), bool) or is_marked_critical(entry):
        used.add(CRITICAL)
    yield from other_keys(entry, used)
    yield from task_checks.unread_keys_of_checks(entry)
    if "commands" in entry:  # No judge reads a script's output.
        yield from (OtherKey(key, matters=False) for key in REFERENCES if entry.get(key))


def _read(
    case: Case,
    entry: Entry,
    skill: InstallableSkill,
    finder: SkillFinder,
    read_start: Callable[[tuple[str, ...]], Start],
) -> Case:
    case = replace(
        case,
        tags=tags_in(entry, *task_checks.written_as_objects(entry)),
        weight=entry.get("weight", 1),
        skip=entry.get("skip"),
        expected={key: entry[key] for key in task_checks.KEYS if key in entry},
        metadata={key: value for key, value in entry.items() if key not in _KNOWN},
    )
    try:
        turns = entry.get("turns", ())
        start = read_start(tuple(turn["user"] for turn in turns[1:]))
        task = _task(entry, skill, start)
        case = replace(case, read_from=(*case.read_from, *start.read_from))
        case = replace(case, warnings=(*case.warnings, *_on_paths_from_outside(case, entry, start)))
        case = replace(case, warnings=(*case.warnings, *_on_answers_in_view(case, entry, skill)))
        activation = read_activation(entry, skill, finder)
        if activation and activation.fault:
            warning = Problem(case.path, f"expected_skill: {activation.fault}", case.line)
            case = replace(case, warnings=(*case.warnings, warning))
        if activation and task_checks.says_only_activation(entry):
            offered = finder.beside(skill).including([skill])
            return trigger_case(case, _prompt(entry), activation, task, skill, offered)
        expects = (part.get("expect", {}) for part in (entry, *turns))
        named = [fold(name) for expect in expects for name in conduct.skills_named(expect)]
        others = [activation.instead] if activation and activation.instead else []
        if named:
            others += [each for each in finder.siblings(skill) if any(map(each.is_called, named))]
        task = replace(task, skills={**task.skills, **{each.name: each.files for each in others}})
        checks = task_checks.checks(entry, task)
        by_turn = tuple(TurnChecks(t["user"], tuple(task_checks.checks(t, task))) for t in turns)
        if not (checks or any(turn.checks for turn in by_turn)):
            checks.append(task_checks.nothing_to_check())
        if activation:
            checks += activation.checks(skill.name)
        return replace(
            case,
            input=task_input(_prompt(entry), task, skill, start.listed),
            turns=by_turn,
            checks=tuple(checks),
            checks_sha256=digest(
                [case.expected, *files_named_by(task_checks.commands(entry), case.path)]
            ),
        )
    except InputError as error:
        return replace(case, problems=error.problems)


def _on_paths_from_outside(case: Case, entry: Entry, start: Start) -> Iterator[Problem]:
    """Such a file is never there. Any other check on it fails, and so is noticed."""
    for part in (entry, *entry.get("turns", ())):
        for path, aspects in part.get("expect", {}).get("files", {}).items():
            if aspects.get("exists") is False and start.repeats_the_folder(path):
                why = f"{path} may never exist, as paths start inside {start.folder}"
                yield Problem(case.path, f"{why}. Leave that out, or write ./{path}.", case.line)


def _on_answers_in_view(case: Case, entry: Entry, skill: InstallableSkill) -> Iterator[Problem]:
    """If the suite is in the skill's own folder, its checkers and their data are installed too."""
    if "commands" in entry or case.path.parent != skill.path.parent:
        return
    named = (name for each in task_checks.commands(entry) for name in names_under_evals(each))
    for name in dict.fromkeys(named):
        if any(f"{file}/".startswith(f"{name.rstrip('/')}/") for file in skill.files):
            why = f"{name} is installed with the skill, so the agent can read it"
            yield Problem(case.path, f"{why}. Move it and this file to evals/.", case.line)


def _task(entry: Entry, skill: InstallableSkill, start: Start) -> Task:
    named = INPUT_FILES + ", ".join(start.listed) if start.listed else ""
    return replace(
        new_task(_prompt(entry) + named, [skill], start.workspace | start.listed, start.scenario),
        commands=tuple(entry.get("commands", ())),
        may_exit_nonzero=any(
            "exit_status" in part.get("expect", {}) for part in (entry, *entry.get("turns", ()))
        ),
    )
