"""The replies that a case keeps to test its own checks."""

from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.case import Case
from skill_evals.core.files import read_text
from skill_evals.suites.project import ProjectFiles

EXAMPLES = "replies"


@dataclass(frozen=True)
class Example:
    path: Path
    text: str

    @property
    def should_pass(self) -> bool:
        return self.path.name.startswith("pass-")


def is_example(path: Path) -> bool:
    return path.name.startswith(("pass-", "fail-")) and path.suffix == ".txt"


def read_examples(case: Case, root: Path) -> list[Example]:
    paths = sorted(filter(is_example, (case.path / EXAMPLES).glob("*")))
    for path in paths:
        ProjectFiles(root).confine(path)
    return [Example(path, read_text(path)) for path in paths]
