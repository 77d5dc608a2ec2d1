"""A trigger trial ends once the skill has loaded, unless something later could still count."""

import json

import pytest

from support.agents import agent, on_agent, streaming, tasks
from support.processes import is_gone, posix_only, wait_until
from support.project import SKILL, run
from support.scripted_model import Load, Tool

pytestmark = posix_only

TRIGGERS = "skills/triage/evals/triggers.json"
LOOP = ("skills", "--model=openai:m", "--tools=read", "--repeat=1", "--out=run.jsonl")
ONCE = ("--repeat=1", "--out=run.jsonl")
LOOK = Tool({"list_files": {"path": "."}})
WHY = "the skill had loaded, so the rest of the trial was not needed"
LOAD = "tool('Skill', skill='triage'); sys.stdout.flush()\n"
FOR_EVER = "import time; time.sleep(600)\n"
# Long enough for a wrong stop to come first. A right run passes however long it is.
A_MOMENT = "import time; sys.stdout.flush(); time.sleep(0.5)\n"


@pytest.fixture(autouse=True)
def two_skills(project):
    project.write("skills/laundry/SKILL.md", SKILL.replace("triage", "laundry"))
    query(project, should_trigger=True)


def query(project, **keys):
    project.write(TRIGGERS, [{"query": "Sort it.", **keys}])


def last_reply(project):
    return project.events(kind="reply")[-1]["reply"]


@pytest.mark.parametrize(
    ("keys", "steps", "verdict", "calls"),
    [
        ({"should_trigger": True}, [LOOK, Load("triage"), LOOK], "PASS", 2),
        ({"should_trigger": True}, [Load("laundry"), Load("triage"), LOOK], "PASS", 2),
        ({"should_trigger": True}, [Tool({"load_skill": {"name": "no"}}), LOOK], "FAIL", 3),
        ({"should_trigger": False}, [Load("triage"), LOOK], "FAIL", 1),
        ({"should_trigger": False}, [Load("laundry"), LOOK], "PASS", 3),
        ({"expected_skill": "laundry"}, [Load("laundry"), LOOK], "PASS", 3),
        ({"expected_skill": "laundry"}, [Load("laundry"), Load("triage"), LOOK], "FAIL", 2),
    ],
)
def test_the_loop_stops_with_the_verdict_of_a_whole_trial(
    project, scripted, keys, steps, verdict, calls
):
    query(project, **{"should_trigger": False, **keys})
    scripted.script = {"Sort it": steps}
    assert (run(*LOOP).verdict, len(scripted.requests)) == (verdict, calls)
    assert last_reply(project)["usage"]["output_tokens"] == 20 * calls
    scripted.requests.clear()
    assert run(*LOOP, "--record=recs").verdict == verdict
    assert len(scripted.requests) == len(steps) + 1


def test_a_task_goes_on_after_the_load(project, scripted):
    tasks(project, {"prompt": "Sort it.", "expect": {"skills": {"loaded": ["triage"]}}})
    scripted.script = {"Sort it": [Load("triage"), LOOK]}
    assert (run(*LOOP, "-k", "evals/1").verdict, len(scripted.requests)) == ("PASS", 3)


def test_a_client_is_ended_with_its_children_and_the_transcript_says_why(project):
    source = f"""
import subprocess
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
Path({str(project.root / "pids")!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
print('{{"type": "tool", "name": "Skill", "input": {{"skill": "triage"}}}}')
print('{{"type": "tool", "na', end="", flush=True)
"""
    result = on_agent(project, source + FOR_EVER, *ONCE, "--html=page.html")
    assert (result.code, "Stopped 1 trial as soon as the skill had" in result.out) == (0, True)
    assert wait_until(lambda: all(is_gone(int(pid)) for pid in project.read("pids").split()))
    assert last_reply(project)["usage"] is None
    assert f"stopped: {WHY}" in run("show", "triage/triggers/1").out
    assert WHY in project.read("page.html")
    data = json.loads(run("report", "run.jsonl", "--json").out)
    assert (data["saved"]["stopped_trials"], data["arms"][0]["usage"]) == (1, None)


def test_a_load_that_is_under_way_may_yet_be_refused(project):
    asked = {"type": "tool_use", "id": "a", "name": "Skill", "input": {"skill": "triage"}}
    refused = {"type": "tool_result", "tool_use_id": "a", "is_error": True}
    source = streaming({"type": "assistant", "message": {"content": [asked]}}) + A_MOMENT
    source += streaming(
        {"type": "user", "message": {"content": [refused]}},
        {"type": "result", "subtype": "success", "result": "No."},
    )
    assert on_agent(project, source, *ONCE).verdict == "FAIL"


def test_a_forbidden_skill_may_load_after_the_right_one(project):
    query(project, should_trigger=False, expected_skill="laundry")
    source = "tool('Skill', skill='laundry')\n" + A_MOMENT + LOAD + FOR_EVER
    assert on_agent(project, source, *ONCE).verdict == "FAIL"


def test_a_limit_on_cost_keeps_its_token_counts(project):
    source = LOAD + A_MOMENT + "final(usage={'input_tokens': 5, 'output_tokens': 1})"
    spec = json.dumps(agent(project, source))
    project.write("skill-eval.toml", f"[models.a]\nspec = {spec}\nprices = {{input=1, output=1}}")
    assert run("skills", "--model=a", "--max-cost=1", "--out=run.jsonl").code == 0
    assert last_reply(project)["usage"]["input_tokens"] == 5


def test_what_follows_a_load_does_not_count_in_a_whole_trial_either(project):
    source = LOAD + "final('Sort it.')"  # An echo, which would fail any other case.
    assert on_agent(project, source, *ONCE, "--record=recs").verdict == "PASS"


def test_a_false_fire_that_was_stopped_is_a_known_failure_in_a_baseline(project):
    both = [{"query": f"Sort {wanted}.", "should_trigger": wanted} for wanted in (True, False)]
    project.write(TRIGGERS, both)
    assert on_agent(project, LOAD + FOR_EVER, *ONCE).code == 1
    assert on_agent(project, LOAD + FOR_EVER, "--repeat=1", "--baseline=run.jsonl").code == 0


def test_a_stopped_trial_cannot_pass_a_check_that_was_added_later(project):
    on_agent(project, LOAD + FOR_EVER, *ONCE)
    assert run("skills", "--model=run:run.jsonl", "--repeat=1").verdict == "PASS"
    query(project, should_trigger=False, expected_skill="laundry")
    again = run("skills", "--model=run:run.jsonl", "--repeat=1", "--json")
    assert json.loads(again.out)["cases"][0]["checks"]["passed"] == 0


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Paris.", "PASS"),
        ("", "FAIL"),
        ("<think>Hm.</think>", "FAIL"),
        ('{"name": "load_skill", "parameters": {"name": "triage"}}', "FAIL"),
        ("[TOOL_CALLS]load_skill", "FAIL"),
    ],
)
def test_a_query_that_must_not_fire_needs_an_answer_after_its_calls(project, reply, verdict):
    query(project, should_trigger=False)
    assert on_agent(project, f"tool('Bash', command='ls'); final({reply!r})").verdict == verdict
