import json
import shutil

import pytest

import skill_evals
from support import reviews
from support.project import FIXTURES, SAMPLES, run
from support.rubrics import RUN, SCALE, rubric, scored_suite

FREEZE = ("freeze", "evals", "--judge", "openai:j")


def point_at_another_file(project):
    project.write("skills/triage/easy.md", project.read("skills/triage/SKILL.md"))
    project.edit(f"{FIXTURES}/step-config.json", "SKILL.md", "easy.md")


@pytest.fixture(autouse=True)
def frozen(project, server):
    scored_suite(project, server, "222", threshold=0.8)
    project.case("case-1", {"mention_level": True, "mention_sorry": False}, tags=["a", "b"])
    assert run(*FREEZE).code == 0


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda p: p.case("case-2", {}, "Easier."), "case-2 changed: input"),
        (lambda p: p.case("case-1", {}), "case-1 changed: checks"),
        (lambda p: p.step(heading="## Reply"), "step_heading changed"),
        (lambda p: p.case("case-2", {}, skip="hard"), "case-2 changed: skipped"),
        (lambda p: p.case("case-2", {}, weight=0.01), "case-2 changed: weight"),
        (lambda p: p.case("case-2", {}, tags=["holdout"]), "case-2 changed: tags"),
        (lambda p: p.case("case-4", {}), "case-4 was added"),
        (lambda p: shutil.rmtree(f"{FIXTURES}/case-2"), "case-2 was removed"),
        (lambda p: rubric(p, threshold=0.5), "the threshold changed from 0.8 to 0.5"),
        (lambda p: rubric(p, {"scale": SCALE, "pass_at": 1}, threshold=0.8), "criteria changed"),
        (lambda p: p.step_file("output-spec.md", "Say: level 2."), "the output spec changed"),
        (point_at_another_file, "the file under test changed"),
        (lambda p: p.write("skill-eval.toml", "votes = 3"), "votes changed from 1 to 3"),
        (lambda p: p.write("skill-eval.toml", "constrain = true"), "the judge changed"),
    ],
)
def test_an_edit_trips_the_lock_until_it_is_frozen_again(project, server, edit, said):
    edit(project)
    for result in (run(*RUN, "-k", "case-3", "--keep-going"), run(*FREEZE, "--check")):
        assert (result.code, said in result.err, server.calls) == (2, True, [])
    assert said in run(*FREEZE).out
    assert run(*FREEZE, "--check").code == 0


def test_another_judge_trips_it_and_no_judge_passes_nothing(project):
    assert "the judge changed from openai:j to openai:k" in run(*RUN[:-1], "openai:k").err
    assert run(*RUN[:3], "--allow-manual").code == 3
    assert "pins the judge" in run("freeze", "evals").err
    with pytest.raises(skill_evals.SkillEvalError, match="the judge changed"):
        skill_evals.run(skill_evals.load_cases("evals"), "openai:m", judge="openai:k")


def test_dropping_the_judge_from_the_settings_fails_the_check(project):
    project.write("skill-eval.toml", 'judge = "openai:j"')
    run("freeze", "evals")
    project.write("skill-eval.toml", "")
    assert run("freeze", "evals", "--check").code == 2


def test_the_skill_and_the_way_that_files_are_saved_are_free(project):
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    project.write(
        f"{FIXTURES}/case-1/expected.json", '{"mention_sorry":false,"mention_level":true}'
    )
    project.write(f"{FIXTURES}/case-1/case-meta.json", {"tags": ["b", "a"]})
    project.edit(f"{FIXTURES}/rubric.yaml", "criteria:", "# A comment.\ncriteria:")
    for path in (project.root / "evals").rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert (run(*FREEZE, "--check").code, run(*RUN).code) == (0, 0)


def test_a_removed_step_or_lock_is_noticed(project):
    project.step("reply", "## Reply")
    project.case(step="reply")
    assert "is not frozen" in run(*FREEZE, "--check").err
    run(*FREEZE)
    shutil.rmtree("evals/triage/reply")
    assert "the step reply, or its lock, was removed" in run(*RUN).err


def test_a_run_that_selects_nothing_still_checks_it(project):
    project.commit()
    shutil.rmtree(f"{FIXTURES}/case-2")
    assert run(*RUN, "--changed", "main").code == 2


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda p: p.cases(3, expected={}, skip="later"), "nothing to freeze"),
        (lambda p: p.case("case-2", {}, "TODO(skill-eval): x"), "placeholder"),
        (lambda p: rubric(p, {}, {"id": "b", "status": "proposed"}), "b is only proposed"),
        (lambda p: p.step_file("lock.json", {"mine": 1}), "is not a lock"),
        (lambda p: p.step_file("lock.json", {"version": 2}), "Upgrade skill-evals"),
    ],
)
def test_what_it_refuses_to_freeze(project, edit, said):
    edit(project)
    before = project.read(f"{FIXTURES}/lock.json")
    result = run(*FREEZE)
    assert (result.code, said in result.err) == (2, True)
    assert project.read(f"{FIXTURES}/lock.json") == before


def test_a_suite_frozen_at_version_1_is_still_unchanged(project):
    shutil.copytree(SAMPLES / "frozen-v1", "old")
    assert json.loads(project.read("old/step/fixtures/lock.json"))["version"] == 1
    assert run("freeze", "old", "--check", "--judge", "openai:j").code == 0


def test_the_check_names_a_file_that_is_not_read(project):
    project.write("evals/evlas.json", [{"prompt": "Go.", "assertions": ["Goes."]}])
    assert "evlas.json: looks like a suite" in run(*FREEZE, "--check").err


def test_a_heading_that_is_added_trips_the_lock(project):
    project.step_file("step-config.json", {"skill_md": "skills/triage/SKILL.md"})
    run(*FREEZE)
    project.step()
    assert "step_heading changed from none to ## Classify" in run(*FREEZE, "--check").err


def test_an_inventory_is_locked_to_its_skill(project):
    reviews.inventory(project, {"expected_issues": [reviews.CASE]})
    run(*FREEZE)
    project.write("skills/other/SKILL.md", reviews.SKILL.replace("terms", "other"))
    project.edit("evals/terms/records/step-config.json", "terms", "other")
    assert "the file under test changed" in run(*FREEZE, "--check").err
