import json
import subprocess
import sys

import pytest

from support.project import FIXTURES, run
from support.rubrics import RUN, SCALE, rubric, scored_suite, scripted
from support.server import failure, verdict


def results(*flags):
    return json.loads(run(*RUN, "--json", *flags).out)


def scores(*flags):
    return [(case["verdict"], case["score"]) for case in results(*flags)["cases"]]


def test_weighted_criteria_are_ruled_on_in_one_call(project, server):
    five = dict.fromkeys(range(1, 6), "So.")
    rubric(project, {"scale": SCALE, "weight": 3}, {"id": "b", "scale": five}, {"id": "c"})
    project.case(expected={})
    scripted(server, "2", lambda check: {"faithful": 2, "b": 4, "c": False}[check["name"]])
    assert scores() == [("FAIL", pytest.approx((3 * 1 + 0.75 + 0) / 5))]
    assert len(server.calls) == 2


def test_a_field_against_a_reference(project, server):
    rubric(project, {"scale": SCALE, "field": "notes[0]", "reference": True, "pass_at": 1})
    project.case(expected={})
    assert "needs a reference.md" in run(*RUN).err
    project.write(f"{FIXTURES}/case-1/reference.md", "\ufeffThe truth.\r\n")
    server.answer = lambda call: verdict(call, 1) if call.model == "j" else '{"notes": ["Mine."]}'
    assert scores() == [("PASS", 0.5)]
    [check] = server.calls[1].checks
    assert (check["reference"], check["candidate"]) == ("The truth.", "Mine.")
    assert "The truth." not in server.calls[0].user


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        ({"check": "code", "must": {"$max_length": 5}}, {}),
        ({"field": "absent"}, {}),
        ({}, {"mention_sorry": True}),
    ],
)
def test_a_failed_local_check_scores_0_and_costs_no_call(project, server, criterion, expected):
    rubric(project, {"scale": SCALE}, {"id": "other"} | criterion)
    project.case(expected=expected)
    scripted(server, "2")
    assert (scores(), len(server.calls)) == ([("FAIL", 0)], 1)


@pytest.mark.parametrize("level", [7, -1, 1.5, "2", True, None, float("nan")])
def test_a_level_off_the_scale_is_an_error_and_no_score(project, server, level):
    scored_suite(project, server, "2")
    scripted(server, "2", lambda check: level)
    assert scores() == [("ERROR", None)]


def test_only_approved_criteria_are_checks(project, server):
    rubric(project, {"status": "proposed"}, {"id": "b", "status": "rejected"})
    project.case(expected={})
    result = run(*RUN)
    assert (result.code, server.calls) == (2, [])
    assert "faithful is only proposed" in result.err
    assert "would check nothing" in result.err


@pytest.mark.parametrize(
    ("criterion", "said"),
    [
        ({"status": "aproved"}, 'Did you mean "approved"?'),
        ({"scale": {1: "Only."}}, "needs at least 2"),
        ({"scale": {"low": "a", "high": "b"}}, "A level is a whole number"),
        ({"scale": SCALE, "pass_at": 0}, "above its lowest"),
        ({"check": "code"}, "needs `must`"),
        ({"check": "code", "must": {"$regex": "("}}, "not a valid regular expression"),
        ({"check": "code", "must": "TODO(skill-eval): x"}, "placeholder"),
        ({"must": "x"}, "only for `check: code`"),
        ({"weight": float("nan")}, "Put it in quotes"),
    ],
)
def test_a_broken_rubric(project, criterion, said):
    rubric(project, criterion)
    project.case(expected={})
    result = run("evals")
    assert (result.code, "rubric.yaml" in result.err, said in result.err) == (2, True, True)


@pytest.mark.parametrize(
    ("ballots", "result"),
    [([2, 0, 2], ("PASS", 1)), ([2, 1, 0], ("FAIL", 0.5)), ([2, 0], ("FAIL", 0))],
)
def test_votes_take_the_lower_median_and_show_the_split(project, server, ballots, result):
    scored_suite(project, server, "2")
    left = iter(ballots)
    scripted(server, "2", lambda check: next(left))
    votes = ("--votes", len(ballots))
    assert scores(*votes, "--record", "recs", "--out", "log") == [result]
    for again in (
        run(*RUN, *votes, "--replay", "recs"),
        run(*RUN[:3], "--judge", "run:log", *votes),
    ):
        assert f"note: the judge's votes on faithful differ: {ballots}" in again.out
        assert "The judge's votes differ on 1 of 1 check." in again.out


