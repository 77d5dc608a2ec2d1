"""What each version stored of an agent and its judge still opens and replays.

The release wrote the files of version 1, in the small project that is beside them.
"""

import shutil

import pytest

from support.project import SAMPLES, run

MODELS = ("skills/notes", "--model=agent:sh agent.sh", "--judge=openai:j")


@pytest.fixture(autouse=True)
def sample(project, monkeypatch):
    shutil.copytree(SAMPLES / "agent", project.root, dirs_exist_ok=True)
    monkeypatch.setenv("PATH", "")


@pytest.mark.parametrize("version", [1, 2])
def test_recordings_replay_and_the_older_say_what_they_predate(version):
    done = run(*MODELS, f"--replay=recordings-v{version}")
    assert (done.code, done.verdict) == (0, "PASS")
    marks = [f"a stored {what} that predates" in done.out for what in ("reply", "ruling")]
    assert marks == [version == 1] * 2


@pytest.mark.parametrize(
    ("version", "name", "old"),
    [(1, "SKILL.md", "notes.md"), (2, ".style", "brief"), (2, "evals/evals.json", "crash")],
)
def test_a_change_that_a_version_could_see_makes_it_stale(project, version, name, old):
    project.edit(f"skills/notes/{name}", old, "other")
    done = run(*MODELS, f"--replay=recordings-v{version}")
    assert (done.code != 0, "stale" in done.out, "PASS" in done.verdicts) == (True, True, False)


@pytest.mark.parametrize("version", [1, 2])
def test_the_log_opens(project, version):
    log = f"run-log-v{version}.jsonl"
    assert project.events(log, "header")[0]["version"] == version
    done = run("report", log)
    assert (done.code, done.verdict) == (0, "PASS")
