"""The document checks that a project's skills declare. There is nothing to register."""

from collections.abc import Sequence
from pathlib import Path

from skill_evals.core.errors import InputError, Problem, SkillEvalError, display_path
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.skill.declaration import Declaration, read_declaration, sharing_a_type
from skill_evals.skill.document import SkillDocument
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.project import ProjectFiles, project_root


def declared_checks(folder: Path) -> list[Declaration]:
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
    if not declared:
        where = display_path(folder)
        raise SkillEvalError(f"no skill under {where} has a document_check block in its metadata.")
    return sorted(declared, key=lambda check: (check.category, check.title))


def choose(
    checks: Sequence[Declaration], names: Sequence[str], presets: Sequence[str]
) -> list[Declaration]:
    """The checks that were asked for or, by default, all that are not experimental."""
    for name in names:
        if not any(_is_named(check, name) for check in checks):
            hint = did_you_mean(name, [check.type for check in checks])
            raise SkillEvalError(f"there is no check {show(name)}. {hint}")
    known = {preset for check in checks for preset in check.presets}
    for preset in presets:
        if preset not in known:
            hint = did_you_mean(preset, known)
            raise SkillEvalError(f"there is no preset {show(preset)}. {hint}")
    if names or presets:
        named = [check for check in checks if any(_is_named(check, name) for name in names)]
        return [check for check in checks if check in named or set(presets) & set(check.presets)]
    if not (settled := [check for check in checks if not check.experimental]):
        raise SkillEvalError("every check here is experimental. Name one with --check.")
    return settled


def _is_named(check: Declaration, name: str) -> bool:
    return name in (check.type, check.path.parent.name)
