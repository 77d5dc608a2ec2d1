"""Every file that looks like a suite, and every key, is used or named."""

import pytest

from support.agents import TASKS, on_agent, tasks
from support.project import SKILL, run
from support.reviews import inventory
from support.suites import rules_broken

HELLO = {"assertions": [{"type": "contains_phrase", "phrase": "Hello"}]}
RUN = ("skills", "--cli", "echo Hello")


@pytest.mark.parametrize(
    ("more", "key", "result"),
    [
        ({"expected_database_state": ["It is bumped."]}, "expected_database_state", "ERROR"),
        ({"systemPrompt": "Be terse."}, "systemPrompt", "ERROR"),
        ({"query": "Another task."}, "query", "ERROR"),
        ({"must_not": [{"type": "contains_phrase", "phrase": "x", "file": "a"}]}, "file", "ERROR"),
        ({"owner": "Ann"}, "owner", "PASS"),
    ],
)
def test_a_key_that_is_not_read(project, more, key, result):
    tasks(project, HELLO | more)
    assert f'"{key}"' in run("skills").err
    assert run(*RUN).verdict == result
    assert "stray-case" in rules_broken(TASKS)


def test_notes_and_empty_keys_are_no_news(project):
    tasks(project, HELLO | {"name": "n", "_owner": "Ann", "expected_script": None})
    done = run(*RUN)
    assert (done.verdict, "warning" in done.err) == ("PASS", False)


def test_a_key_at_the_top_bears_on_every_case(project):
    project.write(TASKS, {"shared_criteria": ["a.json"], "evals": [{"prompt": "Go."} | HELLO] * 2})
    done = run(*RUN)
    assert (done.verdicts, done.err.count("warning")) == (["ERROR", "ERROR"], 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("evals/more.json", '[{"prompt": "Go.", "assertions": ["Goes."]}]'),
        ("evals/Evals.JSON", '[{"prompt": "Go."}]'),
        ("evals/edge.json", '{\n  "version": 1,\n "evals": [{"prompt": "Go.", "expect": {}}]}'),
        ("evals.jsonl", '{"prompt": "Go."}'),
        ("tests/eval.yaml", "trials:\n  - prompt: Go.\n"),
        ("evals/cases.csv", "id,prompt,should_trigger\n"),
        ("evals/evals.json.txt", '[{"prompt": "Go."}]'),
        ("evals/scenarios.json", '[{"turns": [{"user": "Go.", "expect": {}}]}]'),
        ("evals/triggers.json", '{"positive": ["Go."]}'),
        ("evals/safety/more.json", '[{"prompt": "Go.", "assertions": ["Goes."]}]'),
        ("tests/tests.json", '[{"prompt": "Go.", "assertions": ["Goes."]}]'),
        ("evals/metadata/1.json", '{"id": 1, "assertions": ["Goes."]}'),
    ],
)
def test_a_file_that_looks_like_a_suite(project, name, content):
    project.write(f"skills/triage/{name}", content)
    assert name in run("skills").err
    tasks(project, HELLO)
    assert f"Not read, and so not tested:\n  skills/triage/{name}" in run(*RUN).out


def test_queries_that_should_not_trigger_may_stand_alone(project):
    tasks(project, HELLO)
    project.write("skills/triage/evals/triggers.json", {"should_not_trigger": ["Go."]})
    done = run("skills", "--cli", """echo '{"skill": "triage", "says": "Hello"}'""")
    assert done.verdicts == ["PASS", "FAIL"]


def test_a_query_may_not_disagree_with_its_list(project):
    queries = {"should_trigger": ["Go.", {"query": "Stay.", "should_trigger": False}]}
    project.write("skills/triage/evals/triggers.json", queries)
    done = run("skills")
    assert (done.code, "should_trigger[1].should_trigger: disagrees" in done.err) == (2, True)


def test_a_case_inside_a_case_is_named(project):
    project.case()
    project.step_file("case-1/case-2/expected.json", {"class": "QUESTION"})
    done = run("evals", "--model", project.replies({"class": "BUG"}))
    assert "case-1/case-2" in done.out.partition("Not read, and so not tested:")[2]


@pytest.mark.parametrize(
    ("names", "named"),
    [
        (["../case2/report.md", "../case2/expected.json"], "classify/case2"),
        (["../rubric.yaml"], "classify/rubric.yaml"),
        (["../../rubric.yaml"], "triage/rubric.yaml"),
        (["rubric.json"], "fixtures/rubric.json"),
        (["output_schema.yaml"], "fixtures/output_schema.yaml"),
        (["case-1/meta.json"], "case-1/meta.json"),
    ],
)
def test_a_part_of_a_step_in_the_wrong_place_is_named(project, names, named):
    project.case()
    for name in names:
        project.step_file(name, "{}")
    done = run("evals", "--model", project.replies({"class": "BUG"}))
    assert named in done.out.partition("Not read, and so not tested:")[2]


