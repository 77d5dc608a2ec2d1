"""Times the harness beside a bare client and its peers, and at ten times the size. POSIX only.

Usage: speed.py PEERS_PYTHON [ROUNDS]. It prints the tables of docs/speed.md, and exits 1 if a
target is missed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
STEP = HERE.parent / "evals/issue-triage/step-1-classify/fixtures"
SKILL_EVAL = str(Path(sys.executable).with_name("skill-eval"))
RUN = [SKILL_EVAL, "evals", "--model", "openai:m", "--jobs", "32"]
PEERS = {"pydantic-evals": "pydantic_evals", "Inspect AI": "inspect_ai"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(argv: Sequence[str]) -> Cost:
    """The command must succeed."""
    started = time.perf_counter()
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, argv
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def in_turns(commands: dict[str, list[str]], rounds: int) -> dict[str, Cost]:
    """The median of each figure. They take turns, so that a busy spell falls on all alike."""
    turns = [[measure(argv) for argv in commands.values()] for _ in range(rounds)]
    return {
        name: Cost(*map(median, zip(*costs, strict=True)))
        for name, *costs in zip(commands, *turns, strict=True)
    }


@contextmanager
def server(latency: float) -> Iterator[None]:
    argv = [sys.executable, str(HERE / "server.py"), str(latency)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        url = f"http://127.0.0.1:{process.stdout.readline().strip()}/v1"
        os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="dummy", NO_PROXY="127.0.0.1")
        try:
            yield
        finally:
            process.kill()


@contextmanager
def project(cases: int) -> Iterator[None]:
    """Our own classify step, with one exact check a case, as the peers have."""
    with tempfile.TemporaryDirectory() as root:
        os.chdir(root)
        shutil.copytree(HERE.parents[2] / "skills/issue-triage", "skills/issue-triage")
        fixtures = Path("evals/issue-triage/classify/fixtures")
        shutil.copytree(
            STEP, fixtures, ignore=shutil.ignore_patterns("case-*", "output-schema.json")
        )
        report = next(STEP.glob("case-1-*/report.md")).read_text(encoding="utf-8")
        for number in range(cases):
            (case := fixtures / f"case-{number}").mkdir()
            (case / "report.md").write_text(f"{report}\nSeen {number} times.\n", encoding="utf-8")
            (case / "expected.json").write_text('{"class": "BUG"}', encoding="utf-8")
        with Path("prompts.jsonl").open("wb") as prompts:
            argv = [SKILL_EVAL, "evals", "--format", "jsonl"]
            subprocess.run(argv, stdout=prompts, stderr=subprocess.DEVNULL, check=True)
        yield
        os.chdir(HERE)


def against_peers(python: str, rounds: int) -> Iterator[bool]:
    scripts = {"pydantic-evals": "with_pydantic_evals.py", "Inspect AI": "with_inspect.py"}
    runs = {"Bare client": [sys.executable, str(HERE / "contenders/bare.py")], "skill-eval": RUN}
    runs |= {name: [python, str(HERE / "contenders" / file)] for name, file in scripts.items()}
    starts = {"Bare client": [sys.executable, "-c", "import asyncio, json"]}
    starts |= {"skill-eval": [SKILL_EVAL, "--version"]}
    starts |= {name: [python, "-c", f"import {module}"] for name, module in PEERS.items()}
    with project(1000):
        with server(0):
            quick = in_turns(runs, rounds)
        with server(0.2):
            slow = in_turns(runs, rounds)
        start = in_turns(starts, 9)
    rows = [
        ("Wall time at 200 ms, s", {n: c.wall for n, c in slow.items()}, ["Bare client"], 1.2),
        ("CPU at 0 ms, s", {n: c.cpu for n, c in quick.items()}, PEERS, 0.5),
        ("Peak memory, MB", {n: c.megabytes for n, c in quick.items()}, PEERS, 1),
        ("Start-up, s", {n: c.wall for n, c in start.items()}, PEERS, 0.1),
    ]
    print(f"| | {' | '.join(runs)} | Ratio | Target |\n|{'---|' * 7}")
    for title, figures, against, target in rows:
        ratio = figures["skill-eval"] / min(figures[name] for name in against)
        cells = " | ".join(f"{figure:.3g}" for figure in figures.values())
        whose = "the best peer" if against is PEERS else "the floor"
        print(f"| {title} | {cells} | {ratio:.2f} of {whose} | {target:g} |", flush=True)
        yield ratio <= target


def at_scale() -> Iterator[bool]:
    commands = {
        "run --record": [*RUN, "--record", "recordings", "--out", "run.jsonl"],
        "run --replay": [*RUN, "--replay", "recordings"],
        "lint": [SKILL_EVAL, "lint", "."],
        "report --html": [SKILL_EVAL, "report", "run.jsonl", "--html", "report.html"],
    }
    costs = []
    for cases in (1000, 10_000):
        with project(cases), server(0):
            costs.append([measure(argv) for argv in commands.values()])
    print("\n| | 1,000 cases | 10,000 cases |\n|---|---|---|")
    for name, small, large in zip(commands, *costs, strict=True):
        cells = " | ".join(f"{c.cpu:.1f} s of CPU, {c.megabytes:.0f} MB" for c in (small, large))
        print(f"| `{name}` | {cells} |")
        yield large.cpu <= 10 * small.cpu and large.megabytes <= 10 * small.megabytes


if __name__ == "__main__":
    peers = str(Path(sys.argv[1]).absolute())
    met = [*against_peers(peers, int(sys.argv[2]) if sys.argv[2:] else 3), *at_scale()]
    sys.exit(0 if all(met) else "A target was missed.")
