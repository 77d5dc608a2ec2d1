"""A lint rule, and what it finds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Generic, TypeVar

from skill_evals.core.errors import Problem
from skill_evals.core.files import read_text
from skill_evals.core.jsontext import KeyPath, line_of

Subject = TypeVar("Subject")


class Severity(StrEnum):
    """How serious a lint finding is."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    """A lint rule: its check, and the texts that explain it.

    The id is public, and never changes. The reference page is made from `what`, `why` and `fix`.
    If it `is_a_habit`, its messages differ only in what they are about, so they count as repeats.
    """

    id: str
    severity: Severity
    what: str
    why: str
    fix: str
    check: Callable[[Subject], Iterable[Problem]]
    is_a_habit: bool = False


@dataclass(frozen=True)
class _Lowered(Problem):
    severity: Severity = Severity.NOTE


def lowered(problem: Problem, severity: Severity = Severity.NOTE) -> Problem:
    """A problem that is less serious than the others of its rule."""
    return _Lowered(problem.path, problem.message, problem.line, severity)


@dataclass(frozen=True)
class Finding:
    """A problem that a lint rule found."""

    rule: Rule[Any]
    problem: Problem

    @property
    def severity(self) -> Severity:
        return self.problem.severity if isinstance(self.problem, _Lowered) else self.rule.severity

    @property
    def message(self) -> str:
        return f"{self.problem.message} {self.rule.why} {self.rule.fix}"


class RuleSet(list[Rule[Subject]]):
    """A list of lint rules on one kind of subject. Register one with `@RULES.add(...)`."""

    def add(
        self, rule_id: str, severity: Severity, *, habit: bool = False
    ) -> Callable[[Callable[[Subject], Iterable[Problem]]], None]:
        """Decorates the rule's check, whose docstring says what it finds, "Why:" and "Fix:"."""

        def register(check: Callable[[Subject], Iterable[Problem]]) -> None:
            what, _, advice = " ".join((check.__doc__ or "").split()).partition(" Why: ")
            why, _, fix = advice.partition(" Fix: ")
            self.append(Rule(rule_id, severity, what, why, fix, check, habit))

        return register


def in_json(path: Path, at: KeyPath, message: str) -> Problem:
    """A problem on the line of the value at a path, or else of the nearest value around it."""
    text = read_text(path)
    lines = (line_of(text, at[:length]) for length in range(len(at), 0, -1))
    return Problem(path, message, next(filter(None, lines), 1))
