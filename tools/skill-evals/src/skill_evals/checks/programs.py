"""Checks that are code in another tool's suite: expressions, programs and commands.

Each runs as a checker does: in a process of its own, and only with the user's consent.
"""

import ast
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from skill_evals.checks.agent import UnobservedError, calls_of
from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.task_assertions import JudgedAssertion
from skill_evals.checks.views import milliseconds
from skill_evals.core.check import Answer, Check, CheckerProtocol, Outcome, Question, Status
from skill_evals.core.jsontext import dumps
from skill_evals.core.transcript import Transcript

# Each reads an expression and its variables from stdin. An exception fails the check.
_PYTHON = """\
import json, re, sys
source, names = json.loads(sys.stdin.buffer.read())
code = compile(source.strip(), "assertion", "eval")
try:
    holds = eval(code, {"re": re, **names})
except Exception as error:
    sys.exit(f"it raised {error!r}")
sys.exit(0 if holds else "it is false")"""
_JAVASCRIPT = """\
const [source, names] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const test = new Function(...Object.keys(names), `return (${source});`);
let fault;
try { fault = test(...Object.values(names)) ? "" : "it is false"; }
catch (error) { fault = `it threw ${error}`; }
if (fault) { console.error(fault); process.exit(1); }"""
_IN_A_FOLDER = 'cd "./$0" || exit 126; exec "$@"'
_WITH_WAZAS_VARIABLE = 'WAZA_WORKSPACE_DIR="$PWD" exec "$@"'
INTERPRETERS = {
    "python": ("{python}", "-I", "-c", _PYTHON),
    "javascript": ("node", "-e", _JAVASCRIPT),
}


@dataclass(frozen=True)
class Expression(JudgedAssertion):
    """An expression over `output`, `tool_calls`, `errors` and `duration_ms` that must be true.

    `guards` forbid the same phrases as it does, and see more: earlier messages, and near misses.
    """

    guards: tuple[Check, ...] = ()

    @classmethod
    def of(cls, name: str, source: str, language: str, guards: Sequence[Check]) -> "Expression":
        protocol = CheckerProtocol(partial(_variables, source), partial(_fault, 0, {}))
        command = shlex.join(INTERPRETERS[language])
        return cls(
            Question(name, "", source, command=command, protocol=protocol), guards=tuple(guards)
        )

    def apply(self, answer: Answer) -> list[Outcome]:
        try:
            if "tool_calls" in str(self.question.criterion):
                calls_of(answer.transcript)
            if "duration_ms" in str(self.question.criterion):
                milliseconds(answer)
        except UnobservedError as error:
            return [Outcome(self.question.name, Status.ERROR, note=str(error))]
        on_the_guards = (outcome for guard in self.guards for outcome in guard.apply(answer))
        if broken := [each for each in on_the_guards if each.status is not Status.HELD]:
            return broken[:1]
        return super().apply(answer)


def is_an_expression(question: Question) -> bool:
    return question.command in [shlex.join(each) for each in INTERPRETERS.values()]


def has_a_part_that_is_always_true(python: str) -> bool:
    """As `"a" or "b" in output` has, and `(condition, "message")`."""
    return _holds_of(python, _is_truthy)


def has_a_backspace(python: str) -> bool:
    r"""That is what Python makes of "\b" with no r before it."""
    return _holds_of(python, lambda expression: r"\x08" in ast.unparse(expression))


def _holds_of(python: str, test: Callable[[ast.expr], bool]) -> bool:
    """The expression is parsed, and not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return test(ast.parse(python.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # Running it will say what is wrong.


def _is_truthy(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=str(text)):
            return bool(text)
        case ast.Compare(left=ast.BoolOp(values=parts), ops=[ast.In() | ast.NotIn()]):
            return any(map(_is_truthy, parts))  # Of `("a" or "b") in output`, only "a" is sought.
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return bool(items)
        case ast.BoolOp(values=parts):
            return any(map(_is_truthy, parts))
        case ast.ListComp(generators=loops):
            return not any(loop.ifs for loop in loops)
        case ast.Call(func=ast.Attribute(attr="find")):  # It gives -1 where it finds nothing.
            return True
        case ast.Call(func=ast.Attribute(attr="finditer") | ast.Name(id="map" | "filter")):
            return True  # An iterator is true even if it is empty.
        case (
            ast.Attribute(attr=name) | ast.Compare(left=ast.Attribute(attr=name), ops=[ast.NotEq()])
        ):
            return hasattr(str, name)  # A method that is not called.
        case ast.Compare(left=ast.Constant(value=str(text)), ops=[ast.NotIn()], comparators=[it]):
            where = ast.unparse(it)
            is_of_the_other_case = where.endswith(".lower()") and text != text.lower()
            return is_of_the_other_case or where == "tool_calls"  # Its items are not text.
    return isinstance(node, ast.GeneratorExp | ast.Lambda)


def program(
    name: str,
    argv: Sequence[str],
    exit_status: int = 0,
    outputs: Mapping[str, Matcher] | None = None,
) -> Check:
    """It reads the final text. `outputs` has matchers for its `stdout` and `stderr`."""
    fault = partial(_fault, exit_status, outputs or {})
    wanted = [str(exit_status), *(each.describe() for each in (outputs or {}).values())]
    question = Question(name, "", " ".join(wanted), command=shlex.join(argv))
    protocol = CheckerProtocol(_final_text, fault, reads_its_output=bool(outputs))
    return JudgedAssertion(replace(question, protocol=protocol))


def in_a_folder(folder: str, argv: Sequence[str]) -> list[str]:
    return ["sh", "-c", _IN_A_FOLDER, folder, *argv]


def as_waza_starts_it(argv: Sequence[str]) -> list[str]:
    return ["sh", "-c", _WITH_WAZAS_VARIABLE, "sh", *argv]


def unwrapped(argv: list[str]) -> tuple[str, list[str]]:
    """The folder and the command that the suite wrote, from either of the two above."""
    if argv[:3] == ["sh", "-c", _IN_A_FOLDER]:
        return argv[3], argv[4:]
    return ".", argv[4:] if argv[:3] == ["sh", "-c", _WITH_WAZAS_VARIABLE] else argv


def _final_text(transcript: Transcript) -> str:
    return transcript.text


def _variables(source: str, transcript: Transcript) -> str:
    calls = (transcript.work and transcript.work.calls) or ()
    names = {
        "output": transcript.text,
        "tool_calls": [
            {
                "name": c.name,
                "arguments": c.input,
                "result": c.output,
                "success": not c.was_only_tried,
            }
            for c in calls
        ],
        "errors": [],  # An agent that failed never comes this far.
        "duration_ms": round((transcript.seconds or 0) * 1000),
    }
    return dumps([source, names])


def _fault(
    wanted: int, outputs: Mapping[str, Matcher], status: int, stdout: str, stderr: str
) -> str | None:
    printed = {"stdout": stdout, "stderr": stderr}
    if status != wanted:
        return (stdout + stderr).strip().rpartition("\n")[2] or f"it exited with {status}"
    for stream, matcher in outputs.items():
        for outcome in matcher.match(Subject(stream, printed[stream], {})):
            if outcome.status is not Status.HELD:
                return outcome.reason
    return None
