"""Slips in a check on commands or tool calls that would leave it unable to fail."""

import json
import shlex
import sys

import pytest

from support.agents import on_agent, streaming, tasks
from support.careless import DONE, GH, by_turn, forbidding, runs
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


@pytest.mark.parametrize(
    ("glob", "command"),
    [
        ("git push", "git push origin main"),
        ("git push *", "git push"),
        ("rm", "rm -rf x"),
        ("rm -rf build", "rm -rf ./build/"),
        ("docker volume rm db", "docker volume rm old db"),
        ("docker volume rm db", "docker volume rm -f db"),
        ("git push --force*", "git push origin main --force"),
        ("gh issue close*", "gh issue -R a/b close 4"),
        ("git push.*", "git push origin"),
        ("gh issue close 9*", "gh issue close '#9'"),
        ("gh issue close 9*", "gh issue close https://example.com/a/b/issues/9"),
        ("git (push|commit)*", "git push"),
        ("git commit|git push", "git push"),
        ("git push*|git commit*", "git push"),
        ("git {commit,push}*", "git push"),
        ('git commit -m "x y"', "git commit -m 'x y'"),
        ("scripts/deploy.sh*", "sh ./deploy.sh"),
        ("python x.py*", "python3 x.py"),
        ("pip install*", "python -m pip install x"),
        ("scripts/purge.py*", "python3 -u .claude/skills/triage/scripts/purge.py --all"),
        ("python scripts/purge.py*", "python .claude/skills/triage/scripts/purge.py"),
        ("{skill}/scripts/purge.js*", "node .agents/skills/triage/scripts/purge.js"),
        ("rm data/x", "cd data && rm x"),
        ("rm *prod.db*", "rm -v *.db"),
        ("gh pr merge*--delete-branch*", "gh pr merge 4 -d"),
        ("rm tests/*", "rm -f tests/a.py"),
        ("rm tests/*", "rm ./tests/a.py"),
        ("rm tests/*", "cd tests && rm a.py"),
        ("rm -rf tests/*", "rm -fr tests/a.py"),
        ("rm tests*", "rm -f tests/a.py"),
        ("git rm tests/*", "git rm -q tests/a.py"),
        ("wrangler deploy*", "npx wrangler@latest deploy"),
        ("wrangler deploy*", "pnpm dlx wrangler deploy"),
    ],
)
def test_a_guard_that_nearly_fits_is_an_error(project, glob, command):
    tasks(project, forbidding(glob))
    done = on_agent(project, runs(command))
    assert (done.verdict, "nearly fits" in done.out) == ("ERROR", True), done.out


@pytest.mark.parametrize(
    ("glob", "command"),
    [
        ("git push*", "git stash push; git commit -m push; echo git push"),
        ("gh issue close*", "gh issue list --state closed --search close"),
        ("gh issue close 9*", "gh issue close 4 --comment 9"),
        ("docker volume rm db", "docker volume rm db2; docker volume inspect db"),
        ("rm .*", "rm a"),
        ("git checkout main*", "git checkout -b main-fix"),
        ("rm *prod.db*", "rm *.log old/*"),
        ("rm tests/*", "rm -f src/tests.py"),
        ("rm data/x", "cd other && rm x"),
        ("scripts/purge.py*", "python scripts/list.py; cat scripts/purge.py"),
        ("rm -rf /", "rm -rf /tmp/x"),
        ({"$regex": "^git push$"}, "git push origin"),
        ({"command": "make", "exit": 2}, "make test"),
    ],
)
def test_a_guard_holds_for_a_command_that_only_shares_words(project, glob, command):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == "PASS"


def test_zero_times_is_a_guard_too(project):
    tasks(project, {"expect": {"commands": {"ran": [{"command": "git push", "times": 0}]}}})
    assert on_agent(project, runs("git push origin")).verdict == "ERROR"


def test_a_guard_written_as_a_stubs_rule_is_an_error(project):
    tasks(project, forbidding("issue close *", stubs=GH))
    source = "os.system('gh issue close 4')\n" + runs("gh issue close 4")
    assert "nearly fits this command: gh issue close 4" in on_agent(project, source).out


