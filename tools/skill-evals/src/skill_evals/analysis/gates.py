"""Decides a run's exit status, and says why. An ERROR never helps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from skill_evals.analysis.baseline import Baseline, never_answered
from skill_evals.analysis.conditions import condition_notes, repeat_notes
from skill_evals.analysis.confirm import Confirmation
from skill_evals.analysis.decision import Decision, GateNote, listing
from skill_evals.analysis.holdout import holdout_notes
from skill_evals.analysis.limits import GateLimits
from skill_evals.analysis.metrics import metric_notes
from skill_evals.analysis.savings import Saved
from skill_evals.analysis.score_gates import ScoreGate
from skill_evals.analysis.scores import step_of, step_scores
from skill_evals.analysis.triggers import trigger_notes
from skill_evals.checks.grading import PREDATES
from skill_evals.core.case import is_critical
from skill_evals.core.check import Status
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count
from skill_evals.core.verdicts import Verdict
from skill_evals.engine.plan import Job
from skill_evals.runlog.events import ArmRecord
from skill_evals.runlog.run import Result, Run


@dataclass(frozen=True)
class Gates:
    """Decides whether a run is green, by its limits and against a baseline."""

    limits: GateLimits = field(default_factory=GateLimits)
    baseline: Run | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that set these gates on the command line."""
        given = {
            "--min-pass-rate": self.limits.min_pass_rate,
            "--baseline": self.baseline,
            "--min-score": self.limits.min_score,
            "--max-drop": self.limits.max_drop,
        }
        return tuple(flag for flag, value in given.items() if value is not None)

    def decide(self, run: Run) -> Decision:
        findings = [*_about_the_run(run), *_about_the_trials(run)]
        if run.end and (lacking := tuple(each for each in run.end.gates if each not in self.flags)):
            text = "The run had gates that are not applied here"
            findings.append(GateNote(ExitCode.OK, text, lacking))
        gated = self._tolerant or self.limits.allow_manual or self.limits.allow_stale
        gated |= run.header.settings.confirm > 0
        if run.header.scope.partial and self.limits.rates_the_suite:
            findings.append(GateNote(ExitCode.INCOMPLETE, "A partial run meets no rate or score"))
        for arm in run.header.arms_under_test:
            name = arm.name if run.label(arm) else ""
            for each in self._about_the_arm(run, arm):
                findings.append(replace(each, about=", ".join(filter(None, (each.about, name)))))
            gated |= any(gate.threshold is not None for gate in self._score_gates(run, arm, {}))
        evaluated = any(result.trials and not result.stale for result in run.results())
        is_partial = bool(run.header.scope.partial)
        return Decision(gated, evaluated, tuple(findings), is_partial, tuple(_at_the_start(run)))

    def reruns(self, run: Run) -> Iterator[Job]:
        """The work of confirming each new failure that would decide the gate."""
        for arm in run.header.arms_under_test:
            confirmation = Confirmation(run, self._baseline(run, arm))
            for result in self._decided_singly(run, arm, confirmation.baseline):
                yield from confirmation.job(result)

    def baseline_arm(self, arm: ArmRecord) -> ArmRecord | None:
        if self.baseline is None:
            return None
        require_whole(self.baseline, "be a baseline")
        arms = self.baseline.header.arms_under_test
        if matching := [each for each in arms if each.name == arm.name or len(arms) == 1]:
            return matching[0]
        known = ", ".join(each.name for each in arms)
        raise SkillEvalError(f"the baseline has no results of {arm.name}, only of {known}.")

    @property
    def _tolerant(self) -> bool:
        return self.limits.min_pass_rate is not None or self.baseline is not None

    def _about_the_arm(self, run: Run, arm: ArmRecord) -> Iterator[GateNote]:
        if self.limits.allow_stale:
            stale = [result for result in run.results(arm) if result.stale]
            yield from listing(ExitCode.OK, "Not evaluated, for lack of a fresh recording", stale)
        counted = [result for result in self._evaluated(run, arm) if result.trials]
        baseline = self._baseline(run, arm)
        scores = self._score_gates(run, arm, baseline.history)
        yield from (finding for gate in scores for finding in gate.findings())
        yield from holdout_notes(counted)
        yield from trigger_notes(counted)
        yield from metric_notes(counted)
        yield from condition_notes(counted)
        confirmation = Confirmation(run, baseline)
        singly = self._decided_singly(run, arm, baseline)
        if slips := [result for result in singly if confirmation.is_a_slip(result)]:
            yield _excused(slips, confirmation)
            singly = [result for result in singly if not confirmation.is_a_slip(result)]
        open_ = [result for result in counted if self._is_open(result, baseline)]
        if not self._tolerant:
            # The summary line has said it all.
            failed = any(result.verdict is Verdict.FAIL for result in singly)
            yield GateNote(ExitCode.FAILED if failed else ExitCode.OK, "")
            yield GateNote(ExitCode.INCOMPLETE if open_ else ExitCode.OK, "")
        by_score = any(gate.threshold is not None for gate in scores)
        if self._tolerant or self.limits.allow_manual or by_score or run.header.settings.confirm:
            yield from self._beyond_tolerance(counted, open_)
        if self.limits.min_pass_rate is not None and counted and not run.header.scope.partial:
            yield _pass_rate(counted, self.limits.min_pass_rate)
        if self.baseline and (then := self.baseline_arm(arm)):
            yield from _about_the_baseline(self.baseline, then, run, arm)
            yield from baseline.notes(singly)
            yield from listing(
                ExitCode.OK, "Checks were edited since the baseline", baseline.edited(counted)
            )
            status = ExitCode.OK if self.limits.allow_removed else ExitCode.FAILED
            yield from baseline.dropped(run, status)

    def _beyond_tolerance(
        self, counted: Sequence[Result], open_: Sequence[Result]
    ) -> Iterator[GateNote]:
        """What no gate lets through, however much it tolerates."""
        failed = [result for result in counted if result.verdict is Verdict.FAIL]
        yield from listing(ExitCode.FAILED, "Critical, and failed", _critical(failed))
        if self.baseline:
            text = "Cases ended in ERROR or MANUAL, and so may hide a regression"
            yield from listing(ExitCode.INCOMPLETE, text, open_)
        else:
            text = "Critical cases ended in ERROR or MANUAL"
            yield from listing(ExitCode.INCOMPLETE, text, _critical(open_))
        if self.limits.min_pass_rate is not None:
            text = "No pass rate can be met, since the cases in these cannot be counted"
            yield from listing(
                ExitCode.INCOMPLETE, text, [r for r in counted if r.case.stands_for_many]
            )
            unpassed = [r for r in (*failed, *open_) if r.case.calls_a_model]
            if unpassed and never_answered(counted):
                status = ExitCode.FAILED if failed else ExitCode.INCOMPLETE
                yield GateNote(status, "Nothing held but guards, which a dead model meets too")

    def _decided_singly(self, run: Run, arm: ArmRecord, baseline: Baseline) -> list[Result]:
        """The cases whose own verdict counts, as no gate on their step's score stands in for it."""
        by_score = set()
        for gate in self._score_gates(run, arm, baseline.history):
            if self.baseline:
                # A score of 0 cannot drop, so it would excuse anything.
                by_score |= {r.case.id for r in gate.compared if gate.before[r.case.id].score}
            elif gate.threshold is not None:
                by_score |= {result.case.id for result in gate.score.results}
        return [r for r in self._evaluated(run, arm) if r.trials and r.case.id not in by_score]

    def _evaluated(self, run: Run, arm: ArmRecord) -> list[Result]:
        return [
            result for result in run.results(arm) if not (self.limits.allow_stale and result.stale)
        ]

    def _baseline(self, run: Run, arm: ArmRecord) -> Baseline:
        earlier = self.baseline.results(self.baseline_arm(arm)) if self.baseline else ()
        return Baseline(list(earlier), [run.cases[each, arm.skill] for each in run.header.planned])

    def _score_gates(self, run: Run, arm: ArmRecord, before: dict[str, Result]) -> list[ScoreGate]:
        held_out = Counter(map(step_of, run.header.scope.held_out))
        return [
            ScoreGate(
                score, held_out[score.step], self.limits.min_score, self.limits.max_drop, before
            )
            for score in step_scores(self._evaluated(run, arm))
        ]

    def _is_open(self, result: Result, baseline: Baseline) -> bool:
        """A case that is excused for one failure is still open if its other checks are."""
        unknown = set() if baseline.new_failures(result) else baseline.unevaluated(result)
        if Status.STALE in unknown and self.limits.allow_stale:
            unknown -= {Status.STALE, Status.PENDING}
        if result.verdict is Verdict.ERROR or unknown - {Status.PENDING}:
            return True
        excused = self.limits.allow_manual and not is_critical(result.case.tags)
        return (result.verdict is Verdict.MANUAL or bool(unknown)) and not excused


