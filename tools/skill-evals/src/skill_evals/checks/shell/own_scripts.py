"""Looks into the shell scripts that an agent wrote and then started."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.script import SimpleCommand
from skill_evals.checks.shell.seen import SeenCommand
from skill_evals.checks.written import writes_of
from skill_evals.core.calls import ToolCall
from skill_evals.core.work import AgentOutput

_IN_ANOTHER_LANGUAGE = re.compile(r"#!(?!.*sh\b)")


def in_its_own_scripts(
    seen: Sequence[SeenCommand], work: AgentOutput
) -> Iterator[tuple[str, SimpleCommand]]:
    """Each command in them, with its script's name."""
    started = {_started_by(each.command) for each in seen if each.ran is not False}
    if any(each.command.program == "cd" for each in seen):  # A shell may stay there, or not.
        started = {f"$PWD/{path}" for path in started}
    kept = ((path, file.readable or "") for path, file in work.files.items())
    # A script that was deleted, or is outside the workspace, is only in the call that wrote it.
    for path, text in (*kept, *texts_written(work.calls or (), seen)):
        is_started = any(_may_be_the_same(posixpath.normpath(path), each) for each in started)
        if is_started and not _IN_ANOTHER_LANGUAGE.match(text):
            yield from ((path, command) for command in parse(text).commands)


def _started_by(command: SimpleCommand) -> str:
    is_sourced = command.program in ("source", ".") and len(command.words) > 1
    return _from_the_top(command, command.words[1 if is_sourced else 0].text)


def _from_the_top(command: SimpleCommand, path: str) -> str:
    return posixpath.normpath(posixpath.join(command.folder, path))


def _may_be_the_same(first: str, second: str) -> bool:
    """Where the workspace is, or what a variable holds, is not known."""
    if first.startswith(("/", "~", "$")) or second.startswith(("/", "~", "$")):
        return posixpath.basename(first) == posixpath.basename(second)
    return first == second


def texts_written(
    calls: Sequence[ToolCall], seen: Sequence[SeenCommand]
) -> Iterator[tuple[str, str]]:
    """Each path with the text that a tool, or a command such as `cat > FILE`, gave it."""
    for call in calls:
        yield from ((write.path, write.text) for write in writes_of(call))
    for command in (each.command for each in seen):
        arguments = command.arguments
        if command.program == "tee":
            yield from ((_from_the_top(command, path), command.stdin) for path in arguments)
        elif command.program == "cat" and command.stdout_file:
            yield _from_the_top(command, command.stdout_file), command.stdin
        elif command.stdout_file and (text := command.printed):
            yield _from_the_top(command, command.stdout_file), text
