"""Refusals, token counts and keys in what a service sends back."""

import base64
import json
from urllib.parse import quote

import pytest

from support.project import run
from support.server import BUG, Raw, Say, completion, failure, message

VIOLENCE = {"hate": {"filtered": False}, "violence": {"filtered": True, "severity": "high"}}
AZURE = {
    "code": "content_filter",
    "message": "Filtered.",
    "innererror": {"content_filter_result": VIOLENCE},
}
OPENROUTER = {
    "code": 403,
    "message": "Flagged.",
    "metadata": {"reasons": ["harassment"], "flagged_input": "x"},
}
ANTHROPIC = {"stop_reason": "refusal", "stop_details": {"category": "cyber", "explanation": "No."}}
KEY = "dummy/0123+456789abcdef="


def choice(**fields):
    return Raw(200, {"choices": [fields]})


@pytest.mark.parametrize(
    ("kind", "answer", "reason"),
    [
        ("openai", Raw(400, {"error": AZURE}), "violence: Filtered"),
        ("openai", Raw(403, {"error": OPENROUTER}), "harassment: Flagged"),
        ("anthropic", Raw(403, {"error": OPENROUTER}), "harassment: Flagged"),
        ("openai", choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "PROHIBITED"),
        (
            "openai",
            choice(finish_reason="content_filter", message={}, content_filter_results=VIOLENCE),
            "content_filter: violence",
        ),
        ("openai", choice(message={"refusal": "I will not."}), "I will not."),
        ("anthropic", Raw(200, message(Say(BUG)) | ANTHROPIC), "cyber: No."),
    ],
)
def test_a_refusal_fails_its_case_with_the_reason(project, server, kind, answer, reason):
    project.cases(2)
    settings = f'[models.m]\nspec = "{kind}:m"\nprices = {{ input = 1, output = 1 }}'
    project.write("skill-eval.toml", settings)
    server.queue = [answer]
    live = run("evals", "--model", "m", "--jobs", 1, "--max-cost", 1, "--record", "recs")
    for result in (live, run("evals", "--model", "m", "--replay", "recs")):
        assert result.verdicts == ["FAIL", "PASS"]
        assert reason in result.out.partition("a refusal: ")[2]


def logged_usage(project, server, usage):
    project.case()
    server.answer = Raw(200, completion(Say(BUG)) | {"usage": usage})
    assert run("evals", "--model", "openai:m", "--out", "run.jsonl").code == 0
    return project.events(kind="reply")[0]["reply"]["usage"]


def test_thinking_tokens_and_cache_writes_are_counted(project, server):
    details = {"cached_tokens": 60, "cache_write_tokens": 30}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610}
    assert logged_usage(project, server, usage | {"prompt_tokens_details": details}) == {
        "input_tokens": 10,
        "output_tokens": 510,
        "cache_read_tokens": 60,
        "cache_write_tokens": 30,
    }


@pytest.mark.parametrize("number", [-5, True, 10**400, "7"], ids=lambda value: str(value)[:5])
def test_an_impossible_count_is_unknown(project, server, number):
    assert logged_usage(project, server, {"prompt_tokens": number, "completion_tokens": 1}) is None


@pytest.mark.parametrize("model", ["openai:m", "anthropic:m"])
@pytest.mark.parametrize(
    "answer",
    [
        Raw(400, json.dumps({"detail": KEY}).replace("/", "\\/")),
        Raw(400, '{"detail": "' + "".join(f"\\u{ord(each):04x}" for each in KEY) + '"}'),
        failure(400, json.dumps(json.dumps(KEY).replace("/", "\\/").replace("+", "\\u002B"))),
        Raw(400, quote(KEY, safe="")),
        Raw(400, quote(quote(KEY, safe="")).lower()),
        Raw(200, KEY.replace("/", "&#x2F;").replace("+", "&#43;").replace("=", "&equals;")),
        Raw(400, "\0".join(KEY)),
        *(Raw(400, base64.b64encode(f"{x}{KEY}".encode()).decode()) for x in ("", ":", "a:")),
        Say(BUG, "x" * 180 + KEY, "x" * 180 + KEY),
        Say(quote(KEY, safe="")),
    ],
    ids=lambda answer: str(answer)[:50],
)
def test_a_key_is_redacted_however_it_is_written(project, server, monkeypatch, model, answer):
    project.case()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    server.answer = answer
    result = run("evals", "--model", model, "--out", "run.jsonl")
    assert result.verdict == "ERROR"
    assert "[redacted]" in project.read("run.jsonl")
    assert "dummy" not in result.out + result.err + project.read("run.jsonl")
