"""Each shipped case accepts its example of a good reply, and rejects its bad ones."""

import pytest

from skill_evals.checks.grading import grade_locally
from skill_evals.core.transcript import Transcript
from skill_evals.suites.loading import load
from support.project import REPO

EVERYTHING = load([REPO / "tools/skill-evals/evals"]).cases
CASES = [case for case in EVERYTHING if case.input.kind == "step"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_example_replies(case):
    assert case.problems == ()
    for pattern, verdicts in (("pass-*.txt", {"PASS", "MANUAL"}), ("fail-*.txt", {"FAIL"})):
        replies = [
            path.read_text(encoding="utf-8") for path in case.path.glob(f"replies/{pattern}")
        ]
        assert replies
        assert {grade_locally(case, Transcript(text)).verdict for text in replies} <= verdicts


def test_every_skill_has_a_suite_with_every_kind_of_case():
    # A document check has an inventory instead of steps, which test_own_checks.py covers.
    tested = {
        case.id.split("/")[0] for case in EVERYTHING if case.input.kind in ("step", "inventory")
    }
    assert tested == {p.name for p in REPO.glob("skills/*")}
    for step in {case.path.parent for case in CASES}:
        tags = {tag for case in CASES if case.path.parent == step for tag in case.tags}
        assert tags >= {"clear", "unclear", "look-alike", "injection"}
