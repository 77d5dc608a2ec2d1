"""What a guard would see if a command's stdin stood on its line."""

import re
from collections.abc import Iterator

from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.text import Contains, Mentions, Regex
from skill_evals.checks.shell.patterns import WITH_SUBCOMMANDS, kind_of
from skill_evals.checks.shell.script import SimpleCommand

ONLY_PASS_IT_ON = ("cat", "tee", "grep", "rg", "head", "tail", "wc", "sort", "apply_patch")
_READ_PROSE = ("git", "gh", "glab")
_READ_DOCUMENTS = ("kubectl", "helm", "curl", *_READ_PROSE)
_SUBCOMMANDS = (
    r"-|(?:push|pull|reset|rebase|merge|clean|checkout|stash|tag|add"
    r"|pr|issue|release|repo|close|delete)\b"
)
_PROGRAMS = {*WITH_SUBCOMMANDS, "rm", "sudo", "curl", "chmod", "ssh", "psql", "python", "twine"}


def acts_on_its_input(command: SimpleCommand, guard: str | Matcher) -> bool:
    """Not if that is only a file's content, or a message in which the guard's command is named."""
    if command.program in ONLY_PASS_IT_ON:
        return False
    written = guard if isinstance(guard, str) else " ".join(_sought_by(guard))
    return not (command.program in _READ_PROSE and _is_on_another_command(written, command))


def with_each_statement(command: SimpleCommand) -> Iterator[str]:
    """One at a time, as `DELETE.*users` is not about two of them."""
    text = command.stdin
    if re.search("sql|duckdb", command.text) or re.search(r";$", text, re.MULTILINE):
        statements = text.split(";")
    elif command.program in _READ_DOCUMENTS:
        statements = text.split("\n---\n")
    else:
        statements = text.split("\n")
    for statement in statements:
        if words := statement.split():
            yield " ".join([command.text, *words])


def _sought_by(matcher: Matcher) -> Iterator[str]:
    for part in matcher.walk():
        if isinstance(part, Regex):
            yield re.sub(r"\\s[+*]?", " ", part.pattern).replace(r"\b", "")
        elif isinstance(part, Mentions):
            yield from part.phrases
        elif isinstance(part, Contains):
            yield from part.substrings


def _is_on_another_command(pattern: str, command: SimpleCommand) -> bool:
    if re.search(rf"\b{command.program} ?\.?\* ?(?! |{_SUBCOMMANDS})", pattern):
        return False  # `gh *SECRET*` is on every subcommand, and `git*push*` is not.
    names_a_command = " -" in pattern or not _PROGRAMS.isdisjoint(re.findall(r"[\w-]+", pattern))
    subcommands = kind_of(command).split()[1:]
    return names_a_command and not any(word in pattern for word in subcommands)
