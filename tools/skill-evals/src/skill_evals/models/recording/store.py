"""A folder of recorded replies: one small file each, in a folder for each case."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from skill_evals.core import records
from skill_evals.core.calls import ToolRequest
from skill_evals.core.errors import InputError
from skill_evals.core.files import parse_json, read_text, write_atomically
from skill_evals.core.limits import MAX_BYTES
from skill_evals.core.model import Role
from skill_evals.core.reply import Reply, Stop, Usage
from skill_evals.core.work import AgentOutput

FORMAT_VERSION = 2
_LARGEST = 10 * MAX_BYTES  # A reply and its files, escaped.
_FILE_NAME = re.compile(r".*\.(?:model|judge)\.(?P<key>[0-9a-f]{16})\.json")


@dataclass(frozen=True, kw_only=True)
class Recording:
    """One saved reply of a model, with what identifies its request.

    The field names are the stored format: see docs/recordings.md.
    """

    version: int = FORMAT_VERSION
    key: str
    case: str
    case_path: str
    arm: str
    role: Role
    repeat: int
    model: str
    settings: dict[str, Any]
    prompt_sha256: str
    stop: Stop
    usage: Usage | None
    seconds: float | None
    lines: tuple[str, ...]
    work: AgentOutput | None = None
    failure: str = field(default="", metadata=records.IF_SET)
    tool_requests: tuple[ToolRequest, ...] = field(default=(), metadata=records.IF_SET)
    original: Any = field(default=None, metadata=records.IF_SET)
    turns: tuple[Reply, ...] = field(default=(), metadata=records.IF_SET)

    @property
    def reply(self) -> Reply:
        text = "\n".join(self.lines)
        reply = Reply(text, self.stop, self.usage, self.seconds, replayed=True, work=self.work)
        return replace(
            reply,
            failure=self.failure,
            tool_requests=self.tool_requests,
            original=self.original,
            turns=self.turns,
        )


@dataclass
class RecordingStore:
    """A folder of recordings. It tracks which were used, so that the rest can be pruned."""

    folder: Path
    # What this run found or saved, without the replies, by case, arm, role and repeat.
    answers: dict[tuple[str, str, Role, int], list[Recording]] = field(default_factory=dict)
    _used: set[Path] = field(default_factory=set)
    _used_keys: dict[str, Path] = field(default_factory=dict)

    def find(self, case: str, arm: str, role: Role, key: str) -> Recording | None:
        """The recording with this key. It may be filed under another case, as after a rename."""
        own = self._path(case, arm, role, key)
        path = own if own.exists() else self._by_key.get(key[:16])
        if path is None or (recording := self._read(path)).key != key:
            return None
        self._use(path, case, arm, recording)
        self._used_keys.setdefault(key, path)
        return recording

    def save(self, recording: Recording) -> None:
        path = self._path(recording.case, recording.arm, recording.role, recording.key)
        text = json.dumps(recording, default=records.stored_form, indent=2, ensure_ascii=False)
        self._confine(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, records.to_bytes(f"{text}\n"))
        self._use(path, recording.case, recording.arm, recording)
        self._used_keys[recording.key] = path

    def case_folder(self, case: str) -> Path:
        return self.folder.joinpath(*map(_file_safe, case.split("/")))

    def of_case(self, case: str) -> list[Recording]:
        paths = sorted(self.case_folder(case).glob("*.json"))
        return [self._read(path) for path in paths if is_recording(path)]

    def has_arm(self, arm: str) -> bool:
        return any(path.name.rsplit(".", 3)[0] == _file_safe(arm) for path in self._at_start)

    def has_twin(self, recording: Recording) -> bool:
        """Whether this run used another file with its key."""
        own = self._path(recording.case, recording.arm, recording.role, recording.key)
        return self._used_keys.get(recording.key, own) != own

    def models(self, role: Role) -> Iterator[str]:
        paths = (path for path in self._at_start if path.name.split(".")[-3] == role)
        return (self._read(path).model for path in paths)

    def unused(self) -> list[Recording]:
        """Those that nothing has asked for, without their replies."""
        return [
            _without_reply(self._read(path)) for path in self._paths() if path not in self._used
        ]

    def delete(self, recordings: Iterable[Recording]) -> int:
        """A file that was moved by hand is not where its recording says, and so is kept."""
        paths = {self._path(each.case, each.arm, each.role, each.key) for each in recordings}
        obsolete = sorted(path for path in paths - self._used if path.is_file())
        for path in obsolete:
            path.unlink(missing_ok=True)
            for folder in path.parents:
                if folder == self.folder or any(folder.iterdir()):
                    break
                folder.rmdir()
        return len(obsolete)

    def _use(self, path: Path, case: str, arm: str, recording: Recording) -> None:
        self._used.add(path)
        slot = (case, arm, recording.role, recording.repeat)
        self.answers.setdefault(slot, []).append(_without_reply(recording))

    @cached_property
    def _by_key(self) -> dict[str, Path]:
        return {path.name.split(".")[-2]: path for path in self._at_start}

    @cached_property
    def _at_start(self) -> list[Path]:
        return self._paths()

    def _paths(self) -> list[Path]:
        paths = (Path(at, name) for at, _, names in os.walk(self.folder) for name in names)
        return sorted(path for path in paths if is_recording(path))

    def _path(self, case: str, arm: str, role: Role, key: str) -> Path:
        return self.case_folder(case) / f"{_file_safe(arm)}.{role}.{key[:16]}.json"

    def _confine(self, path: Path) -> None:
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.folder)):
            raise InputError.at(path, "leads outside the recordings. Remove the link.")

    def _read(self, path: Path) -> Recording:
        self._confine(path)
        limited = not path.is_file() or path.stat().st_size > _LARGEST
        value = parse_json(path, read_text(path, limited=limited)).value
        fault = "is not a recording ({cause}). Delete it."
        return records.read_record(Recording, value, path, FORMAT_VERSION, fault)


def is_recording(path: Path) -> bool:
    return _FILE_NAME.fullmatch(path.name) is not None


def _without_reply(recording: Recording) -> Recording:
    return replace(recording, lines=(), work=None)


def _file_safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "-"
