import pytest

from support.project import SKILL, Project, run
from support.server import BUG

MODEL = (".", "--model", "openai:m")


@pytest.fixture
def skill(tmp_path, monkeypatch):
    """A skill named triage in a folder named checkout, with a step and a task. It has no git."""
    project = Project(tmp_path / "other")
    project.root = tmp_path / "checkout"
    project.write("SKILL.md", SKILL)
    project.write("evals/evals.json", [{"prompt": "Sort it.", "expect": {"raw_output": BUG}}])
    project.write("evals/sort/fixtures/step-config.json", {"skill_md": "SKILL.md"})
    project.write("evals/sort/fixtures/case-1/report.md", "It crashes.")
    project.write("evals/sort/fixtures/case-1/expected.json", BUG)
    monkeypatch.chdir(project.root)
    return project


def test_a_repository_that_is_one_skill_is_the_same_in_a_worktree(skill, server, monkeypatch):
    skill.commit()
    assert run("freeze", "evals/sort").code == 0
    run(*MODEL, "--record", "recs", "--out", "../base.jsonl")
    skill.commit()
    skill.git("worktree", "add", "../fix")
    monkeypatch.chdir("../fix")
    result = run(*MODEL, "--replay", "recs", "--baseline", "../base.jsonl")
    assert (result.code, result.ids) == (0, ["triage/evals/1", "triage/sort/case-1"])
    assert "Nothing changed" in run(".", "--changed", "main").err
    assert "name-mismatch" not in run("lint", ".").out


def test_what_was_stored_under_the_folders_name_still_serves(skill, server):
    assert run("freeze", "evals/sort").code == 0
    stored = run(*MODEL, "--record", "recs", "--out", "../run.jsonl")
    assert stored.ids == ["checkout/evals/1", "checkout/sort/case-1"]
    skill.commit()
    assert run(*MODEL, "--replay", "recs", "--prune").verdicts == ["PASS", "PASS"]
    assert run(".", "--model", "run:../run.jsonl").verdicts == ["PASS", "PASS"]
    assert len(skill.recordings()) == 2


@pytest.mark.parametrize("line", ["name: ../up", "name: [", "name: 5", "title: x"])
def test_a_name_that_cannot_be_a_folders_is_not_used(skill, line):
    skill.edit("SKILL.md", "name: triage", line)
    skill.commit()
    assert run("evals/sort", "--quiet").ids == ["checkout/sort/case-1"]
