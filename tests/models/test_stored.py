import json

from support.project import json_lines, run
from support.server import BUG, Say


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
