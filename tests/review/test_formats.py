"""Word, HTML and PDF files are reviewed, and a Word file goes back with comments."""

import io
import json
import re
import shutil
import subprocess
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from support.browser import has_no_markup, opened
from support.documents import WORD, commented_passages, pdf, placed, review
from support.hostile import ATTACK
from support.project import run
from support.reviews import DATASET, SKILL, edit, inventory

PASSAGES = {
    "Bold": "Open the project settings and pick a suitable value",
    "Part of a run": "ject sett",
    "Cell": "5 * 3 | 2",
    "Link": "See the relevant file and <img src=x",
    "Overlap": "relevant",
    "Scripts": "“smart” line, with café and 日本語",
}
ISSUES = [{"title": title, "quote": quote} for title, quote in PASSAGES.items()]
ISSUES += [{"title": "Note", "quote": "buffer for the main log"}]
TWO = "<w:r><w:t>Two.</w:t></w:r>"
IN_A_SHAPE = f"""<w:r><w:drawing><wp:inline {nsdecls("wp")}>
    <w:txbxContent><w:p>{TWO}</w:p></w:txbxContent></wp:inline></w:drawing></w:r>"""
WITHOUT_ITS_MARK = f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{TWO}"
COMMENTS = ["--comments=copy.docx"]


@pytest.fixture(autouse=True)
def guide(project):
    project.write("skills/terms/SKILL.md", SKILL)
    return project.write("guide.docx", WORD)


def line_of(words, last=False):
    lines = re.findall(rf"^(\d+) \| .*{words}", run("review", "guide.docx").out, re.MULTILINE)
    return int(lines[-1 if last else 0])


def by_title(project):
    passages = commented_passages((project.root / "copy.docx").read_bytes())
    return {comment.partition(" (")[0]: words for comment, words in passages.items()}


def test_a_word_file_is_placed_by_heading_and_what_was_dropped_is_named(project):
    done = review(project, "guide.docx", *ISSUES)
    assert placed(done) == [
        *(("under “Setting up”", PASSAGES[each]) for each in ("Bold", "Part of a run", "Cell")),
        *(("under “Running”", PASSAGES[each]) for each in ("Link", "Overlap", "Scripts")),
        ("under “Footnotes”", "buffer for the main log"),
    ]
    assert json.loads(done.out)["warnings"] == ["The model is not shown 1 equation."]


def test_each_comment_is_on_its_exact_words_and_the_text_is_the_same(project, guide):
    review(project, "guide.docx", *ISSUES, flags=COMMENTS)
    assert by_title(project) == PASSAGES | {"Note": "^"}
    copy, original = docx.Document("copy.docx"), docx.Document("guide.docx")
    assert [p.text for p in copy.paragraphs] == [p.text for p in original.paragraphs]
    assert "".join(each.text for each in copy.paragraphs[1].runs if each.bold) == "project"
    assert guide.read_bytes() == WORD


@pytest.mark.parametrize("words", ["Restart it if necessary", "The flow of requests"])
def test_words_that_stand_twice_get_their_comment_in_the_right_place(project, words):
    review(
        project, "guide.docx", {"quote": words, "start_line": line_of(words, True)}, flags=COMMENTS
    )
    paragraphs = [each for each in docx.Document("copy.docx").paragraphs if words in each.text]
    assert "commentRangeStart" in paragraphs[-1]._p.xml
    assert by_title(project) == {"T": words}


def test_a_comment_with_no_place_says_so_and_stays_text(project):
    issue = {"quote": "Restart it if necessary", "description": f"{ATTACK} </w:t>"}
    review(project, "guide.docx", issue | edit("necessary", "it hangs"), flags=COMMENTS)
    [comment] = commented_passages((project.root / "copy.docx").read_bytes())
    for said in ("has no sure place", "<img src=x", "</w:t>", "“necessary” with “it hangs”"):
        assert said in comment


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_the_copy_with_every_comment(project):
    review(project, "guide.docx", *ISSUES, flags=COMMENTS)
    profile = f"-env:UserInstallation={(project.root / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "fodt", "copy.docx"], check=True
    )
    assert project.read("copy.fodt").count("<office:annotation-end ") == len(ISSUES)


