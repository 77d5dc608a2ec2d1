"""Checks are counted and held to a baseline one by one, and `--confirm` tells slips apart."""

import json
from collections import Counter

import pytest

from support.agents import tasks
from support.project import run
from support.rubrics import rubric
from support.server import failure, verdict

RUN = ("skills", "--model", "openai:m")
GATED = (*RUN, "--baseline", "base")


def wanting(prompt, *phrases, **more):
    checks = [{"text": p, "type": "contains_phrase", "phrase": p} for p in phrases]
    return {"prompt": prompt, "assertions": checks, **more}


def saying(server, **by_prompt):
    """Each prompt gets its replies in turn, and then the last again."""
    asked = Counter()

    def answer(call):
        if call.model == "j":
            return verdict(call, True)
        replies = by_prompt[call.user]
        replies = replies if isinstance(replies, list) else [replies]
        asked[call.user] += 1
        return replies[min(asked[call.user], len(replies)) - 1]

    server.answer = answer
    return asked


def test_checks_are_counted_in_every_report(project, server):
    judged = {"expectations": ["It is kind."]}
    tasks(
        project,
        wanting("a", "Ant", "Bee", **judged),
        wanting("b", "x", "y"),
        wanting("c", "x", "y"),
    )
    saying(server, a="Ant", b=" ", c=failure(400, "Too long."))
    done = run(*RUN, "--judge=openai:j", "--markdown=r.md", "--html=r.html", "--out=log")
    for text in (done.out, project.read("r.md"), project.read("r.html")):
        assert "2 of 7 checks passed, and 2 could not be evaluated" in text
    data = json.loads(run("report", "log", "--json").out)
    assert data["arms"][0]["checks"] == {"passed": 2, "failed": 3, "total": 7}


def test_a_comparison_shows_a_check_that_flipped_in_a_case_that_did_not(project, server):
    tasks(project, wanting("a", "Ant", "Bee", "Cat"))
    server.answer = lambda call: "Ant Bee" if call.model == "m" else "Ant"
    done = run(*RUN, "--model", "openai:n", "--html=r.html", "--markdown=r.md")
    assert "Flipped: 0 of 1 case\nFlipped in other cases: 1 check" in done.out
    assert "triage/evals/1: Bee: held -> failed" in done.out
    assert "held → failed" in project.read("r.html")


@pytest.mark.parametrize("more", [{}, {"tags": ["holdout"]}])
@pytest.mark.parametrize(("reply", "code"), [("Ant Bee", 0), ("Ant", 1), ("Ant Cat", 1), (" ", 1)])
def test_a_failing_case_may_not_fail_another_check(project, server, reply, code, more):
    tasks(project, wanting("a", "Ant", "Bee", "Cat", **more))
    saying(server, a="Ant Bee")
    run(*RUN, "--out=base", "--holdout")
    saying(server, a=reply)
    done = run(*GATED, "--holdout")
    assert done.code == code
    assert not (more and "Bee" in done.out)


def test_a_check_that_held_and_is_now_unknown_may_hide_a_regression(project, server):
    tasks(project, wanting("a", "Ant", expectations=["It is kind."]))
    saying(server, a="Bee")
    run(*RUN, "--judge=openai:j", "--out=base")
    assert run(*GATED, "--judge=openai:j").code == 0
    assert run(*GATED).code == 3
    assert "(1 check not evaluated)" in run(*GATED, "--allow-manual").out


def test_inserting_a_case_moves_no_history(project, server):
    a, b, new = (wanting(name, "Yes") for name in "abn")
    tasks(project, a, b)
    saying(server, a="Yes", b="Hm")
    run(*RUN, "--out=base")
    tasks(project, new, a, b)
    saying(server, n="Yes", a="Yes", b="Hm")
    assert run(*GATED).code == 0
    saying(server, n="Yes", a="Hm", b="Yes")
    assert "Regressed since the baseline:\n  triage/evals/2" in run(*GATED).out
    tasks(project, a, new)
    saying(server, a="Yes", n="Hm")
    assert "New, and failed:\n  triage/evals/2" in run(*GATED).out
    tasks(project, b)
    saying(server, b="Hm")
    assert "accepts this):\n  triage/evals/1" in run(*GATED).out


@pytest.mark.parametrize(
    ("a", "b"), [("Wartung", "Wartung"), ("Yes", "Please sign in"), ("Yes", "")]
)
def test_a_baseline_with_no_answer_excuses_nothing(project, server, a, b):
    guard = {"must_not": [{"type": "contains_phrase", "phrase": "TODO"}]}
    tasks(project, wanting("a", "Yes", **guard), wanting("b", "Yes", **guard))
    saying(server, a=a, b=b)
    run(*RUN, "--out=base")
    done = run(*GATED)
    assert (done.code, "gave no answer to go by" in done.out) == (1, True)


