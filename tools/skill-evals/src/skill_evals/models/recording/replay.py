"""Models that answer from recordings: alone, or in front of a live model."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from skill_evals.core.errors import FatalModelError, InputError, ModelError, StaleError
from skill_evals.core.formatting import show
from skill_evals.core.hashing import digest
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.reply import Reply
from skill_evals.models.config import ModelConfig
from skill_evals.models.recording.store import FORMAT_VERSION, Recording, RecordingStore
from skill_evals.models.secrets import Redactor


class ModelRecordings:
    """One model's recordings in a store."""

    def __init__(self, store: RecordingStore, config: ModelConfig) -> None:
        redact = Redactor(config)
        self._store = store
        self._skills_dir = config.skills_dir
        self._name = redact(config.name)
        self._settings: dict[str, Any] = {
            "spec": redact(config.spec),
            "max_tokens": config.max_tokens,
            "constrain": config.constrain,
            "params": config.params,
            **config.agent_settings,
        }

    def key(self, request: Request) -> str:
        """Changing this makes every user's recordings stale. It has no address, key or price."""
        task = request.task
        workspace = task and [task.inputs_sha256, task.skills_sha256, self._skills_dir]
        in_a_conversation = request.history or request.tools
        extras = [request.extras.effort, request.extras.image_hashes, request.extras.web_search]
        return digest(
            {
                **({"extras": extras} if request.extras else {}),
                **({"conversation": request.conversation_sha256} if in_a_conversation else {}),
                **({"workspace": workspace} if workspace else {}),
                "role": request.role,
                "model": self._name,
                "settings": self._settings,
                "system": request.prompt.system,
                "user": request.prompt.user,
                "output_schema": request.output_schema,
                "repeat": request.repeat,
                "vote": request.vote,
                "attempt": request.attempt,
            }
        )

    def find(self, request: Request) -> Recording | None:
        """The recording of the request or, failing that, of its older form."""
        forms = [request, request.in_older_form()] if request.older else [request]
        try:
            for form in forms:
                found = self._store.find(form.case_id, form.arm, form.role, self.key(form))
                # A later recording under the older key is of a case that has changed since.
                if found and (form is request or found.version == 1):
                    return found
        except InputError as error:
            raise ModelError(str(error)) from None
        return None

    def save(self, request: Request, reply: Reply) -> None:
        if reply.predates:
            request = request.in_older_form()
        recording = Recording(
            version=1 if reply.predates else FORMAT_VERSION,
            key=self.key(request),
            case=request.case_id,
            case_path=self._from_store(request.case_path),
            arm=request.arm,
            role=request.role,
            repeat=request.repeat,
            model=self._name,
            settings=self._settings,
            prompt_sha256=request.prompt.sha256,
            stop=reply.stop,
            usage=reply.usage,
            seconds=reply.seconds,
            lines=tuple(reply.text.split("\n")),
            work=reply.work,
            failure=reply.failure,
            tool_requests=reply.tool_requests,
            original=reply.original,
            turns=reply.turns,
        )
        try:
            self._store.save(recording)
        except (OSError, InputError) as error:
            raise FatalModelError(f"its reply cannot be recorded: {error}", reply) from None

    def reply_to(self, request: Request, recording: Recording) -> Reply:
        """It predates a change unless its key differs in no more than the schema."""
        older = request.in_older_form()
        is_alike = (older.prompt, older.task) == (request.prompt, request.task)
        is_alike &= not request.extras
        return replace(
            recording.reply, predates=not is_alike and recording.key != self.key(request)
        )

    def why_missing(self, request: Request) -> str:
        slot = (request.arm, request.role, request.repeat)
        try:
            others = self._store.of_case(request.case_id)
        except InputError as error:
            raise ModelError(str(error)) from None
        earlier = [each for each in others if (each.arm, each.role, each.repeat) == slot]
        same_prompt = [each for each in earlier if each.prompt_sha256 == request.prompt.sha256]
        if not earlier:
            return "not recorded"
        if not same_prompt:
            what = "the prompt" if request.role is Role.MODEL else "what it is asked"
            return f"stale: {what} has changed since it was recorded"
        then = same_prompt[0].settings
        changed = [
            f"{k} {show(then.get(k))}" for k, v in self._settings.items() if then.get(k) != v
        ]
        otherwise = "other files in its workspace" if request.task else "another output schema"
        if request.extras:
            otherwise = "other images, or other settings of the check"
        return f"stale: it was recorded with {' and '.join(changed) or otherwise}"

    def _from_store(self, case_path: Path) -> str:
        try:
            return Path(os.path.relpath(case_path, self._store.folder.resolve())).as_posix()
        except ValueError:  # On Windows, two drives have no path between them.
            return ""


@dataclass(frozen=True)
class Replayer(Model):
    """A model that answers only from recordings."""

    recordings: ModelRecordings
    record_command: str

    async def ask(self, request: Request) -> Reply:
        if recording := self.recordings.find(request):
            return self.recordings.reply_to(request, recording)
        raise StaleError(
            f"{self.recordings.why_missing(request)}. To record it: {self.record_command}"
        )


@dataclass(frozen=True)
class Recorder(Model):
    """A model that answers from recordings where it can, and records what it has to ask."""

    recordings: ModelRecordings
    live: Model
    refresh: bool

    async def ask(self, request: Request) -> Reply:
        known = self.recordings.find(request)
        if known and not self.refresh:
            reply = self.recordings.reply_to(request, known)
            if (known.case, known.arm) != (request.case_id, request.arm):
                self.recordings.save(request, reply)
            return reply
        if known and self.recordings.reply_to(request, known).predates:
            known = None  # A reply to another prompt is nothing to drift from.
        reply = await self.live.ask(request)
        same = known is not None and _gist(known.reply) == _gist(reply)
        if not same and request.worth_keeping(reply):
            self.recordings.save(request, reply)
        return replace(reply, drifted=known is not None and not same)


def _gist(reply: Reply) -> tuple[object, ...]:
    return reply.text, reply.stop, reply.work
