"""Decides a run's exit status, and says why. An ERROR never helps."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from skill_evals.core.case import is_critical
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.text import count
from skill_evals.core.verdicts import ExitCode, Verdict
from skill_evals.engine.events import ArmRecord
from skill_evals.engine.run import Result, Run

_NO_VERDICT = "Must have a verdict, and has none"
_UNPROVEN = {Verdict.ERROR, Verdict.MANUAL, Verdict.SKIP}
# A verdict now, the verdicts in the baseline (None for a new case), and what follows from the pair.
_AGAINST_BASELINE: list[tuple[Verdict, Set[Verdict | None], ExitCode, str]] = [
    (Verdict.FAIL, {Verdict.PASS}, ExitCode.FAILED, "Regressed since the baseline"),
    (Verdict.FAIL, {None}, ExitCode.FAILED, "New, and failed"),
    (Verdict.FAIL, _UNPROVEN, ExitCode.FAILED, "Failed, with no verdict in the baseline"),
    (Verdict.PASS, {Verdict.FAIL}, ExitCode.OK, "Fixed since the baseline"),
    (Verdict.FAIL, {Verdict.FAIL}, ExitCode.OK, "Failed in the baseline too"),
]


@dataclass(frozen=True)
class Finding:
    """Something that bears on the exit status. With `status` OK it is only worth knowing.

    `text` is our own wording. What came from users or models is in `items` and `arm`.
    """

    status: ExitCode
    text: str
    items: tuple[str, ...] = ()
    arm: str = ""


@dataclass(frozen=True)
class Decision:
    gated: bool
    evaluated: bool
    findings: tuple[Finding, ...]

    @property
    def status(self) -> ExitCode:
        seen = {finding.status for finding in self.findings}
        return next((s for s in (ExitCode.FAILED, ExitCode.INCOMPLETE) if s in seen), ExitCode.OK)

    @property
    def shown(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.text]

    @property
    def headline(self) -> str:
        if self.status is ExitCode.INCOMPLETE:
            return "Incomplete"
        if self.status is ExitCode.FAILED:
            return "Gate missed" if self.gated else "Failed"
        if not self.evaluated:
            return "Nothing was evaluated"
        return "Gate met" if self.gated else "Passed"


@dataclass(frozen=True)
class Gates:
    min_pass_rate: float | None = None
    baseline: Run | None = None
    allow_manual: bool = False
    allow_removed: bool = False
    allow_stale: bool = False

    def decide(self, run: Run) -> Decision:
        findings = list(_about_the_run(run))
        for arm in run.header.arms_under_test:
            name = arm.name if run.label(arm) else ""
            findings += [replace(each, arm=name) for each in self._about_the_arm(run, arm)]
        gated = self._tolerant or self.allow_manual or self.allow_stale
        evaluated = any(result.trials and not result.stale for result in run.results())
        return Decision(gated, evaluated, tuple(findings))

    def baseline_arm(self, arm: ArmRecord) -> ArmRecord | None:
        if self.baseline is None:
            return None
        arms = self.baseline.header.arms_under_test
        if matching := [each for each in arms if each.name == arm.name or len(arms) == 1]:
            return matching[0]
        known = ", ".join(each.name for each in arms)
        raise SkillEvalError(f"the baseline has no results of {arm.name}, only of {known}.")

    @property
    def _tolerant(self) -> bool:
        return self.min_pass_rate is not None or self.baseline is not None

    def _about_the_arm(self, run: Run, arm: ArmRecord) -> Iterator[Finding]:
        ran = [result for result in run.results(arm) if result.verdict is not Verdict.SKIP]
        stale = [result for result in ran if self.allow_stale and result.stale]
        yield from _listing(ExitCode.OK, "Not evaluated, for lack of a fresh recording", stale)
        counted = [result for result in ran if not (self.allow_stale and result.stale)]
        failed = [result for result in counted if result.verdict is Verdict.FAIL]
        open_ = [result for result in counted if self._is_open(result)]
        if not self._tolerant:
            # The summary line has said it all.
            yield Finding(ExitCode.FAILED if failed else ExitCode.OK, "")
            yield Finding(ExitCode.INCOMPLETE if open_ else ExitCode.OK, "")
            if self.allow_manual:
                yield from _listing(ExitCode.INCOMPLETE, _NO_VERDICT, _critical(open_))
            return
        yield from _listing(ExitCode.FAILED, "Critical, and failed", _critical(failed))
        # Against a baseline, any open case might be a regression.
        unknown = open_ if self.baseline else _critical(open_)
        yield from _listing(ExitCode.INCOMPLETE, _NO_VERDICT, unknown)
        if self.min_pass_rate is not None and counted:
            yield _pass_rate(counted, self.min_pass_rate)
        if self.baseline and (then := self.baseline_arm(arm)):
            if then.name != arm.name:
                yield Finding(ExitCode.OK, "The baseline is of another model", (then.name,))
            before = {result.case.id: result for result in self.baseline.results(then)}
            yield from _against_baseline(counted, before)
            status = ExitCode.OK if self.allow_removed else ExitCode.FAILED
            yield from _dropped(run, arm, before, status)

    def _is_open(self, result: Result) -> bool:
        excused = self.allow_manual and not is_critical(result.case.tags)
        manual = result.verdict is Verdict.MANUAL and not excused
        return manual or result.verdict is Verdict.ERROR


def _about_the_run(run: Run) -> Iterator[Finding]:
    header = run.header
    if header.missing_shards:
        yield Finding(ExitCode.INCOMPLETE, "Missing shards", header.missing_shards)
    if run.cut_short:
        yield Finding(ExitCode.INCOMPLETE, "The run stopped early", (run.cut_short,))
    if not header.planned and header.scope.changed_since and not header.shard:
        yield Finding(ExitCode.OK, "Nothing here changed since", (header.scope.changed_since,))
    elif not (header.shard or header.scope.changed_since or any(r.trials for r in run.results())):
        yield Finding(ExitCode.INCOMPLETE, "No case was run")
    if header.edited_recordings:
        text = "This change edits recordings, which a replay cannot vouch for"
        yield Finding(ExitCode.OK, text, header.edited_recordings)
    if own := tuple(arm.name for arm in header.arms if run.judged_itself(arm)):
        yield Finding(ExitCode.OK, "Judged by its own model, which may favour it", own)
    flaky = [result for result in run.results() if result.flaky]
    if flaky:
        names = (f"{r.case.id}{run.label(r.arm)}: {r.score}" for r in flaky)
        yield Finding(ExitCode.OK, "Flaky, with both passes and failures", tuple(names))
    if partly := [r for r in run.results() if r.verdict is Verdict.PASS and r.count(Verdict.ERROR)]:
        errors = (
            t.grade.reasons[0] for r in partly for t in r.trials if t.grade.verdict is Verdict.ERROR
        )
        yield Finding(
            ExitCode.OK, "Some repeats of passing cases errored", tuple(dict.fromkeys(errors))
        )
    drifted = [result for result in run.results() if result.drifted]
    yield from _listing(ExitCode.OK, "Replied differently from the recording", drifted)


def _pass_rate(results: Sequence[Result], least: float) -> Finding:
    verdicts = [result.verdict for result in results]
    passed = verdicts.count(Verdict.PASS)
    rate = passed / len(results)
    missed = ExitCode.FAILED if Verdict.FAIL in verdicts else ExitCode.INCOMPLETE
    text = (
        f"Pass rate {rate:.1%} ({passed} of {count(len(results), 'case')}, with "
        f"{verdicts.count(Verdict.MANUAL)} manual and {verdicts.count(Verdict.ERROR)} errored) "
        f"{'meets' if rate >= least else 'is below'} {least:.1%}"
    )
    return Finding(ExitCode.OK if rate >= least else missed, text)


def _against_baseline(results: Sequence[Result], before: dict[str, Result]) -> Iterator[Finding]:
    was = {case_id: result.verdict for case_id, result in before.items()}
    for now, then, status, text in _AGAINST_BASELINE:
        went = [r for r in results if r.verdict is now and was.get(r.case.id) in then]
        yield from _listing(status, text, went)


def _dropped(
    run: Run, arm: ArmRecord, before: dict[str, Result], status: ExitCode
) -> Iterator[Finding]:
    scope = run.header.scope
    present = {*run.header.planned, *scope.left_out}
    skipped = {result.case.id for result in run.results(arm) if result.case.skip}
    # By the tags that a case had then, so that dropping a tag does not hide it.
    due = [
        r for r in before.values() if r.trials and scope.selection.matches(r.case.id, r.case.tags)
    ]
    hint = "" if status is ExitCode.OK else " (--allow-removed accepts this)"
    removed = [result for result in due if result.case.id not in present]
    yield from _listing(status, f"Removed since the baseline{hint}", removed)
    newly_skipped = [result for result in due if result.case.id in skipped]
    yield from _listing(status, f"Newly skipped since the baseline{hint}", newly_skipped)


def _critical(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if is_critical(result.case.tags)]


def _listing(status: ExitCode, text: str, results: Sequence[Result]) -> Iterator[Finding]:
    if results:
        yield Finding(status, text, tuple(dict.fromkeys(result.case.id for result in results)))
