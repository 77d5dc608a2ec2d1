"""Repeats and votes that cannot change a verdict are left out, and mislead no reader."""

import json
from collections import Counter
from itertools import product

import pytest

from support.project import SKILL, run
from support.rubrics import RUN, SCALE, rubric
from support.server import BUG, failure, verdict

TRIGGERS = "skills/triage/evals/triggers.json"
CHAT = ("skills", "--model=openai:m")
ANSWERS = {
    "y": '{"skill": "triage"}',
    "n": '{"skill": "none"}',
    "s": '{"skill": "laundry"}',
    "?": "Hm.",
    "e": failure(400, "No."),
}


def queries(project, server, *answers, **keys):
    """One query for each string, which has a letter for the answer to each repeat."""
    project.write("skills/laundry/SKILL.md", SKILL.replace("triage", "laundry"))
    entries = [{"query": f"case-{n}", "should_trigger": True} | keys for n in range(len(answers))]
    project.write(TRIGGERS, entries)
    server.calls.clear()
    left = [list(each) for each in answers]
    server.answer = lambda call: ANSWERS[left[call.number].pop(0)]


def data(*arguments):
    return json.loads(run(*arguments, "--json").out)


@pytest.mark.parametrize("need", [[], ["--need=1"], ["--need=3"]])
@pytest.mark.parametrize(
    "keys", [{}, {"should_trigger": False}, {"should_trigger": False, "expected_skill": "laundry"}]
)
def test_every_order_of_answers_gives_what_all_repeats_would(project, server, keys, need):
    def conclusions(*flags):
        queries(project, server, *product("yns?", repeat=3), **keys)
        done = data(*CHAT, "--jobs=1", *need, *flags)
        rates = done["arms"][0]["triggers"]["triage"]
        cases = [(case["verdict"], case["checks"]) for case in done["cases"]]
        assert len(server.calls) + done["saved"]["repeats"] == 3 * len(cases)
        return done["exit_status"], cases, rates["recall"], rates["false_fire_rate"]

    assert conclusions() == conclusions("--repeat=3")


def test_a_repeat_that_was_not_needed_is_no_error_anywhere(project, server):
    queries(project, server, "yy", "nn", "yny", "eyy")
    live = run(*CHAT, "--out=run.jsonl", "--junit=junit.xml", "--markdown=report.md")
    assert (live.verdicts, live.code) == (["PASS", "FAIL", "PASS", "PASS"], 1)
    assert Counter(call.number for call in server.calls) == {0: 2, 1: 2, 2: 3, 3: 3}
    assert "Saved 2 calls, as 2 repeats could not change a verdict." in live.out
    assert "Saved 2 calls" in project.read("report.md")
    assert "passed 0 of 2 repeats (1 more not needed), and needs 2" in live.out
    assert "<error" not in project.read("junit.xml")
    assert run("report", "run.jsonl", "--out=copy.jsonl").out == live.out
    assert run("report", "copy.jsonl").out == live.out
    shown = run("show", "triage/triggers/1").out
    assert ("1 more not needed" in shown, "ERROR" in shown) == (True, False)
    assert "stopped early" not in run("history").out
    spared = [each for each in project.events(kind="grade") if each.get("not_needed")]
    assert [(each["verdict"], each["trial"]["repeat"]) for each in spared] == [("SKIP", 3)] * 2


def test_rates_and_comparisons_use_the_repeats_that_every_case_got(project, server):
    queries(project, server, "yy", "yny")
    assert "in the first 2 of 3 repeats" in run(*CHAT, "--out=short").out
    [arm] = data("report", "short")["arms"]
    assert (arm["repeats_in_rates"], arm["pass_rate"], arm["pass_hat_k"]) == (2, 0.75, [0.75, 0.5])
    queries(project, server, "yyy", "yny")
    run(*CHAT, "--repeat=3", "--jobs=1", "--out=whole")
    compared = data("compare", "short", "whole")
    assert (compared["difference"], compared["cases"]) == (0, 2)
    assert "compared on its first 2" in compared["caveats"][0]


@pytest.mark.parametrize(
    ("flag", "calls"), [("--repeat=3", 3), ("--record=recs", 3), ("--model=openai:other", 6)]
)
def test_some_runs_make_every_call(project, server, flag, calls):
    queries(project, server, "yyyyyy")
    assert "at most" not in run(*CHAT, flag, "--dry-run").out
    assert ("Saved" in run(*CHAT, flag).out, len(server.calls)) == (False, calls)


def test_a_dry_run_says_at_most(project, server):
    queries(project, server, "")
    assert "openai:m: at most 3 calls" in run(*CHAT, "--dry-run").out


def test_resuming_asks_only_for_what_is_still_needed(project, server):
    queries(project, server, "yy", "yy", "yyy")
    assert run(*CHAT, "--jobs=1", "--max-calls=3", "--out=log").code == 3
    for _ in range(2):
        assert (run(*CHAT, "--resume=log").code, len(server.calls)) == (0, 6)
    queries(project, server, "y", "y", "y")
    assert run(*CHAT, "--resume=log", "--record=recs").code == 0
    replayed = run(*CHAT, "--replay=recs")
    assert (len(server.calls), "passed 2 of" in replayed.out, replayed.code) == (3, False, 0)


def test_a_budget_need_cover_only_the_calls_that_are_made(project, server):
    queries(project, server, "yy", "yy")
    assert run(*CHAT, "--max-calls=4").code == 0


