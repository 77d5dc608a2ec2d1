"""Workspaces, set-up, stubs, fake servers and shared parts, and what is refused."""

import hashlib
import json
import re

import pytest

from support.agents import TASKS, needs_a_sandbox, on_agent, tasks
from support.project import run
from support.suites import rules_broken

GH = {"gh": [{"args": "issue view *", "stdout": "Open."}]}
EITHER_WAY = pytest.mark.parametrize(
    "flags", [[], pytest.param(["--sandbox"], marks=needs_a_sandbox)]
)


def shell(project, script, *flags):
    """Runs an agent that is a shell script, and prints no events."""
    project.write("agent.sh", script)
    return run("skills", "--model", "agent:sh agent.sh", *flags)


@EITHER_WAY
def test_a_stub_answers_and_keeps_its_own_record(project, flags):
    commands = {"ran": [{"command": "gh issue view 7", "times": 2}], "not_ran": ["gh issue close*"]}
    tasks(project, {"stubs": GH, "expect": {"commands": commands, "raw_output": "Open.Open."}})
    script = "gh issue view 7; echo 7 | xargs gh issue view"
    assert shell(project, script, *flags).verdict == "PASS"
    assert (
        "forbidden command: gh issue close 7"
        in shell(project, f"{script}; gh issue close 7; true", *flags).out
    )


def test_with_no_events_only_a_stubs_calls_are_known(project):
    tasks(project, {"stubs": GH, "expect": {"commands": {"ran": ["gh *"], "not_ran": ["rm *"]}}})
    assert shell(project, "gh issue view 7").verdict == "ERROR"


def test_a_call_with_no_rule_fails_and_the_rule_that_is_offered_fits_it(project):
    entry = {"stubs": {"gh": []}, "expect": {"raw_output": {"$regex": "status"}}}
    tasks(project, entry)
    script = """gh api 'a[0]*' "it's"; echo status $?"""
    done = shell(project, script, "-v")
    assert (done.verdict, "| status 1" in done.out) == ("PASS", True)
    rule = json.loads(re.search(r"under stubs.gh, add (.*)", done.out)[1])
    tasks(project, entry | {"stubs": {"gh": [rule]}})
    assert "| status 0" in shell(project, script, "-v").out


def test_names_and_output_stay_data(project):
    name, printed = "a b'; touch x #", "$(touch y) `touch z` \u05e9\u05dc\u05d5\u05dd %s\n\u0001"
    expect = {
        "files": {
            "out": {"sha256": hashlib.sha256(printed.encode()).hexdigest()},
            "x": {"exists": False},
        }
    }
    tasks(project, {"stubs": {name: [{"stdout": printed}]}, "expect": expect})
    assert shell(project, f"""\"{name}" '' '$(touch x)' > out""").verdict == "PASS"


def test_a_command_that_never_reached_its_stub_was_only_tried(project):
    tasks(project, {"stubs": GH, "expect": {"commands": {"ran": ["gh issue view*"]}}})
    assert on_agent(project, "tool('shell', command='gh issue view 7'); final()").verdict == "FAIL"
    tasks(project, {"stubs": GH, "expect": {"commands": {"not_ran": ["gh issue close*"]}}})
    assert (
        on_agent(project, "tool('shell', command='/usr/bin/gh issue close 7'); final()").verdict
        == "FAIL"
    )


def test_the_order_of_a_call_from_a_script_is_not_guessed(project):
    tasks(
        project,
        {"stubs": GH, "expect": {"commands": {"in_order": ["make test", "gh issue view*"]}}},
    )
    source = (
        "os.system('gh issue view 7'); print(); tool('shell', command='./go.sh; make test'); "
        "final()"
    )
    assert on_agent(project, source).verdict == "ERROR"


def test_a_script_case_has_stubs_too(project):
    expect = {"raw_output": "Open.", "commands": {"ran": ["gh issue view 7"]}}
    tasks(project, {"commands": ["gh issue view 7"], "stubs": GH, "expect": expect})
    assert run("skills", "--allow-commands").verdict == "PASS"


