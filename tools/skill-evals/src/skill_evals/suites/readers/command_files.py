"""Hashes what a suite's commands take from `{evals}`, so that an edit to it is noticed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from skill_evals.core.commands import globs_under_evals, is_given_all_of_evals, plain_start
from skill_evals.core.folders import LITTER, TooManyFilesError, read_file, read_folder
from skill_evals.core.work import File, files_sha256
from skill_evals.suites.formats import format_of
from skill_evals.suites.packaging import is_our_output
from skill_evals.suites.project import is_inside, project_root


def files_named_by(commands: Sequence[str], file: Path) -> Iterator[str]:
    """The hashes of the files and folders that commands take from beside a file of cases."""
    return _hashes((glob for command in commands for glob in globs_under_evals(command)), file)


def files_read_by_setup(commands: Sequence[str], file: Path) -> Iterator[str]:
    """The same, but after `cd {evals}` any file there may reach the agent."""
    yield from files_named_by(commands, file)
    if any(map(is_given_all_of_evals, commands)):
        yield from _hashes(["*"], file)


def read_through_links(folder: Path, leave_out: Callable[[str], bool]) -> dict[str, File]:
    """A folder's files, with what each link leads to if that is in the project."""
    files = read_folder(folder, leave_out)
    for name in [name for name, file in files.items() if file.is_link]:
        target = Path(os.path.realpath(folder / name))
        if not is_inside(target, project_root(folder)) or is_inside(folder, target):
            continue
        if target.is_dir():
            with suppress(TooManyFilesError):  # The files beside the link still count.
                files |= {f"{name}/{n}": f for n, f in read_folder(target, _is_litter).items()}
        elif found := read_file(target):
            files[name] = found
    return files


def _hashes(globs: Iterable[str], file: Path) -> Iterator[str]:
    for glob in globs:
        start = glob if os.path.lexists(file.parent / glob) else plain_start(glob)
        path = file.parent / start
        if not is_inside(path, project_root(file.parent)):
            continue
        if found := read_file(path.resolve()):
            yield files_sha256({"": found})
            continue
        with suppress(OSError, TooManyFilesError):
            if path.is_dir() and not is_inside(file, path):
                yield files_sha256(read_through_links(path, _is_litter))
            elif path.is_dir() and start != glob:
                yield _data_beside_the_cases(path, glob.removeprefix(start).partition("/")[0])


def _data_beside_the_cases(folder: Path, glob: str) -> str:
    """Not the cases themselves, or an edit to one would change them all."""

    def leave_out(name: str) -> bool:
        top = name.partition("/")[0]
        if not fnmatchcase(top, glob) or (top.startswith(".") and not glob.startswith(".")):
            return True
        return _is_litter(name) or is_our_output(name, "") or format_of(folder / name) is not None

    files = read_through_links(folder, leave_out)
    return files_sha256({n: f for n, f in files.items() if not is_our_output(n, f.text or "")})


def _is_litter(name: str) -> bool:
    return name.rpartition("/")[2] in LITTER
