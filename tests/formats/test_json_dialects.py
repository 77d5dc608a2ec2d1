import pytest

from support.foreign import AGENT, JUDGE, both_ways, read, verdicts, write
from support.plugin_suite import SKILL
from support.project import run
from support.scripted_model import Load

FILE = "skills/triage/evals/evals.json"
A = write("a.md")


def suite(repo, keys, *names, **top):
    repo.write(FILE, {**top, "evals": [{"id": n, "prompt": f"Do {n}.", **keys} for n in names]})


def typed(*strings):
    return {"assertions": strings}


CHECKS = {
    "response_contains": (typed("Response_Contains: a:b"), ["a:b"], ["A:B GOOD"]),
    "response_not_contains": (typed("response_not_contains:key"), [A, "KEY"], [A, "key GOOD"]),
    "activation": (typed("activation_evidence_contains:triage"), [Load("triage")], [A, "GOOD"]),
    "exit_status": (typed("exit_status:completed"), [A], [write("a", "GOOD"), " "]),
    "artifact_exists": (typed("artifact_exists:a.md"), [A], ["GOOD"]),
    "tool_event_count_gte": (typed("tool_event_count_gte:2"), [A, A], [A, "GOOD"]),
    "a sentence with a colon": (typed("Note: it is right."), ["GOOD"], ["Poor."]),
    "expected_behaviors": ({"expected_behaviors": ["Is right."]}, ["GOOD"], ["Poor."]),
    "expected_chat_output": ({"expected_chat_output": ["Is right."]}, ["GOOD"], ["Poor."]),
    "expected_repo_state": ({"expected_repo_state": ["Is right."]}, [write("a", "GOOD")], [A]),
}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_can_pass_and_fail(repo, judging, name):
    keys, good, bad = CHECKS[name]
    suite(repo, keys, "good", "bad")
    both_ways(judging, good, bad)


@pytest.mark.parametrize("string", ["environment_state:a=b", "exit_status:timeout"])
def test_a_typed_string_that_cannot_be_applied(repo, judging, string):
    suite(repo, typed("response_contains:Done", string), "a")
    assert run(".", *AGENT, JUDGE).verdict == "ERROR"


def test_a_chat_model_passes_no_check_on_the_repository(repo, judging):
    suite(repo, {"expected_repo_state": ["It is right."]}, "a")
    assert run(".", "--cli", repo.script("print('GOOD')"), JUDGE).verdict == "ERROR"


@pytest.mark.parametrize("owner", ["triage", "other"])
def test_a_starter_project(repo, judging, owner):
    repo.write(f"skills/{owner}/templates/app/src/a.txt", "Started.")
    suite(repo, {"scaffold": "app", **typed("response_contains:Started")}, "a")
    judging.script = {"Do a": [read("src/a.txt"), lambda q: q.results[0]]}
    assert run(".", *AGENT).verdict == "PASS"


def test_a_starter_project_that_is_missing(repo, judging):
    suite(repo, {"scaffold": "app", **typed("response_contains:Done")}, "a")
    done = run(".", *AGENT)
    assert (done.verdict, '"scaffold"' in done.err) == ("ERROR", True)


def test_shared_criteria_are_added_to_every_case(repo, judging):
    repo.write("evals/rubric.json", {"evals": [{"id": "x", "expected_repo_state": ["Compiles."]}]})
    keys = {"agent_config": "bare", **typed("response_contains:Done")}
    suite(repo, keys, "good", "bad", repo_criteria=["evals/rubric.json"])
    both_ways(judging, [write("a", "GOOD")], [A])
    assert "warning" not in run(".").err
    repo.commit()
    assert run(".", "-q", "--changed=HEAD").ids == []
    repo.edit("evals/rubric.json", "Compiles", "Runs")
    assert len(run(".", "-q", "--changed=HEAD").ids) == 2


def test_side_files_are_joined_by_id(repo, judging):
    suite(repo, typed("response_contains:Done"), 1, 2, 3)
    side = "skills/triage/evals/metadata"
    assertions = [{"name": "right", "description": "Is right.", "critical": True}]
    repo.write(f"{side}/a.json", {"eval_id": 1, "prompt": "Do 1.", "assertions": assertions})
    repo.write(f"{side}/b.json", {"eval_id": 2, "pre_test_setup": [{"step": "Make a cluster."}]})
    repo.write(f"{side}/c.json", {"eval_id": 9, "assertions": assertions})
    done = run(".", *AGENT, JUDGE)
    assert verdicts(done) == {"1": "FAIL", "2": "ERROR", "3": "PASS"}
    assert 'c.json: is for the case "9"' in done.err
    assert '"pre_test_setup"' in done.err


