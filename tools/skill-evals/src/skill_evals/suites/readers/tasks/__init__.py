"""Reads tasks and trigger sets that are written in JSON."""

from pathlib import Path

from skill_evals.suites.readers.format import Format, mentions

TASKS = "evals.json"


def _is_a_trigger_set(path: Path) -> bool:
    named_so = path.suffix == ".json" and "trigger" in path.name.lower()
    return named_so and mentions(path, rb"should_trigger")


EVALS_JSON = Format("evals.json", lambda path: path.name == TASKS, "tasks.reader")
FORMATS = (EVALS_JSON, Format("trigger set", _is_a_trigger_set, "tasks.reader"))
