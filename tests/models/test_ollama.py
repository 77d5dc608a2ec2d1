"""The responses here have the form of Ollama 0.24's."""

import pytest

from skill_evals.models import ollama
from support.project import run
from support.server import BUG, Raw, Say, completion


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8080", "http://127.0.0.1:8080/v1"),
        (' "box" ', "http://box:11434/v1"),
        ("::1", "http://[::1]:11434/v1"),
        ("[::]:80", "http://[::1]:80/v1"),
        ("https://box/llm/", "https://box/llm/v1"),
        ("http://box:1/v1", "http://box:1/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama.base_url() == url


@pytest.mark.parametrize("model", ["ollama:m", "openai:m"])
@pytest.mark.parametrize(
    ("context", "read", "verdict"),
    [
        (4096, 3000, "PASS"),
        (8192, 4096, "PASS"),
        (None, 3000, "PASS"),
        (3000, 3000, "ERROR"),
        (4096, 4090, "ERROR"),  # The reply pushed the start of the prompt out.
        (None, 4096, "ERROR"),
        (4096, 1500, "ERROR"),  # Fewer tokens than the prompt has words.
    ],
)
def test_a_cut_prompt_is_an_error(project, server, monkeypatch, model, context, read, verdict):
    project.case(report="word " * 2000)
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    if context:
        loaded = [
            {"name": "other:latest", "context_length": 10},
            {"name": "m:latest", "context_length": context},
        ]
        server.pages["/api/ps"] = {"models": loaded}
    usage = {"prompt_tokens": read, "completion_tokens": 10}
    body = completion(Say(BUG)) | {"usage": usage, "system_fingerprint": "fp_ollama"}
    server.answer = Raw(200, body)
    result = run("evals", "--model", model)
    assert result.verdict == verdict
    assert ("OLLAMA_CONTEXT_LENGTH" in result.out) == (verdict == "ERROR")
