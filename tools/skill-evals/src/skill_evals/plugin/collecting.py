"""Collects each case as a pytest test. Only PASS passes."""

import os
import shlex
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from skill_evals.core.case import HOLDOUT, Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import count, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.locks import LockedJudge, verify_locks
from skill_evals.engine.plan import Arm, Plan
from skill_evals.engine.providers import Sources
from skill_evals.engine.session import Session
from skill_evals.engine.settings import load_settings
from skill_evals.models.recording.store import RecordingStore
from skill_evals.runlog.events import RunSettings
from skill_evals.runlog.run import Run
from skill_evals.suites.discovery import FIXTURES
from skill_evals.suites.loading import load
from skill_evals.suites.readers.fixtures.step import CASE_PREFIX


class CasePlugin:
    def __init__(
        self,
        model: str,
        judge: str | None,
        record: str | None,
        replay: str | None,
        config: str | None,
    ) -> None:
        if record and replay:
            raise pytest.UsageError("give --skill-eval-record or --skill-eval-replay, not both")
        try:
            settings = load_settings(Path(config) if config else None)
            self._model = settings.model(model)
            judge = judge or settings.judge
            self._judge = settings.model(judge, under_test=False) if judge else None
        except SkillEvalError as error:
            raise pytest.UsageError(str(error)) from None
        self._pace, self._votes = settings.pace, settings.votes
        self._unchanged: set[Path] = set()
        folder = record or replay
        self._store = RecordingStore(Path(folder).absolute()) if folder else None
        self._replay = replay
        self._found_a_suite = False
        self._verdicts: set[object] = set()

    def run(self, case: Case) -> Run:
        advice = f"run pytest with --skill-eval-record={shlex.quote(self._replay or '')}"
        sources = Sources(self._store, replay=bool(self._replay), record_command=advice)
        if (step := case.path.parent) not in self._unchanged:
            verify_locks([step], LockedJudge.of(self._judge, self._votes))
            self._unchanged.add(step)
        plan = Plan([Arm.of(self._model, [case])], self._judge, RunSettings(votes=self._votes))
        return Session(plan, self._pace, sources).finish(Path(os.devnull))

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """pytest passes over folders such as `build`, which is a fair name for a skill or step."""
        name = collection_path.name
        passed_over = any(fnmatch(name, pattern) for pattern in config.getini("norecursedirs"))
        if passed_over and not name.startswith(".") and collection_path.is_dir():
            below = (f"{FIXTURES}/{CASE_PREFIX}*", f"*/{FIXTURES}/{CASE_PREFIX}*")
            return False if any(any(collection_path.glob(each)) for each in below) else None
        return None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._verdicts.update(value for key, value in report.user_properties if key == "verdict")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._verdicts == {Verdict.SKIP} and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_collect_directory(
        self, path: Path, parent: pytest.Collector
    ) -> "StepCollector | None":
        if path.name != FIXTURES:
            return None
        try:
            cases = [case for case in load([path]).cases if HOLDOUT not in case.tags]
        except SkillEvalError:  # The fixtures of some other test.
            return None
        self._found_a_suite = True
        return StepCollector.from_parent(parent, path=path, cases=cases, plugin=self)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        reports = (report for group in terminalreporter.stats.values() for report in group)
        replayed = {
            r.nodeid for r in reports if ("replayed", True) in getattr(r, "user_properties", ())
        }
        if self._verdicts == {Verdict.SKIP}:
            terminalreporter.line("skill-eval: every selected case is skipped, which is no pass")
        if replayed:
            terminalreporter.line(f"skill-eval: {count(len(replayed), 'case')} replayed, not live")

    def pytest_collection_finish(self) -> None:
        if not self._found_a_suite:
            raise pytest.UsageError("--skill-eval-model found no suite. Name its folder.")


class StepCollector(pytest.Directory):
    def __init__(self, *, cases: list[Case], plugin: CasePlugin, **node: Any) -> None:
        super().__init__(**node)
        self._cases, self._plugin = cases, plugin

    def collect(self) -> Iterator["CaseTest"]:
        for case in self._cases:
            # Its path as its id lets one case be named on the command line.
            name = case.path.name
            where = {"name": name, "path": self.path / name, "nodeid": f"{self.nodeid}/{name}"}
            yield CaseTest.from_parent(self, case=case, plugin=self._plugin, **where)


class CaseTest(pytest.Item):
    def __init__(self, *, case: Case, plugin: CasePlugin, **node: Any) -> None:
        super().__init__(**node)
        self._case, self._plugin = case, plugin
        self.extra_keyword_matches.update((case.id, *case.tags))
        if case.skip:
            self.user_properties.append(("verdict", str(Verdict.SKIP)))
            self.add_marker(pytest.mark.skip(reason=visible(case.skip)))

    def runtest(self) -> None:
        try:
            run = self._plugin.run(self._case)
        except SkillEvalError as error:
            self.session.shouldfail = visible(str(error))
            raise pytest.fail.Exception(visible(str(error)), pytrace=False) from None
        if run.end and run.end.stopped:
            self.session.shouldfail = visible(run.end.stopped)
        [result] = run.results()
        marked = " (replayed)" if result.replayed else ""
        self.user_properties += [("verdict", str(result.verdict)), ("replayed", result.replayed)]
        if result.verdict is not Verdict.PASS:
            reasons = "\n".join(result.reasons)
            pytest.fail(visible(f"{result.verdict}{marked}: {reasons}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self._case.id
