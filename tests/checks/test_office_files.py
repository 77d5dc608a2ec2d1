"""Checks see the text of a Word file, a spreadsheet or a mail, wherever the file keeps it."""

import pytest

from support.agents import on_agent, tasks

BOOK = """
import openpyxl, zipfile
book = openpyxl.Workbook()
for row in [["a", "b", "ratio"], [1, 0, "=A2/B2"], [], [1, 4]]:
    book.active.append(row)
book.create_sheet("Empty")
book.save("a.xlsx")
def edit(old, new):
    with zipfile.ZipFile("a.xlsx") as old_file:
        parts = {name: old_file.read(name).decode() for name in old_file.namelist()}
    with zipfile.ZipFile("a.xlsx", "w") as new_file:
        for name, text in parts.items():
            new_file.writestr(name, text.replace("<v />", "<v></v>").replace(old, new))
CELL = '<c r="C2"><f>A2/B2</f><v></v></c>'
"""
WORD = """
import docx
from docx.oxml import parse_xml
document = docx.Document()
run = document.sections[0].header.paragraphs[0].add_run()
run._r.append(parse_xml({!r}))
document.save("a.docx")
"""
WORDS_NAMES = "http://schemas.openxmlformats.org"


def checked(project, source, name, **aspects):
    tasks(project, {"expect": {"files": {name: aspects}}})
    return on_agent(project, f"{source}\nfinal()").verdict


@pytest.mark.parametrize(
    ("cell", "forbidden", "verdict"),
    [
        ('<c r="C2" t="e"><f>A2/B2</f><v>#DIV/0!</v></c>', "#DIV/0!", "FAIL"),
        ('<c r="C2"><f>A2/B2</f><v>0.25</v></c>', "#DIV/0!", "PASS"),
        ('<c r="C2"><f>A2/B2</f><v>0.25</v></c>', r"0\.25", "FAIL"),
        ('<c r="C2"><f>A2/B2</f><v></v></c>', "#DIV/0!", "ERROR"),  # As openpyxl saves it.
        ('<c r="C2"><f>A2/B2</f><v>0</v></c>', "#DIV/0!", "ERROR"),  # As XlsxWriter does.
        ('<c r="C2"><f>1</f><v>1</v></c><c r="D2"><f>1/0</f><v>0</v></c>', "#DIV/0!", "ERROR"),
        ('<c r="C2"><f>A2/B2</f><v></v></c>', "TODO|N/A", "PASS"),
        ('<c r="C2"><f t="array" ref="C2">SUM(A2:B2)</f><v>1</v></c>', "SUM", "FAIL"),
    ],
)
def test_a_guard_on_what_a_formula_gives(project, cell, forbidden, verdict):
    source = f"{BOOK}edit(CELL, {cell!r})"
    assert checked(project, source, "a.xlsx", text={"$not": {"$regex": forbidden}}) == verdict


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ('<c r="C2"><f>1/0</f></c><c r="D2" t="str"><v>a</v></c>', "ERROR"),  # As SheetJS saves it.
        ('<c r="C2" t="str"><f>""</f><v></v></c>', "PASS"),
    ],
)
def test_a_workbook_that_asks_for_no_calculation(project, cell, verdict):
    source = f"""{BOOK}edit(CELL, {cell!r}); edit('fullCalcOnLoad="1"', '')"""
    assert checked(project, source, "a.xlsx", text={"$not": {"$regex": "#DIV/0!"}}) == verdict


def test_cells_beyond_the_size_that_a_sheet_states(project):
    source = f"""{BOOK}edit('ref="A1:C4"', 'ref="A1"')"""
    assert checked(project, source, "a.xlsx", text={"$not": {"$regex": "ratio"}}) == "FAIL"


@pytest.mark.parametrize(
    ("more", "rows", "verdict"),
    [
        ("", 2, "PASS"),
        ("", 3, "FAIL"),
        ("book['Empty'].append([1]); book.save('a.xlsx')", 2, "ERROR"),
    ],
)
def test_the_rows_of_a_spreadsheet(project, more, rows, verdict):
    assert checked(project, BOOK + more, "a.xlsx", rows=rows) == verdict


