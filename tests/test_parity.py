"""One answer, whichever way you ask. A feature that bears on verdicts joins this project."""

import asyncio
import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

import skill_evals
from support import agent_suite, every_format, reviews
from support.agents import needs_a_sandbox, tasks
from support.processes import posix_only
from support.project import run
from support.rubrics import rubric
from support.rubrics import scripted as score_with
from support.server import BUG, verdict
from support.workbench import serving

SETTINGS = """\
judge = "referee"
votes = 3
max_tokens = 77
timeout = 30

[models.referee]
spec = "openai:j"
"""
TRIGGERS = "skills/triage/evals/triggers.json"


@dataclass
class Seen:
    green: bool
    verdicts: Counter
    calls: list


@pytest.fixture
def everything(project, server):
    """Each kind of case, under settings that are not the defaults."""
    project.write("skill-eval.toml", SETTINGS)
    project.case("case-1", tags=["smoke"])
    project.case("case-2", {"class": "BUG", "reason": {"$judge": "It is plain."}}, tags=["smoke"])
    project.case("case-3", {"class": "QUESTION"}, tags=["holdout"])
    tasks(
        project,
        {"id": "task", "assertions": [{"type": "contains_phrase", "phrase": "NEVER"}]},
        {"id": "script", "commands": ["{python} -c pass"]},
    )
    project.write(TRIGGERS, [{"query": "Sort this.", "should_trigger": True}])
    reviews.inventory(project, {"id": "clean"})
    assert run("freeze", "evals/triage").code == 0

    def answer(call):
        if call.model == "j":
            return verdict(call, True)
        if "which skill" in call.system:
            return '{"skill": "triage"}'
        return '{"issues": []}' if "Inconsistent" in call.system else BUG[:-1] + ', "reason": "r"}'

    server.answer = answer


def watch(server, green, verdicts):
    calls = [json.dumps(call.body, sort_keys=True) for call in server.calls]
    calls = sorted(re.sub(r"call_\d+", "call", call) for call in calls)  # Numbered as they come.
    server.calls.clear()
    return Seen(green, Counter(verdicts), calls)


def by_command(server, path, *flags):
    done = run(path, "--model", "openai:m", "--json", *flags)
    assert done.out, done.err
    cases = json.loads(done.out)["cases"]
    return watch(server, done.code == 0, ((c["id"].split("/")[-1], c["verdict"]) for c in cases))


def by_api(server, path, holdout=False, blocking=True, judge="referee", **keywords):
    cases = skill_evals.load_cases(path, holdout=holdout)
    if blocking:
        result = skill_evals.run(cases, "openai:m", judge=judge, **keywords)
    else:
        result = asyncio.run(skill_evals.evaluate(cases, "openai:m", judge=judge, **keywords))
    return watch(server, result.passed, ((c.id.split("/")[-1], c.verdict) for c in result.cases))


def by_pytest(server, path, *options, workers=0):
    own = [f"--skill-eval-{option}" for option in ("model=openai:m", *options)]
    argv = [sys.executable, "-m", "pytest", path, "--junitxml=junit.xml", f"-n{workers}", *own]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    verdicts = [
        (test.get("name").rpartition(".")[2], found.get("value"))
        for test in ElementTree.parse("junit.xml").iter("testcase")
        for found in test.iterfind("*/property[@name='verdict']")
    ]
    return watch(server, done.returncode == 0, verdicts)


def by_workbench(server, *flags):
    with serving("--model=openai:m", *flags) as bench:
        cases = [case for skill in bench.get("/api/skills") for case in skill["cases"]]
        assert bench.start([c["id"] for c in cases if not c["holdout"]], ["openai:m"]).is_success
        bench.wait()
        done = bench.get("/api/runs/last")
    verdicts = ((c["id"].split("/")[-1], c["verdict"]) for c in done["cases"])
    return watch(server, done["exit_status"] == 0, verdicts)


def test_every_kind_of_case_gets_the_same_verdict_from_the_same_calls(everything, server):
    command = by_command(server, ".", "--allow-commands")
    assert dict(list(command.verdicts)) == {
        **dict.fromkeys(("case-1", "case-2", "script", "1", "clean"), "PASS"),
        "task": "FAIL",
    }
    limits = Counter((c["model"], c.get("max_tokens")) for c in map(json.loads, command.calls))
    assert limits == {("m", 77): 5, ("j", None): 2}
    assert by_api(server, ".", allow_commands=True) == command
    assert by_api(server, ".", allow_commands=True, blocking=False) == command
    assert by_pytest(server, ".", "allow-commands") == command
    assert by_workbench(server, "--allow-commands") == command


@pytest.mark.parametrize(
    ("path", "flags", "keywords", "calls"),
    [
        (".", [], {}, 7),
        (TRIGGERS, [], {}, 2),
        (TRIGGERS, ["repeat=3"], {"repeats": 3}, 3),
        ("evals/triage", ["holdout"], {"holdout": True}, 5),
        (".", ["tag=smoke", "repeat=2"], {"tags": ["smoke"], "repeats": 2}, 10),
        ("skills", ["votes=2", "exclude-tag=slow"], {"votes": 2, "exclude_tags": ["slow"]}, 2),
    ],
)
def test_options_mean_the_same(everything, server, path, flags, keywords, calls):
    command = by_command(server, path, *(f"--{flag}" for flag in flags))
    assert len(command.calls) == calls
    assert by_api(server, path, **keywords) == command
    assert by_pytest(server, path, *flags) == command


