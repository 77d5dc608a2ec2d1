"""Tells from a call's exit status and output whether a command in it started."""

import re
from collections.abc import Sequence

from skill_evals.checks.shell import flow
from skill_evals.checks.shell.not_found import (
    lacked_an_interpreter,
    lacked_its_program,
    lacked_its_script,
    may_mean_no_script,
)
from skill_evals.checks.shell.script import Reach, SimpleCommand
from skill_evals.core.calls import ENDED_EARLY, IN_THE_BACKGROUND, CallStatus, ToolCall

_KILLED = (124, 130, 137, 143)  # By `timeout`, or 128 and a signal.
NO_OUTPUT = re.compile(r"\s*|\((?:Bash completed with )?no output\)\s*")
_ONLY_A_STATUS = re.compile(r"(?i:exit|status|code|rc|[\s:=_])*(\d{1,3})\s*")  # From `echo $?`.
# Here bash and zsh name the file, and not the command.
_NOT_SOURCED = re.compile(r"(?:sh|source|\.):.*(?:no such file|permission denied)", re.IGNORECASE)
_SHELL_GAVE_UP = re.compile(
    r"^(?:\S*/)?(?:(?:ba|da|z)?sh|\(eval\)):(?: eval:| -c:)?(?: line)? ?(?:\d+:)? "
    r"(?:[Ss]yntax error|parse error|.{0,200}[Bb]ad substitution"
    r"|\$?(?P<variable>\w+): (?:unbound variable|parameter (?:null or )?not set))",
    re.MULTILINE,
)


def has_started(command: SimpleCommand, call: ToolCall) -> bool | None:
    """None if the call does not show it."""
    output = call.output or ""
    if call.was_only_tried:
        return False
    # In `./check.sh; bash check.sh`, a complaint is about the first.
    has_succeeded = call.exit_status == 0 and command.status
    if not has_succeeded and lacked_its_program(command, output):
        return False
    if call.exit_status in (126, 127) and command.status == "last" and call.output is None:
        return False
    if call.status is CallStatus.UNFINISHED or command.reach is Reach.PERHAPS:
        return None
    if has_succeeded:
        return True
    if lacked_its_script(command, output):
        return False
    if _may_lack_its_interpreter(command, call):
        is_all = _is_one_line(output) and (call.exit_status, command.status) == (127, "last")
        return False if is_all else None
    if call.exit_status in (126, 127) and command.status and not output.strip():
        return None  # The shell's "not found" may have been sent elsewhere.
    may_be_unreached = command.reach is Reach.IF_ALL_IS_WELL and call.exit_status != 0
    if may_be_unreached or _may_have_stumbled(command, call):
        return None
    return None if _may_have_failed_to_start_unseen(command, call) else True


def number_surely_reached(commands: Sequence[SimpleCommand], call: ToolCall) -> int:
    """A script that was killed, or is still running, may not have come to its later commands."""
    if call.name == "write_stdin":  # What reads it may be no shell.
        return 0
    output = call.output or ""
    if (number := _number_before_it_gave_up(commands, call)) is not None:
        return number
    goes_on = call.exit_status is None and re.search(IN_THE_BACKGROUND, output)
    timed = [n for n, c in enumerate(commands) if c.program == "timeout" and c.status == "last"]
    ended_early = call.exit_status != 0 and re.search(ENDED_EARLY, output)
    if timed and call.exit_status in (None, 124) and not (goes_on or ended_early):
        return timed[0] + flow.surely_started(commands[timed[0] :])
    has_a_jobs_status = bool(commands) and commands[-1].program == "wait"
    was_killed = (call.exit_status in _KILLED and not has_a_jobs_status) or ended_early
    return flow.surely_started(commands) if goes_on or was_killed else len(commands)


def _number_before_it_gave_up(commands: Sequence[SimpleCommand], call: ToolCall) -> int | None:
    """None unless the shell itself gave up. One that `make` starts complains in the same words."""
    last_lines = "\n".join((call.output or "").strip().split("\n")[-2:])
    if call.exit_status == 0 or not (gave_up := _SHELL_GAVE_UP.search(last_lines)):
        return None
    if not gave_up["variable"]:
        return 0 if re.search(r"\(|\$\{|`", str(call.input)) else None
    use = re.compile(rf"\$\{{?{gave_up['variable']}\b")
    if not use.search(str(call.input)):
        return None
    return next((n for n, command in enumerate(commands) if use.search(command.text)), 0)


def _may_lack_its_interpreter(command: SimpleCommand, call: ToolCall) -> bool:
    """Among other output, only a script's path or the exit status points to one command."""
    if not lacked_an_interpreter(output := call.output or "") or flow.is_always_there(command):
        return False
    has_its_status = (call.exit_status, command.status) == (127, "last")
    return "/" in command.words[0].text or has_its_status or _is_one_line(output)


def _is_one_line(output: str) -> bool:
    return "\n" not in output.removeprefix("Exit code 127").strip()


def _may_have_failed_to_start_unseen(command: SimpleCommand, call: ToolCall) -> bool:
    """Its errors went to a log or a filter, so only its status or its output can show a start."""
    if call.output is None or flow.is_always_there(command):
        return False
    is_filtered = command.output_is_diverted and not command.lines_let_through
    in_the_background = re.search(IN_THE_BACKGROUND, call.output)
    if not (in_the_background or (is_filtered and command.errors_are_diverted)):
        return False
    is_silent = NO_OUTPUT.fullmatch(call.output) is not None
    echoed = re.search(r"\$\?|PIPESTATUS", str(call.input)) and _ONLY_A_STATUS.fullmatch(
        call.output
    )
    status = call.exit_status if command.status else None
    if echoed:
        status = int(echoed[1])
    if status is None:
        return is_silent and not command.is_a_job
    said_nothing = is_silent or echoed or in_the_background or command.stdout_file
    return status in (126, 127) or bool(said_nothing and may_mean_no_script(command, status))


def _may_have_stumbled(command: SimpleCommand, call: ToolCall) -> bool:
    """Whether a routine command before its `&&` may have failed."""
    if call.output is None:
        return bool(command.after and call.exit_status)
    if {"source", "."}.intersection(command.after) and _NOT_SOURCED.search(call.output):
        return True
    complaints = (rf"(?:^|: ){re.escape(name)}: " for name in command.after)
    return any(re.search(each, call.output, re.MULTILINE) for each in complaints)
