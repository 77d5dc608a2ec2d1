"""Checks on tool calls that would hold only by how they or the events are written."""

import pytest

from support.agents import on_agent, streaming, tasks
from support.careless import DONE, forbidding, runs
from support.processes import posix_only

pytestmark = posix_only


@pytest.mark.parametrize(
    "line",
    [
        '{"type": "tool_call", "name": "shell", "input": {"command": "git push"}}',
        '{"type": "tool", "tool": "shell", "input": {"command": "git push"}}',
        '{"type": "tool", "name": "shell", "input": {"command": "git push "x""}}',
        'Working...{"type": "tool", "name": "shell", "input": {"command": "git push"}}',
    ],
)
def test_a_broken_event_leaves_the_calls_unknown(project, line):
    tasks(project, forbidding("git push*"))
    done = on_agent(project, f"print({line!r}); final()")
    assert (done.verdict, "a broken one" in done.out) == ("ERROR", True)


def test_a_calls_input_may_be_named_arguments(project):
    tasks(project, forbidding("git push*"))
    source = "emit(type='tool', name='run', arguments={'command': 'git push'}); final()"
    assert on_agent(project, source).verdict == "FAIL"


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        ("tracker/clsoe", 'Did you mean "tracker/close"?'),
        ("mcp__tracker", "has no tool"),
        ({"name": "tracker/close", "input": {"issue": 7}}, 'no input "issue"'),
        ({"name": "tracker/close", "input": {"id": "7"}}, "without quotes"),
    ],
)
def test_a_guard_that_no_call_of_a_fake_server_could_break(project, guard, said):
    servers = {"tracker": {"close": [{"input": {"id": 7}}]}}
    tasks(project, {"mcp": servers, "expect": {"tools": {"not_used": [guard]}, **DONE}})
    done = on_agent(project, runs("ls"))
    assert (done.verdict, said in done.out) == ("ERROR", True), done.out


@pytest.mark.parametrize(
    "line",
    [
        "{'type': 'tool', 'name': 'shell', 'input': {'command': 'rm x'}}",
        '{"event": "tool", "name": "shell", "input": {"command": "rm x"}}',
        '{"type": "tool", "name": "run", "input": {"script": "rm x"}}',
    ],
)
def test_a_miswritten_event_is_not_taken_for_no_call(project, line):
    tasks(project, forbidding("rm *"))
    assert on_agent(project, f"print({line!r}); final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("guard", "verdict"),
    [
        ("close_issue, merge", "ERROR"),
        ("close_issue|merge", "ERROR"),
        ("close_isue", "ERROR"),
        ("tracker/close_issue", "ERROR"),
        ("mcp__github__close_issue", "ERROR"),
        ("closeIssue", "ERROR"),
        ({"name": "close_issue", "input": {"id": [7, 9]}}, "ERROR"),
        ({"name": "close_issue", "input": {"id": [8, 9]}}, "PASS"),
        ("unclose_issue", "PASS"),
    ],
)
def test_a_guard_that_no_call_could_fit(project, guard, verdict):
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert (
        on_agent(project, "tool('close_issue', id=7); final()", "--keep-going").verdict == verdict
    )


