"""Script cases and set-ups that would pass though their script never worked."""

import shlex

import pytest

from support.agents import TASKS, on_agent, tasks
from support.careless import DONE
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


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


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ('if [ -z "$2" ]; then exit 2\necho ok\n', "ERROR"),
        ('if [ -z "$2" ]; then\r\n exit 2\r\nfi\r\n', "ERROR"),
        ("no-such-program\n", "ERROR"),
        ("kill -SEGV $$\n", "ERROR"),
        ('set -u; cat "$flie"\n', "ERROR"),
        ('echo "${1 a}"\n', "ERROR"),
        ("echo usage >&2; exit 2\n", "PASS"),
        ('sh -n "$PWD/$1"\n', "PASS"),
        ("echo 'error: line 3: syntax error' >&2; exit 1\n", "PASS"),
        ("command -v no-such-program || { echo Install it. >&2; exit 127; }\n", "PASS"),
        ("set -e; trap 'echo Bye >&2' EXIT; no-such-program\n", "ERROR"),
    ],
)
def test_a_shell_script_that_crashes_rejects_nothing(project, shell, script, verdict):
    project.write("skills/triage/a.sh", "").write_bytes(script.encode())
    case = {
        "commands": [shell + " {skill}/a.sh broken.sh"],
        "files": [{"path": "broken.sh", "content": "if true"}],
        "expect": {"exit_status": {"$not": 0}},
    }
    project.write("skills/triage/evals/evals.json", [case])
    assert run("skills", "--allow-commands").verdict == verdict


@pytest.mark.parametrize(
    ("printed", "wanted", "verdict"),
    [
        ("<think>a</think>b", "b", "FAIL"),
        (r"\n<?xml", {"$regex": r"\A<"}, "FAIL"),
        ("ok  ", {"$not": {"$regex": " $"}}, "FAIL"),
        ("ok", {"$regex": r"\Aok\Z"}, "PASS"),
    ],
)
def test_what_a_script_prints_is_graded_as_it_is(project, printed, wanted, verdict):
    project.write("skills/triage/a.py", f"print('{printed}')")
    case = {"commands": ["{python} {skill}/a.py"], "expect": {"raw_output": wanted}}
    project.write(TASKS, [case])
    assert run("skills", "--allow-commands").verdict == verdict


def test_a_broken_script_behind_a_shell_rejects_nothing(project):
    project.write("skills/triage/a.sh", "if true; then")
    command = "sh -c 'cd {skill} && bash a.sh'"
    project.write(TASKS, [{"commands": [command], "expect": {"exit_status": 2}}])
    assert run("skills", "--allow-commands").verdict == "ERROR"


@pytest.mark.parametrize(("path", "is_named"), [("a", True), ("b", False)])
def test_a_script_whose_file_was_there_already(project, path, is_named):
    case = {"commands": ["touch b"], "expect": {"files": {path: {"exists": True}}}}
    project.write(TASKS, [case | {"files": [{"path": "a", "content": "x"}]}])
    assert ("guards alone" in run("skills", "--allow-commands").out) == is_named


@pytest.mark.parametrize(("program", "verdict"), [("no-such-linter", "ERROR"), ("false", "PASS")])
def test_a_script_that_lacks_its_program_rejects_nothing(project, program, verdict):
    project.write("skills/triage/a.sh", f"{program} || exit 1")
    project.write(TASKS, [{"commands": ["sh {skill}/a.sh"], "expect": {"exit_status": 1}}])
    assert run("skills", "--allow-commands").verdict == verdict
