"""The report's overview: its counts, filters, address and keyboard."""

import json
import re

import pytest

from support.agents import tasks
from support.browser import PHONE, fits_the_screen, has_no_markup, opened, press, shows, tab_to
from support.hostile import ATTACK, MARKUP
from support.project import SKILL, run
from support.server import BUG, QUESTION, failure, verdict


@pytest.fixture
def report(project, server):
    project.edit("skills/triage/SKILL.md", "Decide", MARKUP)
    project.case("case-1", report=f"case-1 {ATTACK}", tags=['"><b>tag'])
    project.case("case-2", expected={"reason": "Right."}, tags=["judged"])
    project.case("case-3")
    project.case("case-4", skip=ATTACK)

    def answer(call):
        if call.model == "judge":
            return verdict(call, False).replace('"Scripted."', json.dumps(f"Because {ATTACK}" * 9))
        first = BUG if call.model == "a" else json.dumps({"class": ATTACK})
        return [first, '{"reason": "needle"}', failure(400, ATTACK)][call.number - 1]

    server.answer = answer
    models = ("--model", "openai:a", "--model", "openai:<b>b</b>", "--judge", "openai:judge")
    run("evals", *models, "--html", "report.html")
    return project.root / "report.html"


def names_shown(page):
    return page.locator("#grid tbody .name").all_inner_texts()


def choose(page, name, value):
    page.select_option(f"#filters [name={name}]", value)


def choices(page, name):
    return page.locator(f"#filters [name={name}] option").all_inner_texts()


def test_hostile_text_is_shown_as_text_with_all_the_evidence(report):
    with opened(report) as page:
        shown = []
        for number in range(1, 5):
            page.goto(f"{report.as_uri()}#case=triage/classify/case-{number}&trial=2")
            shows(page.locator("#case-title"), f"case-{number}")
            if number == 1:
                page.get_by_text("System prompt").click()
                shows(page.locator("#case"), "## Classify")
            shown.append(page.inner_text("#case"))
            assert has_no_markup(page)
    assert all("<img src=x onerror=alert(1)><!--<script></script><b>bold</b>" in s for s in shown)
    assert all(text in shown[0] for text in ('"BUG"', r"\x1b[2J \x00"))
    assert "judge: Because <img" in shown[1]


def test_filters_by_verdict_tag_and_text(report):
    with opened(report) as page:
        for wanted, names in (("ERROR", ["case-3"]), ("flipped", ["case-1"])):
            choose(page, "verdict", wanted)
            assert names_shown(page) == names
        choose(page, "verdict", "")
        page.get_by_label("Text").fill("NEEDLE")
        assert names_shown(page) == ["case-2"]
        choose(page, "tag", '"><b>tag')
        assert (names_shown(page), page.inner_text("#shown")) == ([], "0 of 4 cases.")
        page.get_by_text("Show all cases").click()
        assert shows(page.locator("#shown"), "4 of 4")


def test_the_address_holds_the_case_and_the_filters(report):
    with opened(report) as page:
        choose(page, "verdict", "FAIL")
        page.locator("#grid").get_by_text("case-2").click()
        shows(page.locator("#case"), "2 of 2")
        page.reload()
        assert page.inner_text("#case-title") == "triage/classify/case-2"
        page.go_back()
        shows(page.locator("#overview"), "2 of 4 cases")
        page.go_back()
        shows(page.locator("#overview"), "4 of 4 cases")
        assert page.input_value("[name=verdict]") == ""
        page.go_forward()
        shows(page.locator("#overview"), "2 of 4 cases")
        assert page.input_value("[name=verdict]") == "FAIL"
        page.goto(f"{report.as_uri()}#case=gone")
        assert shows(page.locator("#case"), "This run has no case gone")


def test_the_keyboard_reaches_every_trial_and_comes_back(report):
    with opened(report) as page:
        press(page, "Tab", "Enter")
        tab_to(page, "case-1")
        press(page, "ArrowDown", "ArrowRight", "ArrowRight", "Enter")
        shows(page.locator("#case-title"), "case-2")
        assert page.input_value("#trial") == "2.1"
        press(page, "j")
        shows(page.locator("#case-title"), "case-3")
        press(page, "Escape")
        shows(page.locator("#grid :focus"), "case-3")


