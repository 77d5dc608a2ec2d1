"""One request writes a shared prefix before the others are sent, where that saves anything."""

import threading

import pytest

from skill_evals.models import prompt_cache
from skill_evals.models.config import ModelConfig
from support.project import OUTPUT_SPEC, run
from support.server import BUG, HANG, Raw, Say, failure, message

PRICED = '[models.m]\nspec = "openai:m"\nprices = { input = 1, output = 1, cache_read = 0.1 }'


@pytest.fixture(autouse=True)
def four_cases(project, monkeypatch):
    monkeypatch.setattr(prompt_cache, "_LONGEST_WAIT_SECONDS", 600)  # Even on a slow machine.
    project.cases(4)
    prefix_of(project, 2000)


def prefix_of(project, tokens, step="classify"):
    spec = OUTPUT_SPEC + step[:3].ljust(4) * tokens
    project.write(f"evals/triage/{step}/fixtures/output-spec.md", spec)


def together(number, answer=BUG):
    """Answers only once that many requests are under way, so a wait among them is an error."""
    barrier = threading.Barrier(number, timeout=20)

    def when_all_are_here(call):
        try:
            barrier.wait()
        except threading.BrokenBarrierError:
            return failure(400, "A request was held back.")
        return answer

    return when_all_are_here


def alone(server, answer=BUG):
    """Gives others the time to arrive, and fails if any does."""

    def if_no_other_comes(call):
        before = len(server.calls)
        server.closing.wait(0.3)
        return answer if len(server.calls) == before else "Another request came."

    return if_no_other_comes


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-4-5", "m"])
def test_one_request_goes_first_and_the_rest_go_together(project, server, model):
    project.write("skill-eval.toml", PRICED)
    server.queue, server.answer = [alone(server)], together(3)
    assert run("evals", "--model", model).verdicts == ["PASS"] * 4


@pytest.mark.parametrize(
    ("model", "tokens"),
    [("anthropic:m", 300), ("anthropic:claude-haiku-4-5", 2000), ("openai:m", 9000), ("m", 700)],
)
def test_nothing_waits_where_nothing_is_gained(project, server, model, tokens):
    project.write("skill-eval.toml", PRICED)
    prefix_of(project, tokens)
    server.answer = together(4)
    assert run("evals", "--model", model).verdicts == ["PASS"] * 4


def test_other_prefixes_do_not_wait(project, server):
    project.step("reply", "## Reply")
    project.case("case-5", step="reply")
    prefix_of(project, 2000, "reply")
    server.queue = [together(2)] * 2
    assert run("evals", "--model=anthropic:m").verdicts == ["PASS"] * 5


def test_a_reply_that_shows_no_cache_ends_the_waiting(project, server):
    prefix_of(project, 9000)
    project.step("reply", "## Reply")
    prefix_of(project, 12000, "reply")
    for number in range(5, 9):
        project.case(f"case-{number}", step="reply")
    uncached = Raw(200, message(Say(BUG)) | {"usage": {"input_tokens": 9, "output_tokens": 1}})
    later = together(4, uncached)
    server.answer = lambda call: later(call) if call.number > 4 else uncached
    assert run("evals", "--model=anthropic:m", "--jobs=4").verdicts == ["PASS"] * 8


def test_if_the_first_request_fails_another_takes_its_place(server):
    server.queue, server.answer = [failure(400, "No."), alone(server)], together(2)
    assert run("evals", "--model=anthropic:m").verdicts == ["ERROR", "PASS", "PASS", "PASS"]


def test_a_first_request_that_hangs_holds_up_no_other(server, monkeypatch):
    monkeypatch.setattr(prompt_cache, "_LONGEST_WAIT_SECONDS", 0.1)

    def answer(call):
        if call.number == 1:
            return HANG
        if len(server.calls) == 4:
            server.closing.set()  # Only now does the first end, and it is tried again.
        return BUG

    server.answer = lambda call: BUG if len(server.calls) > 4 else answer(call)
    assert run("evals", "--model=anthropic:m").verdicts == ["PASS"] * 4
    assert [call.number for call in server.calls][-1] == 1


@pytest.mark.parametrize(
    ("spec", "url", "has_a_cache"),
    [
        ("openai:m", None, True),
        ("openai:m", "https://mine.openai.azure.com/openai/v1", True),
        ("openai:m", "https://example.com/api.openai.com/v1", False),
        ("ollama:m", None, False),
        ("bedrock:m", None, True),
    ],
)
def test_which_providers_are_taken_to_cache(spec, url, has_a_cache):
    assert bool(prompt_cache.cache_of(ModelConfig("m", spec, url))) == has_a_cache
