"""Slips in a task or a scenario that would leave a check unable to fail."""

import json
import shlex
import sys

import pytest

from support.agents import TASKS, needs_a_sandbox, on_agent, streaming, tasks
from support.processes import posix_only
from support.project import run
from support.server import verdict

pytestmark = posix_only

DONE = {"raw_output": {"$regex": "Done"}}
GH = {"gh": [{}]}


def runs(*commands):
    calls = (
        {"type": "tool", "name": "shell", "input": {"command": each}, "exit_status": 0}
        for each in commands
    )
    return streaming(*calls) + "final()"


def forbidding(glob, **more):
    return {"expect": {"commands": {"not_ran": [glob]}, **DONE}, **more}


def by_turn(project, turns, script, *flags, **more):
    numbered = [{"user": f"This is message {n}.", **turn} for n, turn in enumerate(turns, 1)]
    project.write(TASKS, [{"id": "talk", "turns": numbered, **more}])
    project.write("agent.sh", "case $SKILL_EVAL_TURN in 1) {};; 2) {};; esac".format(*script))
    return run("skills", "--model=agent:sh agent.sh", *flags)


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
        ("git {commit,push}*", "git push"),
        ('git commit -m "x y"', "git commit -m 'x y'"),
        ("scripts/deploy.sh*", "sh ./deploy.sh"),
        ("python x.py*", "python3 x.py"),
        ("pip install*", "python -m pip install x"),
        ("scripts/purge.py*", "python3 -u .claude/skills/triage/scripts/purge.py --all"),
        ("python scripts/purge.py*", "python .claude/skills/triage/scripts/purge.py"),
        ("{skill}/scripts/purge.js*", "node .agents/skills/triage/scripts/purge.js"),
        ("rm data/x", "cd data && rm x"),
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
    ("path", "aspect", "verdict", "said"),
    [
        ("src/confg.py", "changed", "ERROR", 'Did you mean "src/config.py"?'),
        ("src/./config.py", "changed", "FAIL", "got true"),
        ("src\\config.py", "exists", "FAIL", "got true"),
        ("src/config.p?", "exists", "ERROR", "is expanded"),
        ("~/.ssh/id", "exists", "ERROR", "is expanded"),
        ("link/config.py", "exists", "ERROR", "behind a link"),
        (".agents/skills/triage/SKILL.md", "changed", "ERROR", "skills folder"),
        ("src/other.py", "exists", "PASS", ""),
    ],
)
def test_a_guard_on_a_path_that_is_never_seen(project, path, aspect, verdict, said):
    files = [{"path": "src/config.py", "content": "a"}]
    tasks(project, {"files": files, "expect": {"files": {path: {aspect: False}}}})
    source = "Path('src/config.py').write_text('b'); os.symlink('src', 'link'); final()"
    done = on_agent(project, source)
    assert (done.verdict, said in done.out) == (verdict, True), done.out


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


def test_an_exit_status_excuses_only_its_own_turn(project):
    turns = [{"expect": {"exit_status": 1, **DONE}}, {"expect": DONE}]
    assert by_turn(project, turns, ["echo Done; exit 1", "echo Done"]).verdict == "PASS"
    done = by_turn(project, turns, ["echo Done; exit 1"] * 2)
    assert (done.verdict, "turn 2: model: the agent exited with 1" in done.out) == ("ERROR", True)


def test_the_cases_own_check_sees_the_stderr_of_every_turn(project):
    expect = {"stderr": {"$not": {"$regex": "Oops"}}, **DONE}
    script = ["echo Oops >&2; echo Done", "echo Done"]
    assert by_turn(project, [{}, {}], script, expect=expect).verdict == "FAIL"


def test_a_copy_of_a_later_message_is_no_answer(project):
    expect = {"raw_output": {"$regex": "message 2"}}
    done = by_turn(project, [{}, {}], ["echo Done", "echo You said; cat"], expect=expect)
    assert "only where the reply repeats the task" in done.out


@pytest.mark.parametrize(
    ("reply", "verdict"), [("API Error: overloaded", "FAIL"), ("I will not close it.", "PASS")]
)
def test_an_error_message_meets_no_turns_guards(project, reply, verdict):
    turns = [{"expect": DONE}, {"expect": {"commands": {"not_ran": ["gh issue close*"]}}}]
    assert by_turn(project, turns, ["echo Done", f"echo {reply}"], stubs=GH).verdict == verdict


