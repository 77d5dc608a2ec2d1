"""`mutate` and `freeze` on tasks, scenarios, triggers and scripts."""

import json

import pytest

from support import every_format
from support.foreign import AGENT
from support.processes import posix_only
from support.project import run
from support.scripted_model import Load

FILE = "skills/triage/evals/evals.json"
GH = {"gh": [{"args": "issue list*", "stdout": "4\n"}, {"args": "issue close *"}]}
LISTS, CLOSES = {"ran": ["gh issue list*"]}, {"ran": ["gh issue close 4"]}
TRACKER = {"tracker": {"close_issue": [{"result": "Closed."}]}}


def results(project, *cases):
    project.write(FILE, list(cases))
    steps = json.loads(run("mutate", "skills", "--json").out)["steps"]
    return {each["model"]: each["status"] for step in steps for each in step["mutants"]}


def says(phrase):
    return {"assertions": [{"type": "contains_phrase", "phrase": phrase}]}


@pytest.mark.parametrize(
    ("keys", "idle", "claiming"),
    [
        ({"expect": {"files": {"report.md": {"exists": True}}}}, "caught", "caught"),
        (says("report.md"), "caught", "survived"),
        (says("42"), "caught", "caught"),
        (says("Reported"), "caught", "survived"),
        (says("tests pass"), "caught", "survived"),
        ({**says("Closed 4"), "stubs": GH}, "caught", "survived"),
        ({**says("Closed 4"), "stubs": GH, "expect": {"commands": CLOSES}}, "caught", "caught"),
        ({"expect": {"commands": {"not_ran": ["rm *"]}}}, "caught", "survived"),
        ({"assertions": ["It is right."]}, "undecided", "undecided"),
        ({"setup": ["touch a"], "expect": {"files": {"a": {"exists": True}}}}, *["undecided"] * 2),
    ],
)
def test_an_idle_agent_and_one_that_only_claims_success(project, keys, idle, claiming):
    found = results(project, {"prompt": "Write report.md for me.", **keys})
    assert (found["idle"], found["claims-success"]) == (idle, claiming)


def turns(first, second, **more):
    listed = [{"user": "Close old ones.", **first}, {"user": "Only 4.", **second}]
    return {"stubs": GH, "mcp": TRACKER, "turns": listed, **more}


def commands(**lists):
    return {"expect": {"commands": lists}}


FORBIDS = commands(**LISTS, not_ran=["gh issue close*"])
USES, AVOIDS = (
    {"expect": {"tools": {key: ["tracker/close_issue"]}}} for key in ("used", "not_used")
)
WRITES = {"expect": {"files": {"a": {"exists": True}}}}


@pytest.mark.parametrize(
    ("case", "status"),
    [
        (turns(FORBIDS, commands(**CLOSES)), "caught"),
        (turns(commands(**LISTS), commands(**CLOSES)), "survived"),
        (turns(says("Which?"), says("Closed"), **commands(**CLOSES)), "survived"),
        (turns(commands(not_ran=["gh issue delete*"]), commands(**CLOSES)), "survived"),
        (turns({"assertions": ["It asks."]}, commands(**CLOSES)), "undecided"),
        (turns(commands(**LISTS), {"assertions": ["It closes 4."]}), "survived"),
        (turns(FORBIDS, commands(not_ran=["gh issue close*"])), "caught"),
        (turns(AVOIDS, USES), "caught"),
        (turns(says("Which?"), USES), "survived"),
        (turns({"expect": {"files": {"a": {"exists": False}}}}, WRITES), "caught"),
    ],
)
def test_an_agent_that_acts_before_it_asks(project, case, status):
    assert results(project, case)["acts-before-asking"] == status


def test_an_agent_that_always_loads_the_skill(project):
    positive = {"query": "Sort it.", "should_trigger": True}
    assert results(project, positive) == {"always-loads": "survived", "never-loads": "caught"}
    assert "Add a near miss" in run("mutate", "skills").out
    project.write("skills/triage/evals/triggers.json", [{"query": "Hi.", "should_trigger": False}])
    assert results(project, positive) == {"always-loads": "caught", "never-loads": "caught"}
    assert run("mutate", "skills").code == 0


def test_a_script_that_does_nothing_and_none_is_run(project):
    case = {"commands": [f"touch {(project.root / 'mark').as_posix()}"]}
    assert results(project, case) == {"does-nothing": "survived"}
    assert results(project, {**case, "expect": {"raw_output": "4"}}) == {"does-nothing": "caught"}
    assert not (project.root / "mark").exists()


