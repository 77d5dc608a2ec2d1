"""One arm of one run, and its rates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.formatting import did_you_mean, show
from skill_evals.core.model import Role
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.check_counts import CheckTally
from skill_evals.runlog.events import ArmRecord
from skill_evals.runlog.run import Result, Run
from skill_evals.runlog.summary import Spend, Tally, replies_of
from skill_evals.stats.intervals import Interval, wilson
from skill_evals.stats.reliability import pass_at_k, pass_hat_k


def percent(rate: float) -> str:
    """A rate as a percentage. It is never rounded to 0% or 100%, which would claim too much."""
    if 0 < rate < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def interval_text(interval: Interval) -> str:
    return f"95% interval {percent(interval.low)} to {percent(interval.high)}"


@dataclass(frozen=True, eq=False)
class ArmResults:
    """The results of one arm in one run, with its pass rate and what it spent."""

    run: Run
    arm: ArmRecord
    name: str

    @cached_property
    def results(self) -> dict[str, Result]:
        return {result.case.id: result for result in self.run.results(self.arm)}

    @cached_property
    def ran(self) -> list[Result]:
        return [result for result in self.results.values() if result.trials]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.results.values())

    @cached_property
    def checks(self) -> CheckTally:
        return CheckTally.of(self.ran)

    @property
    def checks_text(self) -> str:
        """Empty where each case has one check, and the count would say nothing new."""
        return str(self.checks) if self.checks.total > len(self.ran) else ""

    @cached_property
    def repeats(self) -> int:
        """Those that every case got. Only close cases get more, which would bias a rate."""
        return min((len(r.trials) for r in self.ran), default=self.run.header.settings.repeats)

    @property
    def left_out_repeats(self) -> bool:
        return self.repeats < self.run.header.settings.repeats

    @cached_property
    def passes(self) -> list[int]:
        return self._counts(Verdict.PASS)

    def _counts(self, verdict: Verdict) -> list[int]:
        counted = (result.trials[: self.repeats] for result in self.ran)
        return [sum(trial.grade.verdict is verdict for trial in own) for own in counted]

    @property
    def rate(self) -> float | None:
        """The mean over cases of their share of passes. ERROR and MANUAL are in the denominator."""
        return fmean(self.passes) / self.repeats if self.ran else None

    @property
    def interval(self) -> Interval:
        return wilson(sum(self.passes) / self.repeats, len(self.ran))

    @property
    def rate_text(self) -> str:
        if self.rate is None:
            return "no case was run"
        return f"{percent(self.rate)} ({interval_text(self.interval)})"

    @property
    def counts_text(self) -> str:
        passed, manual, errored = (
            sum(self._counts(verdict)) for verdict in (Verdict.PASS, Verdict.MANUAL, Verdict.ERROR)
        )
        total = f"{len(self.ran) * self.repeats:,} {'trials' if self.repeats > 1 else 'cases'}"
        incomplete = ": incomplete" if manual or errored else ""
        counts = f"{passed:,} of {total} passed, {manual:,} manual, {errored:,} errored"
        return f"{counts}{self._which_repeats}{incomplete}"

    @property
    def _which_repeats(self) -> str:
        if not self.left_out_repeats:
            return ""
        return f", in the first {self.repeats} of {self.run.header.settings.repeats} repeats"

    @property
    def flaky(self) -> list[Result]:
        return [result for result in self.ran if result.flaky]

    def reliability(self, k: int) -> tuple[float, float]:
        return pass_hat_k(self.passes, self.repeats, k), pass_at_k(self.passes, self.repeats, k)

    @property
    def reliability_text(self) -> str:
        if (k := self.repeats) == 1 or not self.ran:
            return ""
        always, once = map(percent, self.reliability(k))
        rates = f"pass^{k} {always} (every repeat passed), pass@{k} {once} (at least one did)"
        return rates + self._which_repeats

    @cached_property
    def spend(self) -> Spend:
        return Spend.of(self.ran, Role.MODEL, self.arm.model)

    @property
    def seconds_a_reply(self) -> float | None:
        times = [reply.seconds for reply in replies_of(self.ran, Role.MODEL)]
        return fmean(t for t in times if t is not None) if times and None not in times else None

    @property
    def effort_text(self) -> str:
        seconds, usage, calls = self.seconds_a_reply, self.spend.usage, self.spend.calls
        time = "unknown time" if seconds is None else f"{seconds:.1f} s"
        tokens = "unknown tokens"
        if usage:
            sent, written = usage.prompt_tokens / calls, usage.output_tokens / calls
            tokens = f"{sent:,.0f} tokens in, {written:,.0f} out"
        return f"a reply: {time}, {tokens}" + (" (replayed)" if self.spend.replayed else "")


def arms_of(run: Run) -> list[ArmResults]:
    return [ArmResults(run, arm, arm.name) for arm in run.header.arms]


def arm_named(arms: Sequence[ArmResults], name: str | None, log: str) -> ArmResults:
    """With no name, the only one under test. `log` is what a message calls their run."""
    fitting = [each for each in arms if (each.name == name if name else each.arm.under_test)]
    if len(fitting) == 1:
        return fitting[0]
    cause = f"has no arm {show(name)}" if name else "has several models, so give --arm twice"
    raise SkillEvalError(f"{log} {cause}. {did_you_mean(name or '', [a.name for a in arms])}")


def told_apart(
    first: ArmResults, second: ArmResults, logs: tuple[str, str]
) -> tuple[ArmResults, ArmResults]:
    """Two arms of one name get the names of their runs too."""
    if first.name != second.name:
        return first, second
    return (
        replace(first, name=f"{first.name} in {logs[0]}"),
        replace(second, name=f"{second.name} in {logs[1]}"),
    )


def pairs_among(arms: Sequence[ArmResults]) -> list[tuple[ArmResults, ArmResults]]:
    """The first model with each later one, then each reference arm with its own model."""
    current = [each for each in arms if each.arm.under_test]
    references = [each for each in arms if not each.arm.under_test]
    pairs = [(current[0], later) for later in current[1:]]
    for each in current:
        pairs += [(other, each) for other in references if other.arm.model == each.arm.model]
    return pairs
