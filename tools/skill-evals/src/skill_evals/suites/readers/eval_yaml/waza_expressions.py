"""Finds what a `code` grader's expression forbids in `output`, where it has a plain form."""

import ast
import re
import warnings
from collections.abc import Iterator

from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.text import Contains, Regex

_IN_JAVASCRIPT = re.compile(r"""!output(\.toLowerCase\(\))?\.includes\((["'])([^"'\\]+)\2\)""")
_FLAGS = {"": "", "re.I": "i", "re.IGNORECASE": "i", "re.M": "m", "re.MULTILINE": "m"}


def forbidden_by(source: str, language: str) -> list[Matcher]:
    """The expression is parsed, and not run."""
    if language == "javascript":
        found = (_IN_JAVASCRIPT.fullmatch(part.strip()) for part in source.split("&&"))
        phrases = () if re.search(r"\|\||\?", source) else filter(None, found)
        return [Contains((each[3],), ignore_case=bool(each[1])) for each in phrases]
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_forbidden(ast.parse(source.strip(), mode="eval").body))
    except (SyntaxError, ValueError, RecursionError, MemoryError, re.error):
        return []  # Running it will say what is wrong.


def _forbidden(node: ast.expr) -> Iterator[Matcher]:
    match node:
        case ast.BoolOp(op=ast.And(), values=parts):
            for part in parts:
                yield from _forbidden(part)
        case ast.Compare(left=ast.Constant(value=str(text)), ops=[ast.NotIn()], comparators=[it]):
            if text and (where := ast.unparse(it)) in ("output", "output.lower()"):
                yield Contains((text,), ignore_case=where != "output")
        case (
            ast.UnaryOp(op=ast.Not(), operand=call)
            | ast.Compare(left=call, ops=[ast.Is()], comparators=[ast.Constant(value=None)])
        ):
            yield from _searched_for(call)


def _searched_for(call: ast.expr) -> Iterator[Matcher]:
    match call:
        case ast.Call(
            func=ast.Attribute(value=ast.Name(id="re"), attr="search" | "findall"),
            args=[ast.Constant(value=str(pattern)), ast.Name(id="output"), *rest],
            keywords=[],
        ):
            if (flags := _FLAGS.get("".join(map(ast.unparse, rest)))) is not None:
                yield Regex(re.compile(pattern).pattern, flags)
