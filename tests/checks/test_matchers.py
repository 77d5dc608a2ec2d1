import itertools
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.checks.grading import grade_locally
from skill_evals.core.case import Case
from skill_evals.core.transcript import Transcript
from skill_evals.suites.readers.fixtures.expected import GradingRules
from support.strategies import json_values

ABSENT = ...  # Stands for a field that the reply lacks.


def answer(**fields):
    return {"id": 1, **{key: value for key, value in fields.items() if value is not ABSENT}}


@pytest.mark.parametrize(
    ("expected", "accepted", "rejected"),
    [
        ("Needs Info", ["needs  info", " NEEDS\nINFO "], ["needs_info", "", None, ABSENT]),
        ("naïve", ["NAI\u0308VE"], ["naive"]),
        (1, [1.0], [True, "1", 2]),
        (False, [False], [0, None, "false"]),
        (None, [None], [ABSENT, "", 0]),
        (["a", "b"], [["A", "b"]], [["b", "a"], ["a"], ["a", "b", "c"], "ab"]),
        ([], [[]], [[1], None, {}]),
        ({"a": {"b": None}}, [{"a": {"b": None, "c": 1}}], [{"a": {}}, {"a": None}]),
        ({}, [{}], [{"a": 1}, []]),
        ({"$one_of": ["low", {"$between": [1, 2]}]}, ["LOW", 1.5], ["high", 3, ABSENT]),
        ({"$not": "low"}, ["high"], ["LOW", None, ABSENT, ["low"]]),
        ({"$mentions": ["1.2", "don't"]}, ["Don\u2019t use 1.2."], ["don't use 1.2.9"]),
        ({"$not": {"a": 1}}, [{"a": 2}], [{"a": 1}, {}, "text"]),
        ({"$not": {"$between": [1, 2]}}, [3], [1, "3"]),
        ({"$not": {"$includes": [{"a": 1}]}}, [[], [{"a": 2}]], [[{"a": 1}], [{}], "text"]),
        ({"$between": [0, 1]}, [0, 0.5, 1], [-0.1, 1.1, True, "1"]),
        ({"$unordered": ["a", "a", "b"]}, [["b", "A", "a"]], [["a", "b", "b"], ["a", "b"]]),
        ({"$includes": [{"$regex": "a"}, "ab"]}, [["ab", "x", "ac"]], [["ab"], "ab"]),
        (
            {"$mentions": ["auth", "unit test"]},
            [["x\nAuth", "a unit-test"]],
            [["author unit test"]],
        ),
        ({"$mentions": ["auth"]}, [[{"a": "auth"}]], [{"auth": "x"}, None]),
        ({"$mentions": ["完了", "C++"]}, ["作業は完了しました in C++20"], ["完 C++"]),
        ({"$regex": r"v\d"}, ["in v2", ["v2"]], ["V2", None]),
        ({"$regex": '"é"'}, [["é"]], ["é"]),
        ({"$min_length": 2}, ["ab", [1, 2], {"a": 1, "b": 2}], ["a", [], 100, None]),
        ({"$max_length": 1}, ["", [1]], ["ab", [1, 2], 1, None]),
        ({"$optional": "a"}, ["a", ABSENT], ["b", None]),
        ({"$regex": "a", "$max_length": 2}, ["ab"], ["abc", "b"]),
    ],
    ids=str,
)
def test_a_value_holds_and_fails_where_it_should(project, expected, accepted, rejected):
    for values, verdict in ((accepted, "PASS"), (rejected, "FAIL")):
        for value in values:
            assert project.grade({"id": 1, "x": expected}, answer(x=value)).verdict == verdict, (
                value
            )