def test_each_says_what_it_saved(everything, server):
    said = "Saved 1 call, as 1 repeat could not change a verdict"
    assert said in run(TRIGGERS, "--model=openai:m").out
    assert said in skill_evals.run(skill_evals.load_cases(TRIGGERS), "openai:m").notes
    argv = [sys.executable, "-m", "pytest", TRIGGERS, "--skill-eval-model=openai:m"]
    assert said in subprocess.run(argv, capture_output=True, text=True, check=True).stdout


@needs_a_sandbox
def test_the_sandbox_hides_the_same(everything, project, server):
    peek = {
        "id": "peek",
        "commands": [f"sh -c 'cat \"{project.root / TRIGGERS}\"'"],
        "tags": ["peek"],
    }
    tasks(project, peek)
    assert by_command(server, "skills", "--allow-commands", "--tag=peek").green
    command = by_command(server, "skills", "--allow-commands", "--tag=peek", "--sandbox")
    assert not command.green
    assert by_api(server, "skills", allow_commands=True, tags="peek", sandbox=True) == command
    assert by_pytest(server, "skills", "allow-commands", "tag=peek", "sandbox") == command


def test_each_replays_what_another_recorded(everything, server):
    live = by_api(server, ".", record="recs")
    replayed = Seen(live.green, live.verdicts, calls=[])
    assert by_command(server, ".", "--replay=recs") == replayed
    assert by_api(server, ".", replay="recs") == replayed
    assert by_pytest(server, ".", "replay=recs") == replayed


def test_a_lock_stops_each_before_any_call(everything, project, server):
    project.case("case-3", {"class": "BUG"}, tags=["holdout"])
    assert run(".", "--model", "openai:m").code == 2
    with pytest.raises(skill_evals.SkillEvalError, match="case-3 changed"):
        by_api(server, ".")
    assert by_pytest(server, ".") == Seen(False, Counter(), [])


@pytest.mark.parametrize("workers", [0, 2])
def test_a_missed_threshold_is_red_though_each_case_passes(project, server, workers):
    rubric(project, {"scale": {0: "Bad.", 1: "Fair.", 2: "Good."}, "pass_at": 1}, threshold=0.9)
    project.cases(3, expected={})
    project.case("case-4", {}, tags=["holdout"])
    project.case("case-5", {}, skip="flaky")
    score_with(server, "1112")
    command = by_command(server, "evals", "--judge=openai:j")
    assert (command.green, {verdict for _, verdict in command.verdicts}) == (
        False,
        {"PASS", "SKIP"},
    )
    assert by_api(server, "evals", judge="openai:j") == command
    assert by_pytest(server, "evals", "judge=openai:j", workers=workers) == command


def test_a_lock_holds_for_a_step_that_is_not_selected(everything, project, server):
    project.step("reply", "## Reply")
    project.case("case-9", step="reply", tags=["other"])
    project.case("case-1", {"class": "QUESTION"})
    assert run("evals", "--model", "openai:m", "--tag=other").code == 2
    assert not by_pytest(server, "evals", "tag=other").green


@posix_only
def test_the_tool_loop_gives_the_same_verdicts(project, scripted):
    agent_suite.write_suite(project)
    scripted.script, scripted.calls = agent_suite.SCRIPT, scripted.requests
    command = by_command(scripted, "skills/notes", "--tools=all", "--allow-commands")
    verdicts = {name.split("/")[-1]: each for name, each in agent_suite.VERDICTS.items()}
    assert dict(list(command.verdicts)) == verdicts
    api = by_api(scripted, "skills/notes", judge=None, tools="all", allow_commands=True)
    assert api == command
    assert by_pytest(scripted, "skills/notes", "tools=all", "allow-commands") == command


@posix_only
def test_other_tools_formats_give_the_same_verdicts(project, scripted, judging):
    every_format.write_repository(project)
    project.case()
    project.commit()
    scripted.script, scripted.calls = every_format.SCRIPT, scripted.requests
    flags = ("tools=all", "allow-commands", "judge=anthropic:judge")
    command = by_command(scripted, ".", *(f"--{flag}" for flag in flags))
    passed = sum(n for (_, verdict), n in command.verdicts.items() if verdict == "PASS")
    assert passed == every_format.CASES
    api = by_api(scripted, ".", judge="anthropic:judge", tools="all", allow_commands=True)
    assert api == command
    assert by_pytest(scripted, ".", *flags) == command


def test_every_way_of_asking_has_the_warnings(project, server):
    project.case()
    project.step_file("rubric.yml", "criteria: []")
    tasks(project, {"assertions": ["response_contains:BUG"], "avoid": ["refund"]})
    run(".", "--model=openai:m", "--markdown=a.md", "--html=a.html")
    reported = run("report", "last")
    with serving() as bench:
        served = bench.get("/api/runs/last")
    by_id = (
        run("grade", each, stdin=BUG).err for each in ("triage/evals/1", "triage/classify/case-1")
    )
    ways = {
        "report": reported.out + reported.err,
        "Markdown": project.read("a.md"),
        "HTML": project.read("a.html"),
        "workbench": json.dumps(served),
        "API": str(skill_evals.run(skill_evals.load_cases("."), "openai:m").notes),
        "grade": "".join(by_id),
        "freeze": run("freeze", ".").err,
    }
    for way, said in ways.items():
        assert ("rubric.yml" in said, "avoid" in said) == (True, True), way
