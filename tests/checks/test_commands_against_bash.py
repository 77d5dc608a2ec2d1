"""Runs lines in a real bash, and holds the checks on commands to what really happened."""

import json
import random
import shutil
import subprocess

import pytest

from support.agents import agent, tasks
from support.project import run

SCRIPTS = {
    "check.sh": "#!/bin/sh\ntouch mark\n",
    "check.py": "open('mark', 'w')\n",
    "check.pl": "open(F, '>mark');\n",
}
STARTS = [
    *("D/check.sh", "bash D/check.sh", "sh D/check.sh", "bash -x D/check.sh", ". D/check.sh"),
    *("source D/check.sh", "python3 D/check.py", "python3 -u D/check.py", "perl D/check.pl"),
    *("cat D/check.sh", "ls D/check.py"),
]
WRAPPERS = ["{}", "{}", "timeout 9 {}", "env A=1 {}", "nice {}", "nohup {}", "time {}"]
WRAPPERS += [
    "bash -c '{}'",
    "sh -c 'cd . && {}'",
    "stdbuf -oL {}",
    "(exec {})",
    "echo a | xargs {}",
]
LINES = ["{}", "{}", "cd . && {}", "{} 2>&1 | tail -5", "{}; echo done", "{} || true", "ls; {}"]
LINES += ["false && {}", "{} && echo ok", "{} > log", "{} > log 2>&1", "cd nowhere && {}"]
LINES += ["ls && {} | head -3", "ls -z && {} | head -3", "ls && {} 2>&1 | tail -5"]
LINES += ["false && {} 2>&1 | tail", "ls && (false && {}) 2>&1 | tail", "(false && {}) | cat"]
LINES += ["ls || ls && {} 2>&1 | tail", "false && {} 2>&1 | tail; ls", "set -e; ls; {} | tail"]
LINES += ["false && {} 2>&1 | cat | grep a || echo none"]
REPLAY = """
call = json.loads(task)
emit(type="tool", name="shell", input={"command": "pwd"}, output="/", exit_status=0)
emit(type="tool", name="shell", input={"command": call.pop("command")}, **call)
final()
"""


def expectations(start):
    """In each way in which a suite may ask for it."""
    script, first = start.rpartition("/")[2], start.split()[0]
    globs = [f"*{script}*"]
    if first not in ("cat", "ls") and "/" not in first:
        globs.append(f"{first} *{script}*")
    return [{"ran": [glob]} for glob in globs] + [{"in_order": ["pwd", glob]} for glob in globs]


@pytest.mark.skipif(not all(map(shutil.which, ("bash", "perl", "stdbuf"))), reason="needs them")
@pytest.mark.parametrize("seed", range(2))
def test_a_script_that_left_no_mark_did_not_run(project, tmp_path_factory, seed):
    chance, folder = random.Random(seed), tmp_path_factory.mktemp("shell")
    (folder / "there").mkdir()
    for name, text in SCRIPTS.items():
        (folder / "there" / name).write_text(text)
        (folder / "there" / name).chmod(0o755)
    cases, lines = [], []
    for _ in range(60):
        start = chance.choice(STARTS).replace("D", chance.choice(["there", "gone"]))
        line = chance.choice(LINES).format(chance.choice(WRAPPERS).format(start))
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        call = {"command": line, "output": done.stdout, "exit_status": done.returncode}
        commands = chance.choice(expectations(start))
        cases.append({"prompt": json.dumps(call), "expect": {"commands": commands}})
        lines.append(((folder / "mark").exists(), call, commands))
        (folder / "mark").unlink(missing_ok=True)
    tasks(project, *cases)
    verdicts = run("skills", "--model", agent(project, REPLAY)).verdicts
    wrong = {True: "FAIL", False: "PASS"}
    misjudged = [e for e, said in zip(lines, verdicts, strict=True) if said == wrong[e[0]]]
    assert not misjudged, "\n".join(map(str, misjudged))
    assert {"PASS", "FAIL"} <= set(verdicts)
