"""HTML as Markdown. A Word file becomes HTML first."""

import base64
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Comment, Tag
from markdownify import MarkdownConverter

from skill_evals.core.formatting import count
from skill_evals.documents.conversion import Converted

_NO_TEXT = ("title", "xml", "script", "style", "template", "noscript")
_CDATA = re.compile(r"^\[CDATA\[")  # HTML takes it for a comment.
_DROPPED = {
    "math": "equation",
    "svg": "drawing",
    "canvas": "drawing",
    "iframe": "embedded page",
    "object": "embedded object",
    "video": "video",
    "audio": "sound",
}


class _Writer(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        """The fence is longer than any in the code."""
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
        code = text.strip("\n")
        return f"\n\n{fence}\n{code}\n{fence}\n\n" if code else ""


def read(path: Path) -> Converted:
    return as_markdown(BeautifulSoup(path.read_bytes(), "lxml"))


def as_markdown(page: BeautifulSoup) -> Converted:
    converted, dropped = Converted(""), []
    for element in page.find_all([*_NO_TEXT, *_DROPPED]):
        if not element.decomposed:
            is_hidden = element.name in ("noscript", "template") and any(_words_in(element))
            dropped.append("hidden text" if is_hidden else _DROPPED.get(element.name))
            element.decompose()
    dropped += ["embedded object" for _ in page.select("embed")]  # What follows is parsed into it.
    dropped += ["CDATA section" for _ in page.find_all(string=_CDATA)]
    converted.dropped = [
        count(dropped.count(kind), kind) for kind in dict.fromkeys(dropped) if kind
    ]
    for image in page.find_all("img"):
        if (source := str(image.get("src", ""))).startswith("data:") and ";base64," in source:
            image["src"] = name = f"image-{len(converted.images) + 1}"
            converted.images[name] = base64.b64decode(source.partition(",")[2])
    _keep_words_apart(page)
    _flatten_tables(page)
    writer = _Writer(
        heading_style="ATX",
        bullets="-",
        escape_misc=True,
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        table_infer_header=True,
        keep_inline_images_in=[image.parent.name for image in page.select("img") if image.parent],
        wrap=True,
        wrap_width=None,  # A paragraph is one line, wherever the file broke it.
    )
    converted.text = writer.convert_soup(page).strip() + "\n"
    return converted


def _words_in(element: Tag) -> list[str]:
    texts = (each for each in element.find_all(string=True) if not isinstance(each, Comment))
    return "".join(
        e for e in texts if e.parent and e.parent.name not in ("style", "script")
    ).split()


def _keep_words_apart(page: BeautifulSoup) -> None:
    for element in page.select("summary, legend"):
        element.name = "p"
    for element in page.select("label, button, option"):
        element.append(" ")
    for link in page.select('a[href^="#"]'):
        if link.get_text().strip() in ("\u00b6", "#", "\U0001f517"):  # A heading's link to itself.
            link.decompose()


def _flatten_tables(page: BeautifulSoup) -> None:
    """Markdown has no table inside a table, no code block in a cell, and no cell over two rows."""
    for numbers in page.select(".linenos, .lineno"):
        numbers.extract()
    for table in reversed(page.select("table")):
        if table.find_parent("table") or table.select_one("pre"):
            between = " " if table.find_parent("table") else ""
            for part in (table, *table.select("thead, tbody, tfoot, tr, td, th")):
                part.append(between and (";" if part.name == "tr" else between))
                part.name = "div"
        else:
            _repeat_tall_cells(table, page)


def _repeat_tall_cells(table: Tag, page: BeautifulSoup) -> None:
    """An empty cell in each later row keeps the others in their columns."""
    rows_left: dict[int, int] = {}
    for row in table.select("tr"):
        column = 0
        for cell in row.select(":scope > td, :scope > th"):
            while rows_left.get(column):
                cell.insert_before(page.new_tag("td"))
                column += 1
            width = _span(cell, "colspan")
            rows_left |= dict.fromkeys(range(column, column + width), _span(cell, "rowspan"))
            column += width
        rows_left = {at: left - 1 for at, left in rows_left.items() if left > 1}


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, ""))
    return max(1, int(given)) if given.isdecimal() and len(given) < 4 else 1
