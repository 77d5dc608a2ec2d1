"""A run's model, with or without recordings in front of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply
from skill_evals.models.recording.replay import ModelRecordings, Recorder, Replayer
from skill_evals.models.retry import fit_to_keep
from skill_evals.models.secrets import Redactor


@dataclass(frozen=True)
class RecordedModel(Model):
    """Answers from recordings where there are any. In a replay it has no `live` model."""

    live: Model | None
    recordings: ModelRecordings | None
    refresh: bool
    how_to_record: str

    async def ask(self, request: Request) -> Reply:
        return await self._in_front_of(self.live).ask(request)

    async def ask_live(self, request: Request) -> Reply:
        assert self.live is not None
        return await self.live.ask(request)

    async def as_one_reply(
        self, session: Callable[[], Awaitable[Reply]], request: Request
    ) -> Reply:
        """Records a session of many calls whole, so that a replay has no command to run."""
        return await self._in_front_of(self.live and _Session(session)).ask(request)

    def _in_front_of(self, live: Model | None) -> Model:
        if self.recordings is None:
            assert live is not None
            return live
        if live is None:
            return Replayer(self.recordings, self.how_to_record)
        return Recorder(self.recordings, live, self.refresh)


@dataclass(frozen=True)
class _Session(Model):
    run: Callable[[], Awaitable[Reply]]

    async def ask(self, request: Request) -> Reply:
        return fit_to_keep(await self.run(), Redactor())
