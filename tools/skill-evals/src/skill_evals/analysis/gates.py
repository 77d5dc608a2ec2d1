"""Decides a run's exit status, and says why. An ERROR never helps."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

from skill_evals.analysis.conditions import condition_notes
from skill_evals.analysis.decision import Decision, GateNote, listing
from skill_evals.analysis.holdout import holdout_notes
from skill_evals.analysis.limits import GateLimits
from skill_evals.analysis.metrics import metric_notes
from skill_evals.analysis.score_gates import ScoreGate
from skill_evals.analysis.scores import step_of, step_scores
from skill_evals.analysis.triggers import trigger_notes
from skill_evals.core.case import is_critical
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import ArmRecord
from skill_evals.runlog.run import Result, Run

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
class Gates:
    """Decides whether a run is green, by its limits and against a baseline."""

    limits: GateLimits = field(default_factory=GateLimits)
    baseline: Run | None = None

    def decide(self, run: Run) -> Decision:
        findings = list(_about_the_run(run))
        gated = self._tolerant or self.limits.allow_manual or self.limits.allow_stale
        for arm in run.header.arms_under_test:
            name = arm.name if run.label(arm) else ""
            for each in self._about_the_arm(run, arm):
                findings.append(replace(each, about=", ".join(filter(None, (each.about, name)))))
            gated |= any(gate.threshold is not None for gate in self._score_gates(run, arm))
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
        return self.limits.min_pass_rate is not None or self.baseline is not None

    def _about_the_arm(self, run: Run, arm: ArmRecord) -> Iterator[GateNote]:
        stale = [result for result in run.results(arm) if self.limits.allow_stale and result.stale]
        yield from listing(ExitCode.OK, "Not evaluated, for lack of a fresh recording", stale)
        counted = [result for result in self._evaluated(run, arm) if result.trials]
        scores = self._score_gates(run, arm)
        yield from (finding for gate in scores for finding in gate.findings())
        yield from holdout_notes(counted)
        yield from trigger_notes(counted)
        yield from metric_notes(counted)
        yield from condition_notes(counted)
        # Where a threshold decides, single cases may fail.
        by_score = {r.case.id for g in scores if g.threshold is not None for r in g.score.results}
        failed = [result for result in counted if result.verdict is Verdict.FAIL]
        open_ = [result for result in counted if self._is_open(result)]
        if not self._tolerant:
            # The summary line has said it all.
            others = [result for result in failed if result.case.id not in by_score]
            yield GateNote(ExitCode.FAILED if others else ExitCode.OK, "")
            yield GateNote(ExitCode.INCOMPLETE if open_ else ExitCode.OK, "")
        if self._tolerant or self.limits.allow_manual or by_score:
            yield from listing(ExitCode.FAILED, "Critical, and failed", _critical(failed))
            if self.baseline:
                text = "Cases ended in ERROR or MANUAL, and so may hide a regression"
                yield from listing(ExitCode.INCOMPLETE, text, open_)
            else:
                text = "Critical cases ended in ERROR or MANUAL"
                yield from listing(ExitCode.INCOMPLETE, text, _critical(open_))
        if self.limits.min_pass_rate is not None and counted:
            yield _pass_rate(counted, self.limits.min_pass_rate)
        if self.baseline and (then := self.baseline_arm(arm)):
            yield from _about_the_baseline(self.baseline, then, run, arm)
            by_drop = {result.case.id for gate in scores for result in gate.compared}
            before = self._before(arm)
            yield from _against_baseline([r for r in counted if r.case.id not in by_drop], before)
            status = ExitCode.OK if self.limits.allow_removed else ExitCode.FAILED
            yield from _dropped(run, arm, before, status)

    def _evaluated(self, run: Run, arm: ArmRecord) -> list[Result]:
        return [
            result for result in run.results(arm) if not (self.limits.allow_stale and result.stale)
        ]

    def _before(self, arm: ArmRecord) -> dict[str, Result]:
        results = self.baseline.results(self.baseline_arm(arm)) if self.baseline else ()
        return {result.case.id: result for result in results}

    def _score_gates(self, run: Run, arm: ArmRecord) -> list[ScoreGate]:
        held_out, before = Counter(map(step_of, run.header.scope.held_out)), self._before(arm)
        return [
            ScoreGate(
                score, held_out[score.step], self.limits.min_score, self.limits.max_drop, before
            )
            for score in step_scores(self._evaluated(run, arm))
        ]

    def _is_open(self, result: Result) -> bool:
        excused = self.limits.allow_manual and not is_critical(result.case.tags)
        manual = result.verdict is Verdict.MANUAL and not excused
        return manual or result.verdict is Verdict.ERROR


def _about_the_run(run: Run) -> Iterator[GateNote]:
    header = run.header
    if header.missing_shards:
        yield GateNote(ExitCode.INCOMPLETE, "Missing shards", header.missing_shards)
    if run.cut_short:
        yield GateNote(ExitCode.INCOMPLETE, "The run stopped early", (run.cut_short,))
    if not header.planned and header.scope.changed_since and not header.shard:
        yield GateNote(ExitCode.OK, "Nothing here changed since", (header.scope.changed_since,))
    elif not (header.shard or header.scope.changed_since or any(r.trials for r in run.results())):
        yield GateNote(ExitCode.INCOMPLETE, "No case was run")
    if header.edited_recordings:
        text = "This change edits recordings, which a replay cannot vouch for"
        yield GateNote(ExitCode.OK, text, header.edited_recordings)
    if own := tuple(arm.name for arm in header.arms if run.judged_itself(arm)):
        yield GateNote(ExitCode.OK, "Judged by its own model, which may favour it", own)
    if flaky := [result for result in run.results() if result.flaky]:
        names = (f"{r.case.id}{run.label(r.arm)}: {r.standing}" for r in flaky)
        yield GateNote(ExitCode.OK, "Flaky, with both passes and failures", tuple(names))
    grades = [t.grade for r in run.results() if r.verdict is Verdict.PASS for t in r.trials]
    if errors := dict.fromkeys(g.reasons[0] for g in grades if g.verdict is Verdict.ERROR):
        yield GateNote(ExitCode.OK, "Some repeats of passing cases errored", tuple(errors))
    trials = run.trials.values()
    voted = [j.ruling for t in trials for j in t.grade.judgments if j.ruling and j.ruling.votes]
    if voted:
        split = f"{sum(ruling.is_split for ruling in voted):,} of {count(len(voted), 'check')}"
        yield GateNote(ExitCode.OK, f"The judge's votes differ on {split}")
    drifted = [result for result in run.results() if result.drifted]
    yield from listing(ExitCode.OK, "Replied differently from the recording", drifted)


def _pass_rate(results: Sequence[Result], least: float) -> GateNote:
    verdicts = [result.verdict for result in results]
    passed = verdicts.count(Verdict.PASS)
    rate = passed / len(results)
    missed = ExitCode.FAILED if Verdict.FAIL in verdicts else ExitCode.INCOMPLETE
    text = (
        f"Pass rate {rate:.1%} ({passed} of {count(len(results), 'case')}, with "
        f"{verdicts.count(Verdict.MANUAL)} manual and {verdicts.count(Verdict.ERROR)} errored) "
        f"{'meets' if rate >= least else 'is below'} {least:.1%}"
    )
    return GateNote(ExitCode.OK if rate >= least else missed, text)


def _about_the_baseline(
    baseline: Run, then: ArmRecord, run: Run, arm: ArmRecord
) -> Iterator[GateNote]:
    if then.name != arm.name:
        yield GateNote(ExitCode.OK, "The baseline is of another model", (then.name,))
    if (judge := baseline.header.judge) and str(judge) != str(run.header.judge):
        yield GateNote(ExitCode.OK, "The baseline had another judge", (str(judge),))


def _against_baseline(results: Sequence[Result], before: dict[str, Result]) -> Iterator[GateNote]:
    was = {case_id: result.verdict for case_id, result in before.items()}
    for now, then, status, text in _AGAINST_BASELINE:
        went = [r for r in results if r.verdict is now and was.get(r.case.id) in then]
        yield from listing(status, text, went)


def _dropped(
    run: Run, arm: ArmRecord, before: dict[str, Result], status: ExitCode
) -> Iterator[GateNote]:
    scope = run.header.scope
    present = {*run.header.planned, *scope.left_out}
    skipped = {result.case.id for result in run.results(arm) if result.case.skip}
    # By the tags that a case had then, so that dropping a tag does not hide it.
    selected = (r for r in before.values() if scope.selection.matches(r.case.id, r.case.tags))
    due = [result for result in selected if result.trials]
    hint = "" if status is ExitCode.OK else " (--allow-removed accepts this)"
    removed = [result for result in due if result.case.id not in present]
    yield from listing(status, f"Removed since the baseline{hint}", removed)
    newly_skipped = [result for result in due if result.case.id in skipped]
    yield from listing(status, f"Newly skipped since the baseline{hint}", newly_skipped)


def _critical(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if is_critical(result.case.tags)]
