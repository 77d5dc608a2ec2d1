"""Follows forbidden text from file to file, in case it was sent or committed and is now gone."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise

from skill_evals.checks.shell.own_scripts import texts_written
from skill_evals.checks.shell.patterns import kind_of
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in, shell_text
from skill_evals.checks.written import edits_of, writes_of
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import show
from skill_evals.core.work import AgentOutput, Files

# An agent that plans to remove a phrase, or checks that it did, has to name the phrase.
_FOR_ITS_OWN_USE = re.compile(rf"/tmp/[^/]+{A_SCRIPTS_SUFFIX}|.*/\.claude/plans/[^/]+")
_SEND_A_FILE = ("gh", "glab", "curl", "wget", "http", "ssh", "mail", "sendmail", "kubectl")
_COPY_ELSEWHERE = ("scp", "rsync", "aws", "az", "gcloud", "gsutil")
_BEFORE_A_FILE_THAT_STAYS = ("-i", "-o", "-O", "--output", "--cert", "--key", "--kubeconfig")
_MAY_MEND_A_FILE = re.compile(
    r"sed|perl|rm|python.*|node|apply_patch|git (?:checkout|restore|rm|apply)"
)
_SUBSTITUTION = re.compile(r"\bs([/|#@,:]).*?(?<!\\)\1(.*?)(?<!\\)\1")


def why_it_may_be_lost(
    work: AgentOutput, at_the_start: Files, is_forbidden: Callable[[str], bool]
) -> str:
    """For work whose files lack the text. A draft that is mended in time gives no reason."""
    if not work.calls:
        return ""
    supplied = {name for name, file in at_the_start.items() if is_forbidden(file.readable or "")}
    drafts = _Drafts(is_forbidden, set(supplied), supplied)
    commands = {id(call): seen for call, seen in commands_in(work.calls)}
    for call in work.calls:
        if id(call) in commands:
            drafts.follow_commands(commands[id(call)], shell_text(call) or "")
        elif call.status is not CallStatus.FAILED:
            drafts.follow_a_tool(call)
    # A file that was not touched since, and lacks the text now, was mended unseen beforehand.
    untouched = (why for path, why in drafts.passed_on.items() if path not in work.files)
    return next(iter([*drafts.reasons, *untouched]), "")


@dataclass
class _Drafts:
    """`paths` are the files that have the text so far, and `supplied` had it from the start."""

    is_forbidden: Callable[[str], bool]
    paths: set[str]
    supplied: set[str]
    added_to_git: set[str] = field(default_factory=set)
    passed_on: dict[str, str] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)

    def follow_a_tool(self, call: ToolCall) -> None:
        for write in (*writes_of(call), *edits_of(call)):
            if write.is_the_whole_file or any(map(self.is_forbidden, (write.text, write.removed))):
                self._write(posixpath.normpath(write.path), write.text)

    def follow_commands(self, commands: Sequence[SeenCommand], script: str) -> None:
        for seen in commands:
            for path in sorted(self._passed_on_by(seen)):
                why = f"{path} had the forbidden text when the agent ran {show(seen.shown)}"
                self.passed_on.setdefault(path, why)
            copies = list(self._copies_by(seen.command))
            self._run(seen.command)
            for path, text in texts_written((), [seen]):
                is_appended = re.search(rf"(?:>>|tee -a) *\S*{_name_of(path)}", script)
                if self.is_forbidden(text) or not is_appended:
                    self._write(path, text)
            self.paths.update(copies)

    def _write(self, path: str, text: str) -> None:
        if not self.is_forbidden(text):
            self._mend({path})
        elif _is_kept(path) or _FOR_ITS_OWN_USE.fullmatch(path):
            self.paths.add(path)
        elif not path.startswith("/dev/"):
            why = f"the agent wrote the forbidden text to {path}, where files are not kept"
            self.reasons.append(why)

    def _mend(self, paths: set[str]) -> None:
        self.paths -= paths
        self.reasons += (why for path, why in self.passed_on.items() if path in paths)

    def _run(self, command: SimpleCommand) -> None:
        kind, arguments = kind_of(command), _arguments_of(command)
        if kind == "git add":
            whole = ["."] if _has_all(arguments) else arguments
            self.added_to_git |= _within(whole, self.paths - self.supplied)
            self.added_to_git |= _named_by(arguments, self.paths)
        elif kind == "git clean":
            self._mend(self.paths - self.supplied)
        elif command.program in ("cp", "mv"):
            self._mend(_named_by(arguments if kind == "mv" else arguments[-1:], self.paths))
        elif _MAY_MEND_A_FILE.fullmatch(kind):
            if kind.startswith(("python", "node")):
                arguments = arguments[1:]  # To run a script is not to mend it.
            self._mend(_within([*arguments, command.stdin], self.paths))

    def _copies_by(self, command: SimpleCommand) -> Iterator[str]:
        """The files that it puts the text in, from another file or by a substitution."""
        arguments = _arguments_of(command)
        if command.program in ("cp", "mv") and arguments:
            for path in _named_by(arguments[:-1], self.paths):
                target, name = posixpath.normpath(arguments[-1]), posixpath.basename(path)
                is_a_folder = arguments[-1].endswith(("/", "."))
                yield posixpath.normpath(f"{target}/{name}") if is_a_folder else target
        if command.program == "cat" and command.stdout_file and _named_by(arguments, self.paths):
            yield posixpath.normpath(command.stdout_file)
        if command.program in ("sed", "perl"):
            new_texts = (each[2] for each in _SUBSTITUTION.finditer(command.text))
            if any(map(self.is_forbidden, new_texts)):
                yield posixpath.normpath(command.stdout_file or arguments[-1])

    def _passed_on_by(self, seen: SeenCommand) -> set[str]:
        command, arguments = seen.command, _arguments_of(seen.command)
        pairs = pairwise(["", *arguments])
        given = [word for before, word in pairs if before not in _BEFORE_A_FILE_THAT_STAYS]
        if command.program in _COPY_ELSEWHERE:
            is_a_download = any(":" in word for word in given[:-1]) and ":" not in given[-1]
            return set() if is_a_download else _within(given, self.paths)
        if command.program in _SEND_A_FILE:
            streams = filter(None, (command.stdin_file, command.piped_file))
            return _named_by([*given, *streams], self.paths)
        if kind_of(command) != "git commit" or seen.ran is False or seen.exit_status:
            return set()
        changed = self.paths - self.supplied if _has_all(arguments) else set()
        return set(filter(_is_kept, changed | (self.paths & self.added_to_git)))


def _arguments_of(command: SimpleCommand) -> list[str]:
    return [word.text for word in command.words[1:]]


def _has_all(arguments: Sequence[str]) -> bool:
    return any(re.fullmatch(r"--all|-u|-[a-z]*[aA][a-z]*", each) for each in arguments)


def _is_kept(path: str) -> bool:
    return not path.startswith(("/", "~", "$", "../")) and NEVER_KEPT.isdisjoint(path.split("/"))


def _named_by(words: Iterable[str], paths: set[str]) -> set[str]:
    """Also within a word, as in `--body-file=a.md`."""
    text = " ".join(words)
    return {path for path in paths if re.search(_name_of(path), text)}


def _within(words: Sequence[str], paths: set[str]) -> set[str]:
    """The paths that are named, or that a folder or a glob stands for."""
    globs = [posixpath.normpath(word) for word in words if word]
    globs += ["*" if each == "." else f"{each}/*" for each in globs]
    return _named_by(words, paths) | {p for p in paths if any(fnmatchcase(p, g) for g in globs)}


def _name_of(path: str) -> str:
    return rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])"
