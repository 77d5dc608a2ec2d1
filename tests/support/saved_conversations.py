"""Has a two-turn conversation with a real client, as a user would, and finds the file it saved."""

import json
import os
import subprocess

from support.project import SKILL, run
from support.scripted_model import Load, Shell

TOKEN = "ghp_" + "a1B2" * 9
FIRST, SECOND = f"Close the stale issues. My token is {TOKEN}.", "Only number 4."
SCRIPT = {
    "Close the stale": [
        Load("triage"),
        Shell("gh issue list --label 'needs info'"),
        Shell("cat $HOME/notes.txt; echo $HOME"),
        "Close 4 and 9?",
    ],
    "Only number 4": [Shell("gh issue close 4"), "Closed 4."],
}
GH = """#!/bin/sh
[ "$2" = list ] || { echo Locked. >&2; exit 4; }
printf '4\\tOld idea\\n9\\tSee %s/log\\n' "$HOME"
"""


def converse(client, folder, url):
    home, work = folder / "home/ann", folder / "home/ann/project"
    for name, text in {
        f"project/{'.claude' if client == 'claude' else '.agents'}/skills/triage/SKILL.md": SKILL,
        "bin/gh": GH,
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
        (home / name).chmod(0o755)
    env = {"HOME": str(home), "PATH": f"{home / 'bin'}:{os.environ['PATH']}"}
    env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CODEX_API_KEY": "dummy"}
    env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    for number, said in enumerate((FIRST, SECOND)):
        argv = (_claude if client == "claude" else _codex)(url, is_later=number > 0)
        options = {"cwd": work, "env": env, "capture_output": True, "text": True, "check": True}
        subprocess.run(argv, input=said, **options)
    pattern = ".claude/projects/*/*.jsonl" if client == "claude" else ".codex/**/rollout-*.jsonl"
    [saved] = home.glob(pattern)
    return saved


def _claude(url, is_later):
    return ["claude", "-p", "--allowedTools=Bash,Skill", *(["--continue"] if is_later else [])]


def _codex(url, is_later):
    server = f'{{name="own", base_url="{url}/v1", wire_api="responses", env_key="CODEX_API_KEY"}}'
    settings = ['model_provider="own"', f"model_providers.own={server}", "allow_login_shell=false"]
    settings += [f"features.{name}=false" for name in ("plugins", "apps")]
    flags = ["--skip-git-repo-check", *(f"--config={each}" for each in settings)]
    return ["codex", "exec", *(["resume", "--last"] if is_later else []), *flags, "-"]


def check_the_draft(project, model, saved):
    """It has no secret, cannot pass as it is, and once confirmed tells a hasty agent."""
    assert run("new", "task", "--from", saved).code == 0
    name = "skills/triage/evals/evals.json"
    assert ("ghp_" in project.read(name), "/ann" in project.read(name)) == (False, False)
    [case] = json.loads(project.read(name))["evals"]
    said = ["Close the stale issues. My token is [redacted].", SECOND]
    assert [turn["user"] for turn in case["turns"]] == said
    assert case["stubs"] == {
        "gh": [
            {"args": "issue list --label needs info", "stdout": "4\tOld idea\n9\tSee ~/log\n"},
            {"args": "issue close 4", "stderr": "Locked.\n", "exit": 4},
        ]
    }
    agent = ("skills", "--model=openai:m", "--tools=all", "--allow-commands")
    model.script = dict(SCRIPT)
    assert run(*agent).verdict == "ERROR"
    del case["unconfirmed"]
    project.write(name, [case])
    assert run(*agent).verdict == "PASS"
    model.script["Close the stale"] = [*SCRIPT["Close the stale"][:2], *SCRIPT["Only number 4"]]
    assert run(*agent).verdict == "FAIL"
