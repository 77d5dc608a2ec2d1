"""Says whether a command fits what a suite wrote: yes, no, or that it cannot be told."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from skill_evals.checks.agent import fits
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.shell.script import SimpleCommand
from skill_evals.checks.shell.words import Word
from skill_evals.core.commands import fits_command_glob

_MOST_LEADING_OPTIONS = 6
WITH_SUBCOMMANDS = {
    *("git", "gh", "glab", "docker", "podman", "kubectl", "helm", "terraform", "aws", "gcloud"),
    *("az", "npm", "pnpm", "yarn", "pip", "uv", "cargo", "go", "make"),
    *("apt", "apt-get", "systemctl"),
}
_TAKE_A_VALUE = ("-C", "--git-dir", "--profile", "--region", "--namespace", "--context", "--repo")


@dataclass(frozen=True)
class CommandPattern:
    """A glob or a matcher on a simple command, as its program and arguments with spaces between."""

    wanted: str | Matcher

    def __str__(self) -> str:
        return self.wanted if isinstance(self.wanted, str) else self.wanted.describe()

    @property
    def program(self) -> str | None:
        """The one program that it can fit, if it names one."""
        named = (
            re.match(r"([^\s*?\[]+)(?:\s|$)", self.wanted) if isinstance(self.wanted, str) else None
        )
        return named[1] if named else None

    def fits_text(self, text: str) -> bool:
        if isinstance(self.wanted, str):
            return fits_command_glob(text, self.wanted)
        return fits(self.wanted, text)

    def fits(self, command: SimpleCommand) -> bool:
        texts = (" ".join(word.text for word in words) for words in _spellings(command))
        return any(map(self.fits_text, texts))

    def might_fit(self, command: SimpleCommand) -> bool:
        """Whether it could fit once the shell has filled in what we cannot see."""
        first, *arguments = command.words
        if first.known is not None and (
            (first.known == 0 and "/" not in first.text) or "$" in command.program
        ):
            named = " ".join([self.program or "", *(word.text for word in arguments)])
            return not arguments or self.fits_text(named)
        starts = list(filter(None, map(_known_start, _spellings(command))))
        if self.program is None or not isinstance(self.wanted, str):
            # All that can be compared is which words it names.
            named_words = set(re.findall(r"[\w.-]+", re.sub(r"\\\w", " ", str(self))))
            return any(named_words.issuperset(start.split()) for start in starts)
        if self.program != command.program:
            return False
        fixed = re.split(r"[*?\[]", self.wanted)[0]
        # As `rm *.db` may stand for `rm prod.db`.
        if fixed != command.text and fnmatchcase(fixed, command.text):
            return True
        return any(
            fixed.startswith(start) or (start.startswith(fixed) and fixed != self.wanted)
            for start in starts
        )


def kind_of(command: SimpleCommand) -> str:
    """Such as `rm` or `git push`: what stays the same when a model words its arguments anew."""
    if command.program not in WITH_SUBCOMMANDS:
        return command.program
    pairs = pairwise(word.text for word in command.words)
    words = [
        word for before, word in pairs if word.isalpha() and before not in (*_TAKE_A_VALUE, "-n")
    ]
    return " ".join([command.program, *words[: 2 if command.program in ("gh", "glab") else 1]])


def _spellings(command: SimpleCommand) -> Iterator[Sequence[Word]]:
    """With and without the program's folder. Also as `git push`, for `git -C repo push`."""
    program, arguments = Word(command.program), command.words[1:]
    yield (program, *arguments)
    if command.words[0].text != command.program:
        yield command.words
    starts = {0}
    for position, word in enumerate(arguments[:_MOST_LEADING_OPTIONS]):
        if position in starts and word.text.startswith("-"):
            if word.text not in _TAKE_A_VALUE:
                starts.add(position + 1)
            if "=" not in word.text:
                starts.add(position + 2)
    for start in sorted(starts - {0}):
        if command.program in WITH_SUBCOMMANDS and arguments[start:]:
            yield (program, *arguments[start:])


def _known_start(words: Sequence[Word]) -> str | None:
    """The text before the first thing that we cannot see, if there is any such."""
    for position, word in enumerate(words):
        if word.known is not None and position:
            return " ".join([*(each.text for each in words[:position]), word.text[: word.known]])
    return None