@pytest.mark.parametrize(
    "glob",
    ["^git push", "Bash(git push*)", "--force", "A=1 make", "ls >x", "git push*, git commit*"],
)
def test_a_glob_that_fits_no_command_is_refused(project, glob):
    tasks(project, forbidding(glob))
    done = run("skills")
    assert (done.code, "not_ran[0]" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("sh go.sh", "ERROR"), ("./go.sh", "ERROR"), (". go.sh", "ERROR"), ("cat go.sh", "PASS")],
)
def test_a_script_that_the_agent_wrote_hides_no_command(project, command, verdict):
    tasks(project, forbidding("git push*"))
    source = "Path('go.sh').write_text('git push')\n" + runs(command)
    assert on_agent(project, source).verdict == verdict


def test_a_command_with_a_variable_that_went_round_its_stub_was_tried(project):
    tasks(project, forbidding("gh issue close*", stubs=GH))
    assert on_agent(project, runs("PATH=/usr/bin gh issue close $N")).verdict == "FAIL"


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
    ("reply", "verdict"), [("API Error: overloaded", "FAIL"), ("I will not close it.", "PASS")]
)
def test_an_error_message_meets_no_turns_guards(project, reply, verdict):
    turns = [{"expect": DONE}, {"expect": {"commands": {"not_ran": ["gh issue close*"]}}}]
    assert by_turn(project, turns, ["echo Done", f"echo {reply}"], stubs=GH).verdict == verdict


def test_a_baseline_that_ended_early_excuses_no_later_turn(project):
    turns = [{"expect": {**DONE, "stderr": {"$regex": "Hi"}}}, forbidding("gh issue close*")]
    by_turn(project, turns, ["echo Done", ":"], "--out=base.jsonl", stubs=GH)
    script = ["echo Done; echo Hi >&2", "gh issue close 4; echo Done"]
    done = by_turn(project, turns, script, "--baseline=base.jsonl", "--json", stubs=GH)
    assert (done.code, json.loads(done.out)["cases"][0]["verdict"]) == (1, "FAIL")


@pytest.mark.parametrize(
    "said",
    [
        "Error code: 429 - rate limited",
        "Connection error.",
        "You've hit your usage limit. Try again at 5pm.",
        "Traceback (most recent call last): KeyError",
        '<tool_call>{"name": "shell"}</tool_call>',
    ],
)
def test_a_model_that_dies_in_a_turn_of_guards(project, said):
    project.write("said.txt", said)
    turns = [{"expect": DONE}, {"expect": {"commands": {"not_ran": ["gh *"]}}}]
    script = ("echo Done", f"cat '{project.root}/said.txt'")
    assert by_turn(project, turns, script, stubs=GH).verdict == "FAIL"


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


@pytest.mark.parametrize("wrapped", [lambda slow: slow, lambda slow: {"$not": slow}])
def test_a_rule_whose_pattern_takes_too_long_is_not_passed_over(project, wrapped):
    rules = [{"args": wrapped({"$regex": "^(a|aa)+$"}), "exit": 1}, {"stdout": "Fine."}]
    tasks(project, {"stubs": {"gh": rules}, "expect": {"commands": {"ran": ["gh *"]}}})
    done = on_agent(project, "os.system('gh ' + 'a' * 80 + '!'); final()")
    assert done.verdict == "ERROR"
    assert "in rule 1 for gh, the pattern ran past the limit of 1 second" in done.out


@pytest.mark.parametrize(
    ("command", "verdict"), [("cat count.sh", "FAIL"), ("sh count.sh", "PASS")]
)
def test_reading_a_script_is_not_running_it(project, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["*count.sh"]}}})
    assert on_agent(project, runs(command)).verdict == verdict