@pytest.mark.parametrize(
    ("name", "flag", "said"),
    [
        ("guide.docx", "--comments=guide.docx", "exists already"),
        ("guide.docx", "--diff", "is for Markdown"),
        ("guide.md", "--comments=copy.docx", "is for a Word file"),
    ],
)
def test_a_result_that_cannot_be_written_is_refused_before_any_call(
    project, server, name, flag, said
):
    project.write("guide.md", "Text.")
    done = run("review", name, "--model=openai:m", flag)
    assert (done.code, said in done.err, server.calls) == (2, True, [])


def test_the_page_of_a_word_file_has_no_link_and_shows_edits_as_read(project):
    issue = {"quote": "5 * 3 | 2", **edit("5 * 3", "5 * 4")}
    review(project, "guide.docx", issue, flags=["--html=page.html"])
    with opened(project.root / "page.html") as page:
        assert has_no_markup(page)
        assert page.locator("a:not([href^='#'])").count() == 0
        assert "".join(page.locator("td mark").all_inner_texts()) == "5 * 3 | 2"
        assert "\\" not in page.inner_text("aside")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_as_people_save_it(project, encoding):
    charset = '<meta charset="windows-1252">' if encoding == "cp1252" else ""
    body = "<h2>Café</h2><p>Pick a <em>suitable</em>\r\n  value.<script>x()</script><math></math>"
    project.write("page.htm", f"<html><head>{charset}</head><body>{body}".encode(encoding))
    done = review(project, "page.htm", {"quote": "a suitable value"})
    assert placed(done) == [("under “Café”", "a suitable value")]
    assert "1 equation" in done.err


def test_a_pdf_is_placed_by_page_and_across_hyphens(project):
    second = ["# 1. Pick a suit-", "able value for the well-", "known *limit*."]
    project.write("paper.pdf", pdf(["The first page."], second))
    quotes = ("1. Pick a suitable value", "well-known *limit*", "first page")
    done = review(project, "paper.pdf", *({"quote": each} for each in quotes))
    assert [place for place, _ in placed(done)] == ["page 1", "page 2", "page 2"]


def scanned():
    Image.new("RGB", (40, 20), "white").save(saved := io.BytesIO(), "PDF")
    return saved.getvalue()


def bomb():
    package = zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with package, package.open("word/document.xml", "w") as part:
        for _ in range(201):
            part.write(b" " * 1_000_000)
    return saved.getvalue()


