"""Gathers what is installed with a skill: its own files, and those that it refers to."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.core.errors import InputError
from skill_evals.core.files import is_file
from skill_evals.core.folders import TooManyFilesError, read_file, read_folder
from skill_evals.core.limits import MAX_BYTES_LABEL
from skill_evals.core.work import File
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.discovery import holds_answers
from skill_evals.suites.formats import LOCK_START
from skill_evals.suites.project import is_inside

_TASK_KEY = re.compile(r'"(?:prompt|question|task|query|commands)"\s*:')
_ANSWER_KEY = re.compile(r'"(?:assertions|expect\w*|ground_truth|should_trigger|must_not)"\s*:')
_YAML_TASK_KEYS = [re.compile(f"(?m)^{key}:") for key in ("inputs", "(?:graders|expected)")]
_OUR_OUTPUT = re.compile(r'^\{"event": "header"|^\{"label":|"skill-eval"|<!-- skill-eval report')
_OUR_LOCK = re.compile(rf"\W?{LOCK_START}")
_OUR_NAMES = re.compile(r"(?:^|/)iteration-\d+/|\.(?:model|judge)\.[0-9a-f]{16}\.json$")
_HOUSEKEEPING = re.compile(
    r"evals|\.(?:skill-eval|DS_Store|git(?:hub|lab.*|attributes|modules)|.*_cache|hypothesis|tox"
    r"|idea|vscode|coverage|claude|agents|codex|.*\.sw.)"
)
_MAY_HOLD_KEYS = re.compile(
    r"\.(?:env(?!.*(?:example|sample|template)).*|netrc|npmrc|pypirc|ssh|aws|git-credentials)"
)
_HOLD_SKILLS = (".claude", ".agents", ".codex", ".github")
_PATH_UPWARD = re.compile(r"(?<![\w/.])(?:\./)?((?:\.\./)+\w[\w./-]*\w)")
_HANDS_OVER = re.compile(r"`/?([\w-]+)`|(?<![\w/.>}])/([\w-]+)\b(?!/)|\b([\w-]+)\** skill\b")


@dataclass
class SkillPackage:
    """The files to install, by their paths from the skill's folder. Some start with `../`.

    `left_out` names what the skill has or refers to and an agent will not get, each with the cause.
    """

    folder: Path
    root: Path
    files: dict[str, File] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    def add_folder(self, name: str, real: Path, above: tuple[Path, ...] = ()) -> None:
        def is_withheld(inner: str) -> bool:
            return self._withholds(posixpath.join(name, inner), real / inner)

        try:
            found = read_folder(real, is_withheld)
        except TooManyFilesError as error:
            raise InputError.at(real, f"{error}. Move some out.") from None
        for inner, file in found.items():
            if file.is_link:
                self.add_path(posixpath.join(name, inner), real / inner, (*above, real))
            else:
                self._add_file(posixpath.join(name, inner), file, real / inner)

    def add_path(self, name: str, path: Path, above: tuple[Path, ...] = ()) -> None:
        """A link becomes a copy.

        `above` are the folders being read, to which none may lead back.
        """
        real = Path(os.path.realpath(path))
        between = [real, *real.parents][: len(real.parts) - len(self.folder.parents[0].parts)]
        # A client's folder holds skills too, so only a file right inside it is off limits.
        between += [
            each
            for each in real.parents
            if not self.folder.is_relative_to(each) and each.name not in _HOLD_SKILLS
        ]
        if not real.exists():
            self.left_out.append(f"{name} does not exist")
        elif not (is_inside(real, self.root) or is_inside(real, self.folder)):
            self.left_out.append(f"{name} is outside the project")
        elif any(each.is_relative_to(real) for each in above):
            self.left_out.append(f"{name} is a link that leads in a circle")
        elif any(map(_is_off_limits, {real, real.parent, *between} - {self.folder, self.root})):
            self.left_out.append(f"{name} is among the evals, or may hold keys")
        elif real.is_dir():
            self.add_folder(name, real, above)
        elif file := read_file(real):
            self._add_file(name, file, real)

    def references(self, name: str) -> Iterator[str]:
        """What a Markdown file refers to outside the skill: paths, and skills beside it."""
        text = (self.files[name].readable or "") if name.endswith(".md") else ""
        for written in _PATH_UPWARD.findall(text):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), written))
            if target.startswith("../"):
                yield self._sibling(target.split("/")[1]) or target
        if posixpath.basename(name) == SKILL_FILE and self.folder != self.root:
            words = sorted({"".join(groups) for groups in _HANDS_OVER.findall(text)})
            yield from filter(None, map(self._sibling, words))

    def _sibling(self, name: str) -> str | None:
        is_a_skill = name != ".." and is_file(self.folder.parent / name / SKILL_FILE)
        return f"../{name}" if is_a_skill else None

    def _withholds(self, name: str, path: Path) -> bool:
        if path.is_symlink() and not _HOUSEKEEPING.fullmatch(path.name) and holds_answers(path):
            self.left_out.append(f"{name} is among the evals")
        if _MAY_HOLD_KEYS.fullmatch(path.name):
            self.left_out.append(f"{name} may hold keys")
        return _is_off_limits(path)

    def _add_file(self, name: str, file: File, real: Path) -> None:
        is_own = not name.startswith("../")
        if file.data is None and is_own and real == self.folder / name and "/." not in f"/{name}":
            cause = f"takes the skill past the limit of {MAX_BYTES_LABEL}. Move it out."
            raise InputError.at(real, cause)
        if file.data is None:
            self.left_out.append(f"{name} is past the limit of {MAX_BYTES_LABEL}")
        elif not _gives_answers_away(name, file):
            was_installed = real.is_relative_to(self.folder) and "/." not in f"/{name}"
            self.files[name] = replace(file, beyond_version_1=not was_installed)
        elif not is_our_output(name, file.text or ""):
            self.left_out.append(f"{name} holds cases and their answers")


def package_of(folder: Path, root: Path) -> SkillPackage:
    package = SkillPackage(folder, root)
    package.add_folder("", folder)
    read: set[str] = set()
    followed = {f"../{folder.name}"}
    while unread := sorted(package.files.keys() - read):
        read.update(unread)
        for target in dict.fromkeys(t for name in unread for t in package.references(name)):
            if target not in followed:
                followed.add(target)
                _follow(package, target)
    return package


def _follow(package: SkillPackage, target: str) -> None:
    path = package.folder / target
    # The skills folder is two deep in a workspace, and nothing may be put outside that.
    if target.startswith("../" * 4):
        package.left_out.append(f"{target} is too far above the skill")
    elif target.startswith("../../") and not is_file(path) and os.path.lexists(path):
        package.left_out.append(f"{target} is a folder outside the skills")
    else:
        package.add_path(target, path, (package.folder,))


def _is_off_limits(path: Path) -> bool:
    named_so = _HOUSEKEEPING.fullmatch(path.name) or _MAY_HOLD_KEYS.fullmatch(path.name)
    return bool(named_so) or holds_answers(path)


def _gives_answers_away(name: str, file: File) -> bool:
    """Cases under any name, and what runs leave about: logs, recordings and reports."""
    text = file.text or ""
    has_cases = name.endswith(".json") and _TASK_KEY.search(text) and _ANSWER_KEY.search(text)
    is_a_task = name.endswith((".yaml", ".yml")) and all(
        key.search(text) for key in _YAML_TASK_KEYS
    )
    return bool(has_cases) or is_a_task or is_our_output(name, text)


def is_our_output(name: str, text: str) -> bool:
    start = text[:300]
    return bool(_OUR_OUTPUT.search(start) or _OUR_LOCK.match(start) or _OUR_NAMES.search(name))
