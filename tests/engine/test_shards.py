import json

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


def test_a_merge_names_the_gates_that_only_its_shards_had(project, server):
    project.cases(3)
    run(*MODEL, "--out", "main.jsonl")
    logs, _ = shards(2, "--baseline", "main.jsonl", "--min-pass-rate", 1)
    merged = run("report", *logs, "--min-pass-rate", 1)
    assert "The run had gates that are not applied here:\n  --baseline\n" in merged.out
    assert "not applied" not in run("report", "main.jsonl").out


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


def timed_baseline(project, seconds, name="base.jsonl"):
    """A log of all the cases so far, in which each took the given time."""
    run(*MODEL, "--out", name)
    events = project.events(name)
    for event in events:
        if event["event"] == "reply":
            event["reply"]["seconds"] = seconds[int(event["trial"]["case"].split("-")[-1]) - 1]
    project.write(name, "".join(f"{json.dumps(event)}\n" for event in events))
    return "--baseline", name


def numbers(runs):
    return [[int(case_id.split("-")[-1]) for case_id in each.ids] for each in runs]


def test_a_baseline_balances_the_shards_by_time(project, server):
    project.cases(6)
    baseline = timed_baseline(project, [9, 1, 5, 1, 2, None])
    project.case("case-7")  # It and case-6 count as the median, which is 2.
    logs, runs = shards(2, *baseline)
    assert numbers(runs) == [[1, 7], [2, 3, 4, 5, 6]]
    assert all("balanced by the baseline's times" in each.err for each in runs)
    assert run("report", *logs, *baseline).out == run(*MODEL, *baseline).out


@pytest.mark.parametrize("seconds", [[0] * 5, [None] * 5, [1e9, 0, -3, 0.0004, 7]])
@pytest.mark.parametrize("total", [2, 7])
def test_each_case_is_in_one_shard_whatever_the_times(project, server, seconds, total):
    project.cases(5)
    logs, runs = shards(total, *timed_baseline(project, seconds))
    assert sorted(n for own in numbers(runs) for n in own) == [1, 2, 3, 4, 5]
    assert run("report", *logs).code == 0


def test_shards_that_were_split_differently_do_not_merge(project, server):
    project.cases(4)
    run(*MODEL, "--shard=1/2", "--out=one", *timed_baseline(project, [9, 1, 1, 1]))
    dealt = run(*MODEL, "--shard=2/2", "--out=two")
    assert numbers([dealt]) == [[2, 4]]  # No case is in both, and case-3 is in neither.
    result = run("report", "one", "two")
    assert (result.code, "split differently" in result.err) == (2, True)


def test_a_baseline_that_differs_from_shard_to_shard_balances_nothing(project, server):
    project.cases(4)
    timed_baseline(project, [9, 1, 1, 1])
    logs, runs = shards(2, "--baseline=last")
    assert numbers(runs) == [[1, 3], [2, 4]]
    own = run(*MODEL, "--shard=1/2", "--baseline", logs[0])
    assert (numbers([own]), "name a whole run's log" in own.err) == ([[1, 3]], True)


@pytest.mark.parametrize(("was_balanced", "cases"), [(True, [2, 3, 4]), (False, [2, 4])])
def test_a_resumed_shard_keeps_its_split(project, server, was_balanced, cases):
    project.cases(4)
    baseline = timed_baseline(project, [9, 1, 1, 1])
    run(*MODEL, "--shard=2/2", "--out=log", "--max-calls=1", *(baseline if was_balanced else ()))
    resumed = run(*MODEL, "--shard=2/2", "--resume=log", *baseline)
    assert (resumed.code, numbers([resumed])) == (0, [cases])


def two_tasks(project):
    tasks = [{"prompt": f"Sort {n}.", "assertions": ["response_contains:BUG"]} for n in (1, 2)]
    project.write("skills/triage/evals/evals.json", tasks)
    return "skills", "--cli", project.script("print('A BUG.')")


def test_shards_of_two_versions_of_a_skills_files_do_not_merge(project):
    asked = two_tasks(project)
    for index in (1, 2):
        project.write("skills/triage/scripts/sort.sh", f"echo {index}")
        assert run(*asked, f"--shard={index}/2", f"--out={index}.jsonl").code == 0
    refused = run("report", "1.jsonl", "2.jsonl")
    assert (refused.code, "edited in between" in refused.err) == (2, True)


def test_merging_logs_of_two_commits_gives_a_warning(project):
    asked = two_tasks(project)
    for index in (1, 2):
        project.commit()
        run(*asked, "-k", f"evals/{index}", f"--out={index}.jsonl")
    assert "No one commit may pass all cases" in run("report", "1.jsonl", "2.jsonl").err
