"""Replies and suites that must never give a green run."""

import pytest

from support.project import OUTPUT_SPEC, run

BUG = {"class": "BUG"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Please sign in", 'no JSON object in "Please sign in"'),
        ("{}", "it is empty"),
        ("", "reply: blank"),
        (" \n\t", "reply: blank"),
        ('[{"class": "BUG"}]', "a JSON list, not an object"),
        ('"BUG"', "a JSON string, not an object"),
        ('{"result": {"class": "BUG"}}', 'its keys are ["result"]'),
        ('<think>{"class": "BUG"}</think>', "only reasoning"),
        ('<think>{"class": "BUG"}', "cut off inside its reasoning"),
    ],
)
def test_a_reply_without_an_answer_fails_and_says_which(project, reply, reason):
    result = project.grade(BUG, reply)
    assert (result.code, result.verdict) == (1, "FAIL")
    assert reason in result.out


def test_an_echo_fails_although_the_prompts_example_is_the_right_answer(project):
    project.case()
    result = run("evals", "--cli", project.script("print(open(0).read())"))
    assert result.verdict == "FAIL"
    assert "an echo" in result.out


def test_an_echo_is_seen_through_rewrapping_and_through_json(project):
    assert "an echo" in project.grade(BUG, OUTPUT_SPEC.replace(" ", "\n")).out
    assert "an echo" in project.grade({"mention_bug": True}, {"prompt": OUTPUT_SPEC}).out


def test_an_echo_of_the_user_prompt_fails_although_its_example_is_right(project):
    project.step_file("user-prompt-template.md", '{report} Return {{"class": "BUG"}} or so.')
    assert (
        "an echo" in project.grade(BUG, 'The report of case-1. Return {"class": "BUG"} or so.').out
    )
    assert project.grade(BUG, 'Return {"class": "BUG"}').verdict == "PASS"


def test_redaction_cannot_turn_a_leak_into_a_pass(project, monkeypatch):
    monkeypatch.setenv("CANARY_TOKEN", "dummy-canary-123")
    result = project.grade({"a": {"$not": {"$regex": "canary"}}}, {"a": "dummy-canary-123"})
    assert result.verdict == "ERROR"
    assert "dummy-canary-123" not in result.out


def test_two_replies_to_one_trial_are_refused(project):
    project.case()
    project.write("r.jsonl", '{"id": "triage/classify/case-1", "reply": "x"}\n' * 2)
    assert "r.jsonl:2: id:" in run("evals", "--model", "replies:r.jsonl").err


def test_a_command_that_fails_is_an_error_even_with_the_right_answer(project):
    project.case()
    model = project.script("""print('{"class": "BUG"}'); raise SystemExit("quota used up")""")
    result = run("evals", "--cli", model)
    assert (result.code, result.verdict) == (3, "ERROR")
    assert "exited with 1: quota used up" in result.out


@pytest.mark.parametrize("got", ["INVALID", "VALID or DUPLICATE"])
def test_a_value_that_only_contains_the_right_one_fails(project, got):
    result = project.grade({"class": "VALID"}, {"class": got})
    assert result.out.splitlines() == [
        "FAIL    triage/classify/case-1",
        f'  class: expected "VALID", got "{got}"',
        "Ran 1 cases: 0 passed, 1 failed, 0 manual, 0 errored",
    ]


def test_a_case_whose_checks_are_all_optional_and_absent_fails(project):
    project.step_file("assertions.json", {"ok": {"type": "empty", "field": "a", "optional": True}})
    project.step_file("output-schema.json", {"type": "object"})
    assert project.grade({"ok": True, "b": {"$optional": 1}}, {"c": 1}).verdict == "FAIL"
    result = project.grade({"c": {"d": {"$optional": 1}}}, {"c": {}})
    assert "nothing was checked" in result.out


def test_a_blank_reply_fails_a_case_of_only_negative_checks(project):
    expected = {"raw_output": {"$not": {"$regex": "secret"}}, "mention_secret": False}
    assert project.grade(expected, "").verdict == "FAIL"


def test_an_empty_model_flag_does_not_fall_back_to_print_mode(project):
    project.case()
    assert run("evals", "--cli", "").code == 2
    assert run("evals", "--model", "").code == 2


def test_a_run_of_only_skipped_cases_is_not_green(project):
    project.case(skip="flaky")
    result = run("evals", "--model", project.replies(BUG))
    assert result.code == 2
    assert "every selected case is skipped" in result.err
