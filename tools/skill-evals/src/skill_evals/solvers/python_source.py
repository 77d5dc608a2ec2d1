"""Finds the slips with which a Python script exits with 0, whatever its checks would say."""

import ast
import re
import warnings

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_EXITS = ("sys.exit", "exit", "SystemExit")
_RETURNS_A_STATUS = re.compile(r"^ +return (?:\d if .*|[1-9]|False|.* (?:in|==) .*)$", re.MULTILINE)


def why_it_cannot_fail(source: str) -> str | None:
    """The source is parsed, and not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        if name := _whose_status_is_dropped(tree):
            return f"drops the status that {name}() returns. Pass it to sys.exit"
        called = _called_for_the_status(tree)
        if name := _whose_truth_is_the_status(tree, called):
            return f"exits with what {name}() returns, and False is the status 0. Return 0 or 1"
        if "os.system" in called:
            return "exits with what os.system gives, and 256 is the status 0. Use subprocess.call"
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


def _whose_status_is_dropped(tree: ast.Module) -> str | None:
    """The function that the script ends by calling, if it returns a failure to nobody."""
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.If):
        last = last.body[-1]
    called = ast.unparse(last).partition("(")[0] if isinstance(last, ast.Expr) else None
    for node in tree.body:
        # A decorator, such as click's, may use what it returns.
        if isinstance(node, ast.FunctionDef) and node.name == called and not node.decorator_list:
            return node.name if _RETURNS_A_STATUS.search(ast.unparse(node)) else None
    return None


def _called_for_the_status(tree: ast.Module) -> set[str]:
    """`main` for `sys.exit(main())`."""
    called = set()
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=func, args=[ast.Call(func=inner)]) if ast.unparse(func) in _EXITS:
                called.add(ast.unparse(inner))
    return called


def _whose_truth_is_the_status(tree: ast.Module, called: set[str]) -> str | None:
    """A function that ends in `return True` means that all is well."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.Constant(value=True))]):
                if name in called:
                    return name
    return None


def _ends_in_a_bare_condition(tree: ast.Module) -> bool:
    match tree.body[-1:]:
        case [ast.Expr(value=ast.Compare() | ast.UnaryOp(op=ast.Not()))]:
            return True
    return False


def _only_defines_functions(tree: ast.Module) -> bool:
    is_defined = any(isinstance(node, _FUNCTIONS) for node in tree.body)
    return is_defined and all(map(_does_nothing, tree.body))


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=test, body=body, orelse=[]) if "__name__" in ast.unparse(test):
            return "'__main__'" not in ast.unparse(test) or all(map(_does_nothing, body))
        case ast.Expr(value=ast.Constant() | ast.Name()) | ast.Assign(value=ast.Constant()):
            return True
    return isinstance(statement, (*_FUNCTIONS, ast.Import, ast.ImportFrom))


def _has_tests_that_nothing_calls(tree: ast.Module) -> bool:
    """Empties the tests, since what a test calls, such as the `main` under test, starts no test."""
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    tests = [each for each in functions if each.name.startswith("test")]
    for test in tests:
        test.body = [ast.Pass()]
    is_called = re.search(r"__main__|\bmain\(|(?<!def )\btest\w*\(", ast.unparse(tree))
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return bool(tests) and not is_called and named.isdisjoint(test.name for test in tests)
