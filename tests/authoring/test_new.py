import json
import shutil

import pytest

from support.project import FIXTURES, run
from support.suites import findings, sound_suite


def test_from_an_empty_folder_to_a_graded_case(project):
    for name in ("skills", "evals"):
        shutil.rmtree(project.root / name)
    assert run("new", "skill", "no", "--description", "Use when: it's #1").code == 0
    assert run("new", "step", "no").code == 0
    assert run("new", "case", "step-1-decide", "Première / one").code == 0
    fixtures = "evals/no/step-1-decide/fixtures"
    case = f"{fixtures}/case-1-première-one"
    assert {each["rule"] for each in findings()} == {"placeholder", "unfinished-skill"}

    written = {
        f"{case}/report.md": "An input that quotes TODO(skill-eval).",
        f"{fixtures}/output-spec.md": "Give a decision.",
        f"{case}/expected.json": {"decision": "yes"},
    }
    for name, content in written.items():
        refused = run("grade", case, stdin='{"decision": "yes"}')
        assert (refused.code, f"{name}:" in refused.err) == (2, True)
        assert (run("evals").code, run("evals", "--cli", "true").code) == (0, 2)
        project.write(name, content)
    assert run("grade", case, stdin='{"decision": "yes"}').code == 0


def test_it_follows_the_project_s_layout_and_numbers_cases(project, monkeypatch):
    sound_suite(project)
    project.case("case-9-late")
    (project.root / "tools").mkdir()
    (project.root / "evals").rename(project.root / "tools/suites")
    project.commit()
    monkeypatch.chdir("tools")
    run("new", "skill", "other")
    assert "suites/other/step-1-decide/fixtures/" in run("new", "step", "other").out
    assert "suites/triage/reply/fixtures/" in run("new", "step", "triage", "reply").out
    run("new", "case", "triage/classify", "next", "--tag", "clear")
    case = "tools/suites/triage/classify/fixtures/case-10-next"
    assert json.loads(project.read(f"{case}/expected.json")) == {
        "class": "TODO(skill-eval): BUG | QUESTION"
    }
    assert (project.root / "skills/other/SKILL.md").exists()


def test_headings_are_offered(project):
    result = run("new", "step", "triage", "thanks")
    assert result.code == 2
    assert "--heading '## Classify'\n  --heading '## Reply'\n  --whole" in result.err
    run("new", "step", "triage", "thanks", "--heading", "reply")
    assert "## Reply" in project.read("evals/triage/thanks/fixtures/step-config.json")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("skill", "triage"), "exists already"),
        (("skill", "../Up"), 'such as "up"'),
        (("step", "triage", "classify"), "is a step already"),
        (("step", "triag"), 'Did you mean "triage"?'),
        (("case", "triage/clasify", "x"), 'Did you mean "triage/classify"?'),
        (("case", "classify", "../"), "cannot name a folder"),
    ],
)
def test_nothing_is_written_when_it_refuses(project, arguments, said):
    project.commit()
    result = run("new", *arguments)
    assert (result.code, said in result.err) == (2, True)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("template", [None, "{roster} A {{x}}: {report}\nAgain: {report}"])
def test_a_trial_becomes_a_regression_case(project, template):
    if template:
        project.step_file("user-prompt-template.md", template)
    project.case("case-1")
    project.case("case-2", report="It {crashes}.\n")
    project.write(f"{FIXTURES}/case-2/reporter-roster.json", {"1": "ann"})
    run("evals", "--model", project.replies({"class": "BUG"}, {"class": "SPAM"}), "--out", "log")
    assert run("new", "case", "classify", "spam", "--from-run", "log").code == 0

    case = f"{FIXTURES}/case-3-spam"
    assert run(case, "--prompt-only").out == run(f"{FIXTURES}/case-2", "--prompt-only").out
    assert project.read(f"{case}/replies/fail-from-run.txt") == '{"class": "SPAM"}'
    assert json.loads(project.read(f"{case}/expected.json")) == {
        "class": 'TODO(skill-eval): the run expected "BUG", and got "SPAM"'
    }
    assert (
        "Give --trial one of"
        in run("new", "case", "classify", "x", "--from-run", "log", "--trial", "case").err
    )