def require_whole(run: Run, purpose: str) -> None:
    if run.header.scope.partial:
        raise SkillEvalError(
            f"a run with {run.header.scope.partial_by} is partial, and cannot {purpose}. "
            "Name a full run; `skill-eval history` lists them."
        )


def _excused(slips: Sequence[Result], confirmation: Confirmation) -> GateNote:
    items = (
        f"{r.case.id}: {confirmation.clean_reruns(r)} of {len(r.reruns)} reruns were clean"
        for r in slips
    )
    return GateNote(ExitCode.OK, "Excused as slips, which reruns did not confirm", tuple(items))


def _about_the_run(run: Run) -> Iterator[GateNote]:
    header = run.header
    if header.missing_shards:
        yield GateNote(ExitCode.INCOMPLETE, "Missing shards", header.missing_shards)
    if header.shard and header.shard.total > 1:
        text = "This is one shard. For the verdict on all, merge them with `skill-eval report`"
        yield GateNote(ExitCode.OK, text, about=f"{header.shard.index}/{header.shard.total}")
    if run.cut_short:
        yield GateNote(ExitCode.INCOMPLETE, "The run stopped early", (run.cut_short,))
    may_be_empty = header.shard or header.scope.changed_since or header.scope.partial
    if not header.planned and header.scope.changed_since and not header.shard:
        yield GateNote(ExitCode.OK, "Nothing here changed since", (header.scope.changed_since,))
    elif not (may_be_empty or any(result.trials for result in run.results())):
        yield GateNote(ExitCode.INCOMPLETE, "No case was run")
    if header.scope.partial:
        by, others = header.scope.partial_by, count(len(header.scope.left_out), "other case")
        yield GateNote(ExitCode.OK, f"A partial run, by {by}, which left out {others}")
    if header.scope.not_read:
        yield GateNote(ExitCode.OK, "Not read, and so not tested", header.scope.not_read)
    if header.edited_recordings:
        text = "This change edits recordings, which a replay cannot vouch for"
        yield GateNote(ExitCode.OK, text, header.edited_recordings)
    if own := tuple(arm.name for arm in header.arms if run.judged_itself(arm)):
        yield GateNote(ExitCode.OK, "Judged by its own model, which may favour it", own)


