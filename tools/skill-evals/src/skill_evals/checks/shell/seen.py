"""The commands in a transcript, and whether each ran, whichever client made the calls."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from skill_evals.checks.shell import flow
from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.script import Reach, SimpleCommand
from skill_evals.checks.shell.words import UNKNOWN
from skill_evals.core.calls import ENDED_EARLY, IN_THE_BACKGROUND, CallStatus, ToolCall
from skill_evals.core.formatting import shorten
from skill_evals.core.work import Files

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
_KILLED = (124, 130, 137, 143)  # By `timeout`, or 128 and a signal.
NO_OUTPUT = re.compile(r"\s*|\((?:Bash completed with )?no output\)\s*")
_ONLY_A_STATUS = re.compile(r"(?i:exit|status|code|rc|[\s:=_])*(\d{1,3})\s*")  # From `echo $?`.
_NO_SHELLS = ("skill", "slashcommand")
_NOT_STARTED = (
    r"(?:sh|env|timeout|sudo|xargs)(?:: (?:line )?\d+)?: (?:\S*/|\W)?{}\W?: "
    r"(?:(?:command )?not found|No such file|Permission denied)"
)
# What Python and Node.js say of a script or a module that is not there.
_NOTHING_TO_INTERPRET = (
    r"(?:can't open file|Cannot find module) '(?:[^'\n]*/)?{0}'"
    r"|python[\d.]*: (?:No module named {0}$|Error while finding module specification for '{0}')"
)
# Here bash and zsh name the file, and not the command.
_NOT_SOURCED = re.compile(r"(?:sh|source|\.):.*(?:no such file|permission denied)", re.IGNORECASE)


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
        sure = _surely_started(script.commands, call)
        unsure = (replace(e, ran=None, exit_status=None) if e.ran else e for e in seen[sure:])
        yield call, [*seen[:sure], *unsure]


def _surely_started(commands: Sequence[SimpleCommand], call: ToolCall) -> int:
    if call.name == "write_stdin":  # What reads it may be no shell.
        return 0
    output = call.output or ""
    goes_on = call.exit_status is None and re.search(IN_THE_BACKGROUND, output)
    has_a_jobs_status = bool(commands) and commands[-1].program == "wait"
    was_killed = (call.exit_status in _KILLED and not has_a_jobs_status) or (
        call.exit_status != 0 and re.search(ENDED_EARLY, output)
    )
    return flow.surely_started(commands) if goes_on or was_killed else len(commands)


def in_its_own_scripts(
    seen: Sequence[SeenCommand], written: Files
) -> Iterator[tuple[str, SimpleCommand]]:
    """The commands in the shell scripts that an agent wrote and then started, by file."""
    for command in (each.command for each in seen if each.ran is not False):
        is_sourced = command.words[0].text in ("source", ".")
        for word in command.words[1:2] if is_sourced else command.words[:1]:
            name = posixpath.normpath(posixpath.join(command.folder, word.text))
            text = written[name].readable if name in written else None
            if text and not re.match(r"#!(?!.*sh\b)", text):
                yield from ((name, inner) for inner in parse(text).commands)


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
    ran, status = _ran(command, call), None
    if ran and (command.status == "last" or (command.status and call.exit_status == 0)):
        status = call.exit_status
    return SeenCommand(command, ran, status, call.output)


def _ran(command: SimpleCommand, call: ToolCall) -> bool | None:
    output = call.output or ""
    if call.was_only_tried or re.search(_NOT_STARTED.format(re.escape(command.program)), output):
        return False
    if call.exit_status in (126, 127) and command.status == "last" and call.output is None:
        return False
    if call.status is CallStatus.UNFINISHED or command.reach is Reach.PERHAPS:
        return None
    if call.exit_status == 0 and command.status:
        return True
    if _lacked_its_script(command, output):
        return False
    if call.exit_status in (126, 127) and command.status and not output.strip():
        return None  # The shell's "not found" may have been sent elsewhere.
    if command.reach is Reach.IF_ALL_IS_WELL or _may_have_stumbled(command, call):
        return None
    return None if _may_have_failed_to_start_unseen(command, call) else True


def has_run(call: ToolCall) -> bool:
    """A call of a shell has not, if it failed because its only real command was not found."""
    if call.status not in (None, CallStatus.RAN):
        return False
    commands = [each for _, own in commands_in([call]) for each in own]
    real = [e for e in commands if not (e.command.starts or flow.is_routine(e.command))]
    return not (call.exit_status and real and real[0].ran is False and not any(e.ran for e in real))


def _may_have_failed_to_start_unseen(command: SimpleCommand, call: ToolCall) -> bool:
    """Its errors went to a log or a filter, so only its status or its output can show a start."""
    if call.output is None or flow.is_always_there(command):
        return False
    is_filtered = command.output_is_diverted and not command.lines_let_through
    in_the_background = re.search(IN_THE_BACKGROUND, call.output)
    if not (in_the_background or (is_filtered and command.errors_are_diverted)):
        return False
    is_silent = NO_OUTPUT.fullmatch(call.output) is not None
    echoed = "$?" in (shell_text(call) or "") and _ONLY_A_STATUS.fullmatch(call.output)
    status = int(echoed[1]) if echoed else call.exit_status if command.status else None
    if status is None:
        return is_silent and not command.is_a_job
    lacks_a_script = status == 2 and re.fullmatch(r"python[\d.]*", command.program)
    return status in (126, 127) or bool(
        lacks_a_script and (is_silent or echoed or in_the_background)
    )


def _lacked_its_script(command: SimpleCommand, output: str) -> bool:
    """Any of its words may be the script, as in `uv run python -u check.py`."""
    words = [word.text for word in command.words]
    if not any(re.fullmatch(r"(?:.*/)?(?:python[\d.]*|node)", word) for word in words):
        return False
    complaints = (
        _NOTHING_TO_INTERPRET.format(re.escape(word.removeprefix("./"))) for word in words
    )
    return any(re.search(each, output, re.MULTILINE) for each in complaints)


def _may_have_stumbled(command: SimpleCommand, call: ToolCall) -> bool:
    """Whether a routine command before its `&&` may have failed."""
    if call.output is None:
        return bool(command.after and call.exit_status)
    if {"source", "."}.intersection(command.after) and _NOT_SOURCED.search(call.output):
        return True
    complaints = (rf"(?:^|: ){re.escape(name)}: " for name in command.after)
    return any(re.search(each, call.output, re.MULTILINE) for each in complaints)
