"""Tasks, and scripted agents to run them."""

import json
import shutil
import subprocess
import textwrap

import pytest

from support.project import run

TASKS = "skills/triage/evals/evals.json"
PRELUDE = """\
import json, os, sys
from pathlib import Path
task = sys.stdin.read()
skills = Path(os.environ["SKILL_EVAL_SKILLS"])
def emit(**event): print(json.dumps(event))
def tool(name, **given): emit(type="tool", name=name, input=given)
def final(text="Done.", **more): emit(type="final", text=text, **more)
"""


def tasks(project, *entries, name=TASKS):
    return project.write(name, [{"prompt": "Do case-1."} | entry for entry in entries])


def agent(project, source):
    return "agent:" + project.script(PRELUDE + textwrap.dedent(source), "agent.py")


def on_agent(project, source, *flags):
    return run("skills", "--model", agent(project, source), *flags)


def streaming(*events):
    return "".join(f"print({json.dumps(event)!r})\n" for event in events)


def _has_a_sandbox():
    argv = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    return shutil.which("bwrap") and subprocess.run(argv, capture_output=True).returncode == 0


needs_a_sandbox = pytest.mark.skipif(not _has_a_sandbox(), reason="needs bubblewrap")
