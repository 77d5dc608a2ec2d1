"""A calibration as lines and as data."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from skill_evals.analysis.arms import interval_text, percent
from skill_evals.audit.judges.calibration import Calibration, LabelledRuling
from skill_evals.core.formatting import count, listed, one_line, shorten
from skill_evals.stats.accuracy import RateEstimate


def calibration_lines(calibration: Calibration) -> Iterator[str]:
    return map(one_line, _lines(calibration))


def _lines(calibration: Calibration) -> Iterator[str]:
    by_labeller = Counter(each.label.by for each in calibration.rulings)
    labellers = [name for name, _ in by_labeller.most_common()]
    labels = count(len(calibration.rulings), "label")
    yield f"{calibration.judge} against {labels} by {listed(labellers)}"
    yield ""
    yield f"Disagreements: {len(calibration.disagreements):,}"
    for each in calibration.disagreements:
        yield from _disagreement(each)
    yield ""
    yield _row("Sensitivity", calibration.sensitivity, "labelled passes were passed")
    yield _row("Specificity", calibration.specificity, "labelled fails were failed")
    yield _row("Fail-precision", calibration.fail_precision, "fails that it gave are labelled so")
    if drift := calibration.drift:
        scores = count(len(calibration.drifts), "score")
        yield f"Score drift     {drift[0]:+.2f} on {scores}; {drift[1]:.2f} off on average"
    if corrected := calibration.corrected:
        yield _row("Corrected rate", corrected, "judged checks passed in the run")
    yield from (f"Note: {note}" for note in _notes(calibration))
    yield ""
    yield " ".join([f"Advice: {calibration.advice}.", *calibration.doubts])


def _disagreement(each: LabelledRuling) -> Iterator[str]:
    label, question = each.label, each.label.question
    said = json.dumps(each.ruling.value) if each.ruling else "no verdict"
    yield f"  {label.id}, {question.name}: label {json.dumps(label.value)}, judge {said}"
    if each.holdout:
        return
    asked = question.criterion or f"agrees with {question.reference}"
    yield f"    asked:     {shorten(asked, 160)}"
    yield f"    candidate: {shorten(question.candidate, 160)}"
    yield f"    judge:     {shorten(each.reason, 160)}"


def _row(name: str, estimate: RateEstimate, counted: str) -> str:
    rate = "unknown"
    if estimate.rate is not None:
        rate = f"{percent(estimate.rate)} ({interval_text(estimate.interval)})"
    return f"{name:<15} {rate}; {estimate.hits:,} of {estimate.n:,} {counted}"


def _notes(calibration: Calibration) -> Iterator[str]:
    if calibration.reweighted:
        yield (
            "The labels mix the judge's passes and fails in other shares than the run does, so "
            "the rates are weighted back, and differ from the counts."
        )
    if not calibration.drawn_by_verdict:
        yield "These figures hold for answers like these. Label a run of your own to know more."
    if missing := sum(each.ruling is None for each in calibration.rulings):
        yield f"{count(missing, 'pair')} got no verdict, which counts as a wrong one."


def calibration_data(calibration: Calibration) -> dict[str, Any]:
    drift, corrected = calibration.drift, calibration.corrected
    return {
        "judge": calibration.judge,
        "labels": len(calibration.rulings),
        "advice": calibration.advice,
        "doubts": calibration.doubts,
        "sensitivity": calibration.sensitivity._asdict(),
        "specificity": calibration.specificity._asdict(),
        "fail_precision": calibration.fail_precision._asdict(),
        "reweighted": calibration.reweighted is not None,
        "drift": drift and {"mean": drift[0], "absolute": drift[1], "n": len(calibration.drifts)},
        "corrected_pass_rate": corrected and corrected._asdict(),
        "disagreements": [
            {
                "id": each.label.id,
                "check": each.label.question.name,
                "label": each.label.value,
                "judge": each.ruling and each.ruling.value,
                "reason": each.reason,
            }
            for each in calibration.disagreements
        ],
    }
