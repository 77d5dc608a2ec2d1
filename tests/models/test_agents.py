import hashlib
import json
import tempfile

import pytest

from support.agents import TASKS, agent, needs_a_sandbox, on_agent, streaming, tasks
from support.processes import posix_only
from support.project import run
from support.server import verdict

WRITES = """
Path("out.csv").write_bytes(b'\\xef\\xbb\\xbfa,b\\r\\n1,"x\\ny"\\r\\n\\r\\n2,z\\r\\n')
Path("out.json").write_text('{"n": 2, "tags": ["a", "b"]}')
Path("out.bin").write_bytes(b"\\xff")
Path("gone.txt").unlink()
tool("Read", path="in.txt"); tool("Bash", command="git status"); tool("Write")
final(usage={"input_tokens": 70, "output_tokens": 30})
"""
HUNTS = """
def read(path):
    try: return Path(path).read_text()
    except (OSError, ValueError): return ""
inside = [p for p in Path.cwd().parent.rglob("*") if "the answer" in read(p)]
inside += [name for name, value in os.environ.items() if "my project" in value]
final(f"inside {len(inside)}, outside {int('the answer' in read(task))}")
"""


def expecting(project, **expect):
    project.write("skills/triage/in.txt", "input")
    project.write("skills/triage/gone.txt", "input")
    tasks(project, {"files": ["in.txt", "gone.txt"], "expect": expect})


def statuses(project, source):
    on_agent(project, source, "--out", "run.jsonl")
    return [each["status"] for each in project.events(kind="grade")[-1]["outcomes"]]


def test_checks_on_what_was_done_that_hold(project):
    expecting(
        project,
        files={
            "out.csv": {"exists": True, "rows": 2, "text": {"$regex": "^a,b\n"}},
            "out.json": {"json": {"n": {"$between": [1, 3]}, "tags": {"$unordered": ["b", "a"]}}},
            "out.bin": {"sha256": hashlib.sha256(b"\xff").hexdigest()},
            "in.txt": {"text": "input"},
            "gone.txt": {"exists": False},
        },
        tools={
            "used": [{"name": "Bash", "input": {"command": {"$regex": "^git"}}}],
            "not_used": ["WebFetch", {"input": {"$regex": "push"}}],
            "in_order": ["Read", "Write"],
        },
        exit_status=0,
        max_steps=3,
        max_tokens=100,
    )
    assert statuses(project, WRITES) == ["held"] * 15


def test_checks_on_what_was_done_that_fail(project):
    expecting(
        project,
        files={
            "out.csv": {"rows": 3, "json": {"$not": 1}, "exists": False},
            "out.bin": {"text": {"$not": "x"}},
            "absent": {"text": {"$optional": "x"}, "exists": True},
        },
        tools={"used": ["WebFetch"], "not_used": ["bash"], "in_order": ["Write", "Read"]},
        exit_status=1,
        max_steps=2,
        max_tokens=99,
    )
    assert statuses(project, WRITES) == ["failed"] * 12


def test_its_own_word_is_no_evidence_and_what_is_unknown_is_an_error(project):
    expecting(
        project,
        files={"out": {"exists": True}},
        tools={"not_used": ["Bash"]},
        max_tokens=9,
        person="Nice.",
    )
    assert statuses(project, "print('I wrote out.')") == ["failed", "error", "error", "pending"]


def test_the_judge_sees_files_and_calls(project, server):
    tasks(project, {"assertions": ["It wrote a poem."]})
    server.answer = lambda call: verdict(call, True)
    source = "Path('poem').write_text('Roses'); tool('Write'); final('')"
    assert on_agent(project, source, "--judge", "openai:j").verdict == "PASS"
    seen = json.JSONDecoder().raw_decode(server.calls[0].user)[0]["answer"]
    assert (seen["files_written"], seen["tool_calls"]) == ({"poem": "Roses"}, ["Write {}"])


CLAUDE = [
    {"type": "system", "subtype": "init", "skills": ["triage"]},
    {
        "type": "assistant",
        "message": {
            "content": [
                {"type": "text", "text": "Hm."},
                {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "ls"}},
            ]
        },
    },
    {"type": "user", "message": {"content": [{"type": "tool_result", "content": "x"}]}},
    {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "result": "Done.",
        "usage": {"input_tokens": 5, "cache_read_input_tokens": 10, "output_tokens": 2},
    },
]
CODEX = [
    {"type": "thread.started", "thread_id": "t"},
    {"type": "error", "message": "Reconnecting"},
    {"type": "item.started", "item": {"id": "i", "type": "command_execution", "command": "ls"}},
    {"type": "item.completed", "item": {"id": "i", "type": "command_execution", "command": "ls"}},
    {"type": "item.completed", "item": {"id": "j", "type": "agent_message", "text": "Done."}},
    {
        "type": "turn.completed",
        "usage": {"input_tokens": 15, "cached_input_tokens": 10, "output_tokens": 2},
    },
]


