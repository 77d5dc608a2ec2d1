"""Reading users' files, with every failure turned into a Problem."""

import errno
import io
import json
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from skill_evals.core import jsontext
from skill_evals.core.errors import InputError, Problem
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL

_TOO_LARGE = f"is larger than the limit of {MAX_BYTES_LABEL}. Shorten it."


@dataclass(frozen=True)
class JsonFile:
    """A decoded JSON file. It keeps its text, so that an error can give a value's line."""

    path: Path
    text: str
    value: Any
    first_line: int = 1

    @cached_property
    def lines(self) -> jsontext.Lines:
        return jsontext.Lines(self.text)

    def problem(self, at: KeyPath, message: str) -> Problem:
        line = self.first_line + (self.lines.of(at) or 1) - 1
        return Problem(self.path, f"{jsontext.dotted(at)}: {message}" if at else message, line)


def read_text(path: Path, *, limited: bool = True) -> str:
    """UTF-8 text without its byte-order mark, and with LF line endings."""
    with _reading(path):
        if limited:
            _refuse_unbounded(path)
        return path.read_text(encoding="utf-8-sig")


def read_exactly(path: Path) -> str:
    """UTF-8 text with its byte-order mark and line endings kept, as a patch needs."""
    with _reading(path):
        _refuse_unbounded(path)
        return path.read_bytes().decode()


def read_stream(stream: BinaryIO, name: Path) -> str:
    with _reading(name):
        if len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError.at(name, _TOO_LARGE)
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def create_files(files: Mapping[Path, str | bytes]) -> None:
    """Create new files. If any of them exists already, write none."""
    if taken := [path for path in files if os.path.lexists(path)]:
        raise InputError(Problem(path, "exists already, and is left as it is.") for path in taken)
    for path, content in files.items():
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
        except OSError as error:
            raise InputError.at(path, f"cannot be written: {error.strerror}.") from None


def append_line(path: Path, line: str) -> None:
    """Adds the line whole or not at all, also where the last line lacks its ending."""
    data = f"{line.rstrip()}\n".encode(errors="backslashreplace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            if file.read(1).strip():
                data = b"\n" + data
            if file.write(data) != len(data):
                file.truncate(size)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise InputError.at(path, f"cannot be written: {error.strerror}.") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside the file and rename into place, so that a kill never leaves half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with partial.open("xb") as file:
        file.write(data)
    partial.replace(path)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"not UTF-8 (byte 0x{error.object[error.start]:02x}). Save the file as UTF-8."
        raise InputError.at(path, cause, line) from None
    except OSError as error:
        raise InputError.at(path, f"cannot be read: {error.strerror}.") from None


def read_json(path: Path) -> JsonFile:
    return parse_json(path, read_text(path))


def read_json_lines(path: Path) -> Iterator[JsonFile]:
    """One value a line. The file may be large, as it holds many replies."""
    for number, line in enumerate(read_text(path, limited=False).split("\n"), 1):
        if line.strip():
            yield parse_json(path, line, number)


def parse_json(path: Path, text: str, first_line: int = 1) -> JsonFile:
    try:
        return JsonFile(path, text, jsontext.loads(text), first_line)
    except json.JSONDecodeError as error:
        line, cause = _explain(error)
    except jsontext.DuplicateKeyError as error:
        line, cause = _line_of_last(text, f'"{error.key}"'), f"{error}. Keep one."
    except jsontext.NotANumberError as error:
        line, cause = _line_of_last(text, error.spelling), f"{error}."
    except ValueError as error:
        line, cause = 1, f"{error}."
    raise InputError.at(path, f"not valid JSON: {cause}", first_line + line - 1)


def _refuse_unbounded(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError.at(path, "is not a regular file.")
    if status.st_size > MAX_BYTES:
        raise InputError.at(path, _TOO_LARGE)


def _explain(error: json.JSONDecodeError) -> tuple[int, str]:
    if not error.doc.strip():
        return 1, "the file is empty."
    # Python 3.13 points at the comma, and earlier versions at the bracket after it.
    comma = error.doc.rfind(",", 0, error.pos + 1)
    found = re.compile(r",\s*([}\]])").match(error.doc, comma)
    if found and found.end() > error.pos:
        line = error.doc.count("\n", 0, comma) + 1
        return line, f"a trailing comma before {found[1]}. Remove the comma."
    if error.doc.startswith(("//", "/*", "#"), error.pos):
        return error.lineno, "a comment, which JSON does not allow. Remove the comment."
    if error.doc.startswith(("'", "\u201c", "\u2018"), error.pos):
        return error.lineno, f'the quote at column {error.colno} is not a plain ". Replace it.'
    cause = error.msg.removesuffix(" at")
    return error.lineno, f"{cause[0].lower()}{cause[1:]} at column {error.colno}."


def _line_of_last(text: str, needle: str) -> int:
    return text.count("\n", 0, max(text.rfind(needle), 0)) + 1


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # An argument may be any text.
        return False
