"""A run of tasks as the files that the viewer of Anthropic's skill-creator reads."""

import json
import re
from collections.abc import Sequence
from itertools import count, groupby
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from skill_evals.core.case import CaseKind
from skill_evals.core.check import Status
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.work import File
from skill_evals.runlog.events import CURRENT_SKILL, NO_SKILL
from skill_evals.runlog.run import Result, Run, Trial

_CONFIGURATIONS = {CURRENT_SKILL: "with_skill", NO_SKILL: "without_skill"}
_MEASURES = ("pass_rate", "time_seconds", "tokens")


def export(run: Run, folder: Path) -> dict[Path, dict[str, File]]:
    """The files of a new iteration for each skill, so that nothing is overwritten."""
    if len(run.header.arms_under_test) > 1:
        raise SkillEvalError("--skill-creator takes a run of one model.")
    exported = (result for result in run.results() if result.arm.skill in _CONFIGURATIONS)
    tasks = [r for r in exported if r.case.kind is CaseKind.TASK]
    skills = {s: list(own) for s, own in groupby(tasks, lambda r: r.case.id.partition("/")[0])}
    if not skills:
        raise SkillEvalError("--skill-creator needs a run of evals.json tasks, and this has none.")
    exports = {}
    for skill, results in skills.items():
        holder = folder / _safe(skill) if len(skills) > 1 else folder
        iterations = (holder / f"iteration-{number}" for number in count(1))
        exports[next(p for p in iterations if not p.exists())] = _iteration(run, skill, results)
    return exports


def _iteration(run: Run, skill: str, results: Sequence[Result]) -> dict[str, File]:
    files, runs = {}, []
    several_files = len({result.case.path for result in results}) > 1
    for result in results:
        name = _safe(result.case.id.split("/", 1 if several_files else 2)[-1])
        eval_id = int(name) if name.isdecimal() else name
        configuration = _CONFIGURATIONS[result.arm.skill]
        about = {"eval_id": eval_id, "prompt": result.case.user}
        files[f"eval-{name}/eval_metadata.json"] = _json(about)
        for trial in result.trials:
            place, grading = f"eval-{name}/{configuration}/run-{trial.key.repeat}", _grading(trial)
            files[f"{place}/grading.json"] = _json(grading)
            files |= {f"{place}/outputs/{path}": file for path, file in _outputs(trial).items()}
            runs.append(
                {
                    "eval_id": eval_id,
                    "configuration": configuration,
                    "run_number": trial.key.repeat,
                    "result": grading["summary"] | _effort(trial),
                    "expectations": grading["expectations"],
                }
            )
    metadata = {
        "skill_name": skill,
        "executor_model": run.header.arms_under_test[0].model.name,
        "timestamp": run.header.started,
        "evals_run": list(dict.fromkeys(each["eval_id"] for each in runs)),
        "runs_per_configuration": run.header.settings.repeats,
    }
    benchmark = {"metadata": metadata, "runs": runs, "run_summary": _summary(runs)}
    return files | {"benchmark.json": _json(benchmark)}


def _grading(trial: Trial) -> dict[str, Any]:
    """The format knows only passed or not, so what is still open has not passed, and says why."""
    expectations = [
        {"text": o.name, "passed": o.status is Status.HELD, "evidence": f"{o.status}: {o.got}"}
        for o in trial.grade.outcomes
        if o.status is not Status.EXCUSED
    ]
    passed, total = sum(each["passed"] is True for each in expectations), len(expectations)
    summary = {"passed": passed, "failed": total - passed, "total": total}
    return {"expectations": expectations, "summary": summary | {"pass_rate": passed / (total or 1)}}


def _outputs(trial: Trial) -> dict[str, File]:
    reply = trial.reply
    text = File.of((reply.text if reply else "").encode(errors="replace"))
    return {"final-text.md": text} | (reply.work.files if reply and reply.work else {})


def _effort(trial: Trial) -> dict[str, Any]:
    usage = trial.reply and trial.reply.usage
    tokens = usage and usage.prompt_tokens + usage.output_tokens
    return {"time_seconds": trial.reply and trial.reply.seconds, "tokens": tokens}


def _summary(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name in _CONFIGURATIONS.values():
        if own := [each["result"] for each in runs if each["configuration"] == name]:
            summary[name] = {key: _spread([result[key] for result in own]) for key in _MEASURES}
    delta = {}
    for key in _MEASURES:
        means = [each[key]["mean"] for each in summary.values()]
        if len(means) == 2 and None not in means:
            delta[key] = f"{means[0] - means[1]:+.2f}"
    return summary | {"delta": delta}


def _spread(values: Sequence[float | None]) -> dict[str, float | None]:
    if len(known := [value for value in values if value is not None]) < len(values):
        return dict.fromkeys(("mean", "stddev", "min", "max"))
    deviation = stdev(known) if len(known) > 1 else 0
    return {"mean": fmean(known), "stddev": deviation, "min": min(known), "max": max(known)}


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".") or "-"


def _json(value: Any) -> File:
    return File.of(f"{json.dumps(value, indent=2)}\n".encode())
