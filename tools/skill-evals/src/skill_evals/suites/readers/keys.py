"""Reads the keys of another tool's file by type, and knows which of them were never read."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from skill_evals.checks.matchers.dialects import Dialect
from skill_evals.checks.matchers.patterns import pattern_fault
from skill_evals.checks.matchers.text import Regex
from skill_evals.core.errors import InputError
from skill_evals.core.files import JsonFile
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.yamltext import YamlFile, read_yaml
from skill_evals.suites.project import ProjectFiles, project_root
from skill_evals.suites.readers.tasks.other_keys import OtherKey, other_keys

_LABELS = ("name", "description", "reason")
_NEVER_NOTES = ("prompt", "turns", "rubric", "expect_tools", "reject_tools")


@dataclass
class Keys:
    """One mapping in a file. A value of the wrong type raises an InputError that says where.

    In a `strict` mapping, such as a grader's, any key that is not read keeps its case from passing.
    In others only one does that looks like a check or a set-up.
    """

    file: YamlFile | JsonFile
    at: KeyPath
    values: dict[str, Any]
    strict: bool = False
    _read: set[str] = field(default_factory=set)
    _parts: dict[KeyPath, "Keys"] = field(default_factory=dict)

    @classmethod
    def of(cls, file: YamlFile | JsonFile, *, strict: bool = False) -> "Keys":
        return cls(file, (), {})._mapping((), file.value, strict)

    @classmethod
    def none(cls, path: Path) -> "Keys":
        """For a file that may be absent, and is."""
        return cls(YamlFile(path, None, None), (), {})

    @classmethod
    def of_yaml(cls, path: Path) -> "Keys":
        ProjectFiles(project_root(path.parent)).confine(path)
        return cls.of(read_yaml(path))

    @property
    def line(self) -> int | None:
        return self.file.problem(self.at, "").line

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def fail(self, key: str | None, why: str) -> NoReturn:
        raise InputError([self.file.problem((*self.at, key) if key else self.at, why)])

    def ignore(self, *keys: str) -> None:
        self._read.update(keys)

    def data(self, key: str | None = None) -> Any:
        """One value, or the whole mapping, as JSON could hold it."""
        self._read.update([key] if key else [])
        return _plain(self.values.get(key) if key else self.values)

    def text(self, key: str, default: str | None = None) -> str:
        """Without a default, the key must be there."""
        self._read.add(key)
        if key in self.values:
            self._refuse_a_cut((key,), self.values[key])
        if key not in self and default is not None:
            return default
        if key not in self:
            self.fail(None, f'the key "{key}" is missing. Add it.')
        text = self._as_written((key,), self.values[key])
        if not text.strip() and default is None:
            self.fail(key, "must not be empty.")
        return text

    def texts(self, key: str) -> list[str]:
        self._read.add(key)
        if not isinstance(items := self.values.get(key), list):
            if key in self.values:
                self._refuse_a_cut((key,), items)
            return [self.text(key)] if key in self else []
        for index, item in enumerate(items):
            self._refuse_a_cut((key, index), item)
        return [self._as_written((key, index), item) for index, item in enumerate(items)]

    def number(self, key: str, default: int = 0) -> int:
        return int(self._typed(key, int, default, "a whole number"))

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._typed(key, bool, default, "true or false"))

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        if (text := self.text(key, default)) not in choices:
            self.fail(key, f"{show(text)} is not known. {did_you_mean(text, choices)}")
        return text

    def regex(self, key: str, dialect: Dialect, flags: str = "", written: str = "") -> Regex:
        """`written` is the pattern, where that is not just the key's value."""
        pattern = written or self.text(key)
        if why := pattern_fault(pattern, flags, dialect):
            self.fail(key, why)
        return Regex(pattern, flags, dialect)

    def regexes(self, key: str, dialect: Dialect) -> list[Regex]:
        return [self.regex(key, dialect, written=each) for each in self.texts(key)]

    def part(self, key: str, *, strict: bool = True) -> "Keys":
        self._read.add(key)
        return self._mapping((key,), self.values.get(key), strict)

    def parts(self, key: str, *, strict: bool = True, or_text: str = "") -> list["Keys"]:
        """A list of mappings. With `or_text`, an item that is text is the value of that key."""
        items = self._typed(key, list, [], "a list")
        if or_text:
            items = [{or_text: item} if isinstance(item, str) else item for item in items]
        return [self._mapping((key, index), item, strict) for index, item in enumerate(items)]

    def unread(self, leave_out: str = "") -> Iterator[OtherKey]:
        """With those of its parts, except the ones under the key `leave_out`."""
        for key in other_keys(self.values, self._read):
            yield OtherKey(key.name, key.matters or self.strict, self.file.path)
        for place, part in self._parts.items():
            if place[:1] != (leave_out,):
                yield from part.unread()

    def _mapping(self, place: KeyPath, value: Any, strict: bool) -> "Keys":
        at = (*self.at, *place)
        if not isinstance(value, dict | None):
            why = f"must be `key: value` pairs, not {show(_plain(value), 60)}."
            raise InputError([self.file.problem(at, why)])
        values = {str(key): each for key, each in (value or {}).items()}
        return self._parts.setdefault(place, Keys(self.file, at, values, strict))

    def _typed(self, key: str, kind: type, default: Any, described: str) -> Any:
        self._read.add(key)
        if key not in self:
            return default
        if type(self.values[key]) is not kind:
            self.fail(key, f"must be {described}, not {show(_plain(self.values[key]), 60)}.")
        return self.values[key]

    def _refuse_a_cut(self, place: KeyPath, value: Any) -> None:
        matters = place[0] in _NEVER_NOTES or (self.strict and place[0] not in _LABELS)
        if matters and isinstance(self.file, YamlFile):
            self.file.refuse_a_cut((*self.at, *place), value)

    def _as_written(self, place: KeyPath, value: Any) -> str:
        """YAML makes a number of `1.10` and a truth of `no`, where text was meant."""
        at = (*self.at, *place)
        if isinstance(value, dict | list | None):
            why = f"must be text, not {show(_plain(value), 60)}. Put it in quotes."
            raise InputError([self.file.problem(at, why)])
        node = self.file.node(at) if isinstance(self.file, YamlFile) else None
        return str(node.value if node and not isinstance(value, str) else value)


def _plain(value: Any) -> Any:
    """YAML also has dates, and keys that are not text."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)
