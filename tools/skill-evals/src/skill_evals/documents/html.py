"""HTML as Markdown. A Word file becomes HTML first."""

import base64
from pathlib import Path

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from skill_evals.core.formatting import count
from skill_evals.documents.conversion import Converted

_NO_TEXT = ("head", "script", "style", "template", "noscript")
_DROPPED = {
    "math": "equation",
    "svg": "drawing",
    "canvas": "drawing",
    "iframe": "embedded page",
    "object": "embedded object",
    "video": "video",
    "audio": "sound",
}


def read(path: Path) -> Converted:
    return as_markdown(BeautifulSoup(path.read_bytes(), "html.parser"))


def as_markdown(page: BeautifulSoup) -> Converted:
    converted, dropped = Converted(""), []
    for element in page.find_all([*_NO_TEXT, *_DROPPED]):
        if not element.decomposed:
            dropped.append(_DROPPED.get(element.name))
            element.decompose()
    converted.dropped = [
        count(dropped.count(kind), kind) for kind in dict.fromkeys(dropped) if kind
    ]
    for image in page.find_all("img"):
        if (source := str(image.get("src", ""))).startswith("data:") and ";base64," in source:
            image["src"] = name = f"image-{len(converted.images) + 1}"
            converted.images[name] = base64.b64decode(source.partition(",")[2])
    writer = MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        escape_misc=True,
        table_infer_header=True,
        keep_inline_images_in=["td", "th", "p", *(f"h{level}" for level in range(1, 7))],
        wrap=True,
        wrap_width=None,  # A paragraph is one line, wherever the file broke it.
    )
    converted.text = writer.convert_soup(page).strip() + "\n"
    return converted
