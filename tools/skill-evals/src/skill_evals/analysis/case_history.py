"""One case over many runs: when it began to fail, and whether it is flaky."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from skill_evals.core.errors import InputError
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import HeaderEvent
from skill_evals.runlog.files import read_log
from skill_evals.runlog.history import LoggedRun
from skill_evals.runlog.run import Result


@dataclass(frozen=True)
class PastResult:
    """The case's result in one run, on one model."""

    run_id: str
    header: HeaderEvent
    result: Result

    @property
    def conditions(self) -> dict[str, object]:
        """All that we know of which could change its verdict."""
        hashes = self.result.case.sha256
        return {
            "the skill": hashes.skill,
            "the input": hashes.input,
            "the checks": hashes.checks,
            "the model's settings": str(self.result.arm.model),
            "the judge": str(self.header.judge),
        }

    def changes_since(self, earlier: "PastResult") -> list[str]:
        return [what for what, now in self.conditions.items() if now != earlier.conditions[what]]


@dataclass(frozen=True)
class CaseHistory:
    """The results of one case on one model, oldest first."""

    model: str
    results: Sequence[PastResult]

    @property
    def _decided(self) -> list[PastResult]:
        """An ERROR says nothing of the case."""
        return [
            each for each in self.results if each.result.verdict in (Verdict.PASS, Verdict.FAIL)
        ]

    @property
    def last_pass(self) -> PastResult | None:
        passes = (each for each in reversed(self.results) if each.result.verdict is Verdict.PASS)
        return next(passes, None)

    @property
    def failing_since(self) -> PastResult | None:
        """The first of the failures since its last pass, or None if it passed last."""
        first = None
        for each in reversed(self._decided):
            if each.result.verdict is Verdict.PASS:
                break
            first = each
        return first

    @property
    def flaky_tries(self) -> tuple[int, int] | None:
        """Its passes and its failures, the last time that it had both with nothing changed."""
        verdicts: dict[tuple[object, ...], list[Verdict]] = defaultdict(list)
        for each in reversed(self.results):
            tries = (trial.grade.verdict for trial in each.result.all_trials)
            verdicts[tuple(each.conditions.values())] += tries
        counts = ((own.count(Verdict.PASS), own.count(Verdict.FAIL)) for own in verdicts.values())
        return next((pair for pair in counts if all(pair)), None)


def histories_of(case_id: str, runs: Iterable[LoggedRun]) -> list[CaseHistory]:
    """One for each model. The `runs` come oldest first."""
    by_model = defaultdict(list)
    for logged in runs:
        for each in _results_in(logged, case_id):
            by_model[each.result.arm.name].append(each)
    return [CaseHistory(model, results) for model, results in by_model.items()]


def _results_in(logged: LoggedRun, case_id: str) -> Iterator[PastResult]:
    outline = logged.outline()
    if outline and case_id not in outline[0]:
        return
    with suppress(InputError):
        for run in read_log(logged.path, only_case=case_id).runs[-1:]:
            for arm in run.header.arms_under_test:
                if (case_id, arm.skill) in run.cases:
                    yield PastResult(logged.id, run.header, run.result(case_id, arm))