@pytest.mark.parametrize(
    ("levels", "threshold", "flags", "status", "said"),
    [
        ("222222222221", 0.8, (), 0, "Score 0.958 (95% lower bound 0.884) on 12 cases meets"),
        ("2221", 0.8, (), 1, "Score 0.875 (95% lower bound 0.581) on 4 cases misses"),
        ("222222222221", 0.8, ("--min-score", 0.9), 1, "misses the threshold of 0.9"),
        ("2221", 0.8, ("--min-score", 0.1), 1, "misses the threshold of 0.8"),
        ("2221", 0.8, ("--min-pass-rate", 0), 1, "misses"),
        ("2221", None, (), 1, "Score 0.875"),
        ("2221", None, ("--min-score", 0.5), 0, "Gate met"),
        ("2221", 0.1, ("-k", "case-3", "-k", "case-4"), 1, "Score 0.750"),
        ("2", 0.5, (), 3, "cannot show"),
        ("2221", 0.1, ("-k", "case-4", "--min-pass-rate", 0), 1, "Only part of the step ran"),
    ],
)
def test_the_threshold(project, server, levels, threshold, flags, status, said):
    scored_suite(project, server, levels, **({"threshold": threshold} if threshold else {}))
    result = run(*RUN, *flags)
    assert (result.code, said in result.out) == (status, True), result.out


def test_weights_skips_errors_and_critical_cases(project, server):
    scored_suite(project, server, "22212", threshold=0.1)
    project.case("case-4", {}, weight=3)
    project.case("case-5", {}, weight=100, skip="later")
    [score] = results()["arms"][0]["scores"]
    assert (score["score"], score["skipped"]) == (0.75, ["triage/classify/case-5"])
    assert run(*RUN).code == 0
    project.case("case-4", {}, tags=["critical"])
    assert run(*RUN).code == 1
    project.case("case-4", {}, tags=[])
    server.queue = [failure(400, "no")]
    result = run(*RUN, "-j", 1)
    assert (result.code, "on 3 cases (1 more not scored)" in result.out) == (3, True)


@pytest.mark.parametrize(
    ("now", "flags", "status"), [("2221", (), 0), ("2211", (), 1), ("2221", ("--max-drop", 0.1), 1)]
)
def test_a_tolerated_drop(project, server, now, flags, status):
    scored_suite(project, server, "2222", max_drop=0.125)
    assert "max_drop was not applied" in run(*RUN, "--out", "base").out
    scripted(server, now)
    result = run(*RUN, "--baseline", "base", *flags)
    assert (result.code, "triage/classify/case-4: 1.00 -> 0.50" in result.out) == (status, True)


def test_merged_shards_get_the_threshold(project, server):
    scored_suite(project, server, "222222222221", threshold=0.8)
    assert [run(*RUN, "--shard", f"{i}/2", "--out", i).code for i in (1, 2)] == [0, 1]
    assert run("report", 1, 2).code == 0


def test_a_score_gate_needs_a_rubric(project, server):
    project.case()
    assert (run(*RUN, "--min-score", 0.5).code, server.calls) == (2, [])


@pytest.mark.parametrize(
    ("limits", "then", "status"),
    [
        ({"max_drop": 0.01}, "2", 1),
        ({"threshold": 0.99}, "2", 1),
        ({"max_drop": 0.2}, "2", 0),
        ({"threshold": 0.99}, "1", 0),
    ],
)
def test_compare_holds_the_second_to_the_rubric(project, server, limits, then, status):
    scored_suite(project, server, "2" * 11 + then, **limits)
    run(*RUN, "--out", "a")
    scripted(server, "2" * 11 + "1")
    run(*RUN, "--out", "b")
    done = run("compare", "a", "b", "--require=no-worse", "--margin=.5")
    assert (done.code, "fell past a rubric's limits" in done.out) == (status, bool(status))


def test_the_summary_names_what_of_a_rubric_was_not_applied(project, server):
    scored_suite(project, server, "22")
    rubric(project, {}, {"id": "no-refund", "status": "proposed"}, threshold=0.9)
    said = run(*RUN, "--shard=1/2", "--junit=junit.xml").out
    assert "its threshold was not applied" in said
    assert "This is one shard" in said
    for report in (said, project.read("junit.xml")):
        assert "no-refund is only proposed" in report
    options = ("--skill-eval-model=openai:m", "--skill-eval-judge=openai:j", "-k", "case-1")
    argv = [sys.executable, "-m", "pytest", "evals", *options]
    said = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    assert ("is only proposed" in said, "threshold was not applied" in said) == (True, True)