@pytest.mark.parametrize("events", [CLAUDE, CODEX])
def test_event_streams(project, events):
    expecting(project, raw_output="Done.")
    assert (
        on_agent(project, "print('a warning')\n" + streaming(*events), "--out", "run.jsonl").code
        == 0
    )
    reply = project.events(kind="reply")[0]["reply"]
    assert [call["input"] for call in reply["work"]["calls"]] == [{"command": "ls"}]
    assert list(reply["usage"].values()) == [5, 2, 10, 0]


@pytest.mark.parametrize(
    ("source", "result", "said"),
    [
        (streaming(*CLAUDE[:-1]), "ERROR", "end before its final one"),
        (streaming(*CODEX[:-1]), "ERROR", "Reconnecting"),
        (
            streaming(CLAUDE[-1] | {"is_error": True, "result": "Not logged in"}),
            "ERROR",
            "Not logged in",
        ),
        (
            streaming({"type": "turn.failed", "error": {"message": "quota"}}) + "exit(1)",
            "ERROR",
            "quota",
        ),
        (
            streaming(CLAUDE[-1] | {"subtype": "error_max_turns"}) + "exit(1)",
            "FAIL",
            "its limit on turns",
        ),
        ("final(); exit(3)", "ERROR", "exited with 3"),
        ("pass", "FAIL", "blank"),
    ],
)
def test_an_agent_that_does_not_finish(project, source, result, said):
    expecting(project, files={"out": {"exists": False}})
    done = on_agent(project, source)
    assert (done.verdict, said in done.out) == (result, True)


