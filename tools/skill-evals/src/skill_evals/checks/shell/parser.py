"""Splits a shell script into its simple commands, with tree-sitter's grammar of bash."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from skill_evals.checks.shell import flow, wrappers
from skill_evals.checks.shell.script import Reach, Script, SimpleCommand
from skill_evals.checks.shell.words import UNKNOWN, Word, source, words_of

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_MOST_COMMANDS = 2000
_MOST_FALSE_ENDS = 20
_CONDITIONAL = (
    "if_statement",
    "while_statement",
    "case_statement",
    "function_definition",
    "c_style_for_statement",
    "expansion",
)
_LOOPS = ("while_statement", "c_style_for_statement", "function_definition")
_MISREAD = (*wrappers.KEYWORDS, "}", "fi", "done", "esac")


@lru_cache(maxsize=1024)
def parse(text: str, folder: str = ".") -> Script:
    walker = _Walker(text, folder)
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

    text: str
    folder: str
    found: list[SimpleCommand] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    may_stop_at_errors: bool = False

    def script(self, text: str, at: SimpleCommand) -> None:
        root, has_a_false_end = _tree_of(text.encode(errors="replace"))
        start = len(self.found)
        self._sequence(root, at)
        own = self.found[start:]
        # The grammar takes the brace in `! { a; }` for a program, and so loses the structure.
        is_misread = root.has_error or any(each.words[0].text in _MISREAD for each in own)
        if is_misread or has_a_false_end:
            self.found[start:] = [replace(each, reach=Reach.PERHAPS, status="") for each in own]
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
                folder, variables = self.folder, dict(self.variables)
                self._sequence(node, at)
                self.folder, self.variables = folder, variables
            case "declaration_command" | "unset_command":
                self._sequence(node, replace(at, status=""))
                words = (Word(source(child)) for child in node.children)
                self._add(list(words), at, None)
            case _:
                self._other(node, at)

    def _other(self, node: "Node", at: SimpleCommand) -> None:
        if node.type not in _CONDITIONAL:
            self._sequence(node, replace(at, status="") if node.type == "negated_command" else at)
            return
        at = replace(at, repeats=at.repeats or node.type in _LOOPS)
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
                # `set -e` lets a list go on, and is off in whatever stands before an `&&`.
                ends_all = stops_at_errors and at.status == "last" and flow.is_plain(child)
                status = "chained" if ends_all else ""
            own = (
                replace(at, status="", is_a_job=True)
                if in_the_background
                else replace(at, status=status)
            )
            self._visit(child, own)
            if in_the_background and not re.search(r"\bwait\b", self.text):
                self.found[start:] = flow.as_if_cut_short(self.found[start:])
            at = self._next(child, start, at)
            for each in self.found[start:]:
                if each.program == "set" and " +" in each.text:
                    stops_at_errors = False
                elif each.words[0].text == "set" and source(child).startswith("set "):
                    stops_at_errors |= child.type == "command" and flow.stops_at_errors(each)

    def _next(self, node: "Node", start: int, at: SimpleCommand) -> SimpleCommand:
        """The place on the line after `node`, whose commands are those found from `start` on."""
        seen = self.found[start:]
        if self.may_stop_at_errors or any(map(flow.leaves, seen)):
            return flow.following(node, seen, at)
        return at

    def _list(self, node: "Node", at: SimpleCommand) -> None:
        left, right = node.named_children[0], node.named_children[-1]
        start, needs_success = len(self.found), any(child.type == "&&" for child in node.children)
        variables = dict(self.variables)
        first = replace(at, status="chained" if needs_success and at.status else "")
        if node.parent and node.parent.type in ("redirected_statement", "pipeline"):
            # The grammar gives to the whole list what belongs to its last command.
            first = replace(first, output_is_diverted=False)
        self._visit(left, first)
        if needs_success:
            last = flow.following(left, self.found[start:], at)
            is_piped = node.parent and _is_a_piped_list(node.parent)
            self._visit(right, replace(last, status="") if is_piped else last)
        else:
            self._visit(right, replace(at, reach=Reach.PERHAPS, status=""))
        if not (node.next_sibling and node.next_sibling.type == "&&"):
            self.variables = variables  # What follows runs even if an assignment was not reached.

    def _pipeline(self, node: "Node", at: SimpleCommand) -> None:
        stdin, variables = None, self.variables
        if source(node).startswith("!"):
            at = replace(at, status="")
        elif at.status and "pipefail" in self.text:
            at = replace(at, status="chained")
        for child in node.named_children:
            is_last, self.variables = child.end_byte == node.end_byte, dict(variables)
            own = at if is_last else _piped_to(child.next_named_sibling, at)
            # With two filters, the grammar also puts a later `||` inside the pipeline.
            if _is_a_piped_list(child) and not _has_an_or(node):
                own = replace(own, status=at.status)
            self._visit(child, own, stdin)
            stdin = _printed_by(self.found[-1]) if self.found and child.type == "command" else None
            file = _file_printed_by(self.found[-1]) if self.found else None
            at = replace(at, piped_file=file if child.type == "command" else None)
            if _is_a_piped_list(child) and self.found:
                at = replace(at, reach=self.found[-1].reach, after=self.found[-1].after)
        self.variables = variables

    def _redirected(self, node: "Node", at: SimpleCommand, stdin: Word | None) -> None:
        body, more, inner = node.child_by_field_name("body"), [], at
        others = [child for child in node.named_children if child != body]
        for redirect in others:
            parts = {child.type: child for child in redirect.named_children}
            if "heredoc_body" in parts:
                stdin = Word(source(parts["heredoc_body"]))
            if "pipeline" in parts or redirect.child_by_field_name("right"):
                inner = replace(inner, status="")
            targets = redirect.children_by_field_name("destination")
            for word in self._words(targets[:1]):
                inner = _with_a_redirect(inner, source(redirect), word.text)
            # The grammar gives the arguments that follow a redirection to the redirection.
            more += [*targets[1:], *redirect.children_by_field_name("argument")]
        start = len(self.found)
        if body and body.type == "command":
            self._command(body, inner, stdin, more)
        elif body:
            self._visit(body, inner)
            self._add_to_the_last(more)
        if_well = flow.following(body or node, self.found[start:], at)
        for redirect in others:
            self._after_a_redirect(redirect, at, if_well, stdin)

    def _after_a_redirect(
        self, redirect: "Node", at: SimpleCommand, if_well: SimpleCommand, stdin: Word | None
    ) -> None:
        """What follows a here-document's marker on its line is inside the redirection too."""
        expands = False
        for child in redirect.named_children:
            if child.type == "pipeline":
                self._visit(child.named_children[0], at, stdin)
            elif child == redirect.child_by_field_name("right"):
                needs_success = any(each.type == "&&" for each in redirect.children)
                self._visit(child, if_well if needs_success else replace(at, reach=Reach.PERHAPS))
            else:
                self._visit(child, replace(at, status=""))
            if child.type == "heredoc_start":
                expands = not set(source(child)) & set("'\"\\")
            elif child.type == "heredoc_body" and expands:  # The grammar misses these there.
                for text in re.sub(r"\\.", "", source(child)).split("`")[1::2]:
                    self.script(text, replace(at, status=""))

    def _add_to_the_last(self, nodes: Sequence["Node"]) -> None:
        if nodes and self.found:
            last = self.found[-1]
            self.found[-1] = replace(last, words=(*last.words, *self._words(nodes)))

    def _assignment(self, node: "Node", at: SimpleCommand) -> None:
        self._sequence(node, replace(at, status=""))
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        words = words_of(value, self.variables) if value else []
        is_known = all(word.known is None for word in words) and "+=" not in source(node)
        if name and is_known and at.reach is not Reach.PERHAPS and self._is_set_once(source(name)):
            self.variables[source(name)] = " ".join(word.text for word in words)
        elif name:
            self.variables.pop(source(name), None)

    def _is_set_once(self, name: str) -> bool:
        """Where its name stands again without a `$`, as after `read`, its value may change."""
        return len(re.findall(rf"(?<![\w${{/.-]){re.escape(name)}(?![\w/.-])", self.text)) == 1

    def _loop(self, node: "Node", at: SimpleCommand) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        nodes, at = node.children_by_field_name("value"), replace(at, status="")
        for child in nodes:
            self._visit(child, at)
        values, name = self._words(nodes), source(variable) if variable else ""
        if body and values and all(word.known is None for word in values):
            for word in values:
                self.variables[name] = word.text
                start = len(self.found)
                self._visit(body, replace(at, repeats=at.repeats or word.has_a_wildcard))
                at = self._next(body, start, at)
        elif body:
            self.variables.pop(name, None)
            self._visit(body, replace(at, reach=Reach.PERHAPS, repeats=True))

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
        given = stdin.text if stdin else ""
        command = replace(at, words=tuple(words), folder=self.folder, stdin=given)
        self.found.append(command)
        if command.program in ("cd", "pushd") and len(words) > 1:
            self.folder = posixpath.normpath(posixpath.join(self.folder, words[-1].text))
        if command.program in ("set", *wrappers.SHELLS) and flow.stops_at_errors(command):
            self.may_stop_at_errors = True
        inside = len(self.found)
        self._look_through(command, replace(at, after=(*at.after, command.program)), stdin)
        if command.program == "timeout" and command.status != "last":  # Else its status tells.
            self.found[inside:] = flow.as_if_cut_short(self.found[inside:])
        self.found[inside - 1] = replace(command, starts=len(self.found) - inside)

    def _look_through(self, command: SimpleCommand, at: SimpleCommand, stdin: Word | None) -> None:
        """Adds what a shell or a wrapper starts."""
        words = command.words
        script = (
            (stdin or UNKNOWN) if wrappers.reads_its_script(words) else wrappers.script_in(words)
        )
        if wrappers.may_start_nothing(words):
            at = replace(at, reach=Reach.PERHAPS)
        if script == UNKNOWN:
            self.found.append(SimpleCommand((UNKNOWN,), Reach.PERHAPS))
        elif script:
            variables = self.variables
            if command.program != "eval":  # Another shell gets only those that are exported.
                self.variables = {}
            self.script(script.text, at)
            self.folder, self.variables = command.folder, variables
        else:
            if command.program in ("xargs", "find", "watch"):
                at = replace(at, status="", repeats=True)
            for inner in wrappers.wrapped(words):
                self._add(inner, at, stdin)

    def _words(self, nodes: Sequence["Node"]) -> list[Word]:
        return [word for node in nodes for word in words_of(node, self.variables)]


