"""A skill is installed whole, and with nothing that an agent must not see."""

import json

import pytest

from support.agents import TASKS, agent, on_agent, tasks
from support.processes import posix_only
from support.project import SKILL, run

pytestmark = posix_only

LISTS_FILES = """
found = {str(p): p.read_text() for p in Path().rglob("*") if p.is_file()}
final(json.dumps(found))
"""
OWN = ".agents/skills/triage"


def skill(project, name, keys="", body="Go."):
    project.write(
        f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: D.\n{keys}---\n{body}"
    )


def link(project, name, target):
    (project.root / "skills/triage" / name).symlink_to(target)


def installed(project, body=""):
    """The files that the agent finds, besides SKILL.md, and what the run says."""
    project.write("skills/triage/SKILL.md", f"{SKILL}\n{body}\n")
    tasks(project, {"expect": {"raw_output": {"$regex": "SKILL|SECRET"}}})
    project.commit()
    done = run(TASKS, "--model", agent(project, LISTS_FILES), "--out=run.jsonl")
    assert done.verdict == "PASS"
    found = json.loads(project.events(kind="reply")[0]["reply"]["text"])
    assert "SECRET" not in str(found)
    return set(found) - {f"{OWN}/SKILL.md"}, done.out + done.err


def test_dotfiles_are_installed_and_those_with_keys_are_named(project):
    for name in (".config.json", ".templates/a.md", ".env.example"):
        project.write(f"skills/triage/{name}", "x")
    for name in (".env", "lib/.env.local", ".ssh/id", ".git-credentials"):
        project.write(f"skills/triage/{name}", "SECRET")
    found, said = installed(project)
    assert found == {f"{OWN}/.config.json", f"{OWN}/.templates/a.md", f"{OWN}/.env.example"}
    assert ".env may hold keys" in said


def test_a_link_into_the_project_becomes_a_copy(project):
    project.write("shared/style.md", "Be brief.")
    link(project, "one.md", "../../shared/style.md")
    link(project, "all", "../../shared")
    assert installed(project)[0] == {f"{OWN}/one.md", f"{OWN}/all/style.md"}


@pytest.mark.parametrize(
    ("target", "why"),
    [
        (".", "leads in a circle"),
        ("../..", "leads in a circle"),
        ("linked", "does not exist"),
        ("nowhere", "does not exist"),
        ("../../../outside.md", "outside the project"),
        ("evals", "among the evals"),
        ("evals/deep/er/answer.md", "among the evals"),
        ("../../evals/triage/notes/a/answer.md", "among the evals"),
        ("../../.env", "may hold keys"),
        ("../../.aws/sso/cache/token", "may hold keys"),
        ("../../.git/config", "outside the project"),
    ],
)
def test_a_link_that_is_not_followed_is_named(project, target, why):
    for name in (
        *("../outside.md", "skills/triage/evals/deep/er/answer.md", ".env"),
        *("evals/triage/notes/a/answer.md", ".aws/sso/cache/token"),
    ):
        project.write(name, "SECRET")
    link(project, "linked", target)
    found, said = installed(project)
    assert (found, why in said) == (set(), True), said


def test_what_it_refers_to_is_where_it_says(project):
    project.write("skills/_shared/style.md", "See ../_shared/more.md.")
    project.write("skills/_shared/more.md", "More.")
    project.write("docs/guide.md", "A guide.")
    found, _ = installed(project, "Read [this](../_shared/style.md) and `../../docs/guide.md`.")
    shared = ".agents/skills/_shared"
    assert found == {f"{shared}/style.md", f"{shared}/more.md", ".agents/docs/guide.md"}


@pytest.mark.parametrize(
    "path", ["../../../outside.md", "../../evals/answer.md", "../../docs/.env.local", "../gone.md"]
)
def test_a_reference_that_is_not_followed_is_named(project, path):
    for name in ("../outside.md", "evals/answer.md", "docs/.env.local"):
        project.write(name, "SECRET")
    found, said = installed(project, f"Read {path} first.")
    assert (found, path in said) == (set(), True)


def test_siblings_that_it_hands_over_to_come_without_their_evals(project):
    skill(project, "reply", body="Then use /close, or `triage` again.")
    skill(project, "close")
    skill(project, "unrelated")
    project.write("skills/reply/evals/answer.md", "SECRET")
    found, _ = installed(project, "Hand over to the reply skill.")
    assert found == {".agents/skills/reply/SKILL.md", ".agents/skills/close/SKILL.md"}


def test_cases_under_another_name_are_not_installed(project):
    project.write("skills/triage/data/old.json", [{"prompt": "a", "expected_output": "SECRET"}])
    found, said = installed(project)
    assert (found, "holds cases and their answers" in said) == (set(), True)


def test_an_agents_edit_to_the_skill_is_reported_and_stays_in_its_workspace(project):
    tasks(project, {"expect": {"raw_output": "Done."}})
    done = on_agent(project, "(skills / 'triage/SKILL.md').write_text('Mine.'); final()")
    assert "triage/SKILL.md" in done.out + done.err
    assert project.read("skills/triage/SKILL.md") == SKILL


def test_a_model_is_offered_when_to_use_and_no_user_only_skill(project, server):
    skill(project, "deploy", "disable-model-invocation: true\n")
    skill(project, "reply", "when_to_use: After a report is sorted.\n")
    queries = project.write(
        TASKS.replace("evals.json", "triggers.json"), [{"query": "Sort.", "should_trigger": True}]
    )
    server.answer = '{"skill": "triage"}'
    assert run(queries, "--model=openai:m").verdict == "PASS"
    asked = json.dumps(server.calls[0].body)
    assert ("After a report is sorted." in asked, "deploy" in asked) == (True, False)