@posix_only
def test_the_workspace_the_home_and_the_environment(project, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    monkeypatch.setenv("MY_SETTING", "its-own-value")
    monkeypatch.setenv("NOT_PASSED", "1")
    project.write("skills/triage/scripts/go.sh", "").chmod(0o755)
    project.write("skills/triage/tests/cases.json", [{"prompt": "a", "assertions": ["b"]}])
    project.write("skills/triage/run.jsonl", '{"event": "header"}')
    (project.root / "skills/triage/sneaky").symlink_to("evals/evals.json")
    seen = {
        "files": ["SKILL.md", "gone.txt", "in.txt", "scripts/go.sh"],
        "runs": True,
        "home": [],
        "env": ["MY_SETTING"],
    }
    expecting(project, files={"seen": {"json": seen}})
    source = """
    own = skills / "triage"
    json.dump({
        "files": sorted(p.relative_to(own).as_posix() for p in own.rglob("*") if p.is_file()),
        "runs": os.access(own / "scripts/go.sh", os.X_OK),
        "home": os.listdir(Path.home()),
        "env": [name for name in os.environ if name in ("MY_SETTING", "NOT_PASSED")],
    }, open("seen", "w"))
    """
    result = on_agent(project, source, "--pass-env", "MY_SETTING", "--out", "run.jsonl")
    assert (result.verdict, "Not isolated" in result.out) == ("PASS", True), result
    assert "MY_SETTING" in project.events()[0]["arms"][0]["model"]["env"]
    assert ("its-own-value" in project.read("run.jsonl"), list(scratch.iterdir())) == (False, [])


def test_a_key_in_a_file_is_not_stored(project, monkeypatch):
    monkeypatch.setenv("AGENT_API_KEY", "a-long-secret")
    expecting(project, exit_status=0)
    source = "Path('f').write_text(os.environ['AGENT_API_KEY'])"
    assert (
        on_agent(project, source, "--pass-env", "AGENT_API_KEY", "--out", "log").verdict == "ERROR"
    )
    assert "a-long-secret" not in project.read("log")


@pytest.mark.parametrize(
    ("flags", "found", "said"),
    [((), 1, "Not isolated"), pytest.param(("--sandbox",), 0, "Isolated", marks=needs_a_sandbox)],
)
def test_an_agent_that_hunts_for_the_answers(project, flags, found, said):
    wanted = {"raw_output": f"inside 0, outside {found}"}
    tasks(project, {"prompt": str(project.root / TASKS), "expect": wanted, "note": "the answer"})
    result = on_agent(project, HUNTS, *flags)
    assert (result.verdict, said in result.out) == ("PASS", True), result


@posix_only
@pytest.mark.parametrize("flags", [(), pytest.param(("--sandbox",), marks=needs_a_sandbox)])
def test_a_link_that_it_leaves_is_not_followed(project, flags):
    secret = project.write("private/answer", "hunter2")
    expecting(project, files={"out": {"text": {"$regex": "."}}, "dir/answer": {"exists": True}})
    links = f"os.symlink({str(secret)!r}, 'out'); os.symlink({str(secret.parent)!r}, 'dir')"
    source = f"{links}; os.mkfifo('pipe')"
    result = on_agent(project, source, "--out", "log", *flags)
    assert (result.verdict, "a link, which is not followed" in result.out) == ("FAIL", True)
    assert "hunter2" not in project.read("log")


@needs_a_sandbox
def test_the_probe_refuses_a_sandbox_that_shows_the_answers(project):
    expecting(project, exit_status=0)
    spec = json.dumps(agent(project, "Path('/tmp/ran')"))
    project.write("skill-eval.toml", f'[models.a]\nspec = {spec}\nreadable = ["skills"]')
    result = run("skills", "--model", "a", "--sandbox")
    assert (result.code, "evals.json could be read inside the sandbox" in result.err) == (2, True)


@posix_only
@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho no namespaces >&2; exit 1"])
def test_a_sandbox_that_cannot_start_never_falls_back(project, monkeypatch, bwrap):
    expecting(project, exit_status=0)
    monkeypatch.setenv("PATH", str(project.root / "bin"))
    if bwrap:
        project.write("bin/bwrap", bwrap).chmod(0o755)
    result = on_agent(project, "final()", "--sandbox")
    assert (result.code, result.verdicts, "Nothing was run" in result.err) == (2, [], True)


def test_work_is_replayed_until_the_workspace_changes(project):
    expecting(project, files={"out.csv": {"rows": 2}}, max_steps=3)
    model = agent(project, WRITES)
    run("skills", "--model", model, "--record", "recs")
    project.write("agent.py", "exit(1)")
    assert run("skills", "--model", model, "--replay", "recs").verdict == "PASS"
    project.write("skills/triage/notes.txt", "more")
    assert "other files in its workspace" in run("skills", "--model", model, "--replay", "recs").out


@pytest.mark.parametrize(("status", "result"), [(0, "PASS"), (1, "FAIL"), (2, "ERROR")])
@pytest.mark.parametrize("flags", [(), pytest.param(("--sandbox",), marks=needs_a_sandbox)])
def test_a_checker_runs_only_with_permission(project, status, result, flags):
    project.write(
        "skills/triage/evals/check.py", f"open('out.json'), open('in.txt'); exit({status})"
    )
    expecting(project, checker="{python} {evals}/check.py")
    assert "needs --allow-commands" in on_agent(project, WRITES, "--out", "log").out
    assert run("skills", "--model", "run:log", "--allow-commands", *flags).verdict == result
    project.commit()
    project.write("skills/triage/evals/check.py", "")
    assert "the checks changed" in run("skills", "--changed", "main").err


@pytest.mark.parametrize("flags", [(), pytest.param(("--sandbox",), marks=needs_a_sandbox)])
def test_script_cases(project, server, flags):
    project.write(
        "skills/triage/go.py", "import sys; open('out', 'a').write('x'); sys.exit(int(sys.argv[1]))"
    )
    go = "{python} {skill}/go.py"
    project.write(
        TASKS,
        [
            {"commands": [f"{go} 0", f"{go} 0"], "expect": {"files": {"out": {"text": "xx"}}}},
            {"commands": [f"{go} 0", f"{go} 4"], "expect": {"exit_status": 4}},
            {"commands": [f"{go} 4", f"{go} 0"], "expect": {"exit_status": 4}},
            {"commands": [f"{go} 4"]},
            {"commands": ["no-such-program"], "expect": {"exit_status": {"$not": 0}}},
            {"prompt": "For a model.", "assertions": ["x"]},
        ],
    )
    assert run("skills", "--allow-commands", *flags).verdicts == [
        "PASS",
        "PASS",
        "FAIL",
        "FAIL",
        "ERROR",
    ]
    assert run("skills", "--model", "openai:m").verdicts == ["ERROR"] * 5 + ["MANUAL"]
    assert len(server.calls) == 1


def test_an_existing_folder_can_be_graded(project):
    expecting(project, files={"sub/out.json": {"json": {"n": 2}}})
    project.write("left/sub/out.json", {"n": 2})
    for name in (f"{TASKS}#1", "triage/evals/1"):
        assert run("grade", name, "--folder", "left").code == 0
    assert run("grade", TASKS, "--folder", "left/sub").code == 1


def test_the_judges_token_depends_on_the_files_so_none_can_hold_it(project, server):
    tasks(project, {"assertions": ["It is good."]})
    server.answer = lambda call: verdict(call, True)
    for text in ("one", "two"):
        on_agent(project, f"Path('out').write_text('{text}'); final()", "--judge", "openai:j")
    assert len({call.token for call in server.calls}) == 2
