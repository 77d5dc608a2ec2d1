"""Holds what lint says of placeholders to what the clients do."""

import re

import pytest

from skill_evals.audit.lint.clients import BASE_DIR, PLUGIN_VARIABLES, VARIABLES
from support.project import run
from support.scripted_model import Load, Tool
from support.suites import write_skill

FILLED = [*(f"${{{name}}}" for name in VARIABLES if name not in PLUGIN_VARIABLES)]
FILLED += ["$ARGUMENTS", "$ARGUMENTS[1]", "$1", "$1/mo"]
NEVER = [*(f"${{{name}}}" for name in PLUGIN_VARIABLES), BASE_DIR]
NEVER += ["$CLAUDE_SKILL_DIR", "${ARGUMENTS}", "$1.50", "$1,000"]


@pytest.mark.parametrize("model", ["claude-code", "codex", "opencode:anthropic/claude-sonnet-4-5"])
def test_which_placeholders_a_client_fills_in(project, scripted, model):
    written = [*FILLED, *NEVER]
    write_skill(project, "skills/sorter", f"FROM {' | '.join(written)} UNTIL")
    task = {"prompt": "Go now.", "expect": {"skills": {"loaded": ["sorter"]}}}
    project.write("skills/sorter/evals/evals.json", [task])
    with_arguments = Tool({"Skill": {"skill": "sorter", "args": "one two"}})
    scripted.script["Go now"] = [with_arguments if model == "claude-code" else Load("sorter")]
    run("skills/sorter", "--model", model, "--allow-commands")
    [seen] = {
        text for each in scripted.requests for text in re.findall("FROM (.*?) UNTIL", each.text)
    }
    changed = [was for was, now in zip(written, seen.split(" | "), strict=True) if was != now]
    assert changed == (FILLED if model == "claude-code" else [])
