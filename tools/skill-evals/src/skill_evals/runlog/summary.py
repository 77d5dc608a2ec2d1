"""The counts and totals that every report starts from."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from skill_evals.core.formatting import count
from skill_evals.core.model import Role
from skill_evals.core.reply import Reply, Usage, total_usage
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.check_counts import CheckTally
from skill_evals.runlog.events import ArmRecord, ArmTotals, ModelRecord, RunTotals
from skill_evals.runlog.run import Result, Run
from skill_evals.suites.scope import Selection


@dataclass(frozen=True)
class Tally:
    """How many cases ended in each verdict."""

    passed: int
    failed: int
    manual: int
    errored: int
    skipped: int

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Tally":
        seen = Counter(result.verdict for result in results)
        order = (Verdict.PASS, Verdict.FAIL, Verdict.MANUAL, Verdict.ERROR, Verdict.SKIP)
        return cls(*(seen[verdict] for verdict in order))

    def __str__(self) -> str:
        ran = self.passed + self.failed + self.manual + self.errored
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        return (
            f"Ran {ran} cases: {self.passed} passed, {self.failed} failed, "
            f"{self.manual} manual, {self.errored} errored{skipped}"
        )


@dataclass(frozen=True)
class Spend:
    """The calls, tokens and cost of one model in a run.

    A total is None unless it is known for every reply. `usage` covers replayed replies too, and
    `cost` only those that this run paid for.
    """

    calls: int
    replayed: int
    usage: Usage | None
    cost: float | None

    @classmethod
    def of(cls, results: Iterable[Result], role: Role, model: ModelRecord | None) -> "Spend":
        replies = replies_of(results, role)
        usage = total_usage(replies)
        paid = [reply.usage for reply in replies if not reply.replayed]
        cost = None
        if model and (prices := model.prices) and all(paid):
            cost = sum(prices.cost(each) for each in paid if each)
        return cls(len(replies), sum(reply.replayed for reply in replies), usage, cost)

    def __str__(self) -> str:
        replayed = f" ({self.replayed:,} replayed)" if self.replayed else ""
        parts = [count(self.calls, "call") + replayed]
        if usage := self.usage:
            cached = f" ({usage.cache_read_tokens:,} cached)" if usage.cache_read_tokens else ""
            parts += [f"{usage.prompt_tokens:,} tokens in{cached}", f"{usage.output_tokens:,} out"]
        if self.cost is not None:
            parts.append(f"cost {self.cost:.4f}")
        return ", ".join(parts)


def spending(run: Run) -> list[tuple[str, Spend]]:
    """What each arm spent, and then what the judge spent."""
    arms = run.header.arms
    spent = [(arm.name, Spend.of(run.results(arm), Role.MODEL, arm.model)) for arm in arms]
    if judge := run.header.judge:
        spent.append((f"judge {judge.name}", Spend.of(run.results(), Role.JUDGE, judge)))
    return [(name, spend) for name, spend in spent if spend.calls]


def totals_of(run: Run) -> RunTotals:
    header, scope = run.header, run.header.scope
    remarks = {
        scope.partial_by: scope.partial,
        "--changed": scope.changed_since,
        "filtered": replace(scope.selection, holdout=False) != Selection(),
        "a shard": header.shard,
        "replayed": header.replay,
        "stopped early": not all(result.finished for result in run.results()),
    }
    applying = tuple(remark for remark, applies in remarks.items() if applies)
    arms = tuple(_totals_of_an_arm(run, arm) for arm in header.arms)
    return RunTotals(header.started, header.commit, applying, arms)


def _totals_of_an_arm(run: Run, arm: ArmRecord) -> ArmTotals:
    results = [result for result in run.results(arm) if result.trials]
    checks = CheckTally.of(results)
    models = {Role.MODEL: arm.model, Role.JUDGE: run.header.judge}
    spent = [Spend.of(results, role, model) for role, model in models.items()]
    costs = [each.cost for each in spent if each.calls]
    return ArmTotals(
        name=arm.name,
        cases=len(results),
        passed=Tally.of(results).passed,
        checks=checks.total,
        checks_passed=checks.passed,
        calls=sum(each.calls - each.replayed for each in spent),
        cost=None if None in costs or not costs else sum(filter(None, costs)),
        skills={name: (Tally.of(own).passed, len(own)) for name, own in by_skill(results).items()},
        errored=Tally.of(results).errored,
    )


def by_skill(results: Iterable[Result]) -> dict[str, list[Result]]:
    skills: dict[str, list[Result]] = {}
    for result in results:
        skills.setdefault(result.case.skill_name, []).append(result)
    return skills


def milliseconds_by_case(run: Run) -> dict[str, int]:
    """How long each case's replies took, over all arms and repeats, where that was measured."""
    times: Counter[str] = Counter()
    for result in run.results():
        for event in (event for trial in result.trials for event in trial.calls):
            if event.reply.seconds is not None and math.isfinite(event.reply.seconds):
                times[result.case.id] += round(1000 * event.reply.seconds)
    return dict(times)


def replay_notice(run: Run) -> str | None:
    results = [result for result in run.results() if result.trials]
    if replayed := sum(result.replayed for result in results):
        return f"Replayed from stored replies, not live: {replayed:,} of {len(results):,} results."
    return None


def replies_of(results: Iterable[Result], role: Role) -> list[Reply]:
    asked = (result for result in results if result.case.calls_a_model)
    trials = (trial for result in asked for trial in result.all_trials)
    return [event.reply for trial in trials for event in trial.calls if event.role is role]
