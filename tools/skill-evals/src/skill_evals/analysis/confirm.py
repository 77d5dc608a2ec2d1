"""`--confirm`: runs a case that newly fails again, to tell a regression from a slip."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from skill_evals.analysis.baseline import Baseline
from skill_evals.core.case import is_critical
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import Job, RunTrial
from skill_evals.runlog.events import TrialKey
from skill_evals.runlog.run import Result, Run


@dataclass(frozen=True)
class Confirmation:
    """Decides which of an arm's new failures are slips: those that most reruns do not repeat."""

    run: Run
    baseline: Baseline

    @property
    def most_reruns(self) -> int:
        return self.run.header.settings.confirm

    def clean_reruns(self, result: Result) -> int:
        """A rerun that ends in ERROR or MANUAL is not clean."""
        return sum(map(self._is_clean, result.reruns))

    def is_a_slip(self, result: Result) -> bool:
        if not result.reruns or not self._may_be_a_slip(result):
            return False
        return 2 * self.clean_reruns(result) >= self.most_reruns

    def job(self, result: Result) -> Iterator[Job]:
        if self._may_be_a_slip(result):
            yield partial(self._rerun, result)

    def _may_be_a_slip(self, result: Result) -> bool:
        return bool(self.baseline.new_failures(result)) and not is_critical(result.case.tags)

    def _is_clean(self, rerun: Result) -> bool:
        if rerun.verdict is Verdict.FAIL:
            return not (self.baseline.new_failures(rerun) or self.baseline.unevaluated(rerun))
        return rerun.verdict is Verdict.PASS

    async def _rerun(self, result: Result, run_trial: RunTrial) -> None:
        """Stops as soon as further reruns could not change the answer."""
        for number in range(1, self.most_reruns + 1):
            for repeat in self.run.header.settings.repeats_of_rerun(number):
                key = TrialKey(result.case.id, result.arm.name, repeat)
                if self.run.trial(key).grade.verdict is Verdict.ERROR:  # Not if it is resumed.
                    await run_trial(key, None)
            so_far = self.run.result(result.case.id, result.arm).reruns[:number]
            clean = sum(map(self._is_clean, so_far))
            if 2 * clean >= self.most_reruns or 2 * (number - clean) > self.most_reruns:
                return
