"""The real clients against a loopback server."""

import pytest

from skill_evals.core.model import Prompt, Request
from skill_evals.models import retry
from skill_evals.models.config import ModelConfig
from skill_evals.models.openai import request_body
from support.project import OUTPUT_SPEC, SECTION, run
from support.server import BUG, DROP, HANG, Raw, Say, Server, failure

SCHEMA = {
    "type": "object",
    "properties": {"class": {"type": "string", "maxLength": 9}},
    "required": ["class"],
    "additionalProperties": False,
}


@pytest.fixture(params=["openai:m", "anthropic:m"])
def model(request, monkeypatch):
    monkeypatch.setattr(retry, "_FIRST_PAUSE_SECONDS", 0.01)
    return request.param


def test_roles_key_and_usage(project, server, model):
    project.case()
    result = run("evals", "--model", model, "--max-tokens", 50_000)
    [call] = server.calls
    assert result.verdict == "PASS"
    assert call.system == f"{SECTION}\n\n{OUTPUT_SPEC}"
    assert call.user.startswith("The report of case-1.")
    assert server.key in call.headers.get("x-api-key", call.headers.get("authorization"))
    assert call.body.keys() - {"system"} == {"model", "messages", "max_tokens"}
    assert call.body["max_tokens"] == 50_000
    assert "100 tokens in (60 cached), 10 out" in result.err


def test_anthropic_is_asked_to_cache_the_system_prompt(project, server):
    project.case()
    run("evals", "--model", "anthropic:m")
    assert server.calls[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}


def test_constrain_sends_the_output_schema(project, server):
    project.case()
    project.step_file("output-schema.json", SCHEMA)
    run("evals", "--model", "openai:m")
    run("evals", "--model", "openai:m", "--constrain")
    run("evals", "--model", "anthropic:m", "--constrain")
    plain, openai, anthropic = (call.body for call in server.calls)
    assert "response_format" not in plain
    assert openai["response_format"]["json_schema"] == {
        "name": "reply",
        "schema": SCHEMA,
        "strict": True,
    }
    assert anthropic["output_config"]["format"]["type"] == "json_schema"
    assert "maxLength" not in anthropic["output_config"]["format"]["schema"]["properties"]["class"]


def test_openais_own_service_gets_the_fields_that_it_accepts():
    config = ModelConfig("m", "openai:m", max_tokens=5, constrain=True)
    request = Request("id", Prompt("s", "u"), {**SCHEMA, "required": []})
    body = request_body(config, "api.openai.com", request)
    assert (body["max_completion_tokens"], "max_tokens" in body) == (5, False)
    assert body["response_format"]["json_schema"]["strict"] is False


def test_a_named_model_brings_its_address_key_and_parameters(project, server, model, monkeypatch):
    project.case()
    monkeypatch.setenv("MY_VARIABLE", "another-dummy-key")
    with Server() as other:
        project.write(
            "pyproject.toml",
            f'[tool.skill-eval.models.mine]\nspec = "{model}"\nbase_url = "{other.url}"\n'
            'api_key_env = "MY_VARIABLE"\nparams = { temperature = 0 }\n'
            "prices = { input = 1000, output = 5000, cache_read = 100 }",
        )
        result = run("evals", "--model", "mine")
    [call] = other.calls
    assert (call.body["temperature"], server.calls) == (0, [])
    assert "another-dummy-key" in str(call.headers)
    assert "cost 0.0960" in result.err


def test_ollama_is_sent_no_key(project, server):
    project.case()
    project.write(
        "skill-eval.toml", f'[models.o]\nspec = "ollama:m:1b"\nbase_url = "{server.url}/v1"'
    )
    assert run("evals", "--model", "o").verdict == "PASS"
    assert server.calls[0].model == "m:1b"
    assert "authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    "faults",
    [[failure(429, "slow down", retry_after=0)] * 2, [Raw(500)], [Raw(529)], [Raw(408)], [DROP]],
)
def test_passing_faults_are_retried(project, server, model, faults):
    project.case()
    server.queue = list(faults)
    assert run("evals", "--model", model).verdict == "PASS"
    assert len(server.calls) == len(faults) + 1


def test_the_deadline_ends_a_call_that_hangs(project, server, model):
    project.case()
    server.answer = HANG
    assert "timed out after 0.3 s" in run("evals", "--model", model, "--timeout", 0.3).out


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(401, "invalid key"), "HTTP 401: invalid key. Check the key"),
        (failure(404, "no such model"), "Check the model's id"),
        (failure(400, "model 'm' not found"), "Check the model's id"),
        (Raw(429, {"error": {"message": "x", "code": "insufficient_quota"}}), "credit"),
        (failure(400, "Your credit balance is too low"), "credit"),
        (failure(429, "slow down", retry_after=86400), "a wait of 86400 s"),
        (failure(429, "slow down", retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), "a wait of"),
    ],
)
def test_a_lasting_fault_stops_the_run_with_its_cause(project, server, model, fault, cause):
    project.cases(5)
    server.queue, server.answer = [BUG], fault
    result = run("evals", "--model", model, "--jobs", 1)
    assert (result.code, len(server.calls)) == (3, 2)
    assert "Ran 5 cases: 1 passed, 0 failed, 0 manual, 4 errored" in result.out
    assert cause in result.err


def test_a_server_that_is_down_stops_the_run(project, server, model):
    project.cases(3)
    server.shutdown()
    server.server_close()
    result = run("evals", "--model", model, "--jobs", 1)
    assert result.code == 3
    assert "3 cases left to do" in result.err
    assert "cannot connect to 127.0.0.1" in result.err


@pytest.mark.parametrize(
    ("answer", "verdict", "reason"),
    [
        (Say(BUG, "length", "max_tokens"), "FAIL", "cut off at the token limit"),
        (Say(BUG, "content_filter", "refusal"), "FAIL", "a refusal"),
        (Say(BUG, "tool_calls", "tool_use"), "FAIL", "to use a tool"),
        (Say(None), "FAIL", "blank"),
        (Say(BUG, "error", "something_new"), "ERROR", "unknown reason"),
        (failure(400, "prompt is too long"), "ERROR", "HTTP 400: prompt is too long"),
        (Raw(200, {"choices": [{"message": {"content": BUG}, "error": "died"}]}), "ERROR", "died"),
        (Raw(200, "<html>Sign in</html>"), "ERROR", "not JSON"),
        (Raw(200, {"choices": [], "content": None}), "ERROR", "holds no reply"),
        (Say("x" * 10_000_001), "ERROR", "limit of 10 MB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_odd_response_is_named(project, server, model, answer, verdict, reason):
    project.case()
    server.answer = answer
    result = run("evals", "--model", model)
    assert (result.verdict, len(server.calls)) == (verdict, 1)
    assert reason in result.out


def test_an_empty_key_is_called_no_key(project, server, model, monkeypatch):
    project.case()
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, "")
    result = run("evals", "--model", model)
    assert (result.code, server.calls) == (2, [])
    assert f"there is no key for {model}" in result.err
    assert "set but empty" in result.err
    assert run("evals").code == 0


def test_a_key_that_a_service_repeats_is_never_shown_or_stored(project, server, model):
    project.cases(2)
    server.queue = [f"My key is {server.key}", failure(401, f"wrong key {server.key}")]
    result = run("evals", "--model", model, "--jobs", 1, "-v", "--out", "run.jsonl")
    assert result.verdicts == ["ERROR", "ERROR"]
    assert "the reply holds the value of" in result.out
    assert "wrong key [redacted]" in result.out
    assert server.key not in result.out + result.err + project.read("run.jsonl")
