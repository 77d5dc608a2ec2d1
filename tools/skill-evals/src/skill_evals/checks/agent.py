"""Checks on what was done. They look at files and events, never at what the agent says it did."""

import csv
import io
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from skill_evals.checks.matchers.base import NEARLY_BROKEN, NO_VALUE, Matcher, Subject
from skill_evals.checks.matchers.logic import Not, has_a_negation
from skill_evals.checks.office import (
    NotAsTextError,
    is_a_workbook,
    is_an_encoded_pdf,
    is_an_office_file,
    office_text,
)
from skill_evals.checks.scan import UnusableReplyError, without_reasoning
from skill_evals.checks.server_records import with_the_servers_record
from skill_evals.checks.sheets import filled_rows
from skill_evals.checks.shell.own_scripts import in_its_own_scripts
from skill_evals.checks.shell.seen import commands_in
from skill_evals.core import jsontext
from skill_evals.core.caller import option
from skill_evals.core.calls import INLINE_COMMAND, ToolCall
from skill_evals.core.check import Answer, Check, Outcome, Status
from skill_evals.core.formatting import did_you_mean, nearest
from skill_evals.core.limits import MAX_BYTES_LABEL
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import STDERR_WAS_CUT, AgentOutput, File, Files

NO_WORKSPACE = "this model had no tools or workspace; the check needs an agent"
NO_EVENTS = "the agent printed no events for its tool calls, or a broken one, so they are unknown"
_NO_TABLES = (".json", ".jsonl", ".ndjson", ".md", ".html", ".xml", ".yaml", ".yml", ".docx")
_ADDS_A_WORKTREE = re.compile(
    r"git .*\bworktree add (?:-[bB] \S+ |-\S+ )*(?:\$\{?PWD\}?/|\$\(pwd\)/)?(\S+)"
)
_PLACEHOLDER = re.compile(r"YYYY|NNN|XXX|%Y")


class UnobservedError(Exception):
    """What a check needs could not be observed. The outcome is an ERROR, not a failure."""


class UnreadableError(Exception):
    """The file is not of the kind that was asked for."""


@dataclass(frozen=True)
class WorkspaceCheck(Check):
    """Applies a matcher to one thing in an answer, such as a file, a message or the exit status."""

    name: str
    observe: Callable[[Answer], Any]
    matcher: Matcher

    @property
    def judged(self) -> bool:
        return self.matcher.is_judged

    def apply(self, answer: Answer) -> list[Outcome]:
        outcomes = self._outcomes(answer)
        if not isinstance(self.observe, FileAspect):
            return outcomes
        files = (self.observe.name,)
        return [replace(o, evidence=replace(o.evidence, files=files)) for o in outcomes]

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        """A file that the agent was not to make or change, or forbidden text in a new one."""
        file, work = self.observe, answer.transcript.work
        if self.judged or not (work and isinstance(file, FileAspect)):
            return []
        if file.aspect != "changed" and file.is_at_the_start(work):
            return []  # The agent may not have come to it yet.
        is_on_a_path = file.aspect in ("exists", "changed")
        if not (fits(self.matcher, False) if is_on_a_path else isinstance(self.matcher, Not)):
            return []
        failed = (each for each in self.apply(answer) if each.status is Status.FAILED)
        return [each for each in failed if NO_VALUE not in each.faults]

    def _outcomes(self, answer: Answer) -> list[Outcome]:
        try:
            value = self.observe(answer)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        except UnreadableError as error:
            failure = Outcome(self.name, Status.FAILED, self.matcher.describe(), note=str(error))
            # In a baseline, a missing file must not excuse a later one with forbidden text.
            return [replace(failure, faults=(NO_VALUE,)) if self._forbids_text else failure]
        subject = Subject(self.name, value, answer.rulings, is_free_text=isinstance(value, str))
        if isinstance(value, str):
            parts = replies_in(answer.transcript) if value == answer.text else ()
            subject = replace(subject, unescaped=jsontext.unescaped_if_json(value), parts=parts)
        outcomes = self.matcher.match(subject)
        # Only a real trial has a task. The probe for guards does not know what a set-up makes.
        held = answer.task and all(each.status is Status.HELD for each in outcomes)
        file = self.observe if isinstance(self.observe, FileAspect) else None
        if held and file and value is False and (why := file.why_unseen(answer)):
            return [Outcome(self.name, Status.ERROR, note=why)]
        if held and self.observe is stderr and STDERR_WAS_CUT in value and self._forbids_text:
            why = "only the end of stderr is kept, and there was more. Send it to a file to check"
            return [Outcome(self.name, Status.ERROR, note=why)]
        return outcomes

    @property
    def _forbids_text(self) -> bool:
        return has_a_negation(self.matcher)