def encrypted():
    key = "<" + "ab" * 32 + ">"
    return pdf(["Secret."], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>")


@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("a.pdf", scanned, "is probably scanned"),
        ("a.pdf", encrypted, "is encrypted"),
        ("a.pdf", lambda: b"Not one.", "is damaged, or is no PDF file"),
        ("a.pdf", lambda: bytes(50_000_001), "larger than the limit of 50 MB"),
        ("a.docx", bomb, "unpacks to more than the limit of 200 MB"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 more", "is encrypted"),
        ("a.docx", lambda: WORD[:5000], "is damaged"),
        ("a.doc", lambda: b"Old.", "Save it as .docx"),
        ("a.html", lambda: b"<script>x()</script>", "is empty"),
        ("a.md", lambda: b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "git lfs pull"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(project, server, name, make, said):
    project.write(name, make())
    done = run("review", name, "--model=openai:m")
    assert (done.code, server.calls) == (2, [])
    assert f"{name}: " in done.err
    assert said in done.err


def test_a_converter_that_hangs_is_stopped(project, monkeypatch):
    monkeypatch.setattr("skill_evals.documents.conversion.CONVERSION_SECONDS", 0.01)
    assert "was not converted within the limit" in run("review", "guide.docx").err


def test_an_inventory_takes_a_word_file_and_asks_as_the_command_does(project, server):
    expected = {"title": "T", "anchor": "the project settings"}
    inventory(project, {"input": "file://guide.docx", "expected_issues": [expected]})
    server.answer = json.dumps({"issues": [{"title": "T", "quote": "the **project** settings"}]})
    assert run(DATASET, "--model=openai:m").verdict == "PASS"
    run("review", "guide.docx", "--model=openai:m")
    assert server.calls[0].body == server.calls[1].body


def runs(*texts):
    return "".join(f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>' for text in texts)


def field(text):
    signs = [f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end")]
    return f"{signs[0]}<w:r><w:instrText>AUTHOR</w:instrText></w:r>{signs[1]}{runs(text)}{signs[2]}"


def with_paragraphs(project, *insides):
    file = docx.Document(io.BytesIO(WORD))
    for inside in insides:
        vml = 'xmlns:v="urn:schemas-microsoft-com:vml"'
        file.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w')} {vml}>{inside}</w:p>"))
    file.save(project.root / "guide.docx")


def test_word_text_is_read_as_a_reader_sees_it(project):
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>'
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>SECRET</w:t></w:r>"
    with_paragraphs(
        project,
        f'{runs("See ")}<w:fldSimple w:instr="REF a">{runs("Figure 7")}</w:fldSimple>',
        f'<w:dir w:val="rtl">{runs("שלום")}</w:dir>{hidden}',
        f"{runs('10')}{raised}<w:novel>{runs('Lost')}</w:novel>",
        f"{runs('An e')}<w:r><w:noBreakHyphen/><w:t>mail ad</w:t><w:softHyphen/></w:r>"
        + runs("dress"),
    )
    printed = run("review", "guide.docx")
    assert [each in printed.out for each in ("Figure 7", "שלום", "10<sup>3</sup>")] == [True] * 3
    assert "SECRET" not in printed.out
    assert ("its hidden text" in printed.err, "w:novel" in printed.err) == (True, True)
    review(project, "guide.docx", {"quote": "e-mail address"}, flags=COMMENTS)
    assert by_title(project) == {"T": "email address"}


def test_a_list_that_goes_on_keeps_its_numbers(project):
    file = docx.Document()
    for text in ("One", "Two", "A remark.", "Three"):
        file.add_paragraph(text, None if "." in text else "List Number")
    file.save("guide.docx")
    assert "| 3. Three\n" in run("review", "guide.docx").out


@pytest.mark.parametrize(
    "inside",
    [
        field("Jane Doe"),
        f'<w:fldSimple w:instr="AUTHOR">{runs("Jane Doe")}</w:fldSimple>',
        f"<w:sdt><w:sdtContent>{runs('Jane Doe')}</w:sdtContent></w:sdt>",
    ],
    ids=["field", "simple field", "content control"],
)
def test_a_comment_never_ends_inside_a_field(project, inside):
    with_paragraphs(project, runs("By ") + inside + runs(" today."))
    review(project, "guide.docx", {"quote": "By Jane"}, flags=COMMENTS)
    assert by_title(project) == {"T": "By Jane Doe"}
    after = docx.Document("copy.docx").paragraphs[-1]._p.xml.partition("commentRangeEnd")[2]
    assert re.search("fldChar|fldSimple|sdt", after) is None


def test_words_that_a_text_box_repeats_get_their_comment_in_the_right_place(project):
    inside = f"<w:txbxContent><w:p>{runs('A pump')}</w:p></w:txbxContent>"
    box = f"<v:shape><v:textbox>{inside}</v:textbox></v:shape>"
    with_paragraphs(
        project,
        f"<w:r><w:pict>{box}</w:pict></w:r>",
        runs("Plug the pump in"),
        runs("Start the pump"),
    )
    review(project, "guide.docx", {"quote": "pump", "start_line": line_of("Plug")}, flags=COMMENTS)
    [marked] = [p for p in docx.Document("copy.docx").paragraphs if "commentRange" in p._p.xml]
    assert marked.text == "Plug the pump in"


def test_the_copy_names_a_check_that_failed(project):
    run("review", "guide.docx", "--cli=false", *COMMENTS)
    assert list(by_title(project)) == ["This review is incomplete: Terms gave no result."]


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        (
            "<table><tr><td rowspan=2>A<td>B<tr><td>C</table>",
            ["| A | B |", "| --- | --- |", "|  | C |"],
        ),
        (
            "<table><tr><td>A<td><table><tr><td>b<td>c<tr><td>d</table></table>",
            ["| A | b c ; d ; |", "| --- | --- |"],
        ),
        ("<pre>```\ncode</pre><p>After", ["````", "```", "code", "````", "After"]),
        (
            "<table><tr><td class=linenos><pre>1</pre><td><pre>a\nb</pre></table>",
            ["```", "a", "b", "```"],
        ),
        (
            "<h1>Go<a href='#go'>¶</a></h1><details><summary>A</summary>B</details>",
            ["# Go", "A", "B"],
        ),
        ("<!DOCTYPE html><title>A</title><main><p>One</main><p>Two", ["One", "Two"]),
        ("<div><p>One</p><embed src=a.pdf><h2>Two</h2></div>", ["One", "## Two"]),
        ("<ul><li>One<li>Two</ul><label>A</label><label>B</label>", ["- One", "- Two", "A B"]),
    ],
)
def test_html_from_a_site(project, html, lines):
    project.write("page.html", html)
    read = re.findall(r"^\d+ \| (.+)", run("review", "page.html").out, re.MULTILINE)
    assert [" ".join(each.split()) for each in read] == [" ".join(each.split()) for each in lines]


def stamped_scan():
    scan = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q BT"
    return re.sub(rb"<</Length \d+>>", b"<<>>", pdf(["Not to be copied. " * 5] * 3)).replace(
        b"BT", scan.encode()
    )


def outlines():
    drawn = pdf(["One."], []).replace(b"Td  ET", b"Td ET" + b" 0 0 m 9 9 l 9 0 l f" * 30)
    return re.sub(rb"<</Length \d+>>", b"<<>>", drawn)


def word_with(xml):
    document = docx.Document()
    document.add_paragraph("One.")
    document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def form():
    field = b"/Annots[<</Subtype/Widget/FT/Tx/V(Typed)/Rect[0 0 9 9]>>]/Contents"
    return pdf(["Name:"]).replace(b"/Contents", field)


def comment_on_a_highlight():
    note = b"/Annots[<</Subtype/Highlight/Contents(Two.)/Rect[0 0 9 9]>>]/MediaBox"
    return pdf(["One."]).replace(b"/MediaBox", note)


def scan_in_a_form():
    image = b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
    holder = b"4 0 obj\n<</Subtype/Form/BBox[0 0 1 1]>>\nstream\n%b\nendstream\nendobj\n" % image
    page = re.sub(rb"<</Length \d+>>", b"<<>>", pdf(["2"]))
    page = page.replace(b"/Resources<<", b"/Resources<</XObject<</S 4 0 R>>")
    page = page.replace(b"BT", b"q 600 0 0 800 0 0 cm /S Do Q BT")
    return page.replace(b"trailer", holder + b"trailer")


def pasted_scan():
    Image.new("RGB", (40, 20), "white").save(picture := io.BytesIO(), "PNG")
    document = docx.Document()
    document.add_picture(picture)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("a.pdf", stamped_scan, "scanned text on page 1"),
        ("a.pdf", outlines, "scanned text on page 2"),
        ("a.pdf", scan_in_a_form, "scanned text on page 1"),
        ("a.pdf", form, "its form fields"),
        ("a.pdf", comment_on_a_highlight, "comments"),
        ("a.html", lambda: "<p>One.</p><div><![CDATA[Two.]]></div>", "1 CDATA section"),
        ("a.docx", lambda: word_with(IN_A_SHAPE), 'such as "Two."'),
        ("a.docx", lambda: word_with(WITHOUT_ITS_MARK), 'such as "Two."'),
        ("a.docx", pasted_scan, "scanned text"),
    ],
)
def test_text_that_the_model_cannot_read_is_named(project, name, make, said):
    project.write(name, make())
    [warning] = json.loads(review(project, name).out)["warnings"]
    assert said in warning


def test_a_report_on_a_reviews_log_does_not_call_the_document_clean(project):
    review(project, "guide.docx", *ISSUES, flags=["--out=review.jsonl"])
    said = run("report", "review.jsonl").out
    assert ("not a clean document" in said, "Metrics" in said) == (True, False)


def test_the_comments_of_a_word_file_are_named_as_not_shown(project):
    review(project, "guide.docx", ISSUES[0], flags=COMMENTS)
    warnings = json.loads(review(project, "copy.docx").out)["warnings"]
    assert "The model is not shown 1 comment." in warnings


@pytest.mark.parametrize("tag", ["noscript", "template"])
def test_text_that_a_page_hides_is_named(project, tag):
    project.write(
        "a.html", f"<p>Shown.</p><{tag}><p>Hidden.</p></{tag}><noscript><style>a</style></noscript>"
    )
    done = review(project, "a.html")
    assert json.loads(done.out)["warnings"] == ["The model is not shown 1 hidden text."]
    assert done.err.count("hidden text") == 1


def test_an_issue_that_stands_before_an_empty_list_is_named(project):
    project.write("a.md", "Do it soon.")
    project.write("reply.txt", '{"title": "Vague", "quote": "soon"}\n{"issues": []}')
    done = run("review", "a.md", "--model=cmd:cat reply.txt")
    assert 'listed no issue, and said "Vague soon"' in done.err
