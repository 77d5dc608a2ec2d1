"""Stops a run at a number of calls or an amount of money."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field

from skill_evals.core.caller import option
from skill_evals.core.errors import FatalModelError
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.models.config import Prices


@dataclass
class Budget:
    """A limit on calls and on cost, shared by the models and the judge of any number of runs."""

    max_calls: int | None = None
    max_cost: float | None = None
    calls: int = 0
    _under_way: int = 0
    _spent: float = 0
    _dearest: float | None = None
    _cost_is_unknown: bool = False
    # Each wait has an event of its own, so that the budget is bound to no event loop.
    _waiting: list[asyncio.Event] = field(default_factory=list)

    @property
    def is_spent(self) -> bool:
        if self.max_calls is not None and self.calls >= self.max_calls:
            return True
        return self.max_cost is not None and (self._cost_is_unknown or self._spent >= self.max_cost)

    def limits_left(self) -> Iterator[str]:
        if self.max_calls is not None:
            left = max(0, self.max_calls - self.calls)
            yield f"{left:,} of {option('max-calls')} {self.max_calls}"
        if self.max_cost is not None:
            rest = 0 if self._cost_is_unknown else max(0, self.max_cost - self._spent)
            yield f"{rest:.4f} of {option('max-cost')} {self.max_cost:g}"

    async def admit(self) -> None:
        while not self._has_room():
            self._waiting.append(settled := asyncio.Event())
            await settled.wait()
        if self.max_calls is not None and self.calls >= self.max_calls:
            raise FatalModelError(f"{option('max-calls')} {self.max_calls} is reached")
        if self.max_cost is not None and self._cost_is_unknown:
            raise FatalModelError(
                f"{option('max-cost')} cannot be kept: a reply had no token counts"
            )
        if self.max_cost is not None and self._spent >= self.max_cost:
            raise FatalModelError(f"{option('max-cost')} {self.max_cost:g} is reached")
        self.calls += 1
        self._under_way += 1

    def settle(self, reply: Reply | None, prices: Prices | None) -> None:
        self._under_way -= 1
        if reply and reply.usage and prices:
            cost = prices.cost(reply.usage)
            self._spent += cost
            self._dearest = max(cost, self._dearest or 0)
        elif reply and reply.stop is Stop.REFUSAL:
            # A content filter gives no token counts, and one such case must not stop the run.
            self._spent += self._dearest or 0
        elif reply:
            self._cost_is_unknown = True
        while self._waiting:
            self._waiting.pop(0).set()

    def _has_room(self) -> bool:
        """A call's cost is known only afterwards, so those under way count as the dearest yet."""
        if self.max_cost is None or not self._under_way:
            return True
        if self._dearest is None:
            return False
        return self._spent + self._under_way * self._dearest < self.max_cost


@dataclass(frozen=True)
class BudgetedModel(Model):
    """Wraps a model so that each call counts against a budget."""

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
