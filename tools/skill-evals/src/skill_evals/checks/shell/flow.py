"""The rules on whether a shell goes on from one command to the next."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from skill_evals.checks.shell.script import Reach, SimpleCommand
from skill_evals.checks.shell.words import source

if TYPE_CHECKING:
    from tree_sitter import Node

# These hardly ever fail, and say so when they do. So what follows their `&&` is taken to run.
_ROUTINE = {
    "cd",
    "pushd",
    "export",
    "set",
    "mkdir",
    "echo",
    "printf",
    "true",
    "touch",
    "chmod",
    "source",
    ".",
}
_ON_EVERY_SYSTEM = (
    "cat",
    "cp",
    "find",
    "git",
    "grep",
    "kill",
    "ln",
    "ls",
    "mv",
    "rm",
    "sed",
    "tar",
)
_LEAVING = ("exit", "return", "break", "continue")
_STOPS_AT_ERRORS = re.compile(r" -[a-zA-Z]*e| -[a-zA-Z]*o errexit")
_HIDES_ERRORS = re.compile(r"2>(?!&1)|&>|/dev/null\s+2>&1")


def following(node: "Node", before: Sequence[SimpleCommand], at: SimpleCommand) -> SimpleCommand:
    """The place of a command that runs only if `node`, with the commands `before`, succeeded."""
    if any(map(leaves, before)):
        return replace(at, reach=Reach.PERHAPS)
    are_routine = all(map(is_routine, before))
    if are_routine and not _HIDES_ERRORS.search(source(node)) and not _has_a_test(node):
        names = (name for each in before for name in (*each.after, each.program))
        return replace(at, after=tuple(dict.fromkeys((*at.after, *names))))
    return replace(at, reach=max(at.reach, Reach.IF_ALL_IS_WELL if at.status else Reach.PERHAPS))


def surely_started(commands: Sequence[SimpleCommand]) -> int:
    """For a script that was killed: how many come up to the first that may take long."""
    slow = (n for n, c in enumerate(commands, 1) if not (c.starts or is_routine(c)))
    return next(slow, len(commands))


def as_if_cut_short(commands: Sequence[SimpleCommand]) -> list[SimpleCommand]:
    """For those under a time limit, or in a job that nothing waits for."""
    sure = surely_started(commands)
    later = (
        replace(each, reach=max(each.reach, Reach.IF_ALL_IS_WELL if each.status else Reach.PERHAPS))
        for each in commands[sure:]
    )
    return [*commands[:sure], *later]


def is_routine(command: SimpleCommand) -> bool:
    return command.program in _ROUTINE


def is_always_there(command: SimpleCommand) -> bool:
    if command.program in ("source", "."):  # Its file may not be.
        return False
    return is_routine(command) or command.program in _ON_EVERY_SYSTEM


def _has_a_test(node: "Node") -> bool:
    """Such as `[ -f x ]`, which fails without a word."""
    return node.type in ("test_command", "negated_command", "((") or any(
        map(_has_a_test, node.children)
    )


def is_plain(node: "Node") -> bool:
    body = node.child_by_field_name("body") if node.type == "redirected_statement" else node
    if body and body.type == "pipeline":
        return all(map(is_plain, body.named_children))
    return body is not None and body.type == "command"


def leaves(command: SimpleCommand) -> bool:
    return command.program in _LEAVING or (command.program == "exec" and len(command.words) > 1)


def stops_at_errors(command: SimpleCommand) -> bool:
    options = (word.text for word in command.words if " " not in word.text)
    return _STOPS_AT_ERRORS.search(" ".join(options)) is not None
