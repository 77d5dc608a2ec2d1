"""A case that starts from a trial in a run log. The model's answer is never taken as right."""

from collections.abc import Sequence
from pathlib import Path

from skill_evals.authoring.scaffold import Files, case_files
from skill_evals.core.case import HOLDOUT
from skill_evals.core.errors import InputError
from skill_evals.core.formatting import did_you_mean, listed, show
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.files import read_run
from skill_evals.runlog.run import Trial
from skill_evals.suites.project import ProjectFiles
from skill_evals.suites.readers.fixtures.case import REPORT, case_prompt
from skill_evals.suites.readers.fixtures.examples import EXAMPLES
from skill_evals.suites.readers.fixtures.step import Step

_SLOT = "\0report\0"
_CONTEXT = ("corpus.json", "reporter-roster.json")


def regression_files(
    folder: Path, step: Step, tags: Sequence[str], log: Path, wanted: str | None
) -> Files:
    return files_from(*_find(log, wanted), folder, step, tags, log)


def files_from(
    case: CaseEvent, trial: Trial, folder: Path, step: Step, tags: Sequence[str], log: Path
) -> Files:
    assert trial.reply is not None
    got = {outcome.name: outcome.actual for outcome in trial.grade.outcomes}
    hints = {
        key: f"the run expected {show(value)}" + (f", and got {got[key]}" if key in got else "")
        for key, value in case.expected.items()
        if HOLDOUT not in case.tags
    }
    origin = Path(case.path).absolute()
    files = ProjectFiles(step.root)
    context = {name: files.text(origin / name) for name in _CONTEXT if files.holds(origin)}
    frame = case_prompt(step, origin if any(context.values()) else folder, _SLOT, files)
    if (report := _inside(frame, case.user)) is None:
        cause = f"has a prompt for {case.id} that this step's template does not give."
        raise InputError.at(log, f"{cause} Copy its input from `skill-eval report --verbose`.")
    return {
        **case_files(folder, step, [*tags, "regression", *{HOLDOUT} & set(case.tags)], hints),
        **{folder / name: text for name, text in context.items() if text},
        folder / REPORT: report if step.template else f"{report}\n",
        folder / EXAMPLES / "fail-from-run.txt": trial.reply.text,
    }


def _find(log: Path, wanted: str | None) -> tuple[CaseEvent, Trial]:
    """The case's first failing trial, or else its first."""
    run = read_run(log)
    answered = [(r.case, t) for r in run.results() if r.arm.under_test for t in r.trials if t.reply]
    answered.sort(key=lambda each: each[1].grade.verdict is not Verdict.FAIL)
    if wanted is None:
        fitting = [each for each in answered if each[1].grade.verdict is Verdict.FAIL] or answered
    else:
        fitting = [each for each in answered if each[0].id == wanted]
        fitting = fitting or [each for each in answered if wanted in each[0].id]
    ids = list(dict.fromkeys(case.id for case, _ in fitting))
    if len(ids) == 1:
        return fitting[0]
    if ids:
        raise InputError.at(log, f"has several such trials. Give --trial one of {listed(ids)}.")
    hint = did_you_mean(wanted or "", {case.id for case, _ in answered}) if answered else ""
    raise InputError.at(log, f"has no reply to {show(wanted) if wanted else 'any case'}. {hint}")


def _inside(frame: str, prompt: str) -> str | None:
    """The text that, put in each of the frame's slots, gives the prompt."""
    parts = frame.split(_SLOT)
    length = (len(prompt) - sum(map(len, parts))) // (len(parts) - 1)
    report = prompt[len(parts[0]) :][: max(length, 0)]
    return report if report.join(parts) == prompt else None
