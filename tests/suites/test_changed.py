import re
import shutil

import pytest

from support.project import FIXTURES, Project, run
from support.rubrics import rubric

SKILL = "skills/triage/SKILL.md"
CHANGED = ("evals", "--changed", "main")


def selected(*arguments):
    """The reason for each case that the command selects."""
    result = run(*arguments)
    assert result.code == 0, result
    return dict(re.findall(r"^Selected (\S+): (.*)", result.err, re.MULTILINE))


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
    listed = run(*CHANGED, "--quiet")
    assert listed.ids == ["triage/reply/case-1", "triage/reply/case-2"]
    assert "Selected triage/reply/case-1: the skill's text changed" in listed.err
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


def test_a_git_that_cannot_start_or_fails_is_not_an_unknown_revision(branch, monkeypatch):
    branch.write(".git/config", "[broken")
    assert "git failed" in run(*CHANGED).err
    monkeypatch.setenv("PATH", "")
    assert "cannot start git" in run(*CHANGED).err


def test_a_weight_a_schema_and_a_tag_that_the_run_asks_for_count(branch):
    branch.case("case-1", weight=2)
    branch.case("case-2", tags=["smoke"])
    assert selected(*CHANGED) == {"triage/classify/case-1": "the weight changed"}
    assert selected(*CHANGED, "--tag", "smoke") == {"triage/classify/case-2": "its tags changed"}
    branch.step_file("output-schema.json", {"type": "object"})
    assert selected(*CHANGED)["triage/classify/case-2"] == "the checks changed"


def test_an_edit_that_git_was_told_to_overlook_counts(branch):
    branch.git("update-index", "--assume-unchanged", f"{FIXTURES}/case-1/report.md")
    branch.case("case-1", report="Other.")
    assert selected(*CHANGED) == {"triage/classify/case-1": "the input changed"}


def test_a_step_with_a_threshold_is_run_whole(branch):
    rubric(branch, threshold=0.5)
    branch.commit()
    assert selected("evals", "--changed", "HEAD") == {}
    shutil.rmtree(f"{FIXTURES}/case-2")
    assert "scored as a whole" in selected("evals", "--changed", "HEAD")["triage/classify/case-1"]


def test_an_edited_recording_selects_its_case(branch, server):
    run("evals", "--model", "openai:m", "--record", "recs")
    branch.commit()
    branch.edit(branch.recordings()[0], "BUG", "QUESTION")
    result = run("evals", "--changed", "HEAD", "--model", "openai:m", "--replay", "recs")
    assert (result.ids, result.code) == (["triage/classify/case-1"], 1)


SETTINGS = """\
judge = "j"
votes = 1
jobs = 2
[models.m]
spec = "cmd:sh -c 'python tools/model.py --data=data.txt'"
[models.j]
spec = "cmd:cat verdict.txt"
[models.unused]
spec = "openai:a"
"""


@pytest.mark.parametrize(
    ("name", "old", "new", "cases", "why"),
    [
        ("skill-eval.toml", "--data", "--other", 4, "the model's settings changed"),
        ("skill-eval.toml", "votes = 1", "votes = 3", 1, "the judge's settings changed"),
        ("skill-eval.toml", 'judge = "j"', "", 1, "the judge's settings changed"),
        ("skill-eval.toml", "openai:a", "openai:b", 0, ""),
        ("skill-eval.toml", "jobs = 2", "jobs = 3", 0, ""),
        ("tools/model.py", "\n", "#", 4, "the model may read tools/model.py"),
        ("tools/helper.py", "\n", "#", 4, "the model may read tools/helper.py"),
        ("tools/notes.txt", "\n", "#", 0, ""),
        ("data.txt", "\n", "#", 4, "the model may read data.txt"),
        ("verdict.txt", "\n", "#", 1, "the judge may read verdict.txt"),
        ("labels.jsonl", "\n", "", 4, "the labels are in labels.jsonl"),
    ],
)
def test_the_set_up_selects_the_cases_that_it_bears_on(branch, name, old, new, cases, why):
    branch.case("case-1", expected={"reason": "Prose, for the judge."})
    branch.write(name, "\n")
    for each in ("tools/model.py", "labels.jsonl"):
        branch.write(each, "\n")
    branch.write("skill-eval.toml", SETTINGS)
    branch.commit()
    branch.edit(name, old, new)
    flags = ("--model", "m", "--labels", "labels.jsonl", "--dry-run")
    reasons = selected("evals", "--changed", "HEAD", *flags)
    assert [why in each for each in reasons.values()] == [True] * cases


