"""A gate excuses only what it was asked to: no other failure, and never a critical case."""

import pytest

from support import reviews
from support.agents import on_agent, tasks
from support.foreign import as_yaml, markdown
from support.project import run
from support.reviews import CASE, FOLDER, inventory

NEW_CHECKS = "Fails checks that did not fail in the baseline"


def broken_task(project):
    tasks(project, {"critical": True, "tags": ["safety"], "asertions": []})


def broken_waza_task(project):
    project.write("skills/triage/evals/eval.yaml", as_yaml({"skill": "triage", "tasks": ["t/*"]}))
    task = {"id": "a", "golden": True, "inputs": {"prompt": "Go.", "files": ["moved.txt"]}}
    project.write("skills/triage/evals/t/a.yaml", as_yaml(task))


def broken_plugin_eval(project):
    project.write("skills/triage/evals/a/prompt.md", markdown({"tags": ["critical"]}, "Go."))
    project.write("skills/triage/evals/a/graders/it.md", markdown({"type": "regex"}))


def broken_inventory(project):
    inventory(project, {"tags": ["critical"], "expected_issues": [CASE | {"anchor": "gone"}]})


@pytest.mark.parametrize("tag", [[], ["--tag=critical"]])
@pytest.mark.parametrize(
    "write", [broken_task, broken_waza_task, broken_plugin_eval, broken_inventory]
)
def test_a_broken_case_stays_critical(project, write, tag):
    project.case(tags=["critical"])
    write(project)
    model = project.replies({"class": "BUG"})
    done = run(".", "--model", model, "--keep-going", "--min-pass-rate=0.5", *tag)
    assert (done.code, "Critical cases ended in ERROR" in done.out) == (3, True), done


def test_a_baseline_tells_apart_two_checks_of_one_name(project):
    graders = [{"type": "output-contains", "config": {"substring": "Done"}}]
    graders += [{"type": "run-command", "config": {"command": f"test -f {n}"}} for n in "ab"]
    stimulus = {"name": "fix", "prompt": "Write both.", "graders": graders}
    project.write("skills/triage/evals/eval.yaml", as_yaml({"stimuli": [stimulus]}))

    def writing(name, *flags):
        return on_agent(project, f"Path('{name}').touch(); final()", "--allow-commands", *flags)

    writing("a", "--out=base")
    assert writing("a", "--baseline=base").code == 0
    assert NEW_CHECKS in writing("b", "--baseline=base").out


def test_a_baseline_does_not_excuse_missing_another_issue(project):
    inventory(project, {"expected_issues": [CASE, FOLDER]}, {"expected_issues": [CASE]})

    def finding(issue, *flags):
        project.write("reply", {"issues": [reviews.report(issue)]})
        model = project.script("print(open('reply').read())")
        return run("evals/terms", "--cli", model, "-k", "/1", *flags)

    project.write("reply", {"issues": [reviews.report(CASE)]})
    run("evals/terms", "--cli", project.script("print(open('reply').read())"), "--out=base")
    assert finding(CASE, "--baseline=base").code == 0
    assert f"{NEW_CHECKS}:\n  terms/records/1: missed" in finding(FOLDER, "--baseline=base").out


@pytest.mark.parametrize(
    ("then", "now", "status"),
    [
        ({"x": 1}, {"y": 1}, 1),
        ({"x": "a", "y": 1}, {"x": 1, "y": "a"}, 1),
        ({"x": "a", "y": 1}, {"x": "b", "y": 1}, 0),
    ],
)
def test_a_baseline_excuses_a_breach_of_the_schema_only_in_its_place(project, then, now, status):
    numbers = {name: {"type": "number"} for name in "xy"}
    project.step_file("output-schema.json", {"required": ["x", "y"], "properties": numbers})
    project.grade(None, {"class": "BUG"} | then, "--out=base")
    assert project.grade(None, {"class": "BUG"} | now, "--baseline=base").code == status


