"""Finds the slips with which a Python script exits with 0, whatever its checks would say."""

import ast
import re
import warnings
from collections.abc import Iterator

from skill_evals.core.formatting import shorten

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_EXITS = ("sys.exit", "exit", "SystemExit")
_MEANS_SUCCESS = re.compile(r"(?:(?:all|is)_)?(?:ok|good|valid|correct|passed|success)")
_MEANS_FAILURE = re.compile(r"bad|errors?|failed|failures|faults|issues|missing|problems")
_FAILS_BY_ITSELF = re.compile(r"\b(?:exit\(|assert |raise |check=True)")
_RETURNS_A_FAILURE = re.compile(r"^ +return (?:\d if .*|[1-9]|False)$", re.MULTILINE)
_RETURNS_A_STATUS = re.compile(
    r"^ +return (?:\d if .*|[1-9]|False|\(False, .*|.* (?:in|==) .*|not \w+|all\(.*|.*\.returncode"
    r"|rc|exit_code|ok|all_ok|passed|success)$",
    re.MULTILINE,
)


def why_it_cannot_fail(source: str) -> str | None:
    """The source is parsed, and not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        if name := _whose_status_is_dropped(tree):
            return f"drops the status that {name}() returns. Pass it to sys.exit"
        if why := _why_a_failure_becomes_0(tree):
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


def _whose_status_is_dropped(tree: ast.Module) -> str | None:
    """The function that the script ends by calling, if it returns a failure to nobody."""
    last = _last_but_for_prints(tree.body)
    if isinstance(last, ast.If):
        last = _last_but_for_prints(last.body)
    call = ast.unparse(last).removeprefix("asyncio.run(") if isinstance(last, ast.Expr) else ""
    called = call.partition("(")[0]
    for node in tree.body:
        # A decorator, such as click's, may use what it returns.
        if isinstance(node, _FUNCTIONS) and node.name == called and not node.decorator_list:
            source = ast.unparse(node)
            sign = _RETURNS_A_FAILURE if _FAILS_BY_ITSELF.search(source) else _RETURNS_A_STATUS
            return node.name if sign.search(source) else None
    return None


def _last_but_for_prints(body: list[ast.stmt]) -> ast.stmt | None:
    return next((s for s in reversed(body) if not ast.unparse(s).startswith("print(")), None)


def _why_a_failure_becomes_0(tree: ast.Module) -> str | None:
    for status in _statuses(tree):
        text = ast.unparse(status)
        if _origin(status, tree).startswith("os.system("):
            return "exits with what os.system gives, and 256 is the status 0. Use subprocess.call"
        if any(_is_false_on_failure(each, tree) for each in (status, _value_of(status, tree))):
            return f"exits with {shorten(text, 60)}, and False is the status 0. Exit with 0 or 1"
    return None


def _statuses(tree: ast.Module) -> Iterator[ast.expr]:
    """What it exits with, such as `main()` for `sys.exit(main())`."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=func, args=[status]) if ast.unparse(func) in _EXITS:
                yield status


def _origin(status: ast.expr, tree: ast.Module) -> str:
    """For a variable that is set once, or a function that ends in a call: that call."""
    match _value_of(status, tree):
        case ast.Call(func=ast.Name(id=name)) if function := _function(name, tree):
            last = function.body[-1]
            is_a_call = isinstance(last, ast.Return) and isinstance(last.value, ast.Call)
            return ast.unparse(last).removeprefix("return ") if is_a_call else ""
        case ast.Call() as call:
            return ast.unparse(call)
    return ""


def _value_of(status: ast.expr, tree: ast.Module) -> ast.expr:
    """The call that a variable is set to, if nothing else sets it."""
    if not isinstance(status, ast.Name):
        return status
    names = (n for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id == status.id)
    if sum(isinstance(each.ctx, ast.Store) for each in names) != 1:
        return status
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=status.id)], value=ast.Call() as call):
                return call
    return status


def _function(name: str, tree: ast.Module) -> ast.FunctionDef | None:
    return next((n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name), None)


def _is_false_on_failure(status: ast.expr, tree: ast.Module) -> bool:
    """`not ok` and `bool(errors)` are right. Of `"x" in text`, only its author knows."""
    match status:
        case ast.Constant(value=False) | ast.Call(func=ast.Name(id="all")):
            return True
        case ast.Name(id=name):
            return bool(_MEANS_SUCCESS.fullmatch(name)) and not _is_given_a_number(name, tree)
        case ast.Call(func=ast.Name(id=name)):
            function = _function(name, tree)
            return function is not None and _returns_false_on_failure(function, tree)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name(id=name)):
            return _MEANS_FAILURE.fullmatch(name) is not None
    return False


def _returns_false_on_failure(function: ast.FunctionDef, tree: ast.Module) -> bool:
    """One that ends in `return True` means by it that all is well."""
    returned = [n.value for n in ast.walk(function) if isinstance(n, ast.Return) and n.value]
    if {ast.unparse(each) for each in returned} == {"False"}:
        return True
    match function.body[-1]:
        case ast.Return(value=ast.Constant(value=constant)):
            return constant is True
        case ast.Return(value=ast.Compare()):
            return "False" in map(ast.unparse, returned)
        case ast.Return(value=ast.Name() | ast.UnaryOp() | ast.Call(func=ast.Name("all")) as value):
            return _is_false_on_failure(value, tree)
    return False


def _is_given_a_number(name: str, tree: ast.Module) -> bool:
    return re.search(rf"\b{name} = \d", ast.unparse(tree)) is not None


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
        case ast.Expr(value=ast.Constant() | ast.Name()):
            return True
        case ast.Assign(value=value):
            calls = (ast.unparse(n.func) for n in ast.walk(value) if isinstance(n, ast.Call))
            return all(name in ("Path", "pathlib.Path", "re.compile") for name in calls)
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
