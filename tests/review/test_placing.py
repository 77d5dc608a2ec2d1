"""A quote is found as a reader sees it, marked on the right words, and never guessed at."""

import json
import shutil
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_evals.checks.document_review.document import Document
from support.browser import PHONE, fits_the_screen, opened, shows
from support.project import run
from support.reviews import SKILL, edit

GUIDE = """\
# Guide

First steps.

Now open the **project** settings.

```
open the project settings
```

> Read the [whole
> manual](https://example.com/first) first.

| Key | Use |
|---|---|
| a \\| b | Fish &amp; chips at the café |

Set the limit, and then set the limit again.
"""


@pytest.fixture
def review(project):
    project.write("skills/terms/SKILL.md", SKILL)
    project.write("guide.md", GUIDE)

    def with_issues(*issues, flags=("--json",)):
        project.write("reply.json", {"issues": [{"title": "T", **each} for each in issues]})
        return run("review", "guide.md", "--cli", "cat reply.json", *flags)

    return with_issues


def only_issue(done):
    [issue] = json.loads(done.out)["issues"]
    return issue


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("quote", "reported", "line", "passage"),
    [
        ("open the project settings", 5, 5, "open the **project** settings"),
        ("open the project settings", 8, 8, "open the project settings"),
        ("open the project settings", None, None, "open the project settings"),
        ("open the **project**", None, 5, "open the **project**"),
        (
            "the whole manual first",
            None,
            11,
            "the [whole\n> manual](https://example.com/first) first",
        ),
        ("Fish & chips", None, 16, "Fish &amp; chips"),
        ("a | b", None, 16, "a \\| b"),
        (unicodedata.normalize("NFD", "the café"), None, 16, "the café"),
        ("never written", 3, None, "never written"),
    ],
)
def test_where_a_quote_is(project, review, ending, quote, reported, line, passage):
    project.write("guide.md", GUIDE.replace("\n", ending))
    issue = only_issue(review({"quote": quote, "start_line": reported}))
    assert (issue["line"], issue["quote"]) == (line, passage)


def test_a_phrase_in_the_description_leads_nowhere_outside_the_reported_lines(review):
    issue = only_issue(review({"description": 'Unlike "and then set the limit".', "start_line": 3}))
    assert (issue["line"], issue["quote"]) == (3, None)


@pytest.mark.parametrize(
    ("quote", "line", "old", "new", "changed"),
    [
        (
            "open the project settings",
            5,
            None,
            "open the team options",
            "+Now open the **team** options.",
        ),
        (
            "open the project settings",
            5,
            None,
            "open all the project settings",
            "+Now open all the **project** settings.",
        ),
        (
            "then set the limit again",
            18,
            "the limit",
            "it",
            "+Set the limit, and then set it again.",
        ),
    ],
)
def test_an_edit_changes_its_own_words_and_keeps_the_formatting(
    review, quote, line, old, new, changed
):
    patch = review(
        {"quote": quote, "start_line": line, **edit(old or quote, new)}, flags=["--diff"]
    )
    assert [each for each in patch.out.splitlines()[2:] if each.startswith("+")] == [changed]


def test_an_edit_that_is_dropped_is_still_shown(project, review):
    quote = "open the project settings"
    issue = {"quote": quote, "start_line": 5, **edit(quote, "open settings")}
    [dropped] = only_issue(review(issue))["dropped_edits"]
    assert (dropped["replacement_text"], "formatting" in dropped["why"]) == ("open settings", True)
    assert "open settings" in review(issue, flags=["--html=r.html"]).out
    assert "<ins>open settings</ins>" in project.read("r.html")


def test_the_page_numbers_overlapping_issues_and_links_them_both_ways(project, review):
    project.write("guide.md", GUIDE + "\nText.\n" * 100 + "\n[Click](javascript:alert(1)) here.\n")
    review(
        {"quote": "Now open the project", "severity": "high"},
        {"quote": "project** settings", "severity": "low"},
        {"quote": "Fish & chips", "severity": "low"},
        {"quote": "never written"},
        flags=["--html=r.html"],
    )
    with opened(project.root / "r.html", **PHONE) as page:
        marked = lambda n: "".join(page.locator(f'mark[data-issues~="{n}"]').all_inner_texts())  # noqa: E731
        assert [marked(1), marked(2)] == ["Now open the project", "project settings"]
        assert page.inner_text("td:has(#passage-3)").startswith("Fish & chips")
        assert "never written" in page.inner_text("h2:text('With no sure place') + aside")
        assert page.locator("article a:not(.number)").count() == 0
        page.click("#passage-2")
        shows(page.locator("aside:target"), "project** settings")
        page.click("aside:target .number")
        shows(page.locator("article :target"), "2")
        page.get_by_label("Severity").select_option("high")
        assert page.locator(".number:visible").all_inner_texts() == ["1", "1"]
        assert fits_the_screen(page)


def test_a_check_that_failed_is_not_named_among_those_that_were_made(project, review):
    other = SKILL.replace("terms", "web").replace("Terms", "Sources\n    web_search: true")
    project.write("skills/web/SKILL.md", other)
    assert "0 issues from 1 check; 1 gave no result" in review(flags=["--html=r.html"]).out
    with opened(project.root / "r.html") as page:
        assert ["Sources" in page.inner_text(part) for part in ("header", ".error")] == [
            False,
            True,
        ]


