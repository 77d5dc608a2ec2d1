"""GitHub Actions annotations, which put a message beside a file in a pull request."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from skill_evals.core.errors import display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import shorten, visible
from skill_evals.core.verdicts import Verdict

if TYPE_CHECKING:  # `lint` writes annotations too, and has no run.
    from skill_evals.analysis.decision import Decision
    from skill_evals.runlog.run import Run

MOST_OF_A_LEVEL = 10  # GitHub drops the rest without a word.


def run_annotations(run: "Run", decision: "Decision") -> Iterator[str]:
    """The cases that decide the gate come first. In a green run all are only warnings."""
    level = "warning" if decision.status is ExitCode.OK else "error"
    objections = (note for note in decision.findings if note.status is not ExitCode.OK)
    deciding = {item for note in objections for item in note.items}
    under_test = (result for result in run.results() if result.arm.under_test)
    troubled = [result for result in under_test if result.verdict in (Verdict.FAIL, Verdict.ERROR)]
    troubled.sort(key=lambda r: (r.case.id not in deciding, r.verdict is not Verdict.FAIL))
    for result in troubled[:MOST_OF_A_LEVEL]:
        title = f"{result.verdict} {result.case.id}{run.label(result.arm)}"
        title += " (replayed)" if result.replayed else ""
        path, line = Path(result.case.answer_file), result.case.line or 1
        yield annotation(level, path, line, title, "\n".join(result.reasons))


def annotation(level: str, path: Path, line: int, title: str, message: str) -> str:
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if workspace and path.resolve().is_relative_to(root := Path(workspace).resolve()):
        path = path.resolve().relative_to(root)
    where = f"file={_escape(display_path(path), ':,')},line={line},title={_escape(title, ':,')}"
    return f"::{level} {where}::{_escape(shorten(message, 2000))}"


def _escape(text: str, also: str = "") -> str:
    return re.sub(f"[%\n{also}]", lambda found: f"%{ord(found[0]):02X}", visible(text))
