"""Opens a document of any format, and finds the images that it shows."""

import base64
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.rendering import Tag
from skill_evals.core.errors import InputError
from skill_evals.core.files import read_exactly
from skill_evals.core.folders import read_file
from skill_evals.core.model import Image
from skill_evals.documents.conversion import convert, format_of

_AN_IMAGE = re.compile(r"!\[[^][]*\]\([^()]*\)")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_HTML_IMAGE = re.compile(r"""(?i)(?<!\\)<img\s(?:[^<>]*\s)?src=["']?([^"'<>\s]+)""")
_NOT_SHOWN = re.compile(r"(?s)(```|~~~).*?\1|``?[^`\n]+``?|<!--.*?-->")  # Code and comments.
# The kinds that models take, by how their files start.
_MEDIA_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}


def open_document(path: Path) -> Document:
    if kind := format_of(path):
        converted = convert(path)
        document = Document(converted.text, kind, tuple(converted.dropped), converted.images)
    else:
        document = Document(read_exactly(path))
    if not document.text.strip("\ufeff \r\n\t"):
        raise InputError.at(path, "is empty, so there is nothing to review.")
    if document.text.startswith(_LFS_POINTER):
        raise InputError.at(path, "is a Git LFS pointer, and not the document. Run git lfs pull.")
    if document.images and not _AN_IMAGE.sub("", document.text).strip():
        return replace(document, dropped=(*document.dropped, "any scanned text: it has no other"))
    return document


def images_of(document: Document, folder: Path) -> tuple[list[Image], list[str]]:
    """Those that can be sent to a model, and the names of those that cannot."""
    images, lacking = [], []
    tags = (piece for piece in document.pieces if isinstance(piece, Tag) and piece.source)
    in_html = _HTML_IMAGE.findall(_NOT_SHOWN.sub("", document.text))
    for source in dict.fromkeys([*(tag.source for tag in tags), *in_html]):
        data = document.images.get(source) or _bytes_of(source, folder)
        kind = next((kind for start, kind in _MEDIA_TYPES.items() if data.startswith(start)), None)
        if kind:
            images.append(Image(source[:100], kind, data))
        else:
            lacking.append(source[:100])
    return images, lacking


def _bytes_of(source: str, folder: Path) -> bytes:
    """Nothing is fetched, and a document cannot have a file outside its own folder sent."""
    with suppress(ValueError, OSError):
        if source.startswith("data:"):
            return base64.b64decode(source.partition(",")[2])
        path = (folder / unquote(source)).resolve()
        if path.is_relative_to(folder.resolve()) and (file := read_file(path)):
            return file.data or b""
    return b""
