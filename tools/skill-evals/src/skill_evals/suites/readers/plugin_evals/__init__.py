"""Reads Claude Code's plugin evals: a folder for each case, with its graders and mocks."""

from pathlib import Path

from skill_evals.suites.readers.format import Format, mentions, top_key

CASE_YAML, PROMPT_MD, GRADERS = "case.yaml", "prompt.md", "graders"


def _is_a_case(path: Path) -> bool:
    """Where a case has both files, `case.yaml` stands for it."""
    if path.name not in (CASE_YAML, PROMPT_MD):
        return False
    has_graders = (path.parent / GRADERS).is_dir()
    if path.name == PROMPT_MD:
        return has_graders and not (path.parent / CASE_YAML).exists()
    return has_graders or mentions(path, top_key(b"execution|graders"), or_is_empty=False)


def is_a_grader(path: Path) -> bool:
    """By what it holds, whatever its name."""
    return mentions(path, top_key(b"type"), or_is_empty=False)


def suite_of(path: Path) -> Path:
    """The folder that holds a case's suite. Cases may stand in groups below `evals`."""
    return next((each for each in path.parents[1:4] if each.name == "evals"), path.parent.parent)


FORMATS = (Format("plugin evals", _is_a_case, "plugin_evals.reader", suite_of),)
