import asyncio
import re
import threading

import pytest

import skill_evals
from skill_evals import SkillEvalError, Verdict
from support.project import REPO
from support.server import BUG, QUESTION, verdict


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
