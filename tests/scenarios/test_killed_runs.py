"""A run of conversations that is killed loses no reply, and leaves nothing behind."""

import os
import random
import signal
import subprocess
from pathlib import Path

import pytest

from support.agents import TASKS, agent, needs_a_sandbox
from support.processes import posix_only, wait_until
from support.project import COMMAND, run
from support.scripted_model import Shell, Tool
from support.server import verdict

pytestmark = [posix_only, pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")]

SIGNALS = pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
CONSENTS = pytest.mark.parametrize(
    "consent", ["--allow-commands", pytest.param("--sandbox", marks=needs_a_sandbox)]
)
LOOP = ("skills", "--model=openai:m", "--tools=all")
# It stalls only in the run to be killed, as TZ is passed on. One child is a daemon.
STALL = 'if [ "$TZ" = MARK ]; then (setsid sleep 600 &); sleep 600 & touch stalled; wait; fi'


@pytest.fixture
def kill_at_the_stall(project, tmp_path_factory):
    """Runs two conversations, of which the second fails, and kills the run where it stalls."""
    cases = [
        {
            "stubs": {"gh": [{"stdout": "Fine."}]},
            "mcp": {"tracker": {"get": [{"result": "Open."}]}},
            "turns": [
                {"user": f"List {number}.", "expect": {"commands": {"ran": ["gh list"]}}},
                {"user": "Close.", "expect": {"commands": {"ran": [f"gh close {number}"]}}},
            ],
        }
        for number in (1, 2)
    ]
    project.write(TASKS, cases)
    scratch = tmp_path_factory.mktemp("t")

    def kill(name, *arguments):
        env = os.environ | {"TMPDIR": str(scratch), "TZ": "MARK"}
        argv = [*COMMAND, *arguments, "--jobs=1", "--out=run.jsonl"]
        with subprocess.Popen(argv, env=env, stderr=subprocess.PIPE) as harness:
            assert wait_until(lambda: any(scratch.glob("*/work/stalled")))
            assert programs_in(scratch)
            harness.send_signal(getattr(signal, name))
            assert b"Traceback" not in harness.communicate()[1]
        assert wait_until(lambda: not programs_in(scratch)), programs_in(scratch)
        assert wait_until(lambda: not any(scratch.iterdir()))

    yield kill
    for pid in programs_in(scratch):
        os.kill(pid, signal.SIGKILL)


def programs_in(scratch):
    """Those whose home is in a workspace there."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={scratch}/".encode() in (folder / "environ").read_bytes():
                found.append(int(folder.name))
        except OSError:
            continue
    return found


@SIGNALS
@CONSENTS
def test_the_tool_loop_pays_for_no_call_twice(scripted, kill_at_the_stall, name, consent):
    commands = ["gh list", "gh view", "gh close 1", "gh view"]
    commands[random.Random(name + consent).randrange(len(commands))] += f"; {STALL}"
    steps = list(map(Shell, commands))
    scripted.script = {"List": [Tool({"tracker_get": {}}), *steps[:2]], "Close": steps[2:]}
    kill_at_the_stall(name, *LOOP, consent)
    assert run(*LOOP, consent, "--resume=run.jsonl").verdicts == ["PASS", "FAIL"]
    assert len(scripted.requests) == 14


@SIGNALS
@CONSENTS
def test_an_agent_starts_only_its_unfinished_conversation_again(
    project, kill_at_the_stall, name, consent
):
    source = f"""
        os.system("gh list" if "List" in task else "gh close 1")
        if "List 2" in Path(os.environ["SKILL_EVAL_HISTORY"]).read_text():
            os.system({STALL!r})
        final()
    """
    arguments = ("skills", "--model", agent(project, source), consent)
    kill_at_the_stall(name, *arguments)
    assert run(*arguments, "--resume=run.jsonl").verdicts == ["PASS", "FAIL"]
    replies = project.events(kind="reply")
    assert [each["trial"]["case"] for each in replies] == ["triage/evals/1", "triage/evals/2"]


def test_a_turn_that_was_judged_is_not_judged_again(project, server, kill_at_the_stall):
    turns = [{"user": f"Say {n}.", "assertions": [f"Says {n}."]} for n in (1, 2)]
    project.write(TASKS, [{"turns": turns}])
    server.answer = lambda call: verdict(call, True)
    source = f"os.system({STALL!r} if '2' in task else 'true'); final()"
    arguments = ("skills", "--model", agent(project, source), "--judge=openai:j")
    kill_at_the_stall("SIGKILL", *arguments)
    assert run(*arguments, "--resume=run.jsonl").verdict == "PASS"
    assert [call.checks[0]["criterion"] for call in server.calls] == ["Says 1.", "Says 2."]


def test_a_daemon_ends_with_its_trial(project, tmp_path, monkeypatch):
    project.write(TASKS, [{"prompt": "Serve.", "expect": {"raw_output": "Done."}}])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    source = """
        import subprocess
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        subprocess.Popen(["sleep", "90"], start_new_session=True, **quiet)
        final()
    """
    assert run("skills", "--model", agent(project, source)).verdict == "PASS"
    assert wait_until(lambda: not programs_in(tmp_path))
