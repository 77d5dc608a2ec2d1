import json

import pytest

from support.browser import fits_the_screen, opened
from support.hostile import HOSTILE, MARKUP
from support.project import run
from support.server import BUG, QUESTION, failure, verdict

ATTACK = f"<img src=x onerror=alert(1)><!--<script>{HOSTILE}"


@pytest.fixture
def report(project, server):
    project.edit("skills/triage/SKILL.md", "Decide", MARKUP)
    project.case("case-1", report=f"case-1 {ATTACK}", tags=['"><b>tag'])
    project.case("case-2", expected={"reason": "Right."}, tags=["judged"])
    project.case("case-3")
    project.case("case-4", skip=ATTACK)

    def answer(call):
        if call.model == "judge":
            return verdict(call, False).replace('"Scripted."', json.dumps(f"Because {ATTACK}"))
        first = BUG if call.model == "a" else json.dumps({"class": ATTACK})
        return [first, '{"reason": "needle"}', failure(400, ATTACK)][call.number - 1]

    server.answer = answer
    models = ("--model", "openai:a", "--model", "openai:<b>b</b>", "--judge", "openai:judge")
    run("evals", *models, "--html", "report.html")
    return project.root / "report.html"


def names_shown(page):
    return page.locator("#grid tbody tr:visible .name").all_inner_texts()


def test_hostile_text_is_shown_as_text_with_all_the_evidence(report):
    with opened(report) as page:
        shown = []
        for row in range(4):
            page.click(f'#grid button[data-row="{row}"][data-arm="1"]')
            shown.append(page.locator("dialog").text_content())
            assert page.locator("img, b:text-is('bold'), b:text-is('b')").count() == 0
            page.keyboard.press("Escape")
    assert all("<img src=x onerror=alert(1)><!--<script></script><b>bold</b>" in s for s in shown)
    assert all(text in shown[0] for text in ('"BUG"', "Raw reply", r"\x1b[2J \x00", "## Classify"))
    assert "judge: Because <img" in shown[1]


def test_filters_by_verdict_tag_and_text(report):
    with opened(report) as page:
        for verdict_, names in (("ERROR", ["case-3"]), ("Flipped", ["case-1"])):
            page.get_by_label("Verdict").select_option(label=verdict_)
            assert names_shown(page) == names
        page.get_by_label("Verdict").select_option(label="Any")
        page.get_by_label("Text").fill("NEEDLE")
        assert names_shown(page) == ["case-2"]
        page.get_by_label("Tag").select_option(label='"><b>tag')
        assert (names_shown(page), page.locator("#shown").inner_text()) == ([], "0 of 4")


def test_the_keyboard_reaches_every_trial_and_comes_back(report):
    with opened(report) as page:
        for key in ("Tab", "Enter", *["Tab"] * 4, "ArrowDown", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        assert page.locator("dialog h2").inner_text() == "triage/classify/case-2"
        page.keyboard.press("Escape")
        assert page.evaluate("({...document.activeElement.dataset})") == {"row": "1", "arm": "1"}


def test_it_fits_a_phone_and_follows_the_colour_scheme(report):
    with opened(report, viewport={"width": 360, "height": 700}) as page:
        assert fits_the_screen(page)
        colours = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(colours) == 2
        page.click("#grid button")
        assert page.evaluate(
            "(d => d.scrollWidth <= d.clientWidth)(document.querySelector('dialog'))"
        )


def test_the_plot_puts_the_estimate_and_its_interval_to_scale(project):
    project.cases(16)
    run("evals", "--model", project.replies(*[BUG] * 13, *[QUESTION] * 3), "--html", "report.html")
    with opened(project.root / "report.html") as page:
        track, bar, dot = (page.locator(name).bounding_box() for name in (".track", ".bar", ".dot"))
    places = (bar["x"], dot["x"] + dot["width"] / 2, bar["x"] + bar["width"])
    shares = [(x - track["x"]) / track["width"] for x in places]
    assert shares == pytest.approx([0.57, 13 / 16, 0.934], abs=0.01)


def test_five_thousand_trials_can_be_searched_and_opened(project):
    project.cases(1000)
    replies = [
        {"id": f"triage/classify/case-{n // 5 + 1}", "reply": f"{BUG} try-{n}."}
        for n in range(5000)
    ]
    project.write("replies.jsonl", "\n".join(map(json.dumps, replies)))
    run("evals", "--model", "replies:replies.jsonl", "--repeat", 5, "--html", "report.html")
    with opened(project.root / "report.html") as page:
        page.get_by_role("button", name="Show more (700 left)").click()
        assert len(names_shown(page)) == 900
        page.get_by_label("Text").fill("try-4999.")
        page.click("#grid tr:visible button")
        assert page.locator("dialog h2").inner_text() == "triage/classify/case-1000"
        assert page.locator("dialog .trial").count() == 5
