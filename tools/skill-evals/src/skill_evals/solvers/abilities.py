"""Says whether a model can do what a document check asks for beyond text."""

from skill_evals.core.caller import option
from skill_evals.core.errors import ModelError
from skill_evals.core.model import Extras
from skill_evals.models.config import API_KINDS, STORED_KINDS, ModelConfig

_WITH_A_SEARCH_TOOL = ("anthropic", "vertex", "foundry", "openai")
_DECLARE = "If it does that by itself, list it under its `abilities` in the settings"


def require_abilities(model: ModelConfig, extras: Extras) -> None:
    """Whatever made a stored reply is taken to have had what it needed."""
    if model.kind in STORED_KINDS:
        return
    is_an_api = model.kind in API_KINDS
    if extras.images and not is_an_api:
        raise ModelError("the check needs view_images, and only a model's API can be sent images")
    if extras.effort and not (is_an_api or "reasoning_effort" in model.abilities):
        raise ModelError(f"the check needs reasoning_effort, which it cannot be sent. {_DECLARE}")
    if not extras.web_search or "web_search" in model.abilities:
        return
    if model.kind not in _WITH_A_SEARCH_TOOL:
        raise ModelError(f"the check needs web_search, and it has no such tool. {_DECLARE}")
    if not model.may_search:
        cause = "the check needs web_search, which sends words of the document to a search engine"
        raise ModelError(f"{cause}. To allow that, give {option('allow-web-search')}")
