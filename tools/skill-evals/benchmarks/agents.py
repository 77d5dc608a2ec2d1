"""Times agent trials beside the same client started bare, and beside `claude plugin eval`.

Usage: agents.py [WORD]. It prints a table of docs/speed.md, or only the rows that have the word,
and exits 1 if a target is missed. It starts real clients, so run it with `make bench-agents`.
"""

import asyncio
import json
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from measuring import HERE, REPO, SKILL_EVAL, empty_folder, in_turns, write

from skill_evals.core.work import Task
from skill_evals.models.config import ModelConfig
from skill_evals.solvers.clients.base import Turn
from skill_evals.solvers.clients.programs import client_for
from skill_evals.workspace.folder import fresh_workspace

sys.path.append(str(REPO / "tests"))
from support.plugin_suite import load
from support.scripted_model import Load, ScriptedModel, Shell

TRIALS, JOBS, ROUNDS = 40, 2, 3
CLIENTS = {
    "Claude Code": "claude-code",
    "Codex": "codex",
    "OpenCode": "opencode:anthropic/claude-sonnet-4-5",
}
SKILL = "---\nname: notes\ndescription: Counts notes. Use when asked to.\n---\n\nCount with wc.\n"


@contextmanager
def scripted(*steps: object) -> Iterator[None]:
    with ScriptedModel({"Count note": [*steps, "Counted."]}) as model, empty_folder():
        os.environ.update(ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY="dummy")
        os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", OPENAI_API_KEY="dummy")
        yield


async def write_launch(spec: str) -> None:
    """The bare client gets the arguments and variables that the preset gives."""
    client = client_for(ModelConfig(spec, spec))
    async with fresh_workspace(Task("", skill=""), None, client.skills_dir) as workspace:
        launch = client.launch(Turn(workspace, ""))
    argv = [client.program, *launch.arguments]
    text = json.dumps({"argv": argv, "env": launch.env, "skills_dir": client.skills_dir})
    write("launch.json", text.replace(str(workspace.root), "{root}"))


def trials(spec: str) -> tuple[float, float]:
    """In each, the agent loads a skill, runs a command that writes a file, and answers."""
    with scripted(Load("notes"), Shell("echo one | wc -l > count.txt")):
        write("skills/notes/SKILL.md", SKILL)
        expect = {"skills": {"loaded": ["notes"]}, "commands": {"ran": ["wc -l"]}}
        tasks = [{"prompt": f"Count note {n}.", "expect": expect} for n in range(TRIALS)]
        write("evals/evals.json", {"skill_name": "notes", "evals": tasks})
        asyncio.run(write_launch(spec))
        bare = [sys.executable, str(HERE / "contenders/bare_agent.py"), str(TRIALS), str(JOBS)]
        return beside([SKILL_EVAL, "evals", f"--model={spec}"], bare)


def plugin_evals() -> tuple[float, float]:
    with scripted(load("notes")):
        write(".claude-plugin/plugin.json", {"name": "kit"})
        write("skills/notes/SKILL.md", SKILL)
        for number in range(TRIALS):
            case = f"evals/case-{number}"
            write(f"{case}/prompt.md", f"---\nallowed_tools: [Skill]\n---\nCount note {number}.\n")
            write(f"{case}/graders/says.md", "---\ntype: regex\npattern: Counted\n---\n")
            write(f"{case}/graders/loads.md", "---\ntype: tool_used\ntool: Skill\n---\n")
        os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        theirs = ["claude", "plugin", "eval", ".", "--trust-plugin", "--no-publish"]
        theirs += ["--runs=1", "--ablation=none", f"-j{JOBS}"]
        return beside([SKILL_EVAL, ".", "--model=claude-code"], theirs)


def beside(ours: list[str], other: list[str]) -> tuple[float, float]:
    commands = {"ours": [*ours, "--allow-commands", f"--jobs={JOBS}"], "other": other}
    costs = in_turns(commands, ROUNDS)
    return costs["ours"].wall, costs["other"].wall


def row(title: str, seconds: tuple[float, float], target: float) -> bool:
    ours, other = seconds
    print(f"| {title} | {ours:.1f} | {other:.1f} | {ours / other:.2f} | {target} |", flush=True)
    return ours / other <= target


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Real clients run only with nothing but loopback. Use `make bench-agents`.")
    word, met = "".join(sys.argv[1:]), []
    print("| Wall time, s | skill-eval | The other | Ratio | Target |\n|---|---|---|---|---|")
    for name, spec in CLIENTS.items():
        if word in (title := f"{name}, beside itself started bare"):
            met.append(row(title, trials(spec), 1.1))
    if word in (title := "Plugin evals, beside `claude plugin eval`"):
        met.append(row(title, plugin_evals(), 1))
    sys.exit(0 if all(met) else "A target was missed.")
