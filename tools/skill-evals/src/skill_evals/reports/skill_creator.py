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
_FINAL_TEXT = "final-text.md"
_LONGEST_NAME = 200  # In bytes. File systems allow 255.
_HIDDEN_BY_THE_VIEWER = ("transcript.md", "user_notes.md", "metrics.json")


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
    names = [_safe(r.case.id.split("/", 1 if several_files else 2)[-1]) for r in results]
    # The viewer sorts the ids, which fails on a mix of numbers and text.
    numbered = all(name.isdecimal() for name in names)
    for name, result in zip(names, results, strict=True):
        eval_id = int(name) if numbered else name
        configuration = _CONFIGURATIONS[result.arm.skill]
        about = {"eval_id": eval_id, "prompt": result.case.user}
        files[f"eval-{name}/eval_metadata.json"] = _json(about)
        # The viewer looks no further up than a run's parent folder.
        files[f"eval-{name}/{configuration}/eval_metadata.json"] = _json(about)
        for trial in result.trials:
            place, grading = f"eval-{name}/{configuration}/run-{trial.key.repeat}", _grading(trial)
            files[f"{place}/grading.json"] = _json(grading)
            if timing := _timing(trial):
                files[f"{place}/timing.json"] = _json(timing)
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
    """The viewer shows no subfolder, so `docs/a.md` becomes `docs__a.md`."""
    reply = trial.reply
    outputs = {_FINAL_TEXT: File.of((reply.text if reply else "").encode(errors="replace"))}
    taken = {_FINAL_TEXT, *_HIDDEN_BY_THE_VIEWER}
    left = reply.work.files if reply and reply.work else {}
    for path in sorted(left, key=lambda path: path.count("/")):
        name = re.sub(r"[/\\]", "__", path)
        while len(name.encode(errors="replace")) > _LONGEST_NAME:
            name = name[1:]
        while name.lower() in taken:
            name = f"_{name}"
        taken.add(name.lower())
        outputs[name] = left[path]
    return outputs


def _effort(trial: Trial) -> dict[str, float]:
    """What was not measured is left out, since the viewer fails on a null."""
    effort = {}
    if trial.reply and trial.reply.seconds is not None:
        effort["time_seconds"] = trial.reply.seconds
    if trial.reply and (usage := trial.reply.usage):
        effort["tokens"] = usage.prompt_tokens + usage.output_tokens
    return effort


def _timing(trial: Trial) -> dict[str, float]:
    effort, timing = _effort(trial), {}
    if "tokens" in effort:
        timing["total_tokens"] = effort["tokens"]
    if "time_seconds" in effort:
        timing["duration_ms"] = round(effort["time_seconds"] * 1000)
        timing["total_duration_seconds"] = effort["time_seconds"]
    return timing


def _summary(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name in _CONFIGURATIONS.values():
        if own := [each["result"] for each in runs if each["configuration"] == name]:
            known = [key for key in _MEASURES if all(key in result for result in own)]
            summary[name] = {key: _spread([result[key] for result in own]) for key in known}
    delta = {}
    for key in _MEASURES:
        means = [each[key]["mean"] for each in summary.values() if key in each]
        if len(means) == 2:
            delta[key] = f"{means[0] - means[1]:+.2f}"
    return summary | {"delta": delta}


def _spread(values: Sequence[float]) -> dict[str, float]:
    deviation = stdev(values) if len(values) > 1 else 0
    return {"mean": fmean(values), "stddev": deviation, "min": min(values), "max": max(values)}


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".") or "-"


def _json(value: Any) -> File:
    return File.of(f"{json.dumps(value, indent=2)}\n".encode())
