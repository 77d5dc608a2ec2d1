"""Refuses a command of a suite whose script, as it is written, would test nothing."""

import os
import re
import shlex
from itertools import dropwhile
from pathlib import Path

from skill_evals.checks.programs import unwrapped
from skill_evals.checks.shell.parser import parse
from skill_evals.checks.shell.wrappers import SHELLS
from skill_evals.core.errors import ModelError
from skill_evals.core.files import is_file
from skill_evals.core.folders import read_file
from skill_evals.core.formatting import show
from skill_evals.solvers.hollow_runs import REDIRECTS_IN_A_TEST
from skill_evals.solvers.python_source import why_it_cannot_fail
from skill_evals.workspace.folder import Workspace

_SUFFIXES = (".py", ".sh", ".js", ".mjs")
_LONGEST_SCRIPT = 1_000_000  # Bytes. A longer file is a program of another kind.
_PLAIN_PYTHON_FLAGS = re.compile(r"-[BEIOSbqsuv]+|-[WX].+")
_PLAIN_SHELL_FLAGS = re.compile(r"-[euvx]+o?|-o|pipefail")
_A_LINE_OF_CODE = re.compile(r"^[ \t]*(?!#|//|set -[^;&\n]*$)\S", re.MULTILINE)
_DEFINES_A_FUNCTION = re.compile(
    r"(?:[\w-]+ ?\(\) *|(?:export |default |async )*function\b[^{]*"
    r"|(?:module\.exports|exports\.\w+) = (?:async )?(?:function\b[^{]*|\([^)]*\) => ))"
    r"\{(?:[^}]*\};?)?"
)
_IDLE = re.compile(
    r"""\};?|\w+=[^\s;&|`(]*"""
    r"""|["']use strict["'];?|const .* = require\(["'](?:node:)?\w+["']\);?"""
)
# How Python, a shell and Node.js get from a script's own folder to one above it.
_CLIMBS = re.compile(
    r"""__file__.*(?:parents\[[1-9]|\.parent\.parent|["']\.\.["'/])"""
    r"|dirname\([\w.]*dirname\(.*__file__"
    r"""|(?:dirname "?\$0"?\)|__dirname).*["'/]\.\.(?!\.)"""
)
_STARTS_UNITTEST = re.compile(r"^[^#\n]*\bunittest\.main\((?:verbosity=\d)?\)\s*\Z", re.MULTILINE)
_NAMES_THE_EVALS = re.compile(r"""["'/]evals["'/]""")


def refuse_a_script_that_would_not_run(argv: list[str], workspace: Workspace) -> None:
    """A shell exits with 2 or 127 if its script is missing, which a case may expect of the script.

    Python only defines the functions of a test file, and exits with 0.
    """
    folder, argv = unwrapped(argv)
    top = workspace.folder / folder
    if Path(argv[0]).name in SHELLS:
        argv = [argv[0], *dropwhile(_PLAIN_SHELL_FLAGS.fullmatch, argv[1:])]
    starts_a_file = Path(argv[0]).name in SHELLS and argv[1:] and not argv[1].startswith("-")
    if starts_a_file and not is_file(top / argv[1]):
        name = workspace.without_its_path(argv[1])
        raise ModelError(f"the command could not start: there is no {name}")
    is_a_shell_script = Path(argv[0]).name in SHELLS and not starts_a_file
    for command in parse(shlex.join(argv)).commands:
        words = [word.text for word in command.words]
        # A file of the workspace may be the agent's, which a shell script only tries out.
        is_the_suites = "-c" in words or any(map(os.path.isabs, filter(_is_a_script, words)))
        if is_the_suites or not is_a_shell_script:
            _refuse_a_hollow_script(words, top / command.folder)


def _is_a_script(word: str) -> bool:
    return word.endswith(_SUFFIXES)


def _refuse_a_hollow_script(argv: list[str], folder: Path) -> None:
    program, arguments = Path(argv[0]).name, argv[1:]
    is_python = program.startswith("python")
    _refuse_a_hollow_file(folder / argv[0])
    if is_python:
        arguments = list(dropwhile(_PLAIN_PYTHON_FLAGS.fullmatch, arguments))
    match arguments:
        case ["-c", code, *_] if is_python:
            _refuse_hollow_python("the code", code)
        case [name, *_] if not name.startswith("-") and (is_python or program == "node"):
            _refuse_a_hollow_file(folder / name)


def refuse_a_script_without_its_data(argv: list[str], workspace: Workspace, evals: Path) -> None:
    """For a command that exited with 0. A loop over a folder that is not there finds no fault."""
    script = next((Path(word) for word in argv if Path(word).suffix in _SUFFIXES), None)
    if script is None or any(str(evals) in word for word in argv if Path(word) != script):
        return
    # An import that finds nothing fails by itself.
    lines = (line for line in (_source_of(script) or "").splitlines() if "sys.path" not in line)
    climbs = list(filter(_CLIMBS.search, lines))
    is_installed = script.is_relative_to(workspace.folder / workspace.skills_dir)
    if is_installed and any(map(_NAMES_THE_EVALS.search, climbs)):
        where = "in the skill's evals, which are not installed"
    elif workspace.sandbox and script.parent == evals and climbs:
        where = "above its folder, which the sandbox hides"
    else:
        return
    raise ModelError(
        f"{script.name} looks {where}. Give it that path as an argument, from {{evals}}"
    )


def refuse_an_exit_before_its_tests(argv: list[str], workspace: Workspace, printed: str) -> None:
    """For a command that exited with 0. Code that a test imports may call `sys.exit` at once."""
    if not (Path(argv[0]).name.startswith("python") and argv[1:] and argv[1].endswith(".py")):
        return
    script = workspace.folder / argv[1]
    if _STARTS_UNITTEST.search(_source_of(script) or "") and "\nRan " not in printed:
        cause = f"{script.name} exited with 0 before unittest ran its tests"
        raise ModelError(f"{cause}. Look for an exit in the code that it imports")


def _refuse_a_hollow_file(script: Path) -> None:
    if (source := _source_of(script)) is not None and not _A_LINE_OF_CODE.search(source):
        raise ModelError(f"{script.name} has no code, so it cannot fail. Write it")
    if source and script.suffix != ".py" and _only_defines_functions(source):
        raise ModelError(f"{script.name} only defines functions, so it cannot fail. Call them")
    if source and script.suffix == ".py":
        _refuse_hollow_python(script.name, source)
    code = re.sub(r"(?m)^\s*#.*", "", source or "")
    if script.suffix == ".sh" and (found := REDIRECTS_IN_A_TEST.search(code)):
        raise ModelError(f"{script.name} has {show(found[0])}, which writes a file. Use -gt")


def _only_defines_functions(source: str) -> bool:
    """For a shell or Node.js. It goes by the lines that are not indented."""
    lines = [line.rstrip() for line in source.splitlines() if line[:1].strip()]
    active = [line for line in lines if _A_LINE_OF_CODE.match(line) and not _IDLE.fullmatch(line)]
    return bool(active) and all(map(_DEFINES_A_FUNCTION.fullmatch, active))


def _refuse_hollow_python(name: str, source: str) -> None:
    if why := why_it_cannot_fail(source):
        raise ModelError(f"{name} {why}")


def _source_of(script: Path) -> str | None:
    file = read_file(script, _LONGEST_SCRIPT, _LONGEST_SCRIPT) if is_file(script) else None
    return file.readable if file else None