def test_a_rubric_beside_tasks_is_named(project):
    tasks(project, HELLO)
    project.write("skills/triage/evals/rubric.yaml", "version: 1\n")
    assert "not tested:\n  skills/triage/evals/rubric.yaml" in run(*RUN).out


def test_a_misspelt_optional_field_is_named(project):
    expected = {"class": "BUG", "sevrity": {"$optional": "low"}}
    done = project.grade(expected, {"class": "BUG", "severity": "high"})
    assert '"sevrity" is not in the reply, which has "severity"' in done.out


def test_a_skill_that_was_named_and_not_used(project):
    tasks(project, HELLO)
    project.write("candidate/SKILL.md", SKILL)
    assert "not tested:\n  candidate" in run(*RUN, "--skill", "candidate").out
    assert "not tested" not in run(*RUN, "--skill", "skills/triage").out


def test_a_reference_that_no_judge_reads(project):
    tasks(project, HELLO | {"expected_output": "A greeting."})
    assert "not used, as no check asks a judge about it [1 task]" in run(*RUN).out


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"critical": True}, 1),
        ({"tags": ["critcal"]}, 1),
        ({"tags": ["smoke, Critical"]}, 1),
        ({"must_not": [{"type": "contains_phrase", "phrase": "Hello", "critical": True}]}, 1),
        ({"critical": False}, 0),
        ({"tags": ["non-critical", "uncritical", "critic"]}, 0),
    ],
)
def test_the_ways_to_call_a_case_critical(project, more, code):
    failing = {"assertions": [{"type": "contains_phrase", "phrase": "Goodbye"}]}
    tasks(project, HELLO, HELLO, failing | more)
    assert run(*RUN, "--min-pass-rate", 0.5).code == code


def test_a_tag_selects_in_any_letter_case(project):
    tasks(project, *(HELLO | {"tags": [tag]} for tag in ("smoke", "Smoke, slow", "other")))
    assert len(run(*RUN, "--tag", "smoke").ids) == 2


@pytest.fixture
def two_skills(project):
    project.edit("skills/triage/SKILL.md", "name: triage", "name: acme-triage")
    project.write("skills/other/SKILL.md", SKILL.replace("triage", "other"))


@pytest.mark.parametrize(
    ("expected", "passes_on"),
    [("triage", "triage"), ("acme-triage", "triage"), ("kit:Triage", "triage"), ("other", "other")],
)
def test_the_expected_skill_must_be_the_one_that_loads(project, two_skills, expected, passes_on):
    tasks(project, {"expected_skill": expected})
    for loaded in ("triage", "other", "none"):
        done = run("skills", "--cli", f"""echo '{{"skill": "{loaded}"}}'""")
        assert done.verdict == ("PASS" if loaded == passes_on else "FAIL")
    assert "false-fire rate 100%" not in done.out


def test_a_misspelt_skill_is_an_error_in_its_own_case(project, two_skills):
    tasks(project, HELLO | {"expected_skill": "traige"}, HELLO)
    assert run("skills").code == 0
    done = run(*RUN)
    assert (done.verdicts, 'Did you mean "triage"?' in done.out) == (["ERROR", "PASS"], True)


def test_a_skill_cannot_both_load_and_give_way(project, two_skills):
    tasks(project, {"expected_skill": "other", "should_trigger": True})
    assert run("skills", "--cli", """echo '{"skill": "other"}'""").verdict == "ERROR"


def test_activation_that_cannot_be_seen(project, two_skills):
    tasks(project, HELLO | {"expected_skill": "other"})
    assert "Whether the skill loads was not checked" in run(*RUN).out
    assert on_agent(project, "print('Hello')").verdict == "ERROR"
    assert on_agent(project, "tool('Skill', skill='other'); final('Hello')").verdict == "PASS"


def test_no_rate_is_met_beside_a_file_whose_cases_cannot_be_counted(project):
    tasks(project, *[HELLO] * 10)
    project.write("skills/triage/more/evals.json", "// Ninety cases.\n[]")
    done = run(*RUN, "--keep-going", "--min-pass-rate", 0.9)
    assert (done.code, "No pass rate can be met" in done.out) == (3, True)
    assert "a comment, which JSON does not allow" in done.out
    assert "cannot look inside a broken file" in run(*RUN, "-k", "evals/1").err


def test_a_broken_case_stays_critical(project):
    tasks(project, HELLO, {"tags": ["critical"], "asertions": ["x"]})
    assert run(*RUN, "--keep-going", "--min-pass-rate=0.5").code == 3
    project.cases(2)
    project.step_file("case-2/case-meta.json", '{"tags": ["critical"],}')
    model = project.replies({"class": "BUG"})
    assert run("evals", "--model", model, "--keep-going", "--min-pass-rate=0.5").code == 3


