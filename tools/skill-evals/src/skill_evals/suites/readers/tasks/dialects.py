"""Brings to a case what its dialect of `evals.json` keeps elsewhere.

That is a starter project, a side file of assertions, or criteria that all cases share.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import JsonFile, is_file, read_json
from skill_evals.core.formatting import listed, show
from skill_evals.core.work import stays_inside
from skill_evals.suites.project import (
    ProjectFiles,
    folders_up_to_work_tree,
    is_inside,
    project_root,
)
from skill_evals.suites.readers.format import mentions
from skill_evals.suites.readers.tasks import TASKS, task_checks
from skill_evals.suites.readers.tasks.layout import PROMPT_KEYS
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys
from skill_evals.suites.skills import InstallableSkill

Entry = dict[str, Any]

SHARED_CRITERIA = "repo_criteria"
_JOINED = (*PROMPT_KEYS, *task_checks.KEYS)
_SIDE_FILES = "metadata"
_ON_SIDE_FILES = {
    True: "these keys look like checks or set-ups that we cannot apply, so their cases cannot pass",
    False: "these keys are not used",
}


@dataclass
class Dialects:
    """Reads, once for a file of cases, the other files that belong to it."""

    file: JsonFile
    skill: InstallableSkill
    _joined: set[str] = field(default_factory=set)

    def in_our_keys(self, case: Case, written: Any) -> tuple[Case, Any]:
        """Raises an InputError if one of the other files is broken."""
        if not isinstance(written, dict):
            return case, written
        entry = dict(written)
        self._joined.add(str(entry.get("id")))
        for file in self._side_files.get(str(entry.get("id")), ()):
            entry = _joined(entry, {k: v for k, v in file.value.items() if k in _JOINED})
            case = replace(case, read_from=(*case.read_from, file.path))
        for path, criteria in self._shared_criteria:
            entry = _joined(entry, criteria)
            case = replace(case, read_from=(*case.read_from, path))
        if "workspace" not in entry and (starter := self._starter(entry.get("scaffold"))):
            del entry["scaffold"]
            entry["workspace"] = os.path.relpath(starter, self.skill.path.parent)
        if isinstance(entry.get("agent_config"), str):
            del entry["agent_config"]
            case = replace(case, unused_settings=("agent_config",))
        return case, entry

    def unread(self, entry: Entry) -> list[OtherKey]:
        """The keys of a case's side files that are no checks of ours."""
        files = self._side_files.get(str(entry.get("id")), ())
        return [key for file in files for key in other_keys(file.value, (*_JOINED, "eval_id"))]

    @property
    def warnings(self) -> list[Problem]:
        """On the side files, once every case has been read. Each tends to have keys of its own."""
        found = [
            Problem(file.path, f"is for the case {show(name)}, which {TASKS} does not have.")
            for name, files in self._side_files.items()
            if name not in self._joined
            for file in files
        ]
        unread = {key for name in self._side_files for key in self.unread({"id": name})}
        for matters, why in _ON_SIDE_FILES.items():
            if names := sorted(show(key.name) for key in unread if key.matters == matters):
                folder = self.file.path.parent / _SIDE_FILES
                found.append(Problem(folder, f"{why}: {listed(names, 20)}."))
        return found

    @cached_property
    def _side_files(self) -> dict[str, list[JsonFile]]:
        """By the `eval_id` that each has."""
        files: dict[str, list[JsonFile]] = {}
        folder = self.file.path.parent
        for path in (
            sorted(folder.glob(f"{_SIDE_FILES}/*.json")) if self.file.path.name == TASKS else ()
        ):
            if mentions(path, rb'"eval_id"\s*:'):
                file = self._read(path)
                if isinstance(file.value, dict) and "eval_id" in file.value:
                    files.setdefault(str(file.value["eval_id"]), []).append(file)
        return files

    @cached_property
    def _shared_criteria(self) -> list[tuple[Path, Entry]]:
        """A path starts at the root of the skill's package, which is some folder above."""
        names = self.file.value.get(SHARED_CRITERIA) if isinstance(self.file.value, dict) else None
        found = []
        for name in names if isinstance(names, list) else filter(None, [names]):
            places = (each / str(name) for each in folders_up_to_work_tree(self.file.path.parent))
            if (path := next(filter(is_file, places), None)) is None:
                why = f"{show(name)} is in no folder above this file. Correct it."
                raise InputError([self.file.problem((SHARED_CRITERIA,), why)])
            found += [(path, entry) for entry in _criteria_in(self._read(path))]
        return found

    def _starter(self, name: Any) -> Path | None:
        """The skill's own `templates/NAME`, or else that of the nearest skill which has one."""
        if not isinstance(name, str) or not stays_inside(name) or set(name) & set("*?["):
            return None
        folder = self.skill.path.parent
        for base, depth in ((folder, ""), (folder.parent, "*/"), (folder.parent.parent, "*/*/")):
            with suppress(OSError):
                for path in sorted(base.glob(f"{depth}templates/{name}/")):
                    if is_inside(path, self.skill.root):
                        return path
        return None

    def _read(self, path: Path) -> JsonFile:
        ProjectFiles(project_root(self.file.path.parent)).confine(path)
        return read_json(path)


def _criteria_in(file: JsonFile) -> list[Entry]:
    entries = file.value.get("evals") if isinstance(file.value, dict) else None
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise InputError([file.problem((), 'has no criteria. Give a list of them under "evals".')])
    return [{key: value for key, value in each.items() if key != "id"} for each in entries]


def _joined(entry: Entry, more: Entry) -> Entry:
    """Lists are joined. Any other value that differs gets a key of its own, and so is named."""
    joined = dict(entry)
    for key, value in more.items():
        own = entry.get(key)
        if isinstance(value, list) and own not in (None, value):
            joined[key] = [*(own if isinstance(own, list) else [own]), *value]
        elif own is None:
            joined[key] = value
        elif own != value and key not in ("name", "description"):
            joined[f"{key} of the other file"] = value
    return joined
