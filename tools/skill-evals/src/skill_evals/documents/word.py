"""A Word file as Markdown, with its footnotes at the end."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import mammoth
from bs4 import BeautifulSoup

from skill_evals.core.formatting import count, show
from skill_evals.core.limits import MAX_UNPACKED_BYTES
from skill_evals.documents import word_xml
from skill_evals.documents.conversion import Converted, UnreadableDocumentError
from skill_evals.documents.html import as_markdown

# What is left out without a word, by how it starts in the file.
_DROPPED = {
    "equation": rb"<m:oMath[ >]",
    "chart": rb"<c:chart[ >]",
    "SmartArt diagram": rb"<dgm:relIds[ >]",
    "embedded object": rb"<o:OLEObject[ >]",
    "embedded document": rb"<w:altChunk[ >]",
    "WordArt shape": rb"<v:textpath [^>]*string=",
    "drop-down field": rb"<w:ddList[ >]",
    "comment": rb"<w:commentReference[ >]",
}
_STYLES = """\
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
r[style-name='Verbatim Char'] => code
"""
_A_NOTE = re.compile(r"(?:foot|end)note-\d+")
_WITH_THE_TEXT = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_WITH_THE_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")
_NOT_KNOWN = "An unrecognised element was ignored: "


def read(path: Path) -> Converted:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            cause = "is encrypted, or in Word's old format."
            raise UnreadableDocumentError(f"{cause} Save it as .docx, with no password.")
    parts = _unpacked(path)
    dropped, text_holders, texts = list(_dropped_from(parts)), set[str](), list[str]()
    for name in filter(_WITH_THE_TEXT.fullmatch, parts):
        simpler = word_xml.simplified(parts[name])
        parts[name] = simpler.xml
        text_holders |= simpler.text_holders
        texts += simpler.texts
        if simpler.had_hidden_text:
            dropped.append("its hidden text")
    result = mammoth.convert_to_html(
        _packed(parts),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
    )
    ignored = {each.message.removeprefix(_NOT_KNOWN) for each in result.messages}
    page = BeautifulSoup(result.value, "lxml")
    if ignored & text_holders:
        dropped += [f"the text in its {name} elements" for name in sorted(ignored & text_holders)]
    elif lost := _first_lost(texts, page):
        dropped.append(f"some of its text, such as {show(lost, 60)}")
    converted = as_markdown(_with_its_own_numbers(_with_plain_notes(page)))
    converted.dropped += dict.fromkeys(dropped)
    return converted


def _unpacked(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as package:
        # No part is unpacked beyond the size that it states, so this sum can be trusted.
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 1_000_000} MB"
            raise UnreadableDocumentError(f"unpacks to more than the limit of {limit}. Split it.")
        return {name: package.read(name) for name in package.namelist()}


def _packed(parts: dict[str, bytes]) -> io.BytesIO:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name, data in parts.items():
            package.writestr(name, data)
    return file


def _dropped_from(parts: dict[str, bytes]) -> Iterator[str]:
    text = b"".join(parts[name] for name in filter(_WITH_THE_TEXT.fullmatch, parts))
    for kind, start in _DROPPED.items():
        if number := len(re.findall(start, text)):
            yield count(number, kind)
    if any(re.search(rb"<w:t[ >]", parts[n]) for n in filter(_WITH_THE_MARGINS.fullmatch, parts)):
        yield "the headers and footers of its pages"


def _first_lost(texts: list[str], page: BeautifulSoup) -> str | None:
    """A text with a word that the page lacks. Word has more ways to hold text than we know."""
    kept = page.get_text()
    words = set(re.findall(r"\w+", kept))
    for text in texts:
        if any(word not in words and word not in kept for word in re.findall(r"\w+", text)):
            return text.strip()
    return None


def _with_plain_notes(page: BeautifulSoup) -> BeautifulSoup:
    """A note's mark is its number in brackets, and the notes stand under a heading."""
    for link in page.select('a[href^="#footnote-"], a[href^="#endnote-"]'):
        if "-ref-" in str(link["href"]):
            link.decompose()  # The way back from a note.
            continue
        while link.parent and link.parent.name == "sup":
            link.parent.unwrap()
        link.unwrap()
    if (note := page.find("li", id=_A_NOTE)) and note.parent:
        note.parent.insert_before(page.new_tag("h1", string="Footnotes"))
    return page


def _with_its_own_numbers(page: BeautifulSoup) -> BeautifulSoup:
    """A list that goes on after a paragraph does not start at 1 again."""
    for text in page.find_all(string=word_xml.ITEM_NUMBER):
        found = word_xml.ITEM_NUMBER.search(text)
        if found and (item := text.find_parent("li")) and item.parent:
            item.parent["start"] = found[1]
        text.replace_with(word_xml.ITEM_NUMBER.sub("", text))
    return page