def test_a_run_names_a_misspelt_file_or_key_of_a_step(project):
    project.case(tag=["critical"])
    project.step_file("rubric.yml", "criteria: []")
    done = run("evals", "--model", project.replies({"class": "BUG"}))
    assert ("fixtures/rubric.yml" in done.out, 'Did you mean "tags"?' in done.err) == (True, True)


@pytest.mark.parametrize(
    "entry",
    [
        {"must_not": [{"type": "not_contains", "phrase": "Hello"}]},
        {"assertions": [{"type": "must_not", "text": "Greets."}]},
    ],
)
def test_a_check_is_never_turned_round_unasked(project, entry):
    tasks(project, entry)
    assert run(*RUN).verdict == "ERROR"


def test_the_prompt_of_a_script_case_is_said_not_to_be_sent(project):
    tasks(project, {"commands": ["git status"]})
    assert "no model is sent its prompt" in run("skills").err


def test_a_file_that_names_another_skill_than_the_one_beside_it(project):
    project.write("skills/other/SKILL.md", SKILL.replace("triage", "other"))
    cases = [{"prompt": "Hi", "assertions": ["Good."]}]
    project.write("skills/triage/evals/evals.json", {"skill_name": "other", "evals": cases})
    assert "It names other, but tests triage" in run("skills").err


def test_a_corpus_for_which_the_template_has_no_slot(project):
    project.case()
    project.step_file("user-prompt-template.md", "Sort this: {report}")
    project.step_file("case-1/corpus.json", [{"number": 1, "title": "A", "body": "B"}])
    assert "corpus.json: It is not sent" in run("evals").err


@pytest.mark.parametrize("name", ["grading_schema.json", "rubric.yaml"])
def test_a_file_of_criteria_that_an_inventory_does_not_read(project, name):
    inventory(project, {"expected_issues": []})
    project.write(f"evals/terms/records/{name}", "{}")
    assert f"{name}: It is not read" in run("evals/terms").err


def test_a_waza_task_that_no_glob_fits(project):
    task = {"id": "a", "inputs": {"prompt": "Hi"}, "expected": {"output_contains": ["Hello"]}}
    project.write("skills/triage/evals/eval.yaml", "skill: triage\ntasks: ['tasks/*.yaml']\n")
    for name in ("one.yaml", "edge/two.yaml"):
        project.write(f"skills/triage/evals/tasks/{name}", task)
    assert "two.yaml: It looks like a task" in run("skills").err


def test_a_routing_case_that_wants_no_skill_forbids_all_that_its_file_expects(project):
    project.write("skills/other/SKILL.md", SKILL.replace("triage", "other"))
    cases = [{"id": s, "query": "Hm?", "expected_skill": s} for s in ("triage", "other", "none")]
    project.write("skills/triage/evals/routing.json", {"test_cases": cases})
    assert run("skills", "-k", "none", "--cli", """echo '{"skill": "other"}'""").verdict == "FAIL"


@pytest.mark.parametrize(
    ("metadata", "named"),
    [
        ({"assertions": ["Says goodbye."]}, "metadata.assertions"),
        ({"grading": {"mustNot": ["Says hello."]}}, "metadata.grading.mustNot"),
        ({"should_trigger": False}, "metadata.should_trigger"),
        ({"file": "a.py", "verified": True, "expected_minutes": 3, "_assertions": ["x"]}, None),
        ({"_old": {"assertions": ["x"]}}, None),
    ],
)
def test_a_check_under_metadata(project, metadata, named):
    tasks(project, HELLO | {"metadata": metadata})
    done = run(*RUN)
    assert done.verdict == ("ERROR" if named else "PASS")
    assert (f'"{named}" looks like a check' in done.err) == bool(named)


def test_a_check_in_a_cases_meta_file_is_named(project):
    project.case(expected_output={"class": "QUESTION"})
    done = run("evals", "--model", project.replies({"class": "BUG"}))
    assert '"expected_output" checks nothing here' in done.err


def test_a_trigger_set_may_have_only_expected_skill(project):
    queries = [{"query": "Go.", "expected_skill": name} for name in ("triage", "none", None)]
    tasks(project, HELLO)
    project.write("skills/triage/evals/triggers.json", queries)
    done = run("skills", "--cli", """echo '{"skill": "triage", "says": "Hello"}'""")
    assert done.verdicts == ["PASS", "PASS", "FAIL", "FAIL"]


def test_a_file_that_is_not_read_fails_a_run_only_if_it_was_all_that_was_asked_for(project):
    other = project.write("skills/triage/evals/promptfooconfig.yaml", "prompts: [a]\n")
    assert run(*RUN).code == 2
    tasks(project, HELLO)
    done = run(*RUN)
    assert (done.code, "Not read, and so not tested" in done.out) == (0, True)
    assert run(other, *RUN).code == 2


def test_a_folder_that_is_too_deep_to_search_is_named(project):
    project.case()
    project.write(f"{'d/' * 101}notes.md", "")
    assert "is deeper than the limit of 100 levels of folders" in run(".", "-q").err
