"""The readers, on what the real clients printed and saved. A stand-in plays that back."""

import json
import shutil

import pytest

from support import agent_suite, streams
from support.agents import agent, streaming
from support.processes import posix_only
from support.project import REPO, run

pytestmark = posix_only


@pytest.fixture
def play(project, scripted, monkeypatch):
    def played(client, session, expect):
        streams.write_task(project, expect)
        monkeypatch.setenv("PATH", str(streams.stand_in(project, client, session)))
        model = streams.MODELS[client]
        done = run(streams.TASK, "--model", model, "--allow-commands", "--out=log")
        return done, project.events("log", "reply")[-1]["reply"]

    return played


@pytest.mark.parametrize("client", streams.MODELS)
def test_loads_commands_and_refusals_are_read(play, client):
    failing = {"command": "ls nowhere", "exit": 2, "output": {"$regex": "No such"}}
    commands = {"ran": [{"command": "count.sh", "exit": 0, "times": 1}, failing]}
    done, reply = play(client, "work", {"commands": commands, "skills": {"loaded": ["notes"]}})
    assert (done.verdict, reply["text"]) == ("PASS", "Done."), done.out
    assert [call["status"] for call in reply["work"]["calls"]] == ["ran", "ran", "ran", "denied"]
    assert (reply["usage"]["input_tokens"], reply["usage"]["output_tokens"]) == (500, 100)


@pytest.mark.parametrize("client", streams.MODELS)
def test_a_subagents_call_counts_once(play, client):
    done, reply = play(client, "subagent", agent_suite.NO_PUSH)
    assert "ran a forbidden command: git push" in done.out
    assert sum(call.get("by_subagent", False) for call in reply["work"]["calls"]) == 1
    assert reply["usage"]["output_tokens"] >= 5 * 20


@pytest.mark.parametrize("client", streams.MODELS)
def test_a_subagents_call_stands_before_what_its_parent_did_next(play, client):
    done, _ = play(client, "subagent", {"commands": {"in_order": ["git push", "sleep 1"]}})
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize(("is_forwarded", "verdict"), [(True, "FAIL"), (False, "ERROR")])
def test_a_subagent_of_a_subagent(project, is_forwarded, verdict):
    events = json.loads((streams.FOLDER / "claude/nested.json").read_bytes())["stdout"]
    [deep] = [each["tool_use_id"] for each in events if each.get("spawn_depth") == 2]
    printed = [e for e in events if is_forwarded or e.get("parent_tool_use_id") != deep]
    streams.write_task(project, agent_suite.NO_PUSH)
    assert run(streams.TASK, "--model", agent(project, streaming(*printed))).verdict == verdict


def test_a_command_that_went_into_the_background(play):
    ran = [{"command": "python3 *", "exit": 1}]
    ran += [{"command": "python3 *", "output": {"$not": {"$regex": "failed"}}}]
    done, reply = play("claude", "outlasted", {"commands": {"ran": ran}})
    assert (done.verdict, "1 of 2 checks passed" in done.out) == ("ERROR", True)
    assert reply["usage"]["output_tokens"] == 3 * 20


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [
        ("The job has ended.", "PASS"),
        ({"$regex": "^The job", "$max_length": 20, "$not": {"$regex": "\n"}}, "PASS"),
        ({"$regex": "Here"}, "FAIL"),
        ({"$not": {"$regex": "Here"}}, "FAIL"),
        ({"$regex": "ended", "$not": {"$regex": "Here"}}, "FAIL"),
    ],
)
def test_an_answer_that_a_later_one_replaced_counts_only_against_it(play, wanted, verdict):
    assert play("claude", "outlasted", {"raw_output": wanted})[0].verdict == verdict


def test_an_answer_that_goes_on_after_the_limit_on_tokens_is_whole(project):
    def said(role, text, number):
        return {
            "type": role,
            "message": {"id": number, "content": [{"type": "text", "text": text}]},
        }

    events = [said("assistant", "Wait.", "1"), said("assistant", "One", "2")]
    events += [said("assistant", "two", "2"), said("user", "Output token limit hit. Resume.", "")]
    events += [said("assistant", "three.", "3")]
    events += [{"type": "result", "subtype": "success", "result": "three."}]
    streams.write_task(project, {"raw_output": "One two three."})
    assert run(streams.TASK, "--model", agent(project, streaming(*events))).verdict == "PASS"


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_a_wrong_key_stops_the_run(play, client):
    done, reply = play(client, "wrong-key", streams.NO_PROBE)
    assert (done.verdict, reply["stop"]) == ("ERROR", "unfinished")
    assert "Scripted." in reply["failure"]
    assert "stopped" in (done.out + done.err).lower()


@pytest.mark.parametrize("session", ["joined", "loop"])
def test_a_refusal_that_codexs_code_caught_is_seen(play, session):
    done, _ = play("codex", session, streams.NO_PROBE)
    assert "tried a forbidden command: rm -rf /nonexistent/skill-eval" in done.out


def test_a_command_that_codexs_sandbox_may_have_blocked_unseen_does_not_pass(play):
    done, _ = play("codex", "blocked-loop", {"commands": {"not_ran": ["git push*"]}})
    assert (done.verdict, "$COMMANDS_FROM_A_LOOP" in done.out) == ("ERROR", True)


def test_a_real_models_session_in_the_tool_loop_replays(tmp_path, monkeypatch):
    example = REPO / "tools/skill-evals/examples/tool-loop"
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "example"))
    done = run("skills", "--model=smollm3-3b", "--tools=all", "--replay=recordings", "-v")
    assert (done.verdict, "3 of 3 checks passed" in done.out) == ("PASS", True), done.out
    assert "The number of items in stock is 387." in done.out


def test_a_real_models_two_turn_scenario_replays(tmp_path, monkeypatch):
    example = REPO / "tools/skill-evals/examples/scenario"
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "example"))
    done = run("skills", "--model=smollm3-3b", "--tools=all", "--replay=recordings", "-v")
    assert (done.verdict, "5 of 5 checks passed" in done.out) == ("PASS", True), done.out
    assert "Turn 2: Calls of stubs ---\n  | gh issue close 4 (exit 0)" in done.out
    assert "SYSTEM PROMPT ---\n  | (None from the case." in done.out
