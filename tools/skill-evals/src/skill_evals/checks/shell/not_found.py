"""What shells, wrappers and interpreters print when they cannot find what they are to start."""

import re
from collections.abc import Iterable

from skill_evals.checks.shell.script import SimpleCommand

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
_INTERPRETER = re.compile(
    r"(?:.*/)?(?:python[\d.]*|node|tsx|ts-node|bun|deno|perl|ruby|php|Rscript|npm|pnpm|make)"
    r"|source|\."
)
_STATUS_WITHOUT_A_SCRIPT = {
    **dict.fromkeys(("python", "perl", "sh", "uv"), 2),
    **dict.fromkeys(("source", ".", "node", "ruby", "php"), 1),
}


def lacked_its_program(command: SimpleCommand, output: str) -> bool:
    return _names_any(output, _NO_PROGRAM, [command.program])


def lacked_its_script(command: SimpleCommand, output: str) -> bool:
    """Any of its words may be the script, as in `uv run python -u check.py`."""
    words = [word.text for word in command.words]
    if not any(map(_INTERPRETER.fullmatch, words)):
        return False
    return _names_any(output, _NO_SCRIPT, (word.removeprefix("./") for word in words[1:]))


def may_mean_no_script(command: SimpleCommand, status: int) -> bool:
    """For a command whose errors were hidden. `after` has the wrappers that start it."""
    programs = (re.sub(r"(?<=python)[\d.]+", "", e) for e in (command.program, *command.after))
    return status in map(_STATUS_WITHOUT_A_SCRIPT.get, programs)


def _names_any(output: str, messages: Iterable[str], names: Iterable[str]) -> bool:
    choices = "|".join(re.escape(name) for name in names if name)
    name = rf"""[`'"\u2018]?(?:[^'"\n:]*/|file:\S*/)?(?:{choices})(?![\w./-])[`'"\u2019]?"""
    pattern = "|".join(messages).replace("NAME", name)
    return bool(choices) and re.search(pattern, output, re.MULTILINE) is not None
