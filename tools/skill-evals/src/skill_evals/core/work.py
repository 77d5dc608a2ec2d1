"""What an agent is given, and what it leaves behind."""

import base64
import hashlib
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath

from skill_evals.core.calls import INLINE_COMMAND, Message, ToolCall
from skill_evals.core.hashing import digest
from skill_evals.core.records import IF_SET
from skill_evals.core.scenario import Scenario, StubCall

STDERR_WAS_CUT = "[its start was not kept]\n"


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
    # A file of a skill that version 1 did not install, and so left out of its keys.
    beyond_version_1: bool = field(default=False, compare=False, metadata={"stored": False})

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


class SkillFiles(dict[str, File]):
    """The files of one skill. All its tasks share them, so they are hashed once."""

    @cached_property
    def sha256(self) -> str:
        return files_sha256(dict(self))


def files_sha256(files: Files) -> str:
    """A hash of the files that ignores line endings and executable bits."""
    if isinstance(files, SkillFiles):
        return files.sha256
    return digest({name: file.readable or file.sha256 for name, file in files.items()})


def stays_inside(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    escapes = ".." in parts or PureWindowsPath(name).anchor
    return bool(parts) and not escapes and "\0" not in name


@dataclass(frozen=True)
class Task:
    """What an agent is given: a prompt, input files and the skills to install.

    `skills` has the files of each skill. If there are `commands`, they run in place of an agent.
    If the skills are those of a `plugin`, that is under test as a whole. A skill may also
    stand `in_a_plugin` and be tested alone.
    """

    prompt: str
    skill: str
    inputs: Files = field(default_factory=dict)
    skills: Mapping[str, Files] = field(default_factory=dict)
    commands: tuple[str, ...] = ()
    may_exit_nonzero: bool = False
    scenario: Scenario = field(default_factory=Scenario)
    not_installed: tuple[str, ...] = ()  # Files of the skill that are left out, and why.
    plugin: str = ""
    in_a_plugin: bool = False

    @cached_property
    def skill_files(self) -> dict[str, File]:
        """By their paths from the skills folder. A skill's own win over what another links to."""
        pairs = [
            (f"{name}/{path}", f) for name, own in self.skills.items() for path, f in own.items()
        ]
        pairs.sort(key=lambda pair: "/../" not in pair[0])
        return {posixpath.normpath(path): file for path, file in pairs}

    @cached_property
    def installed(self) -> dict[str, str]:
        """The text of each SKILL.md in the skills folder, by the name of its folder."""
        places = ((path.partition("/"), file) for path, file in self.skill_files.items())
        return {
            name: f.readable or ""
            for (name, _, rest), f in places
            if rest == "SKILL.md" and name != ".."
        }

    @cached_property
    def inputs_sha256(self) -> str:
        scenario = [self.scenario.sha256] if self.scenario else []
        return digest([self.prompt, self.commands, files_sha256(self.inputs), *scenario])

    @cached_property
    def skills_sha256(self) -> str:
        return digest({name: files_sha256(files) for name, files in self.skills.items()})

    def in_older_form(self) -> "Task":
        """With only the files that version 1 installed."""
        skills = {
            name: {path: file for path, file in files.items() if not file.beyond_version_1}
            for name, files in self.skills.items()
        }
        return self if skills == self.skills else replace(self, skills=skills)


@dataclass(frozen=True)
class AgentOutput:
    """What an agent or a script did. `files` are those that it wrote. What was not seen is None.

    `skills` were installed, in `skills_dir`. `invoked` are those that the client loaded at the
    user's command, and `tools` are all that the client has. With `read_only`, it was offered none
    that runs a command or writes a file. `earlier_answers` would have been its final text, had
    it not gone on.
    """

    files: dict[str, File] = field(default_factory=dict)
    deleted: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] | None = None
    exit_status: int | None = None
    stderr: str = ""
    skills: tuple[str, ...] = ()
    isolated: bool = False
    messages: tuple[Message, ...] = field(default=(), metadata=IF_SET)
    client: str = field(default="", metadata=IF_SET)
    tools: tuple[str, ...] | None = field(default=None, metadata=IF_SET)
    read_only: bool = field(default=False, metadata=IF_SET)
    skills_dir: str = field(default="", metadata=IF_SET)
    invoked: tuple[str, ...] = field(default=(), metadata=IF_SET)
    skill_edits: tuple[str, ...] = field(default=(), metadata=IF_SET)
    not_installed: tuple[str, ...] = field(default=(), metadata=IF_SET)
    stubs: tuple[str, ...] = field(default=(), metadata=IF_SET)
    stub_calls: tuple[StubCall, ...] = field(default=(), metadata=IF_SET)
    earlier_answers: tuple[str, ...] = field(default=(), metadata=IF_SET)
    # What the set-up, or the earlier turns, had done to the input files by then.
    before: "AgentOutput | None" = field(default=None, metadata=IF_SET)

    @property
    def own_calls(self) -> list[ToolCall]:
        """Those that the model chose, without what its client ran as a skill loaded."""
        return [call for call in self.calls or () if call.name != INLINE_COMMAND]

    @property
    def did_something(self) -> bool:
        return bool(self.files or self.deleted or self.own_calls or self.stub_calls)

    def at_the_start(self, inputs: Files) -> dict[str, File]:
        """The folder as the agent found it."""
        return self.before.over(inputs) if self.before else dict(inputs)

    def over(self, inputs: Files) -> dict[str, File]:
        """The folder as it was left."""
        found = self.at_the_start(inputs).items()
        return {name: file for name, file in found if name not in self.deleted} | self.files
