"""Splits command lines into arguments. They are never run through a shell."""

import os
import shlex

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import show

_SHELL_OPERATORS = {"|", "||", "&&", ">", ">>", "<", "2>&1", "2>/dev/null"}


def split_command(command: str, *, windows: bool = os.name == "nt") -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if windows:
        lexer.escape = ""  # There a backslash separates folders.
    try:
        return list(lexer)
    except ValueError as error:
        raise SkillEvalError(f"cannot read the command {show(command)}: {error}.") from None


def refuse_shell_operators(command: str) -> None:
    if found := _SHELL_OPERATORS.intersection(command.split()).intersection(split_command(command)):
        cause = f"the command has {show(min(found))}, but no shell runs it."
        raise SkillEvalError(f"{cause} Wrap it: sh -c '...'")
