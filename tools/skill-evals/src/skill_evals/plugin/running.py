"""Runs each collected case through the engine. Only PASS passes."""

import asyncio
import json
import shlex
from collections.abc import Generator
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import pytest

from skill_evals.analysis.conditions import condition_notes, repeat_notes
from skill_evals.analysis.gates import Gates
from skill_evals.analysis.holdout import concealed
from skill_evals.analysis.metrics import BESIDE_AN_EMPTY_LIST, NOT_MEASURED, metric_notes
from skill_evals.analysis.savings import Saved
from skill_evals.analysis.scores import step_of
from skill_evals.analysis.triggers import NOTHING_FIRED, trigger_notes
from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import count, listed, one_line, visible
from skill_evals.core.records import decode, stored_form
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.evaluate import evaluate
from skill_evals.engine.options import RunOptions
from skill_evals.engine.pool import ModelPool
from skill_evals.engine.prepare import PreparedRun, prepare
from skill_evals.plugin import OPTIONS
from skill_evals.runlog.events import Event
from skill_evals.runlog.merge import merge
from skill_evals.runlog.run import Run

_OF_THE_POOL = (NOTHING_FIRED, NOT_MEASURED, BESIDE_AN_EMPTY_LIST)
_OTHER_NAMES = {"quiet": "--collect-only", "grader-timeout": "judge_timeout in the settings"}


class CaseRunner:
    """The hooks that run cases on one set of models, and judge the session as the command would."""

    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.notes: list[str] = []
        self._reported: list[str] = []
        self._conditions: dict[str, list[str]] = {}
        self._prepared: PreparedRun | None = None
        self._loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._pool = ModelPool()
        self._properties: list[tuple[str, object]] = []
        self._scored: list[Run] = []
        self._pooled: list[Run] = []  # Of triggers and inventories, which are judged together.
        self._objections: list[str] = []
        self._saved: list[list[int]] = []

    def run(self, case: Case, session: pytest.Session) -> Run:
        """The whole selection is prepared once, since repeats and locks depend on all of it."""
        if self._prepared is None:
            cases = {i.case.id: i.case for i in session.items if isinstance(i, CaseTest)}
            self._prepared = prepare(replace(self.options, cases=list(cases.values())))
        return self._loop.run(evaluate(self._prepared.only(case.id), pool=self._pool))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """What the whole session is judged by goes on the report, which xdist brings back."""
        report = (yield).get_result()
        if not (isinstance(item, CaseTest) and item.run and report.when == "call"):
            return
        report.skill_eval_notes, self.notes = self.notes, []
        results = list(concealed(item.run).results())
        notes = [*condition_notes(results), *repeat_notes(item.run, results)]
        report.skill_eval_conditions = [
            [note.text, list(note.items or [item.case.id])] for note in notes
        ]
        report.skill_eval_saved = list(astuple(Saved.of(item.run.results())))
        is_pooled = results[0].case.required_issues is not None
        if item.case.bar or item.case.input.should_trigger is not None or is_pooled:
            report.skill_eval_log = json.dumps(list(item.run.events()), default=stored_form)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._properties += report.user_properties
        self._reported += getattr(report, "skill_eval_notes", ())
        for text, items in getattr(report, "skill_eval_conditions", ()):
            self._conditions.setdefault(text, []).extend(items)
        if saved := getattr(report, "skill_eval_saved", None):
            self._saved.append(saved)
        if log := getattr(report, "skill_eval_log", None):
            header, *events = decode(list[Event], json.loads(log))
            run = Run(header)
            for event in events:
                run.apply(event)
            is_scored = any(case.bar for case in run.cases.values())
            (self._scored if is_scored else self._pooled).append(run)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with self._loop:
            self._loop.run(self._pool.aclose())
        if session.exitstatus != pytest.ExitCode.OK or hasattr(session.config, "workerinput"):
            return
        if {value for key, value in self._properties if key == "verdict"} == {Verdict.SKIP}:
            self._objections.append("every selected case is skipped, which is no pass")
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        elif self._scored:
            run = merge(self._scored)
            decision, steps = Gates().decide(run), set(map(step_of, run.header.planned))
            self.notes += [n.title for n in decision.shown if n.about in steps and not n.status]
            self._objections += [n.title for n in decision.shown if n.status]
            if decision.status:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        # The type is in quotes because pytest exports it only from 8.4.
        conditions = (
            f"{text}: {listed(list(dict.fromkeys(items)))}"
            for text, items in self._conditions.items()
        )
        pooled = [result for run in self._pooled for result in run.results()]
        pooled.sort(key=lambda result: (result.case.skill_name, result.case.id))
        notes = (*trigger_notes(pooled), *metric_notes(pooled))
        unproved = (str(note) for note in notes if note.text in _OF_THE_POOL)
        for note in dict.fromkeys((*self.notes, *self._reported, *conditions, *unproved)):
            terminalreporter.line(f"skill-eval: {one_line(note)}", yellow=True)
        for saving in Saved(*map(sum, zip(*self._saved, strict=True))).notes():
            terminalreporter.line(f"skill-eval: {saving}")
        for objection in self._objections:
            terminalreporter.line(f"skill-eval: {one_line(objection)}", red=True)
        if replayed := self._properties.count(("replayed", True)):
            terminalreporter.line(f"skill-eval: {count(replayed, 'case')} replayed, not live")


