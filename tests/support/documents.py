"""Documents in other formats. pandoc made guide.docx from the guide.md beside it."""

import io
import json
import zipfile

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from support.project import SAMPLES, run

DOCUMENTS = SAMPLES / "documents"
WORD = (DOCUMENTS / "guide.docx").read_bytes()
PICTURE = (DOCUMENTS / "figure.png").read_bytes()


def review(project, name, *issues, flags=("--json",)):
    project.write("reply.json", {"issues": [{"title": "T", **each} for each in issues]})
    return run("review", name, "--cli", "cat reply.json", *flags)


def placed(done):
    return [(each["place"], each["quote"]) for each in json.loads(done.out)["issues"]]


def pdf(*pages, trailer=""):
    """Each page is a list of lines. It has no table of offsets, which readers make anew."""
    kids = " ".join(f"{10 + 2 * n} 0 R" for n in range(len(pages)))
    objects = {
        1: "<</Type/Catalog/Pages 2 0 R>>",
        2: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        3: "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    }
    for number, lines in enumerate(pages):
        text = (
            "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        )
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects[10 + 2 * number] = f"<<{page}/Contents {11 + 2 * number} 0 R>>"
        objects[11 + 2 * number] = f"<</Length {len(text)}>>\nstream\n{text}\nendstream"
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in objects.items())
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def commented_passages(data):
    """Each comment's text, with the words that it is on. A note's mark is `^`."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        body, comments = (
            parse_xml(package.read(f"word/{n}.xml")) for n in ("document", "comments")
        )
        assert b"comment" not in package.read("word/footnotes.xml").partition(b"<w:footnote ")[2]
    passages, open_ids = {}, set()
    for element in body.iter():
        if element.tag == qn("w:commentRangeStart"):
            open_ids.add(element.get(qn("w:id")))
        elif element.tag == qn("w:commentRangeEnd"):
            open_ids.remove(element.get(qn("w:id")))
        elif element.tag in (qn("w:t"), qn("w:footnoteReference")):
            for each in open_ids:
                passages[each] = passages.get(each, "") + (element.text or "^")
    said = {c.get(qn("w:id")): "\n".join(t.text for t in c.iter(qn("w:t"))) for c in comments}
    return {said[each]: passages[each] for each in said}
