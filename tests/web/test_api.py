"""The workbench's JSON routes give what the commands give, and save what the commands read."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agents import TASKS, on_agent, tasks
from support.processes import posix_only, wait_until
from support.project import FIXTURES, SAMPLES, SKILL, json_lines, run
from support.server import BUG, HANG, QUESTION, verdict
from support.workbench import serving

MODEL = "openai:m"
CASES = [f"triage/classify/case-{n}" for n in (1, 2, 3)]
TRIAL = {"run": "last", "case": CASES[0], "arm": MODEL}


def printed(*arguments):
    return json.loads(run(*arguments, "--json").out)


@pytest.fixture
def two_runs(project, server):
    project.cases(3)
    for server.answer in (BUG, QUESTION):
        run("evals", "--model", MODEL)
    return [each["id"] for each in printed("history")["runs"]]


def test_runs_reports_and_comparisons_are_those_of_the_commands(project, two_runs):
    first, second = two_runs
    with serving() as bench:
        listed = bench.get("/api/runs")["runs"]
        for ours, theirs in zip(reversed(listed), printed("history")["runs"], strict=True):
            assert ours == theirs | {"state": "finished", "error": None}
        assert bench.get("/api/runs/last") == printed("report", "last")
        ours, theirs = (
            bench.get("/api/comparison", first=first, second=second),
            printed("compare", *two_runs),
        )
        same = ("verdict", "sentence", "difference", "interval", "p_value", "flipped")
        assert [ours[key] for key in same] == [theirs[key] for key in same]
        run("evals", "--model", MODEL, "-k", "case-1")
        [trend] = bench.get("/api/trends")
        assert [(each["passed"], each["cases"]) for each in trend["points"]] == [(3, 3), (0, 3)]


def test_a_broken_or_half_written_log_hides_no_other(project, two_runs):
    whole = project.read(f".skill-eval/run-{two_runs[0]}.jsonl")
    project.write(".skill-eval/half.jsonl", whole[: whole.rindex('{"event": "grade"') + 30])
    project.write(".skill-eval/torn.jsonl", whole[:100])
    project.write(".skill-eval/other.jsonl", b"\xff\x00 Not a log")
    shutil.copy(SAMPLES / "run-log-v1.jsonl", ".skill-eval/old.jsonl")
    with serving() as bench:
        states = {each["id"]: each["state"] for each in bench.get("/api/runs")["runs"]}
        assert states == dict.fromkeys([*two_runs, "old"], "finished") | {
            "half": "breaks off",
            "torn": "unreadable",
            "other": "unreadable",
        }
        assert bench.get("/api/runs/half")["exit_status"] == 3
        assert "torn.jsonl:1" in bench.http.get("/runs/torn").text
        assert len(bench.get("/api/trends")) == 2


def test_a_log_that_is_copied_in_is_as_old_as_its_run(project, two_runs):
    shutil.copy(SAMPLES / "run-log-v1.jsonl", ".skill-eval/from-ci.jsonl")
    project.edit(".skill-eval/from-ci.jsonl", '"started": "20', '"started": "19')
    assert [each["id"] for each in printed("history")["runs"]] == ["from-ci", *two_runs]


def test_the_history_tells_errors_from_failures(project):
    project.cases(2)
    run("evals", "--cli=false")
    assert "2 errored" in run("history").out
    with serving() as bench:
        assert "2 errored" in bench.http.get("/").text


def test_a_pasted_reply_is_graded_as_by_the_command_and_calls_nothing(project, server):
    project.case(expected={"class": "BUG", "why": {"$judge": "Good."}})
    project.write("skill-eval.toml", 'judge = "openai:j"\n')
    with serving("--model", MODEL) as bench:
        for reply in ('{"class": "BUG", "why": "So."}', QUESTION, ""):
            theirs = json.loads(run("grade", CASES[0], "--json", stdin=reply).out)
            ours = bench.post("/api/grades", case=CASES[0], reply=reply).json()
            assert {"version": 1, **ours} == theirs
    assert (server.calls, (project.root / ".skill-eval").exists()) == ([], False)


def test_the_findings_are_those_of_lint(project):
    project.case()
    project.case("case-2", expected={})
    theirs = [each for each in printed("lint", ".") if each["severity"] != "note"]
    with serving() as bench:
        ours = bench.get("/api/findings")
        [skill] = bench.get("/api/skills")
    assert [{key: each[key] for key in theirs[0]} for each in ours] == theirs
    assert {each["skill"] for each in ours} == {"triage"}
    assert [bool(case["problems"]) for case in skill["cases"]] == [False, True]


def test_a_run_needs_its_estimate_and_a_model_that_was_named(project, server):
    project.cases(3)
    with serving("--model", MODEL) as bench:
        choice = {"cases": CASES, "models": [MODEL]}
        other = bench.post("/api/estimates", cases=CASES, models=["cmd:touch ran"])
        assert (other.status_code, "was not named" in other.text) == (400, True)
        estimate = bench.post("/api/estimates", **choice).json()
        assert estimate["lines"] == run("evals", "--model", MODEL, "--dry-run").out.splitlines()
        project.case("case-1", report="Edited since.")
        assert bench.post("/api/runs", **choice, estimate=estimate["id"]).status_code == 409
    with serving() as bench:
        assert "--model" in bench.post("/api/estimates", **choice).text
    assert server.calls == []


def test_a_whole_skill_is_an_ordinary_run_and_some_of_it_a_partial_one(project, server):
    project.cases(3)
    project.write("skills/other/SKILL.md", SKILL.replace("triage", "other"))
    tasks(project, {"assertions": ["Good."]}, name="skills/other/evals/evals.json")
    with serving("--model", MODEL, "--max-calls=4") as bench:
        for chosen in (CASES, CASES[:1]):
            assert bench.start(chosen, [MODEL]).status_code == 201
            bench.wait()
            assert run("report", "last").ids == chosen
        assert [each["remarks"] for each in printed("history")["runs"]] == [[], ["chosen cases"]]
        left = bench.post("/api/estimates", cases=CASES, models=[MODEL]).json()["lines"][-1]
        assert left.startswith("Left: 0 of --max-calls 4.")
        assert "is spent" in bench.start(CASES, [MODEL]).text
    assert "is partial" in run("evals", "--model", MODEL, "--baseline=last").err


@pytest.mark.parametrize("how", ["the route", pytest.param("a signal", marks=posix_only)])
def test_a_run_that_is_stopped_can_be_resumed(project, server, how):
    project.cases(3)
    server.queue = [BUG, HANG]
    with serving("--model", MODEL, "--jobs=1") as bench:
        started = bench.start(CASES, [MODEL]).json()["id"]
        assert wait_until(lambda: len(server.calls) == 2)
        assert bench.get("/api/runs")["runs"][0]["state"] == "running"
        assert bench.start(CASES, [MODEL]).status_code == 409
        if how == "the route":
            assert bench.post(f"/api/runs/{started}/stop").status_code == 200
        else:
            assert "Traceback" not in bench.stop()
    assert printed("report", "last")["stopped"] == "it was interrupted"
    assert (run("evals", "--model", MODEL, "--resume=last").code, len(server.calls)) == (0, 4)


def test_a_run_that_cannot_start_says_why(project):
    project.cases(3)
    with serving("--cli=no-such-program") as bench:
        refused = bench.start(CASES, ["cmd:no-such-program"])
        assert (refused.status_code, "no-such-program" in refused.text) == (400, True)
        assert bench.get("/api/runs")["total"] == 0


def test_labels_are_blind_and_the_agreement_is_that_of_calibrate(project, server):
    project.cases(3, expected={"why": {"$judge": "Good."}})
    server.answer = lambda call: verdict(call, True) if call.model == "j" else '{"why": "So."}'
    run("evals", "--model=openai:arm-name", "--judge=openai:j")
    with serving() as bench:
        asked = bench.http.get("/api/runs/last/questions")
        assert [word in asked.text for word in ("arm-name", "Scripted", "holds")] == [False] * 3
        keys = [each["key"] for each in asked.json()["questions"]]
        assert bench.post("/api/runs/last/labels", key=keys[0], value=1, by="A").status_code == 400
        for key, value in zip(keys, (True, False), strict=False):
            assert bench.post("/api/runs/last/labels", key=key, value=value, by="A").is_success
        assert bench.get("/api/runs/last/questions")["questions"][0]["key"] == keys[2]
        ours = bench.get("/api/runs/last/calibration")
    assert ours.pop("lines") == run("calibrate", "last").out.splitlines()
    assert ours == printed("calibrate", "last")


def test_notes_from_two_tabs_are_all_kept(project, two_runs):
    with serving() as bench, ThreadPoolExecutor(8) as tabs:

        def add(number):
            return bench.post("/api/notes", **TRIAL, text=f"Note {number}", kind="Late").json()

        first, *_ = tabs.map(add, range(20))
        path = f"/api/notes/{first['note']}"

        def edit(field, value, was):
            return bench.http.patch(path, json={"field": field, "value": value, "was": was})

        assert edit("text", "One tab's", "Note 0").is_success
        assert edit("kind", "Wrong", "Late").is_success
        stale = edit("text", "Another tab's", "Note 0")
        assert (stale.status_code, "One tab's" in stale.text) == (409, True)
        bench.post("/api/notes", **TRIAL | {"case": CASES[1]}, text="More", kind=" late ")
        kinds = [(k["name"], k["trials"], len(k["notes"])) for k in bench.get("/api/notes")]
        assert kinds == [("Late", 2, 20), ("Wrong", 1, 1)]
        assert "NOTE (Wrong)" in run("show", "case-1").out
        assert bench.http.delete(path).status_code == 204
    assert "One tab's" not in run("show", "case-1").out


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").strip()]
)
def test_the_sample_of_notes_opens_and_is_added_to(project, two_runs, saved):
    project.write("trial-notes.jsonl", saved((SAMPLES / "trial-notes-v1.jsonl").read_text("utf-8")))
    with serving() as bench:
        assert bench.post("/api/notes", **TRIAL, text="New.").is_success
        texts = [note["text"] for kind in bench.get("/api/notes") for note in kind["notes"]]
    assert texts == ["It took a crash for a question.", "New."]


def test_a_file_that_holds_no_notes_is_left_as_it_is(project, two_runs):
    project.write("trial-notes.jsonl", '{"mine": 1}\n')
    with serving() as bench:
        assert "trial-notes.jsonl:1" in bench.post("/api/notes", **TRIAL, text="New.").text
    assert json_lines(project.read("trial-notes.jsonl")) == [{"mine": 1}]
    assert run("show", "case-1").verdict == "FAIL"


def test_a_draft_from_a_step_and_from_a_task_cannot_pass_yet(project, two_runs):
    files = [{"path": "a.txt", "content": "Only a chat model is sent this."}]
    tasks(project, {"files": files, "assertions": ["response_contains:Hello"]})
    on_agent(project, "final('Goodbye')")
    before, arm = project.read(TASKS), printed("report", "last")["arms"][0]["name"]
    with serving() as bench:
        step = bench.post("/api/drafts", **TRIAL | {"run": two_runs[1]}).json()["files"]
        [task] = bench.post("/api/drafts", run="last", case="triage/evals/1", arm=arm).json()[
            "files"
        ]
    assert "Only a chat model" not in project.read(task)
    assert f"{FIXTURES}/case-4-draft/report.md" in step
    assert project.read(f"{FIXTURES}/case-4-draft/report.md") == "The report of case-1.\n"
    assert run("evals", "--model", MODEL).code == 2
    assert (run(task, "--cli=echo Goodbye").verdict, project.read(TASKS)) == ("ERROR", before)


def test_one_shard_is_not_green(project, server):
    project.cases(2)
    run("evals", "--model", MODEL, "--shard=1/2")
    with serving() as bench:
        shown = bench.get("/api/runs/last")
    assert (shown, shown["exit_status"]) == (printed("report", "last"), 3)


def test_a_run_of_a_whole_skill_names_what_it_did_not_read(project, server):
    shutil.rmtree(project.root / "evals")
    tasks(project, {"assertions": ["response_contains:BUG"]})
    project.write("skills/triage/evals/safety.jsonl", '{"prompt": "a", "assertions": ["b"]}')
    with serving("--model", MODEL) as bench:
        bench.start(["triage/evals/1"], [MODEL])
        bench.wait()
        assert "safety.jsonl" in run("report", "last").out
        project.write("skills/triage/evals/more/evals.json", "[{")
        assert [each["name"] for each in bench.get("/api/skills")] == ["triage"]
        bench.start(["triage/evals/1"], [MODEL])
        bench.wait()
        assert "A partial run" in run("report", "last").out
