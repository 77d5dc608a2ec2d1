"""Finds the skill that a file of cases is for, and reads it as an agent would be given it."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.case import SkillListing
from skill_evals.core.errors import InputError, Problem, display_path
from skill_evals.core.files import read_text
from skill_evals.core.folders import TooManyFilesError, read_file, read_folder
from skill_evals.core.formatting import fold, show
from skill_evals.core.limits import MAX_BYTES_LABEL
from skill_evals.core.work import File, Files, SkillFiles, stays_inside
from skill_evals.skill.document import SKILL_FILE, SkillDocument
from skill_evals.skill.listing import listing_of, names_of
from skill_evals.solvers.inputs import SkillMenu
from skill_evals.suites.discovery import holds_answers
from skill_evals.suites.formats import is_a_lock
from skill_evals.suites.packaging import SkillPackage, package_of
from skill_evals.suites.project import (
    ProjectFiles,
    folders_up_to_work_tree,
    is_inside,
    project_root,
)
from skill_evals.suites.set_aside import PLUGIN_MANIFEST
from skill_evals.suites.skill_names import skill_name
from skill_evals.suites.skill_search import SkillSearch, names_in_the_path


@dataclass(frozen=True)
class InstallableSkill:
    """A skill on disk, with the files that may be copied into an agent's workspace."""

    path: Path
    root: Path

    @cached_property
    def name(self) -> str:
        return skill_name(self.path.parent)

    @cached_property
    def in_a_plugin(self) -> bool:
        folders = folders_up_to_work_tree(self.path.parent)
        return any((folder / PLUGIN_MANIFEST).parent.is_dir() for folder in folders)

    def is_called(self, name: str) -> bool:
        """By its folder, or by its frontmatter. Clients differ in which they use."""
        return fold(self.name) == name or name in self.names

    @cached_property
    def names(self) -> list[str]:
        return [fold(name) for name in names_of(self.name, self.document.text)]

    @cached_property
    def document(self) -> SkillDocument:
        ProjectFiles(self.root).confine(self.path)
        return SkillDocument(read_text(self.path))

    @property
    def is_empty(self) -> bool:
        try:
            return not self.document.text.strip()
        except InputError:
            return False  # A case that needs its text says what is wrong.

    def instructions(self, heading: str | None = None, *, interactive: bool = True) -> str:
        from skill_evals.skill.declaration import without_interactive_parts

        if not interactive:
            return without_interactive_parts(self.path, self.document)
        return self.document.part(heading)

    @cached_property
    def listing(self) -> SkillListing:
        from skill_evals.skill.frontmatter import read_frontmatter

        if not (listing := listing_of(self.document.text)).description:
            read_frontmatter(self.path, self.document)  # This says what is wrong, if it is broken.
            cause = "has no description, so nothing could choose it."
            raise InputError.at(self.path, f"{cause} Add one.")
        return listing

    @cached_property
    def package(self) -> SkillPackage:
        return package_of(self.path.parent, self.root)

    @cached_property
    def files(self) -> dict[str, File]:
        return SkillFiles(self.package.files | self.card)

    @cached_property
    def card(self) -> dict[str, File]:
        """Only the SKILL.md, which is enough for an agent to choose the skill."""
        return SkillFiles({SKILL_FILE: File.of(self.document.text.encode())})


@dataclass(frozen=True)
class EditedSkill(InstallableSkill):
    """A skill with another text in place of its SKILL.md. Nothing on disk is changed."""

    text: str
    other_files: SkillPackage

    @classmethod
    def of(cls, skill: InstallableSkill, text: str) -> "EditedSkill":
        return cls(skill.path, skill.root, text, skill.package)

    @cached_property
    def document(self) -> SkillDocument:
        return SkillDocument(self.text)

    @cached_property
    def package(self) -> SkillPackage:
        return self.other_files


@dataclass(frozen=True)
class MissingSkill(InstallableSkill):
    """Stands in for a skill that is not in the project, so that its cases can still be listed."""

    @cached_property
    def document(self) -> SkillDocument:
        return SkillDocument("")

    @cached_property
    def listing(self) -> SkillListing:
        return SkillListing("")

    @cached_property
    def package(self) -> SkillPackage:
        return SkillPackage(self.path.parent, self.root)


@dataclass(frozen=True)
class OfferedSkills:
    """The skills that a trigger query chooses from. All queries in a folder of skills share it."""

    skills: Sequence[InstallableSkill]

    @cached_property
    def by_name(self) -> dict[str, InstallableSkill]:
        return dict(sorted({each.name: each for each in self.skills}.items()))

    @cached_property
    def cards(self) -> dict[str, Files]:
        return {name: each.card for name, each in self.by_name.items()}

    @cached_property
    def menu(self) -> SkillMenu:
        return SkillMenu({each.name: each.listing for each in self.skills})

    def called(self, name: str) -> InstallableSkill | None:
        return self._by_any_name.get(name)

    @cached_property
    def _by_any_name(self) -> dict[str, InstallableSkill]:
        return {name: each for each in reversed(self.skills) for name in each.names}

    def including(self, own: Sequence[InstallableSkill]) -> "OfferedSkills":
        if all(self.by_name.get(each.name) is each for each in own):
            return self
        return OfferedSkills([*own, *(each for each in self.skills if each not in own)])


