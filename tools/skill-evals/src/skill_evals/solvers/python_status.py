"""Finds where a Python script loses a failure on the way to its exit status."""

import ast
import re
from collections.abc import Iterator

from skill_evals.core.formatting import shorten

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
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


def whose_status_is_dropped(tree: ast.Module) -> str | None:
    """The function that the script ends by calling, if it returns a failure to nobody."""
    last = _last_but_for_prints(tree.body)
    if isinstance(last, ast.If):
        last = _last_but_for_prints(last.body)
    call = ast.unparse(last).removeprefix("asyncio.run(") if isinstance(last, ast.Expr) else ""
    called = call.partition("(")[0]
    for node in tree.body:
        # A decorator, such as click's, may use what it returns.
        if isinstance(node, FUNCTIONS) and node.name == called and not node.decorator_list:
            source = ast.unparse(node)
            sign = _RETURNS_A_FAILURE if _FAILS_BY_ITSELF.search(source) else _RETURNS_A_STATUS
            return node.name if sign.search(source) else None
    return None


def _last_but_for_prints(body: list[ast.stmt]) -> ast.stmt | None:
    return next((s for s in reversed(body) if not ast.unparse(s).startswith("print(")), None)


def why_a_failure_becomes_0(tree: ast.Module) -> str | None:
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