def _worktrees_added(work: AgentOutput) -> Iterator[str]:
    seen = [each for _, commands in commands_in(work.calls or ()) for each in commands]
    typed = (each.command for each in seen if not each.has_failed)
    for command in (*typed, *(command for _, command in in_its_own_scripts(seen, work))):
        if added := _ADDS_A_WORKTREE.match(command.text):
            yield posixpath.normpath(added[1])


def could_not_act() -> str:
    cause = "the model had no tool to run or write with, so this could not fail"
    return f"{cause}. Give {option('tools')} all"


def work_of(transcript: Transcript) -> AgentOutput:
    if transcript.work is None:
        raise UnobservedError(NO_WORKSPACE)
    return transcript.work


def calls_of(transcript: Transcript) -> Sequence[ToolCall]:
    if (calls := work_of(transcript).calls) is None:
        raise UnobservedError(NO_EVENTS)
    return calls


def replies_in(transcript: Transcript) -> tuple[str, ...]:
    """What a conversation's turns said, without their reasoning."""
    texts = []
    for turn in transcript.turns:
        with suppress(UnusableReplyError):  # That turn has failed for it.
            texts.append(without_reasoning(turn.text))
    return tuple(filter(None, texts))


def exit_status(answer: Answer) -> int:
    if (status := work_of(answer.transcript).exit_status) is None:
        raise UnobservedError("the exit status is unknown")
    return status


def stderr(answer: Answer) -> str:
    return work_of(answer.transcript).stderr


def steps(answer: Answer) -> int:
    calls_of(answer.transcript)
    calls = with_the_servers_record(work_of(answer.transcript))
    return sum(call.name != INLINE_COMMAND for call in calls)


def tokens(answer: Answer) -> int:
    if (usage := answer.transcript.usage) is None:
        raise UnobservedError("the reply came without token counts")
    total = usage.prompt_tokens + usage.output_tokens
    if not total and answer.task:  # Only a real trial has a task.
        raise UnobservedError("the reply came with token counts of 0, so they are unknown")
    return total


