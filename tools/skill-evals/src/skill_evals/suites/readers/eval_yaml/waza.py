"""Reads waza's `eval.yaml`, and the files of tasks that it lists."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_evals.core.case import Case, tags_of_a_broken
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.formatting import show
from skill_evals.core.work import stays_inside
from skill_evals.suites.readers.draft import Draft, new_case, reading, unique_names, with_its_name
from skill_evals.suites.readers.eval_yaml.waza_graders import add_checks
from skill_evals.suites.readers.eval_yaml.waza_mocks import add_mocks
from skill_evals.suites.readers.format import mentions, top_key
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys
from skill_evals.suites.skills import SkillFinder

_SETTINGS = (
    *("model", "executor", "reasoning_effort", "judge_model", "judge_reasoning_effort"),
    *("timeout_seconds", "first_event_timeout_seconds", "parallel", "workers", "max_workers"),
    *("trials_per_task", "max_attempts", "fail_fast", "group_by", "verbose"),
    *("skill_directories", "inject_skill_body", "trigger_skill_routing"),
)
_VARIABLE = re.compile(r"\{\{\s*\.Vars\.(\w+)\s*\}\}")


def read(path: Path, finder: SkillFinder) -> list[Case]:
    top = Keys.of_yaml(path)
    skill = finder.for_file(path, top.text("skill", "") or None)
    start = f"{skill.name}/{path.stem}"
    tasks, cases = [], []
    for source in (sources := list(_sources(Draft(path, finder, [skill]), top))):
        try:
            tasks.append(Keys.of_yaml(source) if isinstance(source, Path) else source)
        except InputError as error:
            broken = new_case(f"{start}/{error.problems[0].path.name}", path)
            cases.append(replace(broken, problems=error.problems))
    for name, keys in unique_names(tasks, "id", "name"):
        case = replace(new_case(f"{start}/{name}", path), read_from=(keys.file.path,))
        case = replace(with_its_name(case, keys), tags=tags_of_a_broken(keys.values))
        draft = Draft(path, finder, [skill], read_from=[keys.file.path])
        cases.append(reading(case, partial(_read, case, draft, keys, top)))
    missed = tuple(_tasks_that_no_glob_fits(path, [s for s in sources if isinstance(s, Path)]))
    return [replace(case, warnings=(*case.warnings, *missed)) for case in cases]


def _tasks_that_no_glob_fits(path: Path, read: list[Path]) -> Iterator[Problem]:
    """Beside another eval file, they may be that one's."""
    if len([each for each in path.parent.glob("*.y*ml") if mentions(each, top_key(b"tasks"))]) > 1:
        return
    folders = {each.parent for each in read} - {path.parent.resolve(), path.parent}
    near = {each.resolve() for folder in folders for each in folder.rglob("*.y*ml")}
    for file in sorted(near - {each.resolve() for each in read}):
        if mentions(file, top_key(b"inputs"), or_is_empty=False):
            yield Problem(file, f'It looks like a task, and "tasks" in {path.name} leaves it out.')


def _sources(draft: Draft, top: Keys) -> Iterator[Path | Keys]:
    """Each task's file, or its keys where it has no file of its own."""
    if top.text("tasks_from", ""):
        top.ignore("tasks")
        yield from _rows(draft, top)
        return
    files: dict[Path, None] = {}
    for item in top.parts("tasks", strict=False, or_text="include"):
        if "include" not in item:
            yield item
            continue
        glob = item.text("include")
        if not stays_inside(glob.replace("../", "")) or re.search(r"[^/]\*\*|\*\*[^/]", glob):
            item.fail(None, "must be a glob from this file's folder, such as tasks/*.yaml.")
        if not (found := _files_that_fit(glob, draft.path.parent)):
            item.fail(None, f"{show(glob)} fits no file. Correct it.")
        files |= dict.fromkeys(draft.find(item, "", str(each), each) for each in found)
    yield from files


def _files_that_fit(glob: str, folder: Path) -> list[Path]:
    try:
        return sorted(filter(Path.is_file, folder.glob(glob)))
    except (OSError, ValueError, RecursionError):  # It is too long to be a path, or is not text.
        return []


