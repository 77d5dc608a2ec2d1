import json

import pytest

from support.browser import fits_the_screen, has_no_markup, opened
from support.hostile import HOSTILE, MARKUP
from support.project import run, run_process
from support.reviews import CASE, DATASET, DOC, FOLDER, SKILL, edit, inventory, report
from support.suites import findings

REVIEW = ("review", "my guide.md", "--model", "openai:m")
PATH = "skills/terms/SKILL.md"


@pytest.fixture
def review(project, server):
    inventory(project, {})
    project.write("my guide.md", DOC)

    def with_issues(*issues, flags=()):
        server.answer = lambda call: json.dumps({"issues": issues})
        return run(*REVIEW, *flags)

    return with_issues


def test_listing_and_choosing(project, review, server):
    other = (
        SKILL.replace("terms", "new-one")
        .replace("    experimental: false\n", "")
        .replace("[docs]", "[beta]")
    )
    project.write("skills/new-one/SKILL.md", other.replace("document_check", "draft_detective"))
    assert (
        run("review", "--list").out
        == "Style\n  terms: Terms (docs, edits)\n    Finds one thing under two names.\n"
    )
    assert "new_one" in run("review", "--list", "--experimental").out
    for flags, checks in [
        ((), ["terms"]),
        (("--preset", "beta"), ["new_one"]),
        (("--check", "new-one"), ["new_one"]),
    ]:
        assert json.loads(review(flags=[*flags, "--json"]).out)["checks"] == checks
    assert 'Did you mean "terms"?' in review(flags=["--check", "term"]).err


def test_the_eval_and_the_review_send_one_prompt(review, server):
    assert review().code == 0
    run(DATASET, "--model", "openai:m")
    assert server.calls[0].body == server.calls[1].body
    assert "Ask the user" not in server.calls[0].system
    assert server.calls[0].user in run("review", "my guide.md").out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("category", "catgory", 'document_check.catgory: unknown key. Did you mean "category"?'),
        ("edits: true", "edits: sure", "propose_edits: must be true or false"),
        ("document_check", "document-check", "Did you mean document_check?"),
        ("<!-- interactive-only:end -->", "", "do not pair up"),
        ("Report each", "Report every", "terms is also used by skills/copy/SKILL.md"),
    ],
)
def test_a_malformed_block_is_an_error_in_lint_too(project, review, old, new, said):
    project.write("skills/copy/SKILL.md", SKILL)
    project.edit(PATH, old, new)
    result = review()
    assert (result.code, PATH in result.err, said in result.err) == (2, True, True)
    assert any(said in f["message"] for f in findings("skills") if f["rule"] == "document-check")


def test_a_missing_ability_or_list_is_never_a_clean_document(project, review, server):
    server.answer = lambda call: "All fine!"
    assert run(*REVIEW).code == 3
    project.edit(PATH, "    title:", "    web_search: true\n    title:")
    result = review()
    assert (result.code, "needs web_search" in result.err, len(server.calls)) == (3, True, 1)
    project.write("skill-eval.toml", '[models.w]\nspec = "openai:m"\nabilities = ["web_search"]')
    assert run(*REVIEW[:-1], "w").code == 0


def test_quotes_are_located_and_doubtful_edits_dropped(project, review):
    result = review(
        report(FOLDER, start_line=1, **edit("directory", "folder")),
        report(CASE, quote="never written", **edit("nor this", "x")),
        report(CASE, **edit("has", "had")),
        report(FOLDER, description="Twice.", start_line=6, **edit("A directory", "A dir")),
    )
    assert result.code == 1
    assert 'my guide.md:6: low[terms] Inconsistent Term\n  "A directory holds files"' in result.out
    for note in ("quote is not in the document", "it stands in 2 places", "changes the same text"):
        assert note in result.out
    assert "never written" in result.out.partition("With no sure place:\nmy guide.md: low")[2]
    assert project.read("my guide.md") == DOC


@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.rstrip,
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ],
)
def test_the_patch_applies(project, review, saved):
    path = project.write("my guide.md", saved(DOC))
    project.commit()
    across = report(
        CASE, **edit('"small". In 2024 the department', '"small".\nIn 2024 the Department')
    )
    review(across, report(FOLDER, **edit("directory holds files.", "folder holds files.")))
    done = run_process(*REVIEW, "--diff", encoding=None)
    project.write("edits.patch", done.out)
    project.git("apply", "edits.patch")
    wanted = DOC.replace("the dep", "the Dep").replace("directory", "folder")
    assert path.read_bytes().decode() == saved(wanted)


@pytest.mark.parametrize(
    ("original", "said"),
    [
        ("direct", "part of a word"),
        ("DIRECTORY", "letter case"),
        ("Guide The", "across paragraphs"),
    ],
)
def test_an_edit_that_only_nearly_fits_is_dropped(review, original, said):
    result = review(report(CASE, **edit(original, "x")), flags=["--diff"])
    assert (result.out, said in result.err) == ("", True)


def test_the_page(project, review):
    project.write("my guide.md", f"{DOC}\n{MARKUP}\n")
    issues = (
        report(FOLDER, **edit("directory", HOSTILE)),
        report(CASE, quote=MARKUP, title=HOSTILE),
    )
    assert "\x1b" not in review(*issues, flags=["--html", "r.html"]).out
    with opened(project.root / "r.html", viewport={"width": 360, "height": 700}) as page:
        marked = "".join(page.locator("mark").all_inner_texts())
        assert marked.startswith(f"{FOLDER['anchor']}</script><b>bold</b> a|b")
        assert has_no_markup(page)
        assert (page.locator("aside").count(), fits_the_screen(page)) == (2, True)
    assert review(flags=["--html", "my guide.md"]).code == 2


def test_an_error_or_a_forgotten_answer_is_not_taken_for_a_clean_document(project, review, server):
    server.answer = '{"issues": [], "error": "It could not be read."}'
    assert run(*REVIEW).code == 3
    server.answer = '{"issues": [{"title": "Vague"}], "error": "Only page 1 could be read."}'
    assert run(*REVIEW).code == 3
    inventory(project, {"expected_issues": None})
    assert "lists no expected issue" in run(DATASET).err


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ('I found one vague step.\n```json\n{"issues": []}\n```', '"I found one vague step."'),
        ('{"issues": [], "note": "I read page 1."}', '"I read page 1."'),
        ('<think>Hm.</think>\n```json\n{"issues": []}\n```', ""),
    ],
)
def test_words_beside_an_empty_list_are_shown(review, server, reply, said):
    server.answer = lambda call: reply
    done = run(*REVIEW)
    assert (done.code, done.err.partition("and said ")[2].partition("\n")[0]) == (0, said)
