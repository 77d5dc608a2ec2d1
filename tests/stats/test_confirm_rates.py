"""How often `--confirm` hides a regression, by simulation through the engine and the gates."""

import random
import re
from dataclasses import replace

import pytest

import skill_evals
from skill_evals.analysis.gates import Gates
from skill_evals.engine.evaluate import evaluate_blocking
from skill_evals.engine.options import RunOptions
from skill_evals.engine.plan import FollowUp
from skill_evals.engine.prepare import prepare
from support.project import REPO

CASES = 400
FAILURE_RATES = (0.05, 0.3, 0.5, 0.8, 1)


def share_excused(case, root, confirm, failure_rate):
    """Of the cases that failed their first try."""
    dice, seen = random.Random(1), set()

    async def model(system, user):
        fails = user not in seen or dice.random() < failure_rate
        seen.add(user)
        return '{"class": "QUESTION"}' if fails else '{"class": "BUG"}'

    cases = [
        replace(case, id=f"a/b/{n}", input=replace(case.input, user_prompt=f"Case {n}."))
        for n in range(CASES)
    ]
    follow_up = FollowUp((), Gates().reruns)
    options = RunOptions(
        root=root, cases=cases, models=[model], jobs=1, confirm=confirm, follow_up=follow_up
    )
    notes = Gates().decide(evaluate_blocking(prepare(options))).findings
    return sum(len(note.items) for note in notes if "slips" in note.text) / CASES


@pytest.mark.parametrize("confirm", [1, 3])
def test_the_manual_has_the_simulated_rates(project, confirm):
    project.case()
    [case] = skill_evals.load_cases("evals")
    rates = [f"{share_excused(case, project.root, confirm, p):.0%}" for p in FAILURE_RATES]
    manual = (REPO / "docs" / "gates.md").read_text(encoding="utf-8")
    row = re.search(rf"^\| `--confirm {confirm}` \|(.*)\|$", manual, re.MULTILINE)
    assert [cell.strip() for cell in row[1].split("|")] == rates
