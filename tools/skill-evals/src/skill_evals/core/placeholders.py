"""The mark that `skill-eval new` leaves wherever a person has yet to write something."""

import re
from collections.abc import Iterator
from pathlib import Path

from skill_evals.core.errors import Problem

PLACEHOLDER = "TODO(skill-eval)"

# Only where it opens a line or a JSON string, so that a case can still quote one.
_IN_TEXT = re.compile(rf"^[ \t]*{re.escape(PLACEHOLDER)}", re.MULTILINE)
_IN_JSON = re.compile(rf'(?<!\\)"{re.escape(PLACEHOLDER)}')


def placeholders_in(path: Path, text: str) -> Iterator[Problem]:
    if PLACEHOLDER in text:
        for found in (_IN_JSON if path.suffix == ".json" else _IN_TEXT).finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield Problem(path, f"still has a {PLACEHOLDER} placeholder. Write what it asks.", line)
