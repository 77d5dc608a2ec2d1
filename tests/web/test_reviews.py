"""Reviewing a document in the workbench, through its routes and in a browser."""

import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from support.browser import PHONE, fits_the_screen, has_no_markup, press, shows, tab_to
from support.documents import WORD, commented_passages
from support.hostile import ATTACK
from support.processes import wait_until
from support.project import SAMPLES, run
from support.reviews import DATASET, DOC, SKILL, edit, inventory
from support.server import HANG, failure
from support.workbench import serving

MODEL = "openai:m"
CAPITAL = {"title": "Capital", "quote": "the department moved", "severity": "low"}
CAPITAL |= edit("department", "Department")
FOLDER = {"title": "Folder", "quote": "A directory holds files", "severity": "high"}
FOLDER |= edit("directory", "folder")


def another_check(project, name, *lines, experimental=False):
    skill = SKILL.replace("terms", name).replace("Terms", name.title()).replace("[docs]", "[more]")
    skill = skill.replace("Inconsistent Term", f"fault of {name}")
    if experimental:
        skill = skill.replace("    experimental: false\n", "")
    more = "".join(f"    {line}\n" for line in lines)
    project.write(f"skills/{name}/SKILL.md", skill.replace("    title:", f"{more}    title:"))


@pytest.fixture
def bench(project, server):
    project.write("skills/terms/SKILL.md", SKILL)
    project.write("guide.md", DOC)
    server.answer = json.dumps({"issues": [CAPITAL, FOLDER]})
    with serving("--model", MODEL) as served:
        yield served


def upload(bench, name, data):
    return bench.http.post("/api/documents", params={"name": name}, content=data)


def reviewed(bench, name="guide.md", data=DOC, **more):
    """The address of the finished review, and the review."""
    document = upload(bench, name, data).json()["id"]
    started = bench.post("/api/reviews", document=document, model=MODEL, **more)
    assert started.status_code == 201, started.text
    assert wait_until(lambda: bench.get("/api/status")["reviewing"] is None)
    address = f"/api/reviews/{started.json()['id']}"
    return address, bench.get(address)


def decide(bench, address, decisions):
    return bench.http.patch(f"{address}/decisions", json=decisions)


def result(bench, address, kind):
    return bench.http.get(f"{address}/result", params={"format": kind})


def test_a_review_is_that_of_the_command_and_stays_out_of_the_history(project, server, bench):
    _, ours = reviewed(bench)
    theirs = json.loads(run("review", "guide.md", "--model", MODEL, "--json").out)
    assert ours == theirs | {"waiting": [], "decisions": {}}
    assert server.calls[0].body == server.calls[1].body
    assert bench.get("/api/runs")["total"] == 0
    listed = [each for each in bench.get("/api/checks") if not each.pop("on_request")]
    assert listed == json.loads(run("review", "--list", "--json").out)


def test_the_patch_has_only_the_accepted_edits(project, bench):
    saved = b"\xef\xbb\xbf" + DOC.replace("\n", "\r\n").encode()
    address, review = reviewed(bench, "my guide.md", saved)
    first, second = (issue["edits"][0]["id"] for issue in review["issues"])
    assert "No edit is accepted" in result(bench, address, "patch").text
    assert decide(bench, address, {first: False}).is_success
    assert decide(bench, address, {second: True}).json() == {first: False, second: True}
    assert decide(bench, address, {"edit-0": True}).status_code == 404
    path = project.write("my guide.md", saved)
    subprocess.run(["git", "apply"], input=result(bench, address, "patch").content, check=True)
    wanted = saved.replace(b"directory", b"folder")
    assert path.read_bytes() == result(bench, address, "text").content == wanted
    assert result(bench, address, "docx").status_code == 400


def test_a_word_file_goes_back_without_what_was_rejected(server, bench):
    issues = [{"title": "A", "quote": "suitable value", **edit("suitable", "low")}]
    server.answer = json.dumps({"issues": [*issues, {"title": "B", "quote": "as needed"}]})
    address, review = reviewed(bench, "guide.docx", WORD)
    first, second = review["issues"]
    decide(bench, address, {first["edits"][0]["id"]: False, second["id"]: False})
    [(comment, passage)] = commented_passages(result(bench, address, "docx").content).items()
    assert (passage, "Replace" in comment) == ("suitable value", False)


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("../../guide.md", "Text.", "not a plain file name"),
        (".gitignore", "Text.", "not a plain file name"),
        ("a.md", " ", "a.md: is empty"),
        ("a.docx", "Text.", "a.docx: is damaged"),
        ("a.md", " " * 50_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:15],
)
def test_an_upload_that_cannot_be_reviewed_is_not_kept(project, bench, name, data, said):
    assert said in upload(bench, name, data).json()["detail"]
    assert list(project.root.glob(".skill-eval/documents/*")) == []


def test_an_upload_is_never_taken_for_a_part_of_the_project(project, bench):
    before = bench.get("/api/checks"), bench.get("/api/skills")
    assert upload(bench, "SKILL.md", SKILL.replace("terms", "planted")).is_success
    assert (bench.get("/api/checks"), bench.get("/api/skills")) == before


def test_sources_and_consent_go_through_the_routes(project, server, bench):
    another_check(project, "claims", "needs_sources: true")
    another_check(project, "web", "web_search: true")
    source = upload(bench, "notes.md", "The source.").json()["id"]
    _, review = reviewed(bench, presets=["more"], sources=[source])
    assert "> The source." in server.calls[0].user
    assert (list(review["errors"]), len(server.calls)) == (["web"], 1)