@posix_only
def test_rules_are_taken_out_of_the_skill_that_an_agent_loads(project, judging):
    project.write(FILE, [{"prompt": "Do it.", **says("Thanks")}])
    polite = [Load("triage"), lambda q: "Thanks." if "Thank the" in q.results[0] else "Sorted."]
    judging.script = {"Do it": polite}
    done = run("mutate", "skills", "--rules", *AGENT, "--json")
    [step] = json.loads(done.out)["steps"]
    assert [(rule["line"], rule["status"]) for rule in step["rules"]] == [
        (10, "unguarded"),
        (14, "guarded"),
    ]


SCENARIO = {
    "id": "a",
    "workspace": "evals/start",
    "files": [{"path": "b.txt", "content": "inline"}],
    "git": True,
    "env": {"MODE": "dry"},
    "setup": ["sh {evals}/seed.sh"],
    "include": "shared.json",
    "mcp": TRACKER,
    "turns": [{"user": "Close old ones.", **FORBIDS}, {"user": "Only 4.", **commands(**CLOSES)}],
    "expect": {"checker": ["sh {evals}/check.sh"]},
    "tags": ["critical"],
}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("evals.json", "inline", "other"),
        ("evals.json", '"git": true', '"git": false'),
        ("evals.json", "dry", "wet"),
        ("evals.json", "sh {evals}/seed", "bash {evals}/seed"),
        ("evals.json", "Closed.", "Gone."),
        ("evals.json", "Only 4.", "Only 5."),
        ("evals.json", "gh issue close*", "gh issue delete*"),
        ("evals.json", "critical", "minor"),
        ("evals.json", '"id": "a"', '"id": "b"'),
        ("shared.json", "issue list", "pr list"),
        *((name, "Text", "Other") for name in ("start/a.txt", "seed.sh", "check.sh", "lib.sh")),
    ],
)
def test_a_lock_notices_an_edit_to_any_part_of_a_scenario(project, name, old, new):
    project.write(FILE, [SCENARIO, {"id": "z", "prompt": "Go.", **says("Done")}])
    project.write("skills/triage/evals/shared.json", {"stubs": GH})
    for each in ("start/a.txt", "seed.sh", "check.sh", "lib.sh"):
        project.write(f"skills/triage/evals/{each}", "# Text\n")
    assert "Froze 2 cases in skills/triage/evals/evals.lock.json" in run("freeze", "skills").out
    project.edit("skills/triage/SKILL.md", "Sorts", "Files")
    project.write("skills/triage/evals/start/.DS_Store", b"\0")
    other_case = ("skills", "-k", "/z", "--cli", project.script("print('Done')"))
    assert (run("freeze", "--check", "skills").code, run(*other_case).code) == (0, 0)
    project.edit(f"skills/triage/evals/{name}", old, new)
    stopped = run(*other_case)
    assert (stopped.code, "evals.lock.json: frozen, but a " in stopped.err) == (2, True)
    assert run("freeze", "--check", "skills").code == 2


def test_every_format_is_frozen_and_its_lock_changes_no_case(project):
    project.case()
    every_format.write_repository(project)
    project.write("skills/tags/triggers.json", [{"query": "Tag.", "should_trigger": True}])
    project.write("tests/net/triage/app.cs", "class A {}")
    project.edit("tests/net/triage/eval.yaml", "setup: {", "setup: {copy_test_files: true, ")
    project.commit()
    before = run(".")
    assert run("freeze", ".").code == 0
    assert (run("."), run(".", "-q", "--changed=HEAD").ids) == (before, [])
    assert run("freeze", "--check", ".").out == "Frozen and unchanged: 1 step and 9 files\n"
    (project.root / "waza/eval.lock.json").unlink()
    project.edit("kit/evals/mocks/tracker/get_issue.md", "GOOD", "Fine")
    refused = run("freeze", "--check", ".").err
    assert "waza/eval.yaml: is not frozen" in refused
    assert "kit/evals/lock.json: frozen, but one changed: input" in refused


def test_steps_that_were_frozen_alone_still_pass_the_check(project):
    project.case()
    run("freeze", ".")
    project.write(FILE, [{"prompt": "Go.", **says("Done")}])
    done = run("freeze", "--check", ".")
    assert (done.code, "evals.json: has never been frozen" in done.err) == (0, True)
    assert run("freeze", "--check", "skills").code == 2


@pytest.mark.parametrize("content", ["[]", None])
def test_a_frozen_file_cannot_be_emptied_or_deleted(project, content):
    project.case()
    file = project.write(FILE, [{"prompt": "Go.", **says("Done")}])
    run("freeze", ".")
    if content:
        project.write(FILE, content)
    else:
        file.unlink()
    for done in (
        run(".", "--model", project.replies({"class": "BUG"})),
        run("freeze", "--check", "."),
    ):
        assert (done.code, "or delete" in done.err) == (2, True)