@dataclass
class SkillFinder:
    """Finds the skill that a file of cases tests, and reads each skill only once.

    `given` is the skill for files that have none beside them. `missing` says, for each file whose
    skill was not found, what is wrong.
    """

    given: Path | None = None
    search: SkillSearch = field(default_factory=SkillSearch)
    missing: dict[Path, Problem] = field(default_factory=dict)
    tested: dict[Path, InstallableSkill] = field(default_factory=dict)  # By the file of cases.
    _known: dict[Path, InstallableSkill] = field(default_factory=dict)
    _offered: dict[tuple[Path, Path], OfferedSkills] = field(default_factory=dict)

    def for_file(self, file: Path, declared: str | None) -> InstallableSkill:
        self.tested[file] = self._find_for(file, declared)
        return self.tested[file]

    def _find_for(self, file: Path, declared: str | None) -> InstallableSkill:
        beside = (folder / SKILL_FILE for folder in file.parents[:2])
        given = (
            [self.given if self.given.suffix == ".md" else self.given / SKILL_FILE]
            if self.given
            else []
        )
        if given and not given[0].is_file():
            raise InputError.at(given[0], f"does not exist. Give {option('skill')} a folder.")
        for path in (*beside, *given):
            if os.path.lexists(path):
                return self.at(path)
        names = [declared] if declared else list(names_in_the_path(file))
        for name in names:
            if skill := self.named(name, near=file):
                return skill
        return self.stand_in(file, names[0])

    @property
    def has_used_the_given(self) -> bool:
        """Or the skill that it names was read anyway, as one beside its cases."""
        given = self.given and self.given.resolve()
        return any(given in (path, path.parent) for path in self._known)

    def named(self, name: str, near: Path) -> InstallableSkill | None:
        path = self.search.named(name, near)
        return self.at(path) if path else None

    def stand_in(self, file: Path, name: str) -> MissingSkill:
        cause = f"is for the skill {show(name)}, which is not in this project."
        self.missing[file] = Problem(file, f"{cause} Give its folder with {option('skill')}.")
        folder = re.sub(r"[^\w-]+", "-", name).strip("-")[:64] or "skill"
        return MissingSkill(file.parent / folder / SKILL_FILE, project_root(file.parent))

    def beside(self, skill: InstallableSkill) -> OfferedSkills:
        """The skills in its parent folder that a host could offer, itself among them."""
        key = (skill.path.parent.parent, skill.root)
        if key not in self._offered:
            paths = sorted(skill.path.parent.parent.glob(f"*/{SKILL_FILE}"))
            found = (self.at(path) for path in paths if is_inside(path, skill.root))
            self._offered[key] = OfferedSkills(list(filter(_has_description, found)))
        return self._offered[key]

    def siblings(self, skill: InstallableSkill) -> list[InstallableSkill]:
        return [other for other in self.beside(skill).skills if other.path != skill.path]

    def at(self, path: Path) -> InstallableSkill:
        path = path.parent.resolve() / path.name
        if path not in self._known:
            self._known[path] = InstallableSkill(path, project_root(path.parent))
        return self._known[path]


def find_input(written: str, file: Path, skill: InstallableSkill) -> Path:
    """Where a path that a file of cases names is.

    Raises a ValueError that goes on from the path.
    """
    relative = written.replace("\\", "/")
    bases = (skill.path.parent, file.parent, file.parent.parent)
    path = next(filter(os.path.lexists, (base / relative for base in bases)), None)
    if path is None:
        raise ValueError(f"is in neither {display_path(bases[0])} nor {display_path(bases[1])}")
    if not any(is_inside(path, root) for root in (skill.root, project_root(file.parent))):
        raise ValueError("leads outside the project")
    return path


def read_input(
    written: str, file: Path, skill: InstallableSkill, name: str | None = None
) -> dict[str, File]:
    """A file or a folder that a task names, by the paths that it gets in the workspace."""
    relative, real = written.replace("\\", "/"), find_input(written, file, skill).resolve()
    name = name or (Path(relative).as_posix() if stays_inside(relative) else real.name)
    return files_at(real, name, skill)


def files_at(
    real: Path,
    name: str,
    skill: InstallableSkill,
    leave_out: Callable[[str], bool] = lambda _: False,
) -> dict[str, File]:
    """Raises a ValueError that goes on from the path."""
    try:
        if real.is_dir():
            inside = read_folder(real, lambda inner: leave_out(inner) or is_a_lock(real / inner))
        else:
            inside = {"": read_file(real) or File("", 0)}
    except TooManyFilesError as error:
        raise ValueError(str(error)) from None
    if _gives_answers_away(real, inside, skill):
        raise ValueError("would give the agent the answers")
    if any(each.data is None for each in inside.values()):
        raise ValueError(f"is unreadable, has a link in it, or is over {MAX_BYTES_LABEL}")
    return {f"{name}/{each}".rstrip("/"): found for each, found in inside.items()}


def _gives_answers_away(real: Path, names: Collection[str], skill: InstallableSkill) -> bool:
    """An input may be another skill, whole, with a suite of its own."""
    skills = [(real / name).parent for name in names if posixpath.basename(name) == SKILL_FILE]
    others = [folder for folder in skills if folder != skill.path.parent]
    paths = (real / name for name in names)
    return any(holds_answers(path) and not any(map(path.is_relative_to, others)) for path in paths)


def _has_description(skill: InstallableSkill) -> bool:
    try:
        return bool(skill.listing)
    except InputError:
        return False