@pytest.mark.parametrize("existing", [None, "clean", "as people save it"])
def test_a_wrong_issue_becomes_a_record_that_fails_until_it_is_mended(
    project, server, bench, existing
):
    dataset = DATASET if existing else "skills/terms/evals/dataset.yaml"
    if existing:
        inventory(project, {"id": "old", "expected_issues": []})
    if existing == "as people save it":
        project.write(
            DATASET, "\ufeff# Mine\r\n" + project.read(DATASET).replace("\n", "\r\n").strip()
        )
    before = Path(DATASET).read_bytes() if existing else b""
    address, review = reviewed(bench)
    decoy = {"issue": review["issues"][1]["id"], "reason": "two things"}
    assert bench.post(f"{address}/decoys", **decoy).json()[0] == dataset
    assert "has this decoy already" in bench.post(f"{address}/decoys", **decoy).text
    assert Path(dataset).read_bytes().startswith(before)
    command = (dataset, "--model", MODEL, "-k", "guide")
    assert "which is sound: two_things" in run(*command).out
    assert server.calls[-1].body == server.calls[0].body
    server.answer = json.dumps({"issues": [CAPITAL]})
    assert run(*command).verdict == "PASS"
    second = {"issue": review["issues"][0]["id"], "reason": "a name"}
    assert bench.post(f"{address}/decoys", **second).json() == [dataset]
    assert run(*command).verdict == "FAIL"


def test_no_decoy_is_added_where_it_would_break_a_file_or_leave_the_project(project, bench):
    inventory(project, {})
    project.write(DATASET, '[{"input": "Text.", "expected_issues": []}]')
    for checks, said in ((["terms"], "no record can be added"), (["contradictions"], "bundled")):
        address, review = reviewed(bench, checks=checks)
        assert (
            said
            in bench.post(f"{address}/decoys", issue=review["issues"][0]["id"], reason="No").text
        )
    assert len(list(Path(DATASET).parent.iterdir())) == 3


def test_a_stored_review_opens_with_no_check_and_a_broken_one_hides_no_other(project):
    shutil.copytree(SAMPLES / "review-v1", ".skill-eval")
    project.write(".skill-eval/reviews/0/review.json", "{")
    with serving() as bench:
        stored, broken = bench.get("/api/reviews")
        assert "review.json:1" in broken["error"]
        assert "guide.md" in bench.http.get("/reviews").text
        assert "A folder holds" in result(bench, f"/api/reviews/{stored['id']}", "text").text


def test_from_the_picker_to_the_download_by_keyboard(project, server, bench):
    another_check(project, "broken")
    another_check(project, "slow")
    released, issues = threading.Event(), server.answer

    def answer(call):
        if "of broken" in call.system:
            return failure(422, "It broke")
        return released.wait(60) and '{"issues": []}' if "of slow" in call.system else issues

    server.answer = answer
    with bench.page("/reviews") as page:
        page.set_input_files("[name=document]", "guide.md")
        assert shows(page.locator("#calls"), "3 calls")
        page.focus("[name=model]")
        press(page, "Tab", "Enter")
        assert shows(
            page.locator("header"), "2 issues from 1 check; 1 gave no result; 1 still running"
        )
        released.set()
        assert shows(page.locator("header"), "from 2 checks")
        assert shows(page.locator(".claim.error"), "Broken gave no result")
        for label in ("Reject", "Accept"):
            tab_to(page, label)
            press(page, "Enter")
        assert shows(page.locator("#decided"), "1 of 2 edits accepted, 0 open")
        page.reload()
        assert page.locator("[aria-pressed=true]").all_inner_texts() == ["Reject", "Accept"]
        with page.expect_download() as download:
            page.get_by_text("Download the edited file").click()
        assert download.value.path().read_text("utf-8") == DOC.replace("directory", "folder")
        page.select_option("[name=severity]", "high")
        assert page.locator("aside:visible").count() == 1
        page.click("#passage-2")
        assert shows(page.locator("aside.chosen"), "Folder")
    assert project.read("guide.md") == DOC


def test_one_new_file_puts_a_check_in_the_picker_and_the_results(project, bench):
    with bench.page("/reviews") as page:
        another_check(project, "fresh", experimental=True)
        page.reload()
        assert not page.get_by_text("Fresh", exact=True).is_visible()
        page.get_by_text("Preset: more").click()
        assert page.locator(".choice:has(:checked) bdi").all_inner_texts() == ["Fresh"]
        page.set_input_files("[name=document]", "guide.md")
        page.click(".primary")
        assert shows(page.locator("header"), "Checked for: Fresh")


def test_markup_stays_text_and_a_wrong_issue_is_offered_as_a_decoy(project, server, bench):
    server.answer = json.dumps(
        {"issues": [{"title": ATTACK, "quote": "Plain", **edit("Plain", ATTACK)}]}
    )
    text = "Plain. <img src=x onerror=alert(1)> [link](javascript:alert(1))\n"
    address, _ = reviewed(bench, "<b>b<b>.md", text)
    with bench.page(address.removeprefix("/api"), **PHONE) as page:
        assert (has_no_markup(page), fits_the_screen(page)) == (True, True)
        assert page.locator("article a:not(.number)").count() == 0
        page.get_by_text("Not an issue").click()
        page.get_by_label("Why it is no issue").fill("fine")
        press(page, "Enter")
        assert shows(page.locator("aside"), "Wrote skills/terms/evals/dataset.yaml")
        page.goto(f"{bench.origin}/reviews")
        assert (has_no_markup(page), fits_the_screen(page)) == (True, True)
    assert run("skills/terms", "--model", MODEL).verdict == "FAIL"


def test_a_review_that_is_stopped_is_no_clean_document(server, bench):
    server.answer = HANG
    with bench.page("/reviews") as page:
        page.set_input_files("[name=document]", "guide.md")
        page.click(".primary")
        page.click("#stop")
        assert shows(page.locator("#issues"), "No check finished")
