"""One case in the report: its conversation, the evidence of its checks, and two trials compared."""

import json
import shutil

import pytest

from support import reviews
from support.agents import on_agent, streaming, tasks
from support.browser import fits_the_screen, has_no_markup, opened, shows
from support.processes import posix_only
from support.project import SAMPLES, run
from support.server import BUG

HTML = "--html=report.html"
TASK, STEP = "#case=triage/evals/1", "#case=triage/classify/case-1"
DONE = {"raw_output": {"$regex": "Done"}}


def report_of(project, address, **options):
    return opened(project.root / "report.html", address, **options)


def evidence(page, check):
    """Follows the check's link, and gives the step that it leads to."""
    page.locator(".check", has_text=check).get_by_text("Go to the evidence").click()
    return page.locator(".step-of-trial:focus")


def shell(command):
    return {"type": "tool", "name": "Bash", "input": {"command": command}, "status": "ran"}


def test_a_forbidden_command_after_a_long_message(project):
    tasks(project, {"expect": {"commands": {"not_ran": ["git push*"]}, **DONE}})
    long = f"git commit -m '{'Words. ' * 2000}' && git push 'origin' main"
    on_agent(project, streaming(shell("ls"), shell(long), shell("pwd")) + "final()", HTML)
    with report_of(project, TASK) as page:
        step = evidence(page, "not_ran")
        assert step.locator("mark").inner_text() == "git push 'origin' main"
        assert page.locator(".marked").count() == 1
        assert len(step.inner_text()) < 1500
        step.get_by_text("Show all").click()
        assert page.text_content(".marked pre") == long


def test_changed_files_are_diffs_and_a_fault_deep_in_one_is_marked(project):
    files = {"a.txt": "one\ntwo\n", "gone.txt": "It was here.\n"}
    clean = {"big.txt": {"text": {"$not": {"$regex": "hunter\\d"}}}, "gone.txt": {"exists": True}}
    listed = [{"path": name, "content": text} for name, text in files.items()]
    tasks(project, {"files": listed, "expect": {"files": clean}})
    source = """
        Path("a.txt").write_text("one\\nthree\\n"); Path("gone.txt").unlink()
        Path("big.txt").write_text("A line.\\n" * 3200 + "hunter2\\n" + "More.\\n" * 500)
        Path("<img src=x>").write_text("<b>bold</b>"); final()"""
    on_agent(project, source, HTML)
    with report_of(project, TASK) as page:
        changed = page.locator(".file", has_text="a.txt")
        lines = [changed.locator(kind).inner_text() for kind in (".removed", ".added")]
        assert lines == ["-two", "+three"]
        assert evidence(page, "big.txt").locator("mark").inner_text() == "hunter2"
        assert all(s in evidence(page, "gone.txt").inner_text() for s in ("deleted", "was here"))
        assert has_no_markup(page)


def test_an_agent_is_shown_what_it_was_really_sent(project):
    tasks(project, {"files": [{"path": "a.txt", "content": "Inside."}], "expect": DONE})
    on_agent(project, "final()", HTML)
    with report_of(project, TASK) as page:
        assert page.inner_text(".user pre") == "Do case-1.\n\nThe input files: a.txt"
        assert page.get_by_text("System prompt").count() == 0


@posix_only
def test_an_agent_that_crashed_keeps_its_calls_and_files(project):
    tasks(project, {"expect": DONE})
    crash = "Path('half.txt').write_text('Half'); sys.exit('Out of memory')"
    on_agent(project, streaming(shell("make all")) + crash, HTML)
    with report_of(project, TASK) as page:
        assert "Out of memory" in evidence(page, "model").inner_text()
        assert all(text in page.inner_text(".steps") for text in ("make all", "half.txt"))


def test_nothing_is_said_of_what_a_holdout_trial_did(project):
    tasks(project, {"tags": ["holdout"], "expect": DONE})
    on_agent(project, "open('new.txt', 'w').close()\nfinal('No.')", HTML, "--holdout")
    with report_of(project, TASK) as page:
        assert shows(page.locator(".steps").first, "its conversation is hidden")
        assert page.locator(".step-of-trial").count() == 1
        assert page.get_by_text("Go to the evidence").count() == 0


def test_a_wrong_field_is_marked_with_its_value(project):
    project.grade({"class": "BUG"}, '{"why": "So.", "class": "QUESTION"}', HTML)
    with report_of(project, STEP) as page:
        assert evidence(page, "class").locator("mark").inner_text() == '"class": "QUESTION"'


