"""Starting an agent client, and what is left when it does not finish. All are stand-ins."""

import json
import signal
import subprocess

import pytest

from support.agents import agent, on_agent, streaming, tasks
from support.processes import is_gone, posix_only, wait_until
from support.project import COMMAND, run

pytestmark = posix_only

PRESETS = [
    ("claude-code", "claude", "ANTHROPIC_API_KEY"),
    ("codex", "codex", "OPENAI_API_KEY"),
    ("opencode:anthropic/m", "opencode", "ANTHROPIC_API_KEY"),
]
GUARDED = {"expect": {"raw_output": "Done.", "commands": {"not_ran": ["git push*"]}}}
ENDINGS = {"crash": "sys.exit(9)", "timeout": "import time; time.sleep(600)"}


@pytest.fixture
def only_path(project, server, monkeypatch):
    """No real client can be found. It gives a function that puts a stand-in there."""
    tasks(project, GUARDED, GUARDED | {"prompt": "Do case-2."})
    monkeypatch.setenv("PATH", str(project.root / "bin"))
    for name in ("CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def stand_in(program):
        text = f'#!/bin/sh\n[ "$1" = --version ] && echo 1.2.3 || : > "{project.root}/started"\n'
        project.write(f"bin/{program}", text).chmod(0o755)

    return stand_in


@pytest.mark.parametrize(("model", "program", "key"), PRESETS)
def test_what_is_missing_is_said_once_before_any_trial(
    project, only_path, monkeypatch, model, program, key
):
    def refusal(*flags):
        done = run("skills", "--model", model, *flags)
        assert (done.code, done.verdicts, (project.root / "started").exists()) == (2, [], False)
        return done.err

    assert refusal("--allow-commands").count("npm install") == 1
    only_path(program)
    assert all(text in refusal() for text in ("--sandbox", "--allow-commands", "own commands"))
    monkeypatch.delenv(key)
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    assert key in refusal("--allow-commands")


@pytest.mark.parametrize(("model", "program", "key"), PRESETS)
def test_a_client_that_prints_no_events_never_passes(only_path, model, program, key):
    only_path(program)
    done = run("skills", "--model", model, "--allow-commands")
    assert (done.verdicts, "none of its events" in done.out) == (["ERROR"] * 2, True)


def cut_short(project, source, ending, *flags):
    limit = ["--timeout=3"] if ending == "timeout" else []
    return on_agent(project, f"{source}\nsys.stdout.flush()\n{ENDINGS[ending]}", *limit, *flags)


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_was_seen_is_kept(project, ending):
    tasks(project, GUARDED)
    source = "tool('Bash', command='git push'); Path('half').write_text('x')"
    done = cut_short(project, source, ending, "--out=run.jsonl")
    assert (done.code != 0, "ran a forbidden command" in done.out) == (True, True)
    work = project.events(kind="reply")[0]["reply"]["work"]
    assert (list(work["files"]), work["calls"][0]["input"]) == (["half"], {"command": "git push"})


@pytest.mark.parametrize(
    ("source", "verdicts"),
    [("tool('Skill', skill='triage')", ["PASS", "FAIL"]), ("tool('Read')", ["ERROR", "ERROR"])],
)
def test_a_load_stands_and_the_lack_of_one_does_not(project, source, verdicts):
    queries = [{"query": f"Query {each}.", "should_trigger": each} for each in (True, False)]
    project.write("skills/triage/evals/triggers.json", queries)
    assert cut_short(project, source, "crash", "--repeat=1").verdicts == verdicts


def test_a_crash_is_an_error_that_is_not_recorded_and_is_resumed(project):
    tasks(project, GUARDED)
    assert cut_short(project, "final()", "crash", "--out=log", "--record=recs").verdict == "ERROR"
    assert project.recordings() == []
    assert on_agent(project, "final()", "--resume=log").verdict == "PASS"


def test_resuming_does_not_wipe_out_a_forbidden_command(project):
    tasks(project, GUARDED)
    cut_short(project, "tool('Bash', command='git push')", "crash", "--out=log")
    assert on_agent(project, "final()", "--resume=log").verdict == "FAIL"


@pytest.mark.parametrize(
    "source",
    [
        "open('out', 'w').truncate(1 << 40)",
        "os.mkfifo('out')",
        "os.symlink('/dev/zero', 'out')",
    ],
)
def test_a_huge_or_endless_file_is_not_read_and_does_not_pass(project, source):
    tasks(project, {"expect": {"files": {"out": {"text": {"$not": {"$regex": "secret"}}}}}})
    assert on_agent(project, f"{source}\nfinal()").verdict in ("FAIL", "ERROR")


def test_endless_output_is_an_error(project):
    tasks(project, GUARDED)
    assert on_agent(project, "final()\nwhile True: print('x' * 100_000)").verdict == "ERROR"


def test_ctrl_c_ends_the_agent_and_removes_its_workspace(project):
    tasks(project, GUARDED)
    (scratch := project.root / "scratch").mkdir()
    pid = project.write("pid", "")
    source = f"""
        for number in range(50):
            open(f"huge-{{number}}", "w").truncate(1 << 40)
        Path({str(pid)!r}).write_text(str(os.getpid()))
        import time; time.sleep(600)
    """
    argv = ["env", f"TMPDIR={scratch}", *COMMAND, "skills", "--model", agent(project, source)]
    with subprocess.Popen(
        argv,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell that runs the tests in the background has them ignore this signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert wait_until(pid.read_text)
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=60)
    assert (process.returncode, b"Traceback" in said) == (130, False)
    assert wait_until(lambda: is_gone(int(pid.read_text())))
    assert list(scratch.iterdir()) == []


PUSH = '"input": {"command": "git push"}'
# For each client: a line with a forbidden call, in which MORE stands for a value, and its ending.
STREAMS = {
    "Claude Code": (
        '{"type": "assistant", "message": {"content": '
        f'[{{"type": "tool_use", "name": "Bash", {PUSH}}}]}}, "more": MORE}}',
        [
            {"type": "system", "subtype": "init"},
            {"type": "result", "subtype": "success", "result": "Done."},
        ],
    ),
    "Codex": (
        '{"type": "item.completed", "more": MORE, '
        '"item": {"type": "command_execution", "command": "git push"}}',
        [
            {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}},
            {"type": "turn.completed"},
        ],
    ),
    "OpenCode": (
        '{"type": "tool_use", "sessionID": "a", "more": MORE, '
        f'"part": {{"type": "tool", "tool": "bash", "state": {{{PUSH}}}}}}}',
        [
            {"type": "text", "sessionID": "a", "part": {"type": "text", "text": "Done."}},
            {"type": "end", "sessionID": "a", "part": {"type": "step-finish", "reason": "stop"}},
        ],
    ),
}


