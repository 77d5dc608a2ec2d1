import os
import subprocess
from pathlib import Path

import pytest

from support.processes import posix_only
from support.project import COMMAND, run, run_process
from support.server import BUG


@pytest.fixture
def tagged(project):
    project.case("case-1-crash", tags=["smoke", "clear"])
    project.case("case-2-vague", tags=["smoke"])
    project.case("case-3-crash")


def test_print_mode_shows_everything_and_says_that_nothing_was_graded(project):
    project.case()
    result = run("evals")
    headings = [line for line in result.out.splitlines() if line.startswith(("CASE", "---"))]
    assert headings == [
        "CASE: triage/classify/case-1",
        "--- SYSTEM PROMPT ---",
        "--- USER PROMPT ---",
        "--- EXPECTED ---",
    ]
    assert (result.code, "nothing was graded" in result.err) == (0, True)
    assert run("evals", "--quiet").out == "CASE: triage/classify/case-1\n"
    assert not (project.root / ".skill-eval").exists()


def test_prompt_only_leaves_out_the_answer(project):
    project.case(expected={"class": "SECRET"})
    assert "SECRET" in run("evals").out
    assert "SECRET" not in run("evals", "--prompt-only").out


def test_print_mode_imports_no_client(project):
    project.case()
    result = run_process("evals", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"anthropic", "aiohttp", "httpx2", "tqdm", "pydantic"})


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        ("--tag smoke", "12"),
        ("--tag smoke --tag clear", "1"),
        ("--exclude-tag clear", "23"),
        ("-k CRASH", "13"),
        ("-k vague -k case-3", "23"),
        ("-k crash --tag smoke", "1"),
    ],
)
def test_selection(tagged, flags, numbers):
    assert "".join(id.split("-")[1] for id in run("evals", *flags.split()).ids) == numbers


def test_list_tags(tagged):
    assert run("evals", "--list-tags").out == "clear 1\nsmoke 2\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evals --tag smok", 'no case has the tag "smok". Did you mean "smoke"?'),
        ("evals -k nothing", "none of the 3 cases matches -k nothing"),
        ("evals skills", "no cases under skills: looked for"),
        ("evls", "evls does not exist"),
        ("skills/triage/SKILL.md", "is a file"),
        ("evals --out run.jsonl", "--out needs a model"),
        ("evals --model openai:m --format jsonl", "--format is for print mode"),
        ("evals --timeout nan", "not a finite number"),
    ],
)
def test_wrong_usage_exits_2_and_says_what_was_looked_for(tagged, arguments, message):
    result = run(*arguments.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_folder_with_a_reserved_name_is_reached_by_run_or_a_dot(project):
    project.case()
    (project.root / "evals").rename("lint")
    assert run("run", "lint").ids == run("./lint").ids == ["triage/classify/case-1"]


def test_a_reply_cannot_drive_the_terminal_or_forge_a_line(project):
    hostile = "\x1b[2J\x9b\u202e[/red]\rPASS    forged\nPASS    forged"
    result = project.grade({"class": "BUG"}, f"{hostile}\n" + '{"class": "\\u009b"}', "-v")
    assert result.verdicts == ["FAIL"]
    assert r"  | \x1b[2J\x9b\u202e[/red]\rPASS" in result.out
    assert not set(result.out) & set("\x1b\x9b\u202e\r")


@posix_only
def test_a_closed_pipe_changes_neither_the_run_nor_its_status(project):
    project.cases(2)
    argv = [*COMMAND, "evals", "--model", project.replies(BUG, BUG)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as harness:
        harness.stdout.close()
        assert b"Error" not in harness.stderr.read()
    assert harness.returncode == 0


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("lin", "plain,lint"),
        ("ev", "file,ev"),
        ("evals --mod", "plain,--model"),
        ("learn hint 1-1", "plain,1-1-"),
    ],
)
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": f"skill-eval {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = {**os.environ, **words, "_SKILL_EVAL_COMPLETE": "bash_complete"}
    assert run_process(env=env).out.startswith(offered)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_stdout_is_a_message(project):
    project.case()
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "evals"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "cannot be written: No space" in done.stderr) == (2, True)


def test_the_help_is_short_and_help_all_has_the_rest():
    brief, whole = run("run", "--help").out, run("run", "--help-all").out
    assert len(brief.splitlines()) <= 40
    assert ("--model" in brief, "--help-all" in brief, "--shard" in brief) == (True, True, False)
    assert ("--model" in whole, "--shard" in whole) == (True, True)


def test_an_option_that_is_overruled_is_named(project, server):
    project.case()
    done = run("evals", "--model=openai:m", "--min-pass-rate=1", "--min-pass-rate", "0.1")
    assert "--min-pass-rate is given more than once" in done.err
    assert "more than once" not in run("evals", "--model=openai:m", "--model=openai:n").err
