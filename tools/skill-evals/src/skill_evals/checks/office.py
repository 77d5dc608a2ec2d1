"""The text of Word documents, spreadsheets, mails and calendars that an agent wrote.

The first two need the `documents` extra.
"""

import codecs
import email
import email.errors
import email.policy
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from skill_evals.checks import sheets
from skill_evals.core.formatting import how_to_install
from skill_evals.core.limits import MAX_BYTES

_WORD_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments")
_WORD_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# For each kind of text: the parts of the file that have it, and its elements there.
_ASIDES = (
    ("a link", r".*\.rels", ".//*[@TargetMode='External']"),
    ("a field", r"word/\w+\.xml", ".//{*}instrText"),
    ("a field", r"word/\w+\.xml", ".//{*}fldSimple"),
    ("a watermark or WordArt", r"word/\w+\.xml", ".//{*}textpath"),
    ("an equation", r"word/\w+\.xml", ".//{*}oMath"),
    ("alt text", r"word/\w+\.xml", ".//{*}docPr"),
    ("a choice", r"word/\w+\.xml", ".//{*}listItem"),
    ("a choice", r"xl/worksheets/\w+\.xml", "{*}dataValidations/*/{*}formula1"),
    ("a hint", r"xl/worksheets/\w+\.xml", "{*}dataValidations/*[@prompt]"),
    ("a name's value", r"xl/workbook\.xml", "{*}definedNames/*"),
    ("in a chart", r"word/charts/\w+\.xml", ".//{*}v"),
    ("a comment", r"xl/(?:\w+/)?\w*[cC]omment\w*\.xml", ".//{*}text"),
    ("a header or footer", r"xl/worksheets/\w+\.xml", "{*}headerFooter/*"),
    ("in a drawing", r"\w+/(?:drawings|charts|diagrams)/\w+\.xml", ".//{*}p"),
)
_DEFECTS_THAT_LOSE_TEXT = (
    email.errors.FirstHeaderLineIsContinuationDefect,
    email.errors.InvalidBase64CharactersDefect,
    email.errors.InvalidBase64PaddingDefect,
)
_TEXT_ATTRIBUTES = ("Target", "string", "descr", "instr", "displayText", "prompt")


class NotAsTextError(Exception):
    """A file cannot be turned into text. The message says why, and names the file."""


def is_an_office_file(name: str) -> bool:
    return is_a_workbook(name) or name.lower().endswith((".docx", ".eml", ".ics"))


def is_an_encoded_pdf(text: str) -> bool:
    """A small one may be valid UTF-8, with its words in hexadecimal or cut into pieces."""
    return text.startswith("%PDF-") and re.search(r"/Filter|TJ\b|> *Tj\b", text) is not None


def is_a_workbook(name: str) -> bool:
    return name.lower().endswith((".xlsx", ".xlsm"))


@lru_cache(maxsize=16)
def office_text(name: str, data: bytes) -> str:
    try:
        if name.lower().endswith(".eml"):
            return "\n".join(_mail(data))
        if name.lower().endswith(".ics"):  # Its long lines are folded, even inside a word.
            return re.sub(rb"\n[ \t]", b"", data.replace(b"\r\n", b"\n")).decode("utf-8-sig")
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(each.file_size for each in archive.infolist()) > 5 * MAX_BYTES:
                raise ValueError("it is too large once unpacked")
            body = sheets.lines_of(data) if is_a_workbook(name) else _word(data)
            return "\n".join([*body, *_asides(archive)])
    except ImportError:
        raise NotAsTextError(
            f"reading {name} needs the documents extra: {how_to_install('documents')}"
        ) from None
    except Exception as error:  # On a broken file these libraries raise many types.
        raise NotAsTextError(f"{name} cannot be read as what its name says: {error}") from None


def _mail(data: bytes) -> Iterator[str]:
    """Each part's headers, one to a line, and then its content. Both are decoded."""
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    for part in (parts := list(email.message_from_bytes(data).walk())):
        yield from (f"{key}: {_header(value)}" for key, value in part.raw_items())
        yield from filter(None, (part.get_unixfrom(), part.preamble, part.epilogue))
        if isinstance(content := part.get_payload(decode=True), bytes):
            charset = part.get_content_charset("utf-8").replace("us-ascii", "utf-8")
            text = content.decode(charset, errors="replace")
            is_binary = part.get_content_maintype() != "text" and re.search("[\0\ufffd]", text)
            yield "\n(an attachment)" if is_binary else f"\n{text}"
    if any(isinstance(each, _DEFECTS_THAT_LOSE_TEXT) for part in parts for each in part.defects):
        yield data.decode(errors="replace")


def _header(written: str) -> str:
    """Read as plain text, since a draft may have a placeholder for an address."""
    return str(email.policy.default.header_fetch_parse("Comments", written))


def _word(data: bytes) -> Iterator[str]:
    """Every paragraph, in tables, headers, notes and comments too."""
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    for part in docx.Document(io.BytesIO(data)).part.package.iter_parts():
        if part.content_type.startswith("image/") and "thumbnail" not in part.partname:
            yield "(an image)"
        elif part.content_type.endswith(tuple(f".{kind}+xml" for kind in _WORD_PARTS)):
            if b"<w:altChunk " in part.blob:
                raise ValueError("a part of it is in another format, until Word saves it")
            for paragraph in parse_xml(part.blob).iter(qn("w:p")):
                pieces = (piece for run in paragraph.iter(qn("w:r")) for piece in run)
                yield "".join(map(_as_typed, pieces))


def _as_typed(piece: Any) -> str:
    name = piece.tag.rpartition("}")[2]
    return (piece.text or "") if name == "t" else _WORD_SIGNS.get(name, "")


def _asides(archive: zipfile.ZipFile) -> Iterator[str]:
    """The text that is in no paragraph or cell, such as where a link leads."""
    from docx.oxml import parse_xml

    for name in sorted(archive.namelist()):
        for kind, parts, path in _ASIDES:
            if re.fullmatch(parts, name):
                for found in parse_xml(archive.read(name)).iterfind(path):
                    is_built_in = found.get("name", "").startswith("_xlnm.")  # As a filter is.
                    if not is_built_in and (text := _text_in(found)):
                        yield f"({kind}: {text})"


def _text_in(element: Any) -> str:
    attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
    given = next(filter(None, map(attributes.get, _TEXT_ATTRIBUTES)), None)
    return str(given or "".join(element.itertext())).strip()
