"""Finds API keys in the environment, and keeps them out of everything that is shown or stored."""

import base64
import os
import re
from functools import cache
from html.entities import html5

from skill_evals.core.errors import SkillEvalError
from skill_evals.models.config import API_KINDS, OPENAI_URL, PRESETS, ModelConfig

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD|TOKEN_BEDROCK)$|AUTH_CONTENT$"
)
# Shorter values are placeholders such as "dummy", which a reply may hold by chance.
_SHORTEST_SECRET = 9
_OWN_PREFIXES = {"bedrock": "AWS_", "foundry": "ANTHROPIC_FOUNDRY_"}


def key_variable(config: ModelConfig) -> str | None:
    """The variable that must hold the model's key, or None if it is asked without one."""
    if config.kind in PRESETS:
        choices = [config.api_key_env] if config.api_key_env else _keys_of_a_preset(config)
        return next((name for name in choices if os.environ.get(name)), next(iter(choices), None))
    if config.kind not in API_KINDS:
        return None
    if config.api_key_env:
        return config.api_key_env
    match config.kind:
        case "anthropic":
            if os.environ.get("ANTHROPIC_AUTH_TOKEN") and not os.environ.get("ANTHROPIC_API_KEY"):
                return "ANTHROPIC_AUTH_TOKEN"
            return "ANTHROPIC_API_KEY"
        case "foundry":
            return "ANTHROPIC_FOUNDRY_API_KEY"
        case "bedrock" if "AWS_BEARER_TOKEN_BEDROCK" in os.environ:
            return "AWS_BEARER_TOKEN_BEDROCK"
        case "openai":
            base_url = config.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
            # A server of one's own may need no key.
            if base_url == OPENAI_URL or "OPENAI_API_KEY" in os.environ:
                return "OPENAI_API_KEY"
    return None


def _keys_of_a_preset(config: ModelConfig) -> list[str]:
    """The variables by which it can sign in, the usual one first."""
    if config.kind == "claude-code":
        # On a cloud, Claude Code signs in by the variables that the user passes on.
        if any(name.startswith("CLAUDE_CODE_USE_") for name in config.env):
            return []
        return ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]
    if config.kind == "codex":
        return ["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"]
    provider = config.target.partition("/")[0]
    if provider in ("anthropic", "openai", "openrouter"):
        return [f"{provider.upper()}_API_KEY", "OPENCODE_AUTH_CONTENT"]
    return []


def read_key(config: ModelConfig) -> str | None:
    """The model's key, or None if it needs none. A missing key is an error."""
    variable = key_variable(config)
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key:
        state = "is not set"
        if variable in os.environ:
            state = "is set but empty, as it is in a pull request from a fork"
        raise SkillEvalError(f"there is no key for {config.name}: {variable} {state}.")
    if not (key.isascii() and key.isprintable()) and variable != "OPENCODE_AUTH_CONTENT":
        raise SkillEvalError(f"{variable} holds characters that no key has. Copy the key again.")
    return key


class Redactor:
    """Replaces secrets from the environment with `[redacted]` in a text.

    For an API these are its own keys. For a program they are all that look like secrets.
    """

    def __init__(self, config: ModelConfig | None = None) -> None:
        def within_reach(name: str) -> bool:
            if config is None:
                return bool(_SECRET_NAME.search(name))
            prefix = _OWN_PREFIXES.get(config.kind, config.kind.upper())
            own = config.kind not in API_KINDS or name.startswith(prefix)
            passed = name in config.env and "KEY" in name.upper()
            return name == config.api_key_env or passed or (own and bool(_SECRET_NAME.search(name)))

        secrets = [(os.environ[name].strip(), name) for name in os.environ if within_reach(name)]
        secrets.sort(key=lambda secret: -len(secret[0]))
        self._patterns = [
            (pattern, name)
            for secret, name in secrets
            if len(secret) >= _SHORTEST_SECRET
            for pattern in _spellings(secret)
        ]

    def __call__(self, text: str) -> str:
        for pattern, _ in self._patterns:
            text = pattern.sub("[redacted]", text)
        return text

    def variable_in(self, text: str) -> str | None:
        return next((name for pattern, name in self._patterns if pattern.search(text)), None)


def _spellings(secret: str) -> list[re.Pattern[str]]:
    """Patterns for the secret as it is, escaped for JSON, a URL or HTML, and in base64."""
    forms = [secret]
    data = secret.encode(errors="replace")
    for skipped in range(3):  # Base64 works on groups of three bytes, and may start at any.
        whole_groups = (len(data) - skipped) // 3
        forms.append(base64.b64encode(data[skipped : skipped + 3 * whole_groups]).decode())
    return [re.compile("".join(map(_escapes_of, form))) for form in forms]


@cache
def _escapes_of(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    backslashes = r"\\{1,8}"  # Each proxy that quotes the JSON of another doubles them.
    forms = [
        re.escape(character),
        f"{backslashes}(?:{re.escape(character)}|u{code:04x}|x{code:02x})",
        f"%(?:25)?{code:02x}",
        f"&#(?:0*{code}|x0*{code:x});",
        *(f"&{name}" for name, meaning in html5.items() if meaning == character),
    ]
    return f"(?i:{'|'.join(forms)})"
