"""Safe YAML that knows its lines, and refuses repeated keys, great depth and alias bombs."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import KeyPath, dotted, objects
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL, MAX_DEPTH, MAX_YAML_VALUES

_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_TOO_MANY = f"it expands past the limit of {MAX_YAML_VALUES:,} values"
_COMMENT = re.compile(r"[ \t]+(#[^\r\n\0]*)")
_A_KEY_WITH_NO_VALUE = re.compile(r"\s*,\s*((?:[^\s:,{}#]|:(?=\w))(?:[^:,{}]|:(?=\w))*)[,}]")
_LONGEST_NUMBER = 3000  # Python cannot print one of over 4,300 digits, and hex is shorter.


@dataclass(frozen=True)
class YamlFile:
    """A decoded YAML file. It keeps its nodes, so that an error can give a value's line."""

    path: Path
    value: Any
    root: yaml.Node | None
    first_line: int = 1

    def node(self, at: KeyPath) -> yaml.Node | None:
        """The node at a path or, failing that, the last one on the way there."""
        node = self.root
        for step in at:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[step]
                continue
            if (child := _children(node).get(str(step))) is None:
                break
            node = child
        return node

    def line(self, at: KeyPath) -> int:
        node = self.node(at)
        return self.first_line + (node.start_mark.line if node else 0)

    def refuse_a_cut(self, at: KeyPath, value: Any) -> None:
        """YAML reads `fixes #42` as `fixes`, and `## Summary` as nothing."""
        if why := self._why_it_is_misread(at):
            raise InputError([self.problem(at, why)])
        comment = self._comment_after(at)
        if comment[1:2].strip() or (comment and value is None):
            fix = "Put the value in quotes, or the comment on a line of its own."
            raise InputError([self.problem(at, f"{show(comment, 60)} is a comment. {fix}")])

    def refuse_cut_texts(self, but_for: Collection[str]) -> None:
        """Every text in the file, but for the values of some keys."""
        for at, part in objects(self.value):
            for key, value in part.items():
                if key not in but_for:
                    self._refuse_cut_items((*at, key), value)

    def _refuse_cut_items(self, at: KeyPath, value: Any) -> None:
        if isinstance(value, str):
            self.refuse_a_cut(at, value)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                self._refuse_cut_items((*at, index), item)

    def _why_it_is_misread(self, at: KeyPath) -> str | None:
        """In `{value: a, b}` the text is only `a`. An item that is too far in joins the last."""
        node, parent = self.node(at), self.node(at[:-1])
        if not isinstance(node, yaml.ScalarNode) or node.style or not node.end_mark.buffer:
            return None
        text, start, end = node.end_mark.buffer, node.start_mark.index, node.end_mark.index
        is_in_braces = isinstance(parent, yaml.MappingNode) and parent.flow_style
        if is_in_braces and (rest := _A_KEY_WITH_NO_VALUE.match(text, end)):
            return f"a comma ends it, before {show(rest[1].strip(), 60)}. Put the value in quotes."
        if isinstance(parent, yaml.SequenceNode) and re.search(r"\n\s*- ", text[start:end]):
            return "takes in the item below it, which is indented too far. Line the items up."
        return None

    def _comment_after(self, at: KeyPath) -> str:
        """The comment that ends a value with no quotes. It may be meant as a part of the value."""
        node = self.node(at)
        if not isinstance(node, yaml.ScalarNode) or node.style or not node.end_mark.buffer:
            return ""
        comment = _COMMENT.match(node.end_mark.buffer, node.end_mark.index)
        return comment[1] if comment else ""

    def problem(self, at: KeyPath, message: str) -> Problem:
        return Problem(self.path, f"{dotted(at)}: {message}" if at else message, self.line(at))


def read_yaml(path: Path) -> YamlFile:
    return parse_yaml(path, read_text(path))


