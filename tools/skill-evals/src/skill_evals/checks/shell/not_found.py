"""What shells, wrappers and interpreters print when they cannot find what they are to start."""

import re
from collections.abc import Collection, Iterable
from itertools import dropwhile

from skill_evals.checks.shell.script import A_SCRIPTS_SUFFIX, SimpleCommand

# In each message, NAME stands for the name, with any folder and quotes.
_NO_PROGRAM = (
    r"(?:sh|env|timeout|sudo|xargs|nice|exec)(?:: (?:line )?\d+)?: NAME: "
    r"(?:(?:command )?not found|No such file|Permission denied|cannot execute|\S+: bad inter)",
    r"(?:failed to run command|time: cannot run|sh: \d+: cannot open) NAME:",
    r"(?:Failed to spawn|[Cc]ommand not found): NAME$",
)
_NO_SCRIPT = (
    r"(?i:can't|cannot|could not) open (?:file|perl script|input file:) NAME",
    r"(?:Cannot find module|Module not found|No such file or directory --) NAME",
    r"python[\d.]*: (?:No module named NAME$|Error while finding module specification for NAME)",
    r"(?:sh: (?:line \d+: )?|\.: cannot open |\.: |source: )NAME: (?:No such|not found)",
    r"Missing script: NAME|No rule to make target NAME\.",
)
_NO_INTERPRETER = re.compile(r"^(?:/usr/bin/)?env: .{1,200}: No such file or", re.MULTILINE)
_INTERPRETER = re.compile(
    r"(?:.*/)?(?:python[\d.]*|node|tsx|ts-node|bun|deno|perl|ruby|php|Rscript|npm|pnpm|make)"
)
_A_SCRIPT = re.compile(rf".*{A_SCRIPTS_SUFFIX}")
_A_LONG_LINE = 1000
_STATUS_WITHOUT_A_SCRIPT = {
    **dict.fromkeys(("python", "perl", "sh", "uv"), 2),
    **dict.fromkeys(("source", ".", "node", "ruby", "php"), 1),
}


def lacked_its_program(command: SimpleCommand, output: str) -> bool:
    return _names_any(output, _NO_PROGRAM, [command.program])


def lacked_an_interpreter(output: str) -> bool:
    """That of `#!/usr/bin/env uv`. The message does not say which script asked for it."""
    return _NO_INTERPRETER.search(output) is not None


def lacked_its_script(command: SimpleCommand, output: str) -> bool:
    """A later word is an input, of which the script itself may complain in the same words."""
    words = [word.text.removeprefix("./") for word in command.words]
    if command.program not in ("source", "."):  # It may come later, as in `conda run python`.
        words = list(dropwhile(lambda word: not _INTERPRETER.fullmatch(word), words))
    operands = [word for word in words[1:] if word != "run" and not word.startswith("-")]
    scripts = list(filter(_A_SCRIPT.fullmatch, operands))  # The first operand may be a flag's.
    return _names_any(output, _NO_SCRIPT, {*operands[:1], *scripts[:1]})


def may_mean_no_script(command: SimpleCommand, status: int) -> bool:
    """For a command whose errors were hidden. `after` has the wrappers that start it."""
    wrappers = {"sh", "uv"}.intersection(command.after)
    programs = (re.sub(r"(?<=python)[\d.]+", "", command.program), *wrappers)
    return status in map(_STATUS_WITHOUT_A_SCRIPT.get, programs)


def _names_any(output: str, messages: Iterable[str], names: Collection[str]) -> bool:
    if not any(name and name in output for name in names):
        return False
    lines = [line[:_A_LONG_LINE] for line in output.splitlines() if any(n in line for n in names)]
    choices = "|".join(re.escape(name) for name in names if name)
    name = rf"""[`'"\u2018]?(?:[^'":]*/|file:\S*/)?(?:{choices})(?![\w./-]|:\w)[`'"\u2019]?"""
    return any(map(re.compile("|".join(messages).replace("NAME", name)).search, lines))
