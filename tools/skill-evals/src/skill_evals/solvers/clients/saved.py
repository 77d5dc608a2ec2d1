"""Reads a conversation that Claude Code or Codex saved, turn by turn."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from skill_evals.solvers.clients import claude_events
from skill_evals.solvers.clients.base import Events, text_of
from skill_evals.solvers.clients.codex_sessions import Session

Record = dict[str, Any]

# What Claude Code adds to a message, or writes in the user's name.
_ADDED = re.compile(
    r"<(system-reminder|ide_\w+|local-command-\w+|bash-\w+|task-notification)>.*?</\1>"
    r"|\[Request interrupted by user[^\]]*\]",
    re.DOTALL,
)
_SLASH = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


@dataclass(frozen=True)
class SavedTurn:
    """One message of the user's, and what the agent did about it."""

    user: str
    events: Events = field(default_factory=Events)


@dataclass(frozen=True)
class SavedConversation:
    """`folder` is the one in which the client was started."""

    client: str
    folder: str
    turns: list[SavedTurn]


def read(records: Sequence[Record]) -> SavedConversation | None:
    """None if it is from neither client. A turn that the agent never took up is left out."""
    for record in records:
        match record:
            case {"type": "session_meta", "payload": dict(meta)}:
                return _conversation("Codex", meta, _of_codex(records))
            case {"type": "user" | "assistant", "message": dict()}:
                return _conversation("Claude Code", record, _of_claude_code(records))
    return None


def _conversation(client: str, about: Record, turns: Iterator[SavedTurn]) -> SavedConversation:
    taken = [turn for turn in list(turns) if turn.events.text or turn.events.calls]
    return SavedConversation(client, str(about.get("cwd") or ""), taken)


def _of_claude_code(records: Sequence[Record]) -> Iterator[SavedTurn]:
    """A turn's events are filled in after it is given."""
    turn = None
    for record in records:
        speaker, message = record.get("type"), record.get("message")
        if speaker not in ("user", "assistant") or not isinstance(message, dict):
            continue
        content = message.get("content")
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        is_aside = any(record.get(key) for key in ("isSidechain", "isMeta", "isCompactSummary"))
        if speaker == "user" and not is_aside and (said := _typed(blocks)):
            yield (turn := SavedTurn(said))
        elif turn:
            for block in blocks:
                by_subagent = bool(record.get("isSidechain"))
                claude_events.take_block(turn.events, block, by_subagent, speaker)


def _typed(blocks: Sequence[Any]) -> str:
    texts = (each for each in blocks if isinstance(each, dict) and each.get("type") == "text")
    text = _ADDED.sub("", text_of(list(texts)))
    return (" ".join(_SLASH.findall(text)) or text).strip()


def _of_codex(records: Sequence[Record]) -> Iterator[SavedTurn]:
    session = None
    for record in records:
        said = None
        match record.get("payload"):
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
                said = text_of(content)
            case {"type": "user_message", "message": str(message)}:
                said = message
        if said and said.strip():
            yield (turn := SavedTurn(said.strip()))
            session = Session(turn.events, "", by_subagent=False, may_block=False)
        elif session:
            session.take(record)
