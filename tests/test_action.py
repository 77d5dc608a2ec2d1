"""Runs the action's script with the variables that action.yml would give it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.processes import posix_only
from support.project import REPO, run
from support.server import BUG, QUESTION, Server

pytestmark = posix_only
ACTION = yaml.safe_load((REPO / "action.yml").read_bytes())
WORKFLOWS = {
    path.name: yaml.safe_load(path.read_bytes()) for path in REPO.glob(".github/workflows/*")
}


@pytest.fixture
def action(tmp_path):
    def act(**given):
        inputs = {name: each.get("default") for name, each in ACTION["inputs"].items()}
        inputs |= {"paths": "evals\n", "model": "anthropic:m", "base": ""}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        step = ACTION["runs"]["steps"][-1]
        named = {key: re.search(r"inputs\.([\w-]+)", value) for key, value in step["env"].items()}
        env = {
            **os.environ,
            **{key: inputs[found[1]] for key, found in named.items() if found},
            "SKILL_EVAL": str(Path(sys.executable).with_name("skill-eval")),
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(REPO),
            "GITHUB_OUTPUT": str(tmp_path / "output"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "RUNNER_TEMP": str(tmp_path),
        }
        (tmp_path / "summary").write_text("")
        done = subprocess.run(["bash", "-c", step["run"]], env=env, capture_output=True, text=True)
        done.outputs = dict(re.findall("(.*?)=(.*)", (tmp_path / "output").read_text()))
        done.summary = (tmp_path / "summary").read_text()
        return done

    return act


def test_a_fork_replays_and_its_live_run_is_visibly_skipped(project, server, action, monkeypatch):
    project.cases(2)
    run("evals", "--model", "anthropic:m", "--record", "recs")
    project.commit()
    project.case("case-2", report="Edited.")
    project.edit(project.recordings()[0], "BUG", "bug")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")

    done = action(replay="recs", base="main", args="--allow-stale\n\n")
    assert (done.returncode, done.outputs["status"]) == (0, "passed")
    assert all(text in done.summary for text in ("Not evaluated", "edits recordings", "Replayed"))
    assert action(replay="recs").outputs["status"] == "incomplete"

    done = action(base="main")
    assert (done.returncode, done.outputs["status"]) == (0, "skipped")
    assert done.stdout.startswith("::warning title=Live evals skipped::")
    assert action(require_key="true").returncode == 2


def test_a_live_run_takes_changed_cases_and_the_settings_of_the_base(project, server, action):
    project.cases(2)
    project.write("pyproject.toml", '[tool.skill-eval.models.mine]\nspec = "openai:trusted"')
    project.commit()
    project.case("case-2", report="Edited case-2.")
    server.answer = QUESTION
    with Server() as other:
        settings = f'[models.mine]\nspec = "openai:x"\nbase_url = "{other.url}"'
        project.write("skill-eval.toml", settings)
        done = action(model="mine", base="main", changed_only="true", baseline="absent.jsonl")
    assert (done.returncode, done.outputs["status"], other.calls) == (1, "failed", [])
    assert [(call.model, call.number) for call in server.calls] == [("trusted", 2)]
    written = sorted(path.name for path in Path(done.outputs["results"]).iterdir())
    assert written == ["junit.xml", "report.md", "run.jsonl"]
    assert "::error file=evals/triage/classify/fixtures/case-2/expected.json" in done.stdout


@pytest.mark.parametrize("name", ["paths", "model", "judge", "key_variable", "base", "args"])
def test_an_input_is_never_run_as_code(project, server, action, name):
    project.case()
    project.commit()
    assert action(**{name: 'a[$(touch ran)]"; touch ran; "'}).returncode == 2
    assert not (project.root / "ran").exists()


def test_no_script_has_an_expression_and_no_workflow_runs_a_fork_with_secrets():
    jobs = [job for workflow in WORKFLOWS.values() for job in workflow["jobs"].values()]
    steps = [step for job in [*jobs, ACTION["runs"]] for step in job["steps"]]
    assert [step["run"] for step in steps if "${{" in step.get("run", "")] == []
    assert "pull_request_target" not in str(WORKFLOWS)


def test_our_own_replay_job_passes(action, monkeypatch):
    monkeypatch.chdir(REPO)
    given = WORKFLOWS["evals-replay.yml"]["jobs"]["replay"]["steps"][-1]["with"]
    done = action(**{**given, "args": re.sub(r"\$\{\{.*", "", given["args"])})
    assert (done.returncode, "gate met" in done.summary) == (0, True), done.stdout


def test_the_status_is_passed_only_if_something_was_evaluated(project, server, action):
    project.case()
    run("evals", "--model", "anthropic:m", "--record", "recs")
    project.case(report="Edited.")
    assert action(replay="recs", args="--allow-stale").outputs["status"] == "skipped"
    assert action(args="--dry-run").outputs["status"] == "skipped"
    assert action(require_key="True").outputs["status"] == "broken"
    assert action(args="--markdown\nmine.md").outputs["status"] == "passed"
    stale = action(replay="recs", args="--allow-stale\n--markdown=mine.md")
    assert stale.outputs["status"] == "skipped"


@pytest.mark.parametrize(
    ("model", "variables", "status"),
    [
        ("openai:m", {}, "passed"),
        ("openai:m", {"OPENAI_API_KEY": ""}, "skipped"),
        ("openai:m", {"OPENAI_API_KEY": None}, "passed"),  # A server of one's own.
        ("anthropic:m", {"ANTHROPIC_AUTH_TOKEN": "dummy"}, "passed"),
        ("mine", {"MY_KEY": "dummy"}, "passed"),
        ("mine", {}, "skipped"),
        ("replies:replies.jsonl", {}, "passed"),
        ("misspelt", {}, "broken"),
    ],
)
def test_a_run_needs_only_its_own_key(
    project, server, action, monkeypatch, model, variables, status
):
    project.case()
    project.replies({"class": "BUG"})
    project.write("skill-eval.toml", '[models.mine]\nspec = "openai:m"\napi_key_env = "MY_KEY"')
    project.commit()
    # If the checkout's settings were read, they could have the gate skipped.
    project.edit("skill-eval.toml", "MY_KEY", "NO_KEY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    for name, value in variables.items():
        if value is None:
            monkeypatch.delenv(name)
        else:
            monkeypatch.setenv(name, value)
    assert action(model=model, base="main").outputs["status"] == status


@pytest.mark.parametrize(
    ("model", "usual", "other"),
    [
        ("claude-code", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
        ("codex:m", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN"),
        ("opencode:openai/m", "OPENAI_API_KEY", "OPENCODE_AUTH_CONTENT"),
    ],
)
def test_a_preset_is_skipped_only_with_no_way_to_sign_in(
    project, action, monkeypatch, model, usual, other
):
    project.case()
    done = action(model=model)
    assert (done.outputs["status"], f"no key in {usual}" in done.summary) == ("skipped", True)
    monkeypatch.setenv(other, "dummy")
    done = action(model=model)  # With no consent, it stops before it looks for the client.
    assert "lets a model run commands" in done.stdout + done.stderr


def test_a_judge_with_no_key_is_no_reason_to_skip(project, server, action, monkeypatch):
    project.case()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert action(model="openai:m", judge="anthropic:m").outputs["status"] == "broken"


def test_stale_recordings_are_allowed_only_from_another_repository():
    """`head.repo.fork` is also true inside a repository that is itself a fork."""
    for text in (str(WORKFLOWS), (REPO / "docs/ci.md").read_text(encoding="utf-8")):
        assert "head.repo.full_name != github.repository && '--allow-stale'" in text.replace(
            "\\", ""
        )


def test_the_workflow_that_init_writes_keeps_a_baseline_and_skips_a_fork(
    project, server, action, monkeypatch
):
    project.cases(2)
    project.commit()  # The base has no settings yet.
    run("init", "--model=anthropic:m", "--ci=github")
    workflow = yaml.safe_load(project.read(".github/workflows/skill-evals.yml"))
    [step] = [each for each in workflow["jobs"]["evals"]["steps"] if each.get("id") == "evals"]
    assert step["env"] == {"ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}"}
    assert step["with"].keys() <= ACTION["inputs"].keys()
    given = {key: value for key, value in step["with"].items() if "${{" not in value}
    server.answer = lambda call: QUESTION if call.number == 2 else BUG
    on_main = action(**given, base="main")
    assert on_main.outputs["status"] == "failed"
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    baseline = f"{on_main.outputs['results']}/run.jsonl"
    done = action(**given, base="main", changed_only="true", baseline=baseline)
    assert (done.outputs["status"], "in the baseline too" in done.summary) == ("passed", True)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    assert action(**given, base="main").outputs["status"] == "skipped"


def test_a_presets_client_is_installed_away_from_the_checkout(project, action, monkeypatch):
    """The stand-in for npm installs a program that only says that it was started."""
    project.write("skills/triage/evals/evals.json", [{"prompt": "Go.", "must_not": ["Harm."]}])
    npm = f"""#!/bin/sh
