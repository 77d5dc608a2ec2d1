import signal
import subprocess
from contextlib import contextmanager

from support.processes import posix_only
from support.project import COMMAND, run

pytestmark = posix_only
MODEL = """print('{"class": "BUG"}')"""


@contextmanager
def watching(project, *flags):
    argv = [*COMMAND, "evals", "--watch", "--cli", project.script(MODEL), *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(argv, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def until(process, start):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if line.startswith(start):
            return "".join(lines)
    raise AssertionError("".join(lines))


def test_a_save_runs_what_it_affects_and_a_broken_one_stops_nothing(project):
    project.cases(2)
    project.step("reply", "## Reply")
    project.case("case-9", step="reply")
    with watching(project) as process:
        assert "3 cases, within 200 calls" in until(process, "Watching")
        project.edit("skills/triage/SKILL.md", "Thank", "Greet")
        seen = until(process, "Watching.")
        assert ("PASS    triage/reply/case-9" in seen, "classify" in seen) == (True, False)
        assert "A partial run, by --watch, which left out 2 other cases." in seen
        project.step_file("case-2/expected.json", "{")
        assert "expected.json" in until(process, "error")
        project.step_file("case-2/expected.json", {"class": "QUESTION"})
        assert "Ran 1 cases: 0 passed, 1 failed" in until(process, "To see why")
        until(process, "Watching.")
        project.write("model.py", f"{MODEL}  # Edited.")
        assert "Ran 3 cases" in until(process, "Watching.")
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    assert run("history").out.count("--watch") == 3


def test_one_budget_is_for_all_saves(project):
    project.cases(2)
    with watching(project, "--max-calls=3", "-j1") as process:
        until(process, "Watching")
        project.edit("skills/triage/SKILL.md", "Decide", "Guess")
        until(process, "Watching.")
        project.edit("skills/triage/SKILL.md", "Guess", "Say")
        assert "1 passed, 0 failed, 0 manual, 1 errored" in until(process, "The budget is spent")
        assert process.wait() == 3


def test_it_needs_a_model_and_takes_no_rate(project):
    project.case()
    assert run("evals", "--watch").code == 2
    assert run("evals", "--watch", "--cli=true", "--min-pass-rate=0.5").code == 2