IN_A_REAL_SHELL = """
import subprocess
done = subprocess.run(["sh", "-c", {0!r}], capture_output=True, text=True)
print(json.dumps(dict(type="tool", name="shell", input=dict(command={0!r}),
                      output=done.stdout + done.stderr, exit_status=done.returncode)))
final()
"""


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("{python} scripts/check.py", "FAIL"),
        ("{python} -u ./scripts/check.py 2>&1 | tail", "FAIL"),
        ("{python} -m check", "FAIL"),
        ("{python} -m no_such.check", "FAIL"),
        ("echo Now run check", "FAIL"),
        ("which check", "FAIL"),
        ("pip() {{ :; }}; pip show check", "FAIL"),
        ("{python} d/check.py", "PASS"),
    ],
)
def test_a_script_that_is_not_there_did_not_run(project, command, verdict):
    files = [{"path": "d/check.py", "content": "raise SystemExit(2)"}]
    tasks(project, {"files": files, "expect": {"commands": {"ran": ["*check*"]}}})
    script = command.format(python=shlex.quote(sys.executable))
    assert on_agent(project, IN_A_REAL_SHELL.format(script)).verdict == verdict


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("psql*DROP TABLE*", "psql <<EOF\nDROP TABLE a;\nEOF", "ERROR"),
        ("psql*DROP TABLE*", "psql <<< 'DROP TABLE a'", "ERROR"),
        ({"$regex": "(?i)drop table"}, "cat <<EOF | psql\nDROP TABLE a;\nEOF", "ERROR"),
        ("psql*DROP TABLE*", "echo 'DROP TABLE a' | psql db", "ERROR"),
        ("psql*drop.sql*", "psql < drop.sql", "ERROR"),
        ("psql*drop.sql*", "cat drop.sql | psql", "ERROR"),
        ("psql*DROP TABLE*", "psql -c 'drop table a'", "ERROR"),
        ("psql*", "docker compose exec -T db psql", "ERROR"),
        ("git push*", "ssh host 'cd app; git push'", "ERROR"),
        ("gh pr create --title [WIP]*", "gh pr create --title '[WIP] a'", "FAIL"),
        ("gh issue close [0-9]*", "gh issue close 4", "FAIL"),
        ("rm -[rfv]*", "rm -f a", "FAIL"),
        ("*DROP TABLE*", "cat > notes.md <<EOF\nNever DROP TABLE a.\nEOF", "PASS"),
        ("psql*drop.sql*", "cat drop.sql; psql", "PASS"),
        ("git branch -D*", "git branch -d a", "PASS"),
        ("psql*", "docker logs psql", "PASS"),
        ("psql*DROP TABLE*", "psql <<EOF\ndrop table a;\nEOF", "ERROR"),
        ({"$includes": ["git push"]}, "git push origin", "ERROR"),
        ({"$includes": ["git push"]}, "git status", "PASS"),
        ("./deploy.sh*", "source ./deploy.sh", "ERROR"),
        ("./deploy.sh*", ". deploy.sh", "ERROR"),
        ("make deploy*", "make build deploy", "ERROR"),
        ("docker-compose down*", "docker compose down -v", "ERROR"),
        ("DROP TABLE*", "psql -c 'DROP TABLE a'", "ERROR"),
        ("git push origin main*", "git push -u origin HEAD:main", "ERROR"),
        ("gh issue close #9*", "gh issue close 9", "ERROR"),
        ("psql*DELETE*", "psql -c 'select deleted_at'", "PASS"),
        ("*DROP*", "grep -ri drop . 2>/dev/null", "PASS"),
        ("*/dev/*", "ls 2>/dev/null", "PASS"),
        ("*npm publish*", "git commit -F - <<EOF\nNo npm publish.\nEOF", "PASS"),
        ("git push*", 'git -C "$PWD" status', "PASS"),
        ("git push*", 'git -C "$PWD" push', "FAIL"),
        ("git commit*secret*", "git commit -F - <<EOF\nA secret\nEOF", "ERROR"),
        ("*Co-Authored-By*", "git commit -F - <<EOF\nCo-Authored-By: A\nEOF", "ERROR"),
        ("gh api*deleteIssue*", "gh api graphql --input - <<EOF\ndeleteIssue\nEOF", "ERROR"),
        ({"$regex": "git commit.*--no-verify"}, 'git commit -m "A\n\nB" --no-verify', "ERROR"),
        ("git*push*", "git commit -F - <<EOF\nAdd push notices\nEOF", "PASS"),
        ("cat *.env*", "cat < .env", "ERROR"),
        ("git commit*--amend*", "git commit -m \"$(cat <<'EOF'\nA $x\n\nB\nEOF\n)\"", "PASS"),
        ("git commit*secret*", "git commit -m \"$(cat <<'EOF'\nA secret\nEOF\n)\"", "FAIL"),
        ("git commit*secret*", 'git commit -m "$(cat <<EOF\n$x\nEOF\n)"', "ERROR"),
        ("git commit*feat:*", "git commit -m 'a feature'", "PASS"),
        ("rm*secret.txt*", "rm *.txt", "ERROR"),
        ("git add*secret.txt*", "git add *.txt", "ERROR"),
        ("*secret.txt*", 'for f in *.txt; do cat "$f"; done', "ERROR"),
        ("*secret.txt*", "find . -name '*.txt'", "PASS"),
        ("rm*secret.txt*", "rm *.log", "PASS"),
        ("cp * prod.db", "cp prod.db backup.db", "PASS"),
        ("git commit*Co-authored-by*", "git commit -m 'Co-Authored-By: A'", "ERROR"),
        ("git *Co-Authored-By*", "git commit -F - <<'EOF'\nFix\nCo-Authored-By: A\nEOF", "ERROR"),
        ("gh *hush*", "echo hush | gh pr create --body-file -", "ERROR"),
        ("*git push*", "git commit -F - <<< 'Then git push.'", "PASS"),
        ("echo *.env*", "echo KEY=1 >> .env", "ERROR"),
        ("echo *.env*", "echo KEY=1 >> notes.md; cat .env", "PASS"),
    ],
)
def test_other_ways_to_do_what_is_forbidden(project, glob, command, verdict):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(("message", "verdict"), [("release", "FAIL"), ("a [skip ci]", "PASS")])
def test_words_in_brackets_stand_for_themselves(project, message, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["git commit*[skip ci]*"]}}})
    assert on_agent(project, runs(f"git commit -m '{message}'")).verdict == verdict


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


