"""What an agent is given, and what it leaves behind."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from skill_evals.core.hashing import digest


@dataclass(frozen=True)
class File:
    """The content of one file, held in memory.

    It has `text` or `base64`, unless it was too large to keep or is a link.
    """

    sha256: str
    size: int
    text: str | None = None
    base64: str | None = None
    executable: bool = False
    is_link: bool = False

    @classmethod
    def of(cls, data: bytes, *, executable: bool = False) -> "File":
        checksum = hashlib.sha256(data).hexdigest()
        try:
            return cls(checksum, len(data), text=data.decode(), executable=executable)
        except UnicodeDecodeError:
            encoded = base64.b64encode(data).decode()
            return cls(checksum, len(data), base64=encoded, executable=executable)

    @property
    def data(self) -> bytes | None:
        if self.text is not None:
            return self.text.encode(errors="replace")
        return None if self.base64 is None else base64.b64decode(self.base64)

    @property
    def readable(self) -> str | None:
        """Its text, with no byte-order mark and with LF line endings."""
        return self.text and self.text.removeprefix("\ufeff").replace("\r\n", "\n")


Files = Mapping[str, File]
"""By their paths in a folder, with forward slashes."""


def files_sha256(files: Files) -> str:
    """A hash of the files that ignores line endings and executable bits."""
    return digest({name: file.readable or file.sha256 for name, file in files.items()})


def stays_inside(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    escapes = ".." in parts or PureWindowsPath(name).anchor
    return bool(parts) and not escapes and "\0" not in name


@dataclass(frozen=True)
class Task:
    """What an agent is given: a prompt, input files and the skills to install.

    `skills` has the files of each skill. If there are `commands`, they run in place of an agent.
    """

    prompt: str
    skill: str
    inputs: Files = field(default_factory=dict)
    skills: Mapping[str, Files] = field(default_factory=dict)
    commands: tuple[str, ...] = ()
    may_exit_nonzero: bool = False

    @cached_property
    def inputs_sha256(self) -> str:
        return digest([self.prompt, self.commands, files_sha256(self.inputs)])

    @cached_property
    def skills_sha256(self) -> str:
        return digest({name: files_sha256(files) for name, files in self.skills.items()})


@dataclass(frozen=True)
class ToolCall:
    """One call that an agent made: the tool's name and its arguments."""

    name: str
    input: Any = None


@dataclass(frozen=True)
class AgentOutput:
    """What an agent did: the files that it wrote or deleted, its tool calls and its exit status.

    A field is None if it could not be observed.
    """

    files: dict[str, File] = field(default_factory=dict)
    deleted: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] | None = None
    exit_status: int | None = None
    stderr: str = ""
    skills: tuple[str, ...] = ()
    isolated: bool = False

    def over(self, inputs: Files) -> dict[str, File]:
        """The files in the folder at the end: the inputs, with the agent's changes applied."""
        kept = {name: file for name, file in inputs.items() if name not in self.deleted}
        return kept | self.files