def test_a_log_with_repeats_left_out_can_be_graded_again(project, server):
    queries(project, server, "yy", "nn")
    run(*CHAT, "--out=log")
    again = run("skills", "--model=run:log")
    assert (again.verdicts, "errored)" in again.out) == (["PASS", "FAIL"], False)
    queries(project, server, "yyn", "nnn")
    run(*CHAT, "--repeat=3", "--jobs=1", "--out=whole")
    assert "passed 2 of 3 repeats" in run("skills", "--model=run:whole").out


def test_a_baseline_and_its_reruns_take_a_settled_case_as_whole(project, server):
    queries(project, server, "yy", "nn")
    run(*CHAT, "--out=base")
    gated = (*CHAT, "--baseline=base", "--confirm=1")
    queries(project, server, "nnyy", "nyn")
    slip = run(*gated, "--out=run.jsonl")
    assert (slip.code, "Excused as slips" in slip.out, len(server.calls)) == (0, True, 7)
    assert "Saved 2 calls" in slip.out
    grades = project.events(kind="grade")
    assert run(*gated, "--resume=run.jsonl").code == 0
    assert project.events(kind="grade") == grades
    queries(project, server, "nnnn", "nn")
    assert "Regressed since the baseline" in run(*gated).out


def test_shards_and_holdout_cases_keep_what_was_not_needed(project, server):
    queries(project, server, "yy", "yy", tags=["holdout"])
    for index in (1, 2):
        assert run(*CHAT, "--holdout", f"--shard={index}/2", f"--out={index}.jsonl").code == 0
    merged = run("report", "1.jsonl", "2.jsonl")
    assert (merged.code, "Saved 2 calls" in merged.out) == (0, True)


def test_a_log_cannot_pass_a_case_by_calling_its_repeats_not_needed(project, server):
    queries(project, server, "yy")
    run(*CHAT, "--jobs=1", "--out=run.jsonl")
    events = project.events()
    next(each for each in events if each["event"] == "grade")["not_needed"] = True
    project.write("run.jsonl", "".join(f"{json.dumps(each)}\n" for each in events))
    assert run("report", "run.jsonl").code == 3


def voting(server, *votes):
    server.calls.clear()
    left = list(votes)
    server.answer = lambda call: verdict(call, left.pop(0)) if call.model == "j" else BUG


@pytest.mark.parametrize(
    ("votes", "asked"),
    [
        ((True, True, False), 2),
        ((False, False, True), 2),
        ((True, False, True), 3),
        ((False, True), 2),  # A tie would fail a negated check.
        ((False, False, False, True), 3),
        ((True, False), 2),
        ((2, 2, 0), 2),
        ((1, 2, 2), 3),  # It passes either way, and the score is still open.
        ((1, 0, 1, 1, 2), 4),
    ],
)
def test_voting_ends_once_the_median_is_known(project, server, votes, asked):
    rubric(project, {} if isinstance(votes[0], bool) else {"scale": SCALE, "pass_at": 1})
    project.case(expected={})
    voting(server, *votes)
    short = data(*RUN, f"--votes={len(votes)}")
    assert (short["judge"]["calls"], short["saved"]["votes"]) == (asked, len(votes) - asked)
    voting(server, *votes)
    whole = data(*RUN, f"--votes={len(votes)}", "--repeat=1")
    assert (whole["judge"]["calls"], whole["cases"]) == (len(votes), short["cases"])


def test_voting_goes_on_while_any_question_is_open(project, server):
    rubric(project, {"id": "one"}, {"id": "two"})
    project.case(expected={})
    voting(server, True, lambda check: check["check"] == 1, False)
    assert run(*RUN, "--votes=3").verdict == "FAIL"


def test_a_log_with_votes_left_out_is_graded_again_and_can_be_recorded(project, server):
    rubric(project, {})
    project.case(expected={})
    voting(server, True, True, False)
    flags = (*RUN, "--votes=3")
    live = run(*flags, "--out=log")
    assert "Saved 1 call, as 1 vote could not change a verdict." in live.out
    assert "votes that were needed differ on 0 of 1 check" in live.out
    assert run("evals", "--model=run:log", "--judge=run:log", "--votes=3").verdict == "PASS"
    assert (run(*flags, "--resume=log").verdict, len(server.calls)) == ("PASS", 3)
    assert (run(*flags, "--resume=log", "--record=recs").verdict, len(server.calls)) == ("PASS", 4)
    assert run(*flags, "--replay=recs").verdict == "PASS"


def test_a_comparison_is_open_if_a_later_repeat_left_a_case_with_no_verdict(project, server):
    for log, last in (("first", "yy"), ("second", "yne")):
        queries(project, server, *["yy"] * 49, last)
        run(*CHAT, f"--out={log}")
    compared = run("compare", "first", "second", "--require=no-worse")
    assert (compared.code, "triage/triggers/50: no verdict" in compared.out) == (3, True)


def test_logs_that_differ_in_need_for_triggers_are_not_parts_of_one_run(project, server):
    queries(project, server, "yyy", "yny")
    run(*CHAT, "-k", "triggers/1", "--out=majority")
    assert run(*CHAT, "-k", "triggers/2", "--need=3", "--out=all").code == 1
    for refused in (
        run("report", "majority", "all"),
        run(*CHAT, "-k", "triggers/1", "--need=3", "--resume=majority"),
    ):
        assert (refused.code, "only one was given --need" in refused.err) == (2, True)


def test_a_chat_model_cannot_choose_a_skill_that_it_was_not_shown(project, server):
    project.edit("skills/triage/SKILL.md", "name:", "disable-model-invocation: true\nname:")
    queries(project, server, "yyy")
    done = run(*CHAT)
    assert (done.verdict, "not one of the skills offered" in done.out) == ("FAIL", True)
