"""A run as the JSON that `--json` prints."""

from dataclasses import asdict
from typing import Any

from skill_evals.analysis.arms import arms_of
from skill_evals.analysis.comparison import comparisons_in
from skill_evals.analysis.decision import Decision
from skill_evals.analysis.savings import Saved
from skill_evals.core.model import Role
from skill_evals.reports.comparison_text import arm_data, comparison_data
from skill_evals.runlog.check_counts import CheckTally
from skill_evals.runlog.run import Result, Run
from skill_evals.runlog.summary import Spend


def run_data(run: Run, decision: Decision) -> dict[str, Any]:
    results = list(run.results())
    judge = run.header.judge
    return {
        "version": 1,
        "exit_status": decision.status,
        "stopped": run.cut_short,
        "partial": run.header.scope.partial or None,
        "findings": [asdict(finding) for finding in decision.in_full],
        "arms": [arm_data(arm) for arm in arms_of(run)],
        "comparisons": [comparison_data(each) for each in comparisons_in(run)],
        "judge": judge and {"name": judge.name, **asdict(Spend.of(results, Role.JUDGE, judge))},
        "saved": asdict(Saved.of(results)),
        "cases": [_case(result) for result in results],
    }


def _case(result: Result) -> dict[str, Any]:
    return {
        "id": result.case.id,
        "arm": result.arm.name,
        "verdict": result.verdict,
        "checks": asdict(CheckTally.of([result])),
        "score": result.score,
        "reasons": result.reasons,
        "replayed": result.replayed,
    }
