"""Folders that hold skills and suites which nobody means to test.

They are templates, the workspaces that other tools leave behind, and the inputs of cases. A sound
suite in a template or a workspace is still read. A broken one there is named, and stops nothing.
"""

import re
from enum import StrEnum
from pathlib import Path

from skill_evals.skill.document import SKILL_FILE

PLUGIN_MANIFEST = ".claude-plugin/plugin.json"

_TEMPLATE = re.compile(r"[_.]\w*templates?|template|skill[-_]template|template[-_]skill", re.I)
_HOLDS_TEMPLATES = re.compile(r"templates|.+[-_.]templates?", re.IGNORECASE)
_HOLDS_INPUTS = ("evals", "fixtures", "__fixtures__", "testdata", "test-fixtures")


class Aside(StrEnum):
    """Why a folder is set aside."""

    TEMPLATE = "a template"
    WORKSPACE = "a left-over workspace"
    INPUT = "the inputs of tests"


def why_set_aside(folder: Path) -> Aside | None:
    """A skill or a plugin may well be called `templates`, `evals` or `google-workspace`."""
    name = folder.name
    if _TEMPLATE.fullmatch(name):
        return Aside.TEMPLATE
    if _HOLDS_TEMPLATES.fullmatch(name):
        why = Aside.TEMPLATE
    elif name.endswith("-workspace") and not (folder / "skills").is_dir():
        why = Aside.WORKSPACE
    elif name in _HOLDS_INPUTS:
        why = Aside.INPUT
    else:
        return None
    is_the_real_thing = (folder / SKILL_FILE).exists() or (folder / PLUGIN_MANIFEST).exists()
    return None if is_the_real_thing else why
