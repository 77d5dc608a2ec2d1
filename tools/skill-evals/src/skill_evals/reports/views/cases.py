"""The cases of some arms, each with its trials, as the JSON that the page's script shows."""

from collections.abc import Collection, Sequence
from typing import Any

from skill_evals.analysis.arms import ArmResults
from skill_evals.analysis.holdout import is_concealed
from skill_evals.core.case import CaseKind
from skill_evals.core.check import THE_REPLY, Outcome, Status
from skill_evals.core.formatting import one_line, shorten
from skill_evals.core.model import Role
from skill_evals.core.verdicts import Verdict
from skill_evals.reports.views.evidence import lead_of
from skill_evals.reports.views.steps import Step, steps_of
from skill_evals.reports.views.texts import Texts, as_text, readable
from skill_evals.reports.work import ran_on_an_agent
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.lookup import name_of
from skill_evals.runlog.run import Result, Trial

Data = dict[str, Any]

WAITING = "WAITING"  # Shown in place of a verdict, while a run is in progress.


def cases_data(
    arms: Sequence[ArmResults], flipped: Collection[str] = (), *, in_progress: bool = False
) -> Data:
    """A trial names its `steps`, and a step its texts, by number, as a page reads those last."""
    texts, steps = Texts(), []
    cases: list[Data] = []
    for case_id in dict.fromkeys(case_id for arm in arms for case_id in arm.results):
        results = [arm.results.get(case_id) for arm in arms]
        case = next(result.case for result in results if result)
        cases.append(
            {
                "id": case_id,
                "name": one_line(case_id),
                "about": about(case),
                "skill": one_line(case.skill_name),
                "tags": list(map(one_line, case.tags)),
                "file": one_line(f"{case.path}:{case.line}" if case.line else case.path),
                "flipped": case_id in flipped,
                "results": [each and _result(each, texts, in_progress) for each in results],
            }
        )
    for trial in (t for case in cases for r in case["results"] if r for t in r["trials"]):
        steps.append(trial["steps"])
        trial["steps"] = len(steps) - 1
    named = [
        {"id": arm.arm.name, "name": one_line(arm.name), "underTest": arm.arm.under_test}
        for arm in arms
    ]
    return {"arms": named, "cases": cases, "steps": steps, "texts": texts.all()}


def about(case: CaseEvent) -> str:
    """A few words on a case whose id may be only a number."""
    if case.kind is CaseKind.STEP:
        return ""
    task = case.task[:300]
    return one_line(shorten(name_of(case) or " ".join(task.split()), 90))


def _result(result: Result, texts: Texts, in_progress: bool) -> Data:
    verdict = WAITING if in_progress and not result.finished else result.verdict
    label: list[str] = [verdict]
    if len(result.trials) > 1:
        label.append(f"{result.count(Verdict.PASS)}/{len(result.trials)}")
    if result.score is not None:
        label.append(f"{result.score:.2f}")
    return {
        "verdict": verdict,
        "label": " ".join(label),
        "flaky": result.flaky,
        "skip": readable(result.case.skip or ""),
        "expected": texts.number(as_text(result.case.expected)),
        "trials": [_trial(result, trial, texts, in_progress) for trial in result.all_trials],
    }


def _trial(result: Result, trial: Trial, texts: Texts, in_progress: bool) -> Data:
    steps, outcomes = steps_of(result, trial), trial.grade.explained_outcomes
    is_waiting = in_progress and trial.graded is None
    if is_waiting:
        steps, outcomes = steps if trial.reply else steps[:1], []
    system = _system_prompt(result, trial)
    judged = (each for each in trial.replies if each.role is Role.JUDGE and each.prompt)
    return {
        "repeat": trial.key.repeat,
        "isRerun": trial.key.repeat > len(result.planned),
        "verdict": WAITING if is_waiting else trial.grade.verdict,
        "facts": [readable(fact) for fact in _facts(trial)],
        "checks": [_check(outcome, () if is_concealed(result) else steps) for outcome in outcomes],
        "wasOfNoUse": any(outcome.name == THE_REPLY for outcome in outcomes),
        "system": None if system is None else texts.number(system),
        "steps": [_step(step, texts) for step in steps],
        "judge": [
            [texts.number(each.prompt.text), texts.number(each.reply.text)]
            for each in judged
            if each.prompt
        ],
    }


def _system_prompt(result: Result, trial: Trial) -> str | None:
    """An agent client has one of its own, which is not seen."""
    if not ran_on_an_agent(result):
        return result.case.system if result.case.calls_a_model else None
    work = trial.reply and trial.reply.work
    return next((m.text for m in work.messages if m.role == "system"), None) if work else None


def _facts(trial: Trial) -> list[str]:
    facts = list(trial.grade.notes)
    if (reply := trial.reply) is None:
        return facts
    if reply.work and reply.work.client:
        facts.append(reply.work.client)
    if reply.seconds is not None:
        facts.append(f"{reply.seconds:.1f} s")
    if usage := reply.usage:
        facts.append(f"{usage.prompt_tokens:,} tokens in, {usage.output_tokens:,} out")
    if "\r\n" in reply.text:
        facts.append("the reply has CRLF line endings")
    if reply.replayed:
        facts.append("replayed")
    return facts


def _check(outcome: Outcome, steps: Sequence[Step]) -> Data:
    texts = {
        "name": outcome.name,
        "expected": outcome.expected,
        "actual": outcome.actual,
        "note": outcome.note,
    }
    # Where only the line endings differ, they are what the reader must see.
    if outcome.actual.replace("\\r", "") != outcome.expected.replace("\\r", ""):
        texts["actual"] = outcome.actual.replace("\\r\\n", "\\n")
    data: Data = {"status": outcome.status, **{k: readable(text) for k, text in texts.items()}}
    if outcome.status not in (Status.HELD, Status.EXCUSED):
        lead = lead_of(outcome, steps)
        data |= {"steps": lead.steps, "marks": lead.marks, "words": readable(lead.words)}
    return data


def _step(step: Step, texts: Texts) -> Data:
    parts = [[one_line(part.label), texts.number(part.text), part.style] for part in step.parts]
    data = {"kind": step.kind, "title": readable(step.title), "parts": parts}
    more = {"status": step.status, "wentWrong": step.went_wrong, "sameAs": step.same_as}
    return data | {key: value for key, value in more.items() if value}
