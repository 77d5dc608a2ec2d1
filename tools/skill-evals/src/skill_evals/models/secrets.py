"""Finds API keys in the environment, and keeps them out of everything that is shown or stored."""

import os
import re

from skill_evals.core.errors import SkillEvalError
from skill_evals.models.config import API_KINDS, ModelConfig

_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$")
# Shorter values are placeholders such as "dummy", which a reply may hold by chance.
_SHORTEST_SECRET = 9


def require_key(config: ModelConfig, variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        state = "is not set"
        if variable in os.environ:
            state = "is set but empty, as it is in a pull request from a fork"
        raise SkillEvalError(f"there is no key for {config.name}: {variable} {state}.")
    if not (key.isascii() and key.isprintable()):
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
            own = config.kind not in API_KINDS or name.startswith(config.kind.upper())
            passed = name in config.env and "KEY" in name.upper()
            return name == config.api_key_env or passed or (own and bool(_SECRET_NAME.search(name)))

        secrets = [(os.environ[name].strip(), name) for name in os.environ if within_reach(name)]
        secrets.sort(key=lambda secret: -len(secret[0]))
        self._variables = {v: name for v, name in secrets if len(v) >= _SHORTEST_SECRET}

    def __call__(self, text: str) -> str:
        for secret in self._variables:
            text = text.replace(secret, "[redacted]")
        return text

    def variable_in(self, text: str) -> str | None:
        return next((name for secret, name in self._variables.items() if secret in text), None)
