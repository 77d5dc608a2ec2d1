"""Finds the slips with which a Python script exits with 0, whatever its checks would say."""

import ast
import re
import warnings


def why_it_cannot_fail(source: str) -> str | None:
    """The source is parsed, and not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        if re.findall(r"(?:def )?\b_*main_*\b", source) == ["def main"]:
            return "has a main() that nothing calls"
        if _drops_the_status_of_main(tree):
            return "drops the status that main() returns. Write sys.exit(main())"
        if _has_tests_that_nothing_calls(tree):
            return "has tests that nothing calls. Run it with -m pytest"
    except (SyntaxError, ValueError, RecursionError):
        pass  # Running it will say what is wrong.
    return None


def _drops_the_status_of_main(tree: ast.Module) -> bool:
    statements = (ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Expr))
    mains = (n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == "main")
    # A decorator, such as click's, may use what it returns.
    bodies = (ast.unparse(main) for main in mains if not main.decorator_list)
    has_a_status = any(re.search(r"^ +return (?:\d if .*|[1-9]|False)$", b, re.M) for b in bodies)
    return has_a_status and any(each.startswith("main(") for each in statements)


def _has_tests_that_nothing_calls(tree: ast.Module) -> bool:
    """Empties the tests, since what a test calls, such as the `main` under test, starts no test."""
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    tests = [each for each in functions if each.name.startswith("test")]
    for test in tests:
        test.body = [ast.Pass()]
    is_called = re.search(r"__main__|\bmain\(|(?<!def )\btest\w*\(", ast.unparse(tree))
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return bool(tests) and not is_called and named.isdisjoint(test.name for test in tests)
