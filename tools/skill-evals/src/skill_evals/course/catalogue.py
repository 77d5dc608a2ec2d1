"""The lessons and their exercises, which are data. docs/exercises.md gives the format."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.files import read_text
from skill_evals.core.formatting import did_you_mean, listed, natural_key, show
from skill_evals.core.validation import violations
from skill_evals.core.yamltext import parse_yaml
from skill_evals.suites.discovery import EXERCISE
from skill_evals.suites.project import OWN_SETTINGS

_IN_A_WHEEL = Path(__file__).resolve().parent / "lessons"
LESSONS = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).resolve().parents[5] / "lessons"
EXAMPLE = "tidewater"
OWN_EXAMPLE = "example"
TASK = "README.md"

Files = dict[str, str]
"""Texts by their paths, which have forward slashes."""

_SETTINGS = "# This file makes the folder a project of its own.\n"


@dataclass(frozen=True)
class Exercise:
    """One exercise of the course: its specification, starting files and solutions."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def lesson(self) -> str:
        return self.folder.parent.parent.name

    @cached_property
    def spec(self) -> dict[str, Any]:
        file = parse_yaml(path := self.folder / EXERCISE, read_text(path))
        if faults := list(violations(file.value, "exercise")):
            raise InputError(file.problem(at, message) for at, message in faults)
        return dict(file.value)

    @cached_property
    def starter(self) -> Files:
        wanted = self.spec.get("include", ())
        whole = own_example(self.folder.parent.parent) or example()
        included = {name: text for name, text in whole.items() if is_under(name, wanted)}
        return {OWN_SETTINGS: _SETTINGS} | included | files_in(self.folder / "start")

    def solution(self, which: str = "solution") -> Files:
        removed = self.spec.get("removes", ())
        kept = {name: text for name, text in self.starter.items() if not is_under(name, removed)}
        return kept | files_in(self.folder / which)

    @property
    def when_solved(self) -> str:
        """No check can read prose, so where there is some this says so, and shows ours."""
        said = [self.spec["solved"].strip()]
        if prose := self.spec.get("form_only"):
            names = listed(list(dict.fromkeys(Path(each).name for each in prose)))
            said.append(
                f"Only the form of your {names} was checked, and not what it means. "
                "Compare yours with what we wrote:"
            )
            for name in prose:
                heading = f"{'/'.join(name.split('/')[-2:])}:\n" if len(prose) > 1 else ""
                if added := self._added_to(name):
                    said.append(heading + added)
        return "\n\n".join(said)

    def _added_to(self, name: str) -> str:
        # The last item of a JSON list gains a comma when one is added, and is not new for that.
        before = {line.rstrip(",") for line in self.starter.get(name, "").splitlines()}
        lines = (x for x in self.solution()[name].splitlines() if x.rstrip(",") not in before)
        return "\n".join(f"  | {line}" for line in lines if line.strip())


def is_under(name: str, prefixes: Any) -> bool:
    return any(prefix == "." or f"{name}/".startswith(f"{prefix}/") for prefix in prefixes)


def files_in(folder: Path) -> Files:
    """The texts of a folder's files, without hidden ones such as run logs."""
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    shown = {name: path for name, path in found.items() if path.is_file() and not is_hidden(name)}
    return {name: read_text(path) for name, path in shown.items()}


def is_hidden(name: str) -> bool:
    parts = name.split("/")
    return any(p == "__pycache__" or (p.startswith(".") and p != ".github") for p in parts)


@cache
def example() -> Files:
    return files_in(LESSONS / EXAMPLE)


@cache
def own_example(lesson: Path) -> Files:
    """That of a lesson which does not use the running example."""
    return files_in(lesson / OWN_EXAMPLE)


def lessons() -> list[Path]:
    return sorted(LESSONS.glob("[0-9][0-9]-*"))


@cache
def exercises() -> list[Exercise]:
    specs = (spec for lesson in lessons() for spec in lesson.glob(f"exercises/*/{EXERCISE}"))
    return [Exercise(spec.parent) for spec in sorted(specs, key=lambda s: natural_key(str(s)))]


def find(name: str) -> Exercise:
    """Find an exercise by its name, such as `8-3-clear-case`, or by `8-3` or `clear-case`."""
    name = Path(name).name
    for exercise in exercises():
        lesson, number, words = exercise.name.split("-", 2)
        if name in (exercise.name, f"{lesson}-{number}", words):
            return exercise
    hint = did_you_mean(name, [exercise.name for exercise in exercises()])
    hint = hint if hint.startswith("Did") else "`skill-eval learn list` shows them."
    raise SkillEvalError(f"there is no exercise {show(name)}. {hint}")
