"""Collects the cases that the command would find, each as a pytest test."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from skill_evals.core.caller import calling_from
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import visible
from skill_evals.engine.models import resolve_models
from skill_evals.engine.prepare import select_for
from skill_evals.engine.recordings import open_store
from skill_evals.plugin.running import CaseRunner, CaseTest
from skill_evals.suites.discovery import FIXTURES, DiscoveredSuites
from skill_evals.suites.loading import as_finished, read_found, unapproved, with_strays


class CaseCollector:
    """The hooks that put each case under the folder or the file that holds it."""

    def __init__(self, runner: CaseRunner) -> None:
        self._runner = runner
        self._by_holder: dict[Path, list[Case]] = {}

    def pytest_collection(self, session: pytest.Session) -> None:
        options, found = self._runner.options, DiscoveredSuites()
        try:
            with calling_from(options.root, options.option_names):
                for path in (options.root / arg.partition("::")[0] for arg in session.config.args):
                    if path.is_dir() or path.suffix in (".json", ".yaml", ".yml"):
                        found.add(path)
                loaded = with_strays(read_found(found, skill=options.skill))
                cases = list(map(as_finished, loaded.cases))
                self._runner.options = replace(options, deselected=cases)
                warnings = [*loaded.warnings, *unapproved(loaded.steps.values())]
                self._runner.notes += [f"warning: {each}" for each in warnings]
                self._runner.notes += [f"note: {each}" for each in loaded.notes]
                if not cases:
                    raise SkillEvalError("skill-eval found no suite. Name its folder.")
                chosen = select_for(cases, options, self._runner.notes.append).cases
                # Wrong options are wrong usage, so they are found before any test runs.
                resolve_models(options)
                open_store(options)
        except SkillEvalError as error:
            raise pytest.UsageError(visible(str(error))) from None
        for case in chosen:
            in_a_step = case.path.parent.name == FIXTURES and case.origin
            self._by_holder.setdefault(case.path.parent if in_a_step else case.path, []).append(
                case
            )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        """`-k` cannot look inside a broken file, so it must not leave one out."""
        broken = [i for i in items if isinstance(i, CaseTest) and i.case.stands_for_many]
        yield
        items += [item for item in broken if item not in items]

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """pytest passes over folders such as `build` and `.agents`, which may well hold cases."""
        passed_over = any(fnmatch(collection_path.name, p) for p in config.getini("norecursedirs"))
        folder = collection_path.resolve()
        if passed_over and any(holder.is_relative_to(folder) for holder in self._by_holder):
            return False
        return None

    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> "CaseFolder | None":
        if not (holder := self._holder(path)):
            return None
        cases = [c for at, own in self._by_holder.items() if at.is_relative_to(holder) for c in own]
        return CaseFolder.from_parent(parent, path=path, cases=cases, runner=self._runner)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "CaseFile | None":
        if not (holder := self._holder(file_path)):
            return None
        cases = self._by_holder[holder]
        return CaseFile.from_parent(parent, path=file_path, cases=cases, runner=self._runner)

    def _holder(self, path: Path) -> Path | None:
        spellings = (path.parent.resolve() / path.name, path.resolve())
        return next((each for each in spellings if each in self._by_holder), None)


class _Cases(pytest.Collector):
    def __init__(self, *, cases: list[Case], runner: CaseRunner, **node: Any) -> None:
        super().__init__(**node)
        self.cases, self.runner = cases, runner


class CaseFolder(_Cases, pytest.Directory):
    """A step's fixtures. A case's path is its test's id, so it can be named as an argument."""

    def collect(self) -> Iterator[CaseTest]:
        for case in self.cases:
            name = case.path.name if case.line is None else case.id.replace("/", "-")
            where = {"name": name, "path": self.path / name, "nodeid": f"{self.nodeid}/{name}"}
            yield CaseTest.from_parent(self, case=case, runner=self.runner, **where)


class CaseFile(_Cases, pytest.File):
    """A file of cases, such as `evals.json`. One of them is named as `evals.json::ID`."""

    def collect(self) -> Iterator[CaseTest]:
        for case in self.cases:
            name = case.id.rpartition("/")[2]
            yield CaseTest.from_parent(self, name=name, case=case, runner=self.runner)
