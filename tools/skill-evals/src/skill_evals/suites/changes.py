"""Which cases may get another verdict than at the merge base with a git revision.

The suites are read a second time, as they then were, and compared case by case. For files that a
command reads and a case does not hold, git is asked.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.checks.task_assertions import JudgedAssertion
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.folders import read_file
from skill_evals.core.formatting import shorten
from skill_evals.suites.case_differences import difference, file_names
from skill_evals.suites.discovery import is_a_file_of_cases
from skill_evals.suites.loading import load
from skill_evals.suites.packaging import is_our_output
from skill_evals.suites.project import project_root
from skill_evals.suites.revision import Revision, repository_for
from skill_evals.suites.scope import Selection

_EVALS_PATH = re.compile(r"""\{evals\}(?:\\"(?=/))?((?:(?!::)[^\s"'\\;|&<>)])*)""")
_PLAIN_EVALS_PATH = re.compile(r"""\{evals\}[\w./-]*(?![^\s"'])""")
_PARENT = re.compile(r"(?<![\w.])\.\.(?![\w.])")
_CD_TO_ANYWHERE = re.compile(r"\b(?:cd|pushd)\s(?:[\s\"']*[/~]|[^;&|]*[$`])")
# The variables that are left out stand for folders of the workspace.
_FROM_A_VARIABLE = re.compile(r"\$\{?(?!(?:SKILL_EVAL_\w+|HOME|TMPDIR|PWD)\b)\w+\}?[\"']?/")
SOURCE_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl")


@dataclass(frozen=True)
class MergeBase:
    """The repositories of a run as they were. `copies` has the temporary root of each."""

    copies: Mapping[Revision, Path]
    _known: dict[tuple[Path, bool], list[Path]] = field(default_factory=dict)

    def then(self, path: Path) -> Path | None:
        """Where a path is in the copies, or None if it is outside the repositories."""
        real = Path(os.path.realpath(path))
        for revision in sorted(self.copies, key=lambda each: each.root, reverse=True):
            if real.is_relative_to(revision.root):
                return self.copies[revision] / real.relative_to(revision.root)
        return None

    def changes(self, path: Path, *, untracked: bool = True) -> list[Path]:
        """The changed files at or below a path. An untracked file counts, even an ignored one."""
        if (path, untracked) not in self._known:
            found = (each.changes(path, untracked=untracked) for each in self.copies)
            self._known[path, untracked] = [file for files in found for file in files]
        return self._known[path, untracked]

    def changes_for_a_command(self, path: Path) -> list[Path]:
        """The same for a path that a command names. A script may load the scripts beside it."""
        if path.suffix not in SOURCE_CODE:
            return self.changes(path)
        folder = Path(os.path.normpath(path.parent))
        beside = (each for each in self.changes(folder) if each.parent == folder)
        return [*self.changes(path), *(each for each in beside if each.suffix == path.suffix)]


OtherReasons = Callable[[MergeBase, Sequence[Case]], Mapping[str, str]]
"""Finds which of some unchanged cases must run for a cause outside the suites, and why."""


@dataclass(frozen=True)
class Changes:
    """The cases that changed, each by id with the reason, and the ids that there were before."""

    reasons: dict[str, str]
    ids_before: list[str]


@dataclass(frozen=True)
class ChangeFinder:
    """Compares cases with those that the same paths and options gave at the merge base."""

    ref: str
    paths: Sequence[Path]
    selection: Selection
    skill: Path | None
    exact: bool
    other_reasons: OtherReasons | None

    def changes(self, cases: Sequence[Case]) -> Changes:
        repositories = dict.fromkeys(map(repository_for, self.paths))
        revisions = [Revision(each, each.merge_base(self.ref)) for each in repositories]
        with _merge_base(revisions, file_names(cases)) as base:
            before = self._cases_at(base)
            sound = (case.id for case in cases if not case.problems)
            if not any(before[each].problems for each in sound if each in before):
                return self._compare(base, before, cases)
        # A case may seem broken only because the copy lacks a file that lies far from its suite.
        with _merge_base(revisions, None) as base:
            return self._compare(base, self._cases_at(base), cases)

    def _cases_at(self, base: MergeBase) -> dict[str, Case]:
        skill = self.skill and (base.then(self.skill) or self.skill)
        before: dict[str, Case] = {}
        for path in filter(None, map(base.then, self.paths)):
            try:
                loaded = load([path], exact=self.exact, skill=skill)
            except SkillEvalError:  # There was no suite here then.
                continue
            before |= {case.id: case for case in loaded.cases}
        return before

    def _compare(self, base: MergeBase, before: dict[str, Case], cases: Sequence[Case]) -> Changes:
        reasons = {c.id: why for c in cases if (why := self._reason(base, before.get(c.id), c))}
        unchanged = [case for case in cases if case.id not in reasons]
        if unchanged and self.other_reasons:
            reasons |= self.other_reasons(base, unchanged)
        return Changes(_scored_together(before, cases, reasons) | reasons, list(before))

    def _reason(self, base: MergeBase, before: Case | None, now: Case) -> str:
        if why := difference(before, now):
            return why
        if before and not self.selection.admits(before):
            return "its tags changed"
        source = now.input.source
        if self.skill and source and not base.then(source.path):
            return f"{display_path(source.path)} is outside the repository, and may have changed"
        if file := next(_changed_for_its_commands(base, now), None):
            return f"its commands may read {changed_file(file)}"
        if command := next((c for c in commands_of(now) if _may_read_anything(c, now)), None):
            return f"it is not known which files this command reads: {shorten(command, 200)}"
        return ""


def changed_file(path: Path) -> str:
    return f"{display_path(path)}, which changed or is not in git"


@contextmanager
def _merge_base(revisions: list[Revision], names: Collection[str] | None) -> Iterator[MergeBase]:
    with ExitStack() as stack:
        yield MergeBase({each: stack.enter_context(each.copy(names)) for each in revisions})


def paths_named_by(case: Case) -> list[Path]:
    """Those that its commands name under `{evals}`."""
    if (task := case.input.task) is None:
        return []
    written = json.dumps([task.commands, task.scenario.setup, case.expected], ensure_ascii=False)
    return [case.path.parent / each.lstrip("/") for each in _EVALS_PATH.findall(written)]


def reads_outside_its_workspace(case: Case) -> bool:
    """Whether a script or a checker of the case may read files that the case does not hold."""
    commands = _grading_commands(case)
    return any("{evals}" in each or _may_read_anything(each, case) for each in commands)


def _grading_commands(case: Case) -> list[str]:
    questions = (c.question for c in case.all_checks if isinstance(c, JudgedAssertion))
    checkers = [question.command for question in questions if question.command]
    return [*(case.input.task.commands if case.input.task else ()), *checkers]


def commands_of(case: Case) -> list[str]:
    return [*(case.input.task.scenario.setup if case.input.task else ()), *_grading_commands(case)]


def _may_read_anything(command: str, case: Case) -> bool:
    """As `cd {evals} && sh ../x.sh`, `sh $ROOT/x.sh` and a whole path into the project may."""
    climbs = "{evals}" in command and _PARENT.search(_PLAIN_EVALS_PATH.sub("", command))
    if climbs or _CD_TO_ANYWHERE.search(command) or _FROM_A_VARIABLE.search(command):
        return True
    return project_root(case.path.parent).as_posix() + "/" in command


def _changed_for_its_commands(base: MergeBase, case: Case) -> Iterator[Path]:
    """A command that is given a path in `{evals}` can read anything in that folder."""
    folder, named = case.path.parent, paths_named_by(case)
    for path in (each for each in named if each != folder):
        yield from base.changes_for_a_command(path)
    if named:
        yield from filter(_may_be_data, base.changes(folder))


def _may_be_data(path: Path) -> bool:
    """Files of cases are compared case by case, and a run's own output is no input."""
    file = read_file(path)
    return not (is_a_file_of_cases(path) or is_our_output(path.name, (file and file.text) or ""))


def _scored_together(
    before: Mapping[str, Case], cases: Sequence[Case], reasons: Mapping[str, str]
) -> dict[str, str]:
    """A threshold is on the mean score of a step, which needs every case of the step."""
    scored = [case for case in cases if _limits_the_mean(case)]
    steps = {case.path.parent for case in cases if case.id in reasons}
    for case in scored:
        then = before.get(case.id)
        if then and then.bar != case.bar:  # It has the number of cases, so a removal shows.
            steps.add(case.path.parent)
    reason = "its step is scored as a whole, and another of its cases changed"
    return {case.id: reason for case in scored if case.path.parent in steps}


def _limits_the_mean(case: Case) -> bool:
    return case.bar is not None and (case.bar.threshold, case.bar.max_drop) != (None, None)
