import json

from support.project import json_lines, run
from support.server import BUG, QUESTION, Say, failure, verdict


def test_replies_made_elsewhere_come_back_until_their_prompt_changes(project):
    project.cases(3)
    printed = json_lines(run("evals", "--format", "jsonl").out)
    lines = [json.dumps({**line, "reply": BUG}) for line in printed[:2]]
    project.write("replies.jsonl", "\ufeff" + "\r\n\r\n".join(lines))
    project.case("case-2", report="Changed.")
    result = run("evals", "--model", "replies:replies.jsonl")
    assert result.verdicts == ["PASS", "ERROR", "ERROR"]
    assert "stale" in result.out
    assert "has no reply for this case" in result.out


def test_a_broken_replies_file_names_its_line(project):
    project.case()
    project.write("replies.jsonl", '\n{"id": "a", "reply": {"class": "BUG"}}')
    result = run("evals", "--model", "replies:replies.jsonl")
    assert result.code == 2
    assert "replies.jsonl:2: reply: must be a string" in result.err


def test_a_run_log_is_graded_again_under_new_checks_but_not_new_prompts(project, server):
    project.cases(3)
    server.queue = [BUG, Say(BUG, "length")]
    run("evals", "--model", "openai:m", "--jobs", 1, "--out", "run.jsonl")
    project.case("case-1", expected={"class": "QUESTION"})
    project.case("case-3", report="Changed.")
    result = run("evals", "--model", "run:run.jsonl")
    assert (result.verdicts, len(server.calls)) == (["FAIL", "FAIL", "ERROR"], 3)
    assert "cut off" in result.out
    assert "stale" in result.out


def test_each_arm_of_a_log_gets_its_own_agents_reply(project):
    project.write(
        "skills/triage/evals/evals.json", [{"prompt": "?", "expect": {"raw_output": "a"}}]
    )
    project.write("skills/triage/rule.txt", "a")
    project.commit()
    project.write("skills/triage/rule.txt", "b")
    source = "import os; print(open(os.environ['SKILL_EVAL_SKILLS'] + '/triage/rule.txt').read())"
    both = ("skills", "--skill-at", "main", "--model")
    live = run(*both, f"agent:{project.script(source)}", "--out", "run.jsonl")
    assert run(*both, "run:run.jsonl").verdicts == live.verdicts == ["PASS", "FAIL"]
    assert run("skills", "--model", "run:run.jsonl").verdict == "FAIL"
    project.write("skills/triage/rule.txt", "c")
    assert "other files in its workspace" in run("skills", "--model", "run:run.jsonl").out


def test_an_arm_that_got_no_reply_does_not_borrow_one(project, server):
    project.case()
    project.commit()
    server.queue = [BUG, failure(400, "no")]
    both = ("evals", "--skill-at", "main", "--jobs", 1, "--model")
    live = run(*both, "openai:m", "--out", "run.jsonl")
    assert run(*both, "run:run.jsonl").verdicts == live.verdicts == ["PASS", "ERROR"]


def test_each_arm_gets_its_own_ruling_on_the_same_reply(project, server):
    project.case(expected={"reason": "a"})
    server.answer = lambda call: (
        verdict(call, len(server.calls) == 2) if call.model == "j" else '{"reason": "b"}'
    )
    live = ("--model", "openai:a", "--model", "openai:b", "--judge", "openai:j", "--jobs", 1)
    assert run("evals", *live, "--out", "l").verdicts == ["PASS", "FAIL"]
    again = ("--model", "run:l#openai:a", "--model", "run:l#openai:b", "--judge", "run:l")
    assert run("evals", *again).verdicts == ["PASS", "FAIL"]


def test_an_earlier_runs_model_can_be_named(project, server):
    project.case()
    server.queue = [BUG, QUESTION]
    for model in ("openai:a", "openai:b"):
        run("evals", "--model", model, "--out", "l")
    assert run("evals", "--model", "run:l").verdict == "FAIL"
    assert run("evals", "--model", "run:l#openai:a").verdict == "PASS"
