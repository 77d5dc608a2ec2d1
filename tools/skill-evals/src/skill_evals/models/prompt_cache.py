"""Lets one request write a shared prefix to the provider's cache before the others are sent."""

import asyncio
import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply
from skill_evals.models.config import MESSAGES_KINDS, OPENAI_URL, ModelConfig

_CHARACTERS_A_TOKEN = 4
_LIFETIME_SECONDS = 300
# An entry is usable once the response begins. We see only its end, so a slow one is not awaited.
_LONGEST_WAIT_SECONDS = 10
# The shortest prefix that is cached, in tokens, by the model's id. The first that fits counts.
_CLAUDE_MINIMUMS = {r"haiku-4|opus-4-[56]": 4096, r"claude-3|(sonnet|opus)-4": 1024, "": 512}
_OPENAI_MINIMUM = 1024
_OPENAI_HOSTS = re.compile(r"https://[^/]+\.(openai|azure)\.com(:\d+)?(/|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Prefix:
    """What comes before the user's message. A change in `settings` misses the cache too."""

    system: str
    tools: str
    settings: str

    @property
    def tokens(self) -> int:
        return (len(self.system) + len(self.tools)) // _CHARACTERS_A_TOKEN


@dataclass(frozen=True)
class _Write:
    started: float
    over: asyncio.Event


@dataclass
class PromptCache:
    """What we know of one model's cache. All the jobs that ask the model share it."""

    config: ModelConfig
    fewest_tokens: float
    _used: dict[Prefix, float] = field(default_factory=dict)
    _writes: dict[Prefix, _Write] = field(default_factory=dict)

    def prefix_of(self, request: Request) -> Prefix | None:
        """None if it is too short to be cached."""
        schema = request.output_schema if self.config.constrain else None
        tools = "".join(map(str, request.tools))
        prefix = Prefix(request.prompt.system, tools, f"{schema} {request.extras.effort}")
        return prefix if prefix.tokens >= self.fewest_tokens else None

    async def wait_for_the_write(self, prefix: Prefix, seconds: float) -> None:
        """If the writer fails, the first to wake takes its place. The wait does not start anew."""
        arrived = time.monotonic()
        with suppress(TimeoutError):
            while (write := self._writes.get(prefix)) and not self._is_fresh(prefix):
                left = min(arrived, write.started) + seconds - time.monotonic()
                await asyncio.wait_for(write.over.wait(), left)

    @contextmanager
    def sending(self, prefix: Prefix) -> Iterator[None]:
        is_the_writer = prefix not in self._writes and not self._is_fresh(prefix)
        if is_the_writer:
            self._writes[prefix] = _Write(time.monotonic(), asyncio.Event())
        try:
            yield
        finally:
            if is_the_writer:
                self._writes.pop(prefix).over.set()

    def note_reply(self, prefix: Prefix, reply: Reply) -> None:
        self._used[prefix] = time.monotonic()
        usage = reply.usage
        # Only the Messages API reports a write, so only there does a first reply tell.
        if self.config.kind not in MESSAGES_KINDS or usage is None:
            return
        if not (usage.cache_read_tokens or usage.cache_write_tokens):
            tokens = prefix.tokens
            caches_nothing = tokens > 2 * max(_CLAUDE_MINIMUMS.values())
            self.fewest_tokens = math.inf if caches_nothing else max(self.fewest_tokens, tokens + 1)

    def _is_fresh(self, prefix: Prefix) -> bool:
        return time.monotonic() - self._used.get(prefix, -math.inf) < _LIFETIME_SECONDS


@dataclass(frozen=True)
class CacheAwareModel(Model):
    """Wraps a model so that a request waits while another writes its prefix to the cache.

    It goes around the deadline, so the wait counts neither against that nor as the reply's time.
    """

    model: Model
    cache: PromptCache
    timeout: float

    async def ask(self, request: Request) -> Reply:
        if (prefix := self.cache.prefix_of(request)) is None:
            return await self.model.ask(request)
        await self.cache.wait_for_the_write(prefix, min(_LONGEST_WAIT_SECONDS, self.timeout / 4))
        with self.cache.sending(prefix):
            reply = await self.model.ask(request)
            self.cache.note_reply(prefix, reply)
        return reply


def cache_of(config: ModelConfig) -> PromptCache | None:
    """None unless the provider is known to charge less for a cached prefix."""
    if config.kind in MESSAGES_KINDS:
        fitting = (
            n for pattern, n in _CLAUDE_MINIMUMS.items() if re.search(pattern, config.target)
        )
        return PromptCache(config, next(fitting))
    if config.kind != "openai":
        return None
    url, prices = config.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL, config.prices
    has_a_discount = prices and prices.cache_read is not None and prices.cache_read < prices.input
    if has_a_discount or _OPENAI_HOSTS.match(url):
        return PromptCache(config, _OPENAI_MINIMUM)
    return None
