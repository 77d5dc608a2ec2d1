"""Locks, recordings and resumed runs notice an edit to what a verdict rests on."""

import pytest

from support.agents import TASKS, on_agent, tasks
from support.careless import DONE
from support.processes import posix_only
from support.project import run
from support.server import verdict

pytestmark = posix_only


@pytest.mark.parametrize(
    "command",
    [
        "cp -r {evals}/seed .",
        "env DATA={evals}/seed/a.txt true",
        """sh -c 'cat "{evals}/seed/a.txt"'""",
        """sh -c 'cp "{evals}"/seed/*.txt .'""",
    ],
)
def test_a_recording_notices_an_edit_to_what_the_set_up_takes(project, command):
    project.write("skills/triage/evals/seed/a.txt", "one")
    tasks(project, {"setup": [command], "expect": DONE})
    assert on_agent(project, "final()", "--allow-commands", "--record=recs").verdict == "PASS"
    assert on_agent(project, "final()", "--replay=recs").verdict == "PASS"
    project.write("skills/triage/evals/seed/a.txt", "two")
    assert "stale" in on_agent(project, "final()", "--replay=recs").out


def test_a_lock_covers_what_a_checker_reads_and_names_what_it_cannot(project):
    project.write("skills/triage/evals/check.sh", 'cmp out.md "$(dirname "$0")/golden.md"')
    project.write("skills/triage/evals/golden.md", "Right.")
    tasks(project, {"expect": {"checker": ["sh {evals}/check.sh", "sh {skill}/check.sh"]}})
    assert "part of the skill is not locked" in run("freeze", "skills").err
    assert run("freeze", "--check", "skills").code == 0
    project.write("skills/triage/evals/golden.md", "Wrong.")
    assert run("freeze", "--check", "skills").code == 2


@pytest.mark.parametrize("edited", ["lib/wanted.py", "golden/a.txt"])
@pytest.mark.parametrize("kind", ["checker", "script"])
def test_a_resumed_run_notices_an_edit_to_what_a_program_loads(project, server, kind, edited):
    source = "import sys; from lib import wanted; golden = open(sys.path[0] + '/golden/a.txt')\n"
    project.write("skills/triage/evals/check.py", source + "assert golden.read() == wanted.TEXT")
    project.write("skills/triage/evals/lib/wanted.py", "TEXT = 'one'")
    project.write("skills/triage/evals/golden/a.txt", "one")
    command = "{python} -B {evals}/check.py"
    checked = {"prompt": "Go", "assertions": ["Is polite."], "expect": {"checker": command}}
    project.write(TASKS, [checked if kind == "checker" else {"commands": [command]}])
    server.answer = lambda call: verdict(call, True)
    flags = ("--allow-commands", "--judge=openai:j")
    assert on_agent(project, "final()", *flags, "--out=a.jsonl").verdict == "PASS"
    server.answer = lambda call: verdict(call, False)  # Neither it nor the agent is asked again.
    assert on_agent(project, "sys.exit(1)", *flags, "--resume=a.jsonl").verdict == "PASS"
    project.edit(f"skills/triage/evals/{edited}", "one", "three")
    assert on_agent(project, "sys.exit(1)", *flags, "--resume=a.jsonl").verdict == "FAIL"
    assert run("report", "a.jsonl").code == 1


@pytest.mark.parametrize(
    ("script", "code"),
    [('cmp a "$(dirname "$0")/golden/a"', 2), ("jq '.[\"golden\"]' a  # The golden one.", 0)],
)
def test_a_lock_covers_a_folder_that_a_checker_names(project, script, code):
    project.write("skills/triage/evals/check.sh", script)
    project.write("skills/triage/evals/golden/a", "Right.")
    tasks(project, {"expect": {"checker": "sh {evals}/check.sh"}})
    run("freeze", "skills")
    project.write("skills/triage/evals/golden/a", "Wrong.")
    assert run("freeze", "--check", "skills").code == code


