import pytest

from skill_evals import load_cases
from support.project import run
from support.rubrics import RUN, scored_suite

SECRETS = ("hush", "Reply 3")


@pytest.fixture(autouse=True)
def suite(project, server):
    scored_suite(project, server, "220")
    project.case("case-3", {"mention_hush": False}, "case-3, hush.", tags=["holdout"])


def test_it_is_neither_printed_nor_run_unless_asked_for(server):
    printed = run("evals")
    assert (len(printed.ids), "Left out 1 holdout case" in printed.err) == (2, True)
    assert (run(*RUN).code, len(server.calls), len(load_cases("evals"))) == (0, 4, 2)
    assert "--holdout takes them too" in run("evals", "--tag", "holdout").err
    assert "hush" in run("evals", "--holdout").out


def test_it_is_reported_beside_the_rest_by_its_verdict_alone(project):
    files = ("--html", "r.html", "--markdown", "r.md", "--junit", "r.xml")
    result = run(*RUN, "--holdout", "-v", "--out", "log", *files)
    assert result.code == 1
    assert "Holdout: 0 of 1 passed (95% interval 0% to 79%), score 0.000." in result.out
    assert "The other cases of those steps: 2 of 2 passed" in result.out
    later = (run("report", "log", "--json"), run("label", "log", stdin="s\ns\ns\n"))
    shown = result.out + "".join([*(each.out for each in later), *map(project.read, files[1::2])])
    assert [secret for secret in SECRETS if secret in shown] == []
    assert all(secret in run("report", "log", "-v", "--show-holdout").out for secret in SECRETS)


def test_a_baseline_notices_a_case_that_was_hidden_by_the_tag(project):
    run(*RUN, "--holdout", "--out", "base")
    assert run(*RUN, "--baseline", "base").code == 0
    project.case("case-2", {}, tags=["holdout"])
    assert run(*RUN, "--baseline", "base").code == 1


def test_calibrating_does_not_quote_it():
    run(*RUN, "--holdout", "--out", "log")
    run("label", "log", "--show-holdout", stdin="1\n" * 3)
    assert "Reply 3" not in run("calibrate", "log").out
    assert "Reply 3" in run("calibrate", "log", "--show-holdout").out


def test_what_a_holdout_query_loaded_is_hidden_and_not_called_unusable(project):
    queries = [{"query": "Sort this.", "should_trigger": True, "tags": ["holdout"]}]
    project.write("skills/triage/evals/triggers.json", queries)
    done = run("skills", "--holdout", "--cli", """echo '{"skill": "none"}'""")
    assert "triggers/1: hidden" in done.out
    assert "no usable answer" not in done.out
