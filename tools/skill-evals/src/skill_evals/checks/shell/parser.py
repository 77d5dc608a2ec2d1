"""Splits a shell script into its simple commands, with tree-sitter's grammar of bash."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from skill_evals.checks.shell import wrappers
from skill_evals.checks.shell.words import UNKNOWN, Word, source, words_of

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_MOST_COMMANDS = 2000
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
_CONDITIONAL = (
    "if_statement",
    "while_statement",
    "case_statement",
    "function_definition",
    "c_style_for_statement",
)


class Reach(IntEnum):
    """When the shell gets as far as a command."""

    ALWAYS = 0
    IF_ALL_IS_WELL = 1  # It ran if the whole script exited with 0.
    PERHAPS = 2


@dataclass(frozen=True)
class SimpleCommand:
    """A program and its arguments, as one part of a script.

    `after` names routine commands that had to succeed first. `status` says what the script's exit
    status tells of its own: it is the same ("last"), or 0 means 0 ("chained"), or nothing ("").
    """

    words: tuple[Word, ...]
    reach: Reach = Reach.ALWAYS
    after: tuple[str, ...] = ()
    status: str = ""
    folder: str = "."
    stdin_file: str | None = None

    @property
    def program(self) -> str:
        return wrappers.program_of(self.words)

    @property
    def text(self) -> str:
        return " ".join([self.program, *(word.text for word in self.words[1:])])


@dataclass(frozen=True)
class Script:
    """The commands of a script in order, and the folder in which it ends.

    One that the grammar cannot read has a last command of which nothing is known.
    """

    commands: tuple[SimpleCommand, ...]
    folder: str


@lru_cache(maxsize=1024)
def parse(text: str, folder: str = ".") -> Script:
    walker = _Walker(folder)
    try:
        walker.script(text, SimpleCommand((), status="last"))
    except (RecursionError, _TooLongError):
        walker.found.append(SimpleCommand((UNKNOWN,), Reach.PERHAPS))
    return Script(tuple(walker.found), walker.folder)


class _TooLongError(Exception):
    """A script has more commands than are worth following."""


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


@dataclass
class _Walker:
    """Each method takes `at`: a command with no words, which says how this place is reached."""

    folder: str
    found: list[SimpleCommand] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)

    def script(self, text: str, at: SimpleCommand) -> None:
        root = _parser().parse(text.encode(errors="replace")).root_node
        self._sequence(root, at)
        if root.has_error:
            self.found.append(SimpleCommand((UNKNOWN,), Reach.PERHAPS))

    def _visit(self, node: "Node", at: SimpleCommand, stdin: Word | None = None) -> None:
        match node.type:
            case "command":
                self._command(node, at, stdin)
            case "list":
                self._list(node, at)
            case "pipeline":
                self._pipeline(node, at)
            case "redirected_statement":
                self._redirected(node, at, stdin)
            case "variable_assignment":
                self._assignment(node, at)
            case "for_statement":
                self._loop(node, at)
            case "subshell" | "command_substitution" | "process_substitution":
                folder = self.folder
                self._sequence(node, at)
                self.folder = folder
            case _:
                self._other(node, at)

    def _other(self, node: "Node", at: SimpleCommand) -> None:
        if node.type not in _CONDITIONAL:
            self._sequence(node, replace(at, status="") if node.type == "negated_command" else at)
            return
        for position, child in enumerate(node.named_children):
            is_the_test = position == 0 and node.type != "function_definition"
            self._visit(
                child, replace(at, status="", reach=at.reach if is_the_test else Reach.PERHAPS)
            )

    def _sequence(self, node: "Node", at: SimpleCommand) -> None:
        children = [child for child in node.named_children if child.type != "comment"]
        stops_at_errors = False
        for child in children:
            in_the_background = child.next_sibling and child.next_sibling.type == "&"
            status, start = at.status, len(self.found)
            if child is not children[-1]:
                status = "chained" if stops_at_errors and at.status else ""
            self._visit(child, replace(at, status="" if in_the_background else status))
            seen = self.found[start:]
            if any(each.program == "exit" for each in seen):
                at = replace(at, reach=Reach.PERHAPS)
            elif stops_at_errors:
                at = _following(seen, at)
            stops_at_errors |= any(each.text.startswith("set -e") for each in seen)

    def _list(self, node: "Node", at: SimpleCommand) -> None:
        left, right = node.named_children[0], node.named_children[-1]
        start, needs_success = len(self.found), any(child.type == "&&" for child in node.children)
        self._visit(left, replace(at, status="chained" if needs_success and at.status else ""))
        if not needs_success:
            self._visit(right, replace(at, reach=Reach.PERHAPS, status=""))
        elif left.type == "test_command":
            self._visit(right, _following([SimpleCommand((Word("test"),))], at))
        else:
            self._visit(right, _following(self.found[start:], at))

    def _pipeline(self, node: "Node", at: SimpleCommand) -> None:
        stdin = None
        for child in node.named_children:
            is_last = child.end_byte == node.end_byte
            self._visit(child, at if is_last else replace(at, status=""), stdin)
            stdin = _printed_by(self.found[-1]) if self.found and child.type == "command" else None

    def _redirected(self, node: "Node", at: SimpleCommand, stdin: Word | None) -> None:
        body, more = node.child_by_field_name("body"), []
        others = [child for child in node.named_children if child != body]
        for redirect in others:
            parts = {child.type: child for child in redirect.named_children}
            if "heredoc_body" in parts:
                stdin = Word(source(parts["heredoc_body"]))
            targets = redirect.children_by_field_name("destination")
            if targets and source(redirect).startswith("<"):
                at = replace(at, stdin_file=words_of(targets[0], self.variables)[0].text)
            # The grammar gives the arguments that follow a redirection to the redirection.
            more += [*targets[1:], *redirect.children_by_field_name("argument")]
        if body and body.type == "command":
            self._command(body, at, stdin, more)
        elif body:
            self._visit(body, at)
            self._add_to_the_last(more)
        for redirect in others:
            self._after_a_redirect(redirect, replace(at, stdin_file=None), stdin)

    def _after_a_redirect(self, redirect: "Node", at: SimpleCommand, stdin: Word | None) -> None:
        """What follows a here-document's marker on its line is inside the redirection too."""
        for child in redirect.named_children:
            if child.type == "pipeline":
                self._visit(child.named_children[0], at, stdin)
            else:
                self._visit(child, replace(at, status=""))

    def _add_to_the_last(self, nodes: Sequence["Node"]) -> None:
        if nodes and self.found:
            last = self.found[-1]
            self.found[-1] = replace(last, words=(*last.words, *self._words(nodes)))

    def _assignment(self, node: "Node", at: SimpleCommand) -> None:
        self._sequence(node, replace(at, status=""))
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        words = words_of(value, self.variables) if value else []
        if name and at.reach is not Reach.PERHAPS and all(word.known is None for word in words):
            self.variables[source(name)] = " ".join(word.text for word in words)
        elif name:
            self.variables.pop(source(name), None)

    def _loop(self, node: "Node", at: SimpleCommand) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        nodes, at = node.children_by_field_name("value"), replace(at, status="")
        for child in nodes:
            self._visit(child, at)
        values, name = self._words(nodes), source(variable) if variable else ""
        if body and values and all(word.known is None for word in values):
            for word in values:
                self.variables[name] = word.text
                self._visit(body, at)
        elif body:
            self.variables.pop(name, None)
            self._visit(body, replace(at, reach=Reach.PERHAPS))

    def _command(
        self, node: "Node", at: SimpleCommand, stdin: Word | None, more: Sequence["Node"] = ()
    ) -> None:
        nodes = [
            *node.children_by_field_name("name"),
            *node.children_by_field_name("argument"),
            *more,
        ]
        words = self._words(nodes)
        for child in node.named_children:
            if child.type == "herestring_redirect":
                stdin = next(iter(self._words(child.named_children)), None)
            # An assignment in front of a command holds for that command alone.
            visit = self._sequence if child.type == "variable_assignment" else self._visit
            visit(child, replace(at, status=""))
        self._add(words, at, stdin)

    def _add(self, words: Sequence[Word], at: SimpleCommand, stdin: Word | None) -> None:
        if not words:
            return
        if len(self.found) > _MOST_COMMANDS:
            raise _TooLongError
        self.found.append(command := replace(at, words=tuple(words), folder=self.folder))
        if command.program in ("cd", "pushd") and len(words) > 1:
            self.folder = posixpath.normpath(posixpath.join(self.folder, words[-1].text))
        script = (
            (stdin or UNKNOWN) if wrappers.reads_its_script(words) else wrappers.script_in(words)
        )
        if script == UNKNOWN:
            self.found.append(SimpleCommand((UNKNOWN,), Reach.PERHAPS))
        elif script:
            self.script(script.text, at)
            self.folder = command.folder
        else:
            inner_at = replace(at, status="") if command.program in ("xargs", "find") else at
            for inner in wrappers.wrapped(words):
                self._add(inner, inner_at, stdin)

    def _words(self, nodes: Sequence["Node"]) -> list[Word]:
        return [word for node in nodes for word in words_of(node, self.variables)]


def _following(before: Sequence[SimpleCommand], at: SimpleCommand) -> SimpleCommand:
    """The place of a command that runs only if those before it succeeded."""
    if all(each.program in _ROUTINE for each in before):
        return replace(at, after=(*at.after, *(each.program for each in before)))
    return replace(at, reach=max(at.reach, Reach.IF_ALL_IS_WELL if at.status else Reach.PERHAPS))


def _printed_by(command: SimpleCommand) -> Word | None:
    if command.program not in ("echo", "printf"):
        return None
    texts = (
        word.text for word in command.words[1:] if word.text not in ("-e", "-n", "%s", "%s\\n")
    )
    return Word(" ".join(texts).replace("\\n", "\n"))