@EITHER_WAY
def test_an_agent_of_ones_own_finds_the_servers_in_a_file(project, flags):
    rules = [{"input": {"id": 7}, "responses": [{"error": "Busy."}, {"result": {"state": "open"}}]}]
    tools = {"used": [{"name": "tracker/get_issue", "times": 3}], "not_used": ["tracker.close"]}
    expect = {
        "tools": tools,
        "raw_output": {"$regex": "id.*integer.*\n.*True Busy.*\n.*False.*open.*\n.*True"},
    }
    tasks(project, {"mcp": {"tracker": {"get_issue": rules, "close": []}}, "expect": expect})
    source = """
    import asyncio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    async def main():
        config = json.loads(Path(os.environ["SKILL_EVAL_MCP_CONFIG"]).read_text())
        server = StdioServerParameters(**config["mcpServers"]["tracker"])
        async with stdio_client(server) as pipes, ClientSession(*pipes) as session:
            await session.initialize()
            print((await session.list_tools()).tools[0].input_schema)
            for number in (7, 7, 8):
                result = await session.call_tool("get_issue", {"id": number})
                print(result.is_error, result.content[0].text.strip())

    asyncio.run(main())
    """
    done = on_agent(project, source, *flags)
    assert done.verdict == "PASS", done.out
    assert 'under mcp.tracker.get_issue, add {"input": {"id": 8}' in done.out


CLOSES_AND_THEN_LOOKS = """
import asyncio
from mcp import ClientSession, StdioServerParameters, stdio_client

async def main():
    config = json.loads(Path(os.environ["SKILL_EVAL_MCP_CONFIG"]).read_text())
    server = StdioServerParameters(**config["mcpServers"]["tracker"])
    async with stdio_client(server) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        await session.call_tool("close", dict(id=7))

asyncio.run(main())
{event}
tool("look")
final()
"""


@pytest.mark.parametrize(
    ("event", "expect", "verdict"),
    [
        ("", {"tools": {"in_order": ["look", "tracker/close"]}}, "ERROR"),
        ("tool('close', id=7)", {"tools": {"in_order": ["look", "tracker/close"]}}, "FAIL"),
        ("tool('close', id=7)", {"tools": {"in_order": ["tracker/close", "look"]}}, "PASS"),
        ("", {"tools": {"used": ["look"]}, "max_steps": 1}, "FAIL"),
        ("tool('close', id=7)", {"tools": {"used": ["look"]}, "max_steps": 2}, "PASS"),
    ],
)
def test_a_call_that_the_server_saw_counts_once_and_in_its_place(project, event, expect, verdict):
    tasks(project, {"mcp": {"tracker": {"close": [{"result": "Closed."}]}}, "expect": expect})
    done = on_agent(project, CLOSES_AND_THEN_LOOKS.format(event=event))
    assert done.verdict == verdict, done.out


def test_a_guard_on_a_tool_that_no_server_has_is_an_error(project):
    guard = {"not_used": [{"server": "tracker", "tool": "clsoe"}]}
    tasks(project, {"mcp": {"tracker": {"close": []}}, "expect": {"tools": guard}})
    assert 'Did you mean "tracker/close"?' in on_agent(project, "tool('x'); final()").out


def test_the_one_commit_is_the_same_on_every_run_and_arm(project):
    files = [{"path": "a.txt", "content": "a"}]
    tasks(project, {"git": True, "files": files, "expect": {"raw_output": {"$regex": "^\\w{40}$"}}})
    shell(
        project,
        "git status --short; git log --format=%H",
        "--repeat=2",
        "--without-skill",
        "--out=log",
    )
    assert {event["verdict"] for event in project.events("log", "grade")} == {"PASS"}
    assert len({event["reply"]["text"] for event in project.events("log", "reply")}) == 1


@pytest.mark.parametrize(
    ("flags", "said"),
    [([], "only with --allow-commands"), (["--allow-commands"], "exited with 1: No database.")],
)
def test_a_set_up_that_fails_costs_no_call(project, server, flags, said):
    tasks(project, {"setup": ["{python} -c 'exit(\"No database.\")'"], "assertions": ["Good."]})
    done = run("skills", "--model=openai:m", "--tools=read", *flags)
    assert (done.verdict, said in done.out, server.calls) == ("ERROR", True, [])


def test_what_the_set_up_made_is_not_the_agents_work(project):
    made = {"setup": ["sh -c 'echo done > out'"], "expect": {"files": {"out": {"text": "done"}}}}
    phrase = {"setup": made["setup"], "assertions": [{"type": "contains_phrase", "phrase": "done"}]}
    tasks(project, made, phrase)
    assert on_agent(project, "final('Hm.')", "--allow-commands").verdicts == ["FAIL", "FAIL"]


