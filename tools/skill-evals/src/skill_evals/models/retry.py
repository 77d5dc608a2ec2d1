"""The one deadline and retry policy that every provider runs under."""

import asyncio
import json
import random
import time
from dataclasses import dataclass, replace

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt

from skill_evals.core.caller import option
from skill_evals.core.errors import FatalModelError, ModelError, TransientModelError
from skill_evals.core.formatting import shorten, show
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.records import stored_form
from skill_evals.core.reply import Reply
from skill_evals.models.secrets import Redactor

TRIES = 4
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class RetryingModel(Model):
    """Wraps a model in retries under one deadline, and keeps keys out of what it says."""

    model: Model
    timeout: float
    redact: Redactor
    timed: bool = True

    async def ask(self, request: Request) -> Reply:
        try:
            reply = await self._within_deadline(request)
        except ModelError as error:
            kind = FatalModelError if isinstance(error, FatalModelError) else ModelError
            # Shortened only after redaction, so that no key is cut into something unrecognised.
            raise kind(shorten(self.redact(str(error)), _LONGEST_MESSAGE)) from None
        if len(reply.text) > MAX_BYTES:
            raise ModelError(f"the reply is larger than the limit of {MAX_BYTES_LABEL}")
        # It cannot be stored as it is, and once redacted it would pass a check against leaks.
        left = json.dumps(reply.work, default=stored_form, ensure_ascii=False) if reply.work else ""
        if variable := self.redact.variable_in(reply.text + left):
            said = show(self.redact(reply.text))
            raise ModelError(f"the reply holds the value of {variable}, so it is not kept: {said}")
        return reply

    async def _within_deadline(self, request: Request) -> Reply:
        deadline = time.monotonic() + self.timeout
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientModelError),
            stop=stop_after_attempt(TRIES),
            wait=lambda state: self._pause(state, deadline),
            reraise=True,
        )
        try:
            async with asyncio.timeout(self.timeout):
                return await retrying(self._timed, request)
        except TimeoutError:
            flag = option("grader-timeout" if request.role is Role.JUDGE else "timeout")
            raise ModelError(f"timed out after {self.timeout:g} s; {flag} allows more") from None
        except TransientModelError as error:
            kind = FatalModelError if error.unreachable else ModelError
            raise kind(f"{error} (tried {TRIES} times)") from None

    async def _timed(self, request: Request) -> Reply:
        started = time.monotonic()
        reply = await self.model.ask(request)
        if not self.timed:
            return reply
        return replace(reply, seconds=round(time.monotonic() - started, 3))

    def _pause(self, state: RetryCallState, deadline: float) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.retry_after if isinstance(error, TransientModelError) else None
        if asked is not None and asked > self.timeout:
            raise FatalModelError(f"{error}; it asks for a wait of {asked:g} s, past the deadline")
        backoff = _FIRST_PAUSE_SECONDS * 2.0 ** (state.attempt_number - 1) * random.uniform(0.5, 1)
        pause = backoff if asked is None else asked
        if time.monotonic() + pause >= deadline:
            raise ModelError(f"{error}; no time is left to try again within {self.timeout:g} s")
        return pause
