"""Finds the suites below the paths that the user gave."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

from skill_evals.core.errors import Problem, SkillEvalError, display_path
from skill_evals.core.limits import MAX_DEPTH
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.formats import INVENTORY, LOCK_SUFFIX, format_of, is_a_lock, lock_beside
from skill_evals.suites.lookalikes import cases_inside, lookalikes
from skill_evals.suites.project import git_work_tree, is_inside
from skill_evals.suites.readers.fixtures.case import EXPECTED, REPORT
from skill_evals.suites.readers.fixtures.step import CASE_PREFIX, CONFIG, SYSTEM_PROMPT
from skill_evals.suites.readers.plugin_evals import CASE_YAML, PROMPT_MD
from skill_evals.suites.readers.tasks import TASKS
from skill_evals.suites.set_aside import Aside, why_set_aside

FIXTURES = "fixtures"
EXERCISE = "exercise.yaml"

_NOT_A_CASE = f"is not run: a case is a folder named {CASE_PREFIX}*, directly in {FIXTURES}"
_NEVER_SUITES = {"node_modules", "site-packages", "__pycache__"}


@dataclass
class DiscoveredSuites:
    """The suites and skills found under some paths, before they are read.

    `steps` has the case folders of each fixtures folder. `problems` and `warnings` are about what
    looked like a suite but is not one. `aside` has the files and skills that stand in a template,
    a left-over workspace or a folder of inputs. Such a skill is not among the `skills`.
    """

    steps: dict[Path, set[Path]] = field(default_factory=dict)
    whole_steps: set[Path] = field(default_factory=set)  # Not those of which one case was named.
    files: set[Path] = field(default_factory=set)
    skills: set[Path] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    aside: dict[Path, Aside] = field(default_factory=dict)
    _visited: set[Path] = field(default_factory=set)

    @classmethod
    def under(cls, path: Path) -> "DiscoveredSuites":
        found = cls()
        found.add(path)
        return found

    def add(self, given: Path) -> None:
        if not given.exists():
            raise SkillEvalError(f"{display_path(given)} does not exist.")
        if not given.is_dir():
            in_a_step = FIXTURES in given.resolve().parts[-3:] and not is_a_file_of_cases(given)
            if in_a_step or not (given.suffix in (".json", ".yaml", ".yml") or format_of(given)):
                advice = "Give a case's folder, or one above it."
                raise SkillEvalError(f"{display_path(given)} is a file. {advice}")
            self.files.add(given.parent.resolve() / given.name)
            self.warnings += _locks_it_may_have_left(given.parent.resolve() / given.name)
            return
        # A case that is itself a link still belongs to the step in which it stands.
        parent = given.absolute().parent.resolve()
        folder = parent / given.name if given.name.startswith(CASE_PREFIX) else given.resolve()
        if folder.name.startswith(CASE_PREFIX) and folder.parent.name == FIXTURES:
            self.steps.setdefault(folder.parent, set()).add(folder)
        else:
            self._walk(folder.resolve(), git_work_tree(folder) or folder.resolve())

    def merge(self, other: "DiscoveredSuites") -> None:
        for fixtures, cases in other.steps.items():
            self.steps.setdefault(fixtures, set()).update(cases)
        self.whole_steps |= other.whole_steps
        # A file that one of the paths names outright is not set aside.
        wanted = (self.files - self.aside.keys()) | (other.files - other.aside.keys())
        self.skills |= other.skills
        self.files |= other.files
        both = (self.aside | other.aside).items()
        self.aside = {p: why for p, why in both if p not in wanted and p not in self.skills}
        self.problems += [each for each in other.problems if each not in self.problems]
        self.warnings += [each for each in other.warnings if each not in self.warnings]

    def _walk(self, folder: Path, root: Path, aside: Aside | None = None) -> None:
        if folder in self._visited:
            return
        self._visited.add(folder)
        if folder.parent.name == "exercises" and (folder / EXERCISE).exists():
            return  # The source of one of our course's exercises, which is broken on purpose.
        children = self._subfolders(folder, root)
        self._take_files(folder, aside)
        if self._take_plugin_eval(folder):
            return
        is_a_step = folder.name == FIXTURES and self._take_step(folder, children)
        if is_a_step or self._take_misplaced_case(folder):
            return
        if os.path.lexists(folder / SKILL_FILE):
            self._take_skill(folder / SKILL_FILE, aside)
        for child in children:
            if not child.is_symlink():
                self._walk(child, root, _stronger(aside, why_set_aside(child)))
            elif is_inside(child, root):
                self._walk(child.resolve(), root, _aside_below(root, child.resolve()))
            elif _may_hold_suites(child):
                advice = "To run what is there, give its real path."
                self.problems.append(Problem(child, f"leads outside the project. {advice}"))

    def _take_files(self, folder: Path, aside: Aside | None) -> None:
        files = _files_in(folder)
        if folder.name == FIXTURES:  # A step may have thousands of cases.
            files = [each for each in files if each.suffix or not each.name.startswith(CASE_PREFIX)]
        suites = list(filter(is_a_file_of_cases, files))
        self.files.update(suites)
        if aside:
            self.aside |= dict.fromkeys(suites, aside)
        if aside in (None, Aside.INPUT) and folder.name != FIXTURES:
            gone = "is the lock of a suite that is gone. Restore the suite, or delete the lock."
            locks = filter(is_a_lock, files)
            self.problems += [Problem(lock, gone) for lock in locks if _is_an_orphan(lock, suites)]
        if aside is not Aside.WORKSPACE:  # A run's own output looks much like its cases.
            self.warnings += lookalikes(folder, [path for path in files if path not in self.files])

    def _take_plugin_eval(self, folder: Path) -> bool:
        """All that is below such a case belongs to it."""
        if not any(folder / name in self.files for name in (CASE_YAML, PROMPT_MD)):
            return False
        self.warnings += cases_inside(folder)
        return True

    def _take_misplaced_case(self, folder: Path) -> bool:
        if not all((folder / name).exists() for name in (REPORT, EXPECTED)):
            return False
        if not folder.name.startswith(CASE_PREFIX):
            self.warnings.append(Problem(folder, _NOT_A_CASE))
            return False
        advice = f"Move it to <skill>/<step>/{FIXTURES}/."
        self.problems.append(Problem(folder, f"is not in a {FIXTURES} folder. {advice}"))
        return True

    def _take_skill(self, path: Path, aside: Aside | None) -> None:
        if aside:
            self.aside[path] = aside
        else:
            self.skills.add(path)

    def _take_step(self, folder: Path, children: list[Path]) -> bool:
        cases = {child for child in children if child.name.startswith(CASE_PREFIX)}
        others = (child for child in children if child not in cases and not child.is_symlink())
        strays = [found.parent for child in others for found in child.glob(f"**/{REPORT}")]
        strays = [stray for stray in strays if (stray / EXPECTED).exists()]
        configured = any((folder / name).exists() for name in (CONFIG, SYSTEM_PROMPT))
        if not (cases or strays or (configured and folder / INVENTORY not in self.files)):
            return False
        self.steps.setdefault(folder, set()).update(cases)
        self.whole_steps.add(folder)
        self.warnings += [Problem(stray, _NOT_A_CASE) for stray in strays]
        return True

    def _subfolders(self, folder: Path, root: Path) -> list[Path]:
        if len(folder.parts) - len(root.parts) > MAX_DEPTH:
            cause = f"is deeper than the limit of {MAX_DEPTH} levels of folders."
            self.warnings.append(Problem(folder, f"{cause} Move up any suite that is below it."))
            return []
        try:
            with os.scandir(folder) as entries:
                names = sorted(entry.name for entry in entries if _is_folder(entry))
        except OSError as error:
            self.problems.append(Problem(folder, f"cannot be read: {error.strerror}."))
            return []
        shown = (n for n in names if not n.startswith(".") and n not in _NEVER_SUITES)
        hidden = (folder / n for n in names if n.startswith(".") and n != ".git")
        wanted = (each for top in hidden for each in _wanted_in_hidden(top))
        return [*(folder / name for name in shown), *filter(os.path.isdir, wanted)]


def _wanted_in_hidden(folder: Path) -> list[Path]:
    """Skills and their suites are kept in such places as .agents/skills and .github/evals."""
    if folder.name == ".evals":
        return [folder]
    names = ["skills", "evals", "evaluations"]
    if folder.name == ".github":  # In a client's own folder, plugins are only installed copies.
        names.append("plugins")
    return [folder / name for name in names]


def discover(paths: Iterable[Path]) -> DiscoveredSuites:
    """Find the suites. A path with none is an error, so that a moved suite cannot go unnoticed."""
    found = DiscoveredSuites()
    for path in paths:
        here = DiscoveredSuites.under(path)
        if not (here.steps or here.files or here.problems):
            steps = f"<skill>/<step>/{FIXTURES}/{CASE_PREFIX}*/"
            layout = f"{steps}, {TASKS}, trigger sets, {INVENTORY}, eval.yaml and plugin evals"
            cause = f"no cases under {display_path(path)}: looked for {layout}."
            raise SkillEvalError("\n".join([cause, *map(str, here.warnings)]))
        found.merge(here)
    found.warnings = [each for each in found.warnings if each.path not in found.files]
    return found


def is_a_file_of_cases(path: Path) -> bool:
    return format_of(path) is not None


def holds_answers(path: Path) -> bool:
    """Whether it is a file with answers, a step's fixtures, or a folder with such a file."""
    if not path.is_dir():
        is_expected_json = path.name == EXPECTED and (path.parent / REPORT).exists()
        return is_expected_json or is_a_file_of_cases(path)
    is_a_step = path.name == FIXTURES and any(path.glob(f"{CASE_PREFIX}*"))
    return is_a_step or any(map(is_a_file_of_cases, _files_in(path)))


