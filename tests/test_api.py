import asyncio
import re
import threading

import pytest

import skill_evals
from skill_evals import SkillEvalError, Verdict
from support.agents import tasks
from support.project import REPO, run
from support.server import BUG, HANG, QUESTION, Say, verdict


def test_the_public_names_all_exist_and_are_in_the_manual():
    manual = (REPO / "docs/python.md").read_text(encoding="utf-8")
    for name in skill_evals.__all__:
        assert getattr(skill_evals, name)
        assert f"`{name}" in manual


def test_the_manuals_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(REPO)
    manual = (REPO / "docs/python.md").read_text(encoding="utf-8")
    source, shown = re.search(
        r"```python\n(.*?)```\s+```text\n(.*?)```", manual, re.DOTALL
    ).groups()
    exec(source, {})
    assert capsys.readouterr().out == shown


def test_a_result_is_true_only_if_it_passed(project, server):
    project.case(expected={"reason": "a"}, skip="later")
    [case] = skill_evals.load_cases("evals")
    assert skill_evals.grade(case, '{"reason": "a"}')
    manual = skill_evals.grade(case, '{"reason": "b"}')
    assert (bool(manual), manual.verdict) == (False, Verdict.MANUAL)
    server.answer = lambda call: verdict(call, True)
    assert skill_evals.grade(case, '{"reason": "b"}', judge="openai:j")
    assert not skill_evals.run([case], lambda system, user: BUG)


def test_a_function_is_run_logged_and_read_back(project):
    project.cases(5)
    never = threading.Event()

    def model(system, user):
        answers = [lambda: BUG, lambda: QUESTION, lambda: next(iter([])), lambda: None, never.wait]
        return answers[int(re.search(r"\d", user)[0]) - 1]()

    result = skill_evals.run(skill_evals.load_cases("evals"), model, timeout=1, out="run.jsonl")
    never.set()
    assert [case.verdict for case in result.cases] == ["PASS", "FAIL", "ERROR", "ERROR", "ERROR"]
    assert result.cases[1].replies == (QUESTION,)
    assert (result.passed, skill_evals.read_run("run.jsonl")) == (False, result)


def test_an_async_function_works_even_inside_an_event_loop(project):
    project.case()

    async def model(system, user):
        return BUG

    async def notebook():
        return skill_evals.run(skill_evals.load_cases("evals"), model)

    assert asyncio.run(notebook()).passed
    assert not (project.root / ".skill-eval").exists()


def test_nothing_to_run_and_a_broken_suite_are_errors(project):
    with pytest.raises(SkillEvalError, match="at least one case"):
        skill_evals.run([], "cmd:model")
    project.case(expected={})
    with pytest.raises(SkillEvalError, match="would check nothing"):
        skill_evals.load_cases("evals")


def test_evaluate_runs_an_async_model_on_the_callers_loop(project):
    project.case()

    async def caller():
        ready = asyncio.get_running_loop().create_future()

        async def model(system, user):
            return await ready

        running = asyncio.create_task(skill_evals.evaluate(skill_evals.load_cases("evals"), model))
        asyncio.get_running_loop().call_soon(ready.set_result, BUG)
        return await running

    assert asyncio.run(caller()).passed


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"jobs": 0}, "jobs= takes a whole number from 1 up, not 0"),
        ({"repeats": 0}, "repeats= takes"),
        ({"timeout": 0}, "timeout= must be a number above 0"),
        ({"record": "a", "replay": "b"}, "give record= or replay=, not both"),
        ({"replay": "recs"}, "run with record='recs'"),
        ({"sandbox": True}, "sandbox= needs an agent, or allow_commands="),
        ({"keywords": "nothing"}, "matches keywords= nothing"),
        ({"out": "skills/triage/SKILL.md"}, "is not a run log. Change out="),
    ],
)
def test_an_error_names_the_keyword_and_no_flag(project, keywords, message):
    project.case()
    with pytest.raises(SkillEvalError, match=message) as raised:
        skill_evals.run(skill_evals.load_cases("evals"), lambda system, user: BUG, **keywords)
    assert " --" not in str(raised.value)


def test_a_reason_names_the_keyword_and_no_flag(project, server):
    project.cases(2)
    tasks(project, {"commands": ["true"]}, {"expect": {"checker": ["true"]}, "prompt": "case-3"})
    answers = {1: HANG, 2: Say(BUG, openai_stop="length")}
    server.answer = lambda call: answers.get(call.number, BUG)
    result = skill_evals.run(skill_evals.load_cases("."), "openai:m", timeout=2)
    reasons = " ".join(reason for case in result.cases for reason in case.reasons)
    for advice in ("timeout= allows", "max_tokens in the settings", "with allow_commands="):
        assert advice in reasons
    assert "--" not in reasons


def test_a_misspelt_keyword_and_a_doubled_case_are_refused(project):
    project.case()
    cases = skill_evals.load_cases("evals")
    with pytest.raises(TypeError, match='Did you mean "repeats"'):
        skill_evals.run(cases, "cmd:cat", repeat=2)
    with pytest.raises(SkillEvalError, match="case-1 is given 2 times"):
        skill_evals.run(cases * 2, "cmd:cat")


def test_no_judge_is_called_unless_one_is_passed(project, server):
    project.write("skill-eval.toml", 'judge = "openai:j"\n')
    project.case(expected={"reason": "a"})
    result = skill_evals.run(skill_evals.load_cases("evals"), lambda *_: '{"reason": "b"}')
    assert (result.cases[0].verdict, server.calls) == (Verdict.MANUAL, [])


def test_the_log_says_exact_and_gives_back_holdout_replies(project):
    project.case(tags=["holdout"])
    cases = skill_evals.load_cases("evals", exact=True, holdout=True)
    skill_evals.run(cases, lambda system, user: BUG, out="run.jsonl")
    assert project.events()[0]["settings"]["exact"] is True
    assert skill_evals.read_run("run.jsonl").cases[0].replies == (BUG,)


def test_a_lock_is_held_against_the_cases_in_hand(project):
    project.case()
    run("freeze", "evals")
    project.case(expected={"class": "QUESTION"})
    loosened = skill_evals.load_cases("evals")
    project.case()
    with pytest.raises(SkillEvalError, match="case-1 changed: checks"):
        skill_evals.run(loosened, lambda system, user: QUESTION)


def test_one_lambda_does_not_pass_on_the_recordings_of_another(project):
    project.case()
    cases = skill_evals.load_cases("evals")
    assert skill_evals.run(cases, lambda system, user: '{"class": "BUG"}', record="recs")
    assert not skill_evals.run(cases, lambda system, user: "No idea.", record="recs")
    with pytest.raises(TypeError, match="load_cases"):
        skill_evals.run("evals", print)


def test_what_was_not_read_or_checked_is_said(project, caplog):
    tasks(project, {"assertions": ["response_contains:Hello"], "should_trigger": True})
    project.write("skills/triage/evals/more.json", [{"prompt": "Go.", "assertions": ["Goes."]}])
    result = skill_evals.run(skill_evals.load_cases("skills"), lambda system, user: "Hello")
    assert "more.json: looks like a suite" in caplog.text
    assert any("Whether the skill loads was not checked" in note for note in result.notes)