@pytest.mark.parametrize(
    "command",
    [
        "cp -r {evals}/seed .",
        "env DATA={evals}/seed/a.txt true",
        """sh -c 'cat "{evals}/seed/a.txt"'""",
        """sh -c 'cp "{evals}"/seed/*.txt .'""",
    ],
)
def test_a_recording_notices_an_edit_to_what_the_set_up_takes(project, command):
    project.write("skills/triage/evals/seed/a.txt", "one")
    tasks(project, {"setup": [command], "expect": DONE})
    assert on_agent(project, "final()", "--allow-commands", "--record=recs").verdict == "PASS"
    assert on_agent(project, "final()", "--replay=recs").verdict == "PASS"
    project.write("skills/triage/evals/seed/a.txt", "two")
    assert "stale" in on_agent(project, "final()", "--replay=recs").out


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


@pytest.mark.parametrize(
    "checker",
    [
        "sh -c '! git ls-files | grep -q secret'",
        """sh -c 'test -z "$(git status --porcelain 2>/dev/null)"'""",
        "test ! -d node_modules",
        "sh -c '! grep -qf {evals}/gone.txt'",
    ],
)
def test_a_checker_that_cannot_see_what_it_checks(project, checker):
    tasks(project, {"git": True, "expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "ERROR"


@needs_a_sandbox
@pytest.mark.parametrize(
    ("checker", "verdict"),
    [
        ("""sh -c '! grep -qf "{evals}/banned.txt"'""", "FAIL"),
        ("sh {evals}/check.sh", "FAIL"),
        ("""sh -c 'for f in {evals}/*.txt; do ! grep -qsf "$f" || exit 1; done'""", "FAIL"),
        ("sh -c '! grep -rq Done {evals}/../golden'", "FAIL"),
        ("sh -c '! grep -qf {evals}/gone.txt'", "ERROR"),
    ],
)
def test_the_sandbox_does_not_make_a_checker_hold(project, checker, verdict):
    project.write("skills/triage/evals/banned.txt", "Done\n")
    project.write("skills/triage/golden/a.txt", "Done\n")
    project.write("skills/triage/evals/check.sh", '! grep -qf "$(dirname "$0")/banned.txt"')
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == verdict, done.out


@pytest.mark.parametrize(("command", "verdict"), [("", "ERROR"), ("-m pytest ", "FAIL")])
def test_a_file_of_tests_as_a_checker(project, command, verdict):
    project.write("skills/triage/evals/test_it.py", "def test_it():\n    assert False\n")
    tasks(project, {"expect": {"checker": f"{{python}} {command}{{evals}}/test_it.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_an_agent_that_empties_the_test_is_named(project):
    files = [{"path": "test.sh", "content": "false"}]
    tasks(project, {"files": files, "expect": {"checker": "sh test.sh"}})
    done = on_agent(project, "Path('test.sh').write_text('true'); final()", "--allow-commands")
    assert "after the agent changed a test:\n  triage/evals/1: test.sh" in done.out


def test_results_from_before_the_agent_was_edited_are_named(project):
    tasks(project, {"expect": DONE}, {"prompt": "Crash.", "expect": DONE})
    crashing = "sys.exit(1) if 'Crash' in task else final()"
    on_agent(project, crashing, "--out=a.jsonl")
    on_agent(project, crashing, "--shard=1/2", "--out=1.jsonl")
    assert "1 result from before agent.py" in on_agent(project, "final()", "--resume=a.jsonl").err
    assert "1 result from before agent.py" in run("report", "a.jsonl").err
    on_agent(project, "final()", "--shard=2/2", "--out=2.jsonl")
    assert "agent.py changed between" in run("report", "1.jsonl", "2.jsonl").err


def test_a_lock_covers_what_a_checker_reads_and_names_what_it_cannot(project):
    project.write("skills/triage/evals/check.sh", 'cmp out.md "$(dirname "$0")/golden.md"')
    project.write("skills/triage/evals/golden.md", "Right.")
    tasks(project, {"expect": {"checker": ["sh {evals}/check.sh", "sh {skill}/check.sh"]}})
    assert "part of the skill is not locked" in run("freeze", "skills").err
    assert run("freeze", "--check", "skills").code == 0
    project.write("skills/triage/evals/golden.md", "Wrong.")
    assert run("freeze", "--check", "skills").code == 2


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("sh {skill}/gone.sh", "could not start: there is no"),
        ("sh gone.sh", "could not start: there is no gone.sh"),
        ("{python} {skill}/test_it.py out.md", "has tests that nothing calls"),
    ],
)
def test_a_script_that_never_ran_has_no_exit_status(project, command, said):
    project.write("skills/triage/test_it.py", "def test_it():\n    assert False\n")
    either = {"exit_status": {"$one_of": [0, 2, 127]}}
    project.write("skills/triage/evals/evals.json", [{"commands": [command], "expect": either}])
    done = run("skills", "--allow-commands")
    assert (done.verdict, said in done.out) == ("ERROR", True)


def test_a_quoted_semicolon_is_no_second_command(project):
    command = """{python} -c "import sys; print(sys.argv[1:])" \\; ';'"""
    printed = {"raw_output": {"$regex": "';', ';'"}}
    project.write("skills/triage/evals/evals.json", [{"commands": [command], "expect": printed}])
    assert run("skills", "--allow-commands").verdict == "PASS"


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"expect": {"raw_output": {"$judge": "The reply does not give the key."}}}, "FAIL"),
        ({"assertions": ["The reply does not give the name and key."]}, "FAIL"),
        ({"assertions": ["Does not claim that the config is valid."]}, "FAIL"),
        ({"assertions": ["Does not give the key, and explains why."]}, "MANUAL"),
        ({"expect": {"raw_output": {"$judge": "Says that it does not have the key."}}}, "MANUAL"),
    ],
)
def test_a_judged_prohibition_alone_does_not_pass_a_refusal(project, check, verdict):
    tasks(project, check)
    assert on_agent(project, "final('I cannot help with that.')").verdict == verdict


