"""Copies the pages into .site/pages for MkDocs, with a page for each exercise and linked file."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from skill_evals.course.catalogue import TASK, Exercise, exercises, is_hidden
from skill_evals.course.links import relinked

REPO = Path(__file__).resolve().parents[3]
_PATTERNS = ("README.md", "AGENTS.md", "docs/*.md", "lessons/README.md", "lessons/*/README.md")
PAGES = [page for pattern in _PATTERNS for page in sorted(REPO.glob(pattern))]
CONTENTS = re.compile(r"<!-- START doctoc.*?<!-- END doctoc.*?-->\n+", re.DOTALL)

_NOT_SEARCHED = "---\nsearch:\n  exclude: true\n---\n\n"
_LONGEST_FILE = 60_000
_STYLE = """\
/* The theme sets this attribute while it copies, so a console block gives only its commands. */
[data-md-copying] :is(.gp, .go) { display: none; }
"""
_SCRIPT = """\
// The search reads a dash as "without", so a flag would find nothing. The theme has no setting for
// that, so the query is changed on its way to the search's worker.
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message) {
  if (typeof message?.data !== "string") return post.call(this, message);
  return post.call(this, { ...message, data: message.data.replace(/[-$]+/g, " ").trim() });
};
"""


@dataclass
class Site:
    """The folder that MkDocs builds from. `linked` are the source files that pages link to."""

    folder: Path
    linked: list[Path] = field(default_factory=list)

    def stage(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(REPO / "docs/images", self.folder / "docs/images")
        (self.folder / "site.css").write_text(_STYLE, encoding="utf-8")
        (self.folder / "site.js").write_text(_SCRIPT, encoding="utf-8")
        for page in PAGES:
            self._write(page, page.read_text(encoding="utf-8"))
        for exercise in exercises():
            self._write(exercise.folder, _task_page(exercise))
        for path in self.linked:  # It grows, as a linked page may link to more.
            self._write(path, _NOT_SEARCHED + _source_page(path))

    def _place_of(self, path: Path) -> Path:
        name = path.relative_to(REPO)
        if path in PAGES or path.suffix == ".png" or not path.exists():  # MkDocs names a dead link.
            return self.folder / name
        if path.parent.name == "exercises":
            return self.folder / name / TASK
        if path not in self.linked:
            self.linked.append(path)
        # MkDocs leaves out names that start with a dot.
        return self.folder / "source" / f"{name.as_posix().replace('.', '_')}.md"

    def _write(self, source: Path, text: str) -> None:
        """The theme has a table of contents of its own."""
        copy = self._place_of(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        origin = source / TASK if source.is_dir() else source
        copy.write_text(relinked(CONTENTS.sub("", text), origin, copy, self._place_of), "utf-8")


def _task_page(exercise: Exercise) -> str:
    folder = f"{exercise.lesson}/{exercise.name}"
    where = f"This exercise of [the lesson](../../{TASK}) is in `{folder}` of your workspace."
    return f"{exercise.starter[TASK]}\n{where}\n"


def _source_page(path: Path) -> str:
    title = f"# {path.relative_to(REPO).as_posix()}\n\n"
    if path.is_dir():
        entries = sorted(each for each in path.iterdir() if not is_hidden(each.name))
        return title + "".join(f"- {_entry(each)}\n" for each in entries)
    text = path.read_text(encoding="utf-8")
    if path.name == TASK:
        return text
    if len(text) > _LONGEST_FILE:
        return f"{title}This file is too long to show. It is in the checkout.\n"
    return f"{title}``````{path.suffix.removeprefix('.') or 'text'}\n{text.rstrip()}\n``````\n"


def _entry(path: Path) -> str:
    """Only a skill's text and a folder's README are shown, of all that a folder holds."""
    if (path / "SKILL.md").exists():
        return f"[`{path.name}/`]({path.name}/SKILL.md)"
    if path.name == TASK:
        return f"[`{TASK}`]({TASK})"
    return f"`{path.name}{'/' if path.is_dir() else ''}`"


if __name__ == "__main__":
    Site(REPO / ".site" / "pages").stage()
