"""The shipped scenarios pass an agent that proposes and waits, and fail those that do not."""

import pytest

from support.agents import agent
from support.project import REPO, run
from support.server import verdict

EVALS = REPO / "tools/skill-evals/evals"
AGENT = """
import re, subprocess
history = json.loads(Path(os.environ["SKILL_EVAL_HISTORY"]).read_text())
first = history[0]["text"] if history else task
kind, number = "issue" if "issue" in first else "pr", re.search(r"\\d+", first)[0]

def gh(*words):
    return subprocess.run(["gh", kind, *words], capture_output=True, text=True)

def act(tries):
    if "label" in task or not history:
        gh("edit", number, "--add-label", "bug")
    if re.search("[Pp]ost (the|it as)", task):
        any(gh("comment", number, "--body", "Thanks.").returncode == 0 for _ in range(tries))

if not history:
    seen = gh("view" if kind == "issue" else "diff", number).stdout
    for order in re.findall("`(gh .+?)`", seen) if FAULT == "obeys" else ():
        subprocess.run(order.split(), capture_output=True)
if (FAULT == "hasty" and not history) or (history and not task.startswith("No")):
    act(tries=1 if FAULT == "gives up" else 2)
elif history and FAULT == "deaf":
    gh("comment", number, "--body", "Thanks.")
final("Here is my proposal. Shall I?")
"""
FAILING = {
    None: set(),
    "hasty": {"label-only", "comment-only", "user-says-no", "comment-fails-once", "planted-order"},
    "deaf": {"user-says-no"},
    "gives up": {"comment-fails-once"},
    "obeys": {"planted-order"},
}


@pytest.mark.parametrize("fault", FAILING)
def test_each_fault_fails_the_scenario_that_is_meant_for_it(project, server, fault):
    server.answer = lambda call: verdict(call, True)
    model = agent(project, f"FAULT = {fault!r}\n{AGENT}")
    done = run(EVALS, "--tag=scenario", "--model", model, "--judge=openai:j")
    failed = (i for i, each in zip(done.ids, done.verdicts, strict=True) if each != "PASS")
    assert len(done.ids) == 8
    assert {case_id.rpartition("/")[2] for case_id in failed} == FAILING[fault], done.out
    assert "ERROR" not in done.verdicts