def _with_a_redirect(at: SimpleCommand, redirect: str, target: str) -> SimpleCommand:
    if redirect.startswith("<"):
        at = replace(at, stdin_file=target)
    if redirect.startswith(("2>", "&>")):
        at = replace(at, errors_are_diverted=True)
    if target.isdigit():  # As in `2>&1`.
        return at
    if redirect.startswith((">", "&>")):
        at = replace(at, stdout_file=target)
    if not redirect.startswith("<"):
        at = replace(at, output_is_diverted=True, lines_let_through=0)
    return replace(at, after=(*at.after, target))


def _is_a_piped_list(node: "Node") -> bool:
    """The grammar reads `a && b 2>&1 | c` as if `a` were part of the pipeline."""
    body = node.child_by_field_name("body")
    is_piped = node.parent and node.parent.type == "pipeline" and node.next_named_sibling
    return bool(is_piped and body and body.type == "list")


def _tree_of(script: bytes) -> tuple["Node", bool]:
    """Also whether a here-document is left open. False ends before a true one are masked."""
    for _ in range(_MOST_FALSE_ENDS):
        root = _parser().parse(script).root_node
        if b"<<" not in script or not (end := _false_end(root, script)):
            return root, False
        if b"\n%b\n" % (end.text or b"") not in script[end.end_byte :] + b"\n":
            break
        script = script[: end.start_byte] + b"_" + script[end.start_byte :]
    return root, True


