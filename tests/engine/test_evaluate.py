"""The engine as a library: no terminal, no working directory, no signal handlers."""

import asyncio
import signal
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import pytest

from skill_evals.engine.evaluate import Listener, evaluate
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import prepare
from skill_evals.runlog.files import read_run
from skill_evals.suites.loading import load
from skill_evals.suites.skills import InstallableSkill
from support import reviews
from support.agents import tasks
from support.project import SKILL
from support.server import BUG


def options_for(project, model, **more):
    return RunOptions(root=project.root, paths=[Path("evals")], models=[model], **more)


def test_it_works_from_any_folder_and_only_tells_its_listener(
    project, tmp_path, monkeypatch, capfd
):
    project.case()
    project.write("reply.txt", BUG)
    project.write("skill-eval.toml", '[models.m]\nspec = "cmd:cat reply.txt"\n')
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    heard = []

    class Recorder(Listener):
        def on_event(self, event):
            heard.append((event.event, signal.getsignal(signal.SIGTERM)))

    prepared = prepare(options_for(project, "m", record=Path("recs"), always_log=True))
    assert not (project.root / ".skill-eval").exists()
    [result] = asyncio.run(evaluate(prepared, Recorder())).results()
    assert (result.verdict, result.case.path) == ("PASS", "evals/triage/classify/fixtures/case-1")
    assert heard == [(name, signal.SIG_DFL) for name in ("reply", "grade", "end")]
    assert len(project.recordings()) == len(list(project.root.glob(".skill-eval/**/*.jsonl"))) == 1
    assert (list(elsewhere.iterdir()), capfd.readouterr()) == ([], ("", ""))


def test_a_pool_keeps_one_budget_over_several_runs(project, server):
    project.cases(2)

    async def twice():
        options = options_for(project, "anthropic:m", max_calls=3)
        async with aclosing(ModelPool.within(options)) as pool:
            return [await evaluate(prepare(options), pool=pool) for _ in range(2)]

    first, second = asyncio.run(twice())
    assert (first.cut_short, len(server.calls)) == (None, 3)
    assert "3 is reached" in second.cut_short


def test_a_cancelled_run_ends_its_log(project):
    project.case()

    async def cancelled():
        asked = asyncio.Event()

        async def model(system, user):
            asked.set()
            await asyncio.Event().wait()

        task = asyncio.create_task(evaluate(prepare(options_for(project, model, out=Path("log")))))
        await asked.wait()
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())
    assert read_run(project.root / "log").cut_short == "it was interrupted"


def test_a_case_with_another_skill_is_the_case_that_would_be_read_with_it(project):
    project.case()
    tasks(project, {"assertions": ["Good."]}, {"should_trigger": True}, {"commands": ["true"]})
    reviews.inventory(project, {})
    before = load([project.root]).cases
    project.write("skills/triage/SKILL.md", SKILL.replace("report", "ticket"))
    after = load([project.root]).cases
    project.edit("skills/terms/SKILL.md", "Report each", "List each")  # The triggers' sibling.
    after[0] = load([project.root]).cases[0]
    assert len({case.input.kind for case in before}) == 5
    for old, new in zip(before, after, strict=True):
        skill = InstallableSkill(old.input.source.path, project.root)
        assert old.input != new.input
        assert old.with_skill(skill).input == new.input
        bare = old.with_skill(None)
        assert "triage" not in bare.prompt.system
        assert replace(bare, input=old.input) == old
