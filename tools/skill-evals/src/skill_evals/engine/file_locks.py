"""The lock of a suite that is a file of cases, or a folder of plugin evals."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from skill_evals.core.case import Case
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.folders import LITTER, NEVER_KEPT, TooManyFilesError, read_file
from skill_evals.core.hashing import digest
from skill_evals.core.work import File, files_sha256
from skill_evals.engine.locks import LOCK, Lock, LockedJudge, as_problems, read_lock_at
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.changes import SOURCE_CODE, commands_of, paths_named_by
from skill_evals.suites.formats import format_of, format_of_a_named_file, is_a_lock, lock_beside
from skill_evals.suites.loading import load
from skill_evals.suites.project import is_inside, project_root
from skill_evals.suites.readers.command_files import read_through_links

_TEST_RUNNERS = {
    *("pytest", "unittest", "--test", "jest", "vitest", "mocha", "bats"),
    *("make", "npm", "npx", "tox", "test"),
}


@dataclass(frozen=True)
class FileSuite:
    """All the cases of one such suite."""

    path: Path
    cases: Sequence[Case]

    @classmethod
    def read(cls, path: Path, skill: Path | None) -> "FileSuite":
        cases = [
            c for c in load([path], skill=skill).cases if not c.origin and _suite_of(c.path) == path
        ]
        if problems := [problem for case in cases for problem in case.problems]:
            raise InputError(problems)
        return cls(path, cases)

    @property
    def lock_path(self) -> Path:
        return _lock_path(self.path)

    def earlier_lock(self) -> Lock | None:
        return read_lock_at(self.lock_path, project_root(self.lock_path.parent))

    def lock(self, judging: LockedJudge | None) -> Lock:
        return Lock.of_a_file(list(map(_as_locked, self.cases)), judging)

    def changes_since_frozen(self, judging: LockedJudge | None) -> list[Problem]:
        earlier = self.earlier_lock()
        return as_problems(self.lock_path, earlier.changes(self.lock(judging))) if earlier else []


def suites_of(cases: Iterable[Case]) -> list[Path]:
    files = {case.path for case in cases if not case.origin and case.path.suffix}
    return sorted(set(map(_suite_of, files)))


def verify_file_locks(
    cases: Sequence[Case], judging: LockedJudge | None, skill: Path | None
) -> None:
    """A frozen suite is read again, whole, however few of its cases were selected."""
    frozen = (path for path in suites_of(cases) if os.path.lexists(_lock_path(path)))
    suites = (FileSuite.read(path, skill) for path in frozen)
    if problems := [each for suite in suites for each in suite.changes_since_frozen(judging)]:
        raise InputError(problems)


def _as_locked(case: Case) -> Case:
    """Less the files that a file browser leaves, and with what its scripts may load or read."""
    if (task := case.input.task) is None:
        return case
    inputs = {name: f for name, f in task.inputs.items() if PurePosixPath(name).name not in LITTER}
    given = replace(case.input, task=replace(task, inputs=inputs))
    root, unnamed = project_root(case.path.parent), list(_found_by_its_commands(case))
    named = (path for path in (*paths_named_by(case), *unnamed) if path.suffix in SOURCE_CODE)
    near = {each for path in named for each in path.parent.glob(f"*{path.suffix}")}
    files = {p: f for p in sorted(near) if is_inside(p, root) and (f := read_file(p.resolve()))}
    source = "\n".join(each.readable or "" for each in files.values())
    folders = {case.path.parent, *(path.parent for path in near)} if near else set()
    beside = {each for folder in folders for each in folder.iterdir() if each.name in source}
    may_be_read = sorted({*beside, *unnamed})
    data = (p for p in may_be_read if is_inside(p, root) and not format_of(p))
    data = (p for p in data if p.name != SKILL_FILE)
    files |= {path: f for path in data if not is_a_lock(path) and (f := read_file(path.resolve()))}
    scripts = {_name_among(files, path, root): file for path, file in files.items()}
    source += "".join(f"\n{path.name}/" for path in unnamed)
    named_folders = [path for path in may_be_read if _is_a_named_folder(path, source, root)]
    for folder in named_folders:
        start = _name_among(named_folders, folder, root)
        scripts |= {f"{start}/{name}": f for name, f in _data_in(folder).items()}
    checks = digest([case.checks_sha256, files_sha256(scripts)]) if scripts else case.checks_sha256
    return replace(case, input=given, checks_sha256=checks)


def _name_among(paths: Iterable[Path], path: Path, root: Path) -> str:
    """Its name alone or, if another has that name too, its path in the project."""
    namesakes = {os.path.normpath(each) for each in paths if each.name == path.name}
    return Path(os.path.relpath(path, root)).as_posix() if len(namesakes) > 1 else path.name


def _found_by_its_commands(case: Case) -> Iterator[Path]:
    """What `cd {evals} && python check.py` and `cat {evals}/*.txt` may read, with no path to it."""
    words = set(re.findall(r"[\w.-]+", " ".join(commands_of(case))))
    may_run_tests = words & _TEST_RUNNERS or any(word.endswith(".sh") for word in words)
    for path in paths_named_by(case):
        if path == case.path.parent:
            yield from (p for p in path.iterdir() if p.suffix in SOURCE_CODE or p.name in words)
            below = path.rglob("*test*") if may_run_tests else ()
            tests = (p for p in below if p.suffix in SOURCE_CODE)
            yield from (p for p in tests if NEVER_KEPT.isdisjoint(p.relative_to(path).parts))
        elif set(path.name) & set("*?["):
            yield from (p for p in path.parent.glob("*") if fnmatchcase(p.name, path.name))


def _is_a_named_folder(path: Path, source: str, root: Path) -> bool:
    """As in `golden/a.txt`, `here / "golden"` and `from lib import x`. A skill is never one."""
    name = re.escape(path.name)
    as_a_path = (
        rf"(?<![\w.-]){name}/|/{name}(?![\w.-])|(?:from|import) {name}\b"
        rf"""|(?:/|(?:join|joinpath|with_name|glob)\(.*) *["']{name}["']"""
    )
    if not (path.is_dir() and is_inside(path, root) and re.search(as_a_path, source)):
        return False
    return not any(path.glob(SKILL_FILE)) and not any(path.glob(f"*/{SKILL_FILE}"))


def _data_in(folder: Path) -> dict[str, File]:
    def is_no_data(name: str) -> bool:
        path = folder / name
        return path.name in LITTER or is_a_lock(path) or format_of(path) is not None

    try:
        return read_through_links(folder, is_no_data)
    except TooManyFilesError as error:
        raise InputError.at(folder, f"{error}, so it cannot be locked. Make it smaller.") from None


def _suite_of(file: Path) -> Path:
    return format_of_a_named_file(file).suite_of(file)


def _lock_path(suite: Path) -> Path:
    return suite / LOCK if suite.is_dir() else lock_beside(suite)
