"""A learner's copy of the course, and their progress in it."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from skill_evals.core import records
from skill_evals.core.errors import InputError, SkillEvalError, display_path
from skill_evals.core.files import create_files, read_json, read_text, write_atomically
from skill_evals.core.hashing import digest
from skill_evals.course import catalogue
from skill_evals.course.catalogue import EXAMPLE, LESSONS, OWN_EXAMPLE, TASK, Exercise, files_in
from skill_evals.course.checking import first_fault
from skill_evals.course.links import relinked

PROGRESS = "course-progress.json"
KEPT = "kept"
MANUAL = "manual"
FORMAT_VERSION = 1


@dataclass(kw_only=True)
class Progress:
    """A learner's saved progress: the exercises solved and the hints shown.

    `solved` has a hash of each exercise's files as they were when it passed.
    """

    version: int = FORMAT_VERSION
    solved: dict[str, str] = field(default_factory=dict)
    hints: dict[str, int] = field(default_factory=dict)

    def text(self) -> str:
        return json.dumps(self, default=records.stored_form, indent=2) + "\n"


@dataclass
class CourseWorkspace:
    """The folder in which a learner works through the course."""

    root: Path
    progress: Progress

    @classmethod
    def start(cls, root: Path) -> tuple["CourseWorkspace", int]:
        """Create a workspace, or add missing exercises to one. Also counts the new files."""
        if (root / PROGRESS).exists():
            workspace = cls._open(root)
        elif root.exists() and any(root.iterdir()):
            raise InputError.at(root, "is not empty. Name a new folder for the course.")
        else:
            workspace = cls(root, Progress())
        parts = {root / EXAMPLE: catalogue.example()}
        for lesson in catalogue.lessons():
            parts[root / lesson.name / OWN_EXAMPLE] = catalogue.own_example(lesson)
        parts |= {workspace.folder(each): each.starter for each in catalogue.exercises()}
        files = {at / n: t for at, own in parts.items() if not at.exists() for n, t in own.items()}
        pages = {at: page for at, page in workspace._pages().items() if not at.exists()}
        create_files({**files, **pages})
        workspace.save()
        return workspace, len(files | pages)

    def _pages(self) -> dict[Path, str | bytes]:
        """The lessons, and the manual to which they link."""
        top = LESSONS.parent
        lessons = (LESSONS / TASK, *(lesson / TASK for lesson in catalogue.lessons()))
        manual = (top / TASK, *top.glob("docs/*.md"), *top.glob("docs/images/*"))
        copies = {page: self.root / page.relative_to(LESSONS) for page in lessons}
        copies |= {page: self.root / MANUAL / page.relative_to(top) for page in manual}
        places = copies | {each.folder: self.folder(each) / TASK for each in catalogue.exercises()}
        pages: dict[Path, str | bytes] = {}
        for page, copy in copies.items():
            if page.suffix == ".md":
                pages[copy] = relinked(read_text(page), page, copy, places.get)
            else:
                pages[copy] = page.read_bytes()
        return pages

    @classmethod
    def here(cls) -> "CourseWorkspace":
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / PROGRESS).exists():
                return cls._open(folder)
        advice = "Make one with `skill-eval learn start DIR`, and go there."
        raise SkillEvalError(f"this is not a course workspace. {advice}")

    @classmethod
    def _open(cls, root: Path) -> "CourseWorkspace":
        advice = "Mend it, or replace its text with {}: your work is not in it."
        try:
            value = read_json(path := root / PROGRESS).value
        except InputError as error:
            raise SkillEvalError(f"{error} {advice}") from None
        fault = "is not the course's progress ({cause}). " + advice
        return cls(root, records.read_record(Progress, value, path, FORMAT_VERSION, fault))

    def folder(self, exercise: Exercise) -> Path:
        return self.root / exercise.lesson / exercise.name

    def holding(self, path: Path) -> Exercise | None:
        return next((e for e in catalogue.exercises() if path.is_relative_to(self.folder(e))), None)

    def check(self, exercise: Exercise) -> str | None:
        """What is still wrong, if anything is."""
        fault = first_fault(exercise, self.folder(exercise))
        solved = {name: h for name, h in self.progress.solved.items() if name != exercise.name}
        if not fault:
            solved[exercise.name] = self._state(exercise)
        if solved != self.progress.solved:
            self.progress.solved = solved
            self.save()
        return fault

    def is_done(self, exercise: Exercise) -> bool:
        """Whether it is solved. No check runs if it is untouched, or still as it passed."""
        state = self._state(exercise)
        if state == self.progress.solved.get(exercise.name):
            return True
        return state != digest(exercise.starter) and self.check(exercise) is None

    def next_hints(self, exercise: Exercise) -> list[str]:
        """The hints shown so far, and the next one."""
        hints: list[str] = exercise.spec["hints"]
        given = min(self.progress.hints.get(exercise.name, 0) + 1, len(hints))
        self.progress.hints[exercise.name] = given
        self.save()
        return hints[:given]

    def replace(self, exercise: Exercise, files: Mapping[str, str]) -> Path | None:
        """Replace an exercise's files. Gives the folder where the old ones are kept, if any."""
        folder = self.folder(exercise)
        names = (self.root / KEPT / f"{exercise.name}-{number}" for number in count(1))
        kept = next(name for name in names if not name.exists())
        # The folder itself stays, since it may be the working directory of the learner's shell.
        work = list(folder.iterdir()) if folder.is_dir() else []
        try:
            for path in work:
                kept.mkdir(parents=True, exist_ok=True)
                shutil.move(path, kept)
        except OSError as error:
            cause = f"cannot be moved to {display_path(kept)}: {error.strerror}."
            raise InputError.at(folder, cause) from None
        create_files({folder / name: text for name, text in files.items()})
        return kept if work else None

    def save(self) -> None:
        path = self.root / PROGRESS
        try:
            write_atomically(path, self.progress.text().encode())
        except OSError as error:
            raise InputError.at(path, f"cannot be written: {error.strerror}.") from None

    def _state(self, exercise: Exercise) -> str:
        try:
            return digest(files_in(self.folder(exercise)))
        except InputError:  # The check will say what is wrong with the file.
            return ""
