"""Ends our programs and removes their workspaces if the harness dies and cannot do so itself.

After `kill -9`, an agent would otherwise go on working and spending. So this file is also a small
program, started once. It is told what is in use, and cleans that up when its stdin closes. It
imports nothing of ours, so that it starts quickly.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_telling = threading.Lock()


@contextmanager
def watching(thing: int | str) -> Iterator[None]:
    """Takes the id of a process that leads its group, or the path of a workspace."""
    _tell(thing, is_in_use=True)
    try:
        yield
    finally:
        _tell(thing, is_in_use=False)


def start() -> None:
    """Call it before starting a program, which is then watched with no delay."""
    with _telling, suppress(OSError):
        _pipe()


def _tell(thing: int | str, *, is_in_use: bool) -> None:
    with _telling, suppress(OSError):  # A run does not need its watchdog.
        if (pipe := _pipe()) is not None:
            os.write(pipe, f"{json.dumps([thing, is_in_use])}\n".encode())


@cache
def _pipe() -> int | None:
    if sys.platform == "win32":
        return None
    reading, writing = os.pipe()
    # The shell leaves at once, so that there is no child to wait for. It would give a program in
    # the background an empty stdin, so the pipe is passed by way of another descriptor.
    shell = ["/bin/sh", "-c", 'exec 3<&0; "$@" <&3 &', "sh"]
    try:
        subprocess.run(
            [*shell, sys.executable, "-IS", __file__],
            stdin=reading,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={name: value for name, value in os.environ.items() if name.endswith("PATH")},
            start_new_session=True,
            check=False,
        )
    except OSError:
        os.close(writing)
        return None
    finally:
        os.close(reading)
    return writing


def groups_below(pid: int) -> set[int]:
    """The process groups of a running program's descendants, where there is a /proc."""
    children: dict[int, list[tuple[int, int]]] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, group, *_ = (path / "stat").read_bytes().rpartition(b")")[2].split()
            children.setdefault(int(parent), []).append((int(path.name), int(group)))
    groups, parents = set(), [pid]
    while parents:
        for child, its_group in children.pop(parents.pop(), ()):
            groups.add(its_group)
            parents.append(child)
    return groups - {0}  # To killpg, 0 means our own.


def kill_groups(groups: Iterable[int]) -> None:
    if sys.platform != "win32":
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)


def remove_workspace(path: str) -> None:
    """Also ends what still runs there: a daemon, or a program that we had not yet been told of."""
    if Path(path).exists():
        kill_groups(_groups_at_home_in(os.path.realpath(path)))
        _remove_folder(path)


def _groups_at_home_in(folder: str) -> set[int]:
    """Each program of a trial inherits a home that no other has."""
    groups, mark = set(), os.fsencode(f"\0HOME={folder}{os.sep}")
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if sys.platform != "win32" and mark in b"\0" + (path / "environ").read_bytes():
                groups.add(os.getpgid(int(path.name)))
    return groups - {0}


def _remove_folder(path: str) -> None:
    try:
        shutil.rmtree(path, ignore_errors=True)
    except RecursionError:  # A copy of a folder into itself can leave thousands of levels.
        with suppress(OSError):
            subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=False)


def main() -> None:
    in_use: set[int | str] = set()
    for line in sys.stdin.buffer:
        thing, is_in_use = json.loads(line)
        (in_use.add if is_in_use else in_use.discard)(thing)
    for thing in in_use:
        if isinstance(thing, int):
            kill_groups({thing, *groups_below(thing)})
    for thing in in_use:
        if isinstance(thing, str):
            remove_workspace(thing)


if __name__ == "__main__":
    main()
