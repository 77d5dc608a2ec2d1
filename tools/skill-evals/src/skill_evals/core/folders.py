"""Reads a folder on disk into `Files`, and writes it back. Links are never followed."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path

from skill_evals.core.limits import MAX_BYTES, MAX_DEPTH, MAX_FILES, MAX_HASHED_BYTES
from skill_evals.core.work import AgentOutput, File, Files, stays_inside

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # What a file browser leaves.
NEVER_KEPT = {".git", "node_modules", "__pycache__", ".venv"}


class TooManyFilesError(Exception):
    """A folder has more files, or more levels, than the harness will read."""

    def __init__(self, limit: str = f"{MAX_FILES:,} files") -> None:
        super().__init__(f"has more than the limit of {limit}")


def read_folder(
    root: Path, leave_out: Callable[[str], bool] = lambda name: False
) -> dict[str, File]:
    """Read every file under `root`. After 10 MB in all only a hash is kept, and later not that."""
    files: dict[str, File] = {}
    room, room_to_hash = MAX_BYTES, MAX_HASHED_BYTES
    for number, (folder, subfolders, names) in enumerate(os.walk(root)):
        if number > MAX_FILES or len(names) + len(subfolders) > 10 * MAX_FILES:
            raise TooManyFilesError
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        start = Path(folder).relative_to(root)
        if len(start.parts) > MAX_DEPTH:
            raise TooManyFilesError(f"{MAX_DEPTH} levels of folders")
        wanted = (n for n in sorted(subfolders) if not leave_out((start / n).as_posix()))
        subfolders[:] = [name for name in wanted if name not in NEVER_KEPT]
        for path in sorted(start / name for name in (*names, *links) if name not in NEVER_KEPT):
            if not leave_out(path.as_posix()) and (
                file := read_file(root / path, room, room_to_hash)
            ):
                files[path.as_posix()] = file
                if file.size <= room:
                    room -= file.size
                elif file.sha256:
                    room_to_hash -= file.size
            if len(files) > MAX_FILES:
                raise TooManyFilesError
    return files


def read_file(
    path: Path, room: int = MAX_BYTES, room_to_hash: int = MAX_HASHED_BYTES
) -> File | None:
    """Read one file. Gives None if it is gone, or is something else, such as a pipe."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return File("", 0, is_link=True)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > room_to_hash:
            return File("", status.st_size)
        with path.open("rb") as file:
            data = file.read(status.st_size)  # No more, as something may still be writing to it.
    except PermissionError:
        return File("", 0)  # It is there, and what it holds is unknown.
    except OSError:
        return None
    if len(data) > room:
        return File(hashlib.sha256(data).hexdigest(), len(data))
    return File.of(data, executable=bool(status.st_mode & stat.S_IXUSR))


def write_folder(root: Path, files: Files) -> None:
    """Write files under `root`. Skips names that lead outside it, as an edited log may have."""
    root.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        if stays_inside(name) and (data := file.data) is not None:
            (path := root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o755 if file.executable else 0o644)


def changes(before: Files, after: Files) -> AgentOutput:
    was = {name: (file.sha256, file.size) for name, file in before.items()}
    written = {name: f for name, f in after.items() if was.get(name) != (f.sha256, f.size)}
    return AgentOutput(written, tuple(name for name in before if name not in after))