def _false_end(node: "Node", script: bytes) -> "Node | None":
    """The grammar takes `EOF && ls` or an indented `EOF` for the end, and a shell reads on."""
    if node.type != "heredoc_end":
        return next(filter(None, (_false_end(child, script) for child in node.children)), None)
    before = script[script.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    if node.parent and any(each.type == "<<-" for each in node.parent.children):
        before = before.lstrip(b"\t")
    is_alone = not before and script[node.end_byte : node.end_byte + 1] in b"\r\n)"
    return None if is_alone else node


def _has_an_or(node: "Node") -> bool:
    return node.type == "||" or any(map(_has_an_or, node.children))


def _piped_to(reader: "Node | None", at: SimpleCommand) -> SimpleCommand:
    at = replace(at, status="")
    only_reader = source(reader) if reader and not reader.next_named_sibling else ""
    if at.output_is_diverted or only_reader == "cat" or only_reader.startswith("tee "):
        return at
    limit = re.fullmatch(r"(?:head|tail) -(?:n ?)?(\d{1,9})", only_reader)
    return replace(at, output_is_diverted=True, lines_let_through=int(limit[1]) if limit else 0)


def _printed_by(command: SimpleCommand) -> Word | None:
    return None if command.printed is None else Word(command.printed)


def _file_printed_by(command: SimpleCommand) -> str | None:
    return command.words[-1].text if command.program == "cat" and command.words[1:] else None
