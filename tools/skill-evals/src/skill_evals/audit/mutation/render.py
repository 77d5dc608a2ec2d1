"""What the bad models showed, as lines and as data."""

from collections.abc import Iterator
from typing import Any

from skill_evals.analysis.arms import percent
from skill_evals.audit.mutation.mutants import Mutant
from skill_evals.audit.mutation.runner import GradedExample, MutationReport, StepReport
from skill_evals.audit.mutation.target import MutantResult
from skill_evals.core.errors import display_path
from skill_evals.core.formatting import count, listed, one_line

_NOT_CAUGHT = {
    MutantResult.SURVIVED: "Passes",
    MutantResult.UNDECIDED: "Only a judge could catch it on",
}


def step_lines(step: StepReport, *, verbose: bool) -> Iterator[str]:
    return map(one_line, _step_lines(step, verbose))


def _step_lines(step: StepReport, verbose: bool) -> Iterator[str]:
    yield f"{step.id}: caught {step.count(MutantResult.CAUGHT)} of {len(step.mutants)} bad models"
    for mutant in step.mutants:
        if verbose or mutant.result is not MutantResult.CAUGHT:
            name = f"{mutant.model} {mutant.detail}".strip()
            yield f"  {mutant.result.name:<10} {name}"
            yield from (f"    {line}" for line in _about(mutant, step.cases, verbose))
    for each in step.examples:
        path = display_path(each.example.path)
        if each.is_wrong:
            yield f"  {'REJECTED' if each.example.should_pass else 'ACCEPTED':<10} {path}"
            yield from (f"    {r}" for r in each.grade.reasons or ["Add a check that it fails."])
        elif each.is_open and (verbose or not each.example.should_pass):
            yield f"  UNDECIDED  {path}"


def _about(mutant: Mutant, total: int, verbose: bool) -> Iterator[str]:
    for result, start in _NOT_CAUGHT.items():
        if cases := mutant.cases(result):
            every = len(cases) == total > 1 and not verbose
            yield f"{start} {'every case' if every else listed(cases, total if verbose else 3)}."
    if mutant.result is MutantResult.SURVIVED:
        yield mutant.advice


def closing_lines(report: MutationReport, min_score: float | None) -> Iterator[str]:
    if examples := report.examples:
        wrong, open_ = (sum(e.is_wrong for e in examples), sum(e.is_open for e in examples))
        yield (
            f"Example replies: {len(examples) - wrong - open_:,} graded as named, {wrong:,} not, "
            f"{open_:,} left to a judge"
        )
    caught, undecided, survived = map(report.count, MutantResult)
    kind = "step" if all(step.is_a_step for step in report.steps) else "suite"
    yield (
        f"Score {percent(report.score)} on {count(len(report.steps), kind)}: {caught:,} caught, "
        f"{survived:,} survived, {undecided:,} undecided"
    )
    if any(example.is_wrong for example in examples):
        yield "Failed: an example reply is graded against its name."
    elif min_score is not None:
        yield f"The score {'meets' if report.score >= min_score else 'is below'} {min_score:g}."
    elif leaning := [step.id for step in report.steps if step.rests_on_the_judge]:
        yield one_line(f"Incomplete: no local check stops a bad model in {listed(leaning)}.")


def played_data(report: MutationReport) -> dict[str, Any]:
    return {
        "score": report.score,
        **{result.name.lower(): report.count(result) for result in MutantResult},
        "steps": list(map(_step_data, report.steps)),
    }


def _step_data(step: StepReport) -> dict[str, Any]:
    mutants, examples = map(_mutant_data, step.mutants), map(_example_data, step.examples)
    return {"id": step.id, "mutants": list(mutants), "examples": list(examples)}


def _mutant_data(mutant: Mutant) -> dict[str, Any]:
    return {
        "model": mutant.model,
        "detail": mutant.detail,
        "status": mutant.result.name.lower(),
        "passes": mutant.cases(MutantResult.SURVIVED),
        "left_to_judge": mutant.cases(MutantResult.UNDECIDED),
        "advice": mutant.advice if mutant.result is MutantResult.SURVIVED else None,
    }


def _example_data(each: GradedExample) -> dict[str, Any]:
    path = display_path(each.example.path)
    status = "wrong" if each.is_wrong else "verified"
    if each.is_open:
        status = "undecided"
    return {"path": path, "verdict": each.grade.verdict, "status": status}