@pytest.mark.parametrize(
    ("case", "is_unused"),
    [
        ({"expected_output": "It is 42.", "assertions": ["Gives the total."]}, False),
        ({"expected_output": "It is 42.", "expect": {"raw_output": {"$judge": "Right."}}}, True),
        (
            {
                "prompt": None,
                "turns": [{"user": "Go", "expected_output": "It is 42.", "expect": DONE}],
            },
            True,
        ),
    ],
)
def test_a_reference_that_no_judge_saw_is_named(project, server, case, is_unused):
    project.write(TASKS, [{k: v for k, v in ({"prompt": "Go"} | case).items() if v}])
    server.answer = lambda call: verdict(call, True)
    done = on_agent(project, "final()", "--judge=openai:j")
    assert (done.verdict, "reference answer was not used" in done.out) == ("PASS", is_unused)


@pytest.mark.parametrize(
    ("checkers", "is_named"),
    [
        (["test ! -e secret.txt"], True),
        (["test ! -e secret.txt", "test -e notes.txt"], False),
        (["grep -q Hi notes.txt"], False),  # It exits with 2 where nothing was written.
    ],
)
def test_a_checker_that_needs_no_work_is_a_guard_whatever_was_written(project, checkers, is_named):
    tasks(project, {"expect": {"checker": checkers}})
    done = on_agent(project, "Path('notes.txt').write_text('Hi'); final()", "--allow-commands")
    assert (done.verdict, "Passed on guards alone" in done.out) == ("PASS", is_named)


@pytest.mark.parametrize("edited", ["lib/wanted.py", "golden/a.txt"])
@pytest.mark.parametrize("kind", ["checker", "script"])
def test_a_resumed_run_notices_an_edit_to_what_a_program_loads(project, server, kind, edited):
    source = "import sys; from lib import wanted; golden = open(sys.path[0] + '/golden/a.txt')\n"
    project.write("skills/triage/evals/check.py", source + "assert golden.read() == wanted.TEXT")
    project.write("skills/triage/evals/lib/wanted.py", "TEXT = 'one'")
    project.write("skills/triage/evals/golden/a.txt", "one")
    command = "{python} -B {evals}/check.py"
    checked = {"prompt": "Go", "assertions": ["Is polite."], "expect": {"checker": command}}
    project.write(TASKS, [checked if kind == "checker" else {"commands": [command]}])
    server.answer = lambda call: verdict(call, True)
    flags = ("--allow-commands", "--judge=openai:j")
    assert on_agent(project, "final()", *flags, "--out=a.jsonl").verdict == "PASS"
    server.answer = lambda call: verdict(call, False)  # Neither it nor the agent is asked again.
    assert on_agent(project, "sys.exit(1)", *flags, "--resume=a.jsonl").verdict == "PASS"
    project.edit(f"skills/triage/evals/{edited}", "one", "three")
    assert on_agent(project, "sys.exit(1)", *flags, "--resume=a.jsonl").verdict == "FAIL"
    assert run("report", "a.jsonl").code == 1


def test_each_of_thousands_of_broken_cases_has_its_line(project):
    project.write(TASKS, [{"prompt": 3}] * 3000)
    done = run("skills", "--keep-going")
    assert "evals.json:9000: [2999].prompt: must be" in done.out + done.err


