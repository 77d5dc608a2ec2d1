import pytest

from support.project import run
from support.server import BUG, QUESTION

MODEL = ("evals", "--model", "openai:m")


def shards(total, *flags):
    logs = [f"shard-{index}.jsonl" for index in range(1, total + 1)]
    runs = [
        run(*MODEL, "--shard", f"{i}/{total}", "--out", log, *flags)
        for i, log in enumerate(logs, 1)
    ]
    return logs, runs


def test_three_shards_merged_give_the_output_of_one_run(project, server):
    project.cases(11)
    project.case("case-12", skip="later")
    server.answer = lambda call: QUESTION if call.number % 4 == 0 else BUG
    logs, _ = shards(3)
    assert len(server.calls) == 11
    plain, merged = run(*MODEL), run("report", *reversed(logs), "--out", "all.jsonl")
    assert (merged.code, merged.out) == (plain.code, plain.out)
    assert run("report", "all.jsonl").out == plain.out
    assert run("report", *logs, "--min-pass-rate", 0.8).code == 0
    assert run("report", *logs, "--baseline", "all.jsonl").code == 0
    assert {each.code for each in shards(3, "--baseline", "all.jsonl")[1]} == {0}


def test_an_empty_shard_writes_its_log_and_is_missed_when_absent(project, server):
    project.cases(2)
    logs, runs = shards(3)
    assert [each.code for each in runs] == [0, 0, 0]
    assert run("report", *logs).code == 0
    result = run("report", *logs[:2], "--min-pass-rate", 0, "--out", "part.jsonl")
    assert (result.code, "Missing shards:\n  3/3" in result.out) == (3, True)
    assert run("report", "part.jsonl").code == 3


def test_logs_that_are_not_parts_of_one_run_are_refused(project, server):
    project.cases(2)
    shards(2)
    run("evals", "--model", "openai:x", "--shard", "2/2", "--out", "model.jsonl")
    run(*MODEL, "--out", "whole.jsonl")
    project.case("case-3")
    run(*MODEL, "--shard", "2/2", "--out", "edited.jsonl")
    for logs, cause in (
        ("shard-1.jsonl shard-2.jsonl shard-1.jsonl", "shard 1/2 is doubled"),
        ("shard-1.jsonl model.jsonl", "the model changed"),
        ("shard-1.jsonl edited.jsonl", "edited in between"),
        ("whole.jsonl whole.jsonl", "case-1 is in both"),
    ):
        result = run("report", *logs.split())
        assert (result.code, cause in result.err) == (2, True)


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b"])
def test_a_shard_out_of_range_is_refused(project, shard):
    assert "write I/N" in run("evals", "--shard", shard).err
