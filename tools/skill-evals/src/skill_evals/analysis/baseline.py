"""Sets one arm's results against a baseline, check by check."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from skill_evals.analysis.decision import GateNote, listing
from skill_evals.analysis.scores import step_of
from skill_evals.checks.guards import says_no
from skill_evals.checks.trigger import STOPPED_AT_LOAD
from skill_evals.core.check import THE_REPLY, Outcome, Status
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import count, listed
from skill_evals.core.reply import Stop
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.run import Result, Run, Trial
from skill_evals.suites.scope import Scope

# What makes two cases the same, the surest first. A case's id may be only its position.
_SAMENESS: list[Callable[[CaseEvent], object]] = [
    lambda case: (case.id, case.sha256.input, case.sha256.checks),
    lambda case: (step_of(case.id), case.sha256.input, case.sha256.checks),
    lambda case: (case.id, case.sha256.input),
    lambda case: (step_of(case.id), case.sha256.input),
    lambda case: case.id,
]
NO_ANSWER = "no real answer; --show-holdout shows it"  # In place of such a holdout reply.
_UNKNOWN = (Status.ERROR, Status.STALE, Status.PENDING)


@dataclass(frozen=True)
class Baseline:
    """One arm's results in an earlier run, matched with the cases of this one.

    With no earlier results, it is the rule that every case must pass.
    """

    earlier: Sequence[Result]
    cases: Sequence[CaseEvent]

    @cached_property
    def matched(self) -> dict[str, Result]:
        """The earlier results, by the ids that their cases have now."""
        matched: dict[str, Result] = {}
        for sameness in _SAMENESS:
            taken = {result.case.id for result in matched.values()}
            free = defaultdict(list)
            for result in self.earlier:
                if result.case.id not in taken:
                    free[sameness(result.case)].append(result)
            for case in self.cases:
                if case.id not in matched and (alike := free[sameness(case)]):
                    matched[case.id] = alike.pop(0)
        return matched

    @cached_property
    def history(self) -> dict[str, Result]:
        """Those that tell of the same case. Another input under the same number is another case."""
        return {
            case.id: then
            for case in self.cases
            if (then := self.matched.get(case.id))
            and (then.case.sha256.input == case.sha256.input or not _is_numbered(case))
        }

    @cached_property
    def was_dead(self) -> bool:
        return never_answered(self.earlier)

    def known_failures(self, case_id: str) -> set[str]:
        """The checks of the case that failed then, and are therefore excused."""
        then = self.history.get(case_id)
        if then is None or then.verdict is not Verdict.FAIL:
            return set()
        if then.case.calls_a_model and self.was_dead:
            return set()
        answered = [trial for trial in then.trials if was_answered(trial)]
        known = {check for trial in answered for check in _with_status(trial, Status.FAILED)}
        # With `need`, a check that failed in a few repeats still passed.
        known = known.intersection(failing_checks(then)) or known
        # A slip that its reruns did not confirm must not excuse a real regression later.
        again = Counter(check for rerun in then.reruns for check in failing_checks(rerun))
        return {check for check in known if not then.reruns or 2 * again[check] > len(then.reruns)}

    def new_failures(self, result: Result) -> list[str]:
        """The names of the checks that fail now, and are not excused."""
        if result.verdict is not Verdict.FAIL:
            return []
        known, failing = self.known_failures(result.case.id), failing_checks(result)
        if len(result.trials) > 1:  # One failure does not show that a flaky check is now broken.
            known -= self._mostly_held_and_fail_now(result)
        if not any(map(was_answered, result.trials)):
            known = set()
        if not known:  # With `need`, a case can fail though no one check fails often enough.
            failing = {
                k: v for t in result.trials for k, v in _with_status(t, Status.FAILED).items()
            }
            return list(dict.fromkeys(failing.values())) or [THE_REPLY]
        new = [name for check, name in failing.items() if check not in known]
        otherwise = _failing_otherwise(result, self.history[result.case.id])
        new += [name for name in otherwise if name in failing.values()]
        return list(dict.fromkeys(new))

    def _mostly_held_and_fail_now(self, result: Result) -> set[str]:
        """The checks that held in most repeats then, and fail in every one now."""
        then = self.history.get(result.case.id)
        if then is None:
            return set()
        always = set.intersection(*(set(_with_status(t, Status.FAILED)) for t in result.trials))
        held = Counter(check for trial in then.trials for check in _with_status(trial, Status.HELD))
        return {check for check in always if 2 * held[check] > len(then.planned)}

    def edited(self, results: Sequence[Result]) -> list[Result]:
        """A check that was deleted fails no more, and that must not read as a fix."""
        pairs = ((result, self.history.get(result.case.id)) for result in results)
        return [
            now for now, then in pairs if then and then.case.sha256.checks != now.case.sha256.checks
        ]

    def notes(self, results: Sequence[Result]) -> Iterator[GateNote]:
        """`results` are those that are held to the baseline."""
        groups: dict[tuple[ExitCode, str], list[str]] = defaultdict(list)
        for result in results:
            if found := self._standing(result):
                status, text, detail = found
                groups[status, text].append(result.case.id + detail)
        for (status, text), items in sorted(groups.items(), key=lambda group: not group[0][0]):
            yield GateNote(status, text, tuple(items))

    def unevaluated(self, result: Result) -> set[Status]:
        """Why checks of a failing case that held then have no outcome now."""
        then = self.history.get(result.case.id)
        if then is None or result.verdict is not Verdict.FAIL:
            return set()
        held = {check for trial in then.trials for check in _with_status(trial, Status.HELD)}
        decided = (_with_status(t, Status.HELD, Status.FAILED) for t in result.trials)
        if held <= {check for checks in decided for check in checks}:
            return set()
        outcomes = (outcome for trial in result.trials for outcome in trial.grade.outcomes)
        return {outcome.status for outcome in outcomes if outcome.status in _UNKNOWN}

    def dropped(self, run: Run, status: ExitCode) -> Iterator[GateNote]:
        scope = run.header.scope
        now = {then.case.id: case for case in self.cases if (then := self.matched.get(case.id))}
        left_out = self._left_out(scope)
        # By the tags that a case had then, so that dropping a tag does not hide it.
        due = [
            r for r in self.earlier if r.trials and scope.selection.matches(r.case.id, r.case.tags)
        ]
        hint = "" if status is ExitCode.OK else " (--allow-removed accepts this)"
        removed = [r for r in due if r.case.id not in now and r.case.id not in left_out]
        yield from listing(status, f"Removed since the baseline{hint}", removed)
        newly_skipped = [r for r in due if r.case.id in now and now[r.case.id].skip]
        yield from listing(status, f"Newly skipped since the baseline{hint}", newly_skipped)

    def _left_out(self, scope: Scope) -> set[str]:
        """The earlier ids of the cases that are still there, and that this run did not select."""
        taken = {result.case.id for result in self.matched.values()}
        by_input = defaultdict(list)
        for result in self.earlier:
            by_input[step_of(result.case.id), result.case.sha256.input].append(result.case.id)
        twins = {
            each: by_input[step_of(each), scope.inputs.get(each, "")] for each in scope.left_out
        }
        found = {each for each, alike in twins.items() if not alike or each in set(alike) - taken}
        # Each stands for one earlier case, and not for all that had the same input.
        for each in sorted(twins.keys() - found):
            free = (twin for twin in twins[each] if twin not in found and twin not in taken)
            found.update(islice(free, 1))
        return found

    def _standing(self, result: Result) -> tuple[ExitCode, str, str] | None:
        then = self.history.get(result.case.id)
        if result.verdict is Verdict.PASS and then and then.verdict is Verdict.FAIL:
            return ExitCode.OK, "Fixed since the baseline", ""
        if result.verdict is not Verdict.FAIL:
            return None
        if then is None:
            return ExitCode.FAILED, "New, and failed", ""
        if then.verdict not in (Verdict.PASS, Verdict.FAIL):
            return ExitCode.FAILED, "Failed, with no verdict in the baseline", ""
        if not (new := self.new_failures(result)):
            open_ = {c for trial in result.trials for c in _with_status(trial, *_UNKNOWN)}
            detail = f" ({count(len(open_), 'check')} not evaluated)" if open_ else ""
            if len(result.trials) == 1 and self._mostly_held_and_fail_now(result):
                detail += f" (it mostly held in {len(then.planned)} repeats then; give --repeat)"
            return ExitCode.OK, "Failed in the baseline too", detail
        if self.known_failures(result.case.id):
            return (
                ExitCode.FAILED,
                "Fails checks that did not fail in the baseline",
                f": {listed(new)}",
            )
        if then.verdict is Verdict.PASS or then.reruns:
            return ExitCode.FAILED, "Regressed since the baseline", ""
        return ExitCode.FAILED, "Failed, and the baseline's model gave no answer to go by", ""


def never_answered(results: Sequence[Result]) -> bool:
    """Whether the model was asked, and no check held but guards, which a dead one meets too."""
    trials = [trial for result in results if result.case.calls_a_model for trial in result.trials]
    return bool(trials) and not any(map(_showed_something, trials))


def failing_checks(result: Result) -> dict[str, str]:
    """The names of the checks that failed in more repeats than the case allows, by identity."""
    by_trial = [_with_status(trial, Status.FAILED) for trial in result.trials]
    times = Counter(check for failed in by_trial for check in failed)
    allowed = len(result.planned) - result.need
    return {
        check: name
        for failed in by_trial
        for check, name in failed.items()
        if times[check] > allowed
    }


def _failing_otherwise(now: Result, then: Result) -> Iterator[str]:
    """The names of the checks that listed their faults then, and now have another."""
    known: dict[str, set[str]] = defaultdict(set)
    for outcome in _failures(then):
        known[outcome.identity].update(outcome.faults)
    for outcome in _failures(now):
        faults = known[outcome.identity]
        # With no list now, it has failed as a whole, as when its field is gone.
        if faults and not (outcome.faults and faults.issuperset(outcome.faults)):
            yield outcome.name


def _failures(result: Result) -> Iterator[Outcome]:
    outcomes = (outcome for trial in result.trials for outcome in trial.grade.outcomes)
    return (outcome for outcome in outcomes if outcome.status is Status.FAILED)


def _with_status(trial: Trial, *statuses: Status) -> dict[str, str]:
    """Outcomes that look alike, such as two breaches of one schema, are numbered."""
    seen: Counter[str] = Counter()
    names = {}
    for outcome in trial.grade.outcomes:
        seen[outcome.identity] += 1
        if outcome.status in statuses:
            names[f"{outcome.identity}\n{seen[outcome.identity]}"] = outcome.name
    return names


def _is_numbered(case: CaseEvent) -> bool:
    return case.id.rpartition("/")[2].isdigit()


def _showed_something(trial: Trial) -> bool:
    return any(each.status is Status.HELD and not each.guard for each in trial.grade.outcomes)


def was_answered(trial: Trial) -> bool:
    reply = trial.reply
    if reply is None or reply.stop is Stop.REFUSAL or reply.text == NO_ANSWER:
        return False
    if reply.failure == STOPPED_AT_LOAD:  # Loading the skill was its answer.
        return True
    if _showed_something(trial) or (reply.work and (reply.work.files or reply.work.exit_status)):
        return True
    return bool(reply.text.strip()) and not says_no(reply.text)
