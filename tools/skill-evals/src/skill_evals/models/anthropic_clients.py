"""Makes the SDK's client for Anthropic's own API, Amazon Bedrock, Google Vertex AI or Foundry."""

import os
from importlib import import_module
from typing import Any

import anthropic
import httpx2

from skill_evals.core.errors import SkillEvalError
from skill_evals.models import failures, http
from skill_evals.models.config import ModelConfig
from skill_evals.models.secrets import key_variable, read_key

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex

_URL = "https://api.anthropic.com"


def open_client(config: ModelConfig) -> Client:
    """Raises a SkillEvalError if a key, a variable or a package is missing. It sends nothing."""
    make = {"anthropic": _own, "bedrock": _bedrock, "vertex": _vertex, "foundry": _foundry}
    return make[config.kind](config, read_key(config))


def _own(config: ModelConfig, key: str | None) -> Client:
    # The key is always given, so that the SDK never uses a login found on disk.
    options = _options(config, _base_url(config, "ANTHROPIC_BASE_URL") or _URL)
    if not config.api_key_env and key_variable(config) == "ANTHROPIC_AUTH_TOKEN":
        return anthropic.AsyncAnthropic(auth_token=key, **options)
    return anthropic.AsyncAnthropic(api_key=key, **options)


def _bedrock(config: ModelConfig, key: str | None) -> Client:
    if key is None:
        _require_extra(config, "boto3")
    options = _options(config, _base_url(config, "ANTHROPIC_BEDROCK_BASE_URL"))
    try:
        return anthropic.AsyncAnthropicBedrock(api_key=key, **options)
    except Exception as error:  # With no region set, boto3 reads the profile, and raises its own.
        cause = f"{config.name} has no AWS region. Set AWS_REGION, or check the AWS profile"
        raise SkillEvalError(f"{cause} ({type(error).__name__}).") from None


def _vertex(config: ModelConfig, key: str | None) -> Client:
    if key is None:
        _require_extra(config, "google.auth")
    return anthropic.AsyncAnthropicVertex(
        region=_required(config, "CLOUD_ML_REGION"),
        project_id=_required(config, "ANTHROPIC_VERTEX_PROJECT_ID"),
        access_token=key,
        **_options(config, _base_url(config, "ANTHROPIC_VERTEX_BASE_URL")),
    )


def _foundry(config: ModelConfig, key: str | None) -> Client:
    base_url = _base_url(config, "ANTHROPIC_FOUNDRY_BASE_URL")
    if base_url is None:
        resource = _required(config, "ANTHROPIC_FOUNDRY_RESOURCE")
        base_url = f"https://{resource}.services.ai.azure.com/anthropic/"
    return anthropic.AsyncAnthropicFoundry(api_key=key, **_options(config, base_url))


def _base_url(config: ModelConfig, variable: str) -> str | None:
    return config.base_url or os.environ.get(variable)


def _options(config: ModelConfig, base_url: str | None) -> dict[str, Any]:
    if base_url is not None and not _is_a_web_address(base_url):
        raise http.bad_base_url(config)
    hooks = {"response": [_raise_for_status]}
    return {
        "base_url": base_url,
        "http_client": anthropic.DefaultAsyncHttpxClient(event_hooks=hooks),
        # The deadline and the retries are ours. With its default timeout the SDK would also
        # refuse a large max_tokens.
        "timeout": httpx2.Timeout(None, connect=http.SECONDS_TO_CONNECT),
        "max_retries": 0,
        "open_telemetry": False,
    }


def _is_a_web_address(text: str) -> bool:
    try:
        url = httpx2.URL(text)
        return url.scheme in ("http", "https") and bool(url.host) and (url.port or 0) < 2**16
    except httpx2.InvalidURL:
        return False


async def _raise_for_status(response: httpx2.Response) -> None:
    """Runs before the client can follow a redirect with the key, or read an endless error."""
    if not response.is_success:
        text = await http.read_text(response.aiter_bytes())
        raise failures.status_error(response.status_code, response.headers, text)


def _required(config: ModelConfig, variable: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    raise SkillEvalError(f"{config.name} needs the variable {variable}, which is not set.")


def _require_extra(config: ModelConfig, module: str) -> None:
    try:
        import_module(module)
    except ImportError:
        raise SkillEvalError(
            f"{config.name} needs {module} to sign in. "
            f"Install it with: pip install 'anthropic[{config.kind}]'"
        ) from None