@pytest.mark.parametrize(
    ("checker", "edited"),
    [
        ("{python} -m pytest {evals}/check.py::test_it", "check.py"),
        ("sh -c 'cd {evals} && python check.py'", "check.py"),
        ("sh -c 'cd {evals} && pytest tests'", "tests/test_it.py"),
        ("env PYTHONPATH={evals} {python} -m check", "check.py"),
        ("""sh -c 'python "{evals}"/check.py; exit $?'""", "check.py"),
        ("sh -c '! grep -f {evals}/*.txt'", "banned.txt"),
    ],
)
def test_a_lock_covers_a_checker_however_it_is_named(project, checker, edited):
    project.write(f"skills/triage/evals/{edited}", "one")
    tasks(project, {"expect": {"checker": checker}})
    run("freeze", "skills")
    project.write("skills/triage/evals/notes.md", "This is not read.")
    assert run("freeze", "--check", "skills").code == 0
    project.write(f"skills/triage/evals/{edited}", "two")
    assert run("freeze", "--check", "skills").code == 2


def test_results_from_before_the_agent_was_edited_are_named(project):
    tasks(project, {"expect": DONE}, {"prompt": "Crash.", "expect": DONE})
    crashing = "sys.exit(1) if 'Crash' in task else final()"
    on_agent(project, crashing, "--out=a.jsonl")
    on_agent(project, crashing, "--shard=1/2", "--out=1.jsonl")
    assert "1 result from before agent.py" in on_agent(project, "final()", "--resume=a.jsonl").err
    assert "1 result from before agent.py" in run("report", "a.jsonl").err
    on_agent(project, "final()", "--shard=2/2", "--out=2.jsonl")
    assert "agent.py changed between" in run("report", "1.jsonl", "2.jsonl").err


def test_rulings_from_before_the_judge_was_edited_are_named(project):
    tasks(project, {"expectations": ["It is kind."]}, {"prompt": "Crash.", "expect": DONE})
    judge = project.script("print('yes')", "judge.py")
    for shard in (1, 2):
        flags = f"--judge=cmd:{judge}", f"--shard={shard}/2", f"--out={shard}.jsonl"
        on_agent(project, "final()", *flags)
        project.write("judge.py", "print('no')")
    assert "judge.py changed between" in run("report", "1.jsonl", "2.jsonl").err


@pytest.mark.parametrize("edited", ["a/golden.txt", "b/golden.txt", "shared.txt"])
def test_a_lock_covers_files_of_one_name_and_those_above_a_checker(project, edited):
    for folder in "ab":
        script = 'cd "$(dirname "$0")" && cmp golden.txt ../shared.txt'
        project.write(f"skills/triage/evals/{folder}/check.sh", script)
        project.write(f"skills/triage/evals/{folder}/golden.txt", "one")
    project.write("skills/triage/evals/shared.txt", "one")
    tasks(project, {"expect": {"checker": [f"sh {{evals}}/{each}/check.sh" for each in "ab"]}})
    run("freeze", "skills")
    assert run("freeze", "--check", "skills").code == 0
    project.write(f"skills/triage/evals/{edited}", "two")
    assert run("freeze", "--check", "skills").code == 2


def test_a_lock_covers_a_named_file_however_the_checker_finds_it(project):
    project.write("skills/triage/evals/checks/check.sh", 'cmp a.txt "$1/golden.txt"')
    project.write("skills/triage/evals/golden.txt", "one")
    tasks(project, {"expect": {"checker": "sh {evals}/checks/check.sh {evals}"}})
    run("freeze", "skills")
    assert run("freeze", "--check", "skills").code == 0
    project.write("skills/triage/evals/golden.txt", "two")
    assert run("freeze", "--check", "skills").code == 2


def test_a_frozen_suite_that_was_renamed_is_named_when_run_by_its_path(project):
    path = tasks(project, {"expect": DONE})
    run("freeze", "skills")
    assert "is gone" not in run(path).err
    renamed = path.rename(path.with_name("tasks.json"))
    assert "If that is now tasks.json, it is not frozen" in run(renamed, "--cli=echo Done").err