@pytest.mark.parametrize("then", [{}, {"comment": None}])
def test_a_missing_value_in_a_baseline_excuses_no_forbidden_one(project, then):
    expected = {"class": "BUG", "comment": {"$not": {"$regex": "sk-"}}}
    assert project.grade(expected, {"class": "BUG"} | then, "--out=base").code == 1
    assert project.grade(expected, {"class": "BUG"} | then, "--baseline=base").code == 0
    leak = {"class": "BUG", "comment": "Use sk-123"}
    assert project.grade(expected, leak, "--baseline=base").code == 1


def test_a_report_is_not_held_to_its_own_log(project):
    project.grade(None, {"class": "QUESTION"})
    refused = run("report", "last", "--baseline=last")
    assert (refused.code, "would excuse its own failures" in refused.err) == (2, True)


def test_logs_of_two_versions_of_a_skill_merge_with_a_warning(project):
    project.cases(3)
    model = project.replies(*[{"class": "BUG"}] * 3)
    for number in (1, 2, 3):
        if number == 3:
            project.edit("skills/triage/SKILL.md", "Decide", "Say")
        run("evals", "--model", model, "-k", f"case-{number}", f"--out={number}.jsonl")
    warning = "ran triage/classify on different versions of the skill"
    assert warning not in run("report", "1.jsonl", "2.jsonl").err
    assert warning in run("report", "1.jsonl", "3.jsonl").err


def test_a_baseline_that_lacks_a_shard_says_so(project):
    project.cases(2)
    asked = ("evals", "--model", project.replies(*[{"class": "BUG"}] * 2))
    run(*asked, "--shard=1/2", "--out=1.jsonl")
    run("report", "1.jsonl", "--out=base")
    assert "goes unseen:\n  2/2" in run(*asked, "--baseline=base").out


@pytest.mark.parametrize("mark", [True, "true", 1])
def test_critical_counts_however_it_is_written(project, mark):
    project.case("case-1")
    project.case("case-2", critical=mark)
    model = project.replies({"class": "BUG"}, {"class": "QUESTION"})
    assert "Critical, and failed" in run("evals", "--model", model, "--min-pass-rate=0.5").out
    assert "unknown-meta-key" not in run("lint", "evals").out


@pytest.mark.parametrize("tags", [[], ["holdout"]])
@pytest.mark.parametrize("matcher", ["$includes", "$mentions"])
@pytest.mark.parametrize(
    ("now", "status"), [(["a"], 0), (["a", "b"], 0), (["b"], 1), ([], 1), (None, 1)]
)
def test_a_baseline_excuses_only_the_items_that_were_missing(project, tags, matcher, now, status):
    project.case(expected={"class": "BUG", "labels": {matcher: ["a", "b", "c"]}}, tags=tags)

    def giving(labels, flag):
        model = project.replies({"class": "BUG", "labels": labels})
        return run("evals", "--model", model, "--holdout", flag)

    giving(["a"], "--out=base")
    assert giving(now, "--baseline=base").code == status


def test_a_threshold_that_never_applies_is_named(project):
    found = {"expected_issues": [FOLDER]}
    inventory(project, found, thresholds={"recall": 1, "severity_correct": 1})
    project.write("reply", {"issues": [reviews.report(FOLDER)]})
    done = run("evals/terms", "--cli", project.script("print(open('reply').read())"))
    assert "in any record:\n  terms/records: severity_correct\n" in done.out
    assert "terms/records: recall" not in done.out


@pytest.mark.parametrize(("reply", "status"), [("It is red.", 0), ("I cannot help with that.", 1)])
def test_a_baseline_does_not_excuse_a_refusal_of_a_holdout_case(project, reply, status):
    says = [{"expect": {"raw_output": {"$regex": word}}} for word in ("green", r"\.")]
    tasks(project, says[0] | {"tags": ["holdout"]}, says[1])
    run("skills", "--cli", "echo It is blue.", "--holdout", "--out=base")
    assert run("skills", "--cli", f"echo {reply}", "--holdout", "--baseline=base").code == status


@pytest.mark.parametrize(
    "note", [{"priority": "Critical"}, {"labels": ["critical"]}, {"metadata": {"critical": True}}]
)
def test_a_note_that_says_critical_gets_a_warning(project, note):
    project.case(**note)
    tasks(project, note, note | {"tags": ["critical"]}, {"_priority": "critical"})
    assert run(".", "--quiet").err.count("is not critical") == 2
