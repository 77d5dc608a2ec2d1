"""Finds the JSON objects in a model's text, in one pass and without repairing any.

Brackets are matched here only to learn where a candidate ends. Whether it is JSON, and what it
says, is left to the real decoder.
"""

import re
from dataclasses import dataclass
from typing import Any

from skill_evals.core import jsontext
from skill_evals.core.jsontext import DEPTH_CHANGE, STRING
from skill_evals.core.limits import MAX_DEPTH, MAX_JSON_VALUES

# Models also put a fence at the end of a line that has other text.
_FENCE = r"^[ \t]*+(?:`{3,}+|~{3,}+)|(?<!`)`{3,}+(?=\w*+[ \t]*+$)"
# After the common tags come those of Mistral's models, and the channels of gpt-oss. A skill may
# ask for a label [THINK], which a space then follows.
_START_TAG = r"<think(?:ing)?>|\A\[THINK\](?=\S)|<\|channel\|>analysis<\|message\|>"
_END_TAG = (
    r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>"
    r"|(?<=\n)\.\.\.done thinking\."  # As `ollama run` prints it.
)
_TAG = rf"{_START_TAG}|(?P<closing>{_END_TAG})"
_SCALAR = r"(?:-?\d[\d.eE+-]*+|true|false|null)"
# What starts like JSON, so that `{name}` and `[a link]` stay prose.
_OBJECT = r"""\{\s*+(?:["'\u201c}]|/[/*]|\w++\s*+:|\Z)"""
_ARRAY = (
    rf"""\[(?:\s*+{_SCALAR}\s*+,)*+\s*+(?:["{{\[]|(?:{_SCALAR}\s*+|-|tr?u?|fa?l?s?|nu?l?)?\Z)"""
)

_LANDMARK = re.compile(
    rf"(?P<fence>{_FENCE})|(?<!`)(?:{_TAG})|(?P<json>{_OBJECT}|{_ARRAY})",
    re.MULTILINE,
)
_FENCE_OR_TAG = re.compile(rf"""(?P<fence>{_FENCE})|(?<![`"'])(?:{_TAG})""", re.MULTILINE)
_TAG_IN_A_SENTENCE = re.compile(rf"[a-z] (?:{_END_TAG})(?: [a-z]|[,.])")
_CLOSING_TAG = re.compile(_END_TAG)
_INSIDE_JSON = re.compile(rf"{STRING}|(?P<stop>{_FENCE}|{_END_TAG})|[{{}}\[\]]", re.MULTILINE)
_INSIDE_REASONING = re.compile(rf"[:,\[]\s*+{STRING}(?=\s*+[,}}\]])|(?P<end>{_END_TAG})")
_CHARACTER_CLASS = re.compile(r"""\["[^\s"\]]{0,40}+\](?![^"\n]*+"\s*+[,\]])""")
_REST_OF_CODE_SPAN = re.compile(r"[^`\n]*+(?=`)")


class UnusableReplyError(Exception):
    """A reply that fails whatever the case checks."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A top-level stretch of text that starts like JSON. It has a `value` or an `error`."""

    source: str
    start: int
    fenced: bool
    value: Any = None
    error: ValueError | None = None


@dataclass(frozen=True)
class ScanResult:
    """A reply's text without its reasoning, and the JSON candidates in it, in order."""

    said: str
    candidates: list[Candidate]


def scan(text: str) -> ScanResult:
    found: list[Candidate] = []
    said: list[str] = []
    position = reasoning_end = 0
    fence = ""
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if mark["fence"]:
            fence = _fence_after(mark["fence"].strip(), fence)
        elif mark["json"] and _is_a_character_class(text, mark.start()):
            continue
        elif mark["json"]:
            position = _end_of_json(text, mark.start())
            found.append(_decode(text[mark.start() : position], mark.start(), bool(fence)))
            if len(found) > MAX_JSON_VALUES:
                raise UnusableReplyError(f"over the limit of {MAX_JSON_VALUES:,} JSON values")
        elif mark["closing"]:
            found, said, fence, reasoning_end = [], [], "", position
        else:
            said.append(text[reasoning_end : mark.start()])
            position = reasoning_end = _end_of_reasoning(text, position)
    if not (rest := "".join([*said, text[reasoning_end:]]).strip()):
        raise UnusableReplyError("only reasoning, with no answer" if reasoning_end else "blank")
    return ScanResult(rest, found)


def without_reasoning(text: str) -> str:
    """Remove `<think>` blocks from a reply that may be any text. A tag in code is only text."""
    said: list[str] = []
    position = kept_from = 0
    fence = ""
    while mark := _FENCE_OR_TAG.search(text, position):
        position = mark.end()
        if mark["fence"]:
            fence = _fence_after(mark["fence"].strip(), fence)
        elif fence or _TAG_IN_A_SENTENCE.match(text, max(mark.start() - 2, 0)):
            continue
        elif mark["closing"]:  # The chat template wrote the opening tag.
            said, kept_from = [], position
        elif closing := _CLOSING_TAG.search(text, position):
            said.append(text[kept_from : mark.start()])
            position = kept_from = closing.end()
        elif not text[text.rfind("\n", 0, mark.start()) + 1 : mark.start()].strip():
            raise UnusableReplyError("cut off inside its reasoning")
    return "".join([*said, text[kept_from:]]).strip()


def _fence_after(marker: str, open_fence: str) -> str:
    if not open_fence:
        return marker
    return "" if marker.startswith(open_fence) else open_fence


def _is_a_character_class(text: str, start: int) -> bool:
    """Such as `["']` in prose: it closes, with no space in it, before its quote does."""
    return _CHARACTER_CLASS.match(text, start) is not None


def _end_of_reasoning(text: str, start: int) -> int:
    for token in _INSIDE_REASONING.finditer(text, start):
        if token["end"]:
            return token.end()
    raise UnusableReplyError("cut off inside its reasoning")


def _end_of_json(text: str, start: int) -> int:
    depth = 0
    for token in _INSIDE_JSON.finditer(text, start):
        if token["stop"]:
            return token.start()
        depth += DEPTH_CHANGE.get(token[0], 0)
        if depth == 0:
            return token.end()
        if depth > MAX_DEPTH:
            raise UnusableReplyError(f"nested deeper than the limit of {MAX_DEPTH} levels")
    if (end := _end_of_code_span(text, start)) is not None:
        return end
    kind = "object" if text[start] == "{" else "array"
    raise UnusableReplyError(f"cut off: it ends inside a JSON {kind}")


def _end_of_code_span(text: str, inside: int) -> int | None:
    """A fragment that is quoted as code, such as the input which broke a parser, is not cut off."""
    before = text[text.rfind("\n", 0, inside) + 1 : inside]
    rest = _REST_OF_CODE_SPAN.match(text, inside)
    return rest.end() if rest and before.count("`") % 2 and "```" not in before else None


def _decode(source: str, start: int, fenced: bool) -> Candidate:
    try:
        return Candidate(source, start, fenced, value=jsontext.loads(source))
    except ValueError as error:
        return Candidate(source, start, fenced, error=error.with_traceback(None))
