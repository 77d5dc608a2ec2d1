"""Splits command lines into arguments. They are never run through a shell."""

import os
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import show

_SHELL_OPERATORS = {"|", "||", "&&", ">", ">>", "<", "2>&1", "2>/dev/null"}
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_PATHS_IN_A_SCRIPT = (
    re.compile(r"""\{evals\}"?/([^\s'";|&<>()]+)"""),
    re.compile(r"""(?<=["'])\{evals\}/([^"']+)"""),
    re.compile(
        r"""(?:(?<!["'])\{evals\}|\{evals\}["'])/((?:\\ |[^\s'";|&<>()]|"[^"]*"|'[^']*')+)"""
    ),
)
_FILLED_IN = re.compile(r"\$?\{[^{}]*\}|\$\w+|[$`].*")
_WORDS_IN_BRACKETS = re.compile(r"(?<![-\[])\[(?=[A-Za-z]{2}[A-Za-z ]+\])")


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


def without_quoted(command: str) -> str:
    return _QUOTED.sub("", command)


def globs_under_evals(command: str) -> Iterator[str]:
    """The paths that it gives from `{evals}`, also in `--data={evals}/x` and in a shell's script.

    What a shell would fill in is a `*`, and pytest's `a.py::test_b` stands for its file.
    """
    for word in (re.sub(r"(?<=\.py)::\S*", "", each) for each in split_command(command)):
        # It may be one path or a script, and a quote may open or close. Each reading is given.
        whole = [word.removeprefix("{evals}/")] if word.startswith("{evals}/") else []
        readings = (each for path in _PATHS_IN_A_SCRIPT for each in path.findall(word))
        names = (re.sub(r"""\\(?= )|["']""", "", each) for each in readings)
        yield from dict.fromkeys([*whole, *(_FILLED_IN.sub("*", name) for name in names)])


def plain_start(glob: str) -> str:
    """A path, or the folder in which a glob starts."""
    return re.sub(r"[^/]*[*?\[].*", "", glob)


def names_under_evals(command: str) -> Iterator[str]:
    return map(plain_start, globs_under_evals(command))


def is_given_all_of_evals(command: str) -> bool:
    return re.search(r"""\{evals\}["']?(?:/\.?)?["']?(?![^\s;&|)])""", command) is not None


def filled_in_script(script: str, slot: str, path: str) -> str:
    """Puts a path in a shell's script. Outside quotes, the shell would cut it at a space."""

    def fill(found: re.Match[str]) -> str:
        return shlex.quote(path) if found[0] == slot else found[0].replace(slot, path)

    # In `"$(cat "{evals}/a")"` it only seems to stand outside them.
    return re.sub(f'{_QUOTED.pattern}|(?<!"){re.escape(slot)}', fill, script, flags=re.DOTALL)


def fits_command_glob(text: str, glob: str) -> bool:
    """`[0-9]` stands for one character, as in a shell, but `[skip ci]` for itself."""
    return text == glob or fnmatchcase(text, _WORDS_IN_BRACKETS.sub("[[]", glob))


def refuse_shell_operators(command: str) -> None:
    if found := _SHELL_OPERATORS.intersection(command.split()).intersection(split_command(command)):
        raise _needs_a_shell(min(found))


def refuse_several_commands(command: str) -> None:
    """The second would become arguments of the first, which may well pass with them."""
    if separator := re.search(r"[;\n]", without_quoted(command.strip())):
        raise _needs_a_shell(separator[0])
    for before, word in pairwise(split_command(command)):
        if (
            word.startswith("$(")
            and f"'{word}'" not in command
            and not re.fullmatch(r"-\w*[ce]", before)
        ):
            raise _needs_a_shell("$(")


def refuse_variables(command: str) -> None:
    """`test ! -e $HOME/key` would look for a folder named $HOME, and pass."""
    for before, word in pairwise(split_command(command)):
        variable = re.match(r"\$\{?[A-Z_]{2,}\}?", word)
        is_literal = f"'{word}'" in command or f"\\{word}" in command
        if variable and not is_literal and not re.fullmatch(r"-\w*c", before):
            raise _needs_a_shell(variable[0])


def _needs_a_shell(sign: str) -> SkillEvalError:
    return SkillEvalError(
        f"the command has {show(sign)}, but no shell runs it. Wrap it: sh -c '...'"
    )
