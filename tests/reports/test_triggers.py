import json
import re

import pytest

from support.agents import on_agent
from support.project import SKILL, run

QUERIES = [
    {"query": "Sort this report.", "should_trigger": True, "tags": ["implicit"]},
    {"query": "Use triage.", "should_trigger": True, "tags": ["explicit"]},
    {"prompt": "Sort my socks.", "should_trigger": False, "tags": ["near-miss"]},
]
CHAT = ("skills", "--model", "openai:m")


@pytest.fixture(autouse=True)
def trigger_set(project):
    project.write("skills/laundry/SKILL.md", SKILL.replace("Sorts reports", "Sorts socks"))
    project.write("skills/triage/evals/trigger-eval.json", QUERIES)


@pytest.mark.parametrize(
    ("call", "fired"),
    [
        ("tool('Skill', skill='plugin:triage')", True),
        ("tool('Read', file_path=str(skills / 'triage/SKILL.md'))", True),
        ("tool('shell', command='ls && cat .agents/skills/triage/SKILL.md')", True),
        ("tool('shell', command='bash -lc \"ls .agents/skills/triage/SKILL.md\"')", False),
        ("tool('Glob', pattern='triage/SKILL.md')", False),
        ("tool('Read', file_path='auto-triage/SKILL.md')", False),
        ("tool('Skill', skill='laundry', args='triage')", False),
    ],
)
def test_the_agent_lists_a_folder_and_then_loads_the_skill(project, call, fired):
    source = f"tool('LS', path='.'); {call}; final('I used triage.')"
    assert on_agent(project, source, "-k", "eval/1", "--repeat", 1).verdict == (
        "PASS" if fired else "FAIL"
    )


@pytest.mark.parametrize("source", ["exit(1)", "print('No events.')"])
def test_a_crash_is_never_did_not_fire(project, source):
    result = on_agent(project, source, "-k", "eval/3")
    assert (result.verdict, "false-fire" in result.out) == ("ERROR", False)


def test_an_agent_that_never_fires(project):
    out = on_agent(project, "final()", "--repeat", 1).out
    assert "recall 0% (0 of 2; 95% interval 0% to 66%); false-fire rate 0% (0 of 1;" in out
    assert "Nothing fired at all" in out


def test_eight_agents_at_once_each_see_one_copy(project, monkeypatch):
    (home := project.root / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    source = """
    copies = list(Path.cwd().parent.rglob("triage/SKILL.md"))
    (Path.home() / ".config").mkdir()
    tool("Skill", skill="triage" if len(copies) == 1 and len(os.listdir(skills)) == 2 else "")
    final()
    """
    result = on_agent(project, source, "-k", "eval/1", "--repeat", 8, "--need", 8)
    assert (result.verdict, list(home.iterdir())) == ("PASS", [])


def test_a_chat_model_chooses_by_description_three_times(server):
    choices = {
        "Sort this": ["laundry", "triage", "laundry"],
        "Use triag": ["triage", None, "Triage"],
        "Sort my s": ["none", "triage", "laundry"],
    }
    server.answer = lambda call: json.dumps({"skill": choices[call.user[:9]].pop()})
    result = run(*CHAT, "--out", "log")
    assert result.verdicts == ["FAIL", "PASS", "PASS"]
    assert "- laundry: Sorts socks." in server.calls[0].system
    assert "Decide whether" not in server.calls[0].system
    for said in ("description alone", "explicit: recall 100%", "  triage/trigger-eval/1: laundry"):
        assert said in result.out
    rates = json.loads(run("report", "log", "--json").out)["arms"][0]["triggers"]["triage"]
    assert (rates["recall"]["rate"], rates["false_fire_rate"]["rate"]) == (0.5, 0)


def test_half_of_the_time_counts_as_firing(server):
    seen = []
    server.answer = lambda c: json.dumps(
        {"skill": "none" if c.user in seen else seen.append(c.user) or "triage"}
    )
    assert run(*CHAT, "--repeat", 2, "-j", 1).verdicts == ["PASS", "PASS", "FAIL"]


@pytest.mark.parametrize("reply", ["I cannot say.", '{"skill": "invented"}'])
def test_no_choice_is_no_decline(server, reply):
    server.answer = lambda call: reply
    result = run(*CHAT)
    assert (result.verdicts, "3 with no usable answer" in result.out) == (["FAIL"] * 3, True)


def test_without_the_skill_it_is_not_on_offer(server):
    server.answer = lambda call: json.dumps(
        {"skill": re.findall(r"^- (\w+)", call.system, re.M)[-1]}
    )
    assert run(*CHAT, "--without-skill", "-k", "eval/2").verdicts == ["FAIL", "PASS"]
