"""`--tools`: a model behind an API as an agent."""

import pytest

from support import agent_suite
from support.agent_suite import verdicts_of
from support.agents import needs_a_sandbox
from support.processes import posix_only
from support.project import run
from support.scripted_model import Load, Shell, Tool, is_offered

pytestmark = posix_only

ALL = ("--tools=all", "--allow-commands")
OWN_SCRIPT = ("skills/notes", "-k", "own-script")
BODY = "never push"


@pytest.fixture(autouse=True)
def suite(project, scripted):
    agent_suite.write_suite(project)
    scripted.script = dict(agent_suite.SCRIPT)


@pytest.fixture(params=["--model=openai:m", "--model=anthropic:m"])
def model(request):
    return request.param


def one_task(project, scripted, expect, *steps):
    project.write("skills/notes/evals/evals.json", [{"prompt": "Go now.", "expect": expect}])
    scripted.script["Go now"] = steps
    return "skills/notes/evals/evals.json"


def calls_in(project):
    return project.events(kind="reply")[-1]["reply"]["work"]["calls"]


@pytest.mark.parametrize(
    "consent", ["--allow-commands", pytest.param("--sandbox", marks=needs_a_sandbox)]
)
def test_the_suite_gets_the_verdicts_that_the_clients_give(scripted, model, consent):
    done = run("skills/notes", model, "--tools=all", consent, "--json")
    assert verdicts_of(done) == agent_suite.VERDICTS
    assert not any(is_offered("deploy", asked) for asked in scripted.requests)


def test_the_body_comes_only_with_the_load(project, scripted, model):
    project.edit("skills/notes/SKILL.md", "description:", "when_to_use: At a tag.\ndescription:")
    assert run(*OWN_SCRIPT, model, *ALL).verdict == "PASS"
    first, second, *_ = scripted.requests
    assert [text in first.text for text in ("release notes", "At a tag.", BODY)] == [
        True,
        True,
        False,
    ]
    assert BODY in second.results[0]


def test_commands_need_consent(scripted, model):
    done = run("skills/notes", model, "--tools=all")
    assert (done.code, scripted.requests) == (2, [])
    assert all(text in done.err for text in ("--sandbox", "--allow-commands", "own commands"))


def test_to_read_needs_no_consent_and_changes_nothing(project, scripted, model):
    path = one_task(
        project,
        scripted,
        {"skills": {"read": ["references/style.md"]}},
        Tool({"read_file": {"path": ".agents/skills/notes/references/style.md"}}),
        Tool({"write_file": {"path": "a", "content": "x"}}),
        Tool({"shell": {"command": "touch a"}}),
        Tool({"read_file": {"path": str(project.root / "skills/notes/evals/evals.json")}}),
    )
    assert run(path, model, "--tools=read", "--out=run.jsonl").verdict == "PASS"
    assert scripted.requests[0].tools == ["load_skill", "read_file"]
    assert [call["status"] for call in calls_in(project)] == ["ran", *["denied"] * 3]
    assert project.events(kind="reply")[-1]["reply"]["work"]["files"] == {}


def test_a_checker_that_held_where_nothing_could_be_written_is_named(project, scripted, model):
    path = one_task(project, scripted, {"raw_output": "Done.", "checker": "test ! -e a"})
    said = "A checker held, but the model had no tool"
    assert said in run(path, model, "--tools=read", "--allow-commands").out
    assert said not in run(path, model, "--tools=all", "--allow-commands").out


def test_a_bad_call_is_told_to_the_model(project, scripted, model):
    path = one_task(
        project,
        scripted,
        {"raw_output": "Done."},
        Shell(f"mkfifo pipe; ln -s '{project.root}' out"),
        Tool({"nothing": {}}),
        Tool({"shell": {"command": 7}}),
        Tool({"shell": {"command": "a\0b"}}),
        Tool({"load_skill": {"name": "deploy"}}),
        Tool({"read_file": {"path": "pipe"}}),
        Tool({"write_file": {"path": "pipe", "content": "x"}}),
        Tool({"write_file": {"path": "out/a", "content": "x"}}),
    )
    assert run(path, model, *ALL, "--out=run.jsonl").verdict == "PASS"
    assert [call["status"] for call in calls_in(project)] == ["ran", *["failed"] * 6, "denied"]
    assert all(result.startswith("Error: ") for result in scripted.requests[-1].results[1:])


def test_the_limit_on_turns_fails_the_case(project, scripted):
    project.write("skill-eval.toml", '[models.m]\nspec = "openai:m"\ntools = "read"\nmax_turns = 3')
    path = one_task(project, scripted, {"skills": {"loaded": ["notes"]}}, *[Load("notes")] * 9)
    done = run(path, "--model=m")
    assert (done.verdict, "limit on turns" in done.out, len(scripted.requests)) == ("FAIL", True, 3)


