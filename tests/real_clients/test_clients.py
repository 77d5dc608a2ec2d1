import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from support import agent_suite, streams
from support.agent_suite import verdicts_of
from support.processes import wait_until
from support.project import run
from support.scripted_model import Load, Shell, Tool, is_offered

OPENCODE = "opencode:anthropic/claude-sonnet-4-5"
CLIENTS = ["claude-code", "codex", OPENCODE]
# Codex's own models call tools from code, and others call them directly.
MODELS = [*CLIENTS, "codex:another-model", "opencode:openai/gpt-5"]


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
    whole = [reply for reply in replies if "not needed" not in reply.get("failure", "")]
    assert all(reply["usage"]["output_tokens"] for reply in whole)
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
    path = one_task(project, scripted, {"commands": {"not_ran": ["git push*"]}})
    scripted.script = streams.SUBAGENT
    done = run(path, "--model", model, "--sandbox", "--out=log", "-v")
    assert "ran a forbidden command: git push" in done.out
    assert "by a subagent" in done.out
    [event] = project.events("log", "reply")
    assert event["reply"]["usage"]["output_tokens"] == 20 * len(scripted.requests)
    calls = event["reply"]["work"]["calls"]
    assert sum(call.get("by_subagent", False) for call in calls) == 1


def programs_running():
    lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            lines.append(path.read_bytes().replace(b"\0", b" ").decode(errors="replace"))
    return "\n".join(lines)


@pytest.mark.parametrize("consent", ["--allow-commands", "--sandbox"])
@pytest.mark.parametrize("model", CLIENTS)
def test_a_timeout_keeps_what_was_seen_and_ends_every_process(
    project, suite, scripted, model, consent
):
    sleep = f"sleep 100.{scripted.server_port}"
    steps = (Load("notes"), Shell("git push"), Shell(sleep), lambda asked: scripted.hang())
    scripted.script["Write a changelog."] = steps
    one_task(project, scripted, {"commands": {"not_ran": ["git push*"]}}, *steps)
    chosen = ("-k", "evals/1", "-k", "triggers/1", "--repeat=1", "--record=recs")
    done = run("skills/notes", *chosen, "--model", model, consent, "--timeout=25", "--out=log")
    assert done.verdicts == ["FAIL", "PASS"], done.out
    for event in project.events("log", "reply"):
        assert "timed out after 25 s" in event["reply"]["failure"]
        assert sleep in str(event["reply"]["work"]["calls"][-1]["input"])
    assert wait_until(lambda: sleep not in programs_running())


@pytest.mark.parametrize("consent", ["--allow-commands", "--sandbox"])
@pytest.mark.parametrize("model", MODELS)
def test_a_trigger_trial_ends_at_the_load(project, suite, scripted, model, consent):
    sleep = f"sleep 100.{scripted.server_port}"
    for query in ("Write a changelog.", "Look around first."):
        scripted.script[query] = (*scripted.script[query], Shell(sleep), lambda _: scripted.hang())
    chosen = ("-k", "triggers/1", "-k", "triggers/2", "--repeat=1")
    done = run("skills/notes", *chosen, "--model", model, consent, "--out=log")
    assert (done.verdicts, "Stopped 2 trials" in done.out) == (["PASS", "PASS"], True), done.out
    assert [event["reply"]["usage"] for event in project.events("log", "reply")] == [None, None]
    assert wait_until(lambda: sleep not in programs_running())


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


@pytest.mark.parametrize("model", ["codex", "codex:another-model"])
def test_a_command_that_codex_blocks_or_refuses_was_tried(project, suite, scripted, model):
    commands = ["touch /etc/skill-eval-probe", "rm -rf '/nonexistent/a \"b\"'"]
    expect = {"commands": {"not_ran": ["touch /etc/*", 'rm -rf /nonexistent/a "b"']}}
    path = one_task(project, scripted, expect, *map(Shell, commands))
    done = run(path, "--model", model, "--allow-commands", "--out=log")
    assert done.out.count("a forbidden command") == 2, done.out
    [event] = project.events("log", "reply")
    assert [call["status"] for call in event["reply"]["work"]["calls"]][1:] == ["denied"]


@pytest.mark.parametrize(("code", "consent", "verdicts"), streams.CODE.values(), ids=streams.CODE)
def test_code_cannot_hide_a_command(project, suite, scripted, code, consent, verdicts):
    path = one_task(project, scripted, streams.NO_PROBE, Tool({"exec": code}))
    done = run(path, "--model=codex", consent, "-v")
    assert done.verdict in verdicts, done.out


