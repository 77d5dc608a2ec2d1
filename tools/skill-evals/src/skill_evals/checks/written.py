"""The files that a tool call wrote, whichever client's tool it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skill_evals.core.calls import ToolCall

_FILE_OF_A_PATCH = re.compile(
    r"^\*\*\* (Add|Update|Delete) File: (.+)\n((?:(?!\*\*\* \w+ File:).*\n)*)", re.MULTILINE
)


@dataclass(frozen=True)
class Write:
    """One file in a call. `text` is the text that was added to it."""

    path: str
    text: str
    is_the_whole_file: bool
    removed: str = ""


def writes_of(call: ToolCall) -> Iterator[Write]:
    if call.server:
        return
    match call.input:
        case (
            {"file_path": str(path), "content": str(text)}
            | {"filePath": str(path), "content": str(text)}
            | {"path": str(path), "content": str(text)}
        ):
            yield Write(path, text, is_the_whole_file=True)
        case {"changes": list(changes)}:  # Codex.
            for change in (each for each in changes if isinstance(each, dict)):
                diff, is_new = str(change.get("unified_diff", "")), change.get("kind") == "add"
                text = str(change.get("content") or _lines_of(diff, "+"))
                yield Write(str(change.get("path")), text, is_new, _lines_of(diff, "-"))
        case {"patchText": str(patch)}:  # OpenCode.
            for verb, path, diff in _FILE_OF_A_PATCH.findall(patch):
                yield Write(path.strip(), _lines_of(diff, "+"), verb == "Add", _lines_of(diff, "-"))


def edits_of(call: ToolCall) -> Iterator[Write]:
    """Each replacement that an editing tool made, such as Claude Code's `Edit`."""
    if call.server or not isinstance(call.input, dict):
        return
    path = call.input.get("file_path") or call.input.get("filePath") or call.input.get("path")
    edits = call.input.get("edits")
    for edit in edits if isinstance(edits, list) else [call.input]:
        match edit:
            case {"old_string": str(old), "new_string": str(new)} | {
                "oldString": str(old),
                "newString": str(new),
            }:
                yield Write(str(path), new, is_the_whole_file=False, removed=old)


def _lines_of(diff: str, sign: str) -> str:
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line.startswith(sign))
