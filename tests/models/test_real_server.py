"""Opt-in: grades the classify step on a server that the user names. See docs/models.md."""

import json
import os

import pytest

from support.project import REPO, run

URL = os.getenv("SKILL_EVAL_TEST_URL", "").rstrip("/")
MODEL = os.getenv("SKILL_EVAL_TEST_MODEL")
CLASSIFY = REPO / "tools/skill-evals/evals/issue-triage/step-1-classify"


@pytest.mark.skipif(not (URL and MODEL), reason="set SKILL_EVAL_TEST_URL and SKILL_EVAL_TEST_MODEL")
@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_a_real_model_gets_a_verdict_on_every_case(project, monkeypatch, provider, path):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", URL + path)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", os.getenv("SKILL_EVAL_TEST_KEY", "dummy"))
    flags = ["--constrain", "--max-tokens", 300, "--jobs", 1, "--timeout", 300, "--json"]
    result = run(CLASSIFY, "--model", f"{provider}:{MODEL}", *flags)
    [arm] = json.loads(result.out)["arms"]
    assert arm["passed"] + arm["failed"] == 16, result
    assert arm["usage"]["output_tokens"] > 0
