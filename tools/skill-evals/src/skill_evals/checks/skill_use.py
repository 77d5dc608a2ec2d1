"""Which skills an agent really loaded, and which of their files it read."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from skill_evals.checks.agent import UnobservedError
from skill_evals.checks.cut_output import was_cut
from skill_evals.checks.shell.script import Reach
from skill_evals.checks.shell.seen import SeenCommand, commands_in
from skill_evals.checks.shell.starts import NO_OUTPUT
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.jsontext import is_in
from skill_evals.core.work import AgentOutput, Task
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.skill.listing import names_of

_LOADING_TOOLS = ("skill", "load_skill", "activate_skill", "use_skill")
_NAME_KEYS = ("skill", "name", "command")
_READING_TOOLS = re.compile(
    r"read(?:_?(?:many_|text_)?files?)?|view(?:_file|_image)?|open_file|cat"
)
_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "file", "target_file")
_READING_PROGRAMS = {
    "cat",
    "head",
    "tail",
    "sed",
    "awk",
    "less",
    "more",
    "bat",
    "nl",
    "tac",
    "Get-Content",
}
_PAST_THE_END = re.compile(r".{0,40}the file exists but is shorter than the provided offset")
_BODY_SAMPLE = 200
_A_TELLING_LINE = 10  # Characters. A shorter line may be in any output.


@dataclass(frozen=True)
class SkillUse:
    """What one agent did with the installed skills. Naming a file is not reading it."""

    work: AgentOutput
    task: Task

    @cached_property
    def loaded(self) -> list[str]:
        """By the names of their folders. A load by a tool, a slash command or a read all count."""
        names = (*self.work.invoked, *filter(None, map(_asked_for, self.work.calls or ())))
        by_name = (self.folder_of(name) for name in names)
        by_reading = (name for name in self.task.installed if f"{name}/{SKILL_FILE}" in self.read)
        return [name for name in dict.fromkeys((*by_name, *by_reading)) if name in self.work.skills]

    @cached_property
    def read(self) -> set[str]:
        """By their paths from the skills folder."""
        calls = [call for call in self.work.calls or () if not call.was_only_tried]
        files, named = self.task.skill_files, set()
        for call in calls:
            named |= self._shown_of(_read_by_a_tool(call), call.output, is_diverted=False)
        for call, commands in commands_in(self.work.calls or ()):
            for seen in (each for each in commands if _is_taken_to_have_run(each, call)):
                named |= self._shown_by(seen, call.shown)
        # However it was done, a file whose opening came back was read.
        outputs = [call.shown or call.output for call in calls if call.output]
        samples = {name: _opening(name, file.readable) for name, file in files.items() if outputs}
        times = Counter(samples.values())
        return named | {
            n
            for n, s in samples.items()
            if s and times[s] == 1 and any(_shows(each, n, s) for each in outputs)
        }

    def require_no_doubt(self, glob: str) -> None:
        """For a file that was not seen to be read. `a || cat FILE` leaves that open."""
        if glob.endswith(SKILL_FILE) and "" in map(_asked_for, self.work.calls or ()):
            raise UnobservedError("a call loaded a skill, and its event does not say which")
        for name in (each for call in self.work.calls or () for each in _asked_amiss(call)):
            if fnmatchcase(f"{self.folder_of(name)}/{SKILL_FILE}", glob):
                raise UnobservedError(f"a call tried to load {name}, and misnamed its input")
        for call, commands in commands_in(self.work.calls or ()):
            for seen in commands:
                if any(fnmatchcase(n, glob) for n in self._shown_by(seen)):
                    cause = "the transcript does not show whether this ran"
                    if seen.ran and call.shown:
                        cause = "the model's code did not show it what this printed"
                    raise UnobservedError(f"{cause}: {seen.command.text}")

    def _shown_by(self, seen: SeenCommand, in_its_place: str | None = None) -> set[str]:
        is_diverted = seen.command.output_is_diverted or in_its_place is not None
        output = in_its_place or seen.output
        names = self._shown_of(_read_by_a_command(seen), output, is_diverted=is_diverted)
        if in_its_place is None or was_cut(in_its_place):
            return names
        texts = {name: self.task.skill_files[name].readable or "" for name in names}
        return {name for name, text in texts.items() if _has_a_line_of(in_its_place, text)}

    def _shown_of(self, paths: Iterable[str], output: str | None, *, is_diverted: bool) -> set[str]:
        """`head -4` shows only the frontmatter, and `cat FILE | wc -l` shows nothing."""
        names = self._files_at(paths)
        if not names or output is None or was_cut(output):
            return names
        texts = {name: self.task.skill_files[name].readable or "" for name in names}
        is_empty = NO_OUTPUT.fullmatch(output) or _PAST_THE_END.match(output)
        if self.work.client and not is_diverted and is_empty:
            return {name for name, text in texts.items() if not text.strip()}
        return {n for n, text in texts.items() if not _lacks_the_body(output, n, text, is_diverted)}

    def _files_at(self, paths: Iterable[str]) -> set[str]:
        globs = {inside for path in paths if (inside := self._in_the_skills_folder(path))}
        return {name for name in self.task.skill_files if any(_fits(name, glob) for glob in globs)}

    def folder_of(self, name: str) -> str:
        name = name.lstrip("/").rpartition(":")[2]
        fitting = (f for f, text in self.task.installed.items() if name in names_of(f, text))
        return name if name in self.task.installed else next(fitting, name)

    def _in_the_skills_folder(self, path: str) -> str | None:
        folder = re.escape(self.work.skills_dir) if self.work.skills_dir else r"(?:.*/)?skills"
        start = rf"(?:\$\{{?SKILL_EVAL_SKILLS\}}?|(?:\$[^/]+/|/.*/)?{folder})/"
        found = re.match(start, posixpath.normpath(path.replace("\\", "/")))
        return found.string[found.end() :] if found else None


def _asked_for(call: ToolCall) -> str | None:
    """A load that is under way when the agent is cut short counts: the model has chosen."""
    if call.name.casefold() not in _LOADING_TOOLS or call.was_only_tried:
        return None
    if not isinstance(call.input, dict):
        return str(call.input or "")
    names = [*map(call.input.get, _NAME_KEYS), *call.input.values()]
    return next((name for name in names if name and isinstance(name, str)), "")


def _asked_amiss(call: ToolCall) -> list[str]:
    """The model chose these, and the load failed only as it used a wrong key."""
    is_a_failed_load = call.name.casefold() in _LOADING_TOOLS and call.status is CallStatus.FAILED
    if not (is_a_failed_load and isinstance(call.input, dict)):
        return []
    its_key = "skill" if call.name == "Skill" else "name"
    return [] if its_key in call.input else list(map(str, call.input.values()))


def _is_taken_to_have_run(seen: SeenCommand, call: ToolCall) -> bool:
    """Where a call has no result, it is enough that the model chose to read."""
    has_no_result = call.status in (None, CallStatus.UNFINISHED) and call.exit_status is None
    return bool(seen.ran) or (has_no_result and seen.command.reach is not Reach.PERHAPS)


def _read_by_a_tool(call: ToolCall) -> Iterator[str]:
    if _READING_TOOLS.fullmatch(call.name.casefold()) and not call.server:
        given = call.input if isinstance(call.input, dict) else {"path": call.input}
        yield from (given[key] for key in _PATH_KEYS if isinstance(given.get(key), str))


def _read_by_a_command(seen: SeenCommand) -> Iterator[str]:
    command = seen.command
    texts = command.arguments
    edits = command.program == "sed" and any(text.startswith("-i") for text in texts)
    if command.program not in _READING_PROGRAMS or edits or seen.ran is False:
        return
    for text in filter(None, (*texts, command.stdin_file)):
        if not re.search(
            rf"{re.escape(text)}\W*(?:for reading)?: (?:No such|Permission)", seen.output or ""
        ):
            yield text if text.startswith("$") else posixpath.join(command.folder, text)


def _fits(name: str, glob: str) -> bool:
    return name == glob or (name.count("/") == glob.count("/") and fnmatchcase(name, glob))


def _lacks_the_body(output: str, name: str, text: str, is_diverted: bool) -> bool:
    """An agent of one's own may report a mere summary, so there must be a reason for the lack."""
    if not name.endswith(".md"):  # Data may well be read through another program.
        return False
    if not name.endswith(SKILL_FILE):
        return is_diverted and not _has_a_line_of(output, text)
    if _has_a_line_of(output, SkillDocument(text).body):
        return False
    return is_diverted or re.search(r"\bname: ", output) is not None


def _has_a_line_of(output: str, text: str) -> bool:
    """A text with only short lines may be in any output."""
    lines = [line.strip() for line in text.splitlines() if len(line.strip()) > _A_TELLING_LINE]
    return not lines or any(is_in(line, output) for line in lines)


def _shows(output: str, name: str, opening: str) -> bool:
    """`grep -n` leaves out blank lines, and puts a number before the others."""
    if not name.endswith(SKILL_FILE):
        return opening in output
    return all(line.strip() in output for line in opening.splitlines())


def _opening(name: str, text: str | None) -> str | None:
    """Enough of a file to know it by. Of a SKILL.md, that goes past the frontmatter."""
    if not text or len(text.strip()) < 40:
        return None
    body = SkillDocument(text).body if name.endswith(SKILL_FILE) else text
    return text[: max(text.find(body), 0) + _BODY_SAMPLE].strip()
