import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support import reviews
from support.agents import tasks
from support.project import FIXTURES, SKILL, run
from support.server import BUG, QUESTION, failure

MODEL = "--skill-eval-model=openai:m"


def pytest_run(*arguments, **options):
    argv = [sys.executable, "-m", "pytest", "-rA", "-q", *arguments]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", check=False, **options)
    done.outcomes = dict(
        map(reversed, re.findall(r"^(PASSED|FAILED) \S+/(case-\d+)", done.stdout, re.M))
    )
    return done


@pytest.fixture
def mixed(project, server):
    project.cases(5)
    project.case("case-4", expected={"class": "BUG", "reason": {"$judge": "Good."}})
    project.case("case-6", skip="later")
    answers = {2: QUESTION, 3: failure(400, "no"), 4: '{"class": "BUG", "reason": "r"}'}
    server.answer = lambda call: answers.get(call.number, BUG)


def test_two_workers_give_the_verdicts_of_one_plain_run(mixed, server):
    done = pytest_run("evals", MODEL, "-n", "2", "--junitxml=junit.xml")
    assert len(server.calls) == 5
    found = {
        re.search(r"case-\d", case.get("name"))[0]: verdict.get("value")
        for case in ElementTree.parse("junit.xml").iter("testcase")
        for verdict in case.iterfind("*/property[@name='verdict']")
    }
    plain = run("evals", "--model", "openai:m").verdicts
    assert [found[name] for name in sorted(found)] == plain
    assert "3 failed, 2 passed, 1 skipped" in done.stdout
    assert 'FAIL: class: expected "BUG", got "QUESTION"' in done.stdout


def test_keywords_paths_and_last_failed_choose_cases(mixed):
    assert pytest_run(MODEL, "-k", "classify and case-2").outcomes == {"case-2": "FAILED"}
    assert pytest_run(MODEL, f"{FIXTURES}/case-5").outcomes == {"case-5": "PASSED"}
    assert pytest_run(MODEL, "--lf").outcomes == {"case-2": "FAILED"}


def test_it_shares_recordings_with_the_command(project, server):
    project.case()
    run("evals", "--model", "openai:m", "--record", "recs")
    done = pytest_run(MODEL, "--skill-eval-replay=recs")
    assert (done.returncode, len(server.calls)) == (0, 1)
    assert "1 case replayed" in done.stdout


def test_a_broken_case_fails_and_no_suite_is_wrong_usage(project, server):
    (project.case() / "expected.json").unlink()
    assert pytest_run(MODEL).outcomes == {"case-1": "FAILED"}
    project.write("skills/test_other.py", "def test_other(): assert 1 + 1 == 2")
    assert pytest_run(MODEL, "skills").returncode == pytest.ExitCode.USAGE_ERROR


def test_unasked_it_collects_nothing_and_imports_next_to_nothing(project):
    project.case()
    project.write(
        "test_other.py",
        "import sys\n"
        "def test_other(): print(sorted(m for m in sys.modules if 'skill_evals.' in m))",
    )
    done = pytest_run()
    assert "1 passed" in done.stdout
    assert "['skill_evals.core', 'skill_evals.core.version', 'skill_evals.plugin']" in done.stdout


def test_a_step_named_like_a_build_folder_is_collected(project, server):
    project.case()
    project.step("build")
    project.case("case-2", {"class": "QUESTION"}, step="build")
    assert pytest_run("evals", MODEL).outcomes == {"case-1": "PASSED", "case-2": "FAILED"}


@pytest.mark.parametrize("workers", ["0", "2"])
def test_only_skipped_cases_are_no_pass(project, server, workers):
    project.case(skip="later")
    done = pytest_run("evals", MODEL, "-n", workers)
    assert done.returncode == 5
    assert "every selected case is skipped" in done.stdout


def test_files_of_cases_are_collected_wherever_the_command_finds_them(project, server):
    project.write(".agents/skills/notes/SKILL.md", SKILL)
    fails = {"id": "case-2", "expect": {"raw_output": "other"}}
    name = ".agents/skills/notes/evals/evals.json"
    tasks(project, {"id": "case-1", "expect": {"raw_output": BUG}}, fails, name=name)
    project.case("case-3")
    assert "1 failed, 2 passed" in pytest_run(MODEL).stdout
    assert "1 passed" in pytest_run(MODEL, f"{name}::case-1").stdout
    assert "1 failed" in pytest_run(MODEL, "--lf").stdout