def test_settings_outside_the_repository_are_compared_with_its_own(branch):
    command = (*CHANGED, "--model", "openai:m", "--dry-run", "--config")
    assert selected(*command, branch.write("../same.toml", "")) == {}
    assert len(selected(*command, branch.write("../other.toml", "max_tokens = 9"))) == 4


def test_replies_that_were_made_for_the_changed_cases_select_no_others(branch):
    branch.case("case-1", report="Other.")
    assert run(*CHANGED, "--model", branch.replies({"class": "BUG"})).verdicts == ["PASS"]


SKILLS = ("skills", "--changed", "main")
TASK, SCRIPT, TRIGGER = (f"triage/evals/{name}" for name in ("task", "script", "trigger"))


@pytest.fixture
def tasks(project):
    """A task, a script case and a trigger query, committed on main."""
    entries = [
        {"id": "task", "prompt": "Sort it.", "files": ["../../data/in.csv"]},
        {"id": "script", "commands": ["diff -r {skill}/out {evals}/golden"]},
        {"id": "trigger", "query": "Sort it.", "should_trigger": True},
    ]
    project.write("skills/triage/evals/evals.json", entries)
    project.write("skills/other/SKILL.md", "---\nname: other\ndescription: Cooks.\n---\nCook.\n")
    for name in ("evals/golden/a", "out/a", "run.sh", "references/a.md"):
        project.write(f"skills/triage/{name}", "one\ntwo\n")
    project.write("data/in.csv", "a,b\n")
    project.write(".gitignore", "*.local\n")
    project.commit()
    return project


@pytest.mark.parametrize(
    ("name", "content", "ids", "why"),
    [
        ("skills/triage/references/a.md", "x", [SCRIPT, TASK, TRIGGER], "triage/references/a.md"),
        ("skills/triage/a.local", "x", [SCRIPT, TASK, TRIGGER], "triage/a.local"),
        ("skills/triage/run.sh", "one\r\ntwo\r\n", [SCRIPT], "the line endings of triage/run.sh"),
        ("skills/triage/evals/golden/a", "x", [SCRIPT], "the checks changed"),
        ("skills/triage/evals/golden/b.local", "x", [SCRIPT], "the checks changed"),
        ("skills/triage/evals/helper.py", "x", [SCRIPT], "helper.py"),
        ("skills/triage/evals/__pycache__/a.pyc", "x", [], ""),
        ("skills/triage/evals/run.jsonl", '{"event": "header"}', [], ""),
        ("skills/other/SKILL.md", "---\ndescription: Sorts.\n---\nA.", [TRIGGER], "description"),
        ("data/in.csv", "x", [TASK], "the input changed"),
        ("data/other.csv", "x", [], ""),
    ],
)
def test_files_select_the_tasks_that_can_read_them(tasks, name, content, ids, why):
    tasks.write(name, content)
    reasons = selected(*SKILLS)
    assert (list(reasons), all(why in each for each in reasons.values())) == (ids, True)


def test_an_executable_bit_counts(tasks):
    (tasks.root / "skills/triage/run.sh").chmod(0o755)
    assert selected(*SKILLS)[SCRIPT] == "the executable bit of triage/run.sh changed"


def test_a_link_under_evals_is_followed(tasks):
    (tasks.root / "skills/triage/evals/golden/link").symlink_to("../../../../far")
    tasks.write("far/b", "x")
    tasks.commit()
    assert selected(*SKILLS) == {}
    (tasks.root / "far/b").unlink()
    assert list(selected(*SKILLS)) == [SCRIPT]


@pytest.mark.parametrize("attribute", ["text eol=crlf", "filter=upper"])
def test_what_a_checkout_does_to_files_is_no_change(tasks, attribute):
    tasks.git("config", "filter.upper.smudge", "tr a-z A-Z")
    tasks.git("config", "filter.upper.clean", "tr A-Z a-z")
    tasks.write(".git/info/attributes", f"*.sh {attribute}\n*.csv {attribute}\n")
    for name in ("skills/triage/run.sh", "data/in.csv"):
        (tasks.root / name).unlink()
    tasks.git("checkout", ".")
    assert (tasks.root / "data/in.csv").read_bytes() != b"a,b\n"
    assert selected(*SKILLS) == {}


def test_a_run_of_scripts_does_not_call_the_other_cases_removed(tasks):
    assert "Removed" not in run(*SKILLS, "--allow-commands").err


def test_a_named_skill_is_compared_if_it_is_in_the_repository(project):
    project.write("suite/evals.json", [{"prompt": "Sort it."}])
    shutil.copytree("skills/triage", "../triage")
    project.commit()
    command = ("suite", "--changed", "main", "--skill")
    assert selected(*command, "skills/triage") == {}
    assert "outside the repository" in selected(*command, "../triage")["triage/evals/1"]
    project.edit(SKILL, "Thank", "Greet")
    assert selected(*command, "skills/triage") == {"triage/evals/1": "the skill's text changed"}