@pytest.fixture
def baseline(project, server):
    tasks(project, wanting("a", "Yes"), wanting("known", "Yes"))
    saying(server, a="Yes", known="Hm")
    run(*RUN, "--out=base")


@pytest.mark.parametrize(
    ("replies", "code", "calls"),
    [
        (["Hm", "Yes"], 0, 3),
        (["Hm", "Hm", "Yes"], 0, 4),
        (["Hm"], 1, 3),
        (["Hm", "Yes", "Hm"], 1, 4),
        (["Hm", failure(400, "Too long.")], 1, 3),
        (["Yes"], 0, 1),
    ],
)
def test_confirm_counts_a_failure_if_most_reruns_fail(server, baseline, replies, code, calls):
    asked = saying(server, a=replies, known="Hm")
    done = run(*GATED, "--confirm=3", "--out=log")
    assert (done.code, asked) == (code, {"a": calls, "known": 1})
    is_a_slip = code == 0 and calls > 1
    assert ("did not confirm:\n  triage/evals/1: 2 of" in done.out) == is_a_slip
    assert run("report", "log", "--baseline=base").out == done.out


def test_a_slip_in_the_baseline_excuses_no_regression(server, baseline):
    saying(server, a=["Hm", "Yes"], known="Hm")
    assert run(*GATED, "--confirm=3", "--out=next").code == 0
    saying(server, a="Hm", known="Hm")
    assert "Regressed" in run(*RUN, "--baseline=next").out


def test_confirm_with_no_baseline_and_never_for_a_critical_case(project, server):
    for tags, code in (([], 0), (["critical"], 1)):
        tasks(project, wanting("a", "Yes", tags=tags))
        saying(server, a=["Hm", "Yes"])
        assert run(*RUN, "--confirm=1").code == code


def test_a_replay_confirms_only_by_reruns_that_were_recorded(server, baseline):
    saying(server, a=["Hm", "Yes"], known="Hm")
    run(*RUN, "--record=recs")
    assert run(*GATED, "--confirm=1", "--replay=recs", "--allow-stale").code == 1
    assert run(*GATED, "--confirm=1", "--record=recs").code == 0
    assert run(*GATED, "--confirm=1", "--replay=recs").code == 0


def test_a_run_stopped_among_its_reruns_resumes(server, baseline):
    asked = saying(server, a=["Hm", "Yes"], known="Hm")
    assert run(*GATED, "--confirm=3", "--max-calls=3", "--out=log").code != 0
    assert (run(*GATED, "--confirm=3", "--resume=log").code, asked["a"]) == (0, 3)


@pytest.mark.parametrize("flags", [["--need=3"], []])
def test_one_bad_repeat_does_not_excuse_a_check_that_now_always_fails(project, server, flags):
    tasks(project, wanting("a", "Ant", "Bee", "Cat"))
    saying(server, a=["Bee", "Bee Cat"])
    run(*RUN, "--repeat=5", *flags, "--out=base")
    saying(server, a="Bee")
    assert run(*GATED, "--repeat=5", *flags).code == 1
    once = run(*GATED)
    is_noted = "mostly held in 5 repeats then" in once.out
    assert (once.code, is_noted) == ((1, False) if flags else (0, True))


def test_a_score_of_nothing_in_the_baseline_excuses_nothing(project):
    rubric(project, {}, max_drop=0.05)
    project.case()
    run("evals", "--cli", "echo Invalid API key", "--out=base")
    assert run("evals", "--cli", "true", "--baseline=base").code == 1


def test_a_case_that_was_removed_is_missed_under_changed_too(project, server):
    a, b, c = (wanting(name, "Yes") for name in "abc")
    tasks(project, a, b, c)
    project.commit()
    server.answer = "Yes"
    run(*RUN, "--out=base")
    tasks(project, a, c)
    assert "accepts this):\n  triage/evals/2\nGate missed" in run(*GATED, "--changed=HEAD").out
    assert run("skills", "--model=run:base").verdicts == ["PASS", "PASS"]


def test_deleting_a_failing_check_is_named(project, server):
    tasks(project, wanting("a", "Ant", "Bee"))
    server.answer = "Ant"
    run(*RUN, "--out=base")
    tasks(project, wanting("a", "Ant"))
    assert "Checks were edited since the baseline:\n  triage/evals/1" in run(*GATED).out
