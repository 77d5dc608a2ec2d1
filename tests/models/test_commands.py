import os
import signal
import subprocess
import sys

import pytest

from skill_evals.core.commands import split_command
from support.processes import is_gone, posix_only, wait_until
from support.project import COMMAND, run

ANSWER = """print('{"class": "BUG"}', flush=True)\n"""
START_CHILD = """\
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
with open("pids.tmp", "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename("pids.tmp", "pids")
"""


def family_is_gone(project):
    return wait_until(lambda: all(is_gone(int(pid)) for pid in project.read("pids").split()))


def test_a_command_gets_the_whole_prompt_on_stdin(project):
    project.case()
    model = project.script(f"open('seen', 'wb').write(open(0, 'rb').read())\n{ANSWER}")
    assert run("evals", "--model", f"cmd:{model}").verdict == "PASS"
    assert project.read("seen") + "\n" == run("evals", "--prompt-only").out


def test_a_command_need_not_read_a_large_prompt(project):
    project.case(report="x" * 2_000_000)
    assert run("evals", "--cli", project.script(ANSWER)).verdict == "PASS"


@posix_only
@pytest.mark.parametrize(
    ("then", "timeout", "said"),
    [
        ("time.sleep(120)", 3, "timed out after 3 s"),
        ("while True: print('x' * 65536)", 60, "more than the limit of 10 MB"),
        (ANSWER, 60, "PASS"),
    ],
)
def test_a_command_is_ended_with_its_children(project, then, timeout, said):
    project.case()
    result = run("evals", "--cli", project.script(START_CHILD + then), "--timeout", timeout)
    assert said in result.out
    assert family_is_gone(project)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_ends_the_children_and_leaves_a_whole_log(project, name):
    project.case()
    model = project.script(f"{START_CHILD}time.sleep(120)")
    with subprocess.Popen(
        [*COMMAND, "evals", "--cli", model, "--out", "run.jsonl"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as harness:
        assert wait_until((project.root / "pids").exists)
        harness.send_signal(getattr(signal, name))
        assert b"Traceback" not in harness.communicate()[1]
    assert harness.returncode == 130
    assert family_is_gone(project)
    assert project.events()[-1]["stopped"] == "it was interrupted"


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("no-such-program", "is not a program that can be run"),
        ("A=1 model", "start with `env`"),
        ("model | tee log", "no shell runs it"),
        ("model 'open", "No closing quotation"),
    ],
)
def test_a_command_that_cannot_run_is_wrong_usage(project, command, advice):
    project.case()
    result = run("evals", "--cli", command)
    assert result.code == 2
    assert advice in result.err


def test_backslashes_are_kept_on_windows():
    command = r'C:\tools\model.exe --from "C:\My Models\a #1.bin"'
    wanted = [r"C:\tools\model.exe", "--from", r"C:\My Models\a #1.bin"]
    assert split_command(command, windows=True) == wanted


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has .cmd shims")
def test_a_cmd_shim_runs(project, monkeypatch):
    project.case()
    project.write("bin/model.cmd", '@echo {"class": "BUG"}\r\n')
    monkeypatch.setenv("PATH", str(project.root / "bin"), prepend=os.pathsep)
    assert run("evals", "--cli", "model").verdict == "PASS"
