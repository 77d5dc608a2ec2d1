"""Work on the XML of a Word file's text, where mammoth and python-docx fall short."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from lxml import etree

# It carries a list item's number through mammoth. The characters are for private use.
ITEM_NUMBER = re.compile("\U000f0001(\\d+)\U000f0002")

_WRAPPERS = tuple(map(qn, ("w:fldSimple", "w:dir", "w:bdo", "w:customXml")))  # It drops their text.
_WHOLES = (qn("w:sdt"), qn("w:fldSimple"))
_VALUE, _TEXT, _PARAGRAPH = map(qn, ("w:val", "w:t", "w:p"))


@dataclass(frozen=True)
class Simplified:
    """`texts` are what a reader sees, and `text_holders` the names of the elements with text."""

    xml: bytes
    had_hidden_text: bool
    text_holders: set[str]
    texts: list[str]


def simplified(xml: bytes) -> Simplified:
    root = parse_xml(xml)
    hidden = [run for run in root.iter(qn("w:r")) if is_hidden(run) and run.find(_TEXT) is not None]
    for run in hidden:
        run.getparent().remove(run)
    etree.strip_tags(root, *_WRAPPERS)
    _number_resumed_lists(root)
    holders = {each.tag for text in root.iter(_TEXT) for each in text.iterancestors()}
    names = {tag.replace(qn("w:"), "w:") for tag in holders}
    texts = [each.text or "" for each in root.iter(_TEXT) if not _is_removed(each)]
    return Simplified(etree.tostring(root), bool(hidden), names, texts)


def _is_removed(text: Any) -> bool:
    """By a tracked change, to itself or to its row."""
    row_mark = f"{qn('w:trPr')}/{qn('w:del')}"
    if any(row.find(row_mark) is not None for row in text.iterancestors(qn("w:tr"))):
        return True
    return next(text.iterancestors(qn("w:del"), qn("w:moveFrom")), None) is not None


def is_hidden(run: Any) -> bool:
    vanish = run.find(f"{qn('w:rPr')}/{qn('w:vanish')}")
    return vanish is not None and vanish.get(_VALUE) not in ("0", "false", "off")


def _number_resumed_lists(root: Any) -> None:
    items, was_in_a_list = Counter[str](), False
    for paragraph in list(root.iter(_PARAGRAPH)):
        style = _setting(paragraph, "w:pStyle")
        its_list = _setting(paragraph, "w:numId") or (style if style == "ListNumber" else "")
        if its_list and _setting(paragraph, "w:ilvl") in ("", "0"):
            items[its_list] += 1
            if items[its_list] > 1 and not was_in_a_list:
                run, text = OxmlElement("w:r"), OxmlElement("w:t")
                text.text = f"\U000f0001{items[its_list]}\U000f0002"
                run.append(text)
                paragraph.append(run)
        was_in_a_list = bool(its_list)


def _setting(paragraph: Any, name: str) -> str:
    found = paragraph.find(f"{qn('w:pPr')}//{qn(name)}")
    return "" if found is None else str(found.get(_VALUE, ""))


def outside_fields(run: Any, *, after: bool) -> Any:
    """The run or, if it is in a field or a content control, a new one just outside of that.

    LibreOffice takes a comment that ends inside one for a part of its text.
    """
    paragraph, edge = next(run.iterancestors(_PARAGRAPH)), None
    runs = list(paragraph.iter(qn("w:r")))
    for first, last in _whole_fields(runs):
        if first <= runs.index(run) <= last:
            edge = runs[last if after else first]
    for holder in (run if edge is None else edge).iterancestors(_PARAGRAPH, *_WHOLES):
        if holder is paragraph:
            break
        edge = holder
    if edge is None:
        return run
    outside = OxmlElement("w:r")
    (edge.addnext if after else edge.addprevious)(outside)
    return outside


def _whole_fields(runs: list[Any]) -> Iterator[tuple[int, int]]:
    """The positions of each field's first and last run. An outer one comes after an inner one."""
    starts = []
    for position, run in enumerate(runs):
        for sign in run.iterchildren(qn("w:fldChar")):
            if (kind := sign.get(qn("w:fldCharType"))) == "begin":
                starts.append(position)
            elif kind == "end" and starts:
                yield starts.pop(), position
