"""The metrics of inventories, with their counts pooled over each one's records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from skill_evals.analysis.decision import GateNote, listing
from skill_evals.analysis.scores import step_of
from skill_evals.checks.document_review import measures
from skill_evals.checks.document_review.check import ONLY_WORDS
from skill_evals.checks.document_review.measures import FINDINGS, Counts, value_of
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.run import Result, Trial

BESIDE_AN_EMPTY_LIST = "These passed as clean, with words beside the empty list"
NOT_MEASURED = "These thresholds had nothing to measure in any record"


@dataclass(frozen=True)
class Metric:
    """One measure of document reviews, such as recall, over an inventory's records.

    `value` is from the pooled counts, and `mean` is over the trials that have one.
    """

    name: str
    hits: int
    n: int
    value: float | None
    mean: float | None

    @property
    def figure(self) -> str:
        if self.value is None:
            return "nothing to judge"
        return f"{self.value:.2f}" + (f" ({self.hits:,} of {self.n:,})" if self.n else "")

    def __str__(self) -> str:
        if self.name.startswith(measures.NO_FALSE_POSITIVE):
            meaning = "decoys of this kind that were left alone"
        else:
            meaning = measures.MEANINGS.get(
                self.name, "checks of this criterion that the judge passed"
            )
        differs = self.mean is not None and f"{self.mean:.2f}" not in self.figure
        mean = f", mean by record {self.mean:.2f}" if differs else ""
        return f"{self.name} {self.figure}{mean}: {meaning}"


def metrics_by_inventory(results: Sequence[Result]) -> dict[str, list[Metric]]:
    records = (r for r in results if r.case.required_issues is not None and not _is_a_review(r))
    return {
        name: _pooled([_counts(result, trial) for result in own for trial in result.trials])
        for name, own in groupby(records, lambda result: step_of(result.case.id))
    }


def metric_notes(results: Sequence[Result]) -> Iterator[GateNote]:
    for name, metrics in metrics_by_inventory(results).items():
        yield GateNote(ExitCode.OK, "Metrics", tuple(map(str, metrics)), name)
    text = "These are reviews, where PASS only means a readable reply, and not a clean document"
    yield from listing(ExitCode.OK, text, list(filter(_is_a_review, results)))
    if remarks := tuple(dict.fromkeys(_beside_empty_lists(results))):
        yield GateNote(ExitCode.OK, BESIDE_AN_EMPTY_LIST, remarks)
    if unused := tuple(_unused_thresholds(results)):
        yield GateNote(ExitCode.OK, NOT_MEASURED, unused)


def _beside_empty_lists(results: Sequence[Result]) -> Iterator[str]:
    """Only a reader can tell "All clear" from "I read the first page"."""
    for result in (each for each in results if each.verdict is Verdict.PASS):
        notes = (each.note for trial in result.trials for each in trial.grade.outcomes)
        yield from (f"{result.case.id}: {note}" for note in notes if note.startswith(ONLY_WORDS))


def _is_a_review(result: Result) -> bool:
    """The `review` command has no inventory, and so measures nothing."""
    outcomes = (each for trial in result.trials for each in trial.grade.outcomes)
    is_a_document = result.case.required_issues is not None
    return is_a_document and any(each.name == FINDINGS and not each.metrics for each in outcomes)


def _unused_thresholds(results: Sequence[Result]) -> Iterator[str]:
    for inventory, own in groupby(results, lambda result: step_of(result.case.id)):
        outcomes = [each for r in own for trial in r.trials for each in trial.grade.outcomes]
        unused = {each.name for each in outcomes if each.note == measures.NOTHING_TO_MEASURE}
        used = {each.name for each in outcomes if each.note != measures.NOTHING_TO_MEASURE}
        yield from (f"{inventory}: {name}" for name in sorted(unused - used))


def moved(
    first: Sequence[Result], second: Sequence[Result]
) -> Iterator[tuple[str, Metric, Metric]]:
    before = metrics_by_inventory(first)
    for inventory, metrics in metrics_by_inventory(second).items():
        then = {metric.name: metric for metric in before.get(inventory, ())}
        changed = (m for m in metrics if m.name in then and m.value != then[m.name].value)
        yield from ((inventory, then[metric.name], metric) for metric in changed)


def _counts(result: Result, trial: Trial) -> Counts:
    """A trial's counts. A missing or unreadable reply counts as missing every issue."""
    if measured := next((each.metrics for each in trial.grade.outcomes if each.metrics), None):
        return measured
    if not (required := result.case.required_issues):
        return {"clean_document_untouched": (0, 1)}
    return {"recall": (0, sum(required))}


def _pooled(trials: Sequence[Counts]) -> list[Metric]:
    seen = {name for counts in trials for name in counts}
    if {"recall", "precision"} <= seen:
        seen.add(measures.F_HALF)
    names = [name for name in measures.MEANINGS if name in seen] + sorted(
        seen - measures.MEANINGS.keys()
    )
    pooled = {}
    for name in names:
        pairs = [counts[name] for counts in trials if name in counts]
        pooled[name] = sum(hits for hits, _ in pairs), sum(n for _, n in pairs)
    metrics = []
    for name in names:
        values = [value for counts in trials if (value := value_of(name, counts)) is not None]
        mean = fmean(values) if values else None
        metrics.append(Metric(name, *pooled[name], value_of(name, pooled), mean))
    return metrics
