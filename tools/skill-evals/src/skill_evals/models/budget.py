"""Stops a run at a number of calls or an amount of money."""

import asyncio
from dataclasses import dataclass, field

from skill_evals.core.errors import FatalModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply
from skill_evals.models.config import Prices


@dataclass
class Budget:
    """Shared by every model and the judge."""

    max_calls: int | None = None
    max_cost: float | None = None
    _calls: int = 0
    _under_way: int = 0
    _spent: float = 0
    _dearest: float | None = None
    _cost_is_unknown: bool = False
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    async def admit(self) -> None:
        while not self._has_room():
            self._changed.clear()
            await self._changed.wait()
        if self.max_calls is not None and self._calls >= self.max_calls:
            raise FatalModelError(f"--max-calls {self.max_calls} is reached")
        if self.max_cost is not None and self._cost_is_unknown:
            raise FatalModelError("a reply came without token counts, so --max-cost cannot be kept")
        if self.max_cost is not None and self._spent >= self.max_cost:
            raise FatalModelError(f"--max-cost {self.max_cost:g} is reached")
        self._calls += 1
        self._under_way += 1

    def settle(self, reply: Reply | None, prices: Prices | None) -> None:
        self._under_way -= 1
        if reply and reply.usage and prices:
            cost = prices.cost(reply.usage)
            self._spent += cost
            self._dearest = max(cost, self._dearest or 0)
        elif reply:
            self._cost_is_unknown = True
        self._changed.set()

    def _has_room(self) -> bool:
        """A call's cost is known only afterwards, so those under way count as the dearest yet."""
        if self.max_cost is None or not self._under_way:
            return True
        if self._dearest is None:
            return False
        return self._spent + self._under_way * self._dearest < self.max_cost


@dataclass(frozen=True)
class BudgetedModel(Model):
    model: Model
    budget: Budget
    prices: Prices | None

    async def ask(self, request: Request) -> Reply:
        await self.budget.admit()
        reply = None
        try:
            reply = await self.model.ask(request)
        finally:
            self.budget.settle(reply, self.prices)
        return reply

    async def close(self) -> None:
        await self.model.close()
