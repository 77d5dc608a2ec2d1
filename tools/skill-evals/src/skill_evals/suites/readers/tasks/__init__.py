"""Reads tasks, trigger sets and routing cases that are written in JSON."""

import re
from pathlib import Path

from skill_evals.suites.readers.format import Format, mentions

TASKS = "evals.json"


def _is_a_trigger_set(path: Path) -> bool:
    named_so = path.suffix == ".json" and "trigger" in path.name.lower()
    return named_so and mentions(path, rb'should_(?:not_)?trigger|"expected_skill"\s*:')


def _may_be_about_tests(path: Path) -> bool:
    """Most JSON files of a project are not worth a look."""
    near = "/".join(path.parts[-3:]).lower()
    return path.suffix == ".json" and re.search("eval|test|trigger|routing", near) is not None


def _has_output_evals(path: Path) -> bool:
    mark = rb'"(?:expected_behaviors|should_trigger)"\s*:\s*\['
    marks = (rb'"(?:output|trigger)_evals"\s*:', mark)
    return _may_be_about_tests(path) and all(mentions(path, m, or_is_empty=False) for m in marks)


def _has_routing_cases(path: Path) -> bool:
    marks = (rb'"test_cases"\s*:', rb'"expected_skill"\s*:')
    return _may_be_about_tests(path) and all(mentions(path, m, or_is_empty=False) for m in marks)


def may_be_routing_cases(path: Path) -> bool:
    """It holds even after a slip in one of the keys by which they are recognised."""
    return _may_be_about_tests(path) and mentions(path, rb'"skills_tested"\s*:', or_is_empty=False)


EVALS_JSON = Format("evals.json", lambda path: path.name == TASKS, "tasks.reader")
FORMATS = (
    Format("routing cases", _has_routing_cases, "tasks.routing"),
    EVALS_JSON,
    Format("output and trigger evals", _has_output_evals, "tasks.reader"),
    Format("trigger set", _is_a_trigger_set, "tasks.reader"),
)
