"""Puts together the findings that say the same thing in several places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from skill_evals.audit.lint.rule import Finding


@dataclass(frozen=True)
class Repeated:
    """A finding, and the later ones that repeat it."""

    first: Finding
    others: list[Finding]


def without_repeats(findings: Iterable[Finding]) -> list[Repeated]:
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.severity, _gist(finding)), []).append(finding)
    return [Repeated(first, others) for first, *others in groups.values()]


def _gist(finding: Finding) -> str:
    """`evals[3]: has no task` repeats `evals[2]: has no task`."""
    if finding.rule.is_a_habit:
        return ""
    return re.sub(r"\[\d+\]| \(line \d+\)", "", finding.problem.message)
