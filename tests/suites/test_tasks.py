import json

import pytest

from support.agents import TASKS, agent, tasks
from support.project import SKILL, json_lines, run
from support.server import failure, verdict
from support.suites import rules_broken

RUN = ("skills", "--model", "openai:m", "--judge", "openai:j")
ONE = {"prompt": "Do it.", "assertions": ["It is done."]}


def answering(server, reply, holds=True):
    server.answer = lambda call: verdict(call, holds) if call.model == "j" else reply


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ([ONE, ONE | {"id": "a b/c"}], ["1", "a-b-c"]),
        ({"skill_name": "triage", "evals": [ONE | {"id": 0}]}, ["0"]),
        ({"cases": [{"question": "Do it.", "expected_behavior": "Done."}]}, ["1"]),
        (
            {"task": "Do it.", "expectations": [{"id": 1, "description": "Done.", "trap": "x"}]},
            ["1"],
        ),
        (f"\ufeff{json.dumps([ONE], indent=1)}".replace("\n", "\r\n"), ["1"]),
    ],
)
def test_dialects(project, content, ids):
    project.write(TASKS, content)
    printed = json_lines(run(TASKS, "--format", "jsonl").out)
    assert [each["id"] for each in printed] == [f"triage/evals/{name}" for name in ids]
    assert (printed[0]["system"], printed[0]["user"]) == (SKILL.split("---\n")[2].strip(), "Do it.")


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"prompt": " "}, "has no task"),
        ({"asertions": ["x"]}, 'Did you mean "assertions"?'),
        ({"assertions": [{"type": "contains_pattern", "pattern": "("}]}, "not a valid regular"),
        ({"must_not": [{"type": "contains_pattern", "pattern": "\bkey"}]}, "has a backspace"),
        ({"assertions": [{"type": "contains", "phrase": "x", "text": "y"}]}, "its type must be"),
        ({"assertions": [{}]}, "says nothing"),
        ({"expect": {"file": {}}}, 'Did you mean "files"?'),
        ({"expect": {"files": {"../x": {"exists": True}}}}, "inside the workspace"),
        ({"files": ["missing.csv"]}, "is in neither"),
        ({"files": ["../../../secret"]}, "leads outside the project"),
        ({"files": ["evals"]}, "would give the agent the answers"),
        ({"checker": "false"}, 'Move it under "expect"'),
        ({"commands": ["a && b"]}, "no shell runs it"),
        ({"commands": ["a; b"]}, 'has ";", but no shell'),
        ({"expect": {"checker": "a\nb"}}, "no shell runs it"),
        ({"expect": {"checker": 'test -n "$(grep a b)"'}}, 'has "$(", but no shell'),
        ({"expect": {"files": {"*.csv": {"exists": False}}}}, "is never seen"),
        ({"id": 1}, "has the same id"),
    ],
)
def test_a_broken_task_is_named_with_its_line(project, entry, said):
    project.write("../secret", "x")
    tasks(project, {}, entry)
    result = run("skills")
    assert (result.code, said in result.err, "evals.json:" in result.err) == (2, True, True)


def test_an_empty_file_stops_nothing_and_alone_is_no_pass(project, server):
    project.write(TASKS, [])
    project.write("other/triggers.json", {"cron": "daily"})
    project.case()
    assert (run(".").code, "has no cases yet" in run(".").err) == (0, True)
    assert run(*RUN).code == 2


def test_the_skill_is_found_by_name_or_given(project):
    project.write("testing/triage/evals/evals.json", [ONE])
    project.write("testing/odd/evals.json", {"skill_name": "gone", "evals": [ONE]})
    assert run("testing/triage").ids == ["triage/evals/1"]
    assert "Give its folder with --skill" in run("testing/odd").err
    assert run("testing/odd", "--skill", "skills/triage").code == 0


def test_each_sentence_gets_a_verdict_and_the_report_says_there_were_no_tools(project, server):
    project.write("skills/triage/evals/files/a.md", "```\nx\n```\r\n")
    project.write("skills/triage/logo.png", b"\x89\xff")
    tasks(
        project,
        {
            "assertions": ["Greets.", "Signs."],
            "must_not": ["Swear."],
            "files": ["files/a.md", "logo.png"],
        },
    )
    answering(server, 'Go code: {"cut', lambda check: check["criterion"] != "Signs.")
    result = run(*RUN)
    assert (result.verdict, "  Signs.: judge: Scripted." in result.out) == ("FAIL", True)
    assert "model with no tools" in result.out
    asked, judged = server.calls
    assert "## File: files/a.md\n\n``````\n```\nx\n```\n``````" in asked.user
    assert "(2 bytes that are not text)" in asked.user
    assert [c["criterion"] for c in judged.checks] == ["Greets.", "Signs.", "It does not: Swear."]
    assert judged.user.count("Go code") == 1


