"""The one deadline and retry policy that every provider runs under."""

import asyncio
import json
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from skill_evals.core.caller import option
from skill_evals.core.errors import (
    FatalModelError,
    ModelError,
    RejectedRequestError,
    TransientModelError,
)
from skill_evals.core.formatting import count, shorten, show
from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.records import stored_form
from skill_evals.core.reply import Reply
from skill_evals.models.health import CASES_TO_STOP, ServiceHealth
from skill_evals.models.secrets import Redactor

_TRIES_TO_CONNECT = 4
_FIRST_PAUSE_SECONDS = 0.5
_MOST_DOUBLINGS = 4
_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class RetryingModel(Model):
    """Wraps a model in retries under one deadline, and keeps keys out of what it says."""

    model: Model
    timeout: float
    redact: Redactor
    timed: bool = True
    health: ServiceHealth = field(default_factory=ServiceHealth)

    async def ask(self, request: Request) -> Reply:
        try:
            reply = await self._within_deadline(request)
        except ModelError as error:
            # Shortened only after redaction, so that no key is cut into something unrecognised.
            said = shorten(self.redact(str(error)), _LONGEST_MESSAGE)
            if isinstance(error, FatalModelError):
                raise FatalModelError(said, _if_fit_to_keep(error.reply, self.redact)) from None
            raise ModelError(said) from None
        return fit_to_keep(reply, self.redact)

    async def _within_deadline(self, request: Request) -> Reply:
        call = _Call(self, request)
        try:
            with self.health.asking(call.started):
                return await call.run()
        except RejectedRequestError as error:
            if await self.health.rejects_every_case(request.case_id, str(error)):
                cause = f"{CASES_TO_STOP} cases got this answer, and none got a reply"
                raise FatalModelError(f"{error}. {cause}; check the model's settings") from None
            raise


@dataclass
class _Call:
    """The tries of one request."""

    owner: RetryingModel
    request: Request
    started: float = field(default_factory=time.monotonic)
    _faults: list[TransientModelError] = field(default_factory=list)

    async def run(self) -> Reply:
        try:
            async with asyncio.timeout(self.owner.timeout):
                while True:
                    with suppress(TransientModelError):
                        return await self._try()
                    await asyncio.sleep(self._wait())
        except TimeoutError:
            raise self._out_of_time() from None

    async def _try(self) -> Reply:
        health = self.owner.health
        await health.wait_for_turn(self.started)
        sent = time.monotonic()
        try:
            reply = await self.owner.model.ask(self.request)
        except TransientModelError as error:
            self._faults.append(error)
            health.note_failure(self.request.case_id)
            raise
        health.note_reply()
        if not self.owner.timed:
            return reply
        return replace(reply, seconds=round(time.monotonic() - sent, 3))

    def _wait(self) -> float:
        """The seconds until the next try, or an error if there is to be none."""
        error, timeout, health = self._faults[-1], self.owner.timeout, self.owner.health
        latest = self._faults[-_TRIES_TO_CONNECT:]
        if sum(each.unreachable for each in latest) == _TRIES_TO_CONNECT:
            raise FatalModelError(f"{error} (tried {_TRIES_TO_CONNECT} times)")
        if error.retry_after is not None and error.retry_after > timeout:
            asked = f"it asks for a wait of {error.retry_after:g} s, past the deadline"
            raise FatalModelError(f"{error}; {asked}")
        if error.retry_after:
            pause = shared = max(error.retry_after, _backoff(1))
        else:
            pause = _backoff(len(self._faults))
            # While other cases get replies, one that keeps failing must not hold them up for long.
            shared = _backoff(1) if health.replied_since(self.started) else pause
        if error.busy:
            health.pause(shared)
        if time.monotonic() + pause >= self.started + timeout:
            late = self._out_of_time()
            raise FatalModelError(str(late)) if error.unreachable else late
        if error.busy and shared >= pause:
            return 0  # The next try waits for its turn after the shared pause.
        return pause

    def _out_of_time(self) -> ModelError:
        timeout = self.owner.timeout
        flag = option("grader-timeout" if self.request.role is Role.JUDGE else "timeout")
        if not self._faults:
            return ModelError(f"timed out after {timeout:g} s; {flag} allows more")
        error, tries = self._faults[-1], count(len(self._faults), "time")
        said = (
            f"{error} (tried {tries}); no time is left within {timeout:g} s, and {flag} allows more"
        )
        if self.owner.health.is_down_since(self.started):
            return FatalModelError(f"{said}. No other case got a reply either")
        return ModelError(said)


def fit_to_keep(reply: Reply, redact: Redactor) -> Reply:
    """The reply, or a ModelError if it is too large or holds a key."""
    if len(reply.text) > MAX_BYTES:
        raise ModelError(f"the reply is larger than the limit of {MAX_BYTES_LABEL}")
    if reply.failure:
        work = reply.work and replace(reply.work, stderr=redact(reply.work.stderr))
        reply = replace(reply, failure=shorten(redact(reply.failure), _LONGEST_MESSAGE), work=work)
    # It cannot be stored as it is, and once redacted it would pass a check against leaks.
    rest = [each for each in (reply.work, reply.original) if each]
    left = json.dumps(rest, default=stored_form, ensure_ascii=False) if rest else ""
    if variable := redact.variable_in(reply.text + left):
        said = show(redact(reply.failure or reply.text))
        raise ModelError(f"the reply holds the value of {variable}, so it is not kept: {said}")
    return reply


def _if_fit_to_keep(reply: Reply | None, redact: Redactor) -> Reply | None:
    try:
        return reply and fit_to_keep(reply, redact)
    except ModelError:
        return None


def _backoff(tries: int) -> float:
    doublings = min(tries - 1, _MOST_DOUBLINGS)
    return _FIRST_PAUSE_SECONDS * 2.0**doublings * random.uniform(0.5, 1)
