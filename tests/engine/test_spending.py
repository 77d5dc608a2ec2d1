import json

import pytest

from support.project import run
from support.server import BUG, Raw, verdict

# Each scripted reply has 10 output tokens, and so costs 1.
PRICED = '[models.priced]\nspec = "openai:m"\nprices = { input = 0, output = 100_000 }'


def test_a_dry_run_counts_calls_with_no_key_and_writes_nothing(project):
    project.write("skill-eval.toml", PRICED)
    project.cases(3, report="x" * 4000)
    project.case("case-4", expected={"reason": "a"})
    project.case("case-5", skip="later")
    flags = ("evals", "--model", "priced", "--judge", "anthropic:j", "--dry-run")
    data = json.loads(run(*flags, "--json").out)
    [arm] = data["arms"]
    assert (arm["calls"], arm["cost"], data["judge"]["calls"], data["judge"]["cost"]) == (
        4,
        120,
        1,
        None,
    )
    assert 3000 < arm["input_tokens"] < 3300
    assert "judge anthropic:j: at most 1 call, about" in run(*flags).out
    assert not (project.root / ".skill-eval").exists()


def test_a_dry_run_knows_what_is_recorded(project, server):
    project.cases(3)
    flags = ("evals", "--model", "openai:m", "--record", "recs")
    run(*flags, "-k", "case-1")
    assert "2 calls (1 more already stored)" in run(*flags, "--dry-run").out


@pytest.mark.parametrize("budget", [("--max-calls", 3), ("--max-cost", 3), ("--max-cost", 2.5)])
def test_a_budget_stops_the_run_as_incomplete_whatever_the_gate(project, server, budget):
    project.write("skill-eval.toml", PRICED)
    project.cases(20)
    result = run("evals", "--model", "priced", *budget, "--min-pass-rate", 0.1)
    assert (result.code, len(server.calls)) == (3, 3)
    assert f"{budget[0]} {budget[1]} is reached" in result.out


def test_a_budget_that_is_just_enough_stops_nothing(project, server):
    project.cases(3)
    assert run("evals", "--model", "openai:m", "--max-calls", 3).code == 0


def test_the_judges_calls_count_and_replayed_ones_do_not(project, server):
    project.case(expected={"reason": "a"})
    server.queue = ['{"reason": "b"}', lambda call: verdict(call, True)]
    flags = ("evals", "--model", "openai:m", "--judge", "openai:j", "--record", "recs")
    assert [run(*flags, "--max-calls", 1).code for _ in range(2)] == [3, 0]


def test_an_unknown_cost_is_null_and_cannot_be_budgeted(project, server):
    project.write("skill-eval.toml", PRICED)
    project.cases(3)
    assert "needs the prices" in run("evals", "--model", "openai:m", "--max-cost", 1).err
    server.answer = Raw(200, {"choices": [{"message": {"content": BUG}}]})
    result = run("evals", "--model", "priced", "--max-cost", 100, "--json")
    [arm] = json.loads(result.out)["arms"]
    assert (result.code, len(server.calls), arm["usage"], arm["cost"]) == (3, 1, None, None)
