import json
import re

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from support.hostile import HOSTILE
from support.project import FIXTURES, run
from support.server import BUG, QUESTION, failure

FILES = ("--junit", "junit.xml", "--markdown", "report.md")


@pytest.fixture
def hostile(project, server):
    """A run in which the model's name, a key, a reply, an error and a skip are all hostile."""
    project.case("case-1", expected={"::error::a|b": "x"})
    project.case("case-2")
    project.case("case-3", skip=HOSTILE)
    server.queue = [json.dumps({"::error::a|b": HOSTILE}), failure(400, HOSTILE)]
    return ("evals", "--model", "openai:<b>a|b\\|`@everyone", "--jobs", 1, "-v", *FILES)


def test_junit_is_read_back_with_every_verdict(project, server):
    project.cases(3)
    project.case("case-4", expected={"reason": "a"})
    project.case("case-5", skip="later")
    server.queue = [BUG, QUESTION, failure(400, "no"), '{"reason": "b"}']
    run("evals", "--model", "openai:m", "--jobs", 1, *FILES)
    [suite] = report = JUnitXml.fromfile("junit.xml")
    assert (report.tests, report.failures, report.errors, report.skipped) == (5, 1, 1, 2)
    kinds = [[type(each) for each in case.result] for case in suite]
    assert kinds == [[], [Failure], [Error], [Skipped], [Skipped]]
    failed = list(suite)[1]
    assert (failed.classname, failed.name) == ("triage/classify", "case-2")
    assert failed.result[0].text == 'class: expected "BUG", got "QUESTION"'


def test_junit_is_not_all_green_when_a_shard_is_missing(project, server):
    project.cases(2)
    run("evals", "--model", "openai:m", "--shard", "1/2", "--out", "run.jsonl")
    run("report", "run.jsonl", *FILES)
    assert JUnitXml.fromfile("junit.xml").failures == 1


def test_hostile_text_stays_text_in_junit(hostile):
    run(*hostile)
    [suite] = JUnitXml.fromfile("junit.xml")
    assert all("</script><b>bold</b>" in case.result[0].text for case in suite)
    assert r"\x1b[2J \x00" in list(suite)[1].result[0].text


def test_hostile_text_stays_code_in_markdown(project, hostile):
    run(*hostile)
    html = MarkdownIt().enable("table").render(project.read("report.md"))
    assert html.count("&lt;b&gt;bold") == 3
    assert html.count("<td><code>") == 1
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
    assert not re.search("@everyone|<b>|<img|<h1|forged", outside_code)
    assert not set(html) & set("\x1b\x00")


def test_under_github_only_our_own_lines_are_commands(project, hostile, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.write("summary.md", "Earlier.\n")))
    result = run(*hostile)
    lines = (result.out + result.err).splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
    assert [line.split("::")[1] for line in commands] == [
        f"error file=my project/{FIXTURES}/{case}/expected.json,line=1,"
        f"title={verdict} triage/classify/{case}"
        for case, verdict in (("case-1", "FAIL"), ("case-2", "ERROR"))
    ]
    assert project.read("summary.md") == "Earlier.\n" + project.read("report.md")


def test_under_github_json_keeps_its_value(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    result = project.grade({"class": "BUG"}, {"class": "##[error]x"}, "--json")
    assert "##[" not in result.out
    assert "##[error]x" in json.loads(result.out)["cases"][0]["reasons"][0]


def test_markdown_puts_failures_first_and_fits_in_a_comment(project):
    project.cases(300, expected={"class": "完" * 300})
    project.case("case-1")
    run("evals", "--model", project.replies(*[BUG] * 300), *FILES)
    report = project.read("report.md")
    assert len(report.encode()) < 65_536
    assert re.findall("^### .*", report, re.MULTILINE) == ["### Failed (299)"]
    assert report.endswith("did not fit. The run log has all of them._\n")


def test_a_report_from_the_log_is_the_report_of_the_run(project, hostile):
    live = run(*hostile, "--out", "run.jsonl")
    written = [project.read(name) for name in FILES[1::2]]
    assert run("report", "run.jsonl", "-v", *FILES).out == live.out
    assert [project.read(name) for name in FILES[1::2]] == written


@pytest.mark.parametrize(
    "flags", ["--markdown skills/triage/SKILL.md", "--junit a --out a", "--junit a --markdown a"]
)
def test_a_report_never_replaces_another_file(project, server, flags):
    project.case()
    assert (run("evals", "--model", "openai:m", *flags.split()).code, server.calls) == (2, [])


def test_what_an_earlier_run_left_is_not_taken_for_the_last_tries(project, server):
    project.case()
    assert run("evals", "--model=openai:m", "--out=run.jsonl", *FILES).code == 0
    project.step_file("case-1/expected.json", "{")
    stopped = run("evals", "--model=openai:m", *FILES)
    assert (stopped.code, "junit.xml: is left from before" in stopped.err) == (2, True)
    [header] = project.events(kind="header")
    assert f"This run started at {header['started']}" in run("report", "last").err