def _at_the_start(run: Run) -> Iterator[GateNote]:
    if held_out := run.header.scope.held_out:
        yield GateNote(ExitCode.OK, f"Left out {count(len(held_out), 'holdout case')}.")
    if run.warnings:
        yield GateNote(ExitCode.OK, "Warnings", run.warnings)


def _about_the_trials(run: Run) -> Iterator[GateNote]:
    results = list(run.results())
    yield from repeat_notes(run, results)
    trials, saved = run.trials.values(), Saved.of(results)
    voted = [j.ruling for t in trials for j in t.grade.judgments if j.ruling and j.ruling.votes]
    if voted:
        split = f"{sum(ruling.is_split for ruling in voted):,} of {count(len(voted), 'check')}"
        which = "votes that were needed" if saved.votes else "votes"
        yield GateNote(ExitCode.OK, f"The judge's {which} differ on {split}")
    yield from saved.notes()
    older = (r for r in results if any(PREDATES in t.grade.notes for t in r.trials))
    text = "These rest on a stored ruling that predates a change in what the judge is shown"
    yield from listing(ExitCode.OK, text, list(older))
    older = (r for r in results if any(t.reply and t.reply.predates for t in r.trials))
    text = "These rest on a stored reply that predates a change in what the model is given"
    yield from listing(ExitCode.OK, text, list(older))
    drifted = [result for result in results if result.drifted]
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
    if missing := baseline.header.missing_shards:
        text = "The baseline lacks shards, so a case that was removed from them goes unseen"
        yield GateNote(ExitCode.OK, text, missing)
    if (judge := baseline.header.judge) and str(judge) != str(run.header.judge):
        yield GateNote(ExitCode.OK, "The baseline had another judge", (str(judge),))


def _critical(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if is_critical(result.case.tags)]
