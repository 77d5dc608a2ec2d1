"""The commands in a transcript, and whether each ran, whichever client made the calls."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

from skill_evals.checks.shell import flow
from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.script import Reach, SimpleCommand
from skill_evals.checks.shell.starts import has_started, number_surely_reached
from skill_evals.checks.shell.words import UNKNOWN
from skill_evals.checks.shell.wrappers import may_start_nothing
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.formatting import shorten

SHELL_TOOLS = ("bash", "shell", "exec_command", "command_execution", "run_shell_command")
_LIKE_SHELLS = (
    "run",
    "run_command",
    "run_terminal",
    "execute",
    "execute_command",
    "terminal",
    "sh",
)
_NO_SHELLS = ("skill", "slashcommand")


@dataclass(frozen=True)
class SeenCommand:
    """A simple command that an agent tried.

    `ran` and `exit_status` are None where that is unknown.
    """

    command: SimpleCommand
    ran: bool | None
    exit_status: int | None
    output: str | None  # That of its whole call.
    by_its_stub: bool = False
    placed: bool = True  # False if only its order among the stubs' calls is known.
    call: int | None = None  # Its position among the tool calls, and among those of the stubs.
    stub_call: int | None = None

    @property
    def output_went_elsewhere(self) -> bool:
        """`| tail -20` hides nothing of an output that is shorter."""
        is_short = len((self.output or "").splitlines()) < self.command.lines_let_through
        return self.command.output_is_diverted and not is_short

    @property
    def has_failed(self) -> bool:
        """Whether it is known not to have started, or to have ended with an error."""
        return self.ran is False or bool(self.exit_status)

    @property
    def shown(self) -> str:
        return shorten(self.command.text, 500)


def commands_in(calls: Sequence[ToolCall]) -> Iterator[tuple[ToolCall, list[SeenCommand]]]:
    folder = "."
    for call in calls:
        if (text := shell_text(call)) is None:
            is_a_shell = call.name.lower() in (*SHELL_TOOLS, *_LIKE_SHELLS) and not call.server
            if is_a_shell and call.status is not CallStatus.FAILED:
                yield call, [_seen(SimpleCommand((UNKNOWN,), Reach.PERHAPS), call)]
            continue
        start = call.input.get("workdir") if isinstance(call.input, dict) else None
        # Only Claude Code's shell stays in its folder from one call to the next.
        stays = call.name == "Bash" and not call.by_subagent
        script = parse(text, start if isinstance(start, str) else folder if stays else ".")
        if stays and not call.was_only_tried:
            folder = script.folder
        seen = [_seen(command, call) for command in script.commands]
        sure = number_surely_reached(script.commands, call)
        unsure = (replace(e, ran=None, exit_status=None) if e.ran else e for e in seen[sure:])
        yield call, list(_with_wrappers_as_their_commands([*seen[:sure], *unsure]))


def _with_wrappers_as_their_commands(seen: Sequence[SeenCommand]) -> Iterator[SeenCommand]:
    """`bash check.sh` has not run if bash did not find the script."""
    for inside, each in enumerate(seen, 1):
        own = [e.ran for e in seen[inside : inside + each.command.starts] if _does_the_work(e)]
        if each.ran and own and not any(own) and not may_start_nothing(each.command.words):
            yield replace(each, ran=None if None in own else False)
        else:
            yield each


def _does_the_work(seen: SeenCommand) -> bool:
    return not (seen.command.starts or flow.is_routine(seen.command))


def shell_text(call: ToolCall) -> str | None:
    """The script that a call gave to a shell, if it did. Clients name the tool as they like."""
    given = call.input
    if call.server or call.name.lower() in _NO_SHELLS:
        return None
    if isinstance(given, dict):
        arguments = given.get("args")
        given = next((given[key] for key in ("command", "cmd", "chars") if key in given), None)
        if isinstance(given, str) and isinstance(arguments, list):
            given = f"{given} {shlex.join(map(str, arguments))}"
    elif not re.search("sh|command|exec|terminal", call.name, re.IGNORECASE):
        return None
    if isinstance(given, list):
        given = shlex.join(map(str, given))
    if not isinstance(given, str):
        return None
    if call.name == "command_execution":  # Codex reports the shell around the script too.
        with suppress(ValueError):
            match shlex.split(given):
                case [_, "-c" | "-lc", script]:
                    return script
    return given


def _seen(command: SimpleCommand, call: ToolCall) -> SeenCommand:
    ran, status = has_started(command, call), None
    if ran and (command.status == "last" or (command.status and call.exit_status == 0)):
        status = call.exit_status
    return SeenCommand(command, ran, status, call.output)


def with_command(call: ToolCall, text: str) -> ToolCall:
    """The call of a shell, as it would be with this in place of its whole line."""
    return replace(call, input={**call.input, "command": text})


def has_run(call: ToolCall, is_wanted: Callable[[ToolCall], bool]) -> bool:
    """A call of a shell has not, if the command for which it is wanted was not found."""
    if call.status not in (None, CallStatus.RAN):
        return False
    if not call.exit_status:
        return True
    real = [each for _, own in commands_in([call]) for each in own if _does_the_work(each)]
    if isinstance(call.input, dict):
        alone = (with_command(call, e.command.text) for e in real)
        real = list(compress(real, map(is_wanted, alone))) or real
    return not (real and real[0].ran is False and not any(e.ran for e in real))
