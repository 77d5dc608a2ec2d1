"""Each view of the workbench, in a browser and by keyboard."""

import re
import shutil
import subprocess
import threading

import pytest

from support.browser import PHONE, fits_the_screen, has_no_markup, press, shows, tab_to
from support.hostile import ATTACK
from support.processes import posix_only
from support.project import COMMAND, SAMPLES, json_lines, run
from support.rubrics import scored_suite
from support.server import BUG, HANG, QUESTION, verdict
from support.workbench import serving

CASE = "triage/classify/case-1"
IN_THE_RUN = f"/runs/last#case={CASE}"


@pytest.fixture
def failed_run(project, server):
    project.cases(2)
    server.answer = QUESTION
    run("evals", "--model=openai:m")


def test_an_empty_project_says_what_to_do_next(project):
    shutil.rmtree("skills")
    shutil.rmtree("evals")
    advice = {
        "/": "skill-eval . --model SPEC",
        "/suites": "skill-eval new skill NAME",
        "/labels": "Run cases that have one",
        "/notes": "Open a failing case",
    }
    with serving() as bench, bench.page() as page:
        for path, text in advice.items():
            page.goto(bench.origin + path)
            assert shows(page.locator("main"), text)
        page.goto(bench.address)
        assert page.url == f"{bench.origin}/"


def test_each_kind_of_log_shows_the_numbers_of_the_terminal(project, failed_run):
    queries = [{"query": f"Query {n}.", "should_trigger": n < 2} for n in range(3)]
    project.write("skills/triage/evals/triggers.json", queries)
    run("skills", "--cli", """echo '{"skill": "triage"}'""")
    for sample in ("run-log-v1.jsonl", "streams/scenario-deletes-too-much.jsonl"):
        shutil.copy(SAMPLES / sample, ".skill-eval")
    rows = [line.split() for line in run("history").out.splitlines()[1:]]
    with serving() as bench, bench.page(**PHONE) as page:
        for run_id in dict.fromkeys(row[0] for row in rows):
            page.goto(bench.origin)
            listed = page.locator("tbody", has=page.locator(f"#run-{run_id}")).inner_text()
            shares = [each for row in rows if row[0] == run_id for each in row]
            assert re.findall(r"\d+/\d+", listed) == [
                s for s in shares if re.fullmatch(r"\d+/\d+", s)
            ]
            assert fits_the_screen(page)
            page.click(f"#run-{run_id}")
            shows(page.locator("#shown"), "case")
            said, summary = run("report", run_id).out, " ".join(page.inner_text("#summary").split())
            figures = re.findall(
                r"Ran \d+ cases: ([\w, ]+errored)|(\d+ of \d+ checks passed|recall .*\))", said
            )
            assert figures
            assert all((tally.replace(",", "") or other) in summary for tally, other in figures)
            page.locator("#grid .badge").first.click()
            shows(page.locator("#case"), "Conversation")
            assert fits_the_screen(page)


def test_two_runs_are_compared_and_make_a_trend(project, server, failed_run):
    server.answer = BUG
    run("evals", "--model=openai:m")
    with serving() as bench, bench.page() as page:
        shows(page.locator(".trends"), "2 of 2 was 0 of 2")
        for _ in range(2):
            tab_to(page, "openai:m")
            press(page, "Space")
        press(page, "Enter")
        shows(page.locator("#summary"), "2 of 2 cases flipped")
        assert "+100.0 points" in page.inner_text("#summary")


def test_a_run_is_started_fills_in_and_is_stopped(project, server):
    project.cases(3)
    released = threading.Event()
    server.queue = [lambda call: released.wait(60) and BUG, HANG]
    with serving("--model=openai:m", "--jobs=1") as bench, bench.page("/skill?name=triage") as page:
        tab_to(page, "Tick all cases")
        press(page, "Space", "Enter")
        shows(page.locator("#estimate"), "openai:m: 3 calls")
        assert server.calls == []
        press(page, "Tab", "Enter")
        shows(page.locator("#summary"), "0 of 3 trials graded")
        released.set()
        shows(page.locator("#summary"), "1 of 3 trials graded")
        assert page.locator("#grid .badge").all_inner_texts() == ["PASS", "WAITING", "WAITING"]
        tab_to(page, "Stop")
        press(page, "Enter")
        assert shows(page.locator("#summary"), "it was interrupted")


@posix_only
def test_a_run_from_a_terminal_appears_and_breaks_off_when_it_is_killed(project, server):
    project.cases(2)
    server.answer = HANG
    argv = [*COMMAND, "evals", "--model=openai:m"]
    with serving() as bench, bench.page() as page, subprocess.Popen(argv) as running:
        try:
            shows(page.locator("#listing"), "running")
        finally:
            running.kill()
        assert shows(page.locator("#listing"), "breaks off")


