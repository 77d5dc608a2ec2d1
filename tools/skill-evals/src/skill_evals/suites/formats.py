"""The formats of files that hold cases. Each reader is imported only when a file needs it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.limits import MAX_BYTES

TASKS = "evals.json"
INVENTORY = "dataset.yaml"


@dataclass(frozen=True)
class Format:
    """A kind of file. `claims` tells it by its name and a quick look, without parsing it.

    `reader` names a module of `suites.readers`, whose `read(path, finder)` gives the cases.
    """

    name: str
    claims: Callable[[Path], bool]
    reader: str


def mentions(path: Path, pattern: bytes) -> bool:
    """Whether a file has the pattern.

    An emptied one counts too, or its cases would vanish unseen.
    """
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            text = file.read(MAX_BYTES).replace(b"\0", b"").removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return True  # Reading it will then say what is wrong.
    return re.search(rb"\A[\s\[\]]*\Z|" + pattern, text, re.MULTILINE) is not None


def _is_an_inventory(path: Path) -> bool:
    return path.name == INVENTORY and mentions(path, rb"\b(?:input|expected_issues):")


def _is_a_trigger_set(path: Path) -> bool:
    named_so = path.suffix == ".json" and "trigger" in path.name.lower()
    return named_so and mentions(path, rb"should_trigger")


_EVALS_JSON = Format("evals.json", lambda path: path.name == TASKS, "tasks.reader")
_INVENTORY = Format("inventory", _is_an_inventory, "inventories")
FORMATS = (
    _EVALS_JSON,
    Format("trigger set", _is_a_trigger_set, "tasks.reader"),
    _INVENTORY,
)


def format_of(path: Path) -> Format | None:
    return next((each for each in FORMATS if each.claims(path)), None)


def format_of_a_named_file(path: Path) -> Format:
    """A file that the user names is read, whatever it is called."""
    return format_of(path) or (_EVALS_JSON if path.suffix == ".json" else _INVENTORY)
