import shutil

import pytest

from support.project import FIXTURES, run

SKILL = "skills/triage/SKILL.md"
CHANGED = ("evals", "--changed", "main")


@pytest.fixture
def branch(project):
    """Two steps of two cases each, committed on main, with a branch checked out."""
    project.step("reply", "## Reply")
    project.cases(2)
    project.cases(2, step="reply")
    project.write(".gitattributes", "evals export-ignore")
    project.commit()
    project.git("checkout", "-b", "feature")
    return project


def test_editing_a_section_selects_its_step_and_makes_just_its_recordings_stale(branch, server):
    run("evals", "--model", "openai:m", "--record", "recs")
    branch.edit(SKILL, "Thank", "Greet")
    selected = run(*CHANGED, "--quiet")
    assert selected.ids == ["triage/reply/case-1", "triage/reply/case-2"]
    assert "Selected triage/reply/case-1: the skill's text changed" in selected.err
    replayed = run("evals", "--model", "openai:m", "--replay", "recs")
    assert replayed.verdicts == ["PASS", "PASS", "ERROR", "ERROR"]
    assert replayed.out.count("stale") == 2


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("case-2/report.md", "Other.", "the input changed"),
        ("case-2/expected.json", {"class": "X"}, "the checks changed"),
        ("case-2/case-meta.json", {"skip": "later"}, "whether it is skipped changed"),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_it_says_why_a_case_was_selected(branch, name, content, why, committed):
    branch.step_file(name, content)
    if committed:
        branch.commit()
    result = run(*CHANGED, "--quiet")
    assert (result.ids, why in result.err) == (["triage/classify/case-2"], True)


def test_a_shared_assertion_selects_only_the_cases_that_use_it(branch):
    branch.step_file("assertions.json", {"it": {"type": "empty", "field": "a"}})
    branch.case("case-3", expected={"it": True})
    assert "case-3: it is new" in run(*CHANGED).err
    branch.commit()
    branch.edit(f"{FIXTURES}/assertions.json", "empty", "non_empty")
    assert run("evals", "--changed", "HEAD").ids == ["triage/classify/case-3"]


def test_formatting_other_sections_and_later_commits_on_main_are_no_change(branch):
    branch.git("checkout", "main")
    branch.edit(SKILL, "Decide", "Say")
    branch.commit()
    branch.git("checkout", "feature")
    branch.edit(SKILL, "# Triage", "# Sorting")
    branch.step_file("case-1/expected.json", '{"class":"BUG"}\r\n')
    result = run(*CHANGED, "--model", "anthropic:needs-no-key", "--out", "run.jsonl")
    assert (result.code, result.verdicts) == (0, [])
    assert "Nothing changed since main" in result.err
    assert run("report", "run.jsonl").code == 0


def test_against_a_baseline_an_unchanged_case_is_not_removed_but_a_deleted_one_is(branch, server):
    run("evals", "--model", "openai:m", "--out", "base.jsonl")
    gated = (*CHANGED, "--model", "openai:m", "--baseline", "base.jsonl")
    assert run(*gated).code == 0
    shutil.rmtree(f"{FIXTURES}/case-2")
    result = run(*gated)
    assert result.code == 1
    assert "accepts this):\n  triage/classify/case-2\nGate missed." in result.out


def test_recordings_that_the_branch_edited_are_flagged(branch, server):
    run("evals", "--model", "openai:m", "--record", "recs")
    branch.commit()
    replay = ("evals", "--model", "openai:m", "--replay", "recs", "--markdown", "report.md")
    assert "edits recordings" not in run(*replay, "--recordings-since", "HEAD").out
    forged = branch.recordings()[0]
    branch.edit(forged, "BUG", "bug")
    assert forged.name in run(*replay, "--recordings-since", "HEAD").out
    assert branch.read("report.md").count("recs/triage") == 1


def test_a_shallow_clone_gets_a_clear_message(branch, tmp_path, monkeypatch):
    branch.commit()
    branch.git("clone", "--depth=1", "--no-single-branch", branch.root.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    for ref in ("origin/main", "HEAD~1"):
        result = run("evals", "--changed", ref)
        assert (result.code, "shallow clone" in result.err) == (2, True)


@pytest.mark.parametrize("ref", ["nope", "", "--output=x"])
def test_an_unknown_revision_is_refused(branch, ref):
    assert "git knows no revision" in run("evals", f"--changed={ref}").err


def test_outside_git_there_is_nothing_to_compare_with(project):
    project.case()
    assert "is not in a git repository" in run(*CHANGED).err