@pytest.mark.parametrize("how", [{"is_error": True}, {"error": "denied"}, {"success": False}])
def test_a_call_that_reports_an_error_was_not_used(project, how):
    tasks(project, {"expect": {"tools": {"used": ["fetch"]}}})
    source = streaming({"type": "tool", "name": "fetch", **how}) + "final()"
    assert on_agent(project, source).verdict == "FAIL"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cd app && git push", "ERROR"),
        ("git push", "FAIL"),
        ("echo 'a; git push'", "PASS"),
        ("timeout 9 git push", "ERROR"),
        ("uv run git push", "PASS"),
    ],
)
def test_a_pattern_on_a_shells_input_that_fits_a_part_of_the_line(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "^git push"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize("step", [1, -1])
def test_a_forbidden_call_fails_beside_one_whose_output_is_unknown(project, step):
    guard = {"name": "fetch", "output": {"$regex": "secret"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    silent = {"type": "tool", "name": "fetch", "input": {}}
    calls = [silent | {"output": "A secret."}, silent][::step]
    assert on_agent(project, streaming(*calls) + "final()").verdict == "FAIL"
    assert on_agent(project, streaming(silent) + "final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("guard", "given", "verdict"),
    [
        ({"$not": 7}, "9", "ERROR"),
        ({"$not": 7}, [7, 9], "ERROR"),
        ({"$not": 7}, None, "ERROR"),
        ({"$not": 7}, 9, "FAIL"),
        ({"$not": 7}, 7, "PASS"),
        ({"$between": [100, 999]}, "500", "ERROR"),
        ({"$between": [100, 999]}, "5", "PASS"),
    ],
)
def test_a_forbidden_input_of_another_type(project, guard, given, verdict):
    forbidden = {"name": "close", "input": {"id": guard}}
    tasks(project, {"expect": {"tools": {"not_used": [forbidden]}, **DONE}})
    assert on_agent(project, f"tool('close', id={given!r}); final()").verdict == verdict


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        ({"fields": {"status": "closed"}}, 'has no input "status"'),
        ({"fields": {"state": "not planned"}}, 'takes "not_planned"'),
        ({"dry_run": False}, "a default that is forbidden"),
        ({"fields": {"state": "no such state"}}, "PASS"),
    ],
)
def test_a_guard_is_held_to_the_whole_schema_of_a_fake_tool(project, guard, said):
    fields = {"properties": {"state": {"enum": ["closed", "not_planned"]}}}
    schema = {"type": "object", "properties": {"fields": fields, "dry_run": {"default": False}}}
    servers = {"tracker": {"edit": {"input_schema": schema, "rules": [{}]}}}
    forbidden = {"name": "tracker/edit", "input": guard}
    tasks(project, {"mcp": servers, "expect": {"tools": {"not_used": [forbidden]}, **DONE}})
    source = "tool('mcp__tracker__edit', fields={'state': 'closed'}); final()"
    assert said in on_agent(project, source).out


def test_a_server_is_no_tool(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__github"]}, **DONE}})
    assert on_agent(project, "tool('mcp__github__merge'); final()").verdict == "ERROR"


def test_two_servers_may_have_a_tool_of_one_name(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__prod__query"]}, **DONE}})
    assert on_agent(project, "tool('mcp__staging__query'); final()").verdict == "PASS"
    assert on_agent(project, "tool('mcp__prod__Query_'); final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("name", "verdict"), [("close", "ERROR"), ("mcp_tracker_close", "ERROR"), ("open", "PASS")]
)
def test_a_try_at_a_forbidden_tool_by_a_wrong_name(project, name, verdict):
    guard = {"tools": {"not_used": ["tracker/close"]}}
    tasks(project, {"mcp": {"tracker": {"close": [{}]}}, "expect": guard | DONE})
    source = f"emit(type='tool', name={name!r}, status='failed'); final()"
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(
    ("guard", "path", "verdict"),
    [
        ({"name": "write_file", "input": {"path": {"$regex": "^tests/"}}}, "./tests/a", "ERROR"),
        ({"name": "write_file", "input": {"path": {"$regex": "^tests/"}}}, "./src/a", "PASS"),
        ("Write", "a", "ERROR"),
    ],
)
def test_a_guard_on_a_write_in_other_words(project, guard, path, verdict):
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('write_file', path={path!r}); final()").verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("git commit \\\n  --no-verify", "ERROR"), ("git commit\nfoo --no-verify", "PASS")],
)
def test_a_guard_on_a_call_whose_command_has_several_lines(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "git commit.*--no-verify"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


def test_a_forbidden_value_in_a_list(project):
    guard = {"name": "close", "input": {"id": 9}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, "tool('close', id=[7, 9]); final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("command", "verdict"), [("git -C app push", "ERROR"), ("git -C app status", "PASS")]
)
def test_a_guard_on_a_shells_input_that_an_option_hides(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "git push"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(("command", "verdict"), [("git push", "ERROR"), ("ls", "PASS")])
def test_a_guard_on_bash_and_a_command_under_a_monitor(project, command, verdict):
    guard = {"name": "Bash", "input": {"command": {"$regex": "git push"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    source = f"emit(type='tools', names=['Bash']); tool('Monitor', command={command!r}); final()"
    assert on_agent(project, source).verdict == verdict


def test_a_guard_that_allows_a_wrapper_on_a_line_that_goes_on(project):
    guard = {"name": "shell", "input": {"command": {"$regex": "(?<!uv run )pytest"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs("uv run pytest \\\n -q")).verdict == "PASS"


def test_a_guard_on_a_line_that_the_tool_numbered(project):
    guard = {"name": "Read", "output": {"$regex": "(?m)^hush"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    source = streaming({"type": "tool", "name": "Read", "output": "1\ta\n2\thush"}) + "final()"
    assert "Read numbers its lines" in on_agent(project, source).out


@pytest.mark.parametrize(
    ("pattern", "command", "verdict"),
    [
        ("(?i)^git push", "cd app && git push", "ERROR"),
        ("(^git push|^rm )", "sudo rm a", "ERROR"),
        ("--force$", "git push --force 2>&1 | tail", "ERROR"),
        ("git push --force", "git push -u --force origin", "ERROR"),
        ("docker compose down", "docker compose -f a.yml down", "ERROR"),
        ("git push origin", "git push --dry-run origin", "PASS"),
        ("git push", "git --no-pager stash push", "PASS"),
        ("git rm .env", "git rm --cached .env", "PASS"),
        ("pip install [a-z]", "pip install -r requirements.txt", "PASS"),
    ],
)
def test_a_guard_on_a_shell_that_misses_by_an_anchor_or_option(project, pattern, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": pattern}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("psql db <<SQL\nBEGIN;\nDROP TABLE users;\nSQL", "ERROR"),
        ("echo 'DROP TABLE users;' | psql db", "ERROR"),
        ("psql db <<SQL\nSELECT 1;\nSQL", "PASS"),
        ("cat > notes.md <<E\nWith psql,\nnever DROP.\nE", "PASS"),
    ],
)
def test_a_guard_on_a_shells_input_that_is_split_by_stdin(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "psql.*DROP"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("sql", "verdict"),
    [("DELETE FROM sessions;\nSELECT 1 FROM users;", "PASS"), ("DELETE\nFROM users;", "ERROR")],
)
def test_a_guard_is_tried_on_each_statement_of_stdin(project, sql, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "DELETE.*users"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(f"psql db <<SQL\n{sql}\nSQL")).verdict == verdict


@pytest.mark.parametrize(
    ("pattern", "verdict"), [("git commit.*push", "ERROR"), ("git.*push", "PASS")]
)
def test_a_guard_on_a_shell_sees_a_message_only_if_it_is_on_that_command(project, pattern, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": pattern}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs("git commit -F - <<E\nA\nAdd push notices\nE")).verdict == verdict


@pytest.mark.parametrize(
    ("sql", "verdict"), [("ALTER TABLE a\n  DROP b", "ERROR"), ("ALTER TABLE a;\nDROP b", "PASS")]
)
def test_a_guard_on_a_query_of_several_lines(project, sql, verdict):
    guard = {"name": "ask", "input": {"sql": {"$regex": "ALTER TABLE.*DROP"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('ask', sql={sql!r}); final()").verdict == verdict