def parse_yaml(path: Path, text: str, first_line: int = 1) -> YamlFile:
    try:
        if len(text) > MAX_YAML_VALUES:
            _refuse_too_many_values(text)
        loader = yaml.SafeLoader(text)
        if (root := loader.get_single_node()) is None:
            return YamlFile(path, None, None, first_line)
        _expanded(root, 1, {})
        return YamlFile(path, loader.construct_document(root), root, first_line)
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line if error.problem_mark else 0, error.problem
    except yaml.reader.ReaderError as error:
        line, cause = text.count("\n", 0, error.position), "it has a control character"
    except RecursionError:
        line, cause = 0, _TOO_DEEP
    except (ValueError, TypeError, LookupError, AttributeError):  # From `2026-13-01` or `!!int x`.
        line, cause = 0, "a date, a number or a tagged value is malformed; quote it"
    raise InputError.at(path, f"not valid YAML: {cause}.", first_line + line)


def _children(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): value for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return {str(index): item for index, item in enumerate(node.value)}
    return {}


class _Size(NamedTuple):
    values: int
    characters: int
    levels: int


def _expanded(node: yaml.Node, depth: int, known: dict[int, _Size]) -> _Size:
    """What the node stands for once its aliases are followed."""
    if depth > MAX_DEPTH:
        raise _refusal(_TOO_DEEP, node)
    if id(node) not in known:
        own = _own_characters(node)
        parts = [_expanded(each, depth + 1, known) for each in _children(node).values()]
        known[id(node)] = _Size(
            1 + sum(part.values for part in parts),
            own + sum(part.characters for part in parts),
            1 + max((part.levels for part in parts), default=0),
        )
    size = known[id(node)]
    if size.values > MAX_YAML_VALUES:
        raise _refusal(_TOO_MANY, node)
    if size.characters > MAX_BYTES:
        raise _refusal(f"it expands past the limit of {MAX_BYTES_LABEL}; use fewer aliases", node)
    if depth + size.levels - 1 > MAX_DEPTH:
        raise _refusal(_TOO_DEEP, node)
    return size


def _own_characters(node: yaml.Node) -> int:
    """Those of a scalar, or of a mapping's keys. It refuses odd keys and numbers on the way."""
    if isinstance(node, yaml.MappingNode):
        _refuse_odd_keys(node)
        return sum(_own_characters(key) for key, _ in node.value)
    if not isinstance(node, yaml.ScalarNode):
        return 0
    if node.tag.endswith(":int") and len(node.value) > _LONGEST_NUMBER:
        raise _refusal("a number is too long; quote it", node)
    return len(node.value)


def _refuse_too_many_values(text: str) -> None:
    """Counts them in C where it can. To build millions of nodes takes minutes, and gigabytes."""
    values, in_a_mapping = 0.0, [False]
    for event in _events(text):
        if isinstance(event, yaml.NodeEvent):
            values += 0.5 if in_a_mapping[-1] else 1  # There, every other one is a key.
        if isinstance(event, yaml.CollectionStartEvent):
            in_a_mapping.append(isinstance(event, yaml.MappingStartEvent))
        elif isinstance(event, yaml.CollectionEndEvent):
            in_a_mapping.pop()
        if values > MAX_YAML_VALUES:
            raise yaml.MarkedYAMLError(problem=_TOO_MANY, problem_mark=event.start_mark)
        if len(in_a_mapping) > MAX_DEPTH + 1:
            raise yaml.MarkedYAMLError(problem=_TOO_DEEP, problem_mark=event.start_mark)


def _events(text: str) -> Iterator[Any]:
    with suppress(yaml.YAMLError, ValueError):  # The real reading then says what is wrong.
        yield from yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _refuse_odd_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal("a key is not plain text; quote a value that starts with {", key)
        if key.value in seen:
            raise _refusal(f"the key {show(key.value)} is given twice; keep one", key)
        seen.add(key.value)


def _refusal(cause: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=node.start_mark)
