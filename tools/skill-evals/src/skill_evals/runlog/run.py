"""A run as its log tells it. Live output and later reports both read this, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from skill_evals.core.caller import option
from skill_evals.core.check import Status
from skill_evals.core.model import Role
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Grade, Verdict
from skill_evals.runlog.events import (
    ArmRecord,
    CaseEvent,
    EndEvent,
    Event,
    GradeEvent,
    HeaderEvent,
    ReplyEvent,
    TrialKey,
)

_NOT_RUN = Grade.error("run", "it stopped before this case was graded")


@dataclass
class Trial:
    """One case on one arm, once. With no grade it is an ERROR, so it stays in every count."""

    key: TrialKey
    replies: list[ReplyEvent] = field(default_factory=list)
    graded: Grade | None = None
    not_needed: bool = False  # Earlier repeats had settled its case, so it was not run.
    votes_not_needed: int = 0

    @property
    def reply_event(self) -> ReplyEvent | None:
        whole = (e for e in reversed(self.replies) if e.role is Role.MODEL and not e.step)
        return next(whole, None)

    @property
    def reply(self) -> Reply | None:
        event = self.reply_event
        return event.reply if event else None

    @property
    def calls(self) -> list[ReplyEvent]:
        """The replies that took a call. A tool loop's session only sums up its steps."""
        in_steps = any(event.step for event in self.replies)
        return [e for e in self.replies if e.step or e.role is Role.JUDGE or not in_steps]

    @property
    def grade(self) -> Grade:
        return self.graded or _NOT_RUN


@dataclass(frozen=True)
class Result:
    """One case on one arm, over all its repeats.

    `reruns` are further tries to confirm a failure. They bear on the gates, and not on its verdict.
    """

    case: CaseEvent
    arm: ArmRecord
    planned: Sequence[Trial]
    need: int
    reruns: Sequence["Result"] = ()

    @property
    def trials(self) -> list[Trial]:
        """Its repeats, without those that were not needed."""
        return [trial for trial in self.planned if not trial.not_needed]

    @property
    def all_trials(self) -> list[Trial]:
        return [trial for each in (self, *self.reruns) for trial in each.trials]

    def count(self, verdict: Verdict) -> int:
        return sum(trial.grade.verdict == verdict for trial in self.trials)

    @property
    def flaky(self) -> bool:
        return bool(self.count(Verdict.PASS) and self.count(Verdict.FAIL))

    @property
    def score(self) -> float | None:
        """The mean over its repeats, if its step has a rubric and each repeat has a score."""
        scores = [score for trial in self.trials if (score := trial.grade.score) is not None]
        return fmean(scores) if self.case.bar and 0 < len(scores) == len(self.trials) else None

    @property
    def standing(self) -> str:
        errored = f" ({errors} errored)" if (errors := self.count(Verdict.ERROR)) else ""
        spare = len(self.planned) - len(self.trials)
        rest = f" ({spare} more not needed)" if spare else ""
        return f"passed {self.count(Verdict.PASS)} of {len(self.trials)} repeats{errored}{rest}"

    @property
    def finished(self) -> bool:
        return all(trial.graded for trial in self.trials)

    @property
    def replayed(self) -> bool:
        return any(event.reply.replayed for trial in self.trials for event in trial.replies)

    @property
    def drifted(self) -> bool:
        return any(event.reply.drifted for trial in self.trials for event in trial.replies)

    @property
    def stale(self) -> bool:
        """An ERROR for no other cause than a recording that is stale or missing."""
        seen = {outcome.status for trial in self.trials for outcome in trial.grade.outcomes}
        return self.verdict is Verdict.ERROR and Status.ERROR not in seen

    @property
    def verdict(self) -> Verdict:
        if self.case.skip:
            return Verdict.SKIP
        if self.count(Verdict.PASS) >= self.need:
            return Verdict.PASS
        if len(self.planned) - self.count(Verdict.FAIL) < self.need:
            return Verdict.FAIL
        return Verdict.ERROR if self.count(Verdict.ERROR) else Verdict.MANUAL

    @property
    def reasons(self) -> list[str]:
        """Why the verdict is not PASS."""
        if self.case.skip:
            return [self.case.skip]
        if self.verdict is Verdict.PASS:
            return []
        return list(dict.fromkeys(reason for t in self.trials for reason in t.grade.reasons))