WAYS_TO_NAME_A_FILE = [
    ("cat {evals}/*.csv", "in.csv"),
    ("{evals}/seed.sh a || true", "seed.sh"),
    ("cat {evals}/{in,in}.csv", "in.csv"),
    ("for n in in; do cat {evals}/data/$n.csv; done", "data/in.csv"),
    ('for n in in; do cat {evals}/"$n".csv; done', "in.csv"),
    ("n=data; cat {evals}/${n}/in.csv", "data/in.csv"),
    ('cat "{evals}/in put.csv"', "in put.csv"),
    ('cat {evals}/"in put.csv"', "in put.csv"),
    (r"cat {evals}/in\ put.csv", "in put.csv"),
]
WAYS_TO_GIVE_THE_FOLDER = [
    ("cd {evals} && cat in.csv", "in.csv"),
    ("tar -C {evals} -cf a.tar data", "data/in.csv"),
    ('cp -r "{evals}/." copy', "in.csv"),
]


@pytest.mark.parametrize(("script", "file"), WAYS_TO_NAME_A_FILE + WAYS_TO_GIVE_THE_FOLDER)
def test_a_recording_knows_what_its_setup_reads(project, script, file):
    case = {"setup": [f"bash -c '{script}'"], "expect": DONE}
    recordings = "skills/triage/evals/recordings"

    def played(flag):
        return on_agent(project, "final()", "--allow-commands", f"{flag}={recordings}")

    project.write(f"skills/triage/evals/{file}", "one")
    tasks(project, case)
    played("--record")
    tasks(project, case | {"tags": ["edited"]})
    assert played("--replay").verdict == "PASS"
    project.write(f"skills/triage/evals/{file}", "two")
    assert "stale" in played("--replay").out


@pytest.mark.parametrize(("script", "file"), WAYS_TO_NAME_A_FILE)
def test_a_lock_knows_what_a_checker_reads(project, script, file):
    project.write(f"skills/triage/evals/{file}", "one")
    tasks(project, {"expect": {"checker": f"bash -c '{script}'"}})
    run("freeze", "skills")
    assert run("freeze", "--check", "skills").code == 0
    project.write(f"skills/triage/evals/{file}", "two")
    assert run("freeze", "--check", "skills").code == 2


@pytest.mark.parametrize(
    ("script", "added"),
    [('cp "{evals}/data/a.csv" "$PWD/in.csv"', "b.csv"), ("cd {evals} && ls", ".DS_Store")],
)
def test_a_lock_is_not_broken_by_a_file_that_no_command_reads(project, script, added):
    project.write("skills/triage/evals/data/a.csv", "one")
    tasks(project, {"setup": [f"sh -c '{script}'"], "expect": DONE})
    run("freeze", "skills")
    project.write(f"skills/triage/evals/data/{added}", "two")
    assert run("freeze", "--check", "skills").code == 0


@pytest.mark.parametrize("target", ["shared/a.txt", "shared"])
@pytest.mark.parametrize(
    "case",
    [
        {"setup": ["cp -rL {evals}/data ."], "expect": DONE},
        {"expect": {"checker": "ls {evals}/data"}},
    ],
)
def test_a_lock_follows_a_link_in_a_named_folder(project, case, target):
    project.write("shared/a.txt", "one")
    project.write("skills/triage/evals/data/b.txt", "one")
    (project.root / "skills/triage/evals/data/link").symlink_to(project.root / target)
    tasks(project, case)
    run("freeze", "skills")
    assert run("freeze", "--check", "skills").code == 0
    project.write("shared/a.txt", "two")
    assert run("freeze", "--check", "skills").code == 2


def test_a_lock_covers_the_tests_below_a_folder_that_pytest_is_given(project):
    project.write("skills/triage/evals/tests/test_a.py", "def test_a(): assert False")
    tasks(project, {"expect": {"checker": "{python} -m pytest {evals}"}})
    run("freeze", "skills")
    project.write("skills/triage/evals/tests/test_a.py", "def test_a(): pass")
    assert run("freeze", "--check", "skills").code == 2
