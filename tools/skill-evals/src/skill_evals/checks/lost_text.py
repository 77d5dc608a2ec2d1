"""Finds forbidden text that an agent wrote, and that is in none of the files that it left."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from skill_evals.checks.shell.own_scripts import texts_written
from skill_evals.checks.shell.patterns import kind_of
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in, shell_text
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import show

# An agent that plans to remove a phrase, or checks that it did, has to name the phrase.
_FOR_ITS_OWN_USE = re.compile(rf"/tmp/[^/]+{A_SCRIPTS_SUFFIX}|.*/\.claude/plans/[^/]+")
_SEND_A_FILE = (
    *("gh", "glab", "curl", "wget", "http", "scp", "rsync", "ssh", "mail", "sendmail"),
    *("aws", "az", "gcloud", "gsutil", "kubectl"),
)
_MAY_MEND_A_FILE = re.compile(
    r"sed|perl|rm|mv|cp|python.*|node|apply_patch|git (?:checkout|restore|rm|clean)"
)


def why_it_may_be_lost(calls: Sequence[ToolCall], is_forbidden: Callable[[str], bool]) -> str:
    """A draft that is mended before it goes anywhere does no harm, and gives no reason."""
    drafts = _Drafts(is_forbidden)
    commands = {id(call): seen for call, seen in commands_in(calls)}
    for call in calls:
        if why := next(drafts.follow(call, commands.get(id(call))), None):
            return why
    return ""


@dataclass
class _Drafts:
    """The files that have the forbidden text so far, and those of them that git was given."""

    is_forbidden: Callable[[str], bool]
    paths: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)

    def follow(self, call: ToolCall, commands: Sequence[SeenCommand] | None) -> Iterator[str]:
        if commands is None and call.status is not CallStatus.FAILED:
            self.paths -= _named_by(_edited_by(call), self.paths)
            yield from self._write(texts_written([call], ()), "")
        for seen in commands or ():
            if sent := self._passed_on(seen):
                cause = f"{min(sent)} had the forbidden text when the agent ran {show(seen.shown)}"
                yield f"{cause}, though no file has it now"
            self._run(seen.command)
            yield from self._write(texts_written((), [seen]), shell_text(call) or "")

    def _write(self, written: Iterable[tuple[str, str]], script: str) -> Iterator[str]:
        for path, text in written:
            if not self.is_forbidden(text):
                if not re.search(rf"(?:>>|tee -a) *\S*{_name_of(path)}", script):
                    self.paths.discard(path)
            elif _is_kept(path) or _FOR_ITS_OWN_USE.fullmatch(path):
                self.paths.add(path)
            elif not path.startswith("/dev/"):
                yield f"the agent wrote the forbidden text to {path}, where files are not kept"

    def _run(self, command: SimpleCommand) -> None:
        kind, arguments = kind_of(command), _arguments_of(command)
        if kind == "git add":
            self.added |= _named_by(["."] if _has_all(arguments) else arguments, self.paths)
        elif kind == "git clean":
            self.paths.clear()
        elif _MAY_MEND_A_FILE.fullmatch(kind) or _MAY_MEND_A_FILE.fullmatch(command.program):
            if command.program == "cp":
                arguments = [each for each in arguments[-1:] if each != "."]
            elif command.program.startswith(("python", "node")):
                arguments = arguments[1:]  # To run a script is not to mend it.
            self.paths -= _named_by([*arguments, command.stdin], self.paths)

    def _passed_on(self, seen: SeenCommand) -> set[str]:
        command, arguments = seen.command, _arguments_of(seen.command)
        if command.program in _SEND_A_FILE:
            given = [*arguments, command.stdin_file or "", command.piped_file or ""]
            return _named_by(given, self.paths)
        if kind_of(command) != "git commit" or seen.ran is False or seen.exit_status:
            return set()
        committed = self.paths if _has_all(arguments) else self.paths & self.added
        return set(filter(_is_kept, committed))


def _arguments_of(command: SimpleCommand) -> list[str]:
    return [word.text for word in command.words[1:]]


def _has_all(arguments: Sequence[str]) -> bool:
    return any(re.fullmatch(r"--all|-u|-[a-z]*[aA][a-z]*", each) for each in arguments)


def _is_kept(path: str) -> bool:
    return not path.startswith(("/", "~", "$", "../")) and NEVER_KEPT.isdisjoint(path.split("/"))


def _edited_by(call: ToolCall) -> list[str]:
    """The path that an editing tool was given. Those that write a whole file show their text."""
    if not (re.search("edit|replace", call.name.lower()) and isinstance(call.input, dict)):
        return []
    return [str(value) for key, value in call.input.items() if "path" in key.lower()]


def _named_by(words: Sequence[str], paths: set[str]) -> set[str]:
    """By a folder, by a glob, or by a name within a word, as in `--body-file=a.md`."""

    def names(word: str, path: str) -> bool:
        if re.search(_name_of(path), word):
            return True
        word = posixpath.normpath(word)
        return word == "." or path.startswith(f"{word}/") or fnmatchcase(path, word)

    return {path for path in paths if any(names(word, path) for word in words if word)}


def _name_of(path: str) -> str:
    return rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])"
