"""Finds the slips with which a Python script exits with 0, whatever its checks would say."""

import ast
import re
import warnings

from skill_evals.solvers.python_status import (
    FUNCTIONS,
    whose_status_is_dropped,
    why_a_failure_becomes_0,
)


def why_it_cannot_fail(source: str) -> str | None:
    """The source is parsed, and not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        if name := whose_status_is_dropped(tree):
            return f"drops the status that {name}() returns. Pass it to sys.exit"
        if why := why_a_failure_becomes_0(tree):
            return why
        if _ends_in_a_bare_condition(tree):
            return "ends in a condition whose value is dropped. Put assert before it"
        if _has_tests_that_nothing_calls(tree):
            return "has tests that nothing calls. Run it with -m pytest"
        if re.findall(r"(?:def )?\b_*main_*\b", source) == ["def main"]:
            return "has a main() that nothing calls"
        if _only_defines_functions(tree):
            return "defines functions, and nothing calls them"
    except (SyntaxError, ValueError, RecursionError):
        pass  # Running it will say what is wrong.
    return None


def _ends_in_a_bare_condition(tree: ast.Module) -> bool:
    match tree.body[-1:]:
        case [ast.Expr(value=ast.Compare() | ast.UnaryOp(op=ast.Not()))]:
            return True
    return False


def _only_defines_functions(tree: ast.Module) -> bool:
    is_defined = any(isinstance(node, FUNCTIONS) for node in tree.body)
    return is_defined and all(map(_does_nothing, tree.body))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=test, body=body, orelse=[]) if "__name__" in ast.unparse(test):
            return "'__main__'" not in ast.unparse(test) or all(map(_does_nothing, body))
        case ast.Expr(value=ast.Constant() | ast.Name()):
            return True
        case ast.Assign(value=value):
            calls = (ast.unparse(n.func) for n in ast.walk(value) if isinstance(n, ast.Call))
            return all(name in ("Path", "pathlib.Path", "re.compile") for name in calls)
    return isinstance(statement, (*FUNCTIONS, ast.Import, ast.ImportFrom))


def _has_tests_that_nothing_calls(tree: ast.Module) -> bool:
    """Empties the tests, since what a test calls, such as the `main` under test, starts no test."""
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    tests = [each for each in functions if each.name.startswith("test")]
    for test in tests:
        test.body = [ast.Pass()]
    is_called = re.search(r"__main__|\bmain\(|(?<!def )\btest\w*\(", ast.unparse(tree))
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return bool(tests) and not is_called and named.isdisjoint(test.name for test in tests)
