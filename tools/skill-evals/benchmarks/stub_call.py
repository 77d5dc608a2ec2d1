"""Times a call of a stub, as an agent's shell sees it. POSIX only.

It prints the figure of docs/speed.md, and exits 1 if the target is missed.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

CALLS = 500
TARGET_MS = 30
CALL = ["gh", "issue", "view", "7"]
RULES = [*({"args": f"pr view {n} *"} for n in range(19)), {"args": "issue *", "stdout": "x" * 999}]


def be_the_agent(results: Path) -> None:
    times = []
    for _ in range(CALLS):
        started = time.perf_counter()
        subprocess.run(CALL, check=True, capture_output=True)
        times.append(1000 * (time.perf_counter() - started))
    results.write_text(json.dumps(times))
    print("Done.")


def measure(folder: Path) -> list[float]:
    """The run must pass, which shows that the stub took every call."""
    expect = {"commands": {"ran": [{"command": " ".join(CALL), "times": CALLS}]}}
    case = {"prompt": "Call gh.", "stubs": {"gh": RULES}, "expect": expect}
    (skill := folder / "timed").mkdir()
    (skill / "SKILL.md").write_text("---\nname: timed\ndescription: Calls gh.\n---\nCall gh.\n")
    (skill / "evals.json").write_text(json.dumps([case]))
    results = folder / "times.json"
    agent = f"agent:'{sys.executable}' '{Path(__file__).resolve()}' '{results}'"
    argv = [Path(sys.executable).with_name("skill-eval"), "timed", "--model", agent]
    subprocess.run(argv, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return json.loads(results.read_text())


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        times = measure(Path(folder))
    middle, high = median(times), quantiles(times, n=20)[-1]
    print(f"A stub call: median {middle:.1f} ms, 95th percentile {high:.1f} ms, of {CALLS} calls")
    return int(middle >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(be_the_agent(Path(sys.argv[1])) if sys.argv[1:] else main())