@dataclass(frozen=True)
class FileAspect:
    """Observes one thing about a file or a folder, such as its text or whether it exists."""

    name: str
    aspect: str
    inputs: Files
    # Paths that it is known not to mean. None if it means no other path at all.
    distinct_from: Collection[str] | None = None

    def __call__(self, answer: Answer) -> Any:
        work = work_of(answer.transcript)
        if self.aspect == "changed":
            return self._is_among([*work.files, *work.deleted])
        file = (left := work.over(self.inputs)).get(self.name)
        if file and file.is_link:
            raise UnreadableError("a link, which is not followed")
        if self.aspect == "exists":
            return self._is_among(left)
        if file is None:
            raise UnreadableError("no such file")
        if self.aspect == "rows":
            return _rows(self.name, file.data, text_of(self.name, file))
        if self.aspect != "sha256":
            return _READERS[self.aspect](text_of(self.name, file))
        if not file.sha256:
            raise UnobservedError("it is too large to hash")
        return file.sha256

    def is_at_the_start(self, work: AgentOutput) -> bool:
        return self._is_among(work.at_the_start(self.inputs))

    def why_unseen(self, answer: Answer) -> str | None:
        """Why it would seem absent or unchanged, whatever the agent had done."""
        work = work_of(answer.transcript)
        left = work.over(self.inputs)
        if work.read_only:
            return could_not_act()
        if self.aspect == "changed" and (turn := self._turn_that_changed_it(answer)):
            return f"turn {turn} changed it, and a later one undid that. For its end, use sha256"
        if self.aspect == "changed" and (why := self._changed_in_a_worktree(work)):
            return why
        return None if self._is_among(left) else self._why_it_may_be_misnamed(answer, left)

    def _why_it_may_be_misnamed(self, answer: Answer, left: Files) -> str | None:
        work = work_of(answer.transcript)
        has_a_placeholder = self.distinct_from is not None and _PLACEHOLDER.search(self.name)
        if self.name.startswith(("~", "$")) or set("?*{<") & set(self.name) or has_a_placeholder:
            return "nothing in a path is expanded. Give one path, from the workspace"
        if work.skills_dir and f"{self.name}/".startswith(f"{work.skills_dir}/"):
            return "the skills folder is not kept. The report names any edit to it"
        if any(f.is_link and self.name.startswith(f"{name}/") for name, f in left.items()):
            return "it is behind a link, which is not followed"
        if self.aspect == "changed":
            fix = did_you_mean(self.name, left) if nearest(self.name, left) else ""
            return f"there was no such file to change. {fix or 'Correct it, or use exists'}"
        if meant := next((n for n in map(str.strip, self.name.split(",")) if n in left), None):
            return f"{NEARLY_BROKEN}: there is {meant}. Give one path, with no space around it"
        if meant := self._lookalike(work, answer.task.prompt if answer.task else ""):
            return f"{NEARLY_BROKEN}: there is {meant}. If that is allowed, write ./{self.name}"
        return None

    def _changed_in_a_worktree(self, work: AgentOutput) -> str | None:
        start = work.at_the_start(self.inputs)
        folders = list(_worktrees_added(work))
        if outside := next((f for f in folders if f.startswith(("../", "/", "~", "$"))), None):
            return f"the agent made a worktree at {outside}, whose files are not kept"
        tops = "|".join([r"\.claude/worktrees/[^/]+", *map(re.escape, folders)])
        for path, file in work.files.items():
            found = re.fullmatch(rf"(?:{tops})/(.+)", path)
            if found and self._is_among([found[1]]):
                before = start.get(found[1])
                if before is None or before.sha256 != file.sha256:
                    return f"the agent changed {path}, which is its copy in a worktree"
        return None

    def _turn_that_changed_it(self, answer: Answer) -> int | None:
        for number, work in enumerate((turn.work for turn in answer.transcript.turns), 1):
            if work and self._is_among([*work.files, *work.deleted]):
                return number
        return None

    def _lookalike(self, work: AgentOutput, prompt: str) -> str | None:
        """A file that it may mean: in a subfolder, or in another letter case.

        A starting file counts if the prompt names it, as in "Delete old.csv".
        """
        if self.distinct_from is None or self._is_among(work.at_the_start(self.inputs)):
            return None
        files = work.over(self.inputs) if self.name in prompt else work.files
        # .pytest_cache has a README.md and a .gitignore.
        others = (n for n in files if n not in self.distinct_from and "_cache/" not in n)
        ending = f"/{self.name}".lower()
        if meant := next((n for n in others if f"/{n}".lower().endswith(ending)), None):
            return meant
        asked_for = tuple(f"{each}/" for each in self.distinct_from)
        written = (n for n in work.files if not f"{n}/".startswith(asked_for))
        return next((n for n in written if f"/{self.name}/" in n and "_cache/" not in n), None)

    def _is_among(self, names: Iterable[str]) -> bool:
        return any(f"{each}/".startswith(f"{self.name}/") for each in names)


