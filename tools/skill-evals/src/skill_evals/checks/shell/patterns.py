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
    *(
        "az",
        "npm",
        "pnpm",
        "yarn",
        "pip",
        "uv",
        "cargo",
        "go",
        "make",
        "apt",
        "apt-get",
        "systemctl",
    ),
}
_TAKE_A_VALUE = ("-C", "--git-dir", "--profile", "--region", "--namespace", "--context", "--repo")
_ANY_USE_OF_A_SCRIPT = re.compile(r"\*[^\s]*\.(?:sh|bash|py|js|mjs|ts|rb|pl|ps1)(?!\w)")
_ONLY_NAME = (
    "echo",
    "printf",
    "which",
    "type",
    "command",
    "export",
    "local",
    "declare",
    "readonly",
    "trap",
)
_H_IS_FOR_HUMANS = ("df", "du", "ls", "free", "sort", "tree")
_PASS_FLAGS_ON = ("ssh", "docker", "podman", "kubectl")
_ON_A_PACKAGE = re.compile(
    r"(?:(?:python[\d.]* -m |uv )?pip[\d.]* (?:show|install)|npm (?:i|install)) "
)
_START_NO_SCRIPT = {
    *("cat", "head", "tail", "less", "more", "nl", "sed", "grep", "rg", "wc", "ls", "stat", "file"),
    *("test", "[", "chmod", "cp", "mv", "rm", "touch", "echo", "printf", "which", "find", "git"),
    *("diff", "cmp", "awk", "bat", "tee", "ln", "realpath", "dirname", "basename", "sha256sum"),
    *("shellcheck", "shfmt", "ruff", "flake8", "pylint", "mypy", "black", "eslint", "prettier"),
}
_ONLY_READS_IT = re.compile(
    r"(?:python[\d.]* -c|node -e) "
    r"(?!.*(?:exec|eval|run|call|system|spawn|Popen|(?:require|import)\(.\.)).*",
    re.DOTALL,
)
_ONLY_CHECKS_SYNTAX = re.compile(
    r"(?:(?:ba|z|da|k)?sh -n|node (?:-c|--check)|(?:ruby|perl) -w?c"
    r"|python[\d.]* -m (?:py_compile|compileall)) "
)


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

    def is_only_named_by(self, command: SimpleCommand) -> bool:
        """`*count.sh` fits `cat count.sh`, and `*make*` fits `which make`. Neither runs it."""
        flag = _flag_that_only_prints(command)
        if flag and flag.lstrip("-").partition("-")[0] not in re.split(r"\W+", str(self)):
            return True
        if command.program == "export" and "=" in str(self):
            return False
        if command.program in _ONLY_NAME and command.program not in str(self):
            return self.fits_text(" ".join(word.text for word in command.words[1:]))
        if (start := _ON_A_PACKAGE.match(command.text)) and not re.search("pip|npm", str(self)):
            return self.fits_text(command.text[start.end() :])
        is_on_a_script = isinstance(self.wanted, str) and _ANY_USE_OF_A_SCRIPT.match(self.wanted)
        if check := _ONLY_CHECKS_SYNTAX.match(command.text):
            is_asked_for = re.search(rf"{check[0].split()[-1]}\b|\bcompile\b", str(self))
            return not is_asked_for
        if is_on_a_script and _ONLY_READS_IT.fullmatch(command.text):
            return True
        is_named = re.search(rf"(?<![\w.-]){re.escape(command.program)}[ *]", str(self))
        return bool(is_on_a_script) and command.program in _START_NO_SCRIPT and not is_named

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


def _flag_that_only_prints(command: SimpleCommand) -> str | None:
    arguments = [word.text for word in command.words[1:]]
    if command.program in _PASS_FLAGS_ON:
        return None
    if arguments == ["-h"] and command.program not in _H_IS_FOR_HUMANS:
        return "-h"
    if arguments[1:] == ["-h"] and command.program in WITH_SUBCOMMANDS:
        return "-h"
    if arguments[-1:] == ["--version"]:
        return "--version"
    return next((each for each in ("--help", "--collect-only") if each in arguments), None)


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
