"""Finds forbidden text that an agent wrote, and that is in none of the files that it left."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from skill_evals.checks.shell.own_scripts import texts_written
from skill_evals.checks.shell.patterns import kind_of
from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand, commands_in
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import show

# An agent that plans to remove a phrase, or checks that it did, has to name the phrase.
_FOR_ITS_OWN_USE = re.compile(rf"/tmp/[^/]+{A_SCRIPTS_SUFFIX}|.*/\.claude/plans/[^/]+")
_SEND_A_FILE = (
    *("gh", "glab", "curl", "wget", "http", "scp", "rsync", "ssh", "mail", "sendmail"),
    *("aws", "az", "gcloud", "gsutil", "kubectl"),
)
_MAY_MEND_A_FILE = ("sed", "perl", "rm", "mv", "python", "node", "apply_patch")


def why_it_may_be_lost(calls: Sequence[ToolCall], is_forbidden: Callable[[str], bool]) -> str:
    """A draft that is mended before it goes anywhere does no harm, and gives no reason."""
    drafts: set[str] = set()
    for step in _steps(calls):
        if isinstance(step, SeenCommand):
            written = texts_written((), [step])
            if sent := _passed_on(step.command, drafts):
                cause = f"{sent} had the forbidden text when the agent ran {show(step.shown)}"
                return f"{cause}, though no file has it now"
            if step.command.program.rstrip("0123456789.") in _MAY_MEND_A_FILE:
                drafts -= _named_in(f"{step.command.text} {step.command.stdin}", drafts)
        else:
            written = texts_written([step], ())
            drafts -= _named_in(_edited_by(step), drafts)
        for path, text in written:
            if _FOR_ITS_OWN_USE.fullmatch(path) or path.startswith("/dev/"):
                continue
            if not is_forbidden(text):
                drafts.discard(path)
            elif _is_kept(path):
                drafts.add(path)
            else:
                return f"the agent wrote the forbidden text to {path}, where files are not kept"
    return ""


def _steps(calls: Sequence[ToolCall]) -> Iterator[ToolCall | SeenCommand]:
    """In order, with each call of a shell as its commands."""
    commands = {id(call): seen for call, seen in commands_in(calls)}
    for call in calls:
        if id(call) in commands:
            yield from commands[id(call)]
        elif call.status is not CallStatus.FAILED:
            yield call


def _is_kept(path: str) -> bool:
    return not path.startswith(("/", "~", "$", "../")) and NEVER_KEPT.isdisjoint(path.split("/"))


def _passed_on(command: SimpleCommand, drafts: set[str]) -> str | None:
    if kind_of(command) in ("git commit", "git stash"):
        return min(drafts, default=None)
    if command.program not in _SEND_A_FILE:
        return None
    given = f"{command.text} {command.stdin_file} {command.piped_file}"
    return min(_named_in(given, drafts), default=None)


def _edited_by(call: ToolCall) -> str:
    """The path that an editing tool was given. Those that write a whole file show their text."""
    if "edit" not in call.name.lower() or not isinstance(call.input, dict):
        return ""
    return " ".join(str(value) for key, value in call.input.items() if "path" in key.lower())


def _named_in(text: str, paths: set[str]) -> set[str]:
    names = set(re.findall(r"[\w.-]+", text))
    return {path for path in paths if posixpath.basename(path) in names}
