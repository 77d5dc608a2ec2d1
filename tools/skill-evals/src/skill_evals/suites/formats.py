"""The formats of files that hold cases. Each reader is imported only when a file needs it."""

from pathlib import Path

from skill_evals.suites.readers import eval_yaml, plugin_evals, tasks
from skill_evals.suites.readers.format import Format, mentions

INVENTORY = "dataset.yaml"
LOCK_SUFFIX = ".lock.json"
LOCK_START = r'\{\s+"version": \d+,\s+"judging"'


def _is_an_inventory(path: Path) -> bool:
    return path.name == INVENTORY and mentions(path, rb"\b(?:input|expected_issues)\"?:")


_INVENTORY = Format("inventory", _is_an_inventory, "inventories")
FORMATS = (*tasks.FORMATS, *plugin_evals.FORMATS, *eval_yaml.FORMATS, _INVENTORY)


def lock_beside(file: Path) -> Path:
    return file.with_name(f"{file.stem}{LOCK_SUFFIX}")


def is_a_lock(path: Path) -> bool:
    """Other tools have locks of such names too."""
    if not f".{path.name}".endswith(LOCK_SUFFIX):
        return False
    return mentions(path, rf"\A{LOCK_START}".encode(), or_is_empty=False)


def format_of(path: Path) -> Format | None:
    if is_a_lock(path):
        return None
    return next((each for each in FORMATS if each.claims(path)), None)


def format_of_a_named_file(path: Path) -> Format:
    """A file that the user names is read, whatever it is called."""
    return format_of(path) or (tasks.EVALS_JSON if path.suffix == ".json" else _INVENTORY)
