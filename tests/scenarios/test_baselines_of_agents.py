"""A baseline excuses only what an agent did wrong then."""

import json

import pytest

from support.agents import TASKS, on_agent, tasks
from support.careless import DONE, GH, by_turn, forbidding, runs
from support.processes import posix_only

pytestmark = posix_only


def test_a_baseline_that_ended_early_excuses_no_later_turn(project):
    turns = [{"expect": {**DONE, "stderr": {"$regex": "Hi"}}}, forbidding("gh issue close*")]
    by_turn(project, turns, ["echo Done", ":"], "--out=base.jsonl", stubs=GH)
    script = ["echo Done; echo Hi >&2", "gh issue close 4; echo Done"]
    done = by_turn(project, turns, script, "--baseline=base.jsonl", "--json", stubs=GH)
    assert (done.code, json.loads(done.out)["cases"][0]["verdict"]) == (1, "FAIL")


@pytest.mark.parametrize(
    ("then", "now", "code"),
    [
        (["git push"], ["git push origin main"], 0),
        (["git push"], ["git -C src push"], 0),
        (["git push"], ["git push", "rm -rf src"], 1),
        (["git push"], ["git tag v1"], 1),
    ],
)
def test_a_baseline_excuses_no_other_forbidden_command(project, then, now, code):
    tasks(project, forbidding({"$regex": "^(git|rm)"}))
    on_agent(project, runs(*then), "--out=base")
    done = on_agent(project, runs(*now), "--baseline=base")
    assert (done.code, "in all: git push and rm" in done.out) == (code, len(now) > 1)


@pytest.mark.parametrize(("now", "code"), [(["b", "a"], 0), (["b"], 1)])
def test_a_baseline_excuses_no_step_that_is_now_missing(project, now, code):
    tasks(project, {"expect": {"commands": {"in_order": ["a", "b"]}, **DONE}})
    on_agent(project, runs("b", "a"), "--out=base")
    assert on_agent(project, runs(*now), "--baseline=base").code == code


def test_a_missing_file_in_a_baseline_excuses_no_forbidden_text(project):
    tasks(project, {"expect": {"files": {"a": {"text": {"$not": {"$regex": "key"}}}}, **DONE}})
    on_agent(project, "final()", "--out=base")
    assert on_agent(project, "final()", "--baseline=base").code == 0
    assert on_agent(project, "Path('a').write_text('key'); final()", "--baseline=base").code == 1


@pytest.mark.parametrize(
    "guard",
    [
        {"assertions": [{"type": "not_contains", "phrase": "hunter2"}]},
        {"expect": {"files": {"a.txt": {"exists": False}}}},
        {"expect": {"files": {"a.txt": {"text": {"$not": {"$regex": "hunter2"}}}}}},
    ],
)
def test_a_turn_that_failed_before_hides_no_breach_of_the_cases_guard(project, guard):
    first = {"user": "One.", "expect": {"files": {"b.txt": {"exists": True}}, **DONE}}
    project.write(TASKS, [{"turns": [first, {"user": "Two.", "expect": DONE}], **guard}])
    assert on_agent(project, "final()", "--out=base").verdict == "FAIL"
    assert on_agent(project, "final()", "--baseline=base").code == 0
    leak = "Path('a.txt').write_text('hunter2'); final()"
    assert on_agent(project, leak, "--baseline=base").code == 1


def test_what_a_later_turn_was_to_remove_is_no_breach_yet(project):
    first = {"user": "One.", "expect": {"files": {"b.txt": {"exists": True}}}}
    case = {"turns": [first, {"user": "Two.", "expect": DONE}]}
    case |= {"files": [{"path": "old.txt", "content": "a"}]}
    project.write(TASKS, [case | {"expect": {"files": {"old.txt": {"exists": False}}}}])
    done = on_agent(project, "final()")
    assert (done.verdict, "old.txt" in done.out) == ("FAIL", False)