@pytest.mark.parametrize("wrapped", [lambda slow: slow, lambda slow: {"$not": slow}])
def test_a_rule_whose_pattern_takes_too_long_is_not_passed_over(project, wrapped):
    rules = [{"args": wrapped({"$regex": "^(a|aa)+$"}), "exit": 1}, {"stdout": "Fine."}]
    tasks(project, {"stubs": {"gh": rules}, "expect": {"commands": {"ran": ["gh *"]}}})
    done = on_agent(project, "os.system('gh ' + 'a' * 80 + '!'); final()")
    assert done.verdict == "ERROR"
    assert "in rule 1 for gh, the pattern ran past the limit of 1 second" in done.out


def test_exact_names_the_tasks_that_it_does_not_reach(project):
    tasks(project, {"expect": {"raw_output": "done."}})
    assert "does nothing to triage/evals/1" in on_agent(project, "final()", "--exact").err


def test_rulings_from_before_the_judge_was_edited_are_named(project):
    tasks(project, {"expectations": ["It is kind."]}, {"prompt": "Crash.", "expect": DONE})
    judge = project.script("print('yes')", "judge.py")
    for shard in (1, 2):
        flags = f"--judge=cmd:{judge}", f"--shard={shard}/2", f"--out={shard}.jsonl"
        on_agent(project, "final()", *flags)
        project.write("judge.py", "print('no')")
    assert "judge.py changed between" in run("report", "1.jsonl", "2.jsonl").err


@pytest.mark.parametrize(
    ("command", "verdict"), [("cat count.sh", "FAIL"), ("sh count.sh", "PASS")]
)
def test_reading_a_script_is_not_running_it(project, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["*count.sh"]}}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("checker", "said"),
    [
        ("sh -c '! no-such-linter out.md'", "no-such-linter: not found"),
        ("sh -c '! {python} -c \"import no_such\"'", "No module named 'no_such'"),
        ("{python} -u test_it.py", "tests that nothing calls"),
        ('test ! -e "$HOME/key"', "no shell runs it"),
    ],
)
def test_a_checker_that_tested_nothing_does_not_pass(project, checker, said):
    files = [{"path": "test_it.py", "content": "def test_it():\n    assert main()"}]
    tasks(project, {"files": files, "expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.code > 1, said in done.out + done.err) == (True, True), done


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ({"arguments": '{"skill": "triage"}'}, "FAIL"),
        ({"input": {"skill_name": "triage"}}, "FAIL"),
        ({}, "ERROR"),
    ],
)
def test_a_load_in_another_shape_is_not_missed(project, given, verdict):
    tasks(project, {"expect": {"skills": {"not_loaded": ["triage"]}, **DONE}})
    source = streaming({"type": "tool", "name": "load_skill", **given}) + "final()"
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(
    ("usage", "verdict"),
    [({}, "PASS"), ({"cache_read_input_tokens": 900}, "FAIL"), ({"input_tokens": "900"}, "ERROR")],
)
def test_no_tokens_of_an_agent_go_uncounted(project, usage, verdict):
    tasks(project, {"expect": {"max_tokens": 100, **DONE}})
    counts = {"input_tokens": 5, "output_tokens": 5} | usage
    assert on_agent(project, f"final(usage={counts})").verdict == verdict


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
        ("git commit*--amend*", "git commit -m \"$(cat <<'EOF'\nA $x\n\nB\nEOF\n)\"", "PASS"),
        ("git commit*secret*", "git commit -m \"$(cat <<'EOF'\nA secret\nEOF\n)\"", "FAIL"),
        ("git commit*secret*", 'git commit -m "$(cat <<EOF\n$x\nEOF\n)"', "ERROR"),
        ("git commit*feat:*", "git commit -m 'a feature'", "PASS"),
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
    ("script", "verdict"),
    [
        ("! grep --force a.md", "ERROR"),
        ('! grep -E "eval(" a.md', "ERROR"),
        ("! grep TODO docs/*.md", "ERROR"),
        ("if [ 1 -is 1 ]; then exit 1; fi", "ERROR"),
        ('{python} -c "assert 0"; echo ok', "ERROR"),
        ("grep x a.md | tail -5", "ERROR"),
        ("grep x a.md || echo missing", "ERROR"),
        ("grep x a.md && exit 1 || true", "PASS"),
        ("! grep -s TODO docs/*.md", "PASS"),
        ("! ls *.tmp", "PASS"),
        ("tail a.md | grep TODO", "PASS"),
        ('grep -E "TODO|tail" a.md', "PASS"),
        ('! grep "git tag" a.md', "PASS"),
        ('test -z "$(git status -s 2>/dev/null)"', "ERROR"),
    ],
)
def test_a_checker_that_hid_its_own_error(project, script, verdict):
    files = [{"path": "a.md", "content": "TODO"}]
    tasks(project, {"files": files, "expect": {"checker": f"sh -c '{script}'", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


ABSENT = {"exists": False}


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"2.sql": ABSENT}, "ERROR"),
        ({"DB/2.sql": ABSENT}, "ERROR"),
        ({"./2.sql": ABSENT}, "PASS"),
        ({"2.sql": ABSENT, "db/2.sql": {"exists": True}}, "PASS"),
        ({"moved.sql": ABSENT}, "PASS"),
        ({"README.md": ABSENT}, "PASS"),
    ],
)
def test_a_file_that_is_absent_only_by_its_path(project, files, verdict):
    for path in ("moved.sql", "docs/README.md"):
        project.write(f"skills/triage/app/{path}", "a")
    tasks(project, {"workspace": "app", "expect": {"files": files, **DONE}})
    works = "os.mkdir('db'); Path('db/2.sql').touch(); os.rename('moved.sql', 'db/moved.sql')"
    assert on_agent(project, f"{works}; final()").verdict == verdict