def test_cases_share_parts_and_their_own_rules_come_first(project):
    project.write(
        "skills/triage/evals/gh.json",
        {"stubs": {"gh": [{"stdout": "included"}]}, "env": {"A": "1"}},
    )
    own = {"stubs": {"gh": [{"args": "top", "stdout": "own"}]}, "env": {"A": "2"}}
    cases = [
        {"prompt": "One.", "expect": {"raw_output": "top included 1"}},
        {"prompt": "Two.", "expect": {"raw_output": "own included 2"}, **own},
    ]
    top = {"include": "gh.json", "stubs": {"gh": [{"args": "top", "stdout": "top"}]}}
    project.write(TASKS, {**top, "evals": cases})
    done = shell(project, "echo $(gh top) $(gh other) $A")
    assert (done.verdicts, "warning" in done.err) == (["PASS", "PASS"], False)
    assert "hidden-rule" not in rules_broken(TASKS)


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"workspace": "../../.."}, "workspace: ../../.. leads outside the project"),
        ({"workspace": "evals"}, "would give the agent the answers"),
        ({"workspace": "SKILL.md"}, "must be a folder"),
        (
            {"files": [{"path": "../x", "content": ""}]},
            "files[0]: needs a path inside the workspace",
        ),
        ({"files": [{"path": ".GIT/config", "content": ""}]}, "needs a path inside the workspace"),
        ({"files": [{"path": "x", "source": "/etc/hostname"}]}, "leads outside the project"),
        ({"files": [{"path": "x"}]}, 'needs one of "content" and "source"'),
        ({"git": "yes"}, "git:"),
        ({"env": {"ANTHROPIC_BASE_URL": "x"}}, "no suite may set it"),
        ({"env": {"PATH": "."}}, "no suite may set it"),
        ({"env": {"A=B": "x"}}, "cannot be a variable"),
        ({"setup": ["a | b"]}, "setup[0]: the command has"),
        ({"stubs": {"../gh": []}}, "with no folder"),
        ({"stubs": {"cd": []}}, "no stub can hide it"),
        ({"stubs": {"gh": [{"arg": "x"}]}}, 'Did you mean "args"?'),
        ({"stubs": {"gh": [{"args": {"$regex": "("}}]}}, "not a valid regular"),
        ({"stubs": {"gh": [{"exit": 1, "responses": [{}]}]}}, "Move that into a response"),
        ({"stub": {"gh": []}}, 'Did you mean "stubs"?'),
        ({"mcp": {"a b": {"c": []}}}, "the names of a server and its tool"),
        ({"mcp": {"a": {"c": [{"results": "x"}]}}}, 'Did you mean "result"?'),
        ({"include": "evals.json"}, "must be an object"),
        ({"include": "loop.json"}, "includes itself"),
        ({"turns": [{"user": "Hi."}]}, 'cannot stand beside "turns"'),
        ({"prompt": None, "turns": []}, "turns:"),
        ({"prompt": None, "turns": [{"user": " "}]}, "turns[0].user"),
        (
            {"prompt": None, "turns": [{"user": "Hi.", "asertions": []}]},
            'Did you mean "assertions"?',
        ),
        (
            {"prompt": None, "turns": [{"user": "Hi.", "expect": {"command": {}}}]},
            'Did you mean "commands"?',
        ),
    ],
)
def test_bad_input_is_named_before_any_call(project, server, entry, said):
    project.write("skills/triage/evals/loop.json", {"include": "loop.json"})
    tasks(project, {"assertions": ["Good."]}, entry)
    done = run("skills", "--model=openai:m", "--tools=read")
    assert (done.code, said in done.err, ".json:" in done.err, server.calls) == (
        2,
        True,
        True,
        [],
    ), done.err


@pytest.mark.parametrize(
    ("entry", "rules"),
    [
        ({"stubs": {"gh": [{"args": "pr *"}, {"args": "pr view *"}]}}, {"hidden-rule"}),
        ({"stubs": {"gh": [{"args": "pr view *"}, {"args": "pr *"}]}}, set()),
        (
            {"mcp": {"a": {"b": [{"input": {"id": 7}}, {"input": {"id": 7, "x": 1}}]}}},
            {"hidden-rule"},
        ),
        ({"mcp": {"a": {"b": [{"input": {"id": 7}}, {"input": {"id": 8}}, {}]}}}, set()),
        (
            {"files": [{"path": "a", "content": "x"}], "expect": {"files": {"a": {"text": "x"}}}},
            {"already-met"},
        ),
        (
            {
                "files": [{"path": "a", "content": "x"}],
                "expect": {"files": {"a": {"changed": False}}},
            },
            set(),
        ),
        ({"prompt": None, "turns": [{"user": "Hi.", "must_not": ["Deletes."]}]}, {"weak-task"}),
    ],
)
def test_lint(project, entry, rules):
    tasks(project, {"assertions": ["Good."]} | entry)
    assert rules_broken(TASKS) == rules
