"""A case of another tool's format while it is read, and how it becomes an ordinary one."""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from skill_evals.checks.agent import WorkspaceCheck
from skill_evals.checks.globs import GlobCheck, files_left
from skill_evals.checks.matchers.base import Matcher
from skill_evals.checks.matchers.values import Between
from skill_evals.checks.task_assertions import Inapplicable, JudgedAssertion
from skill_evals.checks.trigger import LOADED, SkillTriggered
from skill_evals.core.case import UNREAD_TASK, Case, TurnChecks
from skill_evals.core.check import Answer, Check
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import read_text
from skill_evals.core.folders import NEVER_KEPT
from skill_evals.core.formatting import fold, show
from skill_evals.core.hashing import digest
from skill_evals.core.scenario import Scenario
from skill_evals.core.work import File, Task, stays_inside
from skill_evals.suites.discovery import is_a_file_of_cases
from skill_evals.suites.project import is_inside, project_root
from skill_evals.suites.readers import building
from skill_evals.suites.readers.command_files import files_named_by, files_read_by_setup
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.readers.tasks import scenario, task_checks
from skill_evals.suites.readers.tasks.activation import Activation
from skill_evals.suites.readers.tasks.other_keys import OtherKey
from skill_evals.suites.skills import InstallableSkill, SkillFinder, files_at


