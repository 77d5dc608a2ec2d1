"""Says how two versions of one case differ, in all that can change its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import PurePosixPath

from skill_evals.core.case import HOLDOUT, Case, CaseInput, is_critical
from skill_evals.core.work import File, Task

_NO_TASK = Task("", skill="")


def difference(before: Case | None, now: Case) -> str:
    """The reason to run it again, or "" if there is none."""
    if before is None:
        return "it is new"
    if before.problems or now.problems:
        return "it is broken" if now.problems else "it was broken"
    old, new = before.input, now.input
    old_task, new_task = old.task or _NO_TASK, new.task or _NO_TASK
    same_text = old.skill_text == new.skill_text
    is_trigger = new.should_trigger is not None
    parts = {
        "a skill's description" if is_trigger else "the skill's text": not same_text,
        "a file of the skill": same_text and old_task.skills_sha256 != new_task.skills_sha256,
        "the output spec": old.output_spec != new.output_spec,
        "the input": old.user_prompt != new.user_prompt
        or old_task.inputs_sha256 != new_task.inputs_sha256,
        "the checks": before.checks_sha256 != now.checks_sha256,
        "the weight": before.weight != now.weight,
        "whether it is skipped": bool(before.skip) != bool(now.skip),
        "whether it is holdout": (HOLDOUT in before.tags) != (HOLDOUT in now.tags),
        "the threshold": _limits(before) != _limits(now),
        "whether it is critical": is_critical(before.tags) != is_critical(now.tags),
    }
    changed = [part for part, differs in parts.items() if differs]
    if not changed:
        changed = [*_how_files_run(old_task, new_task), *_other_parts(old, new)]
    if not changed:
        return ""
    reason = f"{' and '.join(changed)} changed"
    if parts["a file of the skill"] and (name := _first_other_file(old_task, new_task)):
        reason += f" ({name})"
    return reason


def file_names(cases: Sequence[Case]) -> set[str]:
    """The names, without their folders, of the files that these cases are made of."""
    paths = {path for case in cases for path, _ in _files_in(case.input.task)}
    read = {path.name for case in cases for path in (case.path, *case.read_from)}
    return read | {PurePosixPath(path).name for path in paths}


def _limits(case: Case) -> tuple[float | None, float | None]:
    return (case.bar.threshold, case.bar.max_drop) if case.bar else (None, None)


def _how_files_run(before: Task, now: Task) -> Iterator[str]:
    """A task's hashes leave these out, so that one recording serves on every system."""
    old = dict(_files_in(before))
    for path, file in _files_in(now):
        then = old.get(path, file)
        if then.executable != file.executable:
            yield f"the executable bit of {_shown(path)}"
        elif then.sha256 != file.sha256 and (file.executable or now.commands):
            yield f"the line endings of {_shown(path)}"


def _other_parts(before: CaseInput, now: CaseInput) -> Iterator[str]:
    """Any further field counts, so that a new one cannot be forgotten here."""
    old, new = (vars(replace(each, source=None, task=None)) for each in (before, now))
    yield from (f"its {name.replace('_', ' ')}" for name in new if old.get(name) != new[name])


def _first_other_file(before: Task, now: Task) -> str | None:
    old, new = (
        {path: file.readable or file.sha256 for path, file in _files_in(task.skills)}
        for task in (before, now)
    )
    return min((path[1:] for path, _ in old.items() ^ new.items()), default=None)


def _files_in(value: object, path: str = "") -> Iterator[tuple[str, File]]:
    """Every file in a task, in whichever of its fields."""
    if isinstance(value, File):
        yield path, value
    elif isinstance(value, Mapping):
        for key, part in value.items():
            yield from _files_in(part, f"{path}/{key}")
    elif isinstance(value, list | tuple):
        yield from _files_in(dict(enumerate(value)), path)
    elif is_dataclass(value):
        yield from _files_in({each.name: getattr(value, each.name) for each in fields(value)}, path)


def _shown(path: str) -> str:
    """Without the name of the task's field."""
    return path.split("/", 2)[-1]
