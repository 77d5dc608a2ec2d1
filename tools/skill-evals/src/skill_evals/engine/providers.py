"""Opens the model that a spec names. Each provider is imported only when it is named."""

from collections import defaultdict
from pathlib import Path

from skill_evals.core.errors import InputError
from skill_evals.core.model import Model, Role
from skill_evals.engine.events import CURRENT_SKILL
from skill_evals.engine.log import read_run
from skill_evals.models.command import CommandModel
from skill_evals.models.config import ModelConfig
from skill_evals.models.policy import Guarded
from skill_evals.models.secrets import Redactor
from skill_evals.models.stored import StoredReplies, StoredReply, read_replies


def open_model(config: ModelConfig, role: Role, timeout: float) -> Model:
    """Fails here, before anything is sent, if the key, the program or the file is missing."""
    return Guarded(_provider(config, role), timeout, Redactor(config))


def _provider(config: ModelConfig, role: Role) -> Model:
    match config.kind:
        case "anthropic":
            from skill_evals.models.anthropic import AnthropicModel

            return AnthropicModel(config)
        case "openai" | "ollama":
            from skill_evals.models.openai import OpenAIModel

            return OpenAIModel(config)
        case "replies":
            return read_replies(Path(config.target).expanduser())
        case "run":
            return _logged_replies(Path(config.target).expanduser(), role)
        case _:
            return CommandModel(config.target)


def _logged_replies(path: Path, role: Role) -> StoredReplies:
    run = read_run(path)
    arms = [arm.name for arm in run.header.arms if arm.skill == CURRENT_SKILL]
    if role is Role.MODEL and len(arms) > 1:
        raise InputError.at(path, f"holds the replies of several models: {', '.join(arms)}.")
    replies = defaultdict(list)
    for key, trial in run.trials.items():
        for event in trial.replies:
            if event.role is role:
                replies[key.case, key.repeat].append(StoredReply(event.reply, event.prompt_sha256))
    return StoredReplies(path, replies)
