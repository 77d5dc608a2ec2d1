import json
import shlex

import pytest

from support import every_format
from support.plugin_suite import SKILL
from support.project import run


@pytest.fixture
def suites(project):
    project.cases(2)
    every_format.write_repository(project)
    project.write("skills/untested/SKILL.md", SKILL.format("untested"))
    project.write(".claude/skills/untested/SKILL.md", SKILL.format("untested"))
    project.commit()
    return project


def test_each_suite_with_its_format_its_counts_and_its_needs(suites):
    skills = json.loads(run("list", "--json").out)["skills"]
    found = {
        (skill["name"], suite["path"]): (suite["format"], suite["cases"], suite["needs"])
        for skill in skills
        for suite in skill["suites"]
    }
    assert found == {
        ("notes", "kit/evals"): ("plugin evals", 1, ["agent", "judge"]),
        ("tags", "evaluations/tags.json"): ("output and trigger evals", 3, ["judge"]),
        ("tags", "testing/borders/sorting.json"): ("routing cases", 1, []),
        ("triage", "evals/triage/classify/fixtures"): ("steps", 2, []),
        ("triage", "skills/triage/evals/evals.json"): ("evals.json", 1, ["agent", "judge"]),
        ("triage", "tests/net/triage/eval.yaml"): ("dotnet", 1, ["agent", "judge"]),
        ("triage", "tests/vally/triage/eval.vally.yaml"): ("Vally", 1, ["agent"]),
        ("triage", "waza/eval.yaml"): ("waza", 1, ["agent"]),
        ("triage", "waza/trigger_tests.yaml"): ("waza triggers", 2, []),
    }


def test_the_text_names_the_untested_and_ends_with_a_command_that_works(suites):
    done = run("list")
    assert "no tests:\n  untested  (skills/untested; copied in .claude/skills/untested)" in done.out
    assert "4 skills, 3 with tests. 13 cases in 9 suites." in done.out
    label, program, *arguments = shlex.split(done.out.splitlines()[-1])
    assert (label, program, run(*arguments).ids) == (
        "Next:",
        "skill-eval",
        ["kit/plugin-evals/one"],
    )


def test_what_is_not_read_is_said_with_the_reason(suites):
    suites.write("waza/trigger_tests.yaml", "should_trigger_prompts: [\n")
    suites.write("skills/tags/promptfooconfig.yaml", "prompts: [a]\n")
    suites.edit("tests/vally/triage/eval.vally.yaml", "output-contains", "panel")
    done = run("list")
    not_read = done.out.partition("Not read:")[2].partition("\n\n")[0]
    assert "waza/trigger_tests.yaml:2" in not_read
    assert "a promptfoo configuration" in not_read
    assert "1 check cannot be applied: panel" in done.out
    assert (done.code, done.out.endswith("--keep-going\n")) == (0, True)


def test_it_executes_nothing(project):
    mark = project.root / "mark"
    touch = f"touch {mark.as_posix()}"
    case = {"prompt": "Go.", "setup": [touch], "expect": {"checker": [touch]}}
    project.write("skills/triage/evals/evals.json", [case, {"commands": [touch]}])
    assert "needs an agent and --allow-commands" in run("list", "skills").out
    assert not mark.exists()


def test_with_no_suite_the_next_command_starts_one(project):
    project.write("new/skills/send/SKILL.md", SKILL.format("send"))
    arguments = shlex.split(json.loads(run("list", "new", "--json").out)["next"])[1:]
    assert run(*arguments).code == 0


def test_a_folder_called_list_still_runs(project):
    project.write("list/SKILL.md", SKILL.format("list"))
    project.write("list/evals/evals.json", [{"prompt": "Go.", "assertions": ["It is right."]}])
    assert run("list").ids == run("./list").ids == ["list/evals/1"]
