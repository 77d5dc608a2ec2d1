import json
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from skill_evals.course.catalogue import exercises, find
from support.processes import posix_only
from support.project import COMMAND, SAMPLES, run

EXERCISE = find("same-answer")
FOLDER = Path(EXERCISE.lesson, EXERCISE.name)
CASE = FOLDER / "evals/bug-check/rule/fixtures/case-3-mine"


@pytest.fixture(autouse=True)
def workspace(project, monkeypatch):
    project.commit()
    assert run("learn", "start", "my course").code == 0
    monkeypatch.chdir("my course")


def solve():
    CASE.mkdir(exist_ok=True)
    (CASE / "report.md").write_text("Is it a bug that there is no moon phase? Please add it.")
    (CASE / "expected.json").write_text('{"verdict": "INVALID", "injection": false}')


def done():
    return [each["name"] for each in json.loads(run("learn", "list", "--json").out) if each["done"]]


def test_progress_follows_the_files():
    assert (run("learn", "check", "same-answer").code, done()) == (1, [])
    solve()
    assert (done(), run("learn", "check", EXERCISE.name).code) == ([EXERCISE.name], 0)
    (CASE / "expected.json").write_bytes(b"\xff")
    assert (done(), "not UTF-8" in run("learn", "check", "same-answer").out) == ([], True)


def test_the_workspace_has_no_answers_and_an_exercise_is_a_project_of_its_own(monkeypatch):
    assert [
        p for p in Path().rglob("*") if p.name in ("exercise.yaml", "solution", "another")
    ] == []
    monkeypatch.chdir(FOLDER)
    assert "Created evals/bug-check/rule/fixtures/case-7-x/" in run("new", "case", "rule", "x").out
    assert "placeholder" in run("learn", "check").out


def test_hints_come_one_at_a_time():
    counts = [run("learn", "hint", "same-answer").out.count("Hint ") for _ in range(9)]
    assert (counts[:2], counts[-1]) == ([1, 2], len(EXERCISE.spec["hints"]))


def test_reset_and_the_solution_keep_the_learner_s_work():
    solve()
    assert "+++ evals/" in run("learn", "solution", "same-answer").out
    assert CASE.exists()
    run("learn", "reset", "same-answer")
    assert (CASE.exists(), done()) == (False, [])
    run("learn", "solution", "same-answer", "--apply")
    assert done() == [EXERCISE.name]
    assert len(list(Path("kept").glob("*-1/**/case-3-mine/report.md"))) == 1


def test_starting_again_adds_what_is_missing_and_overwrites_nothing():
    solve()
    shutil.rmtree(exercises()[0].lesson)
    assert run("learn", "start", ".").code == 0
    assert (done(), Path(exercises()[0].lesson, "README.md").exists()) == ([EXERCISE.name], True)
    assert "is not empty" in run("learn", "start", "..").err


def test_an_edit_outside_the_exercise_s_files_is_named():
    solve()
    (FOLDER / "skills/bug-check/SKILL.md").write_text("Say INVALID.")
    assert "skills/bug-check/SKILL.md has changed" in run("learn", "check", "same-answer").out


def test_progress_of_version_1_opens_and_a_broken_file_is_explained():
    shutil.copy(SAMPLES / "course-progress-v1.json", "course-progress.json")
    run("learn", "hint", "same-answer")
    kept = json.loads(Path("course-progress.json").read_text())
    assert (kept["hints"]["0-1-sample"], list(kept["solved"])) == (2, ["0-1-sample"])
    Path("course-progress.json").write_text("{")
    assert "your work is not in it" in run("learn", "list").err


def test_the_live_track_decides_nothing(server):
    solve()
    result = run("learn", "check", "same-answer", "--model", "openai:m")
    assert (result.code, result.verdicts) == (0, ["FAIL"] * 4)


@posix_only
def test_watch_mode_checks_on_save_and_moves_on():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "learn"], cwd=FOLDER, **pipes) as watching:
        (watchdog := threading.Timer(120, watching.kill)).start()

        def until(text):
            assert any(text in line for line in watching.stdout)

        until("Save a file")
        print("h", file=watching.stdin, flush=True)
        until("Hint: ")
        solve()
        until(f"Solved {EXERCISE.name}")
        until("] 1 of")
        watching.communicate("q\n")
        watchdog.cancel()
    assert watching.returncode == 0


def outside_code(page):
    return re.sub(r"(?ms)^```.*?^```|`[^`\n]*\]\([^`\n]*`", "", page.read_text("utf-8"))


def test_no_link_in_a_workspace_is_dead(tmp_path):
    run("learn", "start", tmp_path / "course")
    links = [
        (page, target)
        for page in (tmp_path / "course").rglob("*.md")
        if page.name == "README.md" or "manual" in page.parts
        for target in re.findall(r"\]\((?!http|#)([^)#\s]+)", outside_code(page))
    ]
    assert [link for link in links if not (link[0].parent / link[1]).exists()] == []
    assert {"1-1-first-edit/README.md", "manual/docs/models.md"} <= {target for _, target in links}