class CaseTest(pytest.Item):
    """One case as a test."""

    def __init__(self, *, case: Case, runner: CaseRunner, **node: Any) -> None:
        super().__init__(**node)
        self.case, self._runner = case, runner
        self.run: Run | None = None
        self.extra_keyword_matches.update((case.id, *case.tags))
        # A rubric's threshold applies only to a whole step, so its skipped cases need results too.
        if case.skip and not case.bar:
            self.user_properties.append(("verdict", str(Verdict.SKIP)))
            self.add_marker(pytest.mark.skip(reason=visible(case.skip)))

    def runtest(self) -> None:
        try:
            self.run = self._runner.run(self.case, self.session)
        except SkillEvalError as error:
            self.session.shouldfail = visible(str(error))
            raise pytest.fail.Exception(visible(str(error)), pytrace=False) from None
        if self.run.cut_short:
            self.session.shouldfail = visible(self.run.cut_short)
        [result] = self.run.results()
        marked = " (replayed)" if result.replayed else ""
        self.user_properties += [("verdict", str(result.verdict)), ("replayed", result.replayed)]
        if result.verdict is Verdict.SKIP:
            pytest.skip(visible(self.case.skip or ""))
        if result.verdict is not Verdict.PASS:
            hidden = HOLDOUT in self.case.tags and result.verdict is not Verdict.ERROR
            reasons = "a holdout case's reasons are hidden" if hidden else "\n".join(result.reasons)
            pytest.fail(visible(f"{result.verdict}{marked}: {reasons}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, (self.case.line or 1) - 1, self.case.id


def run_options(
    root: Path, model: str | None, tag: list[str], exclude_tag: list[str], **same_names: Any
) -> RunOptions:
    for name in ("record", "replay", "skill", "config"):
        same_names[name] = Path(same_names[name]) if same_names[name] else None
    record = f"--skill-eval-record={shlex.quote(str(same_names['replay']))}"
    return RunOptions(
        root=root,
        option_names=_as_pytest_option,
        models=[] if model is None else [model],
        tags=tuple(tag),
        excluded_tags=tuple(exclude_tag),
        keep_going=True,
        how_to_record=f"run pytest with {record}",
        **same_names,
    )


def _as_pytest_option(flag: str) -> str:
    if flag in OPTIONS:
        return f"--skill-eval-{flag}"
    return _OTHER_NAMES.get(flag, f"{flag.replace('-', '_')} in the settings")
