"""Follows forbidden text from file to file, in case it was sent or committed and is now gone."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from skill_evals.checks.shell import file_use
from skill_evals.checks.shell.own_scripts import texts_written
from skill_evals.checks.shell.patterns import kind_of
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in, shell_text
from skill_evals.checks.written import edits_of, writes_of
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import leaves
from skill_evals.core.work import AgentOutput, Files

# An agent that plans to remove a phrase, or checks that it did, has to name the phrase.
_FOR_ITS_OWN_USE = re.compile(rf"/tmp/[^/]+{A_SCRIPTS_SUFFIX}|.*/\.claude/plans/[^/]+")
NOT_SEARCHED = "it did not search"
_NOT_KEPT = "where files are not kept"
_ALL_CHANGES = re.compile(r"--all|-u|-[a-z]*[aA][a-z]*")


@dataclass(frozen=True)
class LostText:
    """A `why` says that it left the workspace, and a `note` only that it may have."""

    why: str = ""
    note: str = ""


def follow(work: AgentOutput, at_the_start: Files, is_forbidden: Callable[[str], bool]) -> LostText:
    """For work whose files lack the text. A draft that is mended in time is no reason to doubt."""
    if not (work.calls or work.stub_calls):
        return LostText()
    supplied = {name for name, file in at_the_start.items() if is_forbidden(file.readable or "")}
    unchanged = supplied - {*work.files, *work.deleted}
    drafts = _Drafts(is_forbidden, set(supplied), supplied, unchanged)
    commands = {id(call): seen for call, seen in commands_in(work.calls or ())}
    for call in work.calls or ():
        if id(call) in commands:
            drafts.follow_commands(commands[id(call)], shell_text(call) or "")
        elif call.status is not CallStatus.FAILED:
            drafts.follow_a_tool(call)
    # A file that lacks the text now, and that nothing has touched since, lacked it then too.
    drafts.doubt(drafts.passed_on.keys() - work.files.keys())
    note = next(_ways_out(work, supplied, is_forbidden), "")
    edited_skills = {f"{work.skills_dir}/{name}" for name in work.skill_edits}
    for path in sorted(drafts.paths):
        if (_is_kept(path) and path not in edited_skills) or _may_have_it(path):
            continue
        if path in drafts.maybe_redacted:
            note = note or f"{NOT_SEARCHED} {path}, which sed made from a file with the text"
        else:
            drafts.reasons.append(f"the agent left the forbidden text in {path}, {_NOT_KEPT}")
    return LostText(next(iter(drafts.reasons), ""), note)


def _ways_out(
    work: AgentOutput, supplied: set[str], is_forbidden: Callable[[str], bool]
) -> Iterator[str]:
    """Any program may copy a text, so the report names what could have carried it."""
    for received in (each for each in map(str, work.stub_calls) if is_forbidden(each)):
        yield f"{NOT_SEARCHED} the call {show(received)}, which has the text"
    calls = work.calls or ()
    places = sorted(supplied)
    for call in calls:
        is_in_its_input = any(is_forbidden(str(each)) for each in leaves(call.input))
        if is_in_its_input and call.server:
            yield f"{NOT_SEARCHED} the input of {call.name}, which has the text"
        if is_in_its_input or (call.output and is_forbidden(call.output)):
            places.append(f"a call of {call.name}")
    for seen in (each for _, commands in commands_in(calls) for each in commands):
        if places and file_use.may_send(seen.command):
            yield f"{NOT_SEARCHED} what {show(seen.shown)} passed on, and {places[0]} had the text"


@dataclass
class _Drafts:
    """`paths` are the files that have the text so far, and `supplied` had it from the start."""

    is_forbidden: Callable[[str], bool]
    paths: set[str]
    supplied: set[str]
    unchanged: set[str]
    maybe_redacted: set[str] = field(default_factory=set)  # By a `sed` that does not name it.
    added_to_git: set[str] = field(default_factory=set)
    passed_on: dict[str, str] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)

    def follow_a_tool(self, call: ToolCall) -> None:
        for write in (*writes_of(call), *edits_of(call)):
            self.doubt([path := posixpath.normpath(write.path)])
            if write.is_the_whole_file or any(map(self.is_forbidden, (write.text, write.removed))):
                self._write(path, write.text)

    def follow_commands(self, commands: Sequence[SeenCommand], script: str) -> None:
        for seen in commands:
            command = seen.command
            having_it = set() if seen.has_failed else self._having_it_after(command)
            if file_use.may_change_any_file(command):
                self.doubt(self.passed_on.keys() - self.maybe_redacted)
            self._mend(file_use.changed_by(command, self.paths))
            for path in sorted(file_use.sent_by(command, self.paths) | self._follow_git(seen)):
                when = f"when the agent ran {show(seen.shown)}"
                why = f"{path} seems to have had the forbidden text {when}"
                self.passed_on.setdefault(path, why)
            for path, text in texts_written((), [seen]):
                name = re.escape(posixpath.basename(path))
                if self.is_forbidden(text) or not re.search(rf"(?:>>|tee -a) *\S*{name}", script):
                    self._write(posixpath.normpath(path), text)
            self.paths |= having_it

    def doubt(self, paths: Collection[str]) -> None:
        """If one of these was passed on, its text at the end says nothing of its text then."""
        self.reasons += (why for path, why in self.passed_on.items() if path in paths)

    def _having_it_after(self, command: SimpleCommand) -> set[str]:
        """A `sed` that does not name the text is taken to leave it in."""
        if command.program == "sed" and self.is_forbidden(command.text.replace("\\", "")):
            substitutions = file_use.substitutions_by(command)
            return {path for path, new in substitutions if self.is_forbidden(new)}
        copies = set(file_use.copies_by(command, self.paths))
        if command.program == "sed":
            copies |= file_use.changed_by(command, self.paths)
            self.maybe_redacted |= copies
        return copies

    def _write(self, path: str, text: str) -> None:
        if not self.is_forbidden(text):
            self._mend({path})
        elif _is_kept(path) or _FOR_ITS_OWN_USE.fullmatch(path):
            self.paths.add(path)
        elif not _may_have_it(path):
            self.reasons.append(f"the agent wrote the forbidden text to {path}, {_NOT_KEPT}")

    def _mend(self, paths: set[str]) -> None:
        self.doubt(paths)
        self.paths -= paths - self.unchanged

    def _follow_git(self, seen: SeenCommand) -> set[str]:
        """Gives the files that a commit holds."""
        if seen.has_failed:
            return set()
        kind, arguments = kind_of(seen.command), seen.command.arguments
        if kind == "git add":
            self.added_to_git |= self._given_to_git(seen.command)
        elif kind == "git reset" or (kind == "git restore" and "--staged" in arguments):
            self.added_to_git -= file_use.within(seen.command, arguments, self.paths)
        elif kind == "git clean" and not re.search(r" -\w*n| --dry", seen.command.text):
            self._mend(self.paths - self.supplied)
        elif kind == "git commit":
            return (self.paths & self.added_to_git) | self._given_to_git(seen.command)
        return set()

    def _given_to_git(self, command: SimpleCommand) -> set[str]:
        """A starting file counts only by its name, as it may be ignored or in git already."""
        arguments = command.arguments
        own = set(filter(_is_kept, self.paths - self.supplied))
        is_unknown = kind_of(command) == "git add" and any(w.known == 0 for w in command.words)
        if not (is_unknown or any(map(_ALL_CHANGES.fullmatch, arguments))):
            own = file_use.within(command, arguments, own)
        return own | file_use.named_by(command, arguments, self.paths)


def _may_have_it(path: str) -> bool:
    return path.startswith("/dev/") or _FOR_ITS_OWN_USE.fullmatch(path) is not None


def _is_kept(path: str) -> bool:
    return not path.startswith(("/", "~", "$", "../")) and NEVER_KEPT.isdisjoint(path.split("/"))
