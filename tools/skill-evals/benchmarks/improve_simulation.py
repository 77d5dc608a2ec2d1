"""How often `improve` says `better`, where the truth is known. It prints the table of its page.

The search, the split and the test are the real ones. The model passes each trial by chance, at a
rate that depends on the case and on whether the skill has one good line.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import fmean

from skill_evals.engine.options import RunOptions
from skill_evals.improve.outcome import improve
from skill_evals.improve.plan import plan_search

RUNS = 200
GOOD_LINE = "Think of the user."
GOOD_CANDIDATE = 2
# The cases, the budget, and what the good line adds to each case's chance.
SETTINGS = ((40, 200, 0.0), (100, 500, 0.0), (100, 500, 0.3))


def write_project(cases: int) -> Path:
    (skill := Path("skills/sorter").absolute()).mkdir(parents=True)
    text = "---\nname: sorter\ndescription: Sorts. Use when asked to.\n---\n\nSort the report.\n"
    (skill / "SKILL.md").write_text(text)
    tasks = [{"prompt": f"Case {n}", "assertions": ["response_contains:yes"]} for n in range(cases)]
    (skill / "evals.json").write_text(json.dumps(tasks))
    return skill / "SKILL.md"


def one_run(cases: int, budget: int, gain: float, seed: int) -> tuple[str, float]:
    """The verdict, and the gain that the search itself saw."""
    chance = random.Random(seed)
    rates = [chance.uniform(0.3, 0.7) for _ in range(cases)]
    proposals = iter(range(1, budget))

    async def model(system: str, user: str) -> str:
        rate = rates[int(user.split()[1])] + (gain if GOOD_LINE in system else 0)
        return "The answer is yes." if chance.random() < rate else "The answer is no."

    async def proposer(system: str, user: str) -> str:
        number, text = next(proposals), re.search(r"<text>\n(.*)\n</text>", user, re.DOTALL)[1]
        return f"{text}\n{GOOD_LINE if number == GOOD_CANDIDATE else f'Mind rule {number}.'}"

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        options = RunOptions(root=Path.cwd(), models=[model], max_calls=budget, jobs=1)
        plan = plan_search(write_project(cases), options, proposer, None, lambda line: None)
        outcome = improve(plan, lambda line: None)
    seen = outcome.search.winner_passed - outcome.search.original_passed
    return outcome.verdict, 100 * seen / len(plan.search_cases)


def main(runs: int) -> None:
    print("| Cases | Calls | True gain | Gain in the search | better | inconclusive | worse |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor() as workers:
        for cases, budget, gain in SETTINGS:
            results = list(workers.map(partial(one_run, cases, budget, gain), range(runs)))
            verdicts = Counter(verdict for verdict, _ in results)
            counts = " | ".join(str(verdicts[each]) for each in ("better", "inconclusive", "worse"))
            seen = fmean(points for _, points in results)
            print(f"| {cases} | {budget} | {100 * gain:.0f} | {seen:.0f} | {counts} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RUNS)