def test_a_case_outside_fixtures_and_an_unreadable_file_fail(project, server):
    project.case()
    project.write("skills/triage/evals/evals.json", "[{")
    project.write("evals/case-9/report.md", "Lost.")
    project.write("evals/case-9/expected.json", {"class": "BUG"})
    assert "2 failed, 1 passed" in pytest_run(MODEL).stdout


def test_messages_name_its_own_options_and_hide_a_holdouts_answer(project, server):
    project.case(expected={"class": "SECRET"}, tags=["holdout"])
    tasks(project, {"commands": ["true"]})
    shown = pytest_run(MODEL, "--skill-eval-holdout").stdout
    assert "runs only with --skill-eval-allow-commands" in shown
    assert ("2 failed" in shown, "SECRET" in shown) == (True, False)


@pytest.mark.parametrize(
    ("version", "lacks", "status"),
    [
        ("6.2.5", "Parser Config Directory TerminalReporter", 4),
        ("7.4.4", "Directory TerminalReporter", 4),
        ("8.0.2", "TerminalReporter", 0),
    ],
)
def test_an_old_pytest_is_unharmed_and_told_if_too_old(project, server, version, lacks, status):
    """It stands in for an old pytest by taking away the names that that release did not export."""
    project.case()
    project.write("test_own.py", "def test_own(): pass")
    source = f"""
import sys, pytest
pytest.__version__ = {version!r}
for name in {lacks.split()!r}: delattr(pytest, name)
sys.exit(pytest.main(["-p", "skill_evals.plugin", "--disable-plugin-autoload", *sys.argv[1:]]))
"""
    unused, used = (
        subprocess.run([sys.executable, "-c", source, *given], capture_output=True, text=True)
        for given in (["test_own.py"], ["evals", MODEL])
    )
    assert (unused.returncode, used.returncode) == (0, status), used.stderr
    assert (f"needs pytest 8 or later, and this is {version}" in used.stderr) == bool(status)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_summary_has_the_notes_of_the_command(project, workers):
    project.case()
    project.case("case-2", tags=["holdout"])
    project.step_file("output_schema.json", "{}")
    hello = {"assertions": ["response_contains:BUG"], "should_trigger": True}
    tasks(project, hello)
    project.write("reply.txt", BUG)
    models = ("--skill-eval-model=cmd:false", "--skill-eval-model=cmd:cat reply.txt")
    done = pytest_run(".", *models, "-n", workers)
    assert done.returncode == 0
    for said in (
        "output_schema.json: It is not read",
        "Left out 1 holdout case",
        "cmd:false is not run",
        "Whether the skill loads was not checked, as that needs an agent: triage/evals/1",
    ):
        assert said in done.stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_keywords_do_not_hide_a_broken_file(project, server, workers):
    project.case(tags=["smoke"])
    project.write("skills/triage/evals/evals.json", "[{,]")
    done = pytest_run(".", MODEL, "-k", "smoke", "-n", workers)
    assert (done.returncode, "evals.json:1" in done.stdout) == (1, True)


def test_the_summary_says_what_a_pass_does_not_show(project, server):
    project.write("skills/triage/evals/evals.json", [])
    project.write("skills/triage/evals/triggers.json", [{"query": "Hi.", "should_trigger": False}])
    none = '{"skill": "none"}'
    server.answer = lambda call: none if server.calls[1:] else failure(400, "no")
    done = pytest_run("skills", MODEL)
    notes = ("has no cases yet", "Some repeats of passing cases errored", "Nothing fired at all")
    assert (done.returncode, [each for each in notes if each not in done.stdout]) == (0, [])


def test_a_threshold_with_nothing_to_measure_is_named(project, server):
    thresholds = {"recall": 1, "edit_phrases": 0.9}
    expected = reviews.CASE | {"edit": {"must_include": ["Department"]}}
    reviews.inventory(project, {"expected_issues": [expected]}, thresholds=thresholds)
    server.answer = json.dumps({"issues": [reviews.report(reviews.CASE)]})
    assert "nothing to measure in any record" in pytest_run("evals/terms", MODEL).stdout


def test_words_beside_an_empty_list_are_named_as_by_the_command(project, server):
    reviews.inventory(project, {"expected_issues": []})
    server.answer = '{"issues": [], "summary": "I read the first page."}'
    for said in (
        run("evals/terms", "--model=openai:m").out,
        pytest_run("evals/terms", MODEL).stdout,
    ):
        assert "I read the first page." in said
