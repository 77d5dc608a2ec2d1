"""A Python function as a model."""

import asyncio
import inspect
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from skill_evals.core.errors import ModelError
from skill_evals.core.model import Model, Prompt, Request
from skill_evals.core.reply import Reply
from skill_evals.models.config import ModelFunction


@dataclass(frozen=True)
class FunctionModel(Model):
    """A model that calls a Python function with the system prompt and the user prompt."""

    function: ModelFunction

    async def ask(self, request: Request) -> Reply:
        try:
            text = await asyncio.wrap_future(self._in_a_thread(request.prompt))
            if inspect.isawaitable(text):
                text = await text
        except Exception as error:
            raise ModelError(f"the function raised {type(error).__name__}: {error}") from None
        if not isinstance(text, str):
            raise ModelError(f"the function returned {type(text).__name__}, not the reply's text")
        return Reply(text)

    def _in_a_thread(self, prompt: Prompt) -> Future[Any]:
        """Call it in a daemon thread. A pool would keep the program alive after a timeout."""
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()

        def call() -> None:
            try:
                future.set_result(self.function(prompt.system, prompt.user))
            except (StopIteration, SystemExit) as error:  # asyncio gives these its own meanings.
                future.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        return future