@pytest.mark.parametrize("nested", [False, True])
def test_triggers_as_two_lists(repo, judging, nested):
    lists = {"should_trigger": ["Do a.", "Do b."], "should_not_trigger": ["Do a.", "Do b."]}
    tasks = [{"name": "One", "prompt": "Do c.", "expected_behaviors": ["Is right."]}]
    if nested:
        repo.write("evaluations/triage.json", {"output_evals": tasks, "trigger_evals": lists})
    else:
        repo.write("skills/triage/evals/trigger-cases.json", lists)
    judging.script = {"Do a": [Load("triage")], "Do c": ["GOOD"]}
    assert verdicts(run(".", *AGENT, JUDGE, "--repeat=1")) == {
        **({"1": "PASS"} if nested else {}),
        "should-trigger-1": "PASS",
        "should-trigger-2": "FAIL",
        "should-not-trigger-1": "FAIL",
        "should-not-trigger-2": "PASS",
    }


TRIAGE, TAGS = Load("triage"), Load("tags")
ROUTES = {
    "expected": ({"expected_skill": "triage"}, [TRIAGE], [TAGS]),
    "forbidden": ({"expected_skill": "triage", "should_not_trigger": "tags"}, [TRIAGE], [TRIAGE, TAGS]),
    "also": ({"expected_skill": "tags", "also_should_not_trigger": "triage"}, [TAGS], [TAGS, TRIAGE]),
    "alternative": ({"expected_skill": "triage", "acceptable_alternative": "tags"}, [TAGS], ["Paris."]),
    "or neither": ({"expected_skill": "triage", "acceptable_alternative": "neither"}, ["Paris."], [TAGS]),
    "neither": ({"expected_skill": "neither"}, ["Paris."], [TAGS]),
    "null": ({"expected_skill": None}, ["Paris."], ["Please sign in."]),
}  # fmt: skip


def routing(repo, keys, *names):
    repo.write("skills/tags/SKILL.md", SKILL.format("tags"))
    cases = [{"id": n, "prompt": f"Do {n}.", "reasoning": "Clear.", **keys} for n in names]
    repo.write("testing/borders/a.json", {"skills_tested": ["triage", "tags"], "test_cases": cases})


@pytest.mark.parametrize("name", ROUTES)
def test_routing_cases(repo, judging, name):
    keys, good, bad = ROUTES[name]
    routing(repo, keys, "good", "bad")
    both_ways(judging, good, bad)


def test_routing_on_a_chat_model(repo):
    routing(repo, ROUTES["forbidden"][0], "a")
    for choice, verdict in (("triage", "PASS"), ("tags", "FAIL")):
        done = run(".", "--cli", repo.script(f'print(\'{{"skill": "{choice}"}}\')'))
        assert (done.ids, done.verdict) == (["borders/a/a"], verdict)


def test_routing_to_a_skill_that_is_missing(repo, judging):
    routing(repo, {"expected_skill": "triag", "should_not_trigger": "tags"}, "a")
    judging.script = {"Do a": [TRIAGE]}
    assert run(".", *AGENT).verdict == "ERROR"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("evals/routing_evals.json", [{"query": "Go.", "expected_guide": "a.md"}]),
        ("evals/enough.json", [{"query": "Go.", "guide": "a.md", "answerable_from_guide": True}]),
        ("promptfooconfig.yaml", "prompts: [Go.]"),
    ],
)
def test_a_format_that_is_known_and_not_read_gets_one_line(repo, name, content):
    suite(repo, typed("Is right."), "a")
    repo.write(name, content)
    [line] = [line for line in run(".").err.split("\n") if name in line]
    assert "a format that is not supported" in line


def test_a_routing_case_may_be_critical(repo):
    routing(repo, {"expected_skill": "triage", "priority": "critical"}, "a")
    assert "is not critical" in run(".").err
    routing(repo, {"expected_skill": "triage", "critical": True, "tags": ["smoke"]}, "a")
    assert run(".", "--list-tags").out.split() == ["critical", "1", "smoke", "1"]
