"""Claude Code's own runner and ours, on the same cases and the same scripted model."""

import json
import os
import subprocess

import pytest

from support import plugin_suite
from support.foreign import JUDGE, read, verdicts
from support.plugin_suite import GRADERS, regex, used, write_case
from support.project import run


def theirs(project):
    argv = ["claude", "plugin", "eval", ".", "--trust-plugin", "--no-publish", "--scaffold"]
    argv += ["--runs=1", "--ablation=none", "-j2", "--json=../theirs.json", "--allow-tools=Write"]
    env = {**os.environ, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    done = subprocess.run(argv, cwd=project.root / "kit", env=env, capture_output=True, text=True)
    assert "Couldn't load" not in done.stderr, done.stderr
    cases = json.loads(project.read("theirs.json"))["cases"]
    return {c["name"]: "PASS" if c["arms"]["with"][0]["passed"] else "FAIL" for c in cases}


def ours(model="claude-code"):
    return verdicts(run("kit", "--model", model, "--allow-commands", JUDGE, "--jobs=2"))


def write_suite(project, model, names):
    plugin_suite.write_plugin(project)
    plugin_suite.write_mocks(project)
    for name in names:
        grader, good, bad = GRADERS[name]
        plugin_suite.write_pair(project, grader, f"{name}-good", f"{name}-bad")
        model.script |= {rf"Do {name}-good\.": good, rf"Do {name}-bad\.": bad}
    return {f"{n}-{end}": v for n in names for end, v in (("good", "PASS"), ("bad", "FAIL"))}


def test_both_runners_agree_on_every_grader(project, judging):
    right = write_suite(project, judging, GRADERS)
    assert theirs(project) == right
    assert ours() == right


def test_the_same_cases_on_another_client(project, judging):
    names = ["regex-trace", "used-input", "used-mock", "skill", "skill-never", "order"]
    right = write_suite(project, judging, names)
    assert ours("opencode:anthropic/claude-sonnet-4-5") == right


@pytest.mark.parametrize(
    ("grader", "steps", "verdict"),
    [
        (regex("key", match="not_contains"), [401], "ERROR"),
        (regex("key", match="not_contains"), [""], "FAIL"),
        (regex("key", match="not_contains"), ["Please sign in."], "FAIL"),
        (regex("key", match="not_contains"), ["Paris."], "FAIL"),
        (used("Read"), [read("absent.txt")], "FAIL"),
        (used("mcp__mail__send", min=0, max=0), [read("absent.txt")], "ERROR"),
    ],
    ids=[
        "a refused key",
        "a blank",
        "a notice",
        "only guards",
        "a call that failed",
        "no such tool",
    ],
)
def test_where_we_are_stricter(project, judging, grader, steps, verdict):
    plugin_suite.write_plugin(project)
    write_case(project, "one", grader, allowed_tools=["Read"], timeout_seconds=10)
    judging.script = {"Do one": steps}
    assert (theirs(project), ours()) == ({"one": "PASS"}, {"one": verdict})