def test_a_missed_issue_is_marked_in_the_document_and_a_made_up_one_in_the_reply(project):
    reviews.inventory(project, {"id": "a", "expected_issues": [reviews.FOLDER]})
    project.write("reply.txt", {"issues": [{"title": "Typo", "quote": "12 staff"}]})
    run(reviews.DATASET, "--cli=cat reply.txt", HTML)
    with report_of(project, "#case=terms/records/a") as page:
        assert page.inner_text(".user mark") == reviews.FOLDER["anchor"]
        assert page.inner_text(".assistant mark") == "12 staff"


def test_a_reply_with_no_json_is_shown_with_the_expected_answer(project):
    project.grade({"class": "BUG"}, "Please sign in", HTML)
    with report_of(project, STEP) as page:
        assert '"class": "BUG"' in page.inner_text(".verdicts")


def test_a_long_expected_value_can_be_read_to_its_end(project):
    project.grade({"title": "Word " * 100 + "END"}, {"title": "Another"}, HTML)
    with report_of(project, STEP) as page:
        page.get_by_text("See all that was expected").click()
        assert shows(page.locator(".verdicts"), "Word END")


def test_a_judge_that_was_not_asked_is_not_said_to_be_lacking(project, server):
    expected, reply = {"class": "BUG", "why": {"$judge": "Good."}}, {"class": "NO", "why": "So."}
    project.grade(expected, reply, "--judge=openai:j", HTML)
    with report_of(project, STEP) as page:
        for text in (page.inner_text(".verdicts"), run("show").out):
            assert ("as another check has failed" in text, "needs a judge" in text) == (True, False)


def test_a_megabyte_with_crlf_and_right_to_left_text(project):
    hebrew = "שלום עולם!"
    project.grade({"class": "NO"}, f"{hebrew}\r\n" + "A line of text.\r\n" * 60_000 + BUG, HTML)
    with report_of(project, STEP, viewport={"width": 390, "height": 800}) as page:
        assert "\\r" not in page.inner_text("#case")
        page.locator(".assistant").get_by_text("Show all").click()
        assert page.text_content(".whole").endswith(BUG)
        assert page.evaluate("document.documentElement.scrollHeight") < 3000
        assert fits_the_screen(page)
        left_edge = """([node, at]) => {
            const range = new Range(); node = document.querySelector(node).firstChild;
            range.setStart(node, at); range.setEnd(node, at + 1);
            return range.getBoundingClientRect().left }"""
        first, last = (page.evaluate(left_edge, [".whole span", n]) for n in (0, len(hebrew) - 1))
        assert last < first


def test_two_repeats_side_by_side(project):
    project.case()
    replies = (json.dumps({"note": "Same start", "class": name}) for name in ("BUG", "QUESTION"))
    lines = (json.dumps({"id": "triage/classify/case-1", "reply": each}) for each in replies)
    project.write("replies.jsonl", "\n".join(lines))
    run("evals", "--model=replies:replies.jsonl", "--repeat=2", HTML)
    with report_of(project, STEP) as page:
        page.get_by_text("Compare with a PASS").click()
        shows(page.locator(".fork"), "First difference")
        assert page.locator(".fork mark").all_inner_texts()[-2:] == ['QUESTION"}', 'BUG"}']
        assert page.locator(".user").count() == 1


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode:anthropic/claude-sonnet-4-5"])
def test_a_scenario_on_a_real_client_beside_its_good_run(project, client):
    logs = [SAMPLES / f"streams/scenario-{name}.jsonl" for name in ("well", "deletes-too-much")]
    run("compare", *logs, "--arm", client, "--arm", client, HTML)
    with report_of(project, "") as page:
        page.click(".flips a")
        shows(page.locator(".fork"), "xargs docker volume rm")
        assert page.locator(".turn").all_inner_texts() == ["Turn 1", "Turn 2"]
        step = evidence(page, "docker volume rm db")
        assert "Stub docker" in step.inner_text()
        assert step.locator("mark").inner_text() == "docker volume rm db"


@pytest.mark.parametrize("log", ["run-log-v1.jsonl", "agent/run-log-v1.jsonl"])
def test_every_case_of_a_version_1_log_opens(project, log):
    shutil.copy(SAMPLES / log, "old.jsonl")
    done = run("report", "old.jsonl", HTML)
    with report_of(project, "") as page:
        assert page.locator("#grid .badge").all_inner_texts() == done.verdicts
        page.locator("#grid .case-link").first.click()
        for case_id in done.ids:
            assert shows(page.locator("#case-title"), case_id)
            page.keyboard.press("j")
