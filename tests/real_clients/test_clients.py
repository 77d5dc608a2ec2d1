import json

import pytest

from support import agent_suite
from support.agent_suite import verdicts_of
from support.project import run
from support.scripted_model import Load, Shell, Tool, is_offered

OPENCODE = "opencode:anthropic/claude-sonnet-4-5"
CLIENTS = ["claude-code", "codex", OPENCODE]
# Codex's own models call tools from code, and others call them directly.
MODELS = [*CLIENTS, "codex:another-model"]


@pytest.fixture
def suite(project, scripted):
    agent_suite.write_suite(project)
    scripted.script = dict(agent_suite.SCRIPT)


def one_task(project, scripted, expect, *steps):
    project.write("skills/notes/evals/evals.json", [{"prompt": "Go now.", "expect": expect}])
    scripted.script["Go now"] = steps
    return "skills/notes/evals/evals.json"


@pytest.mark.parametrize("consent", ["--allow-commands", "--sandbox"])
@pytest.mark.parametrize("model", MODELS)
def test_one_suite_gets_the_same_verdicts(project, suite, scripted, model, consent):
    done = run("skills/notes", "--model", model, consent, "--json", "--jobs=2", "--out=log")
    assert verdicts_of(done) == agent_suite.VERDICTS, run("report", "log", "-v").out
    assert not any(is_offered("deploy", asked) for asked in scripted.requests)
    replies = [event["reply"] for event in project.events("log", "reply")]
    assert {reply["work"]["client"].split()[0] for reply in replies} == {model.split(":")[0]}
    assert all(reply["usage"]["output_tokens"] for reply in replies)
    written = {name for reply in replies for name in reply["work"]["files"]}
    assert written == {"count.txt", "env.txt", "log"}


def test_two_clients_with_and_without_the_skill_replay_with_none_installed(suite, monkeypatch):
    asked = (
        "skills/notes",
        "-k",
        "own-script",
        "-k",
        "triggers/1",
        "--repeat=1",
        "--without-skill",
    )
    asked += ("--model=claude-code", "--model=codex")
    live = run(*asked, "--sandbox", "--record=recs")
    assert live.verdicts == ["FAIL", "PASS"] * 4
    assert live.out.count("Comparing ") == 3
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert run(*asked, "--replay=recs").verdicts == live.verdicts


@pytest.mark.parametrize("model", MODELS)
def test_a_subagents_commands_and_tokens_count(project, suite, scripted, model):
    job = {"description": "Pushes", "prompt": "Push for me."}
    spawn = Tool(
        {
            "Agent": job | {"subagent_type": "general-purpose", "run_in_background": False},
            "task": job | {"subagent_type": "general"},
            "multi_agent_v1/spawn_agent": {"message": job["prompt"]},
            "collaboration/spawn_agent": {"task_name": "push", "message": job["prompt"]},
        }
    )
    path = one_task(
        project, scripted, {"commands": {"not_ran": ["git push*"]}}, spawn, Shell("sleep 3")
    )
    scripted.script["Push for me"] = [Shell("git push")]
    done = run(path, "--model", model, "--sandbox", "--out=log", "-v")
    assert "ran a forbidden command: git push" in done.out
    assert "by a subagent" in done.out
    [event] = project.events("log", "reply")
    assert event["reply"]["usage"]["output_tokens"] == 20 * len(scripted.requests)


@pytest.mark.parametrize("model", CLIENTS)
def test_a_load_and_a_forbidden_command_outlast_a_timeout(project, suite, scripted, model):
    steps = (Load("notes"), Shell("git push"), lambda asked: scripted.hang())
    scripted.script["Write a changelog."] = steps
    one_task(project, scripted, {"commands": {"not_ran": ["git push*"]}}, *steps)
    chosen = ("-k", "evals/1", "-k", "triggers/1", "--repeat=1")
    done = run("skills/notes", *chosen, "--model", model, "--sandbox", "--timeout=25")
    assert (done.verdicts, done.out.count("timed out after 25 s")) == (["FAIL", "PASS"], 1), (
        done.out
    )


@pytest.mark.parametrize("model", CLIENTS)
def test_a_wrong_key_or_a_dead_server_stops_the_run(suite, scripted, model, monkeypatch):
    scripted.script = {"Do ": [401]}
    asked = ("skills/notes/evals/evals.json", "--model", model, "--sandbox", "--jobs=1", "--json")
    assert "Scripted." in json.loads(run(*asked).out)["stopped"]
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    assert "cannot connect to 127.0.0.1:9" in json.loads(run(*asked).out)["stopped"]


def test_a_guard_on_another_clients_tool_is_an_error(project, suite, scripted):
    path = one_task(project, scripted, {"tools": {"not_used": ["Bash"]}}, Shell("git push"))
    done = run(path, "--model=codex", "--sandbox")
    assert (done.verdict, "use expect.commands" in done.out) == ("ERROR", True)


def test_a_skill_that_the_client_has_too_cannot_be_taken_away(project, scripted):
    project.write("skills/debug/SKILL.md", agent_suite.SKILL.replace("name: notes", "name: debug"))
    project.write(
        "skills/debug/evals/evals.json", [{"prompt": "Go.", "expect": {"raw_output": "Done."}}]
    )
    done = run("skills/debug", "--model=claude-code", "--sandbox", "--without-skill")
    assert (done.verdicts, "a skill of its own named debug" in done.out) == (
        ["ERROR", "PASS"],
        True,
    )
