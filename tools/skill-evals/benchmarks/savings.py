"""Counts the calls and tokens of a run, with and without the savings. No real model is asked.

Usage: savings.py [PATH...], by default the project's own suites. It prints the table of "What a
run does not pay for" in docs/speed.md, and exits 1 if the savings changed a verdict.
"""

import json
import os
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from cache_server import MODEL, CacheServer, Json

from skill_evals.core.case import Case
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.evaluate import evaluate_blocking
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import prepare
from skill_evals.engine.savings import Savings
from skill_evals.suites.loading import load

OWN_SUITES = Path(__file__).resolve().parents[1] / "evals"
SLIP_RATE = 0.1  # Of a choice of skill, and of a judge's vote.
STEPS_AFTER_A_LOAD = 3
# The documented prices, as multiples of that of a plain input token.
PRICES = {"input_tokens": 1, "cache_creation_input_tokens": 1.25, "cache_read_input_tokens": 0.1}
COLUMNS = (
    "Run",
    "Savings",
    "Calls",
    "Plain tokens",
    "Written",
    "Read",
    "Out",
    "Input cost",
    "Seconds",
)


class ScriptedAnswers:
    """A model and a judge that are mostly right. Their slips are the same in every run."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._by_prompt = {(case.prompt.system, case.prompt.user): case for case in cases}
        self._by_query = {case.input.task.prompt: case for case in cases if case.input.task}

    def __call__(self, body: Json, times_before: int) -> Json:
        system = "".join(block["text"] for block in body.get("system", ()))
        user = body["messages"][0]["content"]
        user = user if isinstance(user, str) else user[0]["text"]
        slips = random.Random(f"{user}{times_before}").random() < SLIP_RATE
        if "tools" in body:
            return self._act(self._by_query.get(user), len(body["messages"]) // 2, slips)
        if "\nThe token is " in user:
            return text(json.dumps(ballot(user, slips)))
        case = self._by_prompt.get((system, user))
        if case and case.input.should_trigger is not None:
            return text(json.dumps({"skill": choice(case, slips) or "none"}))
        if case and case.input.answers_in_json:
            return text(json.dumps(case.expected))
        return text("Here is the work that you asked for, with the reasons for each part.")

    def _act(self, case: Case | None, step: int, slips: bool) -> Json:
        if step == 0 and case and (skill := choice(case, slips)):
            return {"type": "tool_use", "id": "0", "name": "load_skill", "input": {"name": skill}}
        if 0 < step < STEPS_AFTER_A_LOAD:
            return {"type": "tool_use", "id": str(step), "name": "list_files", "input": {}}
        return text("Done.")


def text(said: str) -> Json:
    return {"type": "text", "text": said}


def choice(case: Case, slips: bool) -> str | None:
    assert case.input.task
    if case.input.should_trigger != slips:
        return case.input.task.skill
    return None if slips else case.expected.get("expected_skill")


def ballot(asked: str, slips: bool) -> Json:
    verdicts = []
    for check in json.JSONDecoder().raw_decode(asked)[0]["checks"]:
        levels = sorted(map(int, check.get("scale", ())))
        ruling = {"level": levels[0 if slips else -1]} if levels else {"holds": not slips}
        verdicts.append({"check": check["check"], "reason": "Scripted.", **ruling})
    return {"token": asked.rpartition(" ")[2], "verdicts": verdicts}


class Measured(NamedTuple):
    totals: Counter[str]
    seconds: float
    verdicts: list[Verdict]

    @property
    def input_cost(self) -> float:
        return sum(price * self.totals[kind] for kind, price in PRICES.items())

    @property
    def cells(self) -> list[str]:
        counts = (self.totals[key] for key in ("calls", *PRICES, "output_tokens"))
        return [f"{each:,.0f}" for each in (*counts, self.input_cost, self.seconds)]


def measure(options: RunOptions, *, saving: bool) -> Measured:
    prepared = prepare(options)
    if not saving:
        plan = replace(prepared.plan, savings=Savings())
        prepared = replace(prepared, plan=plan, trials=list(plan.trials()))
    no_waiting = patch("skill_evals.engine.pool.cache_of", return_value=None)
    with CacheServer(ScriptedAnswers(options.cases)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
        started = time.perf_counter()
        with nullcontext() if saving else no_waiting:
            run = evaluate_blocking(prepared)
        seconds = time.perf_counter() - started
        server.shutdown()
    assert not run.cut_short, run.cut_short
    return Measured(server.totals, seconds, [result.verdict for result in run.results()])


def runs_of(paths: Sequence[Path]) -> dict[str, RunOptions]:
    cases = [c for c in load(paths).cases if c.input.calls_a_model and not (c.problems or c.skip)]
    triggers = [case for case in cases if case.input.should_trigger is not None]
    others = [case for case in cases if case.input.should_trigger is None]
    model = f"anthropic:{MODEL}"
    usual = RunOptions(root=Path.cwd(), models=[model], judge=model, votes=1, jobs=8)
    runs = {
        "cases": replace(usual, cases=others),
        "cases, `--votes 3`": replace(usual, cases=others, votes=3),
        "triggers": replace(usual, cases=triggers),
        "triggers, `--tools read`": replace(usual, cases=triggers, tools="read"),
    }
    return {f"{len(each.cases):,} {name}": each for name, each in runs.items() if each.cases}


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(paths: Sequence[Path]) -> int:
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        del os.environ[name]
    os.environ.update(ANTHROPIC_API_KEY="dummy-key", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    row(*COLUMNS)
    print("|---" * len(COLUMNS) + "|")
    changed = []
    for name, options in runs_of(paths).items():
        before, after = measure(options, saving=False), measure(options, saving=True)
        row(name, "without", *before.cells)
        row("", "with", *after.cells)
        if before.verdicts != after.verdicts:
            changed.append(name)
    for name in changed:
        print(f"The savings changed a verdict in: {name}")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main([Path(each).resolve() for each in sys.argv[1:]] or [OWN_SUITES]))