def _rows(draft: Draft, top: Keys) -> list[Keys]:
    """A row's columns are also its variables. `range` counts from 1, and includes its end."""
    text = draft.text_of(top, "tasks_from", draft.path.parent)
    try:
        rows = list(csv.DictReader(io.StringIO(text), restval="", restkey="_more"))
        first, last = map(int, top.texts("range") or (1, len(rows)))
    except (csv.Error, ValueError):
        top.fail("tasks_from", 'must be a CSV file, and any "range" two numbers.')
    file = Keys.none(draft.read_from[-1]).file
    return [
        Keys(
            file,
            (),
            {
                "id": row.get("id") or row.get("name") or f"row-{number}",
                "inputs": {"prompt": row.get("prompt")},
                "_row": row,
            },
        )
        for number, row in enumerate(rows, 1)
        if first <= number <= last
    ]


def _read(case: Case, draft: Draft, task: Keys, top: Keys) -> Case:
    config, inputs = top.part("config", strict=False), task.part("inputs")
    if "prompt_file" in inputs:
        prompt = draft.text_of(inputs, "prompt_file", task.file.path.parent)
    else:
        prompt = (task if "prompt" in task else inputs).text("prompt")
    variables = {**top.part("inputs").data(), **(task.data("_row") or {})}
    top.part("inputs").ignore(*variables)
    for text in (prompt, *inputs.texts("follow_up_prompts")):
        draft.messages.append(
            _VARIABLE.sub(lambda slot: str(variables.get(slot[1], slot[0])), text)
        )
    if any(re.search(r"\{\{\s*\.", text) for text in draft.messages):
        draft.checks.append(draft.unsupported("the prompt", "it has a variable with no value"))
    draft.unread += _unused_columns(task, prompt)
    _add_files(draft, task, config)
    for name in config.texts("required_skills"):
        if not draft.install(name):
            draft.checks.append(draft.no_such_skill(name))
    add_mocks(draft, top, task)
    add_checks(draft, top, task)
    if slot := _VARIABLE.search(str(draft.expected)):
        draft.checks.append(draft.unsupported(slot[0], "variables are filled in prompts alone"))
    _leave_to_the_run(draft, top, task)
    # Hooks run on the host, around the whole run, and may be what sets a task up.
    if top.data("hooks"):
        draft.checks.append(draft.unsupported("hooks", "they are not run"))
    task.strict = True
    tags = [*task.texts("tags"), *(["critical"] if task.flag("golden") else [])]
    skip = None if task.flag("enabled", True) else "it is not enabled"
    draft.unread += [*top.unread(leave_out="tasks"), *task.unread()]
    return draft.as_case(replace(case, tags=tuple(dict.fromkeys(tags)), skip=skip))


def _unused_columns(task: Keys, prompt: str) -> Iterator[OtherKey]:
    """Those of a row of `tasks_from` that look like checks, and that fill no variable."""
    used = ("id", "prompt", *_VARIABLE.findall(prompt))
    for key in other_keys(task.data("_row") or {}, used):
        if key.matters:
            yield replace(key, file=task.file.path)


def _add_files(draft: Draft, task: Keys, config: Keys) -> None:
    folder, inputs = draft.path.parent, task.part("inputs")
    fixtures = folder / task.text("context_dir", "fixtures")
    context = inputs.part("context")
    # The rest of it only describes the task, unless a check was indented too far.
    context.ignore(*(context.values.keys() - {"expected", "graders", "checkpoints"}))
    if fixture := context.text("fixture", ""):
        draft.copy(context, "fixture", draft.find(context, "fixture", fixture, folder), ".")
    files = context.parts("files", or_text="path")
    for file in (*files, *inputs.parts("files", or_text="path")):
        if "content" in file:
            draft.write(file, "path", file.text("content", ""))
        else:
            source = draft.find(file, "path", file.text("path"), fixtures, folder)
            draft.copy(file, "path", source, file.text("path"))
    for keys in (config, task):
        for name in keys.texts("instruction_files"):
            source = draft.find(keys, "instruction_files", name, fixtures)
            draft.copy(keys, "instruction_files", source, name)
            draft.instructions.append(f"Instructions from {name}:\n\n{read_text(source).strip()}")
    draft.set_variables(inputs.part("environment"))


def _leave_to_the_run(draft: Draft, top: Keys, task: Keys) -> None:
    config = top.part("config", strict=False)
    draft.left_to_the_run(config, *_SETTINGS)
    draft.left_to_the_run(task, "timeout_seconds", "skill_directories")
    draft.left_to_the_run(top, "baseline", "metrics")
    task.ignore("requirements")  # They only say what the graders are for.
    top.ignore("scenario")
    if config.data("disabled_skills"):
        draft.checks.append(draft.unsupported("disabled_skills", "it is not supported"))