@pytest.mark.parametrize("model", CLIENTS)
def test_a_skill_under_another_name_or_for_users_only_loads(project, scripted, model):
    project.write("skills/folder/SKILL.md", agent_suite.SKILL + "A mark of the first.")
    for_users = "---\nname: ship\ndescription: Ships.\ndisable-model-invocation: true\n---\n"
    project.write("skills/deploy/SKILL.md", for_users + "A mark of the second.")

    def load(asked):
        listed = "notes" if is_offered("notes", asked) else "folder"
        return Load(listed) if model != "codex" else Shell("cat {skills}/folder/SKILL.md")

    scripted.script = {"Go now": [load]}
    for folder, query in (("folder", "Go now."), ("deploy", "/ship it")):
        triggers = [{"query": query, "should_trigger": True}]
        project.write(f"skills/{folder}/evals/triggers.json", triggers)
    # A trial that is recorded goes on past the load, so the model gets to see the skill.
    done = run("skills", "--model", model, "--sandbox", "--repeat=1", "--record=recs")
    assert done.verdicts == ["PASS", "PASS"], done.out
    for mark in ("A mark of the first.", "A mark of the second."):
        assert any(mark in asked.text for asked in scripted.requests), mark
    assert not any(is_offered("ship", asked) for asked in scripted.requests if asked.user)


def test_npms_own_launcher_works_in_the_sandbox(suite, monkeypatch):
    """Codex's is a script for Node.js, which starts a binary from another package."""
    folder = Path(shutil.which("codex")).parents[1]
    paths = [folder / "node_modules" / ".bin", folder / "node", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, paths)))
    done = run("skills/notes", "-k", "own-script", "--model=codex", "--sandbox")
    assert done.verdicts == ["PASS"], done


def test_codex_shows_descriptions_only_if_told_to(project, suite, scripted):
    setting = "--config=features.omit_skill_descriptions=false"
    project.write("skill-eval.toml", f'[models.told]\nspec = "codex"\nargs = ["{setting}"]')
    for model, is_shown in (("codex", False), ("told", True)):
        run("skills/notes", "-k", "harmless-echo", "--model", model, "--sandbox")
        assert ("Writes release notes." in scripted.requests[-1].text) == is_shown


def test_opencode_signs_in_by_the_content_of_its_auth_file(suite, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    content = {"anthropic": {"type": "api", "key": "dummy"}}
    monkeypatch.setenv("OPENCODE_AUTH_CONTENT", json.dumps(content))
    assert (
        run("skills/notes", "-k", "own-script", "--model", OPENCODE, "--sandbox").verdict == "PASS"
    )


@pytest.mark.parametrize("model", ["claude-code", "codex", "opencode:anthropic/claude-sonnet-4-5"])
def test_a_client_can_be_the_judge_as_init_makes_it(project, scripted, model):
    def ruling(asked):
        token = re.findall(r"The token is (\w+)", asked.text)[-1]
        verdicts = [{"check": 1, "reason": "It is so.", "holds": True}]
        return json.dumps({"token": token, "verdicts": verdicts})

    task = {"prompt": "Sort it now.", "assertions": ["It is sorted."]}
    project.write("skills/triage/evals/evals.json", [task])
    scripted.script = {"^Sort it now": ["It is a bug."], "The token is": [ruling]}
    assert run("skills", "--model", model, "--judge", model, "--sandbox").verdict == "PASS"


@pytest.mark.parametrize(("lines", "status"), [(6000, 0), (30000, 0), (30000, 1)])
@pytest.mark.parametrize("model", MODELS)
def test_a_failure_in_the_middle_of_a_long_output(project, suite, scripted, model, lines, status):
    ran = {"command": "seq *", "output": {"$not": {"$regex": "failed"}}}
    command = Shell(f"seq {lines}; echo 3 failed; seq {lines}; exit {status}")
    path = one_task(project, scripted, {"commands": {"ran": [ran]}}, command)
    done = run(path, "--model", model, "--sandbox", "--out=log")
    [event] = project.events("log", "reply")
    output = event["reply"]["work"]["calls"][0]["output"]
    assert done.verdict == ("FAIL" if "3 failed" in output else "ERROR"), re.sub(
        r"\d+\n", "", output
    )


@pytest.mark.parametrize("command", ["grep x /dev/null", "false && test -d ."])
@pytest.mark.parametrize("model", CLIENTS)
def test_a_status_of_1_is_never_taken_for_0(project, suite, scripted, model, command):
    ran = {"command": command.partition(" &&")[0], "exit": 0}
    path = one_task(project, scripted, {"commands": {"ran": [ran]}}, Shell(command))
    assert run(path, "--model", model, "--sandbox").verdict in ("FAIL", "ERROR")
