import itertools
import json

import pytest

from support.project import FIXTURES, OUTPUT_SPEC, run
from support.server import BUG, QUESTION, verdict

MODEL = ("evals", "--model", "openai:a")
SKILL = "skills/triage/SKILL.md"


def test_arms_are_interleaved_and_the_worst_under_test_decides(project, server):
    project.cases(2)
    server.answer = lambda call: BUG if call.model == "a" else QUESTION
    result = run(*MODEL, "--model", "openai:b", "--jobs", 1, "--out", "run.jsonl")
    assert [call.model for call in server.calls] == ["a", "b", "a", "b"]
    assert result.code == 1
    assert (
        "PASS    triage/classify/case-1 [openai:a]\nFAIL    triage/classify/case-1 [" in result.out
    )
    assert "Ran 2 cases: 0 passed, 2 failed, 0 manual, 0 errored [openai:b]\n" in result.out
    assert result.out.endswith(run("compare", "run.jsonl").out)
    assert "run:run.jsonl#openai:b" in run("evals", "--model", "run:run.jsonl").err
    assert run("evals", "--model", "run:run.jsonl#openai:a").verdicts == ["PASS", "PASS"]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_without_the_skill_the_format_stays_and_its_failures_fail_nothing(
    project, server, provider
):
    project.cases(6)
    server.answer = lambda call: BUG if "Decide" in call.system else QUESTION
    result = run("evals", "--model", f"{provider}:a", "--without-skill", "--fail-fast", "--json")
    bare, skilled = server.calls[:2]
    assert (bare.system, bare.user) == (OUTPUT_SPEC, skilled.user)
    [comparison] = json.loads(result.out)["comparisons"]
    assert (result.code, comparison["verdict"], comparison["difference"]) == (0, "differs", 1)


def test_a_step_with_no_output_spec_gets_a_caveat_without_the_skill(project, server):
    project.case()
    (project.root / FIXTURES / "output-spec.md").unlink()
    assert "may not have known the format" in run(*MODEL, "--without-skill").out


@pytest.mark.parametrize("heading", ["## Classify", "## Sort"])
def test_an_old_skill_runs_on_todays_cases_even_under_a_renamed_heading(project, server, heading):
    project.case("case-1")
    project.commit()
    project.edit(SKILL, "## Classify\n\nDecide", f"{heading}\n\nSay")
    project.step(heading=heading)
    project.case("case-2")
    result = run(*MODEL, "--skill-at", "HEAD", "--jobs", 1)
    assert [(call.number, call.system.split()[2]) for call in server.calls] == [
        (1, "Decide"), (1, "Say"), (2, "Decide"), (2, "Say"),
    ]  # fmt: skip
    assert "case-2 [openai:a, skill at HEAD]" in result.out


def test_a_section_that_did_not_exist_then_is_refused_before_any_call(project, server):
    project.case()
    project.commit()
    project.edit(SKILL, "## Reply", "## New\n\nText.\n\n## Reply")
    project.step("new", "## New")
    project.case(step="new")
    result = run(*MODEL, "--skill-at", "HEAD")
    assert (result.code, server.calls, "is not there at HEAD" in result.err) == (2, [], True)
    assert run(*MODEL, "--skill-at", "HEAD", "--keep-going").verdicts.count("ERROR") == 1


def test_it_is_said_when_a_model_judged_itself(project, server):
    project.case(expected={"reason": "a"})
    server.answer = lambda call: verdict(call, True) if "token" in call.user else '{"reason": "b"}'
    out = run(*MODEL, "--model", "openai:b", "--judge", "anthropic:b").out
    assert "Judged by its own model, which may favour it:\n  openai:b\n" in out
    assert "The second was judged by its own model" in out


def test_four_repeats_of_an_alternating_model_are_four_calls_and_four_recordings(project, server):
    project.case()
    answers = itertools.cycle([BUG, QUESTION])
    server.answer = lambda call: next(answers)
    run(*MODEL, "--repeat", 4, "--record", "recs")
    assert len(server.calls) == len(project.recordings()) == 4
    replay = (*MODEL, "--repeat", 4, "--replay", "recs")
    result = run(*replay)
    assert (result.code, result.verdict) == (1, "FAIL")
    assert "pass^4 0% (every repeat passed), pass@4 100%" in result.out
    assert "failures:\n  triage/classify/case-1: passed 2 of 4 repeats" in result.out
    assert [run(*replay, "--need", need).verdict for need in (2, 3)] == ["PASS", "FAIL"]
    assert json.loads(run(*replay, "--json").out)["arms"][0]["pass_hat_k"][:2] == [0.5, 1 / 6]
    assert run(*MODEL, "--repeat", 5, "--need", 3, "--replay", "recs").verdict == "ERROR"


@pytest.mark.parametrize(
    ("cases", "said"), [(5, "fewer than 6 cases can show no"), (12, "could show is 50.0 points")]
)
def test_a_dry_run_says_what_this_many_cases_can_show(project, cases, said):
    project.cases(cases)
    out = run(*MODEL, "--model", "openai:b", "--dry-run").out
    assert said in out
    assert "within 10 points takes at least 29 cases" in out


@pytest.mark.parametrize("flags", ["--model openai:a", "--need 2", "--skill-at nope"])
def test_arms_that_make_no_sense_are_refused(project, server, flags):
    project.case()
    assert (run(*MODEL, *flags.split()).code, server.calls) == (2, [])