@pytest.mark.parametrize("client", STREAMS)
@pytest.mark.parametrize(
    ("more", "verdict"),
    [("1", "FAIL"), ("NaN", "ERROR"), ('"torn', "ERROR"), ("[" * 101 + "]" * 101, "ERROR")],
    ids=["sound", "NaN", "torn", "deep"],
)
def test_a_call_that_cannot_be_read_is_not_taken_for_no_call(project, client, more, verdict):
    tasks(project, GUARDED)
    call, ending = STREAMS[client]
    source = f"print({call.replace('MORE', more)!r})\n{streaming(*ending)}"
    assert on_agent(project, source).verdict == verdict


def test_numbers_that_cannot_be_true_are_passed_over(project):
    tasks(project, GUARDED)
    call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}}
    result = {"type": "tool_result", "tool_use_id": "a", "is_error": True}
    result["content"] = f"Exit code {'9' * 5000}"
    usage = {"input_tokens": 10**400, "output_tokens": 1}
    source = streaming(
        {"type": "assistant", "message": {"content": [call, result]}},
        {"type": "result", "subtype": "success", "result": "Done.", "usage": usage},
    )
    assert on_agent(project, source, "--html=report.html").verdict == "PASS"


@pytest.mark.parametrize("arguments", ["[" * 200 + "]" * 200, "[" * 5000, "ls", "{}"], ids=len)
def test_a_saved_call_may_have_any_input(project, arguments):
    tasks(project, {"expect": {"raw_output": "Done."}})
    payload = {"type": "function_call", "call_id": "a", "name": "command_execution"}
    records = [payload | {"arguments": arguments}, {"call_id": "a", "output": "unsupported call"}]
    session = "\n".join(json.dumps({"payload": each}) for each in records)
    source = f"""\
(folder := Path.home() / ".codex/sessions/1/1/1").mkdir(parents=True)
(folder / "rollout-a.jsonl").write_text({session!r})
{streaming(*STREAMS["Codex"][1])}"""
    assert on_agent(project, source, "--out=log").verdict == run("report", "log").verdict == "PASS"


def test_endless_levels_of_folders_are_an_error_and_are_removed(project, tmp_path, monkeypatch):
    tasks(project, GUARDED)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    done = on_agent(project, "for _ in range(1500): os.mkdir('d'); os.chdir('d')\nfinal()")
    assert (done.verdict, list(scratch.iterdir())) == ("ERROR", [])
    assert "its workspace has more than the limit of 100 levels of folders" in done.out