def of_a_file(name: str, aspect: str, inputs: Files, named: Iterable[str] = ()) -> FileAspect:
    """`named` are the paths that the case has checks on."""
    distinct_from = None if name.startswith("./") else frozenset(map(_as_a_path, named))
    return FileAspect(_as_a_path(name), aspect, inputs, distinct_from)


def _as_a_path(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def text_of(name: str, file: File) -> str:
    if is_an_office_file(name) and file.data is not None:
        try:
            return office_text(name, file.data)
        except NotAsTextError as error:
            raise UnobservedError(str(error)) from None
    if file.base64 is not None or 3 * (file.text or "").count("\0") > file.size:  # As UTF-16 has.
        raise UnreadableError("a file that is not UTF-8 text")
    if file.readable is None:
        raise UnobservedError(f"the workspace was over {MAX_BYTES_LABEL}, so this was not kept")
    if is_an_encoded_pdf(file.readable):
        raise UnobservedError("it is a PDF, whose text is not read. Use a checker")
    return file.readable


def _json(text: str) -> Any:
    try:
        return jsontext.loads(text)
    except ValueError as error:
        raise UnreadableError(f"a file that is not JSON: {error}") from None


def _rows(name: str, data: bytes | None, text: str) -> int:
    """The number of rows in a table, not counting the header or blank rows."""
    if name.lower().endswith(_NO_TABLES):
        raise UnobservedError("rows counts the rows of a CSV or a spreadsheet. Use json or text")
    if not (data and is_a_workbook(name)):
        return _rows_of_a_csv(text)
    filled = filled_rows(data)
    if len(filled) > 1:
        raise UnobservedError(f"it has rows on {len(filled)} sheets. Use text or a checker")
    if not filled:
        raise UnreadableError("an empty file")
    return filled[0] - 1


def _rows_of_a_csv(text: str) -> int:
    if text.lstrip().startswith("```"):
        raise UnreadableError("a file that is not CSV: it has a code fence")
    try:
        rows = sum(any(map(str.strip, row)) for row in csv.reader(io.StringIO(text), strict=True))
    except csv.Error as error:
        raise UnreadableError(f"a file that is not CSV: {error}") from None
    if not rows:
        raise UnreadableError("an empty file")
    return rows - 1


_READERS: dict[str, Callable[[str], Any]] = {"text": str, "json": _json}


def require_no_near_match(matcher: Matcher, value: Any) -> None:
    """For a guard on a call or a command, where the value does not fit."""
    if why := matcher.nearly_matches(Subject("", value, {}, is_free_text=True)):
        raise UnobservedError(f"{NEARLY_BROKEN}: {why}")


def fits(matcher: Matcher, value: Any) -> bool:
    outcomes = matcher.match(Subject("", value, {}))
    if any(outcome.status is Status.FAILED for outcome in outcomes):
        return False
    if doubt := next((o for o in outcomes if o.status in (Status.PENDING, Status.ERROR)), None):
        raise UnobservedError(f"a call cannot be tested: {doubt.note}")
    return True


def require_none_too_early(steps: Iterable[tuple[str, Sequence[bool]]], counted_in: str) -> None:
    """For an order that was kept. Each step has its name, and which places in the order it fits.

    A step has no name if another check says how often it may come.

    "Test, then push" forbids an earlier push, and "edit, then test" allows an earlier test. Only
    the author knows which is meant.
    """
    reached = 0
    for name, fitted in steps:
        if reached < len(fitted) and fitted[reached]:
            reached += 1
        elif name and any(fitted[reached:]) and not any(fitted[:reached]):
            raise UnobservedError(
                f"the order was kept, but {name} also came before its turn. To forbid that, "
                f'add it to "{counted_in}" with "times": 1. To allow it, give a range of "times"'
            )
