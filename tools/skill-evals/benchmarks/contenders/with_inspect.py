"""Inspect AI, with its own client for OpenAI-compatible servers and its own log."""

import os

import bare
import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import includes

samples = [
    Sample(
        [ChatMessageSystem(content=p["system"]), ChatMessageUser(content=p["user"])], target="BUG"
    )
    for p in bare.prompts()
]
os.environ["LOCAL_API_KEY"] = "dummy"
[log] = inspect_ai.eval(
    inspect_ai.Task(samples, scorer=includes()),
    model="openai-api/local/m",
    model_base_url=os.environ["OPENAI_BASE_URL"],
    max_connections=bare.JOBS,
    display="none",
)
assert log.results.completed_samples == len(samples)
