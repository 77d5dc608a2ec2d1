import json
import threading

from support.project import run
from support.server import BUG, HANG, QUESTION


def test_trials_overlap_and_are_printed_in_natural_order(project, server):
    project.cases(16)
    together = threading.Barrier(8, timeout=30)

    def answer(call):
        together.wait()
        return BUG if call.number % 2 else QUESTION

    server.answer = answer
    result = run("evals", "--model", "openai:m")
    assert result.ids == [f"triage/classify/case-{number}" for number in range(1, 17)]
    assert result.verdicts == ["PASS", "FAIL"] * 8


def test_fail_fast_asks_nothing_after_a_failure(project, server):
    project.cases(5)
    server.queue = [BUG, QUESTION]
    result = run("evals", "--model", "openai:m", "--fail-fast")
    assert (result.code, result.verdicts, len(server.calls)) == (1, ["PASS", "FAIL"], 2)
    assert "3 cases left to do" in result.err


def test_timeouts_leave_a_run_incomplete(project, server):
    project.cases(10)
    server.answer = lambda call: BUG if call.number <= 2 else HANG
    result = run("evals", "--model", "openai:m", "--timeout", 2, "--jobs", 10)
    assert result.code == 3
    assert "Ran 10 cases: 2 passed, 0 failed, 0 manual, 8 errored" in result.out


def test_a_skipped_case_is_shown_and_not_asked(project, server):
    project.case("case-1", skip="waits for a fix")
    project.case("case-2")
    result = run("evals", "--model", "openai:m")
    assert (result.code, len(server.calls)) == (0, 1)
    assert result.out.splitlines() == [
        "SKIP    triage/classify/case-1",
        "  waits for a fix",
        "PASS    triage/classify/case-2",
        "Ran 1 cases: 1 passed, 0 failed, 0 manual, 0 errored, 1 skipped",
    ]


def test_json_has_every_verdict_and_null_for_unknown_usage(project):
    data = json.loads(project.grade({"class": "BUG"}, QUESTION, "--json").out)
    [arm], [case] = data["arms"], data["cases"]
    assert (arm["failed"], arm["usage"], arm["cost"]) == (1, None, None)
    assert case["reasons"] == ['class: expected "BUG", got "QUESTION"']
