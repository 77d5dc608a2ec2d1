import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings

from support.foreign import JudgingModel
from support.project import Project
from support.scripted_model import ScriptedModel
from support.server import Server

PROVIDERS = ("ANTHROPIC_", "OPENAI_", "OLLAMA_", "AWS_", "GOOGLE_", "CLOUD_ML_")
CLIENTS = ("CLAUDE_CODE_", "CODEX_", "OPENCODE_")
OFFLINE = Path(__file__).parent / "support" / "offline"
runpy.run_path(str(OFFLINE / "sitecustomize.py"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_providers(monkeypatch):
    for name in list(os.environ):
        ours = name.startswith((*PROVIDERS, *CLIENTS, "GITHUB_", "GIT_"))
        if ours or name.upper().endswith("_PROXY") or name == "NO_COLOR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(OFFLINE))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project with one skill and one step, and no case yet. It is the working directory."""
    root = tmp_path / "my project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Project(root)


@pytest.fixture
def server(monkeypatch):
    """A model service on loopback, at which both clients are pointed with a dummy key."""
    with Server() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", running.key)
        monkeypatch.setenv("ANTHROPIC_API_KEY", running.key)
        yield running


@pytest.fixture
def scripted(monkeypatch):
    """The same, for a model that calls tools."""
    with ScriptedModel() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", Server.key)
        monkeypatch.setenv("ANTHROPIC_API_KEY", Server.key)
        yield running


@pytest.fixture
def judging(monkeypatch):
    """The same, and also a judge."""
    with JudgingModel() as running:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", Server.key)
        yield running
