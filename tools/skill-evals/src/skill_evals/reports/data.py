"""A run as the JSON that `--json` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from skill_evals.core.model import Role
from skill_evals.engine.events import ArmRecord
from skill_evals.engine.run import Result, Run
from skill_evals.reports.gates import Decision
from skill_evals.reports.summary import Spend, Tally


def run_data(run: Run, decision: Decision) -> dict[str, Any]:
    results = list(run.results())
    judge = run.header.judge
    return {
        "version": 1,
        "exit_status": decision.status,
        "stopped": run.cut_short,
        "findings": [asdict(finding) for finding in decision.shown],
        "arms": [_arm(arm, list(run.results(arm))) for arm in run.header.arms],
        "judge": judge and {"name": judge.name, **asdict(Spend.of(results, Role.JUDGE, judge))},
        "cases": [_case(result) for result in results],
    }


def _arm(arm: ArmRecord, results: Sequence[Result]) -> dict[str, Any]:
    spend = Spend.of(results, Role.MODEL, arm.model)
    return {"name": arm.name, **asdict(Tally.of(results)), **asdict(spend)}


def _case(result: Result) -> dict[str, Any]:
    return {
        "id": result.case.id,
        "arm": result.arm.name,
        "verdict": result.verdict,
        "reasons": result.reasons,
        "replayed": result.replayed,
    }
