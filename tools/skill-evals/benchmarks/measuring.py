"""What the benchmarks share: timing a command, a server to ask, and a project to run."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
REPO = HERE.parents[2]
STEP = HERE.parent / "evals/issue-triage/step-1-classify/fixtures"
SKILL_EVAL = str(Path(sys.executable).with_name("skill-eval"))
RUN = [SKILL_EVAL, "evals", "--model", "openai:m", "--jobs", "32"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(argv: Sequence[str], statuses: Sequence[int] = (0,)) -> Cost:
    """The command must end with one of the statuses. POSIX only."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(argv, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            output.seek(0)
            ending = output.read()[-2000:].decode(errors="replace")
            sys.exit(f"{' '.join(argv)} exited {process.returncode}:\n{ending}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes)


def in_turns(
    commands: dict[str, list[str]], rounds: int, statuses: Sequence[int] = (0,)
) -> dict[str, Cost]:
    """The median of each figure. They take turns, so that a busy spell falls on all alike."""
    turns = [[measure(argv, statuses) for argv in commands.values()] for _ in range(rounds)]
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
def empty_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as root, chdir(root):
        yield


def write(path: str, content: object) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content)
    Path(path).write_text(text, encoding="utf-8")


def write_cases(number: int) -> None:
    """Our own classify step, with one exact check a case, as the peers have."""
    shutil.copytree(REPO / "skills/issue-triage", "skills/issue-triage")
    fixtures = Path("evals/issue-triage/classify/fixtures")
    shutil.copytree(STEP, fixtures, ignore=shutil.ignore_patterns("case-*", "output-schema.json"))
    report = next(STEP.glob("case-1-*/report.md")).read_text(encoding="utf-8")
    for each in range(number):
        (case := fixtures / f"case-{each}").mkdir()
        (case / "report.md").write_text(f"{report}\nSeen {each} times.\n", encoding="utf-8")
        (case / "expected.json").write_text('{"class": "BUG"}', encoding="utf-8")