echo "$PWD $*" > "{project.root}/asked"
mkdir bin
printf '#!/bin/sh\\ntouch "{project.root}/started"\\n' > bin/codex
chmod +x bin/codex
"""
    project.write("bin/npm", npm).chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.root / 'bin'}:/usr/bin:/bin")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9")
    if shutil.which("codex"):
        pytest.skip("this machine has a client of its own, which must not be started")
    action(model="codex", paths="skills", args="--allow-commands")
    folder, *_, package = project.read("asked").split()
    assert "skill-eval-clients" in folder
    assert package in (REPO / "tools/skill-evals/scripts/with_clients.sh").read_text()
    assert (project.root / "started").exists()


def test_a_change_to_the_settings_is_said_to_be_untested(project, server, action):
    project.case()
    project.write("skill-eval.toml", "jobs = 1")
    project.commit()
    assert "Settings not tested" not in action(model="openai:m", base="main").stdout
    project.write("skill-eval.toml", "jobs = 2")
    assert "Settings not tested" in action(model="openai:m", base="main").stdout


@pytest.mark.parametrize(("version", "jobs", "is_named"), [(2, 1, False), (1, 2, True)])
def test_only_our_part_of_a_pyproject_counts(project, server, action, version, jobs, is_named):
    text = "[tool.skill-eval]\njobs = {}\n\n[project]\nversion = '{}'\n"
    project.case()
    project.write("pyproject.toml", text.format(1, 1))
    project.commit()
    project.write("pyproject.toml", text.format(jobs, version))
    assert ("Settings not tested" in action(model="openai:m", base="main").stdout) == is_named
