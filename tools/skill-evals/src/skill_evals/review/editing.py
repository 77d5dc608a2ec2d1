"""Turns a proposed edit into a change of the source that touches no more than it must."""

import re
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

from skill_evals.checks.document_review.document import Document, Place, Span, straight
from skill_evals.checks.document_review.issues import Edit
from skill_evals.checks.document_review.rendering import FRONT_MATTER
from skill_evals.core.errors import InputError
from skill_evals.core.yamltext import parse_yaml

_WORD = re.compile(r"\S+")
_TOKEN = re.compile(r"[\w\u0300-\u036f]+|\s+|.")
_A_BAR = re.compile(r"(?<!\\)\|")
_A_LABEL = re.compile(r"\[([^][]+)\](?!\(|\[[^]])")
_UNDER_A_TABLES_HEAD = re.compile(r"(?=.*\|)(?=.*-)[\s>|:-]+")
_EMPTIED = re.compile(r"[*_`~\[][*_`~\]]")


class UnsafeEditError(Exception):
    """The edit cannot be made as it was meant. The message is a clause that says why."""


def change_for(document: Document, place: Place, edit: Edit) -> tuple[Span, str]:
    """The part of the source to replace, and what to put there."""
    if straight(place.text) != straight(edit.original_text):
        raise UnsafeEditError("the document has it in another letter case")
    if any(map(document.splits_a_word, place.span)):
        raise UnsafeEditError("it is only part of a word")
    first, last = map(document.line_at, (place.span[0], place.span[1] - 1))
    is_in_one = first == last or last in document.paragraph(first)
    if not is_in_one and "\n" not in edit.original_text.strip():
        raise UnsafeEditError("it runs across paragraphs")
    replacement = edit.replacement_text.replace("\r\n", "\n")
    if place.as_read:
        span, replacement = place.span, _around_the_markup(document, place, replacement.strip())
    else:
        span, replacement = _narrowed(document, place.span, edit.original_text, replacement)
        replacement = replacement.replace("\n", document.line_ending)
    if not document.converted_from and (what := _what_it_breaks(document, span, replacement)):
        raise UnsafeEditError(f"it would break {what}")
    return span, replacement


def _what_it_breaks(document: Document, span: Span, replacement: str) -> str | None:
    text, line = document.text, document.line_at(span[0])
    start, end = document.span_of_lines(line, document.line_at(span[1] - 1))
    old, new = text[start:end], text[start : span[0]] + replacement + text[span[1] : end]
    if len(_A_BAR.findall(old)) != len(_A_BAR.findall(new)) or new.count("\n") > old.count("\n"):
        rows = (document.lines[number - 1] for number in document.paragraph(line))
        if any(map(_UNDER_A_TABLES_HEAD.fullmatch, rows)):
            return "its table"
    gone = set(_A_LABEL.findall(old.casefold())) - set(_A_LABEL.findall(new.casefold()))
    if gone & document.link_labels:
        return "a link that goes by those words"
    if (front := FRONT_MATTER.match(text)) and span[1] <= front.end(1):
        edited = text[front.start(1) : span[0]] + replacement + text[span[1] : front.end(1)]
        try:
            parse_yaml(Path(), edited)
        except InputError:
            return "the front matter"
    return None


def _narrowed(document: Document, span: Span, original: str, replacement: str) -> tuple[Span, str]:
    """Words at either end that stay the same keep the document's own quotes and line breaks."""
    old = [word.span() for word in _WORD.finditer(document.text, *span)]
    quoted, new = original.split(), list(_WORD.finditer(replacement))
    if not new:
        spaced = document.text[span[1] : span[1] + 1] == " " == document.text[span[0] - 1 : span[0]]
        return (span[0], span[1] + 1 if spaced else span[1]), ""
    if quoted == [word[0] for word in new]:  # Only its white space differs.
        return span, replacement.strip()
    for end in (0, -1):
        while len(old) > 1 < len(new) and quoted[end] == new[end][0]:
            del old[end], quoted[end], new[end]
    return (old[0][0], old[-1][1]), replacement[new[0].start() : new[-1].end()]


def _around_the_markup(document: Document, place: Place, replacement: str) -> str:
    """The passage with each changed word replaced where it stands, so that bold stays bold."""
    assert place.as_read is not None
    old, new = _TOKEN.findall(place.text), _TOKEN.findall(replacement)
    starts = list(accumulate(map(len, old), initial=place.as_read[0]))
    matcher = SequenceMatcher(None, list(map(straight, old)), list(map(straight, new)), False)
    source, (done, last), parts = document.text, place.span, []
    for kind, first_old, end_old, first_new, end_new in matcher.get_opcodes():
        if kind == "equal":
            continue
        if kind == "insert":  # It goes after the letter before it.
            start = end = done
            if first_old:
                at = starts[first_old]
                start = end = document.as_read.in_the_source((at - 1, at))[1]
        else:
            start, end = document.as_read.in_the_source((starts[first_old], starts[end_old]))
        has_markup = straight(source[start:end]) != straight("".join(old[first_old:end_old]))
        around = source[max(start - 1, 0) : start] + source[end : end + 1]
        if has_markup or (kind == "delete" and _EMPTIED.fullmatch(around)):
            raise UnsafeEditError("it would break the formatting there")
        parts += [source[done:start], "".join(new[first_new:end_new])]
        done = end
    return "".join([*parts, source[done:last]])
