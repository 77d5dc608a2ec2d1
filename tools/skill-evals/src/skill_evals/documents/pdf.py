"""A PDF as its text and images, under a heading for each page."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from skill_evals.core.formatting import listed
from skill_evals.documents.conversion import Converted, UnreadableDocumentError

_LIKE_MARKUP = re.compile(r"[\\`*_\[\]<>&|~]|^[#=+-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.MULTILINE)
_LINE_END_HYPHEN = re.compile("[\ufffe\x02]")
_LONGEST_STAMP = 350
_A_RULE_OR_A_FRAME = 50  # At most this many segments. Text that is drawn has far more.
_LONGEST_SIDE = 1568  # Models scale a larger image down to about this.


def read(path: Path) -> Converted:
    try:
        pdf = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableDocumentError("is encrypted. Save a copy with no password.") from None
        raise
    converted, blocks, scanned = Converted(""), [], []
    has_text = has_entries = False
    for number, page in enumerate(pdf, 1):
        text = _text_of(page)
        images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        has_text |= bool(text)
        is_only_drawn = not text and (images or _segments_on(page) > _A_RULE_OR_A_FRAME)
        if is_only_drawn or _is_a_stamped_scan(page, images, text):
            scanned.append(str(number))
        has_entries |= _has_entries(page)
        blocks += [f"# Page {number}", text]
        for image in images:
            name = f"image-{len(converted.images) + 1}"
            converted.images[name] = _as_png(image)
            blocks.append(f"![]({name})")
    if not has_text:
        cause = "has no text, so it is probably scanned."
        raise UnreadableDocumentError(f"{cause} Run text recognition (OCR) on it first.")
    if scanned:
        converted.dropped.append(f"any scanned text on page {listed(scanned, 10)}")
    if has_entries:
        converted.dropped.append("its form fields and comments")
    converted.text = "\n\n".join(filter(None, blocks)) + "\n"
    return converted


def _segments_on(page: Any) -> int:
    paths = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_PATH])
    return sum(pdfium.raw.FPDFPath_CountSegments(path) for path in paths)


def _is_a_stamped_scan(page: Any, images: list[Any], text: str) -> bool:
    """A scanner or a library may add a few lines as real text."""
    width, height = page.get_size()
    boxes = map(_bounds_on_the_page, images)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return len(text) < _LONGEST_STAMP and bool(2 * covered > width * height)


def _bounds_on_the_page(image: Any) -> Any:
    """A form that holds the image may scale it."""
    box, form = image.get_bounds(), image.container
    while form:
        box, form = form.get_matrix().on_rect(*box), form.container
    return box


def _has_entries(page: Any) -> bool:
    """Whether it has annotations whose text is no part of the page's own."""
    raw, found = pdfium.raw, False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)  # 2 if it is empty.
        found |= kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT)
        found |= size > 2 and kind != raw.FPDF_ANNOT_LINK
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _text_of(page: Any) -> str:
    text = _LINE_END_HYPHEN.sub("-\n", page.get_textpage().get_text_range())
    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    return _LIKE_MARKUP.sub(r"\\\g<0>", lines)


def _as_png(image: Any) -> bytes:
    """Empty for one that cannot be decoded, which is then named as not sent."""
    saved = io.BytesIO()
    with suppress(pdfium.PdfiumError):
        picture = image.get_bitmap().to_pil().convert("RGB")
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        picture.save(saved, "PNG", compress_level=1)
    return saved.getvalue()