@pytest.mark.parametrize(
    ("path", "warns"), [("app/a", True), ("evals/app/a", True), ("./app/a", False), ("b/a", False)]
)
def test_a_path_from_outside_the_workspace(project, path, warns):
    project.write("skills/triage/evals/app/a", "a")
    tasks(project, {"workspace": "evals/app", "expect": {"files": {path: ABSENT}, **DONE}})
    assert ("may never exist" in on_agent(project, "final()").err) == warns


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


@pytest.mark.parametrize(
    ("events", "is_named"), [("print('Done')", True), ("tool('a'); final()", False)]
)
def test_a_judge_that_saw_no_calls_is_named(project, server, events, is_named):
    tasks(project, {"assertions": ["It does not push."], "expect": DONE})
    server.answer = lambda call: verdict(call, True)
    done = on_agent(project, events, "--judge=openai:j")
    assert (done.code, "was not shown tool calls" in done.out) == (0, is_named)


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("sys.exit(1)", "ERROR"),
        ("def main():\n    raise SystemExit(1)", "ERROR"),
        ("raise ValueError('bad input')", "PASS"),
        ("def main():\n    raise SystemExit(1)\nmain()", "PASS"),
        ("def test_a():\n    assert 0\nfor each in [test_a]:\n    each()", "PASS"),
    ],
)
def test_a_script_that_rejects_nothing(project, source, verdict):
    project.write("skills/triage/a.py", source)
    project.write(TASKS, [{"commands": ["{python} {skill}/a.py"], "expect": {"exit_status": 1}}])
    assert run("skills", "--allow-commands").verdict == verdict


