import json
import shutil

import pytest

from support.project import run
from support.suites import findings, graded, write_skill

TASK = {"prompt": "Sort this letter.", "assertions": ["It names a zone."]}
EVALS = "skills/sorter/evals/evals.json"


@pytest.fixture(autouse=True)
def only_the_sorter(project):
    project.git("init")
    for folder in ("skills", "evals"):
        shutil.rmtree(project.root / folder, ignore_errors=True)
    write_skill(project, "skills/sorter")
    project.write(EVALS, [TASK])


def test_notes_are_counted_and_shown_on_request(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    write_skill(project, "skills/stamper", "Claude stamps it.")
    plain, asked = run("lint", ".", "--strict"), run("lint", ".", "--notes")
    assert plain.out == (
        "2 notes are hidden. --notes shows them.\n"
        "Linted 2 skills, 0 steps and 1 case: 0 errors, 0 warnings, 2 notes\n"
    )
    assert "note[vendor-name]" in asked.out
    assert (asked.out.count("::notice "), asked.out.count("hidden")) == (2, 0)
    assert (plain.code, asked.code, run("lint", ".", "--strict", "--notes").code) == (0, 0, 1)


def test_json_has_the_notes_and_every_place(project):
    for name in "abc":
        write_skill(project, f"skills/{name}")
    assert [(each["severity"], each["rule"], each["path"]) for each in findings()] == [
        ("note", "no-suite", f"skills/{name}/SKILL.md") for name in "abc"
    ]


def test_a_finding_that_repeats_is_said_once_with_its_count(project):
    for number in range(7):
        write_skill(project, f"skills/s{number}", "[a](gone.md)")
    write_skill(project, "skills/t", "[a](other.md)")
    out = run("lint", ".").out
    assert [line for line in out.split("\n") if "warning[" in line] == [
        "skills/s0/SKILL.md:5: warning[broken-link] Nothing is at gone.md. (7 times: also at "
        "skills/s1/SKILL.md:5, skills/s2/SKILL.md:5 and 4 more)",
        "skills/t/SKILL.md:5: warning[broken-link] Nothing is at other.md.",
    ]
    assert "0 errors, 8 warnings" in out


@pytest.mark.parametrize("entry", ['{{"prompt": "Sort {}."}}', '{{"id": {}}}'])
def test_one_fault_in_many_cases_is_one_line(project, entry):
    project.write(EVALS, "[\n" + ",\n".join(map(entry.format, range(3))) + "\n]")
    [line] = [line for line in run("lint", ".").out.split("\n") if line.startswith(EVALS)]
    assert line.endswith("(3 times: also at line 3 and line 4)")


@pytest.mark.parametrize("folder", ["evals/files/draft", "tests/fixtures/draft"])
def test_a_broken_skill_that_is_a_case_s_input_is_left_alone(project, folder):
    project.write(f"skills/sorter/{folder}/SKILL.md", "It lacks frontmatter.")
    project.write(EVALS, [TASK | {"files": [folder]}])
    assert graded() == []
    assert ("error", "frontmatter-syntax") in graded(f"skills/sorter/{folder}")


@pytest.mark.parametrize("folder", ["skills/_template", "skills/sorter-workspace/snapshot"])
@pytest.mark.parametrize("cases", [None, [TASK], "{"])
def test_templates_and_workspaces_are_not_linted_as_skills(project, folder, cases):
    project.write(f"{folder}/SKILL.md", "---\nname: YOUR SKILL\ndescription: 'TODO: say'\n---\n")
    if cases:
        project.write(f"{folder}/evals/evals.json", cases)
    assert graded() == [("note", "stray-case")] * (cases == "{")
    assert "Linted 1 skill," in run("lint", ".").out


def test_a_path_with_only_a_template_says_so(project):
    project.write("starter/template/SKILL.md", "x")
    result = run("lint", "starter")
    assert result.code == 2
    assert "starter/template/SKILL.md is in a template. To lint it, give its path." in result.err


@pytest.mark.parametrize("left_out", [(), ("evals",)])
def test_copies_of_a_skill_do_not_double_the_findings(project, left_out):
    write_skill(project, "skills/sorter", "Claude reads [it](gone.md).")
    project.write(EVALS, [{"prompt": "Sort it.", "owner": "Ann"}])
    alone, sections = findings(), run("lint", ".", "--coverage").out
    assert len(alone) == 4
    for copy in (".claude/skills/sorter", "plugins/post/skills/sorter"):
        ignore = shutil.ignore_patterns(*left_out)
        shutil.copytree(project.root / "skills/sorter", project.root / copy, ignore=ignore)
    assert findings() == alone
    assert run("lint", ".", "--coverage").out == sections
    assert ("note", "no-suite") not in graded(".claude/skills")


def test_a_link_that_breaks_only_in_a_copy_is_reported(project):
    for folder in ("skills/sorter", ".claude/skills/sorter"):
        write_skill(project, folder, "[a](zones.md)")
    project.write("skills/sorter/zones.md", "x")
    assert [each["path"] for each in findings()] == [".claude/skills/sorter/SKILL.md"]


def test_two_plugins_may_each_have_a_skill_of_one_name(project):
    for plugin in ("air", "sea", "rail"):
        write_skill(project, f"plugins/{plugin}/skills/setup", f"Set up {plugin} mail.")
    for plugin in ("air", "sea"):
        project.write(f"plugins/{plugin}/skills/setup/evals/evals.json", [TASK])
    assert [(each["rule"], each["path"]) for each in findings()] == [
        ("no-suite", "plugins/rail/skills/setup/SKILL.md")
    ]
    sections = json.loads(run("lint", "plugins", "--coverage", "--json").out)
    assert [each["cases"] for each in sections] == [1, 0, 1]


def test_a_suite_whose_skill_is_missing_is_one_error(project):
    cases = [{"prompt": "Weigh it.", "expected_skill": "scales"}, {"prompt": "Weigh it."}] * 2
    project.write("tests/weigher/evals.json", {"skill_name": "weigher", "evals": cases})
    [found] = findings()
    assert (found["rule"], run("lint", ".").code) == ("broken-suite", 1)
    assert '"weigher", which is not in this project' in found["message"]


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([], [("note", "no-suite"), ("warning", "empty-suite")]),
        ([TASK | {"owner": "Ann"}], [("note", "stray-case")]),
        ([TASK | {"expected_postage": 3}], [("warning", "stray-case")]),
        ([TASK, TASK], [("warning", "duplicate-task")]),
        ([TASK, TASK | {"assertions": ["It is brief."]}], [("note", "duplicate-task")]),
    ],
)
def test_only_what_weakens_a_suite_is_a_warning(project, cases, expected):
    project.write(EVALS, cases)
    assert graded() == expected


def test_the_other_side_of_a_trigger_set_may_be_in_a_task_or_another_file(project):
    negative = {"prompt": "Bake a cake.", "should_trigger": False}
    project.write(EVALS, [TASK, negative])
    assert graded() == [("warning", "one-sided-triggers")]
    project.write(EVALS, [TASK | {"expected_skill": "sorter"}, negative])
    assert graded() == []
    project.write(EVALS, [negative])
    project.write("skills/sorter/evals/triggers.json", [{"query": "Sort.", "should_trigger": True}])
    assert graded() == graded(EVALS) == []


def test_a_query_cannot_trigger_a_skill_that_only_a_user_may_call(project):
    project.edit("skills/sorter/SKILL.md", "arrives.", "arrives.\ndisable-model-invocation: true")
    for query, flagged in (("Sort my mail.", True), ("/sorter my mail", False)):
        queries = ((query, True), ("Bake a cake.", False))
        project.write(EVALS, [{"query": q, "should_trigger": wanted} for q, wanted in queries])
        assert (("warning", "untriggerable") in graded()) == flagged