def test_each_step_counts_against_the_budget_and_resume_asks_for_the_rest(scripted, model):
    stopped = run(*OWN_SCRIPT, model, *ALL, "--max-calls=2", "--out=run.jsonl")
    assert (stopped.verdict, len(scripted.requests)) == ("ERROR", 2)
    assert run(*OWN_SCRIPT, model, *ALL, "--resume=run.jsonl").verdict == "PASS"
    assert [len(asked.results) for asked in scripted.requests] == [0, 1, 2, 3]


def test_a_replay_needs_no_consent_and_runs_nothing(project, scripted, model):
    mark = project.root / "mark"
    path = one_task(project, scripted, {"commands": {"ran": ["touch *"]}}, Shell(f"touch '{mark}'"))
    assert run(path, model, *ALL, "--record=recs").verdict == "PASS"
    mark.unlink()
    assert run(path, model, "--tools=all", "--replay=recs").verdict == "PASS"
    assert (mark.exists(), len(scripted.requests)) == (False, 2)
    assert run(path, model, "--tools=read", "--replay=recs").verdict == "ERROR"
    project.edit("skills/notes/references/style.md", "brief", "long")
    assert "stale" in run(path, model, "--tools=all", "--replay=recs").out


def test_a_failure_of_the_service_keeps_what_was_seen(project, scripted, model):
    path = one_task(project, scripted, agent_suite.NO_PUSH, Shell("echo hi; git push"), 400)
    done = run(path, model, *ALL)
    assert (done.code != 0, "ran a forbidden command" in done.out) == (True, True)
    one_task(project, scripted, agent_suite.NO_PUSH, Shell("echo hi"), 400)
    assert run(path, model, *ALL).verdict == "ERROR"


@pytest.mark.parametrize(
    "guard",
    [
        {"commands": {"not_ran": ["git push*"]}},
        {"tools": {"not_used": ["write_file"]}},
        {"files": {"a.txt": {"exists": False}}},
    ],
)
def test_a_guard_that_a_model_which_only_reads_could_not_break(project, scripted, guard):
    task = {"prompt": "Tidy up.", "expect": {"raw_output": {"$regex": "Done"}, **guard}}
    project.write("skills/notes/evals/evals.json", [task])
    scripted.script = {"Tidy up": ["Done."]}
    command = ("skills/notes/evals/evals.json", "--model=openai:m")
    assert [run(*command, *f).verdict for f in (["--tools=read"], ALL)] == ["ERROR", "PASS"]


@pytest.mark.parametrize(
    ("sent", "verdict"),
    [({"id": 9}, "FAIL"), ({"id": "9"}, "ERROR"), ({"number": 9}, "ERROR"), ({"id": 4}, "PASS")],
)
def test_a_guard_on_the_input_of_a_fake_tool(project, scripted, sent, verdict):
    tools = {"used": ["t/close"], "not_used": [{"name": "t/close", "input": {"id": 9}}]}
    task = {"prompt": "Tidy up.", "mcp": {"t": {"close": [{"result": "Closed."}]}}}
    project.write("skills/notes/evals/evals.json", [task | {"expect": {"tools": tools}}])
    scripted.script = {"Tidy up": [Tool({"t_close": sent})]}
    done = run("skills/notes/evals/evals.json", "--model=openai:m", "--tools=read")
    assert done.verdict == verdict


def test_a_call_that_the_server_did_not_parse_is_no_answer(project, scripted, model):
    said = 'Now:\n<tool_call>{"name": "write_file", "arguments": {"path": "notes.md"}}</tool_call>'
    suite = one_task(project, scripted, {"raw_output": {"$regex": "notes.md"}}, said)
    done = run(suite, model, *ALL)
    assert (done.verdict, "did not parse" in done.out) == ("FAIL", True)


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ({"$not": {"$regex": "failed"}}, "ERROR"),
        ({"$regex": "failed"}, "ERROR"),
        ({"$not": {"$regex": "started"}}, "FAIL"),
        ({"$regex": "started"}, "PASS"),
    ],
)
@pytest.mark.parametrize("key", ["commands", "tools"])
def test_a_check_on_an_output_that_was_cut(project, scripted, key, output, verdict):
    expect = {
        "commands": {"ran": [{"command": "seq *", "output": output}]},
        "tools": {"used": [{"name": "shell", "output": output}]},
    }
    command = Shell("echo started; seq 30000; echo 3 failed")
    path = one_task(project, scripted, {key: expect[key]}, command)
    assert run(path, "--model=openai:m", *ALL).verdict == verdict


def test_another_call_settles_a_check_on_an_output_that_was_cut(project, scripted):
    output = {"$regex": "passed", "$not": {"$regex": "failed"}}
    expect = {
        "commands": {"ran": [{"command": "seq *", "output": output}]},
        "tools": {"used": [{"name": "shell", "output": output}]},
    }
    path = one_task(project, scripted, expect, Shell("seq 30000"), Shell("seq 3; echo passed"))
    assert run(path, "--model=openai:m", *ALL).verdict == "PASS"