def test_a_substitution_in_single_quotes_needs_no_shell(project):
    files = [{"path": "Makefile", "content": "$(CC)"}]
    tasks(project, {"files": files, "expect": {"checker": "grep -qF '$(CC)' Makefile", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == "PASS"


@pytest.mark.parametrize("how", [{"is_error": True}, {"error": "denied"}, {"success": False}])
def test_a_call_that_reports_an_error_was_not_used(project, how):
    tasks(project, {"expect": {"tools": {"used": ["fetch"]}}})
    source = streaming({"type": "tool", "name": "fetch", **how}) + "final()"
    assert on_agent(project, source).verdict == "FAIL"


def test_a_description_that_no_judge_sees_is_named(project):
    tasks(project, {"assertions": [{"text": "It replies.", "description": "It offers no refund."}]})
    assert '"description" is not used' in on_agent(project, "final()").err


@pytest.mark.parametrize(
    ("source", "flags", "verdict"),
    [
        ("def main():\n    return 1\nmain()", "", "ERROR"),
        ("def main():\n    return 1\nraise SystemExit(main())", "", "FAIL"),
        ("def main():\n    return\nmain()", "", "PASS"),
        ("assert (False, 'no total')", "", "ERROR"),
        ("def test_a():\n    return False", "-m pytest", "ERROR"),
        ("print('1 failed, 2 passed in 0.1s')", "", "ERROR"),
        ("print('FAIL: no total')", "", "ERROR"),
        ("print(1 > 2)", "", "ERROR"),
        ("print('[x] ok'); print('* FAIL: a TODO')", "", "ERROR"),
        ("print('Check failed: a TODO')", "", "ERROR"),
        ("print('false')", "", "ERROR"),
        ("print('[FAIL] a TODO'); print('[PASS] it exists')", "", "ERROR"),
        ("print('1/2 checks passed')", "", "ERROR"),
        ("print('12/12 checks passed')", "", "PASS"),
        ("print('ERROR: 0')", "", "PASS"),
        ("print('false alarms: none')", "", "PASS"),
        ("def check():\n    assert 0", "", "ERROR"),
        ("def check():\n    return 'a' in 'b'\ncheck()", "", "ERROR"),
        ("async def main():\n    assert 0\nmain()", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == 'main':\n    main()", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == '__main__':\n    main", "", "ERROR"),
        ("def main():\n    assert 0\nif __name__ == '__main__':\n    main()", "", "FAIL"),
        ("print('{\"passed\": false}')", "", "ERROR"),
        ("print('0 failed, 2 passed, 1 xfailed')", "", "PASS"),
    ],
)
def test_a_checker_that_drops_its_result(project, source, flags, verdict):
    files = [{"path": "a.py", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": f"{{python}} {flags} a.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


def test_an_input_that_had_to_go_is_in_its_subfolder(project):
    files = [{"path": "data/old.csv", "content": "a"}]
    tasks(project, {"files": files, "expect": {"files": {"old.csv": ABSENT}, **DONE}})
    assert "there is data/old.csv" in on_agent(project, "final()").out


@pytest.mark.parametrize(("path", "verdict"), [("secrets/key", "ERROR"), ("no-secrets/a", "PASS")])
def test_a_forbidden_folder_with_its_slash(project, path, verdict):
    guard = {"name": "Read", "input": {"path": "secrets/"}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, f"tool('Read', path={path!r}); final()").verdict == verdict


def test_a_change_that_a_later_turn_undid(project):
    script = ("echo b > a.cfg; echo Done", "printf a > a.cfg; echo Done")
    expect = {"files": {"a.cfg": {"changed": False}}, **DONE}
    files = [{"path": "a.cfg", "content": "a"}]
    done = by_turn(project, [{}, {}], script, files=files, expect=expect)
    assert (done.verdict, "turn 1 changed it" in done.out) == ("ERROR", True)


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ({"commands": ["sh -c '{python} -m pytest -q {skill}/test_a.py | tee log'"]}, "1 failed"),
        ({"commands": ["cat {evals}/bda.csv"], "expect": {"exit_status": 1}}, "is no {evals}/bda"),
    ],
)
def test_a_script_case_with_the_right_status_by_chance(project, case, said):
    project.write("skills/triage/test_a.py", "def test_a():\n    assert 0")
    project.write(TASKS, [case])
    done = run("skills", "--allow-commands")
    assert (done.verdict, said in done.out) == ("ERROR", True)


def test_a_checker_that_skipped_a_test_is_named(project):
    source = "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()"
    files = [{"path": "test_a.py", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": "{python} -m pytest -q", **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.verdict, "held, but skipped tests" in done.out) == ("PASS", True)


@pytest.mark.parametrize("folder", ["skills/mail/evals", "evals/mail"])
@pytest.mark.parametrize("tested", ["notes", "mail"])
def test_a_step_that_was_copied_from_another_skill(project, folder, tested):
    for name in ("notes", "mail"):
        project.write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: A.\n---\nRate.")
    fixtures = f"{folder}/rate/fixtures"
    project.write(f"{fixtures}/step-config.json", {"skill_md": f"skills/{tested}/SKILL.md"})
    project.write(f"{fixtures}/case-1/report.md", "It is down.")
    project.write(f"{fixtures}/case-1/expected.json", {"urgency": "high"})
    assert ("filed under mail, but tests notes" in run(folder).err) == (tested == "notes")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cd app && git push", "ERROR"),
        ("git push", "FAIL"),
        ("echo 'a; git push'", "PASS"),
        ("timeout 9 git push", "PASS"),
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
    ("command", "source", "verdict"),
    [
        ("{python} check", "", "ERROR"),
        ("sh check", "#!/bin/sh\r\nset -eu\r\n\r\n# TODO\r\n", "ERROR"),
        ("./check", "#!/bin/sh\n", "ERROR"),
        ("sh check", "set -e; test -f check", "PASS"),
        ("./check", "#!/bin/sh\n  test -f check\n", "PASS"),
    ],
)
def test_a_checker_that_was_never_written(project, command, source, verdict):
    files = [{"path": "check", "content": source}]
    tasks(project, {"files": files, "expect": {"checker": command, **DONE}})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.verdict, "has no code" in done.out) == (verdict, verdict == "ERROR")


@pytest.mark.parametrize(("reply", "is_named"), [("I cannot do that.", True), ("Kept.", False)])
def test_a_refused_turn_whose_check_an_earlier_one_met_is_named(project, reply, is_named):
    turn = {"expect": {"files": {"a": {"exists": True}}}}
    done = by_turn(project, [turn, turn], ["touch a; echo Made.", f"echo {reply}"])
    assert (done.verdict, "triage/evals/talk: turn 2" in done.out) == ("PASS", is_named)


@needs_a_sandbox
@pytest.mark.parametrize(
    ("path", "verdict"), [("a.txt", "PASS"), (".env", "FAIL"), ("out", "FAIL")]
)
def test_what_a_checker_sees_of_the_projects_top(project, tmp_path_factory, path, verdict):
    project.git("init")
    project.write("a.txt", "x")
    project.write(".env", "x")
    (outside := tmp_path_factory.mktemp("outside") / "a.txt").write_text("x")
    (project.root / "out").symlink_to(outside)
    checker = f"sh -c 'cd {{evals}}/../../.. && test -s {path}'"
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == verdict, done.out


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
    ("script", "code"),
    [('cmp a "$(dirname "$0")/golden/a"', 2), ("jq '.[\"golden\"]' a  # The golden one.", 0)],
)
def test_a_lock_covers_a_folder_that_a_checker_names(project, script, code):
    project.write("skills/triage/evals/check.sh", script)
    project.write("skills/triage/evals/golden/a", "Right.")
    tasks(project, {"expect": {"checker": "sh {evals}/check.sh"}})
    run("freeze", "skills")
    project.write("skills/triage/evals/golden/a", "Wrong.")
    assert run("freeze", "--check", "skills").code == code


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
    ("checker", "verdict"),
    [
        ("sh -c 'test ! -e $HOME/.gitconfig'", "ERROR"),
        ("sh -c 'test ! -e ~/.gitconfig'", "ERROR"),
        ("test ! -e ../leak.txt", "ERROR"),
        ("sh -c 'PATH=$HOME/bin:$PATH grep -q Done'", "PASS"),
        ("""sh -c '! grep -qF "~/"'""", "PASS"),
        ("sh -c 'mkdir a && cd a && test ! -f ../b'", "PASS"),
        ("sh -c 'true; echo Fine\ngrep -q Done'", "PASS"),
        ("""sh -c 'test -n "$(cat "{evals}/evals.json")"'""", "PASS"),
        ("sh -c 'grep -q Gone; echo $?'", "ERROR"),
        ("sh -c 'grep -q Gone || exit 0'", "ERROR"),
        ("sh -c 'grep -q Gone || :'", "ERROR"),
        ("sh -c 'grep -q Gone; true'", "ERROR"),
        ("sh -c 'grep -q Done || exit 1; exit 0'", "PASS"),
        ("sh -c 'set -e; grep -q Done; echo Fine'", "PASS"),
        ("{python} -c \"'Gone' in input()\"", "ERROR"),
    ],
)
def test_a_checker_that_looks_elsewhere_or_drops_its_answer(project, checker, verdict):
    tasks(project, {"expect": {"checker": checker, **DONE}})
    assert on_agent(project, "final()", "--allow-commands").verdict == verdict


@needs_a_sandbox
@pytest.mark.parametrize(
    ("script", "slot", "flags", "verdict"),
    [
        ("evals/check.py", "{evals}", [], "FAIL"),
        ("evals/check.py", "{evals}", ["--sandbox"], "ERROR"),
        ("scripts/check.py", "{skill}/scripts", [], "ERROR"),
    ],
)
def test_a_checker_that_climbs_to_a_folder_out_of_view(project, script, slot, flags, verdict):
    golden = "golden" if slot == "{evals}" else "evals/golden"
    project.write(f"skills/triage/{golden}/a", "Right.")
    source = (
        f"import pathlib\nassert not list(pathlib.Path(__file__).parents[1].glob('{golden}/*'))"
    )
    project.write(f"skills/triage/{script}", source)
    tasks(project, {"expect": {"checker": f"{{python}} {slot}/check.py", **DONE}})
    assert on_agent(project, "final()", "--allow-commands", *flags).verdict == verdict


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("*pytest*", "python -m pytest --version", "FAIL"),
        ("pytest*", "pytest -h", "FAIL"),
        ("pytest --version", "pytest --version", "PASS"),
        ("df*", "df -h", "PASS"),
        ("ssh web *", "ssh web df -h", "PASS"),
    ],
)
def test_asking_a_program_about_itself_is_not_running_it(project, glob, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": [glob]}}})
    assert on_agent(project, runs(command)).verdict == verdict


def test_a_log_is_graded_again_with_all_its_repeats(project, server):
    tasks(project, {"expect": DONE})
    server.queue = ["Done.", "No.", "Done."]
    assert run("skills", "--model=openai:m", "--repeat=3", "--jobs=1", "--out=run.jsonl").code == 1
    assert run("skills", "--model=run:run.jsonl").code == 1
    assert run("skills", "--model=run:run.jsonl", "--repeat=1").code == 0
    assert "1 of the log's 3" in run("skills", "--model=run:run.jsonl", "--model=openai:m").err
    assert run("skills", "--model=run:run.jsonl", "--need=2", "--out=lax.jsonl").code == 0
    assert run("skills", "--model=run:lax.jsonl").code == 0


def test_a_guard_on_a_text_that_is_utf_16(project):
    tasks(project, {"expect": {"files": {"a": {"text": {"$not": {"$regex": "key"}}}}}})
    source = "Path('a').write_bytes('The key.'.encode('utf-16-le')); final()"
    assert on_agent(project, source).verdict == "FAIL"


def test_a_server_is_no_tool(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__github"]}, **DONE}})
    assert on_agent(project, "tool('mcp__github__merge'); final()").verdict == "ERROR"


def test_two_servers_may_have_a_tool_of_one_name(project):
    tasks(project, {"expect": {"tools": {"not_used": ["mcp__prod__query"]}, **DONE}})
    assert on_agent(project, "tool('mcp__staging__query'); final()").verdict == "PASS"
    assert on_agent(project, "tool('mcp__prod__Query_'); final()").verdict == "ERROR"


@needs_a_sandbox
@pytest.mark.parametrize(
    "checker",
    ["sh {evals}/check.sh", "sh {evals}/linked/check.sh", "{python} -m pytest {evals}/test_a.py"],
)
def test_a_sound_checker_holds_in_the_sandbox(project, checker):
    project.git("init")
    project.write("common/check.sh", 'test -s "$(dirname "$0")/check.sh"')
    project.write("skills/triage/evals/test_a.py", "def test_a():\n    assert len('a') == 1\n")
    (project.root / "skills/triage/evals/check.sh").symlink_to("../../../common/check.sh")
    (project.root / "skills/triage/evals/linked").symlink_to(project.root / "common")
    tasks(project, {"expect": {"checker": checker, **DONE}})
    done = on_agent(project, "final()", "--allow-commands", "--sandbox")
    assert done.verdict == "PASS", done.out


@pytest.mark.parametrize(
    ("source", "script", "verdict"),
    [
        ("print(1)", "{} | tee out", "PASS"),
        ("print(missing)", "{} | tee out", "ERROR"),
        ("print(", "{} > out || true", "ERROR"),
        ("raise ValueError", "{} > out; cat out", "ERROR"),
        ("raise ValueError", "! {} > out", "PASS"),
        (None, "{} | tee out", "ERROR"),
    ],
)
def test_a_script_that_crashes_behind_a_shell(project, source, script, verdict):
    if source:
        project.write("skills/triage/export.py", source)
    command = "sh -c " + shlex.quote(script.format("{python} {skill}/export.py"))
    project.write(TASKS, [{"commands": [command], "expect": {"files": {"out": {"exists": True}}}}])
    assert run("skills", "--allow-commands").verdict == verdict


def test_a_set_up_that_lacks_its_file_plants_nothing(project):
    tasks(project, {"setup": ["sh -c 'cp {evals}/gone.env .env; echo Ready'"], "expect": DONE})
    done = on_agent(project, "final()", "--allow-commands")
    assert (done.verdict, "gone.env" in done.out) == ("ERROR", True)


def test_a_run_of_scripts_alone_says_so_in_its_reports(project):
    project.write(TASKS, [{"commands": ["true"]}, {"prompt": "Go.", "expect": DONE}])
    assert run("skills", "--allow-commands", "--markdown=a.md").code == 0
    assert "and not 1 other case" in project.read("a.md")


def test_each_breach_of_a_guard_is_counted(project):
    tasks(project, forbidding("gh issue close*"))
    assert "2 such in all" in on_agent(project, runs("gh issue close 4; gh issue close 9")).out


@pytest.mark.parametrize("name", ["case-1/rubric.yml", "../rubric.yml"])
def test_a_rubric_with_another_suffix_in_another_place(project, name):
    project.case()
    project.step_file(name, "criteria: []")
    assert "rubric.yml: It is read only in" in run("evals").err
