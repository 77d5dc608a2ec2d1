"""Failures that a user can act on. Anything else that is raised is a bug in the harness."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from skill_evals.core.caller import caller_root

if TYPE_CHECKING:
    from skill_evals.core.reply import Reply


class SkillEvalError(Exception):
    """The harness cannot do what was asked. The message gives the cause and the fix."""


@dataclass(frozen=True)
class Problem:
    """One fault in one file."""

    path: Path
    message: str
    line: int | None = None

    def __str__(self) -> str:
        place = f":{self.line}" if self.line else ""
        return f"{display_path(self.path)}{place}: {self.message}"


class InputError(SkillEvalError):
    """Files that cannot be used as they are, with every problem that was found in them."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, path: Path, message: str, line: int | None = None) -> "InputError":
        return cls([Problem(path, message, line)])


class ModelError(Exception):
    """A model could not be asked. That trial is an ERROR and the run goes on."""

    subject = "model"  # The name of the outcome that reports it.


class TransientModelError(ModelError):
    """A failure that a second try may not meet. `busy` means that all jobs should wait."""

    def __init__(
        self,
        message: str,
        *,
        retry_after: float | None = None,
        unreachable: bool = False,
        busy: bool = False,
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.unreachable = unreachable
        self.busy = busy


class RejectedRequestError(ModelError):
    """The service rejected a request, and did not say whether it would reject every other."""


class FatalModelError(ModelError):
    """A failure that every later call would meet too, such as a wrong key. It stops the run.

    `reply` is one that had arrived before the failure, and must not be lost.
    """

    def __init__(self, message: str, reply: "Reply | None" = None) -> None:
        super().__init__(message)
        self.reply = reply


class StaleError(ModelError):
    """A replay has no recording of this request."""


def display_path(path: Path) -> str:
    """The path from the caller's folder where it lies below it, with forward slashes."""
    return str(path).removeprefix(f"{caller_root()}{os.sep}").replace(os.sep, "/")
