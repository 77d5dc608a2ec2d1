"""Finds where a project keeps its skills and suites, so that new ones go beside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.discovery import FIXTURES, DiscoveredSuites
from skill_evals.suites.project import marked_root
from skill_evals.suites.readers.fixtures.step import step_id
from skill_evals.suites.skill_names import skill_name


@dataclass(frozen=True)
class Layout:
    """The folders in which a project keeps its skills and suites."""

    root: Path

    @classmethod
    def here(cls) -> "Layout":
        return cls(marked_root(Path.cwd()) or Path.cwd())

    @cached_property
    def found(self) -> DiscoveredSuites:
        return DiscoveredSuites.under(self.root)

    @property
    def skills_folder(self) -> Path:
        if (usual := self.root / "skills").is_dir():
            return usual
        holders = (path.parent.parent for path in self.found.skills if path.parent != self.root)
        return _commonest(holders) or usual

    def suites_folder(self, skill: Path) -> Path:
        """The folder that holds, or is to hold, the steps of this skill."""
        name = skill_name(skill.parent)
        holders = [fixtures.parent.parent for fixtures in sorted(self.found.steps)]
        own = (f.parent.parent for f in self.found.steps if step_id(f).startswith(f"{name}/"))
        if known := min(own, default=None):
            return known
        usual = _commonest(holders)
        if usual and (usual.parent / SKILL_FILE).exists() and usual.name == "evals":
            return skill.parent / "evals"
        return (_commonest(holder.parent for holder in holders) or self.root / "evals") / name

    def skill(self, given: str) -> Path:
        """Find a skill's file, given its name, its folder or its file."""
        file = Path(given) if given.lower().endswith(".md") else Path(given, SKILL_FILE)
        if file.is_file():
            return file.parent.resolve() / file.name
        named = {path: skill_name(path.parent) for path in self.found.skills}
        return _only(given, named, "skill", "Create it with `skill-eval new skill`.")

    def likeliest_skill(self, names: Iterable[str]) -> Path:
        """The first of these that the project has or, failing that, its only skill."""
        known = {skill_name(path.parent) for path in self.found.skills}
        if name := next((each for each in names if each in known), None):
            return self.skill(name)
        if len(self.found.skills) == 1:
            return min(self.found.skills)
        raise SkillEvalError(f"say which skill it tests: new task SKILL. {did_you_mean('', known)}")

    def step(self, given: str) -> Path:
        """Find a step's fixtures folder, given its id, its name or its folder."""
        for folder in (Path(given), Path(given, FIXTURES)):
            if folder.resolve().name == FIXTURES and folder.is_dir():
                return folder.resolve()
        named = {f: step_id(f) if "/" in given else f.parent.name for f in self.found.steps}
        return _only(given, named, "step", "Create it with `skill-eval new step`.")


def _commonest(folders: Iterable[Path]) -> Path | None:
    return next((folder for folder, _ in Counter(sorted(folders)).most_common(1)), None)


def _only(given: str, named: dict[Path, str], kind: str, advice: str) -> Path:
    fitting = sorted(path for path, name in named.items() if name == given)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        paths = " or ".join(map(display_path, fitting[:4]))
        raise SkillEvalError(f"several {kind}s are named {show(given)}. Give its path: {paths}.")
    hint = did_you_mean(given, set(named.values())) if named else advice
    raise SkillEvalError(f"there is no {kind} {show(given)}. {hint}")