def test_bundled_checks_run_in_any_folder_and_beside_its_own_only_when_named(project, review):
    def checks(*flags):
        return json.loads(review(flags=["--json", *flags]).out)["checks"]

    assert checks("--preset=docs") == checks() == ["terms"]
    assert checks("--check=vague-instructions") == ["vague_instructions"]
    shutil.rmtree("skills")
    usual = ["consistent_terms", "contradictions", "undefined_terms", "vague_instructions"]
    assert sorted(checks()) == usual
    assert sorted(checks("--source=guide.md")) == ["claims_against_sources", *usual]


# Each is how a word is written, with `{}` for the word. The addresses hold words of the text.
STYLES = (
    "{}",
    "**{}**",
    "*{}*",
    "`{}`",
    "~~{}~~",
    "[{}](http://x/red)",
    '[{}](u "the cat")',
    "<b>{}</b>",
)
WORDS = {
    "red": "red",
    "the": "the",
    "cat": "cat",
    "Zoë": "Zoë",
    "Straße": "Straße",
    "R&amp;D": "R&D",
    "2\\*3": "2*3",
}
# What comes before a block's words, between them, and after them.
BLOCKS = (
    ("", " ", ""),
    ("", "\n", ""),
    ("## ", " ", " ##"),
    ("> ", "\n> ", ""),
    ("- ", "\n  ", ""),
    ("1. ", "\n1. ", ""),
    ("> - ", "\n>   ", ""),
    ("| h | h |\n|---|---|\n| | ", " |\n| ", " |"),
)
a_word = st.tuples(st.sampled_from(list(WORDS)), st.sampled_from(STYLES))
a_block = st.tuples(st.sampled_from(BLOCKS), st.lists(a_word, min_size=1, max_size=8))


@settings(max_examples=400)
@given(st.lists(a_block, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.data())
def test_any_span_of_the_rendered_text_is_found_there_or_is_ambiguous(blocks, ending, data):
    source, by_block = data.draw(st.sampled_from(["", "\ufeff"])), []
    for (start, between, end), words in blocks:
        by_block.append([])
        for position, (word, style) in enumerate(words):
            source += (between if position else start).replace("\n", ending)
            at = len(source) + style.index("{}")
            by_block[-1].append((word if "`" in style else WORDS[word], at, at + len(word)))
            source += style.format(word)
        source += f"{end}\n\n***\n\n".replace("\n", ending)
    words = data.draw(st.sampled_from(by_block))
    first = data.draw(st.integers(0, len(words) - 1))
    chosen = words[first : data.draw(st.integers(first + 1, len(words)))]
    found = Document(source).find(" ".join(text for text, _, _ in chosen))
    assert (chosen[0][1], chosen[-1][2]) in found


@settings(max_examples=300)
@given(st.text("ab |\\`*_[]()<>!&#;-:1.\t\n\r\0é\u0301", max_size=60))
def test_the_pieces_of_any_text_lie_inside_it(source):
    document = Document(source)
    for word in document.as_read.text.split():
        assert all(0 <= start < end <= len(source) for start, end in document.find(word))


@pytest.mark.parametrize(
    ("source", "quote", "places"),
    [
        ("See <http://x.test/K%C3%B6ln>.", "http://x.test/K%C3%B6ln", ["http://x.test/K%C3%B6ln"]),
        ("<http://x.test/K%C3%B6ln> Köln", "Köln", ["Köln"]),
        ("- ```\nThe *old* one.\n", "The old one", ["The *old* one"]),
        ("> a\0 The *old* one.\n", "The old one", ["The *old* one"]),
        ("満杯です。" * 20_000, "です", ["です"] * 20_000),
    ],
    ids=["address", "word of an address", "open fence", "NUL", "no spaces"],
)
def test_a_quote_is_placed_on_its_own_words(source, quote, places):
    assert [source[start:end] for start, end in Document(source).find(quote)] == places


@pytest.mark.parametrize(
    ("text", "new", "broken"),
    [
        ("| A | B |\n|---|---|\n| old | 1 |\n", "this | that", "its table"),
        ("See [old] first.\n\n[Old]: http://x\n", "new", "a link"),
        ("\ufeff---\r\ntitle: The old guide\r\n---\r\n\r\nText.\r\n", "new: a", "the front matter"),
        ("---\ntitle: The old guide\n---\n\nText.\n", "new", None),
        ("Run the old one.\n", "this | that", None),
    ],
)
def test_an_edit_that_would_break_the_markdown_is_dropped(project, review, text, new, broken):
    project.write("guide.md", text)
    edits = [{"original_text": "old", "replacement_text": new}]
    issue = only_issue(review({"quote": "old", "edits": edits}))
    assert len(issue["edits"]) == (broken is None)
    assert all(broken in each["why"] for each in issue["dropped_edits"])


def test_an_empty_list_after_a_full_one_is_no_clean_document(project, review):
    project.write("two.txt", '{"issues": [{"title": "X"}]} If none, I would say {"issues": []}')
    assert run("review", "guide.md", "--cli=cat two.txt").code == 3
