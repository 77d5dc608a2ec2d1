import json

import pytest

from support.project import FIXTURES, run
from support.suites import sound_suite

CASE = f"{FIXTURES}/case-1-crash"


def played(*flags):
    return json.loads(run("mutate", "evals", "--json", *flags).out)


def not_caught():
    [step] = played()["steps"]
    return {
        f"{each['model']} {each['detail']}" if each["model"] == "one-wrong" else each["model"]: (
            each["status"]
        )
        for each in step["mutants"]
        if each["status"] != "caught"
    }


def test_a_sound_suite_catches_them_all(project):
    sound_suite(project)
    result = run("mutate", "evals", "--min-score", 1)
    assert result.code == 0
    assert "Score 100% on 1 step: 6 caught, 0 survived, 0 undecided" in result.out


@pytest.mark.parametrize(
    ("expected", "survivors"),
    [
        (lambda a: {"class": "BUG"}, {"constant"}),
        (lambda a: {"class": {"$one_of": [a, "QUESTION"]}}, {"constant"}),
        (lambda a: {"class": "BUG", "comment": {"$regex": r"^\d{3}-[xy]$"}}, {"constant"}),
        (lambda a: {"class": a, "comment": {"$min_length": 5}}, {"one-wrong comment"}),
        (lambda a: {"class": a, "comment": {"$not": "Go away."}}, {"one-wrong comment"}),
        (lambda a: {"class": a, "n": {"$between": [1, 9]}, "m": {"k": [len(a)]}}, set()),
        (
            lambda a: {"class": {"$min_length": 1}},
            {"refusing", "echo", "constant", "one-wrong class"},
        ),
        (
            lambda a: {"class": {"$max_length": 500}},
            {"refusing", "echo", "blanks", "constant", "one-wrong class"},
        ),
        (
            lambda a: {"comment": {"$mentions": ["crashes" if a == "BUG" else "CSV"]}},
            {"echo", "constant", "one-wrong class"},
        ),
        (
            lambda a: {"mention_sorry": False},
            {"constant", "one-wrong raw_output"},
        ),
    ],
)
def test_which_bad_models_survive(project, expected, survivors):
    sound_suite(project, expected)
    assert not_caught() == dict.fromkeys(survivors, "survived")
    assert run("mutate", "evals").code == bool(survivors)


def test_a_case_whose_right_answer_is_empty_is_no_fault_unless_all_are(project):
    project.step_file("output-spec.md", "List the findings.")
    project.case("case-1", {"findings": []})
    assert not_caught().keys() == {"blanks", "constant"}
    project.case("case-2", {"findings": ["leak"]})
    assert not_caught() == {}


def test_one_weak_case_among_sound_ones_is_named(project):
    sound_suite(project)
    project.case("case-4-weak", {"raw_output": {"$regex": "request"}})
    assert "SURVIVED   refusing\n    Passes case-4-weak.\n    Expect" in run("mutate", "evals").out


def test_what_only_a_judge_could_catch_is_not_caught(project):
    project.step_file("output-spec.md", "Explain.")
    project.case("case-1", {"reason": "It crashes."})
    project.case("case-2", {"reason": "It asks."})
    assert set(not_caught().values()) == {"undecided"}
    assert played()["score"] == pytest.approx(2 / 6)
    assert (run("mutate", "evals").code, run("mutate", "evals", "--min-score", 0.5).code) == (3, 1)


def test_the_score_can_gate(project):
    sound_suite(project, lambda a: {"class": "BUG"})
    assert [played("--min-score", x)["exit_status"] for x in (0.8, 0.9)] == [0, 1]


@pytest.mark.parametrize(
    ("name", "reply", "status", "said"),
    [
        ("pass-1.txt", '\ufeff{"class": "bug",\r\n"reason": "a"}', 0, "1 graded as named"),
        ("pass-1.txt", '{"class": "QUESTION", "reason": "a"}', 1, 'expected "BUG", got "QUESTION"'),
        ("fail-1.txt", '{"class": "BUG", "reason": "a"}', 1, "ACCEPTED"),
        ("fail-1.txt", '{"class": "BUG", "reason": "b"}', 0, "0 graded as named, 0 not, 1 left"),
    ],
)
def test_example_replies_are_verified_whatever_the_score(project, name, reply, status, said):
    sound_suite(project, lambda a: {"class": a, "reason": "a"})
    project.write(f"{CASE}/replies/{name}", reply)
    result = run("mutate", "evals", "--min-score", 0)
    assert (result.code, said in result.out) == (status, True)


def test_a_broken_suite_or_a_model_without_rules_is_refused(project):
    sound_suite(project)
    assert "--model is for --rules" in run("mutate", "evals", "--model", "openai:m").err
    project.write(f"{CASE}/expected.json", {})
    assert run("mutate", "evals").code == 2
