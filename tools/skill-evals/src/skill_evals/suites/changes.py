"""Which cases differ from those of the merge base with a git revision."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.case import HOLDOUT, Case, is_critical
from skill_evals.core.errors import SkillEvalError
from skill_evals.suites.git import Repository
from skill_evals.suites.loading import load


@dataclass(frozen=True)
class Changes:
    """The cases that changed, each by id with the reason, and those that were removed."""

    reasons: dict[str, str]
    removed: list[str]


def changes_since(
    ref: str, paths: Sequence[Path], cases: Sequence[Case], *, exact: bool
) -> Changes:
    before: dict[str, Case] = {}
    for repository in dict.fromkeys(Repository.holding(path) for path in paths):
        with repository.suites_at(repository.merge_base(ref)) as root:
            for path in paths:
                if (real := path.resolve()).is_relative_to(repository.root):
                    before |= _cases_under(root / real.relative_to(repository.root), exact)
    reasons = {case.id: why for case in cases if (why := _difference(before.get(case.id), case))}
    present = {case.id for case in cases}
    return Changes(reasons, [case_id for case_id in before if case_id not in present])


def _cases_under(path: Path, exact: bool) -> dict[str, Case]:
    try:
        return {case.id: case for case in load([path], exact=exact).cases}
    except SkillEvalError:  # There was no suite here then.
        return {}


def _difference(before: Case | None, now: Case) -> str:
    if before is None:
        return "it is new"
    if before.problems or now.problems:
        return "it is broken" if now.problems else "it was broken"
    parts = {
        "the skill's text": before.input.skill_text != now.input.skill_text,
        "a file of the skill": before.input.skill_text == now.input.skill_text
        and _skills(before) != _skills(now),
        "the output spec": before.input.output_spec != now.input.output_spec,
        "the input": _input(before) != _input(now),
        "the checks": before.checks_sha256 != now.checks_sha256,
        "whether it is skipped": bool(before.skip) != bool(now.skip),
        "whether it is holdout": (HOLDOUT in before.tags) != (HOLDOUT in now.tags),
        "the threshold": (before.bar and before.bar.threshold) != (now.bar and now.bar.threshold),
        "whether it is critical": is_critical(before.tags) != is_critical(now.tags),
    }
    changed = " and ".join(part for part, differs in parts.items() if differs)
    return changed and f"{changed} changed"


def _skills(case: Case) -> str | None:
    return case.input.task.skills_sha256 if case.input.task else None


def _input(case: Case) -> tuple[str, str | None]:
    return case.input.user_prompt, case.input.task.inputs_sha256 if case.input.task else None
