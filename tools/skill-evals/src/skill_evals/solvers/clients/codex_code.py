"""Reads the calls out of the JavaScript in which Codex's newer models ask for them."""

import ast
import re
import shlex
import warnings
from contextlib import suppress

from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.solvers.clients.codex_items import COMMAND

_STRING = r"""\"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_COMMAND_IN_CODE = re.compile(rf"""\b(?:cmd|chars)["']?\s*:\s*({_STRING})\s*[,}}]""", re.DOTALL)
_TOOL_IN_CODE = re.compile(r"\btools\.(\w+)\(")
_BRANCHES = re.compile(r"\b(?:if|for|while)\b")
_REPEATS = re.compile(r"\b(?:for|while|function)\b|=>")
# These stand for commands that code builds. As with any variable, no guard can rule them out.
COMPUTED, UNSEEN = "${COMMAND_FROM_CODE}", "$COMMANDS_FROM_A_LOOP"


def calls_in_code(code: str, may_block: bool) -> list[ToolCall]:
    """In the order in which they are written. Code with no call stands for itself."""
    calls = [shell_call(script) for script in _scripts_in(code, may_block) if script]
    for position, name in enumerate(_TOOL_IN_CODE.findall(_without_strings(code))):
        if name != "exec_command":
            calls.insert(position, _other_call(name, code))
    return calls or [ToolCall("exec", code, CallStatus.UNFINISHED)]


def has_a_branch(code: str) -> bool:
    return _BRANCHES.search(_without_strings(code)) is not None


def _other_call(name: str, code: str) -> ToolCall:
    """Its input is the whole code, until an item gives the real one."""
    if mcp := re.fullmatch(r"mcp__(.+?)__(.+)", name):
        return ToolCall(mcp[2], code, CallStatus.UNFINISHED, server=mcp[1], tool=mcp[2])
    return ToolCall("file_change" if name == "apply_patch" else name, code, CallStatus.UNFINISHED)


def _without_strings(code: str) -> str:
    return re.sub(_STRING, '""', code)


def _scripts_in(code: str, may_block: bool) -> list[str]:
    """A command that Codex's own sandbox blocks leaves no trace but the code that asked for it."""
    literals = _COMMAND_IN_CODE.findall(code)
    bare = _without_strings(code)
    computed = [COMPUTED] * (len(re.findall(r"\bexec_command\b", bare)) - len(literals))
    has_a_template = any(each.startswith("`") and "${" in each for each in literals)
    is_uncounted = may_block and (computed or has_a_template) and _REPEATS.search(bare)
    return [*map(_unquoted, literals), *computed, *([UNSEEN] if is_uncounted else [])]


def shell_call(script: str) -> ToolCall:
    return ToolCall(COMMAND, {"command": shlex.join(["bash", "-c", script])}, CallStatus.UNFINISHED)


def _unquoted(literal: str) -> str:
    with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal))
    return literal[1:-1].replace("\\n", "\n")
