"""Finds the cases against which a skill is improved, and names what is left out."""

from collections.abc import Sequence
from pathlib import Path

from skill_evals.analysis.decision import GateNote
from skill_evals.audit.suite import can_pass
from skill_evals.core.case import Case, is_critical
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, listed
from skill_evals.improve.parts import Part
from skill_evals.suites.loading import load, raise_for_problems, with_strays
from skill_evals.suites.selection import Note, folded
from skill_evals.suites.skills import InstallableSkill


def cases_for(
    skill: InstallableSkill, part: Part | None, note: Note
) -> tuple[Part, list[Case], list[GateNote]]:
    """The part to work on, its cases, and notes on what is not used."""
    loaded = with_strays(load([skill.root]))
    own = [case for case in loaded.cases if _is_of(skill, case)]
    warnings = list(folded([w for w in loaded.warnings if _is_among(w.path, skill, own)]))
    for line in warnings:
        note(f"warning: {line}")
    active = [case for case in own if not case.skip]
    raise_for_problems(active)
    sound = [case for case in active if can_pass(case)]
    if left_out := [case.id for case in active if not can_pass(case)]:
        note(f"Left out {count(len(left_out), 'case')} that cannot pass: {listed(left_out)}.")
    if part is None:
        part = Part.BODY if any(map(Part.BODY.is_tested_by, sound)) else Part.DESCRIPTION
    if not (cases := list(filter(part.is_tested_by, sound))):
        needed = "trigger queries" if sound else "cases"
        raise SkillEvalError(f"{display_path(skill.path)} has no {needed} to improve it against.")
    used = {case.id for case in cases}
    unused = {
        "Warnings": warnings,
        "Critical, and not run in this search": [
            case.id for case in own if is_critical(case.tags) and case.id not in used
        ],
    }
    notes = [GateNote(ExitCode.OK, text, tuple(items)) for text, items in unused.items() if items]
    return part, cases, notes


def _is_of(skill: InstallableSkill, case: Case) -> bool:
    if source := case.input.source:
        return source.path.resolve() == skill.path.resolve()
    return skill.name in case.id.split("/") or skill.path.parent in case.path.parents


def _is_among(path: Path, skill: InstallableSkill, own: Sequence[Case]) -> bool:
    """Whether it stands with the skill, or with its cases."""
    folders = {skill.path.parent, *(case.path.parent for case in own)}
    named = path.is_relative_to(skill.root) and skill.name in path.relative_to(skill.root).parts
    return named or not folders.isdisjoint(path.parents)
