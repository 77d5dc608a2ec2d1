"""Watch mode: checks an exercise each time that it is saved, and moves on when it is solved."""

import queue
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.core.errors import display_path
from skill_evals.course import catalogue
from skill_evals.course.catalogue import TASK, Exercise, is_hidden
from skill_evals.course.workspace import CourseWorkspace

_BAR = 30
_KEYS = "Save a file to check it. Or type h (hint), n (next), q (quit), and Enter."


@dataclass
class Watcher:
    """The state of watch mode: the current exercise, and those that are solved."""

    workspace: CourseWorkspace
    _done: set[str] = field(default_factory=set)
    _current: Exercise | None = None

    def screens(self) -> Iterator[tuple[str, bool]]:
        """Texts to show, each with whether it replaces the last."""
        self._done = {e.name for e in catalogue.exercises() if self.workspace.is_done(e)}
        first = self.workspace.holding(Path.cwd())
        for event in _events(self.workspace.root):
            if event == "start":
                yield self._screen(first or self._after(None)), True
            elif event == "q":
                return
            elif event == "n":
                yield self._screen(self._after(self._current)), True
            elif event == "h" and self._current:
                yield f"\nHint: {self.workspace.next_hints(self._current)[-1].strip()}", False
            elif isinstance(event, Path) and (saved := self.workspace.holding(event)):
                yield self._screen(saved), True
            if self._current is None:
                return

    def _after(self, exercise: Exercise | None) -> Exercise | None:
        every = catalogue.exercises()
        start = every.index(exercise) + 1 if exercise else 0
        return next((e for e in every[start:] + every[:start] if e.name not in self._done), None)

    def _screen(self, exercise: Exercise | None) -> str:
        parts, fault, before = [], None, self._current
        while exercise and (fault := self.workspace.check(exercise)) is None:
            self._done.add(exercise.name)
            parts.append(f"Solved {exercise.name}. {exercise.when_solved}")
            exercise = self._after(exercise)
        self._current = exercise
        if exercise is None:
            return "\n\n".join([*parts, self._progress(), "That is the whole course. Well done."])
        self._done.discard(exercise.name)
        folder = self.workspace.folder(exercise)
        parts.append(self._progress())
        if before is None or before.lesson != exercise.lesson:
            parts.append(f"The lesson: {display_path(folder.parent / TASK)}")
        title = f"{exercise.name}: {exercise.spec['title']}"
        parts.append(f"{title}\nThe task: {display_path(folder / TASK)}")
        return "\n\n".join([*parts, f"Not yet. {fault}", _KEYS])

    def _progress(self) -> str:
        done, total = len(self._done), len(catalogue.exercises())
        return f"[{'#' * (done * _BAR // total):-<{_BAR}}] {done} of {total} solved"


def _events(root: Path) -> Iterator[str | Path]:
    """Saved files and typed lines. The first is "start", once no save can be missed."""
    import watchfiles

    typed: queue.SimpleQueue[str] = queue.SimpleQueue()
    typed.put("start")
    threading.Thread(target=_read_lines, args=(typed,), daemon=True).start()
    for changes in watchfiles.watch(root, rust_timeout=150, yield_on_timeout=True):
        while not typed.empty():
            yield typed.get()
        paths = sorted(Path(path) for _, path in changes if Path(path).is_relative_to(root))
        saved = [path for path in paths if not is_hidden(path.relative_to(root).as_posix())]
        yield from saved[:1]


def _read_lines(typed: "queue.SimpleQueue[str]") -> None:
    # Unbuffered, or this thread would hold the lock of stdin when the program ends.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as lines:
        for line in lines:
            typed.put(line.decode(errors="replace").strip().lower()[:1])
