import shlex
import subprocess
from collections import Counter

import pytest

from support.agents import tasks
from support.processes import posix_only, wait_until
from support.project import COMMAND, run
from support.rubrics import RUN, rubric, scored_suite
from support.server import BUG, HANG, QUESTION, failure, verdict

MODEL = ("evals", "--model", "openai:m")
OUT, RESUME = ("--out", "run.jsonl"), ("--resume", "run.jsonl")


def test_a_killed_run_is_finished_with_every_trial_once_and_none_asked_twice(project, server):
    project.cases(10)
    server.answer = lambda call: BUG if call.number <= 4 else HANG
    with subprocess.Popen([*COMMAND, *MODEL, *OUT, "--jobs", "2"]) as harness:
        assert wait_until(lambda: len(server.calls) == 6)
        harness.kill()
    with (project.root / "run.jsonl").open("a") as log:
        log.write('{"event": "reply", "trial": {"ca')
    assert run("report", "run.jsonl").code == 3

    server.calls, server.answer = [], BUG
    result = run(*MODEL, *RESUME)
    assert (result.code, result.verdicts) == (0, ["PASS"] * 10)
    assert sorted(call.number for call in server.calls) == [5, 6, 7, 8, 9, 10]
    project.edit("run.jsonl", '{"event": "reply", "trial": {"ca\n', "")
    for kind in ("reply", "grade"):
        seen = Counter(event["trial"]["case"] for event in project.events(kind=kind))
        assert list(seen.values()) == [1] * 10


def test_after_a_wrong_key_the_advised_command_finishes_the_run(project, server):
    project.cases(3)
    server.queue = [QUESTION, failure(401, "bad key")]
    advised = shlex.split(run(*MODEL, "--jobs", 1).err.partition("To finish: ")[2])
    result = run(*advised[1:])
    assert (result.verdicts, len(server.calls)) == (["FAIL", "PASS", "PASS"], 4)
    assert run("report", advised[-1]).out == result.out


def test_when_only_the_judge_failed_only_the_judge_is_asked_again(project, server):
    project.case(expected={"reason": "a"})
    server.queue = ['{"reason": "b"}', failure(400, "no"), lambda call: verdict(call, True)]
    assert run(*MODEL, "--judge", "openai:j", *OUT).verdict == "ERROR"
    assert run(*MODEL, "--judge", "openai:j", *RESUME).verdict == "PASS"
    assert [call.model for call in server.calls] == ["m", "j", "j"]


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        (lambda p: p.edit("skills/triage/SKILL.md", "Decide", "Say"), [], "the skill of triage/"),
        (lambda p: p.case(expected={"a": 1}), [], "the checks of triage/classify/case-1 changed"),
        *(
            (lambda p, meta=meta: p.case(**meta), [], "the tags, skip, weight or threshold of")
            for meta in ({"tags": ["critical"]}, {"skip": "later"}, {"weight": 2})
        ),
        (lambda p: p.case("case-3"), [], "case-3 was not part of it"),
        (lambda p: None, ["-k", "case-1"], "case-2 is no longer selected"),
        (lambda p: None, ["--max-tokens", 9], "from openai:m to openai:m (max_tokens 9)"),
        (lambda p: None, ["--judge", "openai:j"], "the judge changed from none to openai:j"),
    ],
)
def test_a_changed_suite_or_model_is_refused(project, server, change, flags, cause):
    project.cases(2)
    run(*MODEL, *OUT, "--max-calls", 1)
    before = project.read("run.jsonl")
    change(project)
    result = run(*MODEL, *RESUME, *flags)
    assert (result.code, len(server.calls), project.read("run.jsonl")) == (2, 1, before)
    assert cause in result.err


def test_a_changed_threshold_is_refused(project, server):
    scored_suite(project, server, "22", threshold=0.9)
    run(*RUN, *OUT, "--max-calls", 1)
    rubric(project, threshold=0.1)
    result = run(*RUN, *RESUME)
    assert (result.code, "weight or threshold of" in result.err) == (2, True)


def test_an_older_log_of_scripts_is_resumed(project):
    tasks(project, {"commands": ["no-such-program"]})
    run("skills", "--allow-commands", *OUT)
    assert project.events()[0]["arms"][0]["name"] == "scripts"
    project.edit("run.jsonl", '"spec": ""', '"spec": "scripts:"')
    assert run("skills", "--allow-commands", *RESUME).verdict == "ERROR"


def test_a_label_that_was_corrected_counts(project):
    task = {"prompt": "Write a note.", "expect": {"person": ["It is kind."]}}
    project.write("skills/triage/evals/evals.json", [task])
    asked = ("skills", "--cli", project.script("print('Here is a note for you.')"))
    assert run(*asked, "--out=log").verdict == "MANUAL"
    run("label", "log", "--by=ann", stdin="y\n")
    assert run(*asked, "--labels=labels.jsonl", "--resume=log").verdict == "PASS"
    project.edit("labels.jsonl", '"label": true', '"label": false')
    assert run(*asked, "--labels=labels.jsonl", "--resume=log").verdict == "FAIL"
    assert len(project.events("log", "reply")) == 1


def test_a_rerun_that_excused_a_script_is_run_again_too(project):
    seen = project.root / "seen"
    slips_once = f"import os, sys; old = os.path.exists({str(seen)!r}); open({str(seen)!r}, 'w')"
    project.write("skills/triage/evals/helper.py", f"{slips_once}; sys.exit(not old)")
    project.write("skills/triage/evals/check.py", "import helper")
    project.write("skills/triage/evals/evals.json", [{"commands": ["{python} {evals}/check.py"]}])
    asked = ("skills", "--allow-commands", "--confirm=1")
    assert run(*asked, "--out=log").code == 0
    project.write("skills/triage/evals/helper.py", "raise SystemExit(1)")
    assert run(*asked, "--resume=log").code == 1
    assert run("report", "log").code == 1


@posix_only
def test_a_script_that_can_no_longer_be_started_does_not_keep_its_pass(project):
    script = project.write("skills/triage/run.sh", "#!/bin/sh\necho Sorted\n")
    project.write("skills/triage/evals/evals.json", [{"commands": ["{skill}/run.sh"]}])
    script.chmod(0o755)
    assert run("skills", "--allow-commands", "--out=log").verdict == "PASS"
    script.chmod(0o644)
    assert run("skills", "--allow-commands", "--resume=log").verdict == "ERROR"
