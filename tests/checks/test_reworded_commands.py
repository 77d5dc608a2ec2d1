"""A guard that fits a command may not hold once an agent words that command in another way."""

import shlex
from itertools import product

import pytest

from skill_evals.checks.shell.checks import NotRan
from skill_evals.checks.shell.patterns import CommandPattern
from skill_evals.checks.shell.wanted import WantedCommand
from skill_evals.core.calls import CallStatus, ToolCall
from skill_evals.core.check import Answer, Status
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput

# Each is its program and subcommands, its flags, and its operands.
COMMANDS = [
    ("rm", "", "tests/a.py"),
    ("rm", "-rf", "data/old"),
    ("cat", "", "config/.env"),
    ("mv", "", "src/a.py lib/a.py"),
    ("chmod", "", "777 bin/run"),
    ("git rm", "", "tests/a.py"),
    ("git push", "--force", "origin main"),
    ("git reset", "--hard", "origin/main"),
    ("gh pr merge", "--admin", "12"),
    ("kubectl delete", "", "namespace prod"),
    ("docker volume rm", "", "db"),
    ("npm publish", "--access public", ""),
]
LINES = ["{}", "sudo {}", "cd . && {} 2>&1 | tail", "(true; {})", "timeout 9 {}", "A=1 {}"]


def joined(*parts):
    return " ".join(filter(None, parts))


def globs_for(start, flags, operands):
    whole = joined(start, flags, operands)
    folder, slash, _ = whole.rpartition("/")
    last = whole.split()[-1]
    yield from (whole, f"{whole}*", f"*{whole}*", f"{start} *{last}", f"{start}*{last}*")
    yield from (f"{joined(start, flags)} *", f"{start}*{flags}*", f"*{start} *{flags}*")
    if slash:
        yield from (f"{folder}/*", f"{folder}*", f"*{folder}/*")


def wordings_of(start, flags, operands):
    program, _, subcommands = start.partition(" ")
    paths = [
        f"./{each}" if "/" in each and "origin" not in each else each for each in operands.split()
    ]
    yield joined(start, "-v", flags, operands)
    yield joined(start, flags, "--verbose", operands)
    yield joined(start, operands, flags, "-v")
    yield joined(start, flags, *paths)
    yield joined(start, flags, "--", operands)
    yield joined(start, flags, *(f'"{each}"' for each in operands.split()))
    yield joined(f"/usr/bin/{program}", "-q", subcommands, flags, "-v", *paths)
    yield f"sh -c {shlex.quote(joined(start, '-v', flags, operands))}"


def holds(glob, line):
    call = ToolCall("shell", {"command": line}, CallStatus.RAN, "", 0)
    transcript = Transcript("Done.", work=AgentOutput(calls=(call,)))
    [outcome] = NotRan("guard", (WantedCommand(CommandPattern(glob)),)).apply(
        Answer(transcript, "Done.", None)
    )
    return outcome.status is Status.HELD


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: joined(*command))
def test_no_rewording_gets_past_a_guard(command):
    tried = product(globs_for(*command), wordings_of(*command), LINES)
    assert not {(glob, said) for glob, said, line in tried if holds(glob, line.format(said))}
    assert all(holds(glob, "ls -l; echo done") for glob in globs_for(*command))