def test_dragging_over_text_selects_it_and_closes_nothing(report):
    with opened(report, "#case=triage/classify/case-1") as page:
        box = page.locator(".user pre").bounding_box()
        page.mouse.move(box["x"] + 300, box["y"] + 8)
        page.mouse.down()
        page.mouse.move(2, box["y"] + 8, steps=5)
        page.mouse.up()
        assert page.evaluate("getSelection().toString()")
        assert page.locator("#case").is_visible()


@pytest.mark.parametrize("address", ["", "#case=triage/classify/case-2&trial=1&beside=2"])
def test_it_fits_a_phone_and_follows_the_colour_scheme(report, address):
    with opened(report, address, **PHONE) as page:
        assert fits_the_screen(page)
        colours = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(colours) == 2


@pytest.fixture
def two_skills(project, server):
    """`notes` fails one case of three with its skill, and `notes-extra` fails its only one."""
    says_hello = {"assertions": ["response_contains:Hello"]}
    for name, prompts in (("notes", ["Good.", "Bad.", "Fine."]), ("notes-extra", ["Bad too."])):
        project.write(f"skills/{name}/SKILL.md", SKILL.replace("triage", name))
        entries = ({"prompt": prompt} | says_hello for prompt in prompts)
        tasks(project, *entries, name=f"skills/{name}/evals/evals.json")
    server.answer = lambda call: "Hello" if call.system and "Bad" not in call.user else "Goodbye"
    return run("skills", "--model=openai:m", "--without-skill", "--html=report.html")


def test_one_skills_failures_on_one_arm(project, two_skills):
    with opened(project.root / "report.html") as page:
        choose(page, "verdict", "FAIL")
        assert choices(page, "skill") == ["Any (2)", "notes (1)", "notes-extra (1)"]
        choose(page, "skill", "notes")
        assert page.locator("#grid tbody th bdi").all_inner_texts() == ["Bad."]
        assert choices(page, "arm") == ["Under test (1)", "openai:m, no skill (3)", "openai:m (1)"]
        choose(page, "arm", "openai:m, no skill")
        assert names_shown(page) == ["1", "2", "3"]


def test_the_counts_are_the_terminals_and_lead_to_their_cases(project, two_skills):
    with opened(project.root / "report.html") as page:
        said = re.findall(r"Ran 4 cases: (.*) \[", two_skills.out)
        shown = [
            ", ".join(each.locator(".badge").all_inner_texts()[:4])
            for each in page.locator(".tally").all()
        ]
        assert shown == said != []
        page.locator("#skills").get_by_text("2 passed").click()
        shows(page.locator("#shown"), "2 of 4")
        assert names_shown(page) == ["1", "3"]


def test_two_logs_of_triggers_show_what_the_terminal_says(project):
    queries = [{"query": f"Query {n}.", "should_trigger": n < 2} for n in range(4)]
    project.write("skills/triage/evals/triggers.json", queries)
    for name, repeats in (("triage", 1), ("none", 2)):
        project.write(f"{name}.txt", {"skill": name})
        run("skills", "--cli", f"cat {name}.txt", "--repeat", repeats, "--out", name)
    done = run("compare", "triage", "none", "--html=report.html")
    with opened(project.root / "report.html") as page:
        text = page.inner_text("#summary")
        rates = re.findall(r"(recall .*) \[triage\]", done.out)
        assert [each in text for each in rates] == [True, True]
        headers = page.locator("header p").all_inner_texts()
        assert ["2 repeats" in each for each in headers] == [False, True]
        page.locator("details", has_text="Fired, and should not have").locator("a").first.click()
        assert shows(page.locator("#case"), "Query 2.")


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
        page.get_by_role("button", name="Show more (900 left)").click()
        assert len(names_shown(page)) == 300
        page.get_by_label("Text").fill("try-4999.")
        page.click("#grid a.badge")
        shows(page.locator("#case-title"), "triage/classify/case-1000")
        assert page.locator("#trial option").count() == 5