def test_a_case_shows_its_prompt_and_findings_and_grades_a_pasted_reply(project):
    project.case(report=ATTACK)
    with serving() as bench, bench.page("/suites", **PHONE) as page:
        for link in ("triage", "classify/case-1"):
            shows(page.locator("[data-fragment]"), "single-case")
            assert fits_the_screen(page)
            tab_to(page, link)
            with page.expect_navigation():
                press(page, "Enter")
        assert "<img src=x onerror=alert(1)>" in page.inner_text("main")
        for reply, result in (('{"class": "<b>bold</b>"}', "FAIL"), (BUG, "PASS")):
            page.get_by_label("Grade a reply").fill(reply)
            press(page, "Control+Enter")
            shows(page.locator("#grade"), f"Checks {result}")
            assert (has_no_markup(page), fits_the_screen(page)) == (True, True)


def test_labelling_shows_the_judge_only_afterwards(project, server):
    project.cases(2, expected={"why": {"$judge": "It is <b>bold</b>."}})
    server.answer = lambda call: verdict(call, True) if call.model == "j" else '{"why": "So."}'
    run("evals", "--model=openai:arm-name", "--judge=openai:j")
    with serving() as bench, bench.page("/labels") as page:
        shows(page.locator("#counts"), "Check 1 of 2")
        assert [word in page.content() for word in ("arm-name", "Scripted")] == [False, False]
        press(page, "y")
        shows(page.locator("#counts"), "Check 2 of 2")
        press(page, "b", "r")
        page.keyboard.type("Not so, by my reading")
        press(page, "Enter", "n")
        shows(page.locator("#agreement"), "Disagreements: 1")
        assert has_no_markup(page)
        press(page, "y")
        shows(page.locator("#question"), "Every check of this run has a label")
        assert shows(page.locator("#agreement"), run("calibrate", "last").out)
    labels = [(each["label"], each["reason"]) for each in json_lines(project.read("labels.jsonl"))]
    assert labels == [(True, ""), (False, "Not so, by my reading"), (True, "")]


def test_a_level_of_a_scale_is_one_key(project, server):
    scored_suite(project, server, "2")
    run("evals", "--model=openai:m")
    with serving() as bench, bench.page("/labels", **PHONE) as page:
        shows(page.locator("#counts"), "Check 1 of 1")
        assert fits_the_screen(page)
        press(page, "2")
        shows(page.locator("#counts"), "1 of the run's 1 check labelled")
    assert run("evals", "--model=run:last", "--labels=labels.jsonl").verdict == "PASS"


def test_notes_are_written_sorted_into_kinds_and_become_a_case(project, failed_run):
    with serving() as bench, bench.page(IN_THE_RUN) as page:
        for text in ("<img src=x> <b>bold</b>", "It just guesses."):
            press(page, "n")
            page.keyboard.type(text)
            press(page, "Control+Enter")
            shows(page.locator(".a-note"), text)
            press(page, "j")
            shows(page.locator("#case-title"), "case-2")
        page.set_viewport_size(PHONE["viewport"])
        page.goto(f"{bench.origin}/notes")
        shows(page.locator("#kinds"), "Not sorted yet 2")
        tab_to(page, "Tick all")
        press(page, "Enter")
        tab_to(page, "Kind for the ticked notes")
        page.keyboard.type("<b>b</b>\n")
        shows(page.locator("#kinds"), "<b>b</b> 2")
        assert (has_no_markup(page), fits_the_screen(page)) == (True, True)
        tab_to(page, "Draft a case")
        press(page, "Enter")
        shows(page.locator("#groups"), "case-3-draft/report.md")
        page.get_by_role("link", name=CASE).click()
        assert shows(page.locator(".a-note"), "<img src=x>")


def test_an_edit_in_one_tab_does_not_undo_that_of_another(project, failed_run):
    with serving() as bench, bench.page() as one:
        bench.post("/api/notes", run="last", case=CASE, arm="openai:m", text="First.")
        other = one.context.new_page()
        for page, text in ((one, "From one."), (other, "From the other.")):
            page.goto(f"{bench.origin}/notes")
            page.get_by_role("button", name="Edit").click()
            page.get_by_label("The note", exact=True).fill(text)
        press(one, "Control+Enter")
        shows(one.locator(".a-note"), "From one.")
        press(other, "Control+Enter")
        shows(other.locator(".a-note"), 'changed in another tab, to "From one."')
        assert other.get_by_label("The note", exact=True).input_value() == "From the other."


def test_what_was_typed_outlives_the_server(project, failed_run):
    with serving() as bench, bench.page(IN_THE_RUN) as page:
        page.get_by_label("A new note").fill("Half a thought")
        bench.stop()
        shows(page.locator("#server"), "The server is gone")
        press(page, "Control+Enter")
        shows(page.locator(".trial-notes"), "That was not done")
        page.get_by_role("link", name="Suites").click()
        assert page.get_by_label("A new note").input_value() == "Half a thought"
        with serving(port=bench.http.base_url.port) as again:
            shows(page.locator("#server"), "was started again")
            page.goto(again.address)
            page.goto(again.origin + IN_THE_RUN)
            page.get_by_label("A new note").press("Control+Enter")
            assert shows(page.locator(".a-note"), "Half a thought")