@pytest.mark.parametrize(
    ("check", "reply", "result"),
    [
        ({"type": "contains_phrase", "phrase": "a.b"}, "x a.b", "PASS"),
        ({"type": "contains_phrase", "phrase": "a.b"}, "<think>a.b</think>axb", "FAIL"),
        ({"type": "contains_pattern", "pattern": "a.b"}, "axb", "PASS"),
        ({"type": "not_contains", "phrase": "key"}, "a key", "FAIL"),
        ({"type": "not_contains_pattern", "pattern": "k.y"}, "fine", "PASS"),
        ({"type": "not_contains_pattern", "pattern": "k.y"}, " ", "FAIL"),
    ],
)
def test_typed_checks_need_no_judge(project, server, check, reply, result):
    tasks(project, {"assertions": [check]})
    answering(server, reply)
    assert (run(*RUN).verdict, len(server.calls)) == (result, 1)


@pytest.mark.parametrize(
    ("entry", "judge", "result"),
    [
        ({}, True, "MANUAL"),
        ({"ground_truth": "A greeting."}, True, "PASS"),
        ({"ground_truth": "A greeting.", "expect": {"max_tokens": 999}}, None, "ERROR"),
        ({"ground_truth": "A greeting.", "expected_skill": "triage"}, None, "ERROR"),
        ({"expect": {"files": {"a": {"exists": False}}}}, True, "ERROR"),
    ],
)
def test_what_cannot_be_checked_never_passes(project, server, entry, judge, result):
    tasks(project, entry)
    server.answer = lambda c: (
        "Hi." if c.model == "m" else verdict(c, True) if judge else failure(400, "")
    )
    assert run(*RUN).verdict == result


def test_changed_and_an_older_skill_see_the_skill_s_files(project):
    tasks(project, {"expect": {"files": {"out": {"text": "new"}}}})
    project.write("skills/triage/data.txt", "old")
    project.commit()
    assert run("skills", "--changed", "main").ids == []
    project.write("skills/triage/data.txt", "new")
    assert "a file of the skill changed" in run("skills", "--changed", "main").err
    model = agent(project, "Path('out').write_text((skills / 'triage/data.txt').read_text())")
    assert run("skills", "--model", model, "--skill-at", "main").verdicts == ["FAIL", "PASS"]


def test_without_the_skill_idle_checks_are_named_and_the_viewer_s_files_written(project, server):
    checks = [{"text": t, "type": "contains_phrase", "phrase": t} for t in ("Hello", "BUG")]
    tasks(project, {"id": 7, "assertions": checks, "expectations": ["It is kind."]})
    server.answer = lambda call: "Hello, a BUG" if call.system else "Hello"
    result = run(*RUN[:3], "--without-skill", "--repeat", 2, "--out", "log")
    assert "prove nothing of it: 1 check\n  triage/evals/7: Hello\n" in result.out

    for _ in range(2):
        run("report", "log", "--skill-creator", "viewer")
    grading = json.loads(project.read("viewer/iteration-2/eval-7/with_skill/run-2/grading.json"))
    assert grading["summary"] == {"passed": 2, "failed": 1, "total": 3, "pass_rate": 2 / 3}
    assert grading["expectations"][2] == {
        "text": "It is kind.",
        "passed": False,
        "evidence": "pending: needs a judge",
    }
    benchmark = json.loads(project.read("viewer/iteration-1/benchmark.json"))
    assert (benchmark["metadata"]["evals_run"], len(benchmark["runs"])) == ([7], 4)
    assert benchmark["run_summary"]["delta"]["pass_rate"] == "+0.33"


def test_lint(project):
    project.write("evals/triage/classify/fixtures/step-config.json", {"skill_md": "x.md"})
    tasks(project, ONE)
    assert rules_broken("skills") == set()
    tasks(project, {}, {"should_trigger": True})
    assert rules_broken(TASKS) == {"weak-task", "one-sided-triggers", "duplicate-task"}