@dataclass
class Draft:
    """What a reader has found of one case. The first of the `skills` is the one under test.

    `messages` are the user's. `loads` says which skills should load, and which should not.
    `expected` has the checks as the file wrote them, for people to read and for their hash.
    `mock_checks` come with the suite's mocks, and so say nothing of what kind of case this is.
    """

    path: Path
    finder: SkillFinder
    skills: list[InstallableSkill]
    messages: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)
    inputs: dict[str, File] = field(default_factory=dict)
    scenario: Scenario = field(default_factory=Scenario)
    checks: list[Check] = field(default_factory=list)
    checks_by_turn: dict[int, list[Check]] = field(default_factory=dict)
    mock_checks: list[Check] = field(default_factory=list)
    loads: list[tuple[str, bool]] = field(default_factory=list)
    expected: dict[str, Any] = field(default_factory=dict)
    unread: list[OtherKey] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    unused_settings: list[str] = field(default_factory=list)
    read_from: list[Path] = field(default_factory=list)
    plugin: str = ""
    plugin_files: dict[str, File] = field(default_factory=dict)
    _wanted_globs: list[str] = field(default_factory=list)

    def unsupported(self, name: str, why: str) -> Check:
        """The check that stands for what we cannot apply. `why` is a clause."""
        self.warnings.append(Problem(self.path, f"{name}: {why}, so its case cannot pass."))
        return Inapplicable(name, why)

    def left_to_the_run(self, keys: Keys, *names: str) -> None:
        """For keys that say how to run or score the case, which our options decide."""
        keys.ignore(*names)
        self.unused_settings += [name for name in names if name in keys]

    def find(self, keys: Keys, key: str, written: str, *bases: Path) -> Path:
        """A path that the file names, from the first of the folders that has it."""
        places = [base / written.replace("\\", "/") for base in bases]
        path = next(filter(os.path.lexists, places), None)
        if path is None:
            keys.fail(key, f"{written} is not in {display_path(bases[0])}. Correct it.")
        if not is_inside(path, project_root(self.path.parent)):
            keys.fail(key, f"{written} leads outside the project. Correct it.")
        return path.resolve()

    def text_of(self, keys: Keys, key: str, *bases: Path) -> str:
        path = self.find(keys, key, keys.text(key), *bases)
        self.read_from.append(path)
        return read_text(path)

    def copy(self, keys: Keys, key: str, source: Path, name: str) -> None:
        """Puts a file or a folder into the workspace, less the cases that stand beside this one."""

        def is_a_suite(inner: str) -> bool:
            return source == self.path.parent and is_a_file_of_cases(source / inner)

        if posixpath.normpath(name) != "." and (why := scenario.path_fault(name)):
            keys.fail(key, why)
        if posixpath.normpath(name) == "." and not source.is_dir():
            name = source.name
        try:
            found = files_at(source, name, self.skills[0], is_a_suite)
        except ValueError as error:
            keys.fail(key, f"{display_path(source)} {error}. Correct it.")
        self.inputs |= {posixpath.normpath(path.replace("\\", "/")): found[path] for path in found}
        self.read_from += [source / path.removeprefix(name).lstrip("/") for path in found]

    def write(self, keys: Keys, key: str, content: str) -> None:
        """Puts a file into the workspace, at the path under the key."""
        if why := scenario.path_fault(keys.text(key)):
            keys.fail(key, why)
        name = posixpath.normpath(keys.text(key).replace("\\", "/"))
        self.inputs[name] = File.of(
            content.encode(errors="replace"), executable=content[:2] == "#!"
        )

    def set_variables(self, env: Keys) -> None:
        for name in env.values:
            if why := scenario.variable_fault(name, env.text(name, "")):
                env.fail(name, why)
        variables = {name: env.text(name, "") for name in env.values}
        self.scenario = replace(self.scenario, env={**self.scenario.env, **variables})

    def set_up(self, *argv: str) -> None:
        setup = (*self.scenario.setup, shlex.join(argv))
        self.scenario = replace(self.scenario, setup=setup)

    def install(self, name: str) -> str | None:
        """Adds the skill of that name, and gives its folder's name. None if there is none."""
        name = name.lstrip("/").rpartition(":")[2]
        skill = next((each for each in self.skills if each.is_called(fold(name))), None)
        if skill is None and (skill := self.finder.named(name, near=self.skills[0].path)):
            self.skills.append(skill)
        return skill.name if skill else None

    def expect_load(self, name: str, wanted: bool) -> None:
        if folder := self.install(name):
            self.loads.append((folder, wanted))
        else:
            self.checks.append(self.no_such_skill(name))

    def no_such_skill(self, name: str) -> Check:
        return self.unsupported(f"the skill {show(name)}", "it is not in this project")

    def at_most(
        self, name: str, observe: Callable[[Answer], int], keys: Keys, key: str
    ) -> list[Check]:
        if limit := keys.number(key):
            return [WorkspaceCheck(name, observe, Between(0, limit))]
        if key in keys:
            why = "is 0, which in this format means no limit. It checks nothing."
            self.warnings.append(Problem(keys.file.path, f'"{key}" {why}'))
        return []

    def on_files(self, name: str, globs: Sequence[str], **how: Any) -> Check:
        """A check on the workspace as it is left. `how` has the other fields of a GlobCheck."""
        files = how.pop("files", partial(files_left, self.inputs))
        check = GlobCheck(name, files, tuple(globs), wanted_elsewhere=self._wanted_globs, **how)
        if check.wanted:
            self._wanted_globs += globs
        return self.unless_unseen(check, name, globs)

    def unless_unseen(self, check: Check, name: str, paths: Sequence[str]) -> Check:
        """A check on a path that is never kept would take its file for absent."""
        for path in paths:
            if not stays_inside(path) or NEVER_KEPT.intersection(path.split("/")):
                return self.unsupported(name, f"no check can see {show(path)}")
        return check

    def as_case(self, case: Case) -> Case:
        task = self._task()
        case = replace(
            case,
            expected=self.expected,
            warnings=tuple(self.warnings),
            unused_settings=tuple(self.unused_settings),
            read_from=tuple(self.read_from),
        )
        if self.loads and not (self.checks or self.checks_by_turn or self.scenario.later_turns):
            return building.with_unread(self._as_a_trigger(case, task), self.unread)
        checks = list(self.checks)
        if not (checks or self.checks_by_turn or self.loads):
            checks.append(task_checks.nothing_to_check())
        checks += [*self.mock_checks, *self._load_checks(None)]
        turns = [
            TurnChecks(text, tuple(self.checks_by_turn.get(number, ())))
            for number, text in enumerate(self.messages)
        ]
        case = replace(
            case,
            input=building.task_input(task.prompt, task, self.skills[0], self.inputs),
            checks=tuple(checks),
            turns=tuple(turns) if len(turns) > 1 else (),
        )
        if len(turns) == 1:
            case = replace(case, checks=(*turns[0].checks, *checks))
        return building.with_unread(self._hashed(case), self.unread)

    def _task(self) -> Task:
        read_by_setup = files_read_by_setup(self.scenario.setup, self.path)
        whole = replace(
            self.scenario,
            later_turns=tuple(self.messages[1:]),
            setup_files=(*self.scenario.setup_files, *read_by_setup),
        )
        self.scenario = whole
        prompt = "\n\n".join([self.messages[0].strip(), *self.instructions])
        task = building.new_task(prompt, self.skills, self.inputs, whole)
        extra = {".plugin": self.plugin_files} if self.plugin_files else {}
        return replace(task, plugin=self.plugin, skills={**task.skills, **extra})

    def _as_a_trigger(self, case: Case, task: Task) -> Case:
        """A case that asks only which skills load. A chat model can answer that too."""
        wanted = (self.skills[0].name, True) in self.loads
        skill = self.skills[0]
        offered = self.finder.beside(skill).including(self.skills)
        case = building.trigger_case(case, task.prompt, Activation(wanted), task, skill, offered)
        checks = (*self.mock_checks, *self._load_checks(offered.menu.names))
        case = self._hashed(replace(case, checks=checks))
        # Reports tell by these keys which way the query goes.
        expected = {**case.expected, "should_trigger": wanted}
        if instead := [name for name, loads in self.loads if loads and not wanted]:
            expected.setdefault("expected_skill", instead[0])
        return replace(case, expected=expected)

    def _load_checks(self, offered: tuple[str, ...] | None) -> Iterator[Check]:
        for skill, wanted in dict.fromkeys(self.loads):
            name = LOADED if skill == self.skills[0].name else f"{LOADED} {skill}"
            yield SkillTriggered(skill, wanted, offered, name)

    def _hashed(self, case: Case) -> Case:
        questions = (c.question for c in case.all_checks if isinstance(c, JudgedAssertion))
        commands = [each.command for each in questions if "{evals}" in (each.command or "")]
        expected = {**self.expected, **({"programs": commands} if commands else {})}
        programs = files_named_by(list(filter(None, commands)), self.path)
        blocking = [check.name for check in case.all_checks if isinstance(check, Inapplicable)]
        checksum = digest([expected, self.loads, blocking, *programs])
        return replace(case, expected=expected, checks_sha256=checksum)


