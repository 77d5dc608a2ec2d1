"""Times the harness beside a bare client and its peers, and beside its own first release.

Usage: speed.py PEERS_PYTHON [ROUNDS]. It prints two tables of docs/speed.md, and exits 1 if a
target is missed. SUITES names a project to print and lint, such as a checkout of Apache Magpie.
The default is the first release itself.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import HERE, REPO, RUN, SKILL_EVAL, empty_folder, in_turns, server, write_cases

PEERS = {"pydantic-evals": "pydantic_evals", "Inspect AI": "inspect_ai"}
FIRST_RELEASE = "e629055"


def against_peers(python: str, rounds: int) -> Iterator[bool]:
    scripts = {"pydantic-evals": "with_pydantic_evals.py", "Inspect AI": "with_inspect.py"}
    runs = {"Bare client": [sys.executable, str(HERE / "contenders/bare.py")], "skill-eval": RUN}
    runs |= {name: [python, str(HERE / "contenders" / file)] for name, file in scripts.items()}
    starts = {"Bare client": [sys.executable, "-c", "import asyncio, json"]}
    starts |= {"skill-eval": [SKILL_EVAL, "--version"]}
    starts |= {name: [python, "-c", f"import {module}"] for name, module in PEERS.items()}
    with empty_folder():
        write_cases(1000)
        with Path("prompts.jsonl").open("wb") as prompts:
            argv = [SKILL_EVAL, "evals", "--format", "jsonl"]
            subprocess.run(argv, stdout=prompts, stderr=subprocess.DEVNULL, check=True)
        with server(0):
            quick = in_turns(runs, rounds)
        with server(0.2):
            slow = in_turns(runs, rounds)
        start = in_turns(starts, 9)
    rows = [
        ("Wall time at 200 ms, s", {n: c.wall for n, c in slow.items()}, ["Bare client"], 1.08),
        ("CPU at 0 ms, s", {n: c.cpu for n, c in quick.items()}, PEERS, 0.7),
        ("Peak memory, MB", {n: c.megabytes for n, c in quick.items()}, PEERS, 0.7),
        ("Start-up, s", {n: c.wall for n, c in start.items()}, PEERS, 0.07),
    ]
    print(f"| | {' | '.join(runs)} | Ratio | Target |\n|{'---|' * 7}")
    for title, figures, against, target in rows:
        ratio = figures["skill-eval"] / min(figures[name] for name in against)
        cells = " | ".join(f"{figure:.3g}" for figure in figures.values())
        whose = "the best peer" if against is PEERS else "the floor"
        print(f"| {title} | {cells} | {ratio:.2f} of {whose} | {target:g} |", flush=True)
        yield ratio <= target


def install_the_first_release() -> str:
    """Unpack it from git into the folder `release`, and return its command."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=REPO)
    Path("release").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd="release", check=True)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    subprocess.run(["venv/bin/pip", "install", "./release"], check=True, capture_output=True)
    return str(Path("venv/bin/skill-eval").absolute())


def against_the_first_release(rounds: int) -> Iterator[bool]:
    """On a copy of the suites outside any git repository."""
    with empty_folder():
        programs = {"Today": SKILL_EVAL, FIRST_RELEASE: install_the_first_release()}
        suites = REPO / os.environ["SUITES"] if "SUITES" in os.environ else "release"
        shutil.copytree(suites, "project", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        os.chdir("project")
        works = {"Print mode": (["tools/skill-evals/evals"], 0.6), "`lint`": (["lint", "."], 0.7)}
        print(f"\n| CPU, s | {' | '.join(programs)} | Ratio | Target |\n|{'---|' * 5}")
        for title, (arguments, target) in works.items():
            commands = {name: [program, *arguments] for name, program in programs.items()}
            now, then = (cost.cpu for cost in in_turns(commands, rounds, (0, 1)).values())
            print(f"| {title} | {now:.2f} | {then:.2f} | {now / then:.2f} | {target} |", flush=True)
            yield now / then <= target


if __name__ == "__main__":
    peers, rounds = str(Path(sys.argv[1]).absolute()), int(sys.argv[2]) if sys.argv[2:] else 3
    met = [*against_peers(peers, rounds), *against_the_first_release(9)]
    sys.exit(0 if all(met) else "A target was missed.")
