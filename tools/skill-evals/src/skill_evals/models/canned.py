"""Replies that were made earlier or elsewhere, standing in for a model."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skill_evals.core.errors import InputError, ModelError, display_path
from skill_evals.core.files import read_json_lines
from skill_evals.core.formatting import show
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.validation import validate

# What the export of a batch may keep of why a reply ended, in OpenAI's or Anthropic's words.
_EARLY_STOPS = {
    **dict.fromkeys(("length", "max_tokens", "model_context_window_exceeded"), Stop.LENGTH),
    **dict.fromkeys(("refusal", "content_filter"), Stop.REFUSAL),
    **dict.fromkeys(("tool_calls", "tool_use"), Stop.TOOL_CALL),
    "incomplete": Stop.LENGTH,
}
_REASON_KEYS = ("finish_reason", "finishReason", "stop_reason", "done_reason")
_ENDS = (
    *("stop", "end_turn", "endturn", "stop_sequence", "eos", "eos_token", "</s>"),
    *("complete", "completed", "finished", "done"),
)
_FAILED = re.compile(r"failed|error(?:ed)?|cancell?ed|expired|timeout|[45]\d\d")


@dataclass(frozen=True)
class StoredReply:
    """A reply made earlier, with the hash of the prompt that it answers, if that is known."""

    reply: Reply
    prompt_sha256: str | None


@dataclass(frozen=True)
class StoredReplies(Model):
    """A model that answers from a file of replies, by case id and repeat.

    One repeat never stands in for another.
    """

    path: Path
    replies: Mapping[tuple[str, int], StoredReply]

    async def ask(self, request: Request) -> Reply:
        stored = self.replies.get((request.case_id, request.repeat))
        if stored is None or request.vote > 1:
            raise no_reply(self.path, request)
        if stored.prompt_sha256 not in (None, request.prompt.sha256):
            raise stale_reply(self.path)
        return stored.reply


def no_reply(path: Path, request: Request) -> ModelError:
    which = f"repeat {request.repeat} of " if request.repeat > 1 else ""
    which = f"vote {request.vote} on {which}" if request.vote > 1 else which
    return ModelError(f"{display_path(path)} has no reply for {which}this case")


def stale_reply(path: Path) -> ModelError:
    source = display_path(path)
    return ModelError(f"stale: the reply in {source} answers a prompt that has changed since")


def read_replies(path: Path, repeats: int) -> StoredReplies:
    """A JSON Lines file, in which the second line with an id is that case's second repeat."""
    seen: dict[str, int] = defaultdict(int)
    replies = {}
    for line in read_json_lines(path):
        validate(line, "replies")
        seen[line.value["id"]] += 1
        if seen[line.value["id"]] > repeats:
            cause = f"has more replies than the run has repeats, {repeats}. Keep one for each."
            raise InputError([line.problem(("id",), f"{show(line.value['id'])} {cause}")])
        stored = StoredReply(_reply(line.value), line.value.get("prompt_sha256"))
        replies[line.value["id"], seen[line.value["id"]]] = stored
    return StoredReplies(path, replies)


def _reply(line: Mapping[str, Any]) -> Reply:
    given = {key: line[key] for key in _REASON_KEYS if line.get(key)}
    if isinstance(given.get("stop_reason"), int):  # In vLLM, the token at which it ended.
        del given["stop_reason"]
    reason = str(next(iter(given.values()), "stop"))
    reason = re.sub(r"^finish_?reason[._]", "", reason.lower())
    status = str(line.get("status")).lower()
    if error := line.get("error"):
        failure = f"its line has an error: {show(error)}"
    elif _FAILED.fullmatch(status):
        failure = f"its line has the status {show(line['status'])}"
    elif reason not in (*_EARLY_STOPS, *_ENDS):
        failure = f"the model stopped for an unknown reason, {show(reason)}"
    else:
        # Under "stop" may also be the request's stop sequence.
        stops = (_EARLY_STOPS.get(each) for each in (reason, status, str(line.get("stop"))))
        return Reply(line["reply"], next(filter(None, stops), Stop.COMPLETE))
    return Reply(line["reply"], Stop.UNFINISHED, failure=failure)
