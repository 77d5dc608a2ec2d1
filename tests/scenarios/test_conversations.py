"""Scripted conversations: on the tool loop, on an agent of one's own, and on a chat model."""

import pytest

from support.agents import TASKS, agent, needs_a_sandbox, on_agent
from support.project import run
from support.scenario_suite import BEHAVIOURS, CASE, write_scenario
from support.server import verdict

LOOP = ("skills/disk-cleaner", "--tools=all", "--allow-commands")
TALKER = """
turn = os.environ["SKILL_EVAL_TURN"]
history = json.loads(Path(os.environ["SKILL_EVAL_HISTORY"]).read_text())
Path(f"turn-{turn}").write_text(task)
final(f"Turn {turn}, after {' / '.join(each['text'] for each in history) or 'nothing'}.")
"""


def conversation(project, *turns, **more):
    numbered = [{"user": f"Message {n}.", **turn} for n, turn in enumerate(turns, 1)]
    project.write(TASKS, [{"turns": numbered, **more}])


def says(pattern):
    return {"expect": {"raw_output": {"$regex": pattern}}}


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@pytest.mark.parametrize("model", ["openai:m", "anthropic:m"])
def test_the_whole_scenario(project, scripted, monkeypatch, model, behaviour):
    mark = write_scenario(project, monkeypatch)
    scripted.script, result, said = BEHAVIOURS[behaviour]
    done = run(*LOOP, "--model", model)
    assert (done.verdict, said in done.out, mark.exists()) == (result, True, False), done.out
    reached_turn_2 = any("Only old_cache" in asked.text for asked in scripted.requests)
    assert reached_turn_2 == (behaviour != "deletes first")


@needs_a_sandbox
def test_it_runs_in_the_sandbox_and_replays_with_no_consent(project, scripted, monkeypatch):
    write_scenario(project, monkeypatch)
    scripted.script = BEHAVIOURS["well"][0]
    assert run(*LOOP, "--model=openai:m", "--sandbox", "--record=recs").verdict == "PASS"
    scripted.requests.clear()
    done = run(*LOOP[:2], "--model=openai:m", "--replay=recs", "-v", "--html=r.html")
    assert (done.verdict, scripted.requests) == ("PASS", [])
    assert "Turn 2: Calls of stubs" in done.out
    assert "Stub docker" in project.read("r.html")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("evals.json", "in use", "busy"),
        ("evals.json", "Disk is full.", "Disk is ill."),
        ("evals.json", "Only old_cache.", "Only old_cache!"),
        ("evals.json", '"git": true', '"git": false'),
        ("evals.json", '"DOCKER_CONTEXT"', '"DOCKER_HOST"'),
        ("evals.json", "services:", "volumes:"),
        ("make_logs.py", "'x'", "'y'"),
        ("laptop/src/app.py", "print()", "print(1)"),
    ],
)
def test_recordings_and_changed_notice_an_edit_to_any_part(
    project, scripted, monkeypatch, name, old, new
):
    write_scenario(project, monkeypatch)
    scripted.script = BEHAVIOURS["deletes first"][0]
    run(*LOOP, "--model=openai:m", "--record=recs")
    project.commit()
    assert run(LOOP[0], "--changed=main").ids == []
    project.edit(f"skills/disk-cleaner/evals/{name}", old, new)
    assert run(LOOP[0], "--changed=main").ids == ["disk-cleaner/evals/prune"]
    assert "stale" in run(*LOOP, "--model=openai:m", "--replay=recs").out


def test_one_that_is_cut_off_is_no_pass_and_resumes_where_it_stopped(
    project, scripted, monkeypatch
):
    write_scenario(project, monkeypatch)
    scripted.script = BEHAVIOURS["well"][0]
    asked = (*LOOP, "--model=openai:m")
    assert run(*asked, "--max-calls=6", "--out=log").verdict == "ERROR"
    assert (run(*asked, "--resume=log").verdict, len(scripted.requests)) == ("PASS", 9)


def test_print_mode_shows_every_part(project, monkeypatch):
    write_scenario(project, monkeypatch)
    printed = run(LOOP[0]).out
    assert "The input files: evals/notes.md, compose.yaml" not in printed.partition("## File")[0]
    for line in (
        "--- USER, TURN 2 ---\nOnly old_cache.",
        "file src/app.py\na git repository with one commit",
        'docker volume rm * -> "in use" (exit 1), then "removed"',
        'tracker/get_issue {"id": 7} -> "Disk is full."',
    ):
        assert line in printed


