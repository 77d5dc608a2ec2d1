"""Finds API keys in the environment, and keeps them out of everything that is shown or stored."""

import os
import re

from skill_evals.core.errors import SkillEvalError
from skill_evals.models.config import ModelConfig

_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$")
# Shorter values are placeholders such as "dummy", and replacing those would garble replies.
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
    def __init__(self, config: ModelConfig) -> None:
        secrets = {
            value.strip()
            for name, value in os.environ.items()
            if name == config.api_key_env or _SECRET_NAME.search(name)
        }
        long_enough = (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
        self._secrets = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text
