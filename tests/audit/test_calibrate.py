import json
import re

import pytest

from skill_evals.audit.judges.screening import STARTER_SET
from support.project import SAMPLES, json_lines, run
from support.rubrics import RUN, level_in, rubric, scored_suite, scripted
from support.server import verdict

STARTER = json_lines(STARTER_SET.read_text(encoding="utf-8"))


def calibrated(*arguments):
    return json.loads(run("calibrate", *arguments, "--json").out)


def label(project, truth, *flags):
    """Labels whatever is drawn, and then edits the file to say the truth."""
    shown = run("label", "log", "--by", "ann", *flags, stdin="0\n" * 999)
    lines = json_lines(project.read("labels.jsonl"))
    edited = [each | {"label": truth(int(each["id"].rpartition("-")[2]))} for each in lines]
    project.write("labels.jsonl", "\r\n".join(map(json.dumps, edited)))
    return shown


def test_the_sample_mixes_passes_and_fails_and_hides_the_verdict(project, server):
    scored_suite(project, server, "0" * 3 + "2" * 27)
    run(*RUN, "--out", "log")
    shown = run("label", "log", "--sample", 6, "--by", "ann", stdin="7\n2 fine\n0\ns\n1\nq\n")
    assert "Scripted" not in shown.out
    saved = json_lines(project.read("labels.jsonl"))
    assert [(each["label"], each["by"]) for each in saved] == [(2, "ann"), (0, "ann"), (1, "ann")]
    assert saved[0]["reason"] == "fine"
    other = run("label", "log", "--sample", 6, "--labels", "other", stdin="s\n" * 6)
    assert sorted(re.findall(r"of level (\d)", other.out)) == list("000222")
    assert "[1 of 27]" in run("label", "log", stdin="").out


def test_labels_settle_manual_checks_of_that_very_reply_and_never_overrule_a_judge(project, server):
    scored_suite(project, server, "20")
    run(*RUN[:3], "--out", "log")
    label(project, lambda number: 2)
    again = ("evals", "--labels", "labels.jsonl", "--model")
    settled = run(*again, "run:log")
    assert (settled.code, len(re.findall("  note: .*a label by ann", settled.out))) == (0, 2)
    judged = run(*again, "run:log", *RUN[3:])
    assert (judged.verdicts, "stands against a label by ann" in judged.out) == (
        ["PASS", "FAIL"],
        True,
    )
    scripted(server, "10")
    assert run(*again, "openai:m").verdicts == ["MANUAL", "PASS"]
    rubric(project, {"criterion": "It is brief."})
    assert run(*again, "run:log").verdicts == ["MANUAL", "MANUAL"]


def test_a_check_for_a_person_never_reaches_the_judge_and_the_lower_label_counts(project, server):
    scored_suite(project, server, "2")
    rubric(project, {"check": "person"})
    assert (run(*RUN, "--out", "log").verdict, len(server.calls)) == ("MANUAL", 1)
    run("label", "log", "--by", "ann", stdin="y\n")
    assert run(*RUN, "--labels", "labels.jsonl").verdict == "PASS"
    line = project.read("labels.jsonl")
    project.write("labels.jsonl", line.replace("true", "false", 1).replace("ann", "bo") + line)
    assert run(*RUN, "--labels", "labels.jsonl").verdict == "FAIL"


@pytest.mark.parametrize(
    ("levels", "judge", "advice"),
    [
        ("20" * 10, level_in, "trust"),
        ("20" * 9 + "2", level_in, "confirm by hand"),
        ("20" * 15, lambda check: 2, "confirm by hand"),
        ("20" * 15, lambda check: 0, "confirm by hand"),
        ("2" * 30, lambda check: 2, "confirm by hand"),
    ],
)
def test_advice(project, server, levels, judge, advice):
    scored_suite(project, server, levels)
    scripted(server, levels, judge)
    run(*RUN, "--out", "log")
    label(project, lambda number: int(levels[number - 1]))
    before, calls = project.read("log"), len(server.calls)
    assert f"Advice: {advice}." in run("calibrate", "log").out
    assert (project.read("log"), len(server.calls)) == (before, calls)


def test_a_sample_drawn_by_verdict_is_weighted_back(project, server):
    scored_suite(project, server, "0" * 10 + "2" * 50)
    run(*RUN, "--out", "log")
    label(project, lambda number: 0 if number <= 10 else 2, "--sample", 20)
    lines = json_lines(project.read("labels.jsonl"))
    for each in [each for each in lines if each["label"] == 2][:2]:
        each["label"] = 1
    project.write("labels.jsonl", "\n".join(map(json.dumps, lines)))
    found = calibrated("log")
    # A fifth of its 50 passes are wrong, so it catches 10 of 20 bad replies, and not 10 of 12.
    assert [found["specificity"][key] for key in ("hits", "n", "rate")] == pytest.approx(
        [10, 12, 0.5]
    )
    assert found["corrected_pass_rate"]["rate"] == pytest.approx(40 / 60)
    assert (found["fail_precision"]["rate"], found["drift"]["mean"]) == (1, 0.05)
    assert len(found["disagreements"]) == 2


def knows_the_labels(check):
    return next(each["label"] for each in STARTER if each["candidate"] == check["candidate"])


def test_the_starter_set_screens_a_judge(project, server):
    assert len(STARTER) >= 40
    assert all("model-labelled" in each["by"] for each in STARTER)
    server.answer = lambda call: verdict(call, knows_the_labels)
    found = calibrated("--judge", "openai:j")
    assert (found["advice"], found["labels"], found["disagreements"]) == ("trust", len(STARTER), [])
    server.answer = lambda call: verdict(call, lambda c: 2 if "scale" in c else True)
    found = calibrated("--judge", "openai:j")
    assert (found["advice"], found["specificity"]["rate"]) == ("confirm by hand", 0)
    server.answer = lambda call: "Looks good to me!"
    result = run("calibrate", "--judge", "openai:j")
    assert (result.code, "Advice: confirm by hand" in result.out) == (3, True)


def test_pairs_correct_the_rate_of_a_run_by_the_same_judge(project, server):
    scored_suite(project, server, "2220")
    run(*RUN, "--out", "log")
    server.answer = lambda call: verdict(call, knows_the_labels)
    assert calibrated("log", "--judge", "openai:j")["corrected_pass_rate"]["rate"] == 0.75
    assert "another judge" in run("calibrate", "log", "--judge", "openai:k").err


def test_labels_of_version_1_and_broken_ones(project, server):
    server.answer = lambda call: verdict(call, lambda c: 2 if "scale" in c else True)
    assert calibrated("--judge", "openai:j", "--labels", SAMPLES / "labels-v1.jsonl")["labels"] == 2
    project.write(
        "bad", '\n{"label": 1, "by": "a", "input": "", "candidate": "", "criterion": "c"}'
    )
    said = run("calibrate", "--judge", "openai:j", "--labels", "bad").err
    assert "bad:2: label: must be true or false" in said
