"""When a failed request is tried again, when it is one case's ERROR, and when the run stops."""

import threading
import time

import pytest

from skill_evals.models import retry
from skill_evals.models.health import ServiceHealth
from support.project import run
from support.server import BUG, Raw, failure


@pytest.fixture(params=["openai:m", "anthropic:m"])
def model(request, monkeypatch):
    monkeypatch.setattr(retry, "_FIRST_PAUSE_SECONDS", 0.001)
    return request.param


def error(status, message="no", **more):
    return Raw(status, {"error": {"message": message, **more}})


def gemini(status, *details):
    return Raw(status, [{"error": {"code": status, "message": "no", "details": details}}])


def test_twelve_cases_pass_through_a_long_spell_of_overload(project, server, model):
    project.cases(12)
    server.queue = [failure(529, "Overloaded")] * 80
    result = run("evals", "--model", model)
    assert (result.code, result.verdicts, len(server.calls)) == (0, ["PASS"] * 12, 92)


def test_the_pause_that_one_case_is_given_holds_the_others(project, server, model, monkeypatch):
    """Only a lower bound on time is asserted, which a slow machine cannot break."""
    project.cases(3)
    paused, arrived, pause = threading.Event(), {}, ServiceHealth.pause
    monkeypatch.setattr(ServiceHealth, "pause", lambda *given: (pause(*given), paused.set()))
    both_are_sent = threading.Barrier(2, timeout=60)

    def answer(call):
        is_new = call.number not in arrived
        arrived.setdefault(call.number, time.monotonic())
        if is_new and call.number < 3:
            both_are_sent.wait()
        if is_new and call.number == 1:
            return failure(429, "slow down", retry_after=0.3)
        assert paused.wait(60)
        return BUG

    server.answer = answer
    assert run("evals", "--model", model, "--jobs", 2).code == 0
    assert arrived[3] - arrived[1] >= 0.3


@pytest.mark.parametrize(
    "fault",
    [
        Raw(200, {"error": {"code": 502, "message": "the provider is down"}}),
        failure(400, "try again", x_should_retry="true"),
        failure(429, "slow down", retry_after_ms=1, retry_after=86400),
        error(429, details={"error_code": "ramp_limit_exceeded"}),
        gemini(429, {"retryDelay": "0.001s"}),
        gemini(429, {"retryDelay": {"seconds": 1}}),
        *(
            failure(429, "slow down", retry_after=value)
            for value in (
                "Fri, 31 Dec 99999 23:59:59 GMT",
                f"Fri, 31 Dec {'9' * 30} 23:59:59 GMT",
                "Thu, 01 Jan 1970 00:00:00 GMT",
                *("-5", "nan", "inf", "soon", "²", ""),
            )
        ),
        Raw(500, "[" * 100_000),
        Raw(500, '{"error": ' * 900 + "1" + "}" * 900),
        Raw(500, {"error": {"message": None, "code": [], "metadata": 1}}),
        Raw(500, "not gzip", {"content-encoding": "gzip"}),
        Raw(500, "x", {"content-type": "text/html; charset=nonsense"}),
    ],
    ids=lambda fault: f"{str(fault.body)[:40]} {fault.headers}",
)
def test_tried_again(project, server, model, fault):
    project.case()
    server.queue = [fault]
    assert (run("evals", "--model", model).verdict, len(server.calls)) == ("PASS", 2)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "spend limit"),
        (error(429, code="project_spend_limit_exceeded"), "spend limit"),
        (failure(429, "no", x_should_retry="false"), "waiting will not help"),
        (error(400, details={"error_code": "organization_on_hold"}), "Check the account"),
        (error(400, code="unsupported_parameter"), "params"),
        (gemini(400, {"reason": "API_KEY_INVALID"}), "Check the key"),
        (gemini(429, {"retryDelay": "900s"}), "a wait of 900 s"),
        (gemini(429, {"violations": [{"quotaId": "RequestsPerDayPerProject"}]}), "daily quota"),
        (Raw(400, {"message": "The provided model identifier is invalid."}), "model's id"),
        (Raw(200, {"error": {"code": 402, "message": "no"}}), "credit"),
        (failure(403, "no"), "what the key may use"),
        (failure(429, "no", retry_after="9" * 400), "past the deadline"),
        (Raw(307, "", {"location": "/elsewhere"}), "base URL"),
        (Raw(307, "", {"location": "http://127.0.0.1:port"}), "base URL"),
    ],
    ids=lambda value: str(value)[:70],
)
def test_stops_the_run_at_once(project, server, model, fault, cause):
    project.cases(2)
    server.answer = fault
    result = run("evals", "--model", model, "--jobs", 1)
    assert (result.code, len(server.calls)) == (3, 1)
    assert cause in result.err


@pytest.mark.parametrize(
    "fault",
    [
        failure(400, "something about this input"),
        failure(500, "no", x_should_retry="false"),
        failure(429, "Request too large for m on tokens per min"),
        error(400, "bad field", input="My credit balance is wrong: model not found"),
        Raw(500, "x" * 10_000_001),
        Raw(400, '{"error": {"message": "\\ud800"}}'),
    ],
    ids=lambda fault: str(fault.body)[:40],
)
def test_an_error_of_that_case_only(project, server, model, fault):
    project.cases(2)
    server.queue = [fault]
    result = run("evals", "--model", model, "--jobs", 1)
    assert (result.verdicts, len(server.calls)) == (["ERROR", "PASS"], 2)


@pytest.mark.parametrize("message", ["`temperature` is deprecated", "max_tokens is too large"])
@pytest.mark.parametrize("jobs", [1, 8])
def test_the_same_rejection_of_every_case_stops_the_run(project, server, model, jobs, message):
    project.cases(20)
    server.answer = failure(400, message)
    result = run("evals", "--model", model, "--jobs", jobs)
    assert len(server.calls) <= jobs + 2
    assert f"{message}. 3 cases got this answer, and none got a reply" in result.err


@pytest.mark.parametrize(
    ("rejected", "message"), [({1, 2, 3, 4}, "prompt is too long"), ({2, 3, 4, 5}, "odd input")]
)
def test_rejections_of_some_cases_do_not_stop_the_run(project, server, model, rejected, message):
    project.cases(6)
    server.answer = lambda call: failure(400, message) if call.number in rejected else BUG
    assert "2 passed" in run("evals", "--model", model, "--jobs", 1).out


def test_a_slow_reply_is_heard_before_quick_rejections_stop_the_run(project, server, model):
    project.cases(6)
    rejections = threading.Semaphore(0)

    def answer(call):
        if call.number in (2, 3, 4):
            rejections.release()
            return failure(400, "odd input")
        if call.number == 1:
            assert all(rejections.acquire(timeout=60) for _ in range(3))
            time.sleep(0.1)
        return BUG

    server.answer = answer
    assert "3 passed" in run("evals", "--model", model, "--jobs", 2).out


def test_an_outage_stops_the_run_and_one_failing_case_does_not(project, server, model, monkeypatch):
    monkeypatch.setattr(retry, "_FIRST_PAUSE_SECONDS", 1000)  # The first pause ends the deadline.
    project.cases(6)
    server.answer = lambda call: BUG if call.number % 2 == 0 else failure(500, "oops")
    result = run("evals", "--model", model, "--jobs", 1)
    assert result.verdicts == ["ERROR", "PASS"] * 3
    assert "HTTP 500: oops (tried 1 time); no time is left within 120 s" in result.out

    server.answer = failure(500, "oops")
    result = run("evals", "--model", model, "--jobs", 1)
    assert len(server.calls) == 6 + 3
    assert "No other case got a reply either" in result.err
