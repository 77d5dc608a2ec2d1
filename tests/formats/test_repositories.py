"""Repositories as people lay them out. Nothing in one stops the rest."""

import pytest

from support.foreign import as_yaml
from support.plugin_suite import SKILL
from support.project import run

TASK = [{"id": 1, "prompt": "Do it.", "assertions": ["It is right."]}]
SCENARIOS = as_yaml({"scenarios": [{"name": "a", "prompt": "Do it.", "rubric": ["It is right."]}]})


def skill(repo, folder, cases=TASK, text=None):
    repo.write(f"{folder}/SKILL.md", text or SKILL.format(folder.rpartition("/")[2]))
    if cases:
        repo.write(f"{folder}/evals/evals.json", cases)


def ids(*paths):
    done = run(*(paths or ["."]), "-q")
    assert done.code == 0, done
    return done.ids


def test_two_skills_of_one_name(repo):
    for plugin in ("mail", "chat"):
        skill(repo, f"plugins/{plugin}/skills/setup", text=SKILL.format("setup") + plugin)
    skill(repo, "plugins/chat/skills/send")
    assert ids() == ["chat:setup/evals/1", "mail:setup/evals/1", "send/evals/1"]
    skill(repo, "plugins/blog/skills/setup")
    assert ids()[1:] == ["chat:setup/evals/1", "mail:setup/evals/1", "send/evals/1"]
    assert ids("plugins/mail") == ["setup/evals/1"]


def test_a_far_suite_finds_the_skill_of_its_own_plugin(repo):
    for plugin in ("mail", "chat"):
        text = f"{SKILL.format('setup')}For {plugin}."
        skill(repo, f"plugins/{plugin}/skills/setup", cases=None, text=text)
        repo.write(f"tests/{plugin}/setup/eval.yaml", SCENARIOS)
    assert ids() == ["chat:setup/eval/a", "mail:setup/eval/a"]
    assert ("For mail." in run("tests/mail").out, "For chat." in run("tests/mail").out) == (
        True,
        False,
    )


def test_copies_of_a_skill_run_once_until_one_differs(repo):
    for folder in ("skills/send", ".claude/skills/send", "plugins/all/skills/send"):
        skill(repo, folder)
    assert ids() == ["send/evals/1"]
    repo.edit("plugins/all/skills/send/SKILL.md", "well", "badly")
    assert ids() == ["all:send/evals/1", "send/evals/1"]


@pytest.mark.parametrize("folder", ["skills/_template", "templates/basic", "send-workspace/old"])
def test_a_broken_suite_that_is_set_aside_is_named_and_stops_nothing(repo, folder):
    skill(repo, "skills/send")
    skill(repo, folder, cases='{"evals": [<YOUR CASES>]}', text="---\nname: [NAME\n---\n")
    done = run(".", "-q")
    assert (done.code, done.ids, folder in done.err) == (0, ["send/evals/1"], True)


def test_a_suite_in_a_workspace_is_read_if_its_skill_is_found(repo):
    skill(repo, "skills/send", cases=None)
    repo.write("skills/send-workspace/evals/evals.json", TASK)
    assert ids() == ["send/evals/1"]


def test_a_broken_skill_may_be_the_input_of_a_case(repo):
    skill(repo, "skills/send", [{**TASK[0], "files": ["evals/files/bad/SKILL.md"]}])
    repo.write("skills/send/evals/files/bad/SKILL.md", "---\nname: [\n---\n")
    done = run(".")
    assert (done.code, done.ids, "name: [" in done.out) == (0, ["send/evals/1"], True)


def test_a_suite_whose_skill_is_gone_does_not_pass_and_the_others_run(repo):
    skill(repo, "skills/send", [{"prompt": "Go.", "assertions": ["response_contains:Sent"]}])
    repo.write("tests/gone/eval.yaml", SCENARIOS)
    done = run(".", "--cli", repo.script("print('Sent.')"), "--keep-going")
    assert (done.code, sorted(done.verdicts)) == (3, ["ERROR", "PASS"])
    assert run(".", "--cli", repo.script("print('Sent.')")).verdicts.count("PASS") == 1


@pytest.mark.parametrize("folder", [".github/evals", ".agents/evals", ".evals", ".github/plugins"])
def test_suites_in_hidden_folders(repo, folder):
    repo.write(f"{folder}/triage/eval.yaml", SCENARIOS)
    assert ids() == ["triage/eval/a"]
