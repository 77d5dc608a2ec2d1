"""Finds, in what an agent did, the calls that a scenario can fake."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from skill_evals.authoring.conversations import Exchange
from skill_evals.checks.shell.seen import SeenCommand, commands_in
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.scenario import Response
from skill_evals.suites.readers.tasks.fakes import program_name_fault, tool_name_fault

_SILENT = {"cd", "export", "set", "unset", "true", "env", "sudo", "timeout", "time", "sh", "bash"}
# These work on the workspace alone, or run the skill's own scripts, and so stay real.
_LOCAL = re.compile(
    r"ls|cat|head|tail|wc|sort|uniq|cut|tr|tee|sed|awk|[ef]?grep|rg|find|xargs|jq|yq|diff|cmp|nl"
    r"|mkdir|rmdir|rm|cp|mv|ln|touch|chmod|stat|file|tree|du|basename|dirname|realpath|readlink"
    r"|mktemp|tar|zip|unzip|gzip|base64|sha\d+sum|md5sum|date|sleep|seq|which|whoami|uname|column"
    r"|less|more|paste|comm|expr|apply_patch|patch|python[\d.]*|node|ruby|perl|nohup|\W.*"
)


@dataclass(frozen=True)
class ProgramCall:
    """A call of a program. `words` are its first arguments, or all of them if it `is_whole`.

    A response that `is_a_guess` is the output of a command line that had other commands too.
    """

    program: str
    words: tuple[str, ...]
    response: Response
    is_whole: bool = True
    is_a_guess: bool = False


@dataclass(frozen=True)
class ServerCall:
    """A call of a tool of an MCP server."""

    server: str
    tool: str
    input: Any
    response: Response


def program_calls(exchange: Exchange) -> Iterator[ProgramCall]:
    """A trial's stubs kept an exact record. Any other call is read from its command line."""
    recorded = [call for call in exchange.stub_calls if not call.server]
    yield from (ProgramCall(call.name, tuple(call.input), call.response) for call in recorded)
    stubbed = {call.name for call in recorded}
    for call, commands in commands_in(exchange.calls):
        printing = [seen for seen in commands if seen.command.program not in _SILENT]
        faked = [seen for seen in printing if _can_be_faked(seen)]
        for seen in faked:
            if seen.command.program not in stubbed:
                yield _program_call(seen, call, seen is faked[-1], len(printing) > 1)


def _can_be_faked(seen: SeenCommand) -> bool:
    first, program = seen.command.words[0], seen.command.program
    is_a_script = "/" in first.text and not re.match(r"(?:/usr|/opt|/bin|/snap)/", first.text)
    if seen.ran is False or first.known is not None or is_a_script:
        return False
    return not (_LOCAL.fullmatch(program) or program_name_fault(program))


def _program_call(
    seen: SeenCommand, call: ToolCall, is_last: bool, is_a_guess: bool
) -> ProgramCall:
    arguments = seen.command.words[1:]
    known = tuple(word.text for word in takewhile(lambda word: word.known is None, arguments))
    output = (call.output or "") if is_last else ""
    if output and not output.endswith("\n"):
        output += "\n"
    status = seen.exit_status or 0
    response = Response(stderr=output, exit=status) if status else Response(output)
    return ProgramCall(
        seen.command.program, known, response, len(known) == len(arguments), is_a_guess
    )


def server_calls(exchange: Exchange) -> Iterator[ServerCall]:
    if recorded := [call for call in exchange.stub_calls if call.server]:
        yield from (ServerCall(str(c.server), c.name, c.input, c.response) for c in recorded)
        return
    for call in exchange.calls:
        if call.server and call.tool and not tool_name_fault(call.server, call.tool):
            given = call.input if isinstance(call.input, dict) else {}
            if {"server", "tool", "arguments"} == given.keys():  # As Codex has it.
                given = given["arguments"]
            response = Response(call.output or "", exit=int(call.status is CallStatus.FAILED))
            yield ServerCall(call.server, call.tool, given, response)