@pytest.mark.parametrize(
    ("assertion", "true_of", "false_of", "untestable"),
    [
        ({"type": "regex", "pattern": "^a.b$", "flags": "ism"}, ["x\nA\nB"], ["ab"], [None]),
        ({"type": "regex", "pattern": r'^\["é"\]$', "flags": ""}, [["é"]], [["É"]], [None]),
        ({"type": "contains", "substring": "a.b"}, ["xa.by"], ["A.B", "axb"], [None]),
        ({"type": "contains", "substring": "ß", "flags": "i"}, ["SS"], ["s"], [None]),
        ({"type": "contains_all", "substrings": ["a", "b"]}, ["ba", ["a", "b"]], ["a"], [None]),
        ({"type": "empty"}, ["", [], {}, None], ["a", [0], 0, False], []),
        ({"type": "non_empty"}, ["a", [0], 0, False], ["", [], {}, None], []),
        ({"type": "field_true"}, [True], [False], ["true", 1, None]),
        ({"type": "max_length", "max": 1}, ["a", [[1, 2]]], ["ab", [1, 2]], [None, 1]),
    ],
    ids=str,
)
@pytest.mark.parametrize("negate", [False, True])
@pytest.mark.parametrize("expected", [False, True])
def test_an_assertions_truth_must_be_as_expected(
    project, assertion, true_of, false_of, untestable, negate, expected
):
    project.step_file("assertions.json", {"it": {**assertion, "field": "x", "negate": negate}})
    passing, failing = (true_of, false_of) if expected != negate else (false_of, true_of)
    for values, verdict in ((passing, "PASS"), ([*failing, *untestable, ABSENT], "FAIL")):
        for value in values:
            assert project.grade({"id": 1, "it": expected}, answer(x=value)).verdict == verdict, (
                value
            )


@pytest.mark.parametrize("field", ["a.1.b", "a[1].b"])
def test_a_field_may_have_list_indexes(project, field):
    project.step_file("assertions.json", {"it": {"type": "field_true", "field": field}})
    assert project.grade({"it": True}, {"a": [{}, {"b": True}]}).verdict == "PASS"
    assert "the reply lacks this field" in project.grade({"it": True}, {"a": [{"b": True}]}).out


def test_an_optional_assertion_excuses_only_absence(project):
    project.step_file("assertions.json", {"it": {"type": "empty", "field": "x", "optional": True}})
    assert project.grade({"id": 1, "it": True}, answer()).verdict == "PASS"
    assert project.grade({"id": 1, "it": True}, answer(x="a")).verdict == "FAIL"


def test_a_list_under_an_assertion_needs_the_assertion_and_each_item(project):
    project.step_file("assertions.json", {"cc": {"type": "max_length", "field": "cc", "max": 2}})
    expected = {"cc": ["@ann"]}
    assert project.grade(expected, {"cc": ["@bo", "@ann"]}).verdict == "PASS"
    assert project.grade(expected, {"cc": ["@ann-marie"]}).verdict == "FAIL"
    assert project.grade(expected, {"cc": ["@ann", "@bo", "@cy"]}).verdict == "FAIL"


@pytest.mark.parametrize(
    ("expected", "reply", "verdict"),
    [
        (True, {"a": [{"b": "Add TEST_coverage."}]}, "PASS"),
        (True, "In prose: test-coverage is low.", "PASS"),
        (True, {"test_coverage": "low"}, "FAIL"),
        (True, {"a": "contest coverage"}, "FAIL"),
        (True, {"a": "test", "b": "coverage"}, "FAIL"),
        (True, "<think>test coverage?</think>Fine.", "FAIL"),
        (True, "Raise test coverage with `config = {}`.", "PASS"),
        (False, 'Test coverage is low. {"ok": "yes"}', "FAIL"),
        (False, "```json\n{}\n```", "FAIL"),
        (False, {"a": "fine"}, "PASS"),
        (False, {"a": "test coverage"}, "FAIL"),
        (False, {"a": 1}, "FAIL"),
        (["mock", "flaky"], {"a": "a mock", "b": "Flaky"}, "PASS"),
        (["mock", "flaky"], {"a": "a mock"}, "FAIL"),
    ],
)
def test_mentions_are_whole_words_in_string_values(project, expected, reply, verdict):
    assert project.grade({"mention_test_coverage": expected}, reply).verdict == verdict


def test_a_failed_mention_quotes_the_phrase_and_points_to_the_alternatives(project):
    out = project.grade({"mention_test_coverage": True}, {"a": "untested"}).out
    assert all(part in out for part in ('"test coverage"', "$mentions", "$judge"))


def test_a_step_that_answers_in_prose_is_checked_through_raw_output(project):
    expected = {"raw_output": {"$regex": "^Thanks.*soon$"}}
    assert project.grade(expected, "<think>Hm.</think>Thanks, more soon\n").verdict == "PASS"
    assert project.grade(expected, {"raw_output": "Thanks, more soon"}).verdict == "FAIL"


