"""A Word file as Markdown, with its footnotes at the end."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import mammoth
from bs4 import BeautifulSoup

from skill_evals.core.formatting import count
from skill_evals.core.limits import MAX_UNPACKED_BYTES
from skill_evals.documents.conversion import Converted, UnreadableDocumentError
from skill_evals.documents.html import as_markdown

# What mammoth leaves out without a word, by how it starts in the file.
_DROPPED = {
    "equation": rb"<m:oMath[ >]",
    "chart": rb"<c:chart[ >]",
    "SmartArt diagram": rb"<dgm:relIds[ >]",
    "embedded object": rb"<o:OLEObject[ >]",
}
_STYLES = """\
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
r[style-name='Verbatim Char'] => code
"""
_A_NOTE = re.compile(r"(?:foot|end)note-\d+")


def read(path: Path) -> Converted:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            cause = "is encrypted, or in Word's old format."
            raise UnreadableDocumentError(f"{cause} Save it as .docx, with no password.")
        dropped = list(_dropped_from(path))
        file.seek(0)
        html = mammoth.convert_to_html(
            file, style_map=_STYLES, include_embedded_style_map=False, external_file_access=False
        ).value
    converted = as_markdown(_with_plain_notes(BeautifulSoup(html, "html.parser")))
    converted.dropped += dropped
    return converted


def _dropped_from(path: Path) -> Iterator[str]:
    with zipfile.ZipFile(path) as package:
        # No part is unpacked beyond the size that it states, so this sum can be trusted.
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 1_000_000} MB"
            raise UnreadableDocumentError(f"unpacks to more than the limit of {limit}. Split it.")

        def parts(names: str) -> bytes:
            wanted = (
                n for n in package.namelist() if re.fullmatch(rf"word/(?:{names})\d*\.xml", n)
            )
            return b"".join(map(package.read, wanted))

        text = parts("document|footnotes|endnotes")
        for kind, start in _DROPPED.items():
            if number := len(re.findall(start, text)):
                yield count(number, kind)
        if re.search(rb"<w:t[ >]", parts("header|footer")):
            yield "the headers and footers of its pages"


def _with_plain_notes(page: BeautifulSoup) -> BeautifulSoup:
    """A note's mark is its number in brackets, and the notes stand under a heading."""
    for link in page.select('a[href^="#footnote-"], a[href^="#endnote-"]'):
        if "-ref-" in str(link["href"]):
            link.decompose()  # The way back from a note.
        else:
            link.unwrap()
    if (note := page.find("li", id=_A_NOTE)) and note.parent:
        note.parent.insert_before(page.new_tag("h1", string="Footnotes"))
    return page
