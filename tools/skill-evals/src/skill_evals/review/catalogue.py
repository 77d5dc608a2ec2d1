"""The document checks that a project's skills declare, and the bundled ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.errors import InputError, Problem, SkillEvalError, display_path
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.skill.declaration import Declaration, read_declaration, sharing_a_type
from skill_evals.skill.document import SkillDocument
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.project import ProjectFiles, project_root

_PACKAGED = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class Catalogue:
    """The checks to choose from. Those `on_request` run only when they are named."""

    usual: Sequence[Declaration]
    on_request: Sequence[Declaration]

    @classmethod
    def of(cls, folder: Path, *, must_have_some: bool = False) -> "Catalogue":
        """The folder's own checks, or else the bundled ones. Its own wins where a name is taken."""
        own = _declared_checks(folder)
        if must_have_some and not own:
            where = display_path(folder)
            raise SkillEvalError(f"no skill under {where} has a document_check in its metadata.")
        # In a checkout they stand among the project's other skills.
        packaged = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[5] / "skills"
        names = {name for check in own for name in (check.type, check.path.parent.name)}
        bundled = [c for c in _declared_checks(packaged) if not any(_is_named(c, n) for n in names)]
        return cls(own, bundled) if own else cls(bundled, ())

    def choose(
        self, names: Sequence[str], presets: Sequence[str], *, has_sources: bool = False
    ) -> list[Declaration]:
        """The checks that were asked for or, by default, the usual ones less the experimental.

        With no sources, one that needs them is taken only if it is named.
        """
        checks = [*self.usual, *self.on_request]
        able = [check for check in self.usual if has_sources or not check.needs_sources]
        for name in names:
            if not any(_is_named(check, name) for check in checks):
                hint = did_you_mean(name, [check.type for check in checks])
                raise SkillEvalError(f"there is no check {show(name)}. {hint}")
        known = {preset for check in self.usual for preset in check.presets}
        for preset in presets:
            if preset not in known:
                hint = did_you_mean(preset, known)
                raise SkillEvalError(f"there is no preset {show(preset)}. {hint}")
        if names or presets:
            named = [check for check in checks if any(_is_named(check, name) for name in names)]
            in_a_preset = [check for check in able if set(presets) & set(check.presets)]
            chosen = [check for check in checks if check in named or check in in_a_preset]
        else:
            chosen = [check for check in able if not check.experimental]
        if not chosen:
            cause = "every such check is experimental, or needs sources."
            raise SkillEvalError(f"{cause} Name one with --check.")
        return chosen


def _declared_checks(folder: Path) -> list[Declaration]:
    """The checks under a folder, by category and title. Raises if any of them is malformed."""
    checks, problems = [], list[Problem]()
    for path in sorted(DiscoveredSuites.under(folder).skills):
        files = ProjectFiles(project_root(path.parent))
        try:
            checks.append(read_declaration(path, SkillDocument(files.text(path) or "")))
        except InputError as error:
            problems += error.problems
        problems += files.problems
    declared = list(filter(None, checks))
    if problems := problems + list(sharing_a_type(declared)):
        raise InputError(problems)
    return sorted(declared, key=lambda check: (check.category, check.title))


def _is_named(check: Declaration, name: str) -> bool:
    return name in (check.type, check.path.parent.name)