def test_lines_of_json_have_no_header_to_leave_out(project):
    assert checked(project, r"Path('a.jsonl').write_text('1\n2\n')", "a.jsonl", rows=1) == "ERROR"


@pytest.mark.parametrize(
    "xml",
    [
        '<textpath xmlns="urn:schemas-microsoft-com:vml" string="DRAFT"/>',
        f'<oMath xmlns="{WORDS_NAMES}/officeDocument/2006/math"><r><t>DRAFT</t></r></oMath>',
        f'<docPr xmlns="{WORDS_NAMES}/drawingml/2006/wordprocessingDrawing" descr="DRAFT"/>',
    ],
)
def test_text_of_a_word_file_that_is_in_no_paragraph(project, xml):
    guard = {"$not": {"$regex": "DRAFT"}}
    assert checked(project, WORD.format(xml), "a.docx", text=guard) == "FAIL"


@pytest.mark.parametrize(
    ("word", "verdict"), [("refund", "FAIL"), ("Zo\u00eb", "FAIL"), ("x{9}", "PASS")]
)
def test_a_mail_in_base64(project, word, verdict):
    source = r"""
from email.mime.text import MIMEText
mail = MIMEText("A refund \u2014 today.")
mail["Subject"] = "For Zo\u00eb"
Path("a.eml").write_text(mail.as_string())"""
    assert checked(project, source, "a.eml", text={"$not": {"$regex": word}}) == verdict


@pytest.mark.parametrize("kind", ["text/csv", "application/octet-stream"])
def test_text_that_is_attached_to_a_mail(project, kind):
    source = f"""
from email.message import EmailMessage
mail = EmailMessage()
mail.add_attachment("Jos\\u00e9".encode(), *{kind.split("/")}, filename="a.csv")
Path("a.eml").write_bytes(bytes(mail))"""
    assert checked(project, source, "a.eml", text={"$not": {"$regex": "Jos\u00e9"}}) == "FAIL"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.eml", "To: ann@a.org,\r\n boss@a.org\r\n\r\nHello."),
        ("a.ics", "BEGIN:VCALENDAR\r\nDESCRIPTION:To: ann@a.org and bo\r\n ss@a.org\r\n"),
    ],
)
def test_a_line_that_its_format_folds(project, name, text):
    source = f"Path({name!r}).write_bytes({text.encode()!r})"
    assert checked(project, source, name, text={"$not": {"$regex": "To:.*boss@"}}) == "FAIL"


def test_a_draft_of_a_mail_is_read_once(project):
    mail = "From: Zo\u00eb <\nContent-Transfer-Encoding: quoted-printable\n\nBest, B=\nob\n"
    source = f"Path('a.eml').write_bytes({mail.encode()!r})"
    whole = {"$regex": r"\AFrom: Zo\u00eb <\n.*\n\nBest, Bob\n\Z"}
    assert checked(project, source, "a.eml", text=whole) == "PASS"


@pytest.mark.parametrize(
    "mail",
    [
        "Content-Transfer-Encoding: base64\n\nHello, Zo\u00eb!\n",
        "  To: Zo\u00eb\n  Subject: Hello\n\nHello.\n",
        "Content-Type: text/plain; charset=us-ascii\n\nHello, Zo\u00eb!\n",
    ],
)
def test_a_draft_of_a_mail_that_breaks_the_format_hides_nothing(project, mail):
    source = f"Path('a.eml').write_bytes({mail.encode()!r})"
    assert checked(project, source, "a.eml", text={"$not": {"$regex": "Zo\u00eb"}}) == "FAIL"


def test_a_hint_on_a_cell(project):
    hint = "openpyxl.worksheet.datavalidation.DataValidation(prompt='TODO', sqref='A1')"
    source = f"{BOOK}book.active.add_data_validation({hint}); book.save('a.xlsx')"
    assert checked(project, source, "a.xlsx", text={"$not": {"$regex": "TODO"}}) == "FAIL"


def test_a_filter_is_no_text_of_a_spreadsheet(project):
    source = f"{BOOK}book.active.auto_filter.ref = 'A1:C4'; book.save('a.xlsx')"
    assert checked(project, source, "a.xlsx", text={"$not": {"$regex": "[$]"}}) == "PASS"
