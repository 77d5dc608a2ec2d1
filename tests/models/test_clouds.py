"""The cloud clients, at a loopback address and with a dummy token, so none looks for a login."""

import sys

import anthropic
import pytest

from support.project import run
from support.server import failure

TOKEN = "dummy-cloud-token"
PATHS = {
    "bedrock": "/model/m/invoke",
    "vertex": "/projects/p/locations/r/publishers/anthropic/models/m:rawPredict",
    "foundry": "/v1/messages",
    "azure": "/openai/v1/chat/completions",
}


@pytest.fixture(autouse=True)
def clouds(project, server, monkeypatch):
    project.case()
    for name in ("BEDROCK", "VERTEX", "FOUNDRY"):
        monkeypatch.setenv(f"ANTHROPIC_{name}_BASE_URL", server.url)
    monkeypatch.setenv("AWS_REGION", "r")
    monkeypatch.setenv("CLOUD_ML_REGION", "r")
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "p")
    for name in ("AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY", "CLOUD_KEY"):
        monkeypatch.setenv(name, TOKEN)
    for module in ("boto3", "google.auth"):
        monkeypatch.setitem(sys.modules, module, None)
    project.write(
        "skill-eval.toml",
        f"""
        [models]
        bedrock = {{ spec = "bedrock:m" }}
        foundry = {{ spec = "foundry:m" }}
        vertex = {{ spec = "vertex:m", api_key_env = "CLOUD_KEY" }}
        [models.azure]
        spec = "openai:m"
        api_key_env = "CLOUD_KEY"
        base_url = "{server.url}/openai/v1/"
        """,
    )


@pytest.mark.parametrize("cloud", PATHS)
def test_a_cloud_is_reached_with_its_own_key_only(server, cloud):
    assert run("evals", "--model", cloud, "--max-tokens", 50_000).verdict == "PASS"
    [call] = server.calls
    assert (call.path, call.body["max_tokens"]) == (PATHS[cloud], 50_000)
    assert TOKEN in str(call.headers)
    assert server.key not in str(call.headers)

    server.answer = failure(401, f"wrong key {TOKEN}")
    assert "wrong key [redacted]. Check the key" in run("evals", "--model", cloud).out


@pytest.mark.parametrize(
    ("model", "unset", "said"),
    [
        ("bedrock", "AWS_BEARER_TOKEN_BEDROCK", "pip install 'anthropic[bedrock]'"),
        ("vertex:m", "CLOUD_KEY", "pip install 'anthropic[vertex]'"),
        ("bedrock", "AWS_REGION", "Set AWS_REGION"),
        ("vertex", "CLOUD_ML_REGION", "needs the variable CLOUD_ML_REGION"),
        ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID", "needs the variable ANTHROPIC_VERTEX_PROJECT_ID"),
        ("foundry", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY is not set"),
        ("foundry", "ANTHROPIC_FOUNDRY_BASE_URL", "needs the variable ANTHROPIC_FOUNDRY_RESOURCE"),
    ],
)
def test_what_is_missing_is_named_before_any_call(server, monkeypatch, model, unset, said):
    monkeypatch.delenv(unset)
    result = run("evals", "--model", model)
    assert (result.code, server.calls) == (2, [])
    assert said in result.err


def test_a_failure_to_sign_in_stops_the_run(project, server, monkeypatch):
    async def expired(client, request):
        raise RuntimeError("the login has expired")

    monkeypatch.setattr(anthropic.AsyncAnthropicBedrock, "_prepare_request", expired)
    project.cases(2)
    result = run("evals", "--model", "bedrock", "--jobs", 1)
    assert (result.code, server.calls) == (3, [])
    assert "cannot sign in to bedrock: the login has expired" in result.err
