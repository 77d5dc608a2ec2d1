"""Reads what a task starts with: its files, its set-up and its fakes, also from shared parts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_evals.core.commands import (
    refuse_several_commands,
    refuse_shell_operators,
    refuse_variables,
    split_command,
)
from skill_evals.core.errors import InputError, Problem, SkillEvalError
from skill_evals.core.files import JsonFile, read_json
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import did_you_mean
from skill_evals.core.jsontext import KeyPath
from skill_evals.core.scenario import Scenario
from skill_evals.core.validation import violations
from skill_evals.core.work import File, stays_inside
from skill_evals.suites.readers.command_files import files_read_by_setup
from skill_evals.suites.readers.tasks import fakes
from skill_evals.suites.skills import InstallableSkill, find_input, read_input

Entry = dict[str, Any]

KEYS = ("include", "workspace", "files", "git", "env", "setup", "stubs", "mcp")
# With these a suite could run code unasked, send a key elsewhere, or get round its stubs.
_RESERVED = re.compile(
    r"PATH|HOME|USERPROFILE|TMPDIR|TEMP|SHELL.*|ENV|BASH.*|ZDOTDIR|IFS|PS4|GCONV_PATH|.*_PROXY"
    r"|(?:LD|DYLD|BUN|SSL|XDG|ANTHROPIC|OPENAI|OPENROUTER|CLAUDE|CODEX|OPENCODE|SKILL_EVAL)_.*"
    r"|NODE_(?!ENV$).*|PYTHON(?:PATH|HOME|STARTUP|USERBASE|WARNINGS)|PERL5.*|RUBY.*|JAVA_TOOL.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Part:
    """An object with keys of a scenario: a case, the top of its file, or an included file."""

    file: JsonFile
    at: KeyPath
    keys: Entry

    def problem(self, where: KeyPath, why: str) -> Problem:
        return self.file.problem((*self.at, *where), why)


@dataclass
class Start:
    """What a task starts with.

    The prompt names the `listed` files, and not those of `workspace`.
    """

    scenario: Scenario
    workspace: dict[str, File]
    listed: dict[str, File]
    read_from: tuple[Path, ...]
    folder: str  # That of `workspace`, as it was written.

    def repeats_the_folder(self, path: str) -> bool:
        """Whether a path starts outside the workspace, as `project/a.txt` does for `a.txt`."""
        parts = posixpath.normpath(self.folder).split("/")
        starts = ("/".join(parts[n:]) + "/" for n in range(len(parts)) if parts[n] != ".")
        start = next(filter(path.startswith, starts), None)
        return bool(start and not any(n.startswith(start) for n in (*self.workspace, *self.listed)))


@dataclass
class StartReader:
    """Reads the starts of the cases in one file, and each shared part only once."""

    path: Path
    skill: InstallableSkill
    _included: dict[Path, JsonFile] = field(default_factory=dict)
    _inputs: dict[tuple[Path, str], dict[str, File]] = field(default_factory=dict)
    _read_from: list[Path] = field(default_factory=list)  # For the case that is being read.

    def read(self, given: Sequence[Part], later_turns: tuple[str, ...]) -> Start:
        """Later parts win, and their rules are tried first. Raises an InputError."""
        self._read_from.clear()
        parts = [each for part in given for each in self._with_included(part, ())]
        last = {key: part for part in parts for key in part.keys}
        setup = tuple(command for part in parts for command in part.keys.get("setup", ()))
        scenario = Scenario(
            git="git" in last and last["git"].keys["git"],
            env={name: text for part in parts for name, text in part.keys.get("env", {}).items()},
            setup=setup,
            setup_files=tuple(files_read_by_setup(setup, self.path)),
            stubs={name: fakes.stub_rules(rules) for name, rules in _stubs(parts).items()},
            mcp={
                server: {name: fakes.fake_tool(name, tool) for name, tool in tools.items()}
                for server, tools in _servers(parts).items()
            },
            later_turns=later_turns,
        )
        workspace = self._workspace(last["workspace"]) if "workspace" in last else {}
        listed = self._listed(parts)
        folder = last["workspace"].keys["workspace"] if "workspace" in last else ""
        return Start(scenario, workspace, listed, tuple(self._read_from), folder)

    def _with_included(self, part: Part, above: tuple[Path, ...]) -> Iterator[Part]:
        if not part.keys:
            return
        if faults := list(violations(part.keys, "scenario")) or list(_faults(part.keys)):
            raise InputError(part.problem(where, why) for where, why in faults)
        included = part.keys.get("include", [])
        for written in [included] if isinstance(included, str) else included:
            file = self._file(part, written, above)
            yield from self._with_included(Part(file, (), file.value), (*above, file.path))
        yield part

    def _file(self, part: Part, written: str, above: tuple[Path, ...]) -> JsonFile:
        try:
            path = find_input(written, part.file.path, self.skill).resolve()
        except ValueError as error:
            raise InputError(
                [part.problem(("include",), f"{written} {error}. Correct it.")]
            ) from None
        if path in above:
            raise InputError([part.problem(("include",), f"{written} includes itself. Remove it.")])
        if path not in self._included:
            self._included[path] = read_json(path)
        file = self._included[path]
        if not isinstance(file.value, dict):
            raise InputError([file.problem((), 'must be an object, with keys such as "stubs".')])
        for key in file.value:
            if key not in (*KEYS, "description", "$schema") and not key.startswith("_"):
                raise InputError(
                    [file.problem((key,), f"cannot be shared. {did_you_mean(key, KEYS)}")]
                )
        return file

    def _workspace(self, part: Part) -> dict[str, File]:
        found = self._read(part, ("workspace",), part.keys["workspace"], name=".")
        if "." in found:
            raise InputError(
                [part.problem(("workspace",), 'must be a folder. Put a file under "files".')]
            )
        return {posixpath.normpath(name): file for name, file in found.items()}

    def _listed(self, parts: Sequence[Part]) -> dict[str, File]:
        files: dict[str, File] = {}
        problems: list[Problem] = []
        for part in parts:
            for index, item in enumerate(part.keys.get("files") or ()):
                try:
                    files |= self._item(part, ("files", index), item)
                except InputError as error:
                    problems += error.problems
        if problems:
            raise InputError(problems)
        return files

    def _item(self, part: Part, at: KeyPath, item: str | Entry) -> dict[str, File]:
        if isinstance(item, str):
            return self._read(part, at, item)
        name = posixpath.normpath(item["path"].replace("\\", "/"))
        if "source" in item:
            return self._read(part, at, item["source"], name)
        return {
            name: File.of(
                item["content"].encode(errors="replace"),
                executable=item["content"].startswith("#!"),
            )
        }

    def _read(
        self, part: Part, at: KeyPath, written: str, name: str | None = None
    ) -> dict[str, File]:
        key = (part.file.path, f"{written}\0{name}")
        try:
            if key not in self._inputs:
                self._inputs[key] = read_input(written, part.file.path, self.skill, name)
            self._read_from.append(find_input(written, part.file.path, self.skill).resolve())
        except ValueError as error:
            raise InputError([part.problem(at, f"{written} {error}. Correct it.")]) from None
        return self._inputs[key]


def command_fault(command: str) -> str | None:
    try:
        refuse_shell_operators(command)
        refuse_several_commands(command)
        refuse_variables(command)
        return None if split_command(command) else "has an empty command."
    except SkillEvalError as error:
        return str(error)


def variable_fault(name: str, value: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or re.search("[\0\ud800-\udfff]", value):
        return "cannot be a variable. Use letters, digits and _, and plain text."
    if _RESERVED.fullmatch(name):
        return "steers the harness or the client, so no suite may set it. Remove it."
    return None


def path_fault(path: str) -> str | None:
    """For where a file is to go in the workspace."""
    parts = path.replace("\\", "/").lower().split("/")
    if not stays_inside(path) or NEVER_KEPT.intersection(parts):
        return f"needs a path inside the workspace, and outside {', '.join(sorted(NEVER_KEPT))}."
    return None


def _faults(keys: Entry) -> Iterator[tuple[KeyPath, str]]:
    yield from fakes.faults(keys)
    for name, value in keys.get("env", {}).items():
        if why := variable_fault(name, value):
            yield ("env", name), why
    for index, command in enumerate(keys.get("setup", ())):
        if why := command_fault(command):
            yield ("setup", index), why
    for index, item in enumerate(keys.get("files") or ()):
        if isinstance(item, dict) and (why := _file_fault(item)):
            yield ("files", index), why


def _file_fault(item: Entry) -> str | None:
    if ("content" in item) == ("source" in item):
        return path_fault(item["path"]) or 'needs one of "content" and "source".'
    return path_fault(item["path"])


def _stubs(parts: Sequence[Part]) -> dict[str, list[Entry]]:
    stubs: dict[str, list[Entry]] = {}
    for number, part in enumerate(parts):
        for name, rules in part.keys.get("stubs", {}).items():
            stubs[name] = [*_from_part(number, rules), *stubs.get(name, ())]
    return stubs


def _from_part(number: int, rules: list[Entry]) -> list[Entry]:
    return [rule | {"part": number} for rule in rules]


def _servers(parts: Sequence[Part]) -> dict[str, dict[str, Entry]]:
    servers: dict[str, dict[str, Entry]] = {}
    for number, part in enumerate(parts):
        for server, tools in part.keys.get("mcp", {}).items():
            for name, written in tools.items():
                shared, own = servers.setdefault(server, {}).get(name, {}), fakes.as_a_tool(written)
                servers[server][name] = {
                    **shared,
                    **own,
                    "rules": [*_from_part(number, own["rules"]), *shared.get("rules", ())],
                }
    return servers