@pytest.mark.parametrize(
    ("reference", "value", "verdict"),
    [
        ("It crashes.", "it  crashes.", "PASS"),
        ("", None, "PASS"),
        ([], "", "PASS"),
        ("It crashes.", " ", "FAIL"),
        ("It crashes.", ABSENT, "FAIL"),
        (["auth"], [], "FAIL"),
        ([], ["auth"], "FAIL"),
        ({"why": "a"}, {"how": "a"}, "FAIL"),
        ("It crashes.", "It falls over.", "MANUAL"),
        ({"$optional": "It crashes."}, "It falls over.", "MANUAL"),
        (["a", "b"], ["both"], "MANUAL"),
        ({"$regex": "crash"}, "It falls over.", "FAIL"),
        ([{"$regex": "crash"}], ["It falls over."], "FAIL"),
    ],
)
def test_prose_without_a_judge(project, reference, value, verdict):
    result = project.grade({"a": [{"reason": reference}]}, {"a": [answer(reason=value)]})
    assert (result.verdict, result.code) == (verdict, {"PASS": 0, "FAIL": 1, "MANUAL": 3}[verdict])


def test_the_grading_schema_adds_and_removes_prose_fields(project):
    project.step_file("grading-schema.json", {"prose_fields": ["why"], "exact_fields": ["reason"]})
    assert project.grade({"why": "a"}, {"why": "b"}).verdict == "MANUAL"
    assert project.grade({"reason": "a"}, {"reason": "b"}).verdict == "FAIL"


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ({"a": {"b": "X"}, "reason": "r"}, "PASS"),
        ({"a": {"b": "x"}, "reason": "r"}, "FAIL"),
        ({"a": {"b": "X"}, "reason": "s"}, "FAIL"),
        ({"a": {"b": "X"}, "reason": "r", "extra": 1}, "FAIL"),
        ({"a": {"b": "X", "extra": 1}, "reason": "r"}, "FAIL"),
    ],
)
def test_exact_is_verbatim_and_allows_no_extra_keys(project, reply, verdict):
    assert project.grade({"a": {"b": "X"}, "reason": "r"}, reply, "--exact").verdict == verdict


def test_exact_allows_the_keys_that_an_assertion_may_read(project):
    project.step_file("assertions.json", {"it": {"type": "non_empty", "field": "x"}})
    assert project.grade({"id": 1, "it": True}, answer(x="a"), "--exact").verdict == "PASS"


def test_every_failure_is_reported_with_its_field(project):
    result = project.grade({"a": 1, "b": [{"c": "x"}], "d": None}, {"a": 2, "b": [{"c": "y"}]})
    assert result.out.splitlines()[1:4] == [
        "  a: expected 1, got 2",
        '  b[0].c: expected "x", got "y"',
        "  d: expected null, got nothing (the reply lacks this field)",
    ]


def test_long_strings_show_where_they_part(project):
    result = project.grade({"a": "x" * 300 + "left"}, {"a": "x" * 300 + "right"})
    assert 'first difference: "left" against "right"' in result.out


def test_every_reply_must_meet_the_output_schema(project):
    schema = {"required": ["why"], "properties": {"why": {"pattern": "^because"}}}
    project.step_file("output-schema.json", schema)
    assert project.grade({"id": 1}, answer(why="because")).verdict == "PASS"
    assert "'why' is a required property" in project.grade({"id": 1}, answer()).out
    assert 'why: "no" does not match' in project.grade({"id": 1}, answer(why="no")).out


def test_a_runaway_pattern_is_an_error_even_when_negated(project):
    result = project.grade({"x": {"$not": {"$regex": "^(a|aa)+$"}}}, {"x": "a" * 80 + "b"})
    assert result.verdict == "ERROR"
    assert "limit of 1 second" in result.out


def passes(expected, value):
    case = Case("id", Path(), checks=GradingRules().checks({"x": expected}))
    return grade_locally(case, Transcript(json.dumps({"x": value}))).verdict == "PASS"


@given(json_values)
def test_a_value_matches_itself_and_not_its_negation(value):
    assert passes(value, value)
    assert not passes({"$not": value}, value)


@given(json_values, json_values)
def test_a_check_and_its_negation_never_both_hold(expected, value):
    assert not (passes(expected, value) and passes({"$not": expected}, value))


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=3), min_size=1, max_size=4),
    st.lists(st.integers(0, 3), max_size=5),
)
def test_pairing_agrees_with_brute_force(choices, values):
    orders = itertools.permutations(values, len(choices))
    possible = any(all(v in c for v, c in zip(order, choices, strict=True)) for order in orders)
    assert passes({"$includes": [{"$one_of": each} for each in choices]}, values) == possible
