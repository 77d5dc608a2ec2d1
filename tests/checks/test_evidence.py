"""The judge is shown all that an agent did, or it is not asked."""

import sys

import pytest

from support.agents import on_agent, tasks
from support.server import verdict

WORD = """
import docx
document = docx.Document()
document.add_paragraph("In the body")
document.add_paragraph("Regards\\nAnn\\tLee")
document.part.relate_to("https://in.a/link", "hyperlink", is_external=True)
document.add_table(1, 1).cell(0, 0).text = "In a table"
document.sections[0].header.paragraphs[0].text = "In the header"
document.save("report.docx")
"""
SHEETS = """
import openpyxl
book = openpyxl.Workbook()
book.active.append(["In a cell", "=SUM(1,2)"])
book.create_sheet("Second").append(["In another sheet"])
book.active["A1"].comment = openpyxl.comments.Comment("In a comment", "Ann")
book.active["A1"].hyperlink = "https://in.a/link"
book.active.oddHeader.center.text = "In the header"
book.save("report.xlsx")
"""


def judged(project, server, source):
    tasks(project, {"assertions": ["The report is right."]})
    server.answer = lambda call: verdict(call, True)
    return on_agent(project, f"{source}\nfinal()", "--judge=openai:j")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (WORD, ["In the body", "In a table", "In the header"]),
        (WORD, [r"Regards\nAnn\tLee", "https://in.a/link"]),
        (SHEETS, ["In a cell", "=SUM(1,2)", "In another sheet"]),
        (SHEETS, ["In a comment", "https://in.a/link", "In the header"]),
        ("Path('long').write_text('word ' * 20_000 + 'The end')", ["The end"]),
        ("tool('Bash', command='x' * 2000 + 'The end')", ["The end"]),
        ("emit(type='message', text='Said at first')", ["Said at first"]),
        (
            "emit(type='tool', name='Bash', input={}, status='denied', output='Not allowed')",
            ["denied", "Not allowed"],
        ),
    ],
    ids=[
        "word",
        "more-word",
        "sheets",
        "more-sheets",
        "long-file",
        "long-call",
        "message",
        "result",
    ],
)
def test_what_the_judge_is_shown(project, server, source, shown):
    assert judged(project, server, source).verdict == "PASS"
    assert [text for text in shown if text not in server.calls[0].user] == []


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("Path('a.txt').write_text('word ' * 100_000)", "the largest part is a.txt"),
        ("tool('Bash', command='word ' * 100_000)", "the largest part is the tool calls"),
        ("Path('a.pdf').write_bytes(bytes(range(256)))", "a.pdf is not UTF-8 text"),
        ("Path('a.txt').write_text('hi', 'utf-16-le')", "a.txt is not UTF-8 text"),
        ("Path('a.docx').write_text('Not a zip')", "a.docx cannot be read"),
        ("open('a.txt', 'w').truncate(11 << 20)", "a.txt was not kept"),
    ],
)
def test_the_judge_is_not_asked_about_what_it_cannot_see(project, server, source, said):
    done = judged(project, server, source)
    assert (done.verdict, said in done.out, server.calls) == ("ERROR", True, []), done.out


@pytest.mark.parametrize(
    ("source", "module"), [(WORD, "docx"), (SHEETS, "openpyxl")], ids=["w", "s"]
)
def test_without_the_extra_the_check_names_it(project, server, monkeypatch, source, module):
    monkeypatch.setitem(sys.modules, module, None)
    done = judged(project, server, source.replace("In a", "Never read in a"))
    assert (done.verdict, "documents extra" in done.out, server.calls) == ("ERROR", True, [])


@pytest.mark.parametrize(
    ("source", "expected"),
    [(WORD, "FAIL"), ("Path('a.pdf').write_bytes(bytes(range(256)))", "ERROR")],
    ids=["word", "binary"],
)
def test_a_forbidden_phrase_cannot_hide_in_a_file(project, source, expected):
    tasks(project, {"must_not": [{"type": "contains_phrase", "phrase": "In a table"}]})
    assert on_agent(project, f"{source}\nfinal()").verdict == expected
