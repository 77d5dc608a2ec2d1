"""Safe YAML that knows its lines, and refuses repeated keys, great depth and alias bombs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from skill_evals.core.errors import InputError, Problem
from skill_evals.core.files import read_text
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import KeyPath, dotted
from skill_evals.core.limits import MAX_DEPTH, MAX_YAML_VALUES

_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"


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

    def problem(self, at: KeyPath, message: str) -> Problem:
        return Problem(self.path, f"{dotted(at)}: {message}" if at else message, self.line(at))


def read_yaml(path: Path) -> YamlFile:
    return parse_yaml(path, read_text(path))


def parse_yaml(path: Path, text: str, first_line: int = 1) -> YamlFile:
    try:
        loader = yaml.SafeLoader(text)
        if (root := loader.get_single_node()) is None:
            return YamlFile(path, None, None, first_line)
        _expanded_size(root, 1, {})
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


def _expanded_size(node: yaml.Node, depth: int, known: dict[int, int]) -> int:
    """How many values the node stands for once its aliases are followed."""
    if depth > MAX_DEPTH:
        raise _refusal(_TOO_DEEP, node)
    if id(node) not in known:
        if isinstance(node, yaml.MappingNode):
            _refuse_odd_keys(node)
        size = 1 + sum(_expanded_size(each, depth + 1, known) for each in _children(node).values())
        if size > MAX_YAML_VALUES:
            raise _refusal(f"it expands past the limit of {MAX_YAML_VALUES:,} values", node)
        known[id(node)] = size
    return known[id(node)]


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
