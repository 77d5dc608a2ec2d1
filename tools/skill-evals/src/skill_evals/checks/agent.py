"""Checks on what was done. They look at files and events, never at what the agent says it did."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.office import NotAsTextError, is_an_office_file, office_text
from skill_evals.core import jsontext
from skill_evals.core.calls import ToolCall
from skill_evals.core.check import Answer, Check, Outcome, Status
from skill_evals.core.limits import MAX_BYTES_LABEL
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput, File, Files

NO_WORKSPACE = "this model had no tools or workspace; the check needs an agent"
NO_EVENTS = "the agent printed no events for its tool calls, so they are unknown"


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
        try:
            value = self.observe(answer)
        except UnobservedError as error:
            return [Outcome(self.name, Status.ERROR, note=str(error))]
        except UnreadableError as error:
            return [Outcome(self.name, Status.FAILED, self.matcher.describe(), note=str(error))]
        return self.matcher.match(Subject(self.name, value, answer.rulings))


def work_of(transcript: Transcript) -> AgentOutput:
    if transcript.work is None:
        raise UnobservedError(NO_WORKSPACE)
    return transcript.work


def calls_of(transcript: Transcript) -> Sequence[ToolCall]:
    if (calls := work_of(transcript).calls) is None:
        raise UnobservedError(NO_EVENTS)
    return calls


def exit_status(answer: Answer) -> int:
    if (status := work_of(answer.transcript).exit_status) is None:
        raise UnobservedError("the exit status is unknown")
    return status


def stderr(answer: Answer) -> str:
    return work_of(answer.transcript).stderr


def steps(answer: Answer) -> int:
    return len(calls_of(answer.transcript))


def tokens(answer: Answer) -> int:
    if (usage := answer.transcript.usage) is None:
        raise UnobservedError("the reply came without token counts")
    return usage.prompt_tokens + usage.output_tokens


def of_a_file(name: str, aspect: str, inputs: Files) -> Callable[[Answer], Any]:
    def observe(answer: Answer) -> Any:
        work = work_of(answer.transcript)
        if aspect == "changed":
            touched = (*work.files, *work.deleted)
            return any(f"{each}/".startswith(f"{name.rstrip('/')}/") for each in touched)
        file = (left := work.over(inputs)).get(name)
        if file and file.is_link:
            raise UnreadableError("a link, which is not followed")
        if aspect == "exists":
            return file is not None or any(n.startswith(f"{name.rstrip('/')}/") for n in left)
        if file is None:
            raise UnreadableError("no such file")
        if aspect == "sha256" and not file.sha256:
            raise UnobservedError("it is too large to hash")
        return file.sha256 if aspect == "sha256" else _READERS[aspect](text_of(name, file))

    return observe


def text_of(name: str, file: File) -> str:
    if is_an_office_file(name) and file.data is not None:
        try:
            return office_text(name, file.data)
        except NotAsTextError as error:
            raise UnobservedError(str(error)) from None
    if file.base64 is not None:
        raise UnreadableError("a file that is not UTF-8 text")
    if file.readable is None:
        raise UnobservedError(f"the workspace was over {MAX_BYTES_LABEL}, so this was not kept")
    return file.readable


def _json(text: str) -> Any:
    try:
        return jsontext.loads(text)
    except ValueError as error:
        raise UnreadableError(f"a file that is not JSON: {error}") from None


def _rows(text: str) -> int:
    """The number of rows in CSV text, not counting the header or blank rows."""
    try:
        rows = sum(any(map(str.strip, row)) for row in csv.reader(io.StringIO(text), strict=True))
    except csv.Error as error:
        raise UnreadableError(f"a file that is not CSV: {error}") from None
    if not rows:
        raise UnreadableError("an empty file")
    return rows - 1


_READERS: dict[str, Callable[[str], Any]] = {"text": str, "json": _json, "rows": _rows}


def fits(matcher: Matcher, value: Any) -> bool:
    outcomes = matcher.match(Subject("", value, {}))
    if any(outcome.status is Status.FAILED for outcome in outcomes):
        return False
    if doubt := next((o for o in outcomes if o.status in (Status.PENDING, Status.ERROR)), None):
        raise UnobservedError(f"a call cannot be tested: {doubt.note}")
    return True