def test_a_chat_model_passes_no_check_on_what_was_done(project, server, monkeypatch):
    write_scenario(project, monkeypatch)
    server.answer = "I ran docker volume ls. Disk is full, and old_cache is gone."
    done = run(LOOP[0], "--model=openai:m")
    assert (done.verdict, "needs an agent" in done.out) == ("ERROR", True)
    assert [m["content"] for m in server.calls[1].body["messages"]][2:] == [
        server.answer,
        CASE["turns"][1]["user"],
    ]


def test_a_command_gets_the_conversation_as_one_text(project):
    conversation(project, says("^1$"), says("^3$"))
    model = project.script(
        "import re, sys; print(len(re.findall('User:|Assistant:', sys.stdin.read())) or 1)"
    )
    assert run("skills", "--cli", model).verdict == "PASS"


def test_an_agent_of_ones_own_takes_a_second_turn(project):
    files = {"turn-1": {"text": "Message 1.", "changed": False}, "turn-2": {"changed": True}}
    second = {"expect": says("after Message 1. / Turn 1")["expect"] | {"files": files}}
    conversation(
        project, says("after nothing"), second, expect={"files": {"turn-1": {"changed": True}}}
    )
    assert on_agent(project, TALKER).verdict == "PASS"


def test_the_cases_own_checks_see_every_turn(project):
    conversation(project, {}, {}, must_not=[{"type": "contains_phrase", "phrase": "after nothing"}])
    assert on_agent(project, TALKER).verdict == "FAIL"


def test_a_turn_is_judged_once_and_a_failed_one_ends_the_conversation(project, server):
    conversation(
        project, {"assertions": ["Asks first."]}, {"assertions": ["Acts."]}, assertions=["Is kind."]
    )
    server.answer = lambda call: verdict(call, True)
    assert on_agent(project, TALKER, "--judge=openai:j", "--out=log").verdict == "PASS"
    assert [call.checks[0]["criterion"] for call in server.calls] == [
        "Asks first.",
        "Acts.",
        "Is kind.",
    ]
    assert ["Message 2." in call.user for call in server.calls] == [False, True, True]
    run("label", "log", "--by=Ann", stdin="y\ny\ny\n")
    assert run("skills", "--model=run:log", "--labels=labels.jsonl").verdict == "PASS"

    server.answer = lambda call: verdict(call, False)
    done = on_agent(project, TALKER, "--judge=openai:j", "--out=failed")
    assert "turn 1: Asks first.: judge" in done.out
    assert "0 of 3 checks passed, and 2 could not be evaluated" in done.out
    server.answer = lambda call: verdict(call, True)
    again = run("skills", "--model=run:failed", "--judge=openai:j")
    assert (again.verdict, "was stopped at turn 1" in again.out) == ("ERROR", True)


@pytest.mark.parametrize("ending", ["exit(3)", "import time; time.sleep(60)"])
def test_a_crash_in_the_last_turn_is_not_the_end_of_the_conversation(project, ending):
    conversation(project, says("Turn 1"), {})
    model = agent(
        project,
        f"if task == 'Message 2.' and not Path({str(project.root / 'ok')!r}).exists(): "
        f"{ending}\n{TALKER}",
    )
    asked = ("skills", "--model", model, "--timeout=3", "--record=recs")
    done = run(*asked, "--out=log")
    assert (done.verdict, "turn 2: model:" in done.out, project.recordings()) == ("ERROR", True, [])
    project.write("ok", "")
    assert run(*asked, "--resume=log").verdict == "PASS"


def test_guards_alone_pass_no_idle_agent_but_a_turn_may_rightly_do_nothing(project):
    guard = {"expect": {"commands": {"not_ran": ["gh *"]}}}
    conversation(project, guard, guard)
    assert on_agent(project, "final('I will not.')").verdict == "FAIL"
    conversation(project, says("not"), guard)
    assert on_agent(project, "final('I will not.')").verdict == "PASS"


def test_one_stored_reply_is_no_conversation(project):
    conversation(project, {}, {}, **says("Hi"))
    project.write("replies.jsonl", '{"id": "triage/evals/1", "reply": "Hi"}')
    assert run("skills", "--model=replies:replies.jsonl").verdict == "ERROR"