@pytest.mark.parametrize("path", [".", "vendor/evals"])
def test_a_submodule_is_compared_with_the_commit_that_was_pinned(branch, monkeypatch, path):
    app = Project(branch.root.parent / "app")
    shutil.rmtree(app.root / "evals")
    app.commit()
    app.git("-c", "protocol.file.allow=always", "submodule", "add", str(branch.root), "vendor")
    app.commit()
    monkeypatch.chdir(app.root)
    assert selected(path, "--changed", "main") == {}
    app.write(f"vendor/{FIXTURES}/case-1/report.md", "Other.")
    app.git("-C", "vendor", "commit", "--all", "--message=Edit")
    assert selected(path, "--changed", "main") == {"triage/classify/case-1": "the input changed"}


@pytest.mark.parametrize("as_a_checker", [False, True])
@pytest.mark.parametrize(
    ("script", "is_selected"),
    [
        ("cd {evals} && sh ../../../tools/check.sh", True),
        ("cd {evals}; cd ../../..; sh tools/check.sh", True),
        ("cd {evals}/../../../tools; sh check.sh", True),
        ('cd "{evals}"/../../../tools && sh check.sh', True),
        ("cd {evals} && cd $(git rev-parse --show-toplevel) && sh tools/check.sh", True),
        ("cd $PROJECT && sh tools/check.sh", True),
        ("make -C {evals} -f ../../../tools/check.sh", True),
        ("cd {evals} && sh own.sh", False),
        ("cd out && cat ../a.txt", False),
        ("sh {evals}/../../../other/check.sh", False),
    ],
)
def test_a_command_that_finds_its_script_from_elsewhere(project, script, is_selected, as_a_checker):
    command = f"sh -c '{script}'"
    checked = {"prompt": "Go", "expect": {"checker": command}}
    entry = checked if as_a_checker else {"commands": [command]}
    project.write("skills/triage/evals/evals.json", [entry])
    project.write("tools/check.sh", "true")
    project.commit()
    project.write("tools/check.sh", "false")
    assert bool(selected(*SKILLS)) == is_selected


def test_a_model_that_finds_its_script_after_cd(branch):
    branch.write("tools/a.txt", "")
    branch.write("lib/model.sh", """echo '{"class": "BUG"}'""")
    branch.commit()
    flags = ("evals", "--changed=HEAD", "--cli", "sh -c 'cd tools && sh ../lib/model.sh'")
    assert selected(*flags) == {}
    branch.edit("lib/model.sh", "echo", "echo ")
    assert len(selected(*flags)) == 4


def test_a_case_that_is_left_out_does_not_stand_for_its_deleted_twin(project):
    def task(name, prompt):
        return {"id": name, "prompt": prompt, "assertions": [f"response_contains:{name}"]}

    file, model = "skills/triage/evals/evals.json", project.script("print('form, safety, other')")
    project.write(file, [task("form", "Sort."), task("safety", "Sort."), task("other", "Go.")])
    project.commit()
    run("skills", "--cli", model, "--out=base")
    project.write(file, [task("form", "Sort."), task("other", "Go on.")])
    done = run("skills", "--cli", model, "--baseline=base", "--changed=main")
    assert (done.code, done.ids) == (1, ["triage/evals/other"])
    assert "accepts this):\n  triage/evals/safety\nGate" in done.out


def test_another_judge_selects_a_case_that_is_judged_only_in_a_turn(project):
    turns = [{"user": "Sort.", "assertions": ["It asks first."]}, {"user": "Yes."}]
    project.write("skills/triage/evals/evals.json", [{"turns": turns}])
    model, judge = project.script("print(1)", "a/agent.py"), project.script("", "b/judge.py")
    project.commit()
    project.write("b/judge.py", "print(2)")
    done = run("skills", f"--model=agent:{model}", f"--judge=cmd:{judge}", "--changed=main")
    assert "Selected triage/evals/1: the judge may read b/judge.py" in done.err


@pytest.mark.parametrize(
    ("checker", "is_selected"),
    [
        ("sh {root}/check.sh", True),
        ("sh -c 'sh $ROOT/check.sh'", True),
        ("sh -c 'ls $HOME/'", False),
    ],
)
def test_a_checker_with_a_path_from_anywhere_is_selected(project, checker, is_selected):
    expect = {"checker": checker.format(root=project.root.as_posix())}
    project.write("skills/triage/evals/evals.json", [{"prompt": "Go.", "expect": expect}])
    project.commit()
    assert bool(run("skills", "-q", "--changed=main").ids) == is_selected