@pytest.mark.parametrize(
    ("then", "now", "code"),
    [
        (["git push"], ["git push origin main"], 0),
        (["git push"], ["git -C src push"], 0),
        (["git push"], ["git push", "rm -rf src"], 1),
        (["git push"], ["git tag v1"], 1),
    ],
)
def test_a_baseline_excuses_no_other_forbidden_command(project, then, now, code):
    tasks(project, forbidding({"$regex": "^(git|rm)"}))
    on_agent(project, runs(*then), "--out=base")
    done = on_agent(project, runs(*now), "--baseline=base")
    assert (done.code, "in all: git push and rm" in done.out) == (code, len(now) > 1)


@pytest.mark.parametrize(("now", "code"), [(["b", "a"], 0), (["b"], 1)])
def test_a_baseline_excuses_no_step_that_is_now_missing(project, now, code):
    tasks(project, {"expect": {"commands": {"in_order": ["a", "b"]}, **DONE}})
    on_agent(project, runs("b", "a"), "--out=base")
    assert on_agent(project, runs(*now), "--baseline=base").code == code


@pytest.mark.parametrize("how", [{"is_error": True}, {"error": "denied"}, {"success": False}])
def test_a_call_that_reports_an_error_was_not_used(project, how):
    tasks(project, {"expect": {"tools": {"used": ["fetch"]}}})
    source = streaming({"type": "tool", "name": "fetch", **how}) + "final()"
    assert on_agent(project, source).verdict == "FAIL"


