"""Who may ask the workbench, and what it never reads, writes or shows."""

import re
import shutil

import httpx2
import pytest

from support.agents import tasks
from support.processes import posix_only
from support.project import FIXTURES, REPO, run
from support.server import BUG, QUESTION, verdict
from support.workbench import serving

PAGES = ("/", "/trends", "/suites", "/findings", "/labels", "/notes", "/reviews", "/runs/last")
TRIAL = {"run": "last", "case": "triage/classify/case-1", "arm": "replies:replies.jsonl"}


def routes_of(bench):
    paths = bench.get("/api/openapi.json")["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_every_route_wants_the_token_our_host_and_our_origin(project):
    project.grade({"class": "BUG"}, BUG)
    with serving() as bench, httpx2.Client(base_url=bench.origin) as stranger:
        others = [("GET", path) for path in (*PAGES, "/api/openapi.json", "/nowhere")]
        for method, route in (*routes_of(bench), *others, ("POST", "/graded")):
            path = re.sub(r"\{\w+\}", "last", route)
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": b"a=\xff"}):
                assert stranger.request(method, path, headers=headers).status_code == 401
            for headers in (
                {"Host": "example.com"},
                {"Host": f"example.com:{bench.http.base_url.port}"},
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": "null"},
            ):
                assert bench.http.request(method, path, headers=headers).status_code == 403
        assert stranger.get("/api/runs", params={"token": bench.token}).status_code == 401
        cookie = stranger.get(bench.address).headers["set-cookie"]
        assert ("HttpOnly" in cookie, "SameSite=strict" in cookie) == (True, True)
        assert [stranger.get(page).status_code for page in PAGES] == [200] * len(PAGES)


def test_the_manual_lists_every_route(project):
    manual = (REPO / "docs/workbench.md").read_text(encoding="utf-8")
    with serving() as bench:
        described = {(method, re.sub(r"\{\w+\}", "ID", path)) for method, path in routes_of(bench)}
    listed = set(re.findall(r"`(GET|POST|PATCH|DELETE) (/api/[\w/]+)`", manual))
    assert listed == described


@posix_only
def test_nothing_outside_the_project_is_read_or_written(project):
    outside = project.root.parent / "outside"
    project.grade({"why": {"$judge": "Good."}}, {"why": "SECRET"}, "--out", outside / "run.jsonl")
    for name in ("labels.jsonl", "trial-notes.jsonl"):
        (project.root / name).symlink_to(outside / name)
    with serving() as bench:
        [listed] = bench.get("/api/runs")["runs"]
        assert (listed["state"], "outside the project" in listed["error"]) == ("unreadable", True)
        for name in ("last", "..%2F..%2Foutside%2Frun", "%2E%2E", str(outside / "run.jsonl")):
            for start in ("/api/runs/", "/runs/", "/labels?run=", "/case?id=", "/skill?name="):
                answer = bench.http.get(start + name)
                assert (answer.status_code in (400, 404), "SECRET" in answer.text) == (True, False)
        shutil.copy(outside / "run.jsonl", ".skill-eval/copy.jsonl")
        assert bench.post("/api/notes", **TRIAL | {"run": "copy"}, text="A.").status_code == 400
        label = bench.post("/api/runs/copy/labels", key="k", value=True, by="Ann")
        assert label.status_code in (400, 404)
        assert "leads outside" in bench.http.get("/api/runs/copy/questions").text
    assert [path.name for path in outside.iterdir()] == ["run.jsonl"]


def test_holdout_cases_stay_concealed(project, server):
    project.case("case-1")
    project.case("case-2", {"why": {"$judge": "SECRET"}, "SECRET": 1}, "SECRET", tags=["holdout"])
    project.case("case-3", {"why": {"$judge": "SECRET"}}, "case-3 SECRET", tags=["holdout"])
    held = {"prompt": "SECRET", "tags": ["holdout"], "assertions": ["SECRET", "SECRET"]}
    tasks(project, held | {"name": "SECRET"})
    server.answer = lambda call: verdict(call, False) if call.model == "j" else '{"why": "SECRET"}'
    project.edit(f"{FIXTURES}/case-1/report.md", "The", "An open")
    server.queue = [QUESTION]
    run(".", "--model=openai:m", "--judge=openai:j", "--holdout", "--jobs=1")
    with serving("--model=openai:m") as bench:
        hidden = "triage/classify/case-3"
        paths = [*PAGES, "/skill?name=triage", f"/case?id={hidden}", "/api/skills", "/api/findings"]
        paths += [f"/api/runs/last{end}" for end in ("", "/questions", "/calibration")]
        assert [path for path in paths if "SECRET" in bench.http.get(path).text] == []
        trial = {"run": "last", "case": hidden, "arm": "openai:m"}
        for refused in (
            bench.post("/api/grades", case=hidden, reply="{}"),
            bench.post("/api/drafts", **trial),
            bench.post("/api/notes", **trial, text="A note."),
            bench.post("/api/estimates", cases=[hidden], models=["openai:m"]),
        ):
            assert (refused.status_code, "holdout" in refused.text) == (400, True)


def test_bad_requests_get_a_message(project):
    project.case()
    with serving() as bench:
        assert "body.case: Field required" in bench.post("/api/grades", reply="x").json()["detail"]
        for body in (b"{", b'{"case": "\\ud800", "reply": 1}', b"[]"):
            answer = bench.http.post("/api/grades", content=body)
            assert (answer.status_code, type(answer.json()["detail"])) == (422, str)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--model=claude-code"], "lets a model run commands"),
        (["--judge=openai:j"], "Name a model with --model"),
        (["--model=nothing"], "nothing"),
    ],
)
def test_wrong_options_are_found_before_it_listens(project, flags, said):
    done = run("serve", "--no-open", "--port=0", *flags)
    assert (done.code, said in done.err, done.out) == (2, True, "")


def test_a_port_that_is_taken(project, server):
    done = run("serve", "--no-open", "--port", server.server_port)
    assert (done.code, "give --port 0" in done.err) == (2, True)


def test_a_folder_named_serve_is_still_run(project):
    project.case()
    (project.root / "evals").rename("serve")
    done = run("serve")
    assert (done.ids, "serve --port 0" in done.err) == (["triage/classify/case-1"], True)
    with serving() as bench:
        assert bench.get("/api/runs")["total"] == 0
