"""Asks a model for a reply in a strict form, and once more if the first cannot be used."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, TypeVar

from skill_evals.checks.judging.prompt import UnusableVerdictError
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import show
from skill_evals.core.model import Ask, OlderForm, Prompt, Request, Role
from skill_evals.core.reply import Reply

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_ATTEMPTS = 2


class StructuredPrompt(Protocol[T_co]):
    """A prompt whose reply must take a strict form."""

    def prompt(self, complaint: str = "") -> Prompt: ...

    def read(self, reply: Reply) -> T_co:
        """Or raise an UnusableVerdictError."""


async def ask_structured(
    ask: Ask,
    prompt: StructuredPrompt[T],
    request: Request,
    older: Callable[[str], OlderForm] | None = None,
) -> T:
    """A reply that cannot be used is asked for once more, and is then a ModelError.

    `older` takes the complaint about the last reply, and gives the request's older form.
    """

    def is_usable(reply: Reply) -> bool:
        try:
            prompt.read(reply)
        except UnusableVerdictError:
            return False
        return True

    complaint = said = ""
    for attempt in range(1, _ATTEMPTS + 1):
        request = replace(request, prompt=prompt.prompt(complaint), attempt=attempt)
        if older:
            request = replace(request, older=older(complaint))
        if attempt == _ATTEMPTS:  # Once recorded, a second failure would be there for good.
            request = replace(request, worth_keeping=is_usable)
        reply = await ask(request)
        try:
            return prompt.read(reply)
        except UnusableVerdictError as error:
            complaint, said = str(error), show(reply.text.strip(), 120)
    what = "verdict" if request.role is Role.JUDGE else "reply"
    raise ModelError(f"no usable {what} in {_ATTEMPTS} tries: {complaint}; it said {said}")
