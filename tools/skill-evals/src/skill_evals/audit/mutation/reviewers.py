"""Bad reviewers, played against an inventory. They know its titles and severities."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from skill_evals.analysis.scores import step_of
from skill_evals.audit.mutation.answers import Draft
from skill_evals.audit.mutation.mutants import Mutant
from skill_evals.audit.mutation.runner import StepReport
from skill_evals.audit.mutation.target import MutationTarget
from skill_evals.audit.suite import inventories_of
from skill_evals.checks.document_review.inventory import Inventory
from skill_evals.core.case import Case
from skill_evals.core.limits import MAX_ISSUES

Report = dict[str, Any]


def play_reviewers(cases: Sequence[Case]) -> StepReport:
    records = inventories_of(cases)

    def mutant(
        name: str, review: Callable[[Inventory], Any], advice: str, *, may_be_right: bool = False
    ) -> Mutant:
        results = {}
        for case, inventory in records:
            target = MutationTarget(case, [], Draft(None))
            results[case.id.rpartition("/")[2]] = target.grade(json.dumps(review(inventory)))
        return Mutant(name, "", advice, results, may_be_right)

    loose = "Add sound text to the document, or a threshold on precision."
    mutants = [
        mutant("no-list", lambda _: {"result": "Fine."}, "Expect an issue."),
        mutant("flags-nothing", lambda _: {"issues": []}, "Require an issue.", may_be_right=True),
        mutant("flags-everything", lambda each: {"issues": _every_line(each)}, loose),
        mutant("whole-document", lambda each: {"issues": _all_at_once(each)}, loose),
    ]
    return StepReport(step_of(cases[0].id), len(records), mutants, [])


def _kinds(inventory: Inventory) -> list[Report]:
    kinds = dict.fromkeys((each.title, each.severity) for each in inventory.expected)
    return [{"title": title, "severity": severity} for title, severity in kinds or [("Issue", "")]]


def _every_line(inventory: Inventory) -> list[Report]:
    lines = [(n, text) for n, text in enumerate(inventory.document.lines, 1) if text.strip()]
    reports = [k | {"quote": text, "start_line": n} for n, text in lines for k in _kinds(inventory)]
    return reports[:MAX_ISSUES]


def _all_at_once(inventory: Inventory) -> list[Report]:
    everything = {"start_line": 1, "end_line": len(inventory.document.lines)}
    return [kind | everything for kind in _kinds(inventory)]