def on_text(name: str, observe: Callable[[Answer], Any], matcher: Matcher) -> Check:
    return WorkspaceCheck(name, observe, matcher)


def new_case(case_id: str, path: Path, keys: Keys | None = None) -> Case:
    case = Case(case_id, path, UNREAD_TASK, keys.line if keys else None)
    return with_its_name(case, keys) if keys else case


def with_its_name(case: Case, keys: Keys) -> Case:
    """The name is kept as it was written, so that `show` can find the case by it."""
    name = keys.values.get("name")
    return replace(case, metadata={"name": name}) if isinstance(name, str) else case


def reading(case: Case, read: Callable[[], Case]) -> Case:
    """A fault in one case makes it an ERROR. The file's own tool may well run the others."""
    try:
        return read()
    except InputError as error:
        return replace(case, problems=error.problems, stops_the_run=False)


def unique_names(entries: Iterable[Keys], *name_keys: str) -> Iterator[tuple[str, Keys]]:
    """Each entry with the last part of its id. Other tools let two cases have one name."""
    seen: Counter[str] = Counter()
    for number, entry in enumerate(entries, 1):
        written = next((entry.values[key] for key in name_keys if key in entry), "")
        name = building.id_part(re.sub(r"[^\w.#+-]+", " ", str(written))) or str(number)
        seen[name] += 1
        entry.ignore(*name_keys)
        yield name if seen[name] == 1 else f"{name}-{seen[name]}", entry
