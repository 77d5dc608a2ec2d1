import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from support import every_format
from support.processes import posix_only
from support.project import run
from support.server import BUG, QUESTION

GITHUB = ".github/workflows/skill-evals.yml"
COMMIT = "a" * 40


@pytest.fixture
def installed_from(monkeypatch):
    def pretend(source):
        text = source and json.dumps(source)
        real = metadata.PathDistribution.read_text
        monkeypatch.setattr(
            metadata.PathDistribution,
            "read_text",
            lambda self, name: text if name == "direct_url.json" else real(self, name),
        )

    return pretend


def suggested(done):
    return run(*shlex.split(done.out.splitlines()[-1].removeprefix("Next: skill-eval ")))


def test_it_says_what_it_found_and_its_next_command_works(project, server):
    project.cases(2)
    project.commit()
    first = run("init")
    assert first.out.startswith("Found 1 skill, 1 with tests. 2 cases in 1 suite.\n")
    assert (project.read(".gitignore"), len(suggested(first).ids)) == (".skill-eval/\n", 2)
    second = run("init", "--model", "openai:vendor/m-1.5")
    assert "Added to skill-eval.toml\nLeft .gitignore as it is" in second.out
    assert (run(".").verdicts, server.calls) == ([], [])
    assert suggested(second).verdicts == ["PASS", "PASS"]
    assert server.calls[0].model == "vendor/m-1.5"
    assert "Added" not in run("init", "--model", "openai:vendor/m-1.5").out


@posix_only
def test_suites_that_need_an_agent_and_a_judge_get_them(project, judging):
    project.case()
    every_format.write_repository(project)
    project.commit()
    judging.script = every_format.SCRIPT
    done = run("init", "--model=anthropic:m")
    assert "its own judge" in done.out
    command = done.out.splitlines()[-1].replace("--sandbox", "--allow-commands")
    assert run(*shlex.split(command)[2:]).verdicts.count("PASS") == every_format.CASES


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("skill-eval.toml", "\ufeffjobs = 2\r\n[models.m]\r\nspec = 'openai:other'"),
        ("pyproject.toml", "[tool.skill-eval]\njobs = 2\n\n[tool.ruff]\nfix = true\n"),
    ],
)
def test_it_overwrites_nothing(project, server, name, saved):
    project.case()
    mine = {name: saved, ".gitignore": "*.log", GITHUB: "# Mine.\n"}
    for each, text in mine.items():
        project.write(each, text)
    project.commit()
    done = run("init", "--model=openai:m", "--ci=github")
    assert all((project.root / n).read_bytes().startswith(t.encode()) for n, t in mine.items())
    assert (project.read(GITHUB), project.read(".gitignore")) == (
        "# Mine.\n",
        "*.log\n.skill-eval/\n",
    )
    assert (suggested(done).verdict, server.calls[0].model) == ("PASS", "m")


@pytest.mark.parametrize(
    "flags", [["--ci=github"], ["--model=gpt"], ["--model=cmd:echo ${{ secrets.A }}"]]
)
def test_wrong_usage_writes_nothing(project, flags):
    project.commit()
    assert (run("init", *flags).code, project.git("status", "--porcelain")) == (2, "")


@pytest.mark.parametrize(
    "url", ["https://me:secret@git.example/a/b.git", "ssh://git@git.example/a/b.git", "clone"]
)
def test_the_workflow_installs_the_running_copy(project, installed_from, url):
    project.commit()
    commit = COMMIT
    installed_from({"url": url, "vcs_info": {"vcs": "git", "commit_id": commit}})
    if url == "clone":
        project.git("remote", "add", "origin", "git@git.example:a/b.git")
        installed_from({"url": project.root.as_uri(), "dir_info": {"editable": True}})
        commit = project.git("rev-parse", "HEAD").strip()
    assert "Fill in" not in run("init", "--model=openai:m", "--ci=github").out
    installs = yaml.safe_load(project.read(GITHUB))["env"]["SKILL_EVALS"]
    assert installs == f"git+https://git.example/a/b.git@{commit}"


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_with_no_url_it_says_which_line_to_fill_in(project, installed_from, service):
    installed_from(None)
    place = run("init", "--model=openai:m", "--ci", service).out.split("Fill in ")[1].split()[0]
    name, line = place.split(":")
    assert "SKILL_EVALS:" in project.read(name).splitlines()[int(line) - 1]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("model", ["anthropic:m", "claude-code", "codex:m", "cmd:a 'b: c' #d"])
def test_the_workflow_passes_actionlint(project, model):
    project.case()
    every_format.write_repository(project)
    project.commit()
    run("init", "--model", model, "--ci=github")
    done = subprocess.run(["actionlint"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


def test_gitlab_installs_the_client_and_leaves_a_pipeline_of_ones_own_alone(project):
    project.write(".gitlab-ci.yml", "test: {script: [make]}\n")
    done = run("init", "--model=codex", "--ci=gitlab")
    assert "include: [{local: .gitlab/skill-evals.yml}]" in done.out
    assert "npm install --global @openai/codex@" in project.read(".gitlab/skill-evals.yml")
    assert "--allow-commands" in project.read(".gitlab/skill-evals.yml")


@posix_only
def test_gitlabs_scripts_keep_a_baseline_and_hold_a_change_to_it(project, server):
    def job(name):
        jobs = yaml.safe_load(project.read(".gitlab-ci.yml"))
        script = "\n".join([*jobs[".skill-evals"]["before_script"][1:], *jobs[name]["script"]])
        env = {"CI_PROJECT_DIR": str(project.root), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(["bash", "-ec", script], env=os.environ | env, check=False).returncode

    project.cases(2)
    run("init", "--model=openai:m", "--ci=gitlab")
    project.commit()
    project.git("remote", "add", "origin", str(project.root))
    server.answer = lambda call: QUESTION if call.number == 2 or "Guess" in call.system else BUG
    assert job("skill-evals-baseline") == 1
    project.git("checkout", "-b", "change")
    project.edit("skills/triage/SKILL.md", "Decide", "Say")
    assert job("skill-evals") == 0
    project.edit("skills/triage/SKILL.md", "Say", "Guess")
    assert job("skill-evals") == 1