def _locks_it_may_have_left(file: Path) -> list[Problem]:
    """A frozen suite that is renamed leaves its lock behind."""
    if lock_beside(file).exists():
        return []
    files = _files_in(file.parent)
    locks = (each for each in files if each.name.endswith(LOCK_SUFFIX) and is_a_lock(each))
    why = f"is the lock of a suite that is gone. If that is now {file.name}, it is not frozen."
    return [Problem(lock, why) for lock in locks if _is_an_orphan(lock, files)]


def _is_an_orphan(lock: Path, beside: Iterable[Path]) -> bool:
    if lock.name.endswith(LOCK_SUFFIX):
        stem = lock.name.removesuffix(LOCK_SUFFIX)
        return not (lock.with_name(f"{stem}.json").exists() or stem in (p.stem for p in beside))
    return not any(any(lock.parent.rglob(name)) for name in (CASE_YAML, PROMPT_MD))


def _stronger(above: Aside | None, here: Aside | None) -> Aside | None:
    """All that is in a template or a workspace stays set aside for that reason."""
    return here or above if above in (None, Aside.INPUT) else above


def _aside_below(root: Path, folder: Path) -> Aside | None:
    """A link does not set aside what it leads to. That depends on where it really is."""
    inside = (each for each in (*reversed(folder.parents), folder) if root in each.parents)
    return reduce(_stronger, map(why_set_aside, inside), None)


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # A broken link named like a case must become a problem, and not vanish.
    if entry.is_symlink():
        return entry.name.startswith(CASE_PREFIX) or Path(entry.path).is_dir()
    return entry.is_dir()


def _may_hold_suites(link: Path) -> bool:
    names = (FIXTURES, TASKS, INVENTORY, "*trigger*.json", "eval*.yaml", "case.yaml", "graders")
    below = (f"{'*/' * depth}{name}" for depth in range(3) for name in names)
    return link.name == FIXTURES or any(any(link.glob(pattern)) for pattern in below)
