"""What the parser makes of a shell script: its simple commands, and when each is reached."""

from dataclasses import dataclass
from enum import IntEnum

from skill_evals.checks.shell import wrappers
from skill_evals.checks.shell.words import Word

A_SCRIPTS_SUFFIX = r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|R|ps1)"
_HOW_TO_PRINT = ("-e", "-n", "%s", "%s\\n")


class Reach(IntEnum):
    """When the shell gets as far as a command."""

    ALWAYS = 0
    IF_ALL_IS_WELL = 1  # It ran if the whole script exited with 0.
    PERHAPS = 2


@dataclass(frozen=True)
class SimpleCommand:
    """A program and its arguments, as one part of a script.

    `after` names commands and files of which an error message may mean that it never started.
    `status` says what the script's exit status tells of its own: it is the same ("last"), or 0
    means 0 ("chained"), or nothing (""). One that `repeats` may have run more than once.
    """

    words: tuple[Word, ...]
    reach: Reach = Reach.ALWAYS
    after: tuple[str, ...] = ()
    status: str = ""
    folder: str = "."
    stdin_file: str | None = None
    stdout_file: str | None = None
    piped_file: str | None = None  # As in `cat FILE |`.
    stdin: str = ""  # What a here-document, a here-string or `echo … |` gives it.
    output_is_diverted: bool = False  # By a pipe or a redirection, so the call shows only a part.
    errors_are_diverted: bool = False  # By `2>` or `&>`.
    lines_let_through: int = 0  # By `| head -N` or `| tail -N`.
    repeats: bool = False
    is_a_job: bool = False  # By `&`.
    starts: int = 0  # For a wrapper: how many of the commands after it are its own.

    @property
    def program(self) -> str:
        return wrappers.program_of(self.words)

    @property
    def arguments(self) -> list[str]:
        return [word.text for word in self.words[1:]]

    @property
    def text(self) -> str:
        return " ".join([self.program, *self.arguments])

    @property
    def printed(self) -> str | None:
        """What it prints, if it is `echo` or `printf`."""
        if self.program not in ("echo", "printf"):
            return None
        texts = (word.text for word in self.words[1:])
        return " ".join(each for each in texts if each not in _HOW_TO_PRINT).replace("\\n", "\n")


@dataclass(frozen=True)
class Script:
    """The commands of a script in order, and the folder in which it ends.

    One that the grammar cannot read has a last command of which nothing is known.
    """

    commands: tuple[SimpleCommand, ...]
    folder: str
