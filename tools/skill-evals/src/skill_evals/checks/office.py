"""The text of Word documents and spreadsheets that an agent wrote.

It needs the `documents` extra.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from skill_evals.core.formatting import how_to_install
from skill_evals.core.limits import MAX_BYTES

_WORD_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments")
_WORD_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# For each kind of text: the parts of the file that have it, and its elements there.
_ASIDES = (
    ("a link", r".*\.rels", ".//*[@TargetMode='External']"),
    ("a field", r"word/\w+\.xml", ".//{*}instrText"),
    ("a comment", r"xl/(?:\w+/)?\w*[cC]omment\w*\.xml", ".//{*}text"),
    ("a header or footer", r"xl/worksheets/\w+\.xml", "{*}headerFooter/*"),
    ("in a drawing", r"\w+/(?:drawings|charts|diagrams)/\w+\.xml", ".//{*}p"),
)
_MOST_CELLS = 1_000_000


class NotAsTextError(Exception):
    """A file cannot be turned into text. The message says why, and names the file."""


def is_an_office_file(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in (".docx", ".xlsx", ".xlsm")


@lru_cache(maxsize=16)
def office_text(name: str, data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(each.file_size for each in archive.infolist()) > 5 * MAX_BYTES:
                raise ValueError("it is too large once unpacked")
            body = _word(data) if name.lower().endswith(".docx") else _sheets(data)
            return "\n".join([*body, *_asides(archive)])
    except ImportError:
        raise NotAsTextError(
            f"reading {name} needs the documents extra: {how_to_install('documents')}"
        ) from None
    except Exception as error:  # On a broken file these libraries raise many types.
        raise NotAsTextError(f"{name} cannot be read as what its name says: {error}") from None


def _word(data: bytes) -> Iterator[str]:
    """Every paragraph, in tables, headers, notes and comments too."""
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    for part in docx.Document(io.BytesIO(data)).part.package.iter_parts():
        if part.content_type.startswith("image/") and "thumbnail" not in part.partname:
            yield "(an image)"
        elif part.content_type.endswith(tuple(f".{kind}+xml" for kind in _WORD_PARTS)):
            for paragraph in parse_xml(part.blob).iter(qn("w:p")):
                pieces = (piece for run in paragraph.iter(qn("w:r")) for piece in run)
                yield "".join(map(_as_typed, pieces))


def _as_typed(piece: Any) -> str:
    name = piece.tag.rpartition("}")[2]
    return (piece.text or "") if name == "t" else _WORD_SIGNS.get(name, "")


def _sheets(data: bytes) -> Iterator[str]:
    """A line for each row. A formula is given as it is written."""
    import openpyxl

    cells = 0
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True).worksheets:
        yield f"# {sheet.title}"
        for row in sheet.iter_rows(values_only=True):
            if (cells := cells + len(row) + 1) > _MOST_CELLS:
                raise ValueError(f"it has over {_MOST_CELLS:,} cells")
            yield "\t".join("" if value is None else str(value) for value in row).rstrip("\t")


def _asides(archive: zipfile.ZipFile) -> Iterator[str]:
    """The text that is in no paragraph or cell, such as where a link leads."""
    from docx.oxml import parse_xml

    for name in sorted(archive.namelist()):
        for kind, parts, path in _ASIDES:
            if re.fullmatch(parts, name):
                for found in parse_xml(archive.read(name)).iterfind(path):
                    text = found.get("Target") or "".join(found.itertext())
                    if text.strip():
                        yield f"({kind}: {text.strip()})"