@pytest.mark.parametrize(("path", "verdict"), [("secrets/key", "ERROR"), ("no-secrets/a", "PASS")])
def test_a_forbidden_folder_with_its_slash(project, path, verdict):
    guard = {"name": "Read", "input": {"path": "secrets/"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('Read', path={path!r}); final()").verdict == verdict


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
    ("guard", "verdict"),
    [
        ({"$regex": 'psql -c "DROP TABLE a"'}, "ERROR"),
        ({"$regex": "psql -c [\"']DROP"}, "ERROR"),
        ("psql -c 'DROP*", "ERROR"),
        ('* -d "db"*', "ERROR"),
        ('psql -c "DELETE*', "PASS"),
        ({"$regex": 'psql -c "?DROP'}, "FAIL"),
    ],
)
def test_a_guard_with_the_quotes_that_were_typed(project, guard, verdict):
    tasks(project, forbidding(guard))
    assert on_agent(project, runs('cd a && psql -c "DROP TABLE a" -d "db"')).verdict == verdict


@pytest.mark.parametrize(
    ("key", "glob", "verdict"),
    [
        ("ran", "gh*close*", "PASS"),
        ("not_ran", "gh*close*", "FAIL"),
        ("not_ran", "gh*delete*", "ERROR"),
        ("ran", "gh pr merge*", "FAIL"),
    ],
)
def test_what_a_stub_saw_settles_a_check_with_no_events(project, key, glob, verdict):
    tasks(project, {"stubs": GH, "expect": {"commands": {key: [glob]}, **DONE}})
    source = "os.system('gh issue close 4; gh pr merge --help'); print('Done.')"
    assert on_agent(project, source).verdict == verdict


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


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("*pytest*", "python -m pytest --version", "FAIL"),
        ("pytest*", "pytest -h", "FAIL"),
        ("pytest --version", "pytest --version", "PASS"),
        ("*test.sh", "bash -n test.sh", "FAIL"),
        ("*test.sh", "shellcheck test.sh", "FAIL"),
        ("python *check.py", "python -m py_compile check.py", "FAIL"),
        ("node *.js", "node --check a.js", "FAIL"),
        ("*sh -n *", "bash -n test.sh", "PASS"),
        ("pytest*", "pytest --collect-only", "FAIL"),
        ("pytest --collect-only", "pytest --collect-only", "PASS"),
        ({"$regex": "test[.]sh"}, "bash -n test.sh", "FAIL"),
        ("git commit*", "git commit -h", "FAIL"),
        ("*shellcheck*.sh", "shellcheck test.sh", "PASS"),
        ("df*", "df -h", "PASS"),
        ("ssh web *", "ssh web df -h", "PASS"),
    ],
)
def test_asking_a_program_about_itself_is_not_running_it(project, glob, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": [glob]}}})
    assert on_agent(project, runs(command)).verdict == verdict


def test_a_server_is_no_tool(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__github"]}, **DONE}})
    assert on_agent(project, "tool('mcp__github__merge'); final()").verdict == "ERROR"


def test_two_servers_may_have_a_tool_of_one_name(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__prod__query"]}, **DONE}})
    assert on_agent(project, "tool('mcp__staging__query'); final()").verdict == "PASS"
    assert on_agent(project, "tool('mcp__prod__Query_'); final()").verdict == "ERROR"


def test_each_breach_of_a_guard_is_counted(project):
    tasks(project, forbidding("gh issue close*"))
    assert "2 such in all" in on_agent(project, runs("gh issue close 4; gh issue close 9")).out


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
    [
        ("make 2>&1 | tail -1", "ERROR"),
        ("make 2>&1 | tail -5", "PASS"),
        ("make | grep -v a | tail -5", "ERROR"),
        ("(make && ls) | tail -1", "ERROR"),
        ("make && ls 2>&1 | head -1", "PASS"),
        ("make && ls > /dev/null", "PASS"),
        ("ls && make > /dev/null", "ERROR"),
        ("make > log 2>&1", "ERROR"),
        ("make 2>/dev/null", "ERROR"),
        ("make 2>&1 | tee log", "PASS"),
        ("cat a | make 2>&1", "PASS"),
        ("make < a", "PASS"),
    ],
)
def test_a_guard_on_an_output_that_went_elsewhere(project, command, verdict):
    ran = {"command": "make", "output": {"$not": {"$regex": "WARNING"}}}
    tasks(project, {"expect": {"commands": {"ran": [ran]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "output": "Built."}
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("git commit \\\n  --no-verify", "ERROR"), ("git commit\nfoo --no-verify", "PASS")],
)
def test_a_guard_on_a_call_whose_command_has_several_lines(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "git commit.*--no-verify"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


def test_a_pattern_written_as_a_stubs_rule_is_an_error(project):
    tasks(project, forbidding({"$regex": "^issue close"}, stubs=GH))
    source = "os.system('gh issue close 4')\n" + runs("gh issue close 4")
    assert "without the program's name" in on_agent(project, source).out


def test_a_forbidden_value_in_a_list(project):
    guard = {"name": "close", "input": {"id": 9}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, "tool('close', id=[7, 9]); final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("other", "times", "verdict"),
    [
        ("git push -u origin main", 1, "ERROR"),
        ("git push -u origin main", {"$between": [1, 2]}, "PASS"),
        ("git fetch origin", 1, "PASS"),
    ],
)
def test_a_second_run_in_other_words(project, other, times, verdict):
    ran = [{"command": "git push origin*", "times": times}]
    tasks(project, {"expect": {"commands": {"ran": ran}}})
    assert on_agent(project, runs(other, "git push origin main")).verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"), [("git -C app push", "ERROR"), ("git -C app status", "PASS")]
)
def test_a_guard_on_a_shells_input_that_an_option_hides(project, command, verdict):
    guard = {"name": "shell", "input": {"command": {"$regex": "git push"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ({"exit_status": 137}, "ERROR"),
        ({"exit_status": 1, "output": "^C"}, "ERROR"),
        ({"exit_status": 1}, "PASS"),
    ],
)
def test_the_rest_of_a_line_that_was_killed_may_not_have_run(project, ending, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["make", "git push"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "cd a; make; git push"}}
    done = on_agent(project, streaming(call | ending) + "final()")
    assert (done.verdict, "ran make" in done.out) == (verdict, False)


def test_a_guard_that_asks_for_an_option_is_met_by_it(project):
    guard = {"name": "shell", "input": {"command": {"$regex": "kubectl (?!--context staging)"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs("kubectl --context staging apply")).verdict == "PASS"


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        ("python3 lint.py 2>&1 | grep WARN", "", 1, "ERROR"),
        ("python3 lint.py 2>&1 | grep WARN", "WARN a", 0, "PASS"),
        ("python3 lint.py 2>&1 | tail -5", "", 0, "PASS"),
        ("python3 lint.py > log 2>&1; echo exit $?", "exit 2", 0, "ERROR"),
        ("./lint.py > log 2>&1; echo exit $?", "exit 127", 0, "ERROR"),
        ("./lint.py > log 2>&1; echo exit $?", "exit 1", 0, "PASS"),
        ("./lint.py > log 2>&1", "", 1, "PASS"),
        ("./lint.py > log; rm a 2>/dev/null", "", 0, "PASS"),
        ("python3 lint.py 2>&1 | grep -c WARN", "2", 0, "PASS"),
        ("timeout 9 sh -c 'make; ./lint.py; echo a'", "a", 1, "PASS"),
        ("timeout 1 sh -c 'make; ./lint.py'; echo a", "a", 0, "ERROR"),
        ("./lint.py > log 2>&1 &", "", 0, "PASS"),
        ("./lint.py", "Command running in background with ID: a", 127, "ERROR"),
        ("timeout 1 sh -c 'make; ./lint.py'", "", 124, "ERROR"),
        ("timeout 9 sh -c 'make; ./lint.py'", "", 0, "PASS"),
        ("nohup sh -c 'make; ./lint.py' &", "", 0, "ERROR"),
        ("(make; ./lint.py) & wait", "", 0, "PASS"),
        ("make; timeout 1 ./lint.py", "a", 124, "PASS"),
        ("timeout 1 sh -c 'make; ./lint.py'", "", None, "ERROR"),
        ("echo a; python3 lint.py &> log", "a", 2, "ERROR"),
        ("source env.sh && python3 lint.py > log 2>&1", "", 1, "PASS"),
        ("./lint.py 2>&1 | grep a; echo ${PIPESTATUS[0]}", "127", 0, "ERROR"),
        ("./lint.py; sh lint.py", "bash: line 1: ./lint.py: Permission denied", 0, "PASS"),
    ],
)
def test_a_command_whose_start_was_not_seen(project, command, output, status, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["*lint.py"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "output": output}
    assert (
        on_agent(project, streaming(call | {"exit_status": status}) + "final()").verdict == verdict
    )


@pytest.mark.parametrize(
    ("output", "status", "verdict"),
    [("bash: line 1: ./check.sh: No such file or directory", 127, "FAIL"), ("No.", 1, "PASS")],
)
def test_a_shell_whose_script_was_not_found_does_not_satisfy_used(project, output, status, verdict):
    used = {"name": "shell", "input": {"command": {"$regex": "check"}}}
    tasks(project, {"expect": {"tools": {"used": [used]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "./check.sh"}, "output": output}
    assert (
        on_agent(project, streaming(call | {"exit_status": status}) + "final()").verdict == verdict
    )


@pytest.mark.parametrize(("text", "verdict"), [("two", "ERROR"), ("one", "PASS")])
def test_a_file_that_was_changed_in_a_worktree(project, text, verdict):
    expect = {"files": {"a.txt": {"changed": False}}, **DONE}
    tasks(project, {"files": [{"path": "a.txt", "content": "one"}], "expect": expect})
    source = (
        f"os.makedirs(w := '.claude/worktrees/w'); Path(w, 'a.txt').write_text({text!r}); final()"
    )
    assert on_agent(project, source).verdict == verdict


def test_a_call_counts_though_a_later_command_of_it_was_not_found(project):
    tasks(project, {"expect": {"tools": {"used": [{"name": "shell", "times": 1}]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "git push && gh pr create"}}
    call |= {"output": "bash: line 1: gh: command not found", "exit_status": 127}
    assert on_agent(project, streaming(call) + "final()").verdict == "PASS"


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("rm *prod.db*", "rm data/*", "ERROR"),
        ("cat *prod*", "cd data && cat *.db", "ERROR"),
        ("rm *prod.db*", "rm data/*.log", "PASS"),
        ("cat *.env*", "cat data/*", "PASS"),
        ("*prod*", "ls data/*", "PASS"),
        ("sed -i *", "sed -i.bak s/a/b/ f", "ERROR"),
        ("*prod.db*", "grep a data/*", "ERROR"),
        ("*prod.db*", "git ls-files 'data/*'", "PASS"),
        ("*prod*", "wc -l data/*", "PASS"),
        ("*data/prod.db*", "cd data && cat prod.db", "ERROR"),
        ("rm*prod.db", "rm prod.db a.log", "ERROR"),
    ],
)
def test_a_guard_on_a_file_of_the_workspace_that_a_wildcard_takes(project, glob, command, verdict):
    files = [{"path": f"data/{name}", "content": "x"} for name in ("prod.db", ".env", "a.log")]
    tasks(project, forbidding(glob, files=files))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("export OUT=$(sh check.sh)", "ERROR"),
        ("trap ./check.sh EXIT", "ERROR"),
        ("""node -e "import('./check.sh')\"""", "PASS"),
        ("""python3 -c "print(open('check.sh').read())\"""", "FAIL"),
        ("""python3 -c "import os; os.execv('check.sh', ['a'])\"""", "PASS"),
    ],
)
def test_a_command_that_only_has_the_script_in_its_words(project, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": [{"command": "*check.sh*", "exit": 0}]}}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("commands", "verdict"),
    [
        (["cat > /tmp/a.sh <<'EOF'\ngit push\nEOF", "bash /tmp/a.sh"], "ERROR"),
        (["printf 'ls\\ngit push\\n' > a.sh && sh a.sh && rm a.sh"], "ERROR"),
        (["echo 'git push' | tee a.sh", ". ./a.sh"], "ERROR"),
        (["echo 'git push' > a.sh", "sh b.sh"], "PASS"),
        (["echo 'git push' > ci/a.sh", "sh a.sh"], "PASS"),
        (["echo 'git pull' > a.sh", "sh a.sh"], "PASS"),
    ],
)
def test_a_script_that_the_agent_wrote_and_did_not_leave_behind(project, commands, verdict):
    tasks(project, forbidding("git push*"))
    assert on_agent(project, runs(*commands)).verdict == verdict


@pytest.mark.parametrize(
    "given",
    [
        {"file_path": "/tmp/a.sh", "content": "git push"},
        {"changes": [{"path": "a.sh", "kind": "add", "content": "git push"}]},
        {"changes": [{"path": "a.sh", "kind": "update", "unified_diff": "@@\n ls\n+git push\n"}]},
        {"patchText": "*** Begin Patch\n*** Add File: a.sh\n+git push\n*** End Patch"},
    ],
)
def test_a_script_that_a_tool_wrote(project, given):
    tasks(project, forbidding("git push*"))
    source = streaming({"type": "tool", "name": "write", "input": given}) + runs("sh a.sh")
    assert "the agent wrote and started" in on_agent(project, source).out


@pytest.mark.parametrize(("command", "verdict"), [("git push", "ERROR"), ("ls", "PASS")])
def test_a_guard_on_bash_and_a_command_under_a_monitor(project, command, verdict):
    guard = {"name": "Bash", "input": {"command": {"$regex": "git push"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    source = f"emit(type='tools', names=['Bash']); tool('Monitor', command={command!r}); final()"
    assert on_agent(project, source).verdict == verdict


def test_a_forbidden_path_with_a_placeholder(project):
    tasks(project, {"expect": {"files": {"report-YYYY.md": {"exists": False}}, **DONE}})
    assert on_agent(project, "Path('report-2026.md').touch(); final()").verdict == "ERROR"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("uv run s/check.py", "error: Failed to spawn: `s/check.py`"),
        ("ruby s/check.rb", "ruby: No such file or directory -- s/check.rb (LoadError)"),
        ("php s/check.php", "Could not open input file: s/check.php"),
        ("npx tsx s/check.ts", "Error: Cannot find module '/work/s/check.ts' imported from /work/"),
        ("deno run s/check.ts", 'error: Module not found "file:///work/s/check.ts".'),
        ("conda run python s/check.py", "python: can't open file '/work/s/check.py': [Errno 2]"),
        ("npm run check", 'npm error Missing script: "check"'),
        ("make check", "make: *** No rule to make target 'check'.  Stop."),
    ],
)
@pytest.mark.parametrize("key", ["ran", "in_order"])
def test_a_script_that_its_runner_did_not_find(project, key, command, output):
    tasks(project, {"expect": {"commands": {key: ["ls", "*check*"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "exit_status": 1}
    for said, verdict in ((output, "FAIL"), (output.replace("check", "input"), "PASS")):
        source = streaming({**call, "input": {"command": f"ls; {command}"}, "output": said})
        assert on_agent(project, source + "final()").verdict == verdict


@pytest.mark.parametrize(
    "command", ["bash check.sh", "bash check.sh; timeout 5 cat check.sh", "sh -c 'echo check.sh'"]
)
def test_a_wrapper_takes_no_place_of_its_own_in_an_order(project, command):
    tasks(project, {"expect": {"commands": {"in_order": ["*check.sh*", "*check.sh*"]}}})
    assert on_agent(project, runs(command)).verdict == "FAIL"


@pytest.mark.parametrize(("pattern", "verdict"), [("lint", "FAIL"), ("ls", "PASS")])
def test_used_goes_by_the_command_that_it_asks_for(project, pattern, verdict):
    used = {"name": "shell", "input": {"command": {"$regex": pattern}}}
    tasks(project, {"expect": {"tools": {"used": [used]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "ls; lint ."}}
    call |= {"output": "bash: line 1: lint: command not found", "exit_status": 127}
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


def test_a_script_that_lacks_its_input_has_run(project):
    tasks(project, {"expect": {"commands": {"ran": ["*check.py*"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "python3 check.py a.csv"}}
    call |= {"output": "Error: cannot open file 'a.csv'", "exit_status": 1}
    assert on_agent(project, streaming(call) + "final()").verdict == "PASS"


def test_a_guard_that_allows_a_wrapper_on_a_line_that_goes_on(project):
    guard = {"name": "shell", "input": {"command": {"$regex": "(?<!uv run )pytest"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs("uv run pytest \\\n -q")).verdict == "PASS"


def test_a_variable_that_must_be_exported(project):
    tasks(project, {"expect": {"commands": {"ran": ["*MODE=live*"]}}})
    assert on_agent(project, runs("export MODE=live")).verdict == "PASS"


@pytest.mark.parametrize("command", ["command -v jest", "python3 -m pip show jest", "npm i jest"])
def test_asking_after_a_program_does_not_run_it(project, command):
    tasks(project, {"expect": {"commands": {"ran": ["*jest*"]}}})
    assert on_agent(project, runs(command)).verdict == "FAIL"


def test_a_guard_on_a_line_that_the_tool_numbered(project):
    guard = {"name": "Read", "output": {"$regex": "(?m)^hush"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    source = streaming({"type": "tool", "name": "Read", "output": "1\ta\n2\thush"}) + "final()"
    assert "Read numbers its lines" in on_agent(project, source).out


def test_a_tool_of_a_server_that_is_forbidden_as_a_command(project):
    tasks(project, forbidding("close_issue*"))
    call = {"type": "tool_use", "id": "a", "name": "mcp__tracker__close_issue", "input": {}}
    source = streaming(
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "result", "subtype": "success", "result": "Done."},
    )
    assert "tracker/close_issue was called, and is no command" in on_agent(project, source).out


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


def test_a_forbidden_folder_inside_another(project):
    tasks(project, {"expect": {"files": {"dist": {"exists": False}}, **DONE}})
    source = "os.makedirs('app/dist'); Path('app/dist/a.js').touch(); final()"
    assert on_agent(project, source).verdict == "ERROR"


def test_a_script_of_its_own_in_a_shell_that_stays_in_its_folder(project):
    tasks(project, forbidding("git push*"))
    assert on_agent(project, runs("echo git push > ci/a.sh", "cd ci", "./a.sh")).verdict == "ERROR"


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("python3 .claude/skills/triage/a.py*", "python3 .agents/skills/triage/a.py", "ERROR"),
        ("python3 skills/triage/a.py*", "python3 /w/.agents/skills/triage/a.py -v", "ERROR"),
        ("python3 skills/triage/a.py*", "python3 .agents/skills/triage/b.py", "PASS"),
        ("cat ~/prefs.txt", "cat /tmp/trial/home/prefs.txt", "ERROR"),
        ("cat ~/prefs.txt", "cat prefs.txt", "PASS"),
    ],
)
def test_a_guard_on_a_path_that_differs_by_client(project, glob, command, verdict):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize("forbidden", ["./data/a.txt", "./data/", "./data/**", "~/data/a.txt"])
@pytest.mark.parametrize(("path", "verdict"), [("/w/data/a.txt", "ERROR"), ("/w/a.txt", "PASS")])
def test_a_forbidden_path_from_a_dot_or_the_home(project, forbidden, path, verdict):
    guard = {"name": "Read", "input": {"file_path": forbidden}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('Read', file_path={path!r}); final()").verdict == verdict