@dataclass
class Run:
    """A run as its events tell it: what was planned, and what has happened to each trial."""

    header: HeaderEvent
    # asyncio.run takes the repr of its result, which for these would cost more than the grading.
    cases: dict[tuple[str, str], CaseEvent] = field(default_factory=dict, repr=False)
    trials: dict[TrialKey, Trial] = field(default_factory=dict, repr=False)
    end: EndEvent | None = None

    def apply(self, event: Event) -> None:
        """Take in the next event. For each trial, the last one wins."""
        self.end = event if isinstance(event, EndEvent) else None
        match event:
            case CaseEvent():
                self.cases[event.id, event.skill] = event
            case ReplyEvent():
                trial = self.trial(event.trial)
                trial.replies.append(event)
                trial.graded, trial.not_needed, trial.votes_not_needed = None, False, 0
            case GradeEvent():
                grade = Grade(event.outcomes, event.notes, event.judgments, event.answer)
                trial = self.trial(event.trial)
                trial.graded = None if event.not_needed else grade
                trial.not_needed, trial.votes_not_needed = event.not_needed, event.votes_not_needed

    @property
    def cut_short(self) -> str | None:
        """Why the run ended with work undone, if it did."""
        if self.end and self.end.stopped:
            return self.end.stopped
        return None if all(result.finished for result in self.results()) else "its log breaks off"

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.end.warnings if self.end else ()

    def differences(self, other: "Run") -> Iterator[str]:
        """What keeps two logs from being parts of one run."""
        yield from self.header.differences(other.header)
        mine, theirs = self.header.settings, other.header.settings
        if (mine.repeats, mine.need) == (theirs.repeats, theirs.need):
            kinds = {case.should_trigger for run in (self, other) for case in run.cases.values()}
            if any(mine.passes_needed(kind) != theirs.passes_needed(kind) for kind in kinds):
                yield f"only one was given {option('need')}, which decides its trigger queries"

    def judged_itself(self, arm: ArmRecord) -> bool:
        judge = self.header.judge
        if not judge or not judge.is_like(arm.model):
            return False
        trials = (trial for key, trial in self.trials.items() if key.arm == arm.name)
        return any(event.role is Role.JUDGE for trial in trials for event in trial.replies)

    def label(self, arm: ArmRecord) -> str:
        """What follows a case's id to tell the arms apart, where there are several."""
        return f" [{arm.name}]" if len(self.header.arms) > 1 else ""

    def events(self) -> Iterator[Event]:
        """A log that would give this run."""
        yield self.header
        yield from self.cases.values()
        for trial in self.trials.values():
            yield from trial.replies
            if trial.graded:
                yield GradeEvent.of(trial.key, trial.graded, trial.votes_not_needed)
            elif trial.not_needed:
                yield GradeEvent.unneeded(trial.key)
        if self.end:
            yield self.end

    def trial(self, key: TrialKey) -> Trial:
        if key not in self.trials:
            self.trials[key] = Trial(key)
        return self.trials[key]

    def result(self, case_id: str, arm: ArmRecord) -> Result:
        case, settings = self.cases[case_id, arm.skill], self.header.settings
        repeats = 0 if case.skip else settings.repeats
        trials = [self.trial(TrialKey(case_id, arm.name, n + 1)) for n in range(repeats)]
        need, reruns = settings.passes_needed(case.should_trigger), []
        for number in range(1, settings.confirm + 1):
            keys = [TrialKey(case_id, arm.name, n) for n in settings.repeats_of_rerun(number)]
            if keys[0] in self.trials:
                reruns.append(Result(case, arm, list(map(self.trial, keys)), need))
        return Result(case, arm, trials, need, reruns)

    def results(self, arm: ArmRecord | None = None) -> Iterator[Result]:
        """In case order, on one arm or on all."""
        for case_id in self.header.planned:
            for each in [arm] if arm else self.header.arms:
                yield self.result(case_id, each)
