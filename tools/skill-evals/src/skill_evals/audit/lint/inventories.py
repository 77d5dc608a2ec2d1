"""Rules on `dataset.yaml` inventories."""

from collections.abc import Iterator, Sequence

from skill_evals.audit.lint.rule import RuleSet, Severity
from skill_evals.audit.suite import inventories_of
from skill_evals.checks.document_review.edits import is_met_unedited
from skill_evals.checks.document_review.issues import output_spec
from skill_evals.core.case import Case
from skill_evals.core.errors import Problem

RULES = RuleSet[Sequence[Case]]()
_SPECS_WITHOUT_EDITS = [output_spec(with_edits=False, with_citations=c) for c in (False, True)]


@RULES.add("no-clean-document", Severity.WARNING)
def _no_clean_document(cases: Sequence[Case]) -> Iterator[Problem]:
    """Every record of an inventory expects an issue.

    Why: Nothing shows that the reviewer can leave a sound document alone.
    Fix: Add a record with no expected_issues.
    """
    if (records := inventories_of(cases)) and all(each.expected for _, each in records):
        yield Problem(cases[0].path, "It has no clean document.")


@RULES.add("no-decoys", Severity.WARNING)
def _no_decoys(cases: Sequence[Case]) -> Iterator[Problem]:
    """No record of an inventory has a decoy.

    Why: Nothing tempts the reviewer with a sound passage that looks like an issue.
    Fix: Add a decoy for each exclusion that the skill states.
    """
    if (records := inventories_of(cases)) and not any(each.decoys for _, each in records):
        yield Problem(cases[0].path, "It has no decoys.")


@RULES.add("edit-already-met", Severity.WARNING)
def _edit_already_met(cases: Sequence[Case]) -> Iterator[Problem]:
    """The unedited sentence already has the phrases that an edit must give.

    Why: An edit that mends nothing passes.
    Fix: Put the new wording under must_include, or the old under must_not_include.
    """
    for case, inventory in inventories_of(cases):
        for expected in inventory.expected:
            if is_met_unedited(inventory.document, expected):
                yield Problem(case.path, f"No edit is needed to pass {expected}.", case.line)


@RULES.add("unasked-edit", Severity.ERROR)
def _unasked_edit(cases: Sequence[Case]) -> Iterator[Problem]:
    """An inventory expects edits of a check that does not propose them.

    Why: The prompt never asks for one, so a right review fails.
    Fix: Set propose_edits in the skill, or stop expecting edits.
    """
    for case, inventory in inventories_of(cases):
        expects = any(each.edit_expected or each.must_include for each in inventory.expected)
        if expects and case.input.output_spec in _SPECS_WITHOUT_EDITS:
            yield Problem(case.path, f"{case.id} expects an edit.", case.line)
            return
